import io

from PIL import Image

from pbmserver.games.diplomacy.rules import Diplomacy

RULES = Diplomacy()


class PicturedGame:
    """A game that starts from any position, and its pictures."""

    def __init__(self, units=None, phase="S1901M", files=None, **options):
        setup = RULES.configure(options, (files or {}).__getitem__)
        self.state = RULES.start(setup.options, [seat.name for seat in setup.seats], None).state
        if units is not None:
            self.state["position"] = {**self.state["position"], "units": units, "phase": phase}

    @property
    def view(self):
        return RULES.view(self.state, None)

    def picture(self, title="Test", **more):
        return RULES.picture(self.view, title, **more)

    def play(self, **orders):
        outcome = RULES.resolve(self.state, orders, None)
        self.state = outcome.state
        return self.picture(events=outcome.events)


def pixels(picture):
    return Image.open(io.BytesIO(RULES.draw(picture))).convert("RGB")
