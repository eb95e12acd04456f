"""A game of Diplomacy for tests to play, and its texts."""

from datetime import UTC, datetime
from random import Random

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from pbmserver.core.notify.templates import series
from pbmserver.games.diplomacy.rules import Diplomacy
from pbmserver.resources import TEMPLATES
from pbmserver.ruleset import Phase

DEADLINE = datetime(2027, 3, 5, 23, 30, tzinfo=UTC)
TEXTS = SandboxedEnvironment(
    loader=FileSystemLoader(TEMPLATES),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEXTS.filters["judge_time"] = lambda time: time.strftime("%a %b %d %Y %H:%M:%S %z")
TEXTS.filters["series"] = series


class DiplomacyGame:
    """A game played through the ruleset's interface, with no server."""

    def __init__(self, position=None, seats=None, seed=0, **options):
        self.rules, self.random, self.turn = Diplomacy(), Random(seed), 0
        setup = self.rules.configure(options, str)
        self.seats = seats or [seat.name for seat in setup.seats]
        checked = {**setup.options, "position": position} if position else setup.options
        self.state = self.rules.start(checked, self.seats, self).state

    def roll(self, sides):
        return self.random.randint(1, sides)

    @property
    def phase(self):
        return self.rules.phase(self.state)

    @property
    def position(self):
        return self.rules.describe(self.state)

    def view(self, seat=None):
        return self.rules.view(self.state, seat)

    def play(self, **orders):
        """Take each seat's canonical orders, separated by semicolons."""
        self.played, self.turn = self.phase, self.turn + 1
        lists = {seat: text.split("; ") for seat, text in orders.items() if text}
        outcome = self.rules.resolve(self.state, lists, self)
        self.state, self.events = outcome.state, outcome.events

    def play_bots(self):
        orders = {}
        for seat in self.phase.waiting:
            view = self.view(seat)
            reading = self.rules.read(view, self.rules.bot(view, self), ())
            assert not reading.problems
            orders[seat] = "; ".join(reading.orders)
        self.play(**orders)

    def text(self, name, **variables):
        phase = self.phase if isinstance(self.phase, Phase) else None
        usual = {
            "judge": "DEMO",
            "game": "heron",
            "variant": "Standard",
            "turn": self.turn,
            "view": self.view(),
        }
        usual |= {"next": phase, "deadline": phase and DEADLINE}
        return TEXTS.get_template(f"diplomacy/{name}.txt").render(usual | variables)

    def results(self, ending=None):
        return self.text(
            "results", played=self.played, played_deadline=DEADLINE, events=self.events, ending=ending
        )
