"""Turns templates into text. A GM's folder overrides ours, file by file."""

import logging
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    FunctionLoader,
    StrictUndefined,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.sandbox import SandboxedEnvironment

from pbmserver import rulesets
from pbmserver.config import times
from pbmserver.core.notify.markup import Text, preformatted, prose, rich
from pbmserver.resources import TEMPLATES

log = logging.getLogger(__name__)
WIDTH = 72
_DICT_ATTRIBUTES = frozenset(dir(dict))


class Phrase:
    """A message: the macro `name` in templates/phrases/`file`.txt, written "file.name"."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.key = key
        self.values = values


class Refusal(Phrase):
    """Says why something was not done."""


class Templates:
    def __init__(self, overrides: Path | None) -> None:
        self._overrides = overrides
        self._standard = _built_in()
        self._custom = _environment([overrides, TEMPLATES]) if overrides else None

    def render(self, name: str, /, **values: Any) -> str:
        return self._use(name, lambda env: env.get_template(name).render(values))

    def has(self, name: str) -> bool:
        return _is_supplied(name) or bool(self._overrides and (self._overrides / name).is_file())

    def text(self, name: str, /, **values: Any) -> Text:
        """Render a .txt template, whose HTML form is the .html template beside it, if there is one."""
        plain = self.render(name, **values).strip("\n")
        html_name = name.removesuffix(".txt") + ".html"
        return Text(plain, lambda: self.render(html_name, **values) if self.has(html_name) else rich(plain))

    def notice(self, phrase: Phrase, zones: Sequence[ZoneInfo], *, contest: bool = False) -> tuple[str, Text]:
        """Render a phrase whose first paragraph is a subject. Return the subject and the rest."""
        topic, _, text = self.say(phrase, zones, contest=contest).partition("\n\n")
        return " ".join(topic.split()), prose(text)

    def say(self, phrase: Phrase, zones: Sequence[ZoneInfo], *, contest: bool = False) -> Text:
        """Render a phrase, with its times in these zones and its paragraphs wrapped.

        A macro that has an argument `contest` is told whether to speak of entries and not of orders.
        """
        file, _, macro = phrase.key.partition(".")
        name = f"phrases/{file}.txt"
        values = {key: _formatted(value, zones) for key, value in phrase.values.items()}

        def render(env: Environment) -> str:
            words = getattr(env.get_template(name).module, macro)
            return str(words(**values, contest=contest) if "contest" in words.arguments else words(**values))

        return prose(_wrap(self._use(name, render)))

    def _use(self, name: str, render: Callable[[Environment], str]) -> str:
        if self._custom:
            try:
                return render(self._custom)
            except Exception as error:
                # A mistake in a GM's template must not hold up anybody's results.
                log.error("The template %s failed, so the built-in one was used: %s", name, error)
        return render(self._standard)


def template_faults(folder: Path | None) -> list[str]:
    """Say what is wrong with the templates in a GM's folder."""
    if folder is None:
        return []
    faults, env = [], _environment([folder])
    for name in (
        name for name in FileSystemLoader(folder).list_templates() if name.endswith((".txt", ".html"))
    ):
        try:
            env.get_template(name)
        except TemplateSyntaxError as error:
            faults.append(f"{folder / name}, line {error.lineno}: {error.message}")
        except UnicodeDecodeError:
            faults.append(f"{folder / name} is not UTF-8. Save it as that.")
    return faults


@cache
def _built_in() -> Environment:
    return _environment([TEMPLATES])


@cache
def _is_supplied(name: str) -> bool:
    return (TEMPLATES / name).is_file() or _from_ruleset(name) is not None


def _from_ruleset(name: str) -> str | None:
    """Return a template that a ruleset from another package brings along."""
    rules, _, file = name.partition("/")
    folder = rulesets.find(rules).templates if rules in rulesets.names() else None
    path = folder / Path(file).name if folder else None
    return path.read_text("utf-8-sig") if path and path.is_file() else None


class _TrustedEnvironment(Environment):
    """For our own templates, which need no sandbox."""

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's ChainMap is slow to copy, and every render copies it.

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Jinja would first try the attribute, and catch the error.
        if type(obj) is dict and attribute in obj and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute]
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return super().getattr(obj, attribute)


def _environment(folders: list[Path]) -> Environment:
    env = (_TrustedEnvironment if folders == [TEMPLATES] else SandboxedEnvironment)(
        loader=ChoiceLoader([FileSystemLoader(folders, encoding="utf-8-sig"), FunctionLoader(_from_ruleset)]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=len(folders) > 1,
        cache_size=-1,  # A plain dict is faster than the default LRU cache, and there are few templates.
    )
    filters: Mapping[str, Callable[..., str]] = {
        "judge_time": judge_time,
        "day": day,
        "fill": _wrap,
        "in_words": in_words,
        "capital": capital,
        "series": series,
        "possessive": possessive,
        "rich": rich,
        "preformatted": preformatted,
    }
    env.filters.update(filters)
    return env


def judge_time(moment: datetime) -> str:
    return moment.strftime("%a %b %d %Y %H:%M:%S %z")


def possessive(name: str) -> str:
    """Only a plural loses the second s: "Allies'", but "Axis's"."""
    return f"{name}'" if re.search(r"[^ius]s$", name) else f"{name}'s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(items: Iterable[object], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f" {last} ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


WHEN = re.compile(r"\w{3} \d\d? \w{3} \d{4}, [\d:]+ [\w/+-]+(?: \([^()]{1,80}\))?")
"""Matches what `when` returns."""


def when(moment: datetime, zones: Sequence[ZoneInfo]) -> str:
    """Format a time in the game's zone, and then in the reader's own."""
    seconds = moment.timestamp()  # As cache keys, the two readings of a repeated hour would be equal.
    return _in_zone(seconds, zones[0]) + "".join(
        f" ({_in_zone(seconds, zone)})" for zone in zones[1:] if zone.key != zones[0].key
    )


@lru_cache(maxsize=256)
def _in_zone(seconds: float, zone: ZoneInfo) -> str:
    local = datetime.fromtimestamp(seconds, zone)
    clock = local.strftime("%H:%M:%S" if local.second else "%H:%M")
    return f"{day(local)}, {clock} {zone.key}"


def day(which: date | str) -> str:
    """Format a date, which may be in ISO form, as in `when`."""
    which = date.fromisoformat(which) if isinstance(which, str) else which
    return f"{which:%a} {which.day} {which:%b %Y}"


def how_long(length: timedelta) -> str:
    seconds = int(length.total_seconds())
    units = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, size = next((unit, size) for unit, size in units if seconds % size == 0)
    return f"{seconds // size} {unit}{'' if seconds == size else 's'}"


def in_words(setting: str) -> str:
    """Spell out a length of time from the config or a letter, such as "1d12h". Other text is left alone."""
    try:
        return how_long(times.length(setting.strip('"')))
    except ValueError:
        return setting


def _formatted(value: object, zones: Sequence[ZoneInfo]) -> object:
    if isinstance(value, datetime):
        return when(value, zones)
    return how_long(value) if isinstance(value, timedelta) else value


@lru_cache(maxsize=512)
def _wrap(text: str) -> str:
    """Fill each paragraph. Indented lines stay as they are."""

    def fill(match: re.Match[str]) -> str:
        return textwrap.fill(
            " ".join(match[0].split()), WIDTH, break_long_words=False, break_on_hyphens=False
        )

    return re.sub(r"(?m)^\S.*(?:\n\S.*)*", fill, text).strip("\n")
