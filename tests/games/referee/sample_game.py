"""The manual's refereed game, to be played by mail."""

import json
import re
import tomllib

import tomli_w
from click.testing import CliRunner

from pbmserver.cli import main
from tests.helpers.manual import blocks
from tests.helpers.server import address

(_MANUAL,) = blocks("toml", "referee")
SIDES = ("Axis", "Allies")


def options():
    table = tomllib.loads(_MANUAL)["games"]["desert"]
    return {"seats": list(SIDES), "tables": table["tables"], "decks": table["decks"]}


class RefereedGame:
    def __init__(self, club):
        self.club = club

    def start(self, server="", **keys):
        table = options() | {"rules": "referee", "gm": address("gm"), "first_deadline": "2031-03-07T18:00:00"}
        table |= {"players": {side: address(side) for side in keys.get("seats", SIDES)}} | keys
        table = {key: value for key, value in table.items() if value is not None}
        self.club.configure(tomli_w.dumps({"games": {"heron": table}}), server=server)
        self.club.tick()
        return self.club

    def turn(self, **letters):
        """Have both sides write, run the deadline, and return what Axis is then told."""
        for side, text in (dict.fromkeys(SIDES, "Dig in.") | letters).items():
            self.club.reply(side, text)
        self.club.tick(self.club.deadline)
        return self.club.last("Axis")

    def export(self):
        return json.loads(self.club.cli("export", "heron").output)


def verify(export):
    return CliRunner().invoke(main, ["verify"], input=json.dumps(export), catch_exceptions=False)


def rolls(mail):
    return [int(value) for value in re.findall(r"(?m)^ +\d+\. (?:d\d+|digit) = (\d+)", mail.text)]


def hand(mail):
    return re.search(r"'s hand: (.*?)\.", mail.words)[1].split(", ")
