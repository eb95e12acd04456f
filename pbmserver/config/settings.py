"""What every table of the config shares: value types, and errors that name the key and the fix."""

import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from pbmserver.config import times
from pbmserver.mail.addresses import checked_address


class SettingError(ValueError):
    """One or more faults, each a dotted key and its fix."""

    def __init__(self, *faults: tuple[str, str]) -> None:
        super().__init__("\n".join(f"{key}: {fix}" for key, fix in faults))
        self.faults = faults

    def under(self, table: str) -> "SettingError":
        return SettingError(*((f"{table}.{key}" if key else table, fix) for key, fix in self.faults))


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def readable_by(reader: Callable[[str], object]) -> AfterValidator:
    """Keep a value as the text that the GM wrote, once `reader` accepts it."""

    def check(text: str) -> str:
        reader(text)
        return text

    return AfterValidator(check)


ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Address = Annotated[str, AfterValidator(checked_address)]
Addresses = Annotated[tuple[Address, ...], ONE_OR_MANY]
Length = Annotated[str, readable_by(times.span)]

_FIXES = {
    "bool": "write true or false, without quotes.",
    "int": "write a whole number, without quotes.",
    "string": 'write text in quotes. A length of time needs its unit, as in "24h".',
    "tuple": "write a list in square brackets.",
    "dict": "write a table: its name in square brackets, then a `key = value` line each.",
    "path": "write a path in quotes.",
    "datetime": "write a date and time such as 2031-03-07T18:00:00.",
}
Model = TypeVar("Model", bound=BaseModel)


def check(model: type[Model], values: object, context: Mapping[str, Any] | None = None) -> Model:
    if not isinstance(values, dict):
        raise SettingError(("", _FIXES["dict"]))
    try:
        return model.model_validate(values, context=context)
    except ValidationError as failure:
        faults = []
        for error in failure.errors():
            key = ".".join(part for part in error["loc"] if isinstance(part, str))
            faults.append((key, _fix(model, key, error)))
        raise SettingError(*faults) from None


def _fix(model: type[BaseModel], key: str, error: Mapping[str, Any]) -> str:
    kind = error["type"]
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "extra_forbidden":
        return unknown(key, model.model_fields)
    if kind == "missing":
        examples = model.model_fields[key].examples if key in model.model_fields else None
        return (
            f'this key is needed. Add a line such as {key} = "{examples[0]}".'
            if examples
            else "add this key."
        )
    if kind == "literal_error":
        choices = error["ctx"]["expected"].replace("'", '"')
        return f'"{error["input"]}" is not a choice. Write {choices}.'
    return _FIXES.get(kind.split("_")[0]) or re.sub("^Input should be", "write a value", error["msg"]) + "."


def unknown(key: str, known: Iterable[str]) -> str:
    choices = list(known)
    if near := get_close_matches(key.lower(), choices, 1, 0.7):
        return f"unknown key. Did you mean {near[0]}?"
    return f"unknown key. Remove it, or use one of: {', '.join(choices)}."
