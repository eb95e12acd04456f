"""A game in progress. Each `resolve` reads its own copy from the stored state, and the steps change that."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pbmserver.games.civilization.terms import ABUSE, EPIDEMIC, Terms
from pbmserver.games.diplomacy.board import Board, board_of, province_of
from pbmserver.games.diplomacy.position import Dislodged, Position, Unit
from pbmserver.ruleset import Event, Json

VERSION = 1
MOVEMENT, RETREAT, TREASURY = "movement", "retreat", "treasury"
TradeCard = int | str
"""A value, or the name of a disaster."""


@dataclass
class Land:
    owner: str | None = None
    workers: int = 0
    bureaucrats: int = 0
    rebel: bool = False

    @property
    def people(self) -> int:
        return self.workers + self.bureaucrats


@dataclass
class Books:
    """What only a nation's own player sees."""

    balance: int = 0
    """As the last taxes left it. A shortfall is negative, and not yet doubled."""
    hand: list[TradeCard] = field(default_factory=list)


@dataclass
class Nation:
    columns: list[list[str]]
    """The institutions that stand, top first."""
    books: Books = field(default_factory=Books)
    pensioners: int = 0
    boats: dict[str, int] = field(default_factory=dict)
    """Its boat people, by sea."""
    kept: list[str] = field(default_factory=list)
    """Cards that were played on it last turn, and that it may pass on."""
    lingering: list[str] = field(default_factory=list)
    """Last turn's disasters that tell on this one."""
    idle: list[str] = field(default_factory=list)
    """Its centres that had no worker at the last taxes."""
    budgeted: int = 0
    """Its bureaucrats at step 1."""
    battles: int = 0
    retaken: int = 0
    fell: int | None = None
    """The turn in which it went out."""

    @property
    def level(self) -> int:
        return sum(map(len, self.columns))

    @property
    def at_risk(self) -> list[str]:
        return list(dict.fromkeys(column[0] for column in self.columns if column))

    def has(self, institution: str) -> bool:
        return any(institution in column for column in self.columns)

    def lose(self, institutions: Sequence[str]) -> None:
        self.columns = [[name for name in column if name not in institutions] for column in self.columns]


@dataclass
class World:
    """Nations are known by their keys on the map, and provinces by their codes."""

    terms: Terms
    atlas: Board
    """The map as it was before any meltdown."""
    players: list[str]
    nations: dict[str, Nation]
    lands: dict[str, Land]
    """Every land province that has not been laid waste."""
    units: dict[str, Unit]
    dislodged: dict[str, Dislodged] = field(default_factory=dict)
    turn: int = 1
    stage: str = MOVEMENT
    wasted: list[str] = field(default_factory=list)
    leaks: list[list[str]] = field(default_factory=list)
    """The nation and the centre of each of last turn's meltdowns."""
    winners: list[str] | None = None
    events: list[Event] = field(default_factory=list)
    """What has happened since it was read. No part of the state."""

    @classmethod
    def from_json(cls, state: Json) -> "World":
        if state["version"] != VERSION:
            raise ValueError(f"a Fall of Civilization of version {state['version']} needs a newer pbmserver")
        forces = Position.from_json(state["forces"])
        nations = deepcopy(state["nations"])
        return cls(
            terms=Terms.model_validate(state["terms"]),
            atlas=board_of(state["forces"]),
            nations={
                key: Nation(**nations[key] | {"books": Books(**nations[key]["books"])})
                for key in forces.board.powers
            },
            lands={code: Land(*state["lands"][code]) for code in sorted(state["lands"])},
            units=dict(forces.units),
            dislodged=dict(forces.dislodged),
            **{key: deepcopy(state[key]) for key in _PLAIN},
        )

    def to_json(self) -> Json:
        return {
            "version": VERSION,
            "terms": self.terms.model_dump(mode="json"),
            "forces": self.position().to_json(),
            "nations": {
                key: deepcopy(vars(nation) | {"books": vars(nation.books)})
                for key, nation in self.nations.items()
            },
            "lands": {code: list(vars(land).values()) for code, land in self.lands.items()},
            **{key: deepcopy(getattr(self, key)) for key in _PLAIN},
        }

    def copy(self) -> "World":
        """Return a world in which steps 5 to 8 can be tried. It shares the lists that they leave alone."""
        return replace(
            self,
            nations={key: replace(each, books=replace(each.books)) for key, each in self.nations.items()},
            lands={code: Land(**vars(land)) for code, land in self.lands.items()},
            units=dict(self.units),
            events=[],
        )

    @property
    def board(self) -> Board:
        return _ruined(self.atlas, frozenset(self.wasted)) if self.wasted else self.atlas

    def position(self) -> Position:
        """Return the units and centres as Diplomacy's resolver, reader and drawing take them."""
        board = self.board
        owners = {code: owner for code in board.centers if (owner := self.owner(code))}
        return Position(board, diplomacy_phase(self.turn, self.stage), self.units, owners, self.dislodged)

    @property
    def living(self) -> list[str]:
        return [key for key, nation in self.nations.items() if nation.fell is None]

    def name(self, nation: str) -> str:
        return self.atlas.powers[nation].name

    def spell(self, place: str) -> str:
        return self.atlas.spell(place)

    def owner(self, province: str) -> str | None:
        land = self.lands.get(province)
        return land.owner if land else None

    def owned(self, nation: str) -> list[str]:
        return [code for code, land in self.lands.items() if land.owner == nation]

    def centres(self, nation: str) -> list[str]:
        return [code for code in self.owned(nation) if code in self.atlas.centers]

    def is_home(self, nation: str, province: str) -> bool:
        return self.atlas.provinces[province].home == nation or province in self.terms.home_provinces[nation]

    def limit(self, province: str) -> int:
        return self.terms.centre_limit if province in self.atlas.centers else self.terms.province_limit

    def room(self, province: str) -> int:
        return self.limit(province) - self.lands[province].people

    def workers(self, nation: str) -> int:
        return sum(land.workers for land in self.lands.values() if land.owner == nation)

    def bureaucrats(self, nation: str) -> int:
        return sum(land.bureaucrats for land in self.lands.values() if land.owner == nation)

    def forces(self, nation: str) -> list[Unit]:
        return sorted(unit for unit in self.units.values() if unit.power == nation)

    def movable(self, nation: str, province: str) -> int:
        """Count a nation's workers in a province, or its boat people in a sea."""
        if self.owner(province) == nation:
            return self.lands[province].workers
        return self.nations[nation].boats.get(province, 0)

    def worker_yield(self, nation: str) -> int:
        return self.terms.abuse_yield if ABUSE in self.nations[nation].lingering else self.terms.worker_yield

    def is_sick(self, nation: str) -> bool:
        return EPIDEMIC in self.nations[nation].lingering

    def sails(self, nation: str) -> bool:
        return not self.terms.seafaring or self.nations[nation].has(self.terms.seafaring)

    def tally(self, provinces: Iterable[str]) -> list[list[Any]]:
        """Return names with how often each comes, for an event."""
        names = [self.spell(code) for code in provinces]
        return [[name, names.count(name)] for name in sorted(set(names))]

    def tell(self, kind: str, nation: str | None, /, **data: Any) -> None:
        self.events.append(Event(kind, {"nation": nation and self.name(nation), **data}, None))

    def whisper(self, kind: str, nation: str, /, **data: Any) -> None:
        self.events.append(Event(kind, {"nation": self.name(nation), **data}, (self.name(nation),)))


_PLAIN = ("players", "turn", "stage", "wasted", "leaks", "winners")
EPOCH = 1900


def diplomacy_phase(turn: int, stage: str) -> str:
    """Return the code under which Diplomacy's modules know one of our phases. No player sees it."""
    season, letter = {MOVEMENT: ("S", "M"), RETREAT: ("S", "R"), TREASURY: ("F", "M")}[stage]
    return f"{season}{EPOCH + turn}{letter}"


@lru_cache(maxsize=64)
def _ruined(board: Board, wasted: frozenset[str]) -> Board:
    def cut(adjacency: Any) -> dict[str, tuple[str, ...]]:
        return {
            place: tuple(to for to in reach if province_of(to) not in wasted)
            for place, reach in adjacency.items()
            if province_of(place) not in wasted
        }

    ruins = {
        code: replace(
            board.provinces[code], kind="impassable", center=False, home=None, coasts=(), convoys=False
        )
        for code in wasted
    }
    return replace(
        board,
        provinces={**board.provinces, **ruins},
        army_adjacency=cut(board.army_adjacency),
        fleet_adjacency=cut(board.fleet_adjacency),
    )
