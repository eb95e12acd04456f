"""The games that these tests play, and short ways to read a letter in one."""

import tomli_w

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.dice import seeded
from pbmserver.ruleset import GM
from tests.helpers.server import GM as GM_ADDRESS
from tests.helpers.server import address

BASEBALL = {key: rulesets.find("pool").sample()[key] for key in ("divisions", "nicknames")}
RANKING = {"titles": ["Dune", "Midway", "Titan"]}
ENTRY_OF_1986 = """\
NL West: Dodgers, Reds, Braves, Giants, Padres, Astros
NL East: Mets, Cubs, Cardinals, Phillies, Expos, Pirates
AL West: Angels, A's, Royals, White Sox, Twins, Mariners, Rangers
AL East: Tigers, Yankees, Orioles, Red Sox, Blue Jays, Brewers, Indians
"""
STANDINGS_OF_1986 = """\
NL West: Astros, Reds, Giants, Padres, Dodgers, Braves
NL East: Mets, Phillies, Cardinals, Expos, Cubs, Pirates
AL West: Angels, Rangers, A's = Royals, White Sox, Twins, Mariners
AL East: Red Sox, Yankees, Tigers, Blue Jays, Indians, Brewers, Orioles
"""


def start_contest(club, rules, options, players=("Ann", "Bob")):
    table = {"rules": rules, "gm": GM_ADDRESS, "first_deadline": "2031-03-07T18:00:00", **options}
    table["players"] = {name.lower(): address(name) for name in players}
    club.configure(tomli_w.dumps({"games": {"heron": table}}))
    club.tick()
    return club


class ContestGame:
    """A ruleset with no server around it."""

    def __init__(self, rules, options, seats=("Ann", "Bob", "Cyd")):
        self.rules = rulesets.find(rules)
        setup = set_up(self.rules, {"seats": list(seats), **options}, str)
        self.state = self.rules.start(setup.options, seats, seeded("", "")).state

    def read(self, text, on_file=(), seat="Ann"):
        return self.rules.read(self.rules.view(self.state, seat), text, on_file)

    def play(self, **letters):
        readings = {seat: self.read(text, seat=seat) for seat, text in letters.items()}
        assert not any(reading.problems for reading in readings.values()), readings
        orders = {seat: reading.orders for seat, reading in readings.items()}
        self.state = self.rules.resolve(self.state, orders, seeded("", "")).state
        return self

    def judge(self, text):
        self.play(**{GM: text})
        return [(row["place"], row["name"], row.get("score")) for row in self.state["table"]]


def problem_text(reading):
    return " ".join(f"{p.line} {p.reason} {' '.join(p.readings)}" for p in reading.problems)
