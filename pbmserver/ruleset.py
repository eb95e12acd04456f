"""What a game must provide.

A ruleset is pure: it has no I/O, clock or randomness of its own, and never changes its arguments.
A player's mistake comes back as a `Problem`; an exception means a fault in the ruleset.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

Json = dict[str, Any]
State = Json
"""Everything about a game in progress, with a `version`. Only the ruleset looks inside."""
View = Json
"""The part of a state that one seat, or the public, may see."""
GM = "GM"
"""Stands for the GM wherever a seat is named: in `view`, in `resolve`'s orders and in an audience."""


class Dice(Protocol):
    """Each roll is printed with its `why` in everybody's results, unless it is `secret`."""

    def roll(self, sides: int, why: str = "") -> int:
        """Return a number from 1 to `sides`."""

    def digit(self, why: str = "", seat: str = "") -> int:
        """Return 0 to 9. In a game played by stock figures, it is the last digit of the one `seat` named."""

    @property
    def secret(self) -> "Dice":
        """Dice whose rolls are published only when the game ends: for cards, and for what is hidden."""


class OptionError(ValueError):
    """A game's config holds a value that its ruleset cannot use. `fix` says what to write."""

    def __init__(self, key: str, fix: str) -> None:
        super().__init__(f"{key}: {fix}")
        self.key = key
        self.fix = fix


@dataclass(frozen=True)
class Seat:
    name: str
    """As printed: "Austria". Every other part of this interface names a seat this way."""
    initial: str = ""
    """The judges' letter for it, if it has one. M and O belong to the master and the observers."""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setup:
    """A game's checked options, and what follows from them."""

    options: Json
    """Self-contained: it holds the contents of any file that the config named."""
    variant: str
    seats: tuple[Seat, ...]
    shares: Mapping[int, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    """For fewer players than seats, the seats of each player. A seat left out goes unplayed."""
    dice: bool = False
    """Whether it rolls. Its mails then carry what players need to check the rolls."""
    secrets: bool = False
    """Whether a view, an event or a played order may be secret. Reports then use each reader's own view."""
    blind: bool = False
    """Whether the GM's view holds secrets, so that a GM may not play."""
    open: bool = False
    """Whether anybody may take a new seat, by writing during the first phase. See `Ruleset.admit`."""
    defaults: Json = field(default_factory=dict)
    """Other defaults for the core's config keys, such as {"grace": "0h"}."""


@dataclass(frozen=True)
class Phase:
    code: str
    """For programs: "W1901A"."""
    label: str
    """For subjects: "F1901B"."""
    title: str
    """For people: "Winter 1901 adjustments"."""
    kind: str
    """A key of `Ruleset.kinds`."""
    year: int
    rank: int
    """Later phases have higher ranks."""
    waiting: tuple[str, ...] = ()
    """The seats that have something to order."""
    optional: bool = False
    """Whether silence is a fair choice, so that nobody is late and nobody is waited for."""
    gm: Literal["", "may", "must"] = ""
    """Whether the GM's letters are read as orders too. With "must", the phase waits for complete ones."""
    runs: Literal["deadline", "ready", "complete"] = "deadline"
    """It runs sooner once all whom it waits for have said READY, or have sent complete orders."""

    @property
    def asked(self) -> tuple[str, ...]:
        """All from whom orders are wanted."""
        return (*self.waiting, GM) if self.gm == "must" else self.waiting


@dataclass(frozen=True)
class Finished:
    winners: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    kind: str
    data: Json
    audience: tuple[str, ...] | None
    """The seats that may see it, or None for everybody."""


@dataclass(frozen=True)
class Outcome:
    state: State
    events: tuple[Event, ...] = ()


@dataclass(frozen=True)
class Problem:
    line: str
    """The player's own words."""
    reason: str
    readings: tuple[str, ...] = ()
    """Legal orders that the player may have meant."""


@dataclass(frozen=True)
class Reading:
    orders: tuple[str, ...]
    """All that is now on file for the seat, in the form that `resolve` takes."""
    spelt: tuple[str, ...] = ()
    """The same orders, one for one, as a receipt prints them."""
    taken: tuple[str, ...] = ()
    """The orders that this text gave, in the form of `orders`."""
    problems: tuple[Problem, ...] = ()
    remarks: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """What is still unordered, and what will become of it: "A Paris (holds)"."""
    written_for: Phase | None = None
    """The phase that a heading in the text names."""
    chat: bool = False
    """Whether the text says anything besides orders, headings, a greeting and a sign-off."""
    warnings: tuple[str, ...] = ()
    """What the writer must see before ending the turn. READY in the same letter is refused."""


@dataclass(frozen=True)
class Trial:
    """What would follow from one player's guess at everybody's orders."""

    events: tuple[Event, ...]
    problems: tuple[Problem, ...] = ()


class Ruleset(ABC):
    """Register a subclass under the entry point group `pbmserver.rulesets`."""

    kinds: ClassVar[Mapping[str, str]] = {"turn": "7d"}
    """Each kind of phase, which is also its config key, with its default time. The main kind is first."""
    chart: ClassVar[str] = ""
    """The heading of the table of `standings` by year. Without one, there is no table."""
    scored: ClassVar[bool] = False
    """Whether the game ends with scores by draw size and by sum of squares."""
    names_seats: ClassVar[bool] = False
    """Whether the config names the seats. `configure` then gets them as a checked list, under `seats`."""
    templates: ClassVar[Path | None] = None
    """The folder of its templates, for a ruleset from another package."""

    @abstractmethod
    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        """Check the config keys that the core does not know, or raise `OptionError`.

        `load` returns the text of a file that an option names.
        """

    @abstractmethod
    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        """Set the game up. `seats` are those that somebody plays; no phase waits for the others."""

    @abstractmethod
    def phase(self, state: State) -> Phase | Finished: ...

    @abstractmethod
    def view(self, state: State, seat: str | None) -> View:
        """Return what a seat may see, or for None the public. `GM` is asked for too."""

    @abstractmethod
    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        """Merge the orders in `text` into those on file.

        `partners` are the writer's other seats: orders for them are passed over without complaint.
        Orders on file, one to a line, must read back as themselves, and no text must leave them as they are.
        """

    @abstractmethod
    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        """Play the phase, and skip any that follow with nothing to order."""

    @abstractmethod
    def standings(self, state: State) -> Mapping[str, int]:
        """Return each seat's public strength, for charts and scores. More is better."""

    # A ruleset may stop here. The core then tells players that the game lacks what follows.

    def out(self, state: State) -> Sequence[str]:
        """Return the seats that have been eliminated."""
        return ()

    def sample(self) -> Json:
        """Return the options of a short game that `bot` can play, for the demo and for conformance tests."""
        return {}

    def claims(self, view: View, line: str) -> bool:
        """Say whether a line that looks like a command of the core, such as "Draw 2 cards", is an order."""
        return False

    def admit(self, state: State, seat: str) -> State:
        """Add a seat to an open game."""
        return state

    def describe(self, state: State) -> Json:
        """Return the public position, for `show --json` and for exports."""
        return self.view(state, None)

    def find_phase(self, view: View, text: str) -> Phase | None:
        """Return the phase that a subject or a PHASE line names, whether past, present or to come."""
        return None

    def holds(self, view: View, condition: str) -> bool | Problem:
        """Say whether one test of an IF line is true in this view."""
        return Problem(condition, "This game has no conditions.")

    def proofread(self, view: View, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
        """Find what is already wrong with orders for a later phase."""
        return ()

    def read_ranked(self, view: View, text: str, on_file: Sequence[str]) -> Reading:
        """Read choices that were written in advance, best first, and keep the best that are legal."""
        return self.read(view, text, on_file)

    def what_if(self, view: View, text: str, on_file: Sequence[str]) -> Trial:
        """Play the phase from this view alone, with the orders in `text` over the seat's own."""
        return Trial((), (Problem("WHAT IF", "This game has no trial runs."),))

    def amend(self, state: State, text: str) -> Outcome | tuple[Problem, ...]:
        """Apply a GM's corrections to the position: all of them, or none."""
        return (Problem(text, "This game's position cannot be corrected."),)

    def picture(
        self, view: View, title: str, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> Json | None:
        """Describe a picture of the game for `draw`: cheaply, and in JSON that needs nothing else.

        With the `events` of one `resolve` and the view after it, or of one `what_if` and the present view,
        it shows their results. With `orders`, as `Reading.orders` has them, it shows those as pending.
        """
        return None

    def draw(self, picture: Json) -> bytes:
        """Return a PNG of what `picture` described, the same each time. It may run in another process."""
        raise TypeError(f"{type(self).__name__} overrides `picture`, so it must override `draw` too")

    def bot(self, view: View, dice: Dice) -> str:
        """Write orders for a seat that nobody plays. The demo also asks it for the GM's letters."""
        return ""

    # For a seat that is played by a team. A piece is whatever one subordinate can be given to command.

    def pieces(self, view: View) -> Mapping[str, str]:
        """Return the seat's pieces: a key for each, and its name as `pick` would take it."""
        return {}

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        """Return the seat's pieces that a text names, or that stand in the places that it names."""
        return Problem(text, "This game has no pieces to share out.")

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        """Return the pieces that an order on file commands. One with none is for the commander alone."""
        return ()

    def follow(self, events: Sequence[Event], seat: str, piece: str) -> str:
        """Return a piece's key after a phase, for a game in which keys change."""
        return piece
