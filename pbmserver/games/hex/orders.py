"""Orders as they stand on file: one to a line, and one of each kind to a unit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["move", "attack", "advance", "retreat", "lose", "rebuild", "search"]
STANDING: tuple[Kind, ...] = ("retreat", "lose")
Slot = tuple[Kind, str]
RESERVED = (
    "to",
    "via",
    "and",
    "at",
    "holds",
    "attacks",
    "advances",
    "retreats",
    "enemy",
    "lose",
    "rebuild",
    "search",
)
"""No name may hold one of these words, so a line on file can be read without knowing the names."""
_FORMS: dict[Kind, str] = {
    "lose": r"lose (?P<unit>.+) (?:(?P<rank>first|last)|as usual)",
    "rebuild": r"rebuild (?P<unit>.+) at (?P<goal>\S+)",
    "search": r"search (?P<unit>.+)",
    "move": r"(?P<unit>.+) (?:holds|to (?P<goal>\S+)(?: via (?P<list>.+))?)",
    "attack": r"(?P<unit>.+) attacks (?P<list>.+)",
    "advance": r"(?P<unit>.+) advances(?: into (?P<goal>\S+))?",
    "retreat": r"(?P<unit>.+) retreats (?:toward (?P<goal>\S+)|as usual)",
}


def series(items: Iterable[str], last: str = "and") -> str:
    words = list(items)
    return f" {last} ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


@dataclass(frozen=True)
class HexOrder:
    kind: Kind
    unit: str
    """For a search, the area."""
    hexes: tuple[str, ...] = ()
    """A move's waypoints and then its goal, or the hexes that another kind of order names."""
    foes: tuple[str, ...] = ()
    """Enemy units that are attacked apart from the rest of their stack."""
    rank: str = ""
    """Whether the unit is to be lost "first" or "last"."""

    @classmethod
    def filed(cls, line: str) -> "HexOrder | None":
        """Read back what `str` wrote."""
        for kind, form in _FORMS.items():
            if match := re.fullmatch(form, line):
                parts = match.groupdict("")
                named = [*re.split(", | and ", parts.get("list", "")), parts.get("goal", "")]
                foes = tuple(word.removeprefix("enemy ") for word in named if word.startswith("enemy "))
                hexes = tuple(word for word in named if word and not word.startswith("enemy "))
                return cls(kind, parts["unit"], hexes, foes, parts.get("rank", ""))
        return None

    @property
    def slot(self) -> Slot:
        """A later order replaces the one in its slot."""
        return self.kind, self.unit

    def __str__(self) -> str:
        unit, goal = self.unit, "".join(self.hexes[-1:])
        match self.kind:
            case "move" if self.hexes:
                via = f" via {', '.join(self.hexes[:-1])}" if len(self.hexes) > 1 else ""
                return f"{unit} to {goal}{via}"
            case "move":
                return f"{unit} holds"
            case "attack":
                return f"{unit} attacks {series([*self.hexes, *(f'enemy {foe}' for foe in self.foes)])}"
            case "advance":
                return f"{unit} advances into {goal}" if goal else f"{unit} advances"
            case "retreat":
                return f"{unit} retreats " + (f"toward {goal}" if goal else "as usual")
            case "lose":
                return f"lose {unit} {self.rank or 'as usual'}"
            case "rebuild":
                return f"rebuild {unit} at {goal}"
            case "search":
                return f"search {unit}"
