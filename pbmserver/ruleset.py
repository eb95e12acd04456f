"""The interface that a game implements: subclass `Ruleset`. See docs/developer/rulesets.md.

A ruleset is pure: it has no I/O, clock or randomness of its own, and never changes its arguments.
Return a player's mistake as a `Problem`. An exception is treated as a bug in the ruleset.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

Json = dict[str, Any]
State = Json
"""Everything about a game in progress. It must have a `version` key; the core never reads the rest."""
View = Json
"""The part of a state that one seat, or the public, may see."""
GM = "GM"
"""Used in place of a seat's name to mean the GM: in `view`, in `resolve`'s orders and in an audience."""


class Dice(Protocol):
    """A ruleset's only source of randomness. Public rolls are printed in the results, with their `why`."""

    def roll(self, sides: int, why: str = "") -> int:
        """Return a number from 1 to `sides`."""

    def digit(self, why: str = "", seat: str = "") -> int:
        """Return 0 to 9. With `dice = "stock"`, it is the last digit of a stock figure that `seat` chose."""

    @property
    def secret(self) -> "Dice":
        """Dice whose rolls are published only when the game ends, as for drawing cards."""


class OptionError(ValueError):
    """A game's config holds a value that its ruleset cannot use. `fix` says what to write."""

    def __init__(self, key: str, fix: str) -> None:
        super().__init__(f"{key}: {fix}")
        self.key = key
        self.fix = fix


@dataclass(frozen=True)
class Seat:
    name: str
    """The name as printed, such as "Austria". The rest of this interface identifies a seat by it."""
    initial: str = ""
    """Its one-letter abbreviation, if any. M and O are reserved for the GM and the observers."""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setup:
    """The result of `configure`: a game's checked options, its seats and the features that it uses."""

    options: Json
    """Passed to `start`. If the config named a file, put its contents here and not its path."""
    variant: str
    seats: tuple[Seat, ...]
    shares: Mapping[int, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    """By number of players, the seats that each takes if there are too few. An unlisted seat is unplayed."""
    dice: bool = False
    """Whether the game rolls dice. Its mails then include what players need to verify the rolls."""
    secrets: bool = False
    """Whether a view, an event or a played order may be secret. Reports then use each reader's own view."""
    blind: bool = False
    """Whether the GM's view holds secrets, so that a GM may not play."""
    open: bool = False
    """Whether anybody may take a new seat, by writing during the first phase. See `Ruleset.admit`."""
    defaults: Json = field(default_factory=dict)
    """This game's own defaults for the core's config keys, such as {"grace": "0h"}."""
    eliminated: tuple[str, ...] = ()
    """The seats that are out from the start, as in a game that is taken over. They need no player."""


@dataclass(frozen=True)
class Phase:
    code: str
    """A unique identifier, used in JSON and in the config: "W1901A"."""
    label: str
    """The short name in a mail's subject: "F1901B"."""
    title: str
    """The full name in a mail's text: "Winter 1901 adjustments"."""
    kind: str
    """A key of `Ruleset.kinds`."""
    year: int
    rank: int
    """Later phases have higher ranks."""
    waiting: tuple[str, ...] = ()
    """The seats that have something to order."""
    optional: bool = False
    """Whether a seat may send no orders. If so, nobody counts as late and nobody is waited for."""
    gm: Literal["", "may", "must"] = ""
    """Whether the GM's letters are read as orders too. With "must", the phase waits for complete ones."""
    runs: Literal["deadline", "ready", "complete"] = "deadline"
    """With "ready", the phase runs early once all in `asked` have said READY. With "complete", complete
    orders count as READY too."""

    @property
    def asked(self) -> tuple[str, ...]:
        """The seats in `waiting`, and the GM if the phase needs the GM's orders."""
        return (*self.waiting, GM) if self.gm == "must" else self.waiting


@dataclass(frozen=True)
class Finished:
    """Returned by `Ruleset.phase` once the game is over."""

    winners: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    """Something that happened in a phase. The ruleset's templates turn it into text."""

    kind: str
    data: Json
    audience: tuple[str, ...] | None
    """The seats that may see it, or None for everybody."""


@dataclass(frozen=True)
class Outcome:
    """A new state, and the events that led to it."""

    state: State
    events: tuple[Event, ...] = ()


@dataclass(frozen=True)
class Problem:
    """A mistake in a letter, to be explained to its writer."""

    line: str
    """The text at fault, as the player wrote it."""
    reason: str
    readings: tuple[str, ...] = ()
    """Legal orders that the player may have meant."""


@dataclass(frozen=True)
class Edit:
    """One change that a letter makes to the orders on file: it sets an order, or it clears one."""

    slot: str
    """What takes one order at a time, such as a unit or a question. An empty slot that is cleared is all."""
    order: str | None = None
    """In the form of `Reading.orders`. None clears the slot."""


@dataclass(frozen=True)
class Reading:
    """The result of reading one letter's orders."""

    orders: tuple[str, ...]
    """All the seat's orders on file after this text, in the form that `resolve` takes."""
    spelt: tuple[str, ...] = ()
    """The text that a receipt prints for each of `orders`, in the same order."""
    taken: tuple[str, ...] = ()
    """The orders that this text gave, in the form of `orders`."""
    problems: tuple[Problem, ...] = ()
    remarks: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """Each thing that still has no order, with its default: "A Paris (holds)"."""
    written_for: Phase | None = None
    """The phase that a heading in the text names."""
    chat: bool = False
    """Whether the text says anything besides orders, headings, a greeting and a sign-off."""
    warnings: tuple[str, ...] = ()
    """Warnings for the receipt. If there are any, a READY in the same letter is refused."""
    unread: tuple[str, ...] = ()
    """The sentences that were not wholly understood. The receipt quotes them, and offers UNDO."""
    queried: tuple[str, ...] = ()
    """Orders that may not be meant, in the form of `orders`. They are not filed until the writer says YES.

    `problems` says why. To file them, the core reads them as a text, one to a line.
    """
    edits: tuple[Edit, ...] | None = None
    """What the text changes, clears first. A clear is given even if its slot had no order.

    With None, the core takes the difference between the orders on file and `orders`.
    """
    at_once: tuple[str, ...] = ()
    """The lines that are not filed, but given to `Ruleset.act` while the phase stays open."""


@dataclass(frozen=True)
class Trial:
    """The result of `what_if`: what would happen if everybody ordered as one player supposes."""

    events: tuple[Event, ...]
    problems: tuple[Problem, ...] = ()


class Ruleset(ABC):
    """Register a subclass under the entry point group `pbmserver.rulesets`."""

    kinds: ClassVar[Mapping[str, str]] = {"turn": "7d"}
    """The default length of each kind of phase, main kind first. Each kind is also a config key."""
    chart: ClassVar[str] = ""
    """The heading of the table of `standings` by year. Without one, there is no table."""
    period: ClassVar[str] = "year"
    """What players call the thing that `Phase.year` counts. It is empty in a game of one round."""
    scored: ClassVar[bool] = False
    """Whether the game ends with scores by draw size and by sum of squares."""
    names_seats: ClassVar[bool] = False
    """Whether the config names the seats. `configure` then gets them as a checked list, under `seats`."""
    acts_at_once: ClassVar[bool] = False
    """Whether its readings may have lines in `at_once`. It then needs `act`, and `Setup.dice`."""
    passes_files: ClassVar[bool] = False
    """The default of the config key `attachments`."""
    templates: ClassVar[Path | None] = None
    """The folder of its templates, for a ruleset from another package."""

    @abstractmethod
    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        """Check the config keys that the core does not know, or raise `OptionError`.

        `load` returns the text of a file that an option names.
        """

    @abstractmethod
    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        """Return the first state. `seats` are those that are played; no phase may wait for the others."""

    @abstractmethod
    def phase(self, state: State) -> Phase | Finished:
        """Return the phase to be played next, or the winners if the game is over."""

    @abstractmethod
    def view(self, state: State, seat: str | None) -> View:
        """Return what `seat` may see. It is a seat's name, `GM`, or None for the public."""

    @abstractmethod
    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        """Merge the orders in `text` into those on file.

        `partners` are the writer's other seats. Ignore orders for them, and report no problem.
        With empty text, return the orders on file unchanged. Reading `Reading.orders` again as text, one
        to a line and with nothing on file, must give the same orders.
        """

    @abstractmethod
    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        """Play the phase with these orders by seat. Skip any following phases in which nobody can order."""

    @abstractmethod
    def standings(self, state: State) -> Mapping[str, int]:
        """Return each seat's public strength, for charts and scores. More is better."""

    # The remaining methods are optional. The defaults do nothing, or say that the game lacks the feature.

    def out(self, state: State) -> Sequence[str]:
        """Return the seats that have been eliminated."""
        return ()

    def sample(self) -> Json:
        """Return the options of a short game that `bot` can play, for the demo and for conformance tests."""
        return {}

    def claims(self, view: View, line: str) -> bool:
        """Return True if a line that looks like a server command, such as "Draw 2 cards", is an order."""
        return False

    def act(self, state: State, seat: str, line: str, dice: Dice) -> Outcome | Problem:
        """Carry out one line of `Reading.at_once`, in or out of turn. The phase must stay the same.

        Whether it is refused, and who sees it, may not depend on the dice. If it changes nothing and has no
        secret, it must give the same events with the public view as `state`, so that it can be verified.
        """
        return Problem(line, "This game does nothing until the phase runs.")

    def admit(self, state: State, seat: str) -> State:
        """Return the state with a new seat added. Called only if `Setup.open` is set."""
        return state

    def describe(self, state: State) -> Json:
        """Return the public position, for `show --json` and for exports."""
        return self.view(state, None)

    def find_phase(self, view: View, text: str) -> Phase | None:
        """Return the phase that a subject or a PHASE line names, whether past, present or to come."""
        return None

    def holds(self, view: View, condition: str) -> bool | Problem:
        """Return whether one condition of an IF line is true in this view, or a `Problem` if invalid."""
        return Problem(condition, "This game has no conditions.")

    def proofread(self, view: View, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
        """Return the mistakes that can be seen already in orders sent for a later phase.

        With `ranked`, the text is a list of choices for `read_ranked`.
        """
        return ()

    def read_ranked(self, view: View, text: str, on_file: Sequence[str]) -> Reading:
        """Like `read`, for choices sent in advance in order of preference. Keep the first legal ones."""
        return self.read(view, text, on_file)

    def what_if(self, view: View, text: str, on_file: Sequence[str]) -> Trial:
        """Simulate the phase from this view. Orders in `text`, for any seat, override those on file."""
        return Trial((), (Problem("WHAT IF", "This game has no trial runs."),))

    def amend(self, state: State, text: str) -> Outcome | tuple[Problem, ...]:
        """Apply a GM's corrections to the position. If any is wrong, apply none and return the problems."""
        return (Problem(text, "This game's position cannot be corrected."),)

    def condense(self, view: View, text: str) -> str | Problem:
        """Cut a GM's text, whose CSV files make it too long for a letter, down to what the game needs."""
        return text

    def picture(
        self, view: View, title: str, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> Json | None:
        """Return all that `draw` needs to draw the game, or None for no picture. This must be fast.

        If `events` are given, show them as results. They come from `resolve`, with the view after it, or
        from `what_if`, with the present view. Show any `orders` (as in `Reading.orders`) as pending.
        """
        return None

    def draw(self, picture: Json) -> bytes:
        """Return a PNG of what `picture` described, the same each time. It may run in another process."""
        raise TypeError(f"{type(self).__name__} overrides `picture`, so it must override `draw` too")

    def guide(self, options: Json, view: View) -> Json:
        """Return further facts for `aim.txt` and `rules.txt`, which introduce the game.

        Under "examples" there may be a list, each with a "title" and a "picture", which RULES shows.
        """
        return {}

    def choices(self, view: View, text: str) -> tuple[str, ...] | Problem:
        """Return the answer to MOVES: a line in plain words on where each of the seat's pieces can go.

        `text` is empty, or names the pieces or places that are asked about. A writer with no seat has the
        public view.
        """
        return ()

    def order_sheet(self, view: View) -> Json:
        """Return the data for the ruleset's `sheet.html`, from the public view. Called only if it has one."""
        return {}

    def bot(self, view: View, dice: Dice) -> str:
        """Return a bot's orders for the view's seat, as text. The demo also calls it with the GM's view."""
        return ""

    def strong_bot(self, view: View, dice: Dice) -> str:
        """Like `bot`, but it may take seconds, as it runs in another process. If it fails, `bot` plays."""
        return self.bot(view, dice)

    # For seats played by a team. A piece is anything, such as a unit, that can be assigned to one member.

    def pieces(self, view: View) -> Mapping[str, str]:
        """Return the seat's pieces, as a mapping from each one's key to a name that `pick` accepts."""
        return {}

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        """Return the keys of the seat's pieces that `text` names, directly or by their location."""
        return Problem(text, "This game has no pieces to share out.")

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        """Return the keys of the pieces that an order commands. If none, only the commander may give it."""
        return ()

    def follow(self, events: Sequence[Event], seat: str, piece: str) -> str:
        """Return a piece's key after these events. Override it if keys change, as when they are locations."""
        return piece
