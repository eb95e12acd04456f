"""A game whose world tests can arrange, with letters as players write them and dice that they fix."""

from pbmserver.games.civilization.rules import FallOfCivilization
from pbmserver.games.civilization.world import Land, World
from pbmserver.games.diplomacy.position import unit_at

RULES = FallOfCivilization()


class LoadedDice:
    """Dice that show their highest face unless told otherwise: so crowding makes no bureaucrat."""

    def __init__(self, faces=(), secret=()):
        self.faces, self.asked = list(faces), []
        self.secret = LoadedDice(secret, None) if secret is not None else self

    def roll(self, sides, why=""):
        self.asked.append((sides, why))
        if self.faces:
            return self.faces.pop(0)
        # The first trade cards are ones. The last anti-civilization card, Tupperware, is harmless at first.
        return 1 if self.secret is self else sides


class CivilizationGame:
    def __init__(self, secret=(), **options):
        setup = RULES.configure(options, str)
        seats = [seat.name for seat in setup.seats]
        self.world = World.from_json(RULES.start(setup.options, seats, LoadedDice(secret=secret)).state)
        self.events = []

    def __getitem__(self, nation):
        return self.world.nations[nation.upper()]

    def put(self, province, owner, workers=0, bureaucrats=0, rebel=False):
        self.world.lands[province] = Land(owner and owner.upper(), workers, bureaucrats, rebel)
        return self

    def station(self, nation, *units):
        for text in units:
            unit = unit_at(nation.upper(), *text.split())
            self.world.units[unit.province] = unit
        return self

    def treasury(self, **hands):
        self.world.stage = "treasury"
        for nation, hand in hands.items():
            self[nation].books.hand = hand
        return self

    def at(self, province):
        land = self.world.lands[province]
        return land.owner and land.owner.title(), land.workers, land.bureaucrats

    def units(self, nation):
        return [unit.text for unit in self.world.forces(nation.upper())]

    def view(self, seat):
        return RULES.view(self.world.to_json(), seat)

    def read(self, text, on_file=(), seat="France", partners=()):
        return RULES.read(self.view(seat), text, on_file, partners)

    def refusal(self, text, seat="France"):
        reading = self.read(text, seat=seat)
        assert not reading.orders
        return reading.problems[0].reason

    def play(self, dice=None, **letters):
        readings = {seat: self.read(text, seat=seat) for seat, text in letters.items()}
        assert not [problem for reading in readings.values() for problem in reading.problems]
        return self.force(dice, **{seat: reading.orders for seat, reading in readings.items()})

    def force(self, dice=None, **orders):
        """Play lines that no reader has checked."""
        outcome = RULES.resolve(self.world.to_json(), orders, dice or LoadedDice())
        self.world, self.events = World.from_json(outcome.state), outcome.events
        return self

    def told(self, kind, nation="France"):
        return [event.data for event in self.events if event.kind == kind and event.data["nation"] == nation]

    def ledger(self, nation="France"):
        return {line["item"]: line["amount"] for line in self.told("ledger", nation)[0]["lines"]}

    @property
    def phase(self):
        return RULES.phase(self.world.to_json())


def treasury_game(**options):
    """A game in its first treasury phase, with no growth or conversions to complicate the counts."""
    return CivilizationGame(
        **{"growth": 0, "red_tape": [], "centres_per_conversion": 99} | options
    ).treasury()
