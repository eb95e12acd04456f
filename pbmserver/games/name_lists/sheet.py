"""What is on file: one line for each part of an entry, as "Label: value"."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pbmserver.ruleset import Problem, Reading

MAX_CHARACTERS = 40_000
MAX_PROBLEMS = 12


@dataclass
class EntrySheet:
    """Collects what becomes a `Reading`. A part that a letter gives replaces that part on file."""

    parts: dict[str, str]
    taken: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, on_file: Sequence[str]) -> "EntrySheet":
        return cls(parts(on_file))

    def take(self, label: str, value: str | Iterable[str]) -> None:
        self.parts[label] = value if isinstance(value, str) else "; ".join(value)
        self.taken.append(label)

    def refuse(self, label: str, line: str, reason: str) -> None:
        kept = " What you sent before stands." if label in self.parts else ""
        self.problems.append(Problem(shortened(line), reason + kept))

    def reading(self, labels: Iterable[str], spelt: dict[str, str] | None = None) -> Reading:
        """`labels` give the order of the parts. `spelt` has those that a receipt prints in another way."""
        lines = {label: f"{label}: {self.parts[label]}" for label in labels if label in self.parts}
        return Reading(
            orders=tuple(lines.values()),
            spelt=tuple(wrapped((spelt or {}).get(label, line)) for label, line in lines.items()),
            taken=tuple(line for label, line in lines.items() if label in self.taken),
            problems=capped(self.problems),
            remarks=tuple(self.remarks),
            missing=tuple(map(wrapped, self.missing)),
        )


def parts(orders: Iterable[str]) -> dict[str, str]:
    return {label: value for label, colon, value in (order.partition(": ") for order in orders) if colon}


def listed(value: str) -> list[str]:
    return value.split("; ") if value else []


def capped(problems: Sequence[Problem]) -> tuple[Problem, ...]:
    found = tuple(dict.fromkeys(problems))
    if len(found) <= MAX_PROBLEMS:
        return found
    rest = found[MAX_PROBLEMS:]
    return (*found[:MAX_PROBLEMS], Problem(f"and {len(rest)} more", series([p.line for p in rest], 30) + "."))


def numbered(label: str, names: Sequence[str]) -> str:
    return f"{label}: " + ", ".join(f"{n}. {name}".replace(" ", "\0") for n, name in enumerate(names, 1))


def wrapped(line: str) -> str:
    """Fit a line to a receipt, which indents it by two. A NUL is a space at which it must not break."""
    return textwrap.fill(line, 70, subsequent_indent=" " * 6, break_on_hyphens=False).replace("\0", " ")


def shortened(line: str) -> str:
    line = " ".join(line.split())
    return line if len(line) <= 66 else line[:63].rstrip() + "..."


def series(names: Sequence[str], most: int = 20) -> str:
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
