"""What the club stores. A field added here needs a default, so that older records still open.

Only a `Person` holds a reader's address or name. The others give a person's number, so
that erasing somebody takes them out of every issue, bracket and list at once.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import ClassVar, Literal, TypeVar

from pydantic import BaseModel, Field

from pbmserver.config import club as settings
from pbmserver.config import times
from pbmserver.core.identity import keys
from pbmserver.core.identity.accounts import Account, new_seed
from pbmserver.ruleset import Json
from pbmserver.store import Store


class Record(BaseModel):
    kind: ClassVar[str]

    @property
    def key(self) -> object:
        return ""

    @property
    def due(self) -> datetime | None:
        """When it next needs attention."""
        return None


class ClubState(Record):
    """The config as last applied, and how far the zine has got."""

    kind = "charter"
    digest: str = ""
    zine: settings.ZineSettings | None = None
    games: settings.Patterns = {}
    trusts_sender: bool = False
    number: int = 1
    date: datetime | None = None
    """With `number`, the coming issue's."""
    previewed: bool = False
    reported: int | None = None
    """The number of the last issue."""
    since: datetime | None = None
    """Games that ended before this have been reported already."""
    extended: dict[int, datetime] = {}
    """By issue, the cut-offs that downtime has put back."""
    not_before: datetime | None = None
    """After downtime, the coming issue waits until then."""

    @property
    def goes_out(self) -> datetime | None:
        return self.date and max(self.date, self.not_before or self.date)

    @property
    def due(self) -> datetime | None:
        if self.zine is None or self.date is None:
            return None
        return self.goes_out if self.previewed else self.date - times.length(self.zine.preview)


class Person(Record, Account):
    kind = "person"
    name: str = ""
    leaving: str = Field(default_factory=keys.new_code)
    """The code in their unsubscribe link. It outlives their keys, so that an old issue's link works."""
    subscribed: bool = False

    @property
    def key(self) -> int:
        return self.id

    @property
    def called(self) -> str:
        return self.name or f"Player {self.id}"


class Piece(Record):
    """Something that a reader has sent in to be printed."""

    kind = "piece"
    number: int
    sort: Literal["ad", "article", "letter", "question"]
    person: int
    arrived: datetime
    text: str
    title: str = ""
    answer: str = ""
    editorial: bool = False
    approved: bool = False
    issue: int | None = None
    games: list[str] = []
    side: str = ""
    level: str = ""
    closed: bool = False
    """The ad takes no more replies."""
    earlier: list[tuple[str, str]] = []
    """Its title and text before each edit, as sent first."""

    @property
    def key(self) -> int:
        return self.number


class Contact(Record):
    """Two readers who may write to each other through the club."""

    kind = "contact"
    people: tuple[int, int]
    sides: dict[int, str] = {}
    offers: dict[int, str] = {}
    stopped_by: list[int] = []

    @property
    def key(self) -> str:
        return "-".join(map(str, sorted(self.people)))


class Issue(Record):
    kind = "issue"
    number: int
    content: Json

    @property
    def key(self) -> int:
        return self.number


class Mailing(Record):
    """The subscribers who have yet to be sent an issue."""

    kind = "mailing"
    number: int
    at: datetime
    people: list[int]

    @property
    def key(self) -> int:
        return self.number

    @property
    def due(self) -> datetime:
        return self.at


class Entry(Record):
    kind = "entry"
    tournament: str
    person: int
    region: str = ""
    games: list[str] = []
    opponents: list[str] = []

    @property
    def key(self) -> str:
        return f"{self.tournament} {self.person}"


class Finish(BaseModel):
    """How one side ended a game."""

    won: bool
    """Alone, or with a share of a draw."""
    strength: int
    lasted: int = 0
    """The years at whose end it was still there."""
    forfeit: bool = False
    """Its entrant had left, and gets nothing for it."""


class Bout(BaseModel):
    """One game of a match. A bot has no number."""

    game: str
    players: list[int | None]
    sides: list[list[str]]
    anonymous: bool = False
    finishes: list[Finish] = []


class Match(BaseModel):
    """A meeting of two, or a board."""

    players: list[int] = []
    bouts: list[Bout] = []
    how: Literal["", "played", "drawn", "bye", "walkover", "strength", "lot"] = ""
    winner: int | None = None


class Group(BaseModel):
    """Those who play each other in one stage: a region, or everybody."""

    region: str = ""
    players: list[int]
    rounds: list[list[Match]] = []
    ranking: list[int] = []
    """Best first, once all is played."""


class Tournament(Record):
    kind = "tournament"
    name: str
    terms: settings.TournamentSettings
    games: settings.Patterns
    digest: str = ""
    seed: str = Field(default_factory=new_seed)
    status: Literal["open", "running", "over", "cancelled"] = "open"
    stages: list[list[Group]] = []
    started: int = 0
    """How many games it has named."""
    champion: int | None = None
    ended: datetime | None = None
    extended: datetime | None = None
    """Entries are taken until then, because of downtime."""
    held: list[Bout] = []
    """Games that have left the draw before a phase was played, and may yet be wanted."""
    mended: int = 0
    """How often a result has changed."""

    @property
    def key(self) -> str:
        return self.name

    @property
    def closes(self) -> datetime:
        return max(self.terms.closes, self.extended or self.terms.closes)

    @property
    def due(self) -> datetime | None:
        return self.closes if self.status == "open" else None

    def bouts(self) -> Iterator[Bout]:
        rounds = (one_round for groups in self.stages for group in groups for one_round in group.rounds)
        return (bout for one_round in rounds for match in one_round for bout in match.bouts)

    def limit_from(self, start: datetime) -> datetime | None:
        """Return when a game's time is up."""
        return start + times.length(self.terms.time_limit) if self.terms.time_limit else None


class Fixture(Record):
    """Marks a game as a tournament's."""

    kind = "fixture"
    game: str
    tournament: str
    limit: datetime | None
    counted: bool = False
    """The draw waits for no result from it."""
    endings: int = 1
    """How often it had ended when the tournament last looked at its result."""
    open_again: bool = False
    withdrawn: list[Finish] = []
    """The result that was taken out of the draw when it was reopened."""
    overruled: list[list[str]] = []
    """The sides that the tournament counts as its winners, if the game itself ended otherwise."""
    waits_for: str = ""
    """While it is held, the reopened game on which its place in the draw depends."""
    paused_by_club: bool = False
    void: bool = False

    @property
    def key(self) -> str:
        return self.game

    @property
    def due(self) -> datetime | None:
        return self.limit if self.open_again or not self.counted else None


class News(Record):
    """Something has happened in this game that the club has yet to look at."""

    kind = "news"
    game: str
    at: datetime
    moves: list[datetime] = []
    """When its players have changed their addresses."""

    @property
    def key(self) -> str:
        return self.game

    @property
    def due(self) -> datetime:
        return self.at


class Result(Record):
    """A finished game, for the ratings."""

    kind = "result"
    game: str
    rules: str
    at: datetime
    winners: list[int]
    losers: list[int]
    alone: bool
    withdrawn: bool = False
    """Its game is open again. The record stays, so that the game keeps its place in the order of rating."""

    @property
    def key(self) -> str:
        return self.game


R = TypeVar("R", bound=Record)


class Records:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, model: type[R], key: object = "") -> R | None:
        data = self._store.club.get(model.kind, str(key))
        return None if data is None else model.model_validate_json(data)

    def all(self, model: type[R]) -> list[R]:
        return [model.model_validate_json(data) for data in self._store.club.all(model.kind)]

    def of(self, model: type[R], address: str) -> list[R]:
        return [model.model_validate_json(data) for data in self._store.club.owned(model.kind, address)]

    def put(self, record: Record) -> None:
        owner = self.get(Person, record.person) if isinstance(record, Piece | Entry) else record
        address = owner.address if isinstance(owner, Person) else None
        self._store.club.put(record.kind, str(record.key), record.model_dump_json(), address, record.due)

    def delete(self, record: Record) -> None:
        self._store.club.delete(record.kind, str(record.key))

    def next_number(self, model: type[Record]) -> int:
        """No number is given twice, even when its record has been erased."""
        mark = f"last {model.kind} of the club"
        number: int = (self._store.meta(mark) or 0) + 1
        self._store.set_meta(mark, number)
        return number
