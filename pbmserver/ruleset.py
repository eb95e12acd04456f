"""What a game must provide.

A ruleset is pure: it has no I/O, clock or randomness of its own, and never changes its arguments.
A player's mistake comes back as a `Problem`; an exception means a fault in the ruleset.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

Json = dict[str, Any]
State = Json
"""Everything about a game in progress, with a `version`. Only the ruleset looks inside."""
View = Json
"""The part of a state that one seat, or the public, may see."""


class Dice(Protocol):
    def roll(self, sides: int) -> int:
        """Return a number from 1 to `sides`."""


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


@dataclass(frozen=True)
class Trial:
    """What would follow from one player's guess at everybody's orders."""

    events: tuple[Event, ...]
    problems: tuple[Problem, ...] = ()


class Ruleset(ABC):
    """Register a subclass under the entry point group `pbmserver.rulesets`."""

    kinds: ClassVar[Mapping[str, str]] = {"turn": "7d"}
    """Each kind of phase, which is also its config key, with its default time. The main kind is first."""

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
    def view(self, state: State, seat: str | None) -> View: ...

    @abstractmethod
    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        """Merge the orders in `text` into those on file.

        `partners` are the writer's other seats: orders for them are passed over without complaint.
        """

    @abstractmethod
    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        """Play the phase, and skip any that follow with nothing to order."""

    @abstractmethod
    def standings(self, state: State) -> Mapping[str, int]:
        """Return each seat's public strength, for charts and scores. A seat at zero is out."""

    # A ruleset may stop here. The core then tells players that the game lacks what follows.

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
        raise NotImplementedError(f"{type(self).__name__} describes pictures but cannot draw them")

    def bot(self, view: View, dice: Dice) -> str:
        """Write orders for a seat that nobody plays."""
        return ""
