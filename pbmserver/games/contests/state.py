"""The shapes of the JSON in the states and views of contests, pools and ballots."""

from typing import Generic, Literal, NotRequired, TypedDict, TypeVar

from pbmserver.games.name_lists.votes import Award

Terms = TypeVar("Terms")
Kind = Literal["ranking", "quiz", "text", "pool"]
Stage = Literal["entries", "judging", "over"]
Entry = dict[str, str]
"""Each part of an entry, or of the GM's answer, by its label."""


class CommonTerms(TypedDict):
    prompt: str
    open: bool


class SealedState(TypedDict, Generic[Terms]):
    version: int
    terms: Terms
    seats: list[str]
    stage: Stage


class ContestTerms(CommonTerms):
    """The checked options of a contest or a pool."""

    kind: Kind
    lists: dict[str, list[str]]
    nicknames: dict[str, list[str]]
    questions: list[str]
    tiebreak: str
    winners: int
    max_words: NotRequired[int]


class ListScore(TypedDict):
    label: str
    score: float
    picks: list[list[str | float]]
    """Each name as the entry ranked it, with its real place."""


class ScoreDetails(TypedDict, total=False):
    marks: list[list[str | bool]]
    """In a quiz, each answer and whether it is right."""
    lists: list[ListScore]
    winners: list[str]
    """In a pool, the division winners that the entry picked."""


class EntryScore(ScoreDetails):
    score: float


class ScoredPlacing(EntryScore):
    name: str
    guess: str
    place: int
    won: bool


class TextPlacing(TypedDict):
    place: int
    name: str
    text: str
    won: bool


Placing = ScoredPlacing | TextPlacing
"""A row of the final table."""


class ContestState(SealedState[ContestTerms], total=False):
    """These keys appear once the entries have closed."""

    entries: dict[str, Entry]
    tries: int
    """How often the judging round has run without the GM's whole answer."""
    table: list[Placing]
    answer: Entry


class JudgingAids(TypedDict, total=False):
    captions: dict[str, str]
    """Entries of free text, by number."""
    given: list[list[str]]
    """For the GM of a quiz, the different answers to each question."""


class ContestView(ContestTerms, JudgingAids):
    stage: Stage
    seat: str | None
    count: int
    table: list[Placing]
    answer: Entry


class BallotTerms(CommonTerms):
    categories: dict[str, list[str]]
    nicknames: dict[str, list[str]]
    own: dict[str, list[str]]
    """The nominees that each voter may not put first."""


class BallotState(SealedState[BallotTerms]):
    awards: NotRequired[list[Award]]


class BallotView(CommonTerms):
    categories: dict[str, list[str]]
    nicknames: dict[str, list[str]]
    own: list[str]
    stage: Stage
    awards: list[Award]
