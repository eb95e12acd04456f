"""Follows a game from the classic part of its results mails alone, as a mapping program does."""

import re

from pbmserver import rulesets
from pbmserver.games.diplomacy.position import Position

_OPENING = rulesets.find("diplomacy").configure({}, str).options["position"]
_CODES = {province.name: code for code, province in Position.from_json(_OPENING).board.provinces.items()}
_PLACE = rf"(?:the )?({'|'.join(sorted(_CODES, key=len, reverse=True))})(?: \((\w)\w+ coast\))?"


def _place(match):
    return _CODES[match[1]] + (f"/{match[2].upper()}C" if match[2] else "")


class MappingProgram:
    def __init__(self):
        self.units = {(power, unit) for power, units in _OPENING["units"].items() for unit in units}
        self.centers = _OPENING["centers"]

    def read(self, text):
        classic = re.split(r"(?m)^The (?:next phase|game is over)", text)[0]
        orders, _, ownership = classic.partition("Ownership of supply centers:")
        retreating = "Retreat results" in orders
        gone, come = set(), set()
        for power, line in re.findall(r"(?m)^([A-Z]\w+): +(.*)$", orders):
            kind = re.search("(?i)army|fleet", line)
            units = [(power.upper(), f"{kind[0][0].upper()} {_place(m)}") for m in re.finditer(_PLACE, line)]
            moved = "->" in line and not re.search(r"SUPPORT|CONVOY|\(\*", line)
            if moved or line.startswith("Builds"):
                come.add(units[-1])
            if not retreating and (moved or re.search("dislodged|[Rr]emov", line)):
                gone.add(units[0])
        self.units = self.units - gone | come
        if ownership:
            lines = re.findall(r"(?m)^(\w+): +([^.]*)\.", ownership.strip().partition("\n\n")[0])
            owned = {
                power.upper(): sorted(map(_place, re.finditer(_PLACE, " ".join(names.split()))))
                for power, names in lines
            }
            self.centers = {
                power: centers for power, centers in owned.items() if centers and power != "UNOWNED"
            }
