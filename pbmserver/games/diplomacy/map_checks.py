"""Whether a map makes sense: its borders, names, centres and starting units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches

from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, TomlTable, board_from_table, province_of

Fault = tuple[str, str]
"""A dotted key, and what to do about it."""

_WORDS = {ARMY: "army", FLEET: "fleet"}
_RESERVED = ("all", "gm", "master", "nobody", "none", "observer", "observers", "unowned")
_MOST_HINTS = 100


def map_faults(table: TomlTable, damaged: Collection[str]) -> list[Fault]:
    """Check a map whose values have the right types.

    The entries under the `damaged` keys have lost some values. No fault is reported for what they lack,
    so that one mistake gives one message.
    """
    return list(_MapChecker(table, damaged).faults())


class _MapChecker:
    def __init__(self, table: TomlTable, damaged: Collection[str]) -> None:
        self.table = table
        self.incomplete = {code for code in table["provinces"] if f"provinces.{code}" in damaged}
        self.incomplete_powers = {key for key in table["powers"] if f"powers.{key}" in damaged}
        provinces = {c: {"name": c, "kind": "impassable"} | p for c, p in table["provinces"].items()}
        powers = {key: {"name": key} | power for key, power in table["powers"].items()}
        usable = {
            "title": "",
            "first_year": 1,
            "victory_centers": 0,
            "provinces": provinces,
            "powers": powers,
        }
        self.board = board_from_table(usable | {"build_anywhere": table.get("build_anywhere", False)}, "")
        self._hints = 0

    def faults(self) -> Iterator[Fault]:
        terrain = list(self._terrain())
        yield from terrain
        self.incomplete |= {key.split(".")[1] for key, _ in terrain}
        for kind in (ARMY, FLEET):
            yield from self._borders(kind)
        yield from self._homes()
        yield from self._units()
        yield from self._unreachable()
        yield from _province_clashes(self.board)
        yield from _power_clashes(self.board)
        yield from self._victory()
        yield from self._shares()

    def _terrain(self) -> Iterator[Fault]:
        for code, entry in self.table["provinces"].items():
            if code in self.incomplete:
                continue
            kind, key = entry["kind"], f"provinces.{code}"
            barred = {
                "land": ("fleet", "convoys"),
                "sea": ("army",),
                "impassable": ("army", "fleet", "convoys", "center"),
            }
            for name in barred.get(kind, ()):
                if entry.get(name):
                    what = {"land": "an inland province", "sea": "a sea"}.get(kind, "an impassable province")
                    yield f"{key}.{name}", f"{what} cannot have this; remove it, or change the kind"
            if kind in ("coast", "sea") and not entry.get("fleet"):
                yield f"{key}.fleet", f"a {kind} needs neighbours for fleets; list them, or change the kind"
            elif kind == "sea" and isinstance(entry["fleet"], dict):
                yield f"{key}.fleet", "a sea has no coasts; list all its neighbours in one line"

    def _borders(self, kind: str) -> Iterator[Fault]:
        adjacency = {place: set(reach) for place, reach in self.board.adjacency(kind).items()}
        for place, reach in self.board.adjacency(kind).items():
            if province_of(place) in self.incomplete:
                continue
            key = _border_key(kind, place)
            for to, times in Counter(reach).items():
                if province_of(to) in self.incomplete:
                    continue
                if why := self._why_cannot_stand(kind, to):
                    yield key, why
                elif province_of(to) == province_of(place):
                    yield key, f"a province cannot border itself; remove {to}"
                elif times > 1:
                    yield key, f"{to} is listed twice; remove one"
                elif place not in adjacency[to]:
                    fix = f"add {place} to {_border_key(kind, to)}, or remove {to} here"
                    yield key, f"the border from {place} to {to} is one-way; {fix}"

    def _why_cannot_stand(self, kind: str, place: str) -> str | None:
        board, code = self.board, province_of(place)
        if place in board.adjacency(kind):
            return None
        if code not in board.provinces:
            return f"there is no province {code}; {self._hint(code, board.provinces)}"
        if places := board.places(kind, code):
            return f"{place} is no place for {_a(kind)}; write {' or '.join(places)}"
        terrain = {"sea": "a sea", "land": "inland"}.get(board.provinces[code].kind, "impassable")
        return f"{code} is {terrain}, where {_a(kind)} cannot go; remove it, or change its kind"

    def _hint(self, word: str, known: Iterable[str]) -> str:
        self._hints += 1
        near = get_close_matches(word[:50], known, 1) if self._hints < _MOST_HINTS else []
        return f"did you mean {near[0]}?" if near else "add it, or correct the spelling"

    def _homes(self) -> Iterator[Fault]:
        board = self.board
        if len(board.powers) < 2:
            yield "powers", "a map needs at least two; begin each with a line like [powers.FRANCE]"
        for code, province in board.provinces.items():
            key = f"provinces.{code}.home"
            if province.home and province.home not in board.powers:
                yield key, f"there is no power {province.home}; {self._hint(province.home, board.powers)}"
            elif province.home and not province.center and code not in self.incomplete:
                yield key, "a home must be a supply centre; add center = true, or remove this"
        homes = {province.home for province in board.provinces.values()}
        if not self.incomplete and homes <= {None, *board.powers}:
            for power in board.powers:
                if power not in homes:
                    yield f"powers.{power}", f'it has no home centre; add home = "{power}" to one'

    def _units(self) -> Iterator[Fault]:
        standing: dict[str, str] = {}
        for key, power in self.board.powers.items():
            where = f"powers.{key}.units"
            if not power.units and not self.table.get("opening_builds") and key not in self.incomplete_powers:
                yield where, 'it has none; list them like ["A PAR"], or set opening_builds = true for the map'
            for unit in power.units:
                kind, _, place = unit.partition(" ")
                code = province_of(place)
                if kind not in _WORDS or not place or " " in place:
                    yield where, f'"{unit}" is not a unit; write one like "A PAR" or "F STP/SC"'
                elif code not in self.incomplete and (why := self._why_cannot_stand(kind, place)):
                    yield where, f"{unit}: {why}"
                elif code in standing:
                    yield where, f"{unit} and a unit of {standing[code]} both start in {code}; move one"
                standing[code] = key

    def _unreachable(self) -> Iterator[Fault]:
        """Find what is cut off from the rest, and centres to which no unit could ever find a way."""
        board = self.board
        links: dict[str, set[str]] = {code: set() for code in board.provinces}
        for code, entry in self.table["provinces"].items():
            fleet = entry.get("fleet", "")
            lists = [entry.get("army", ""), *(fleet.values() if isinstance(fleet, dict) else [fleet])]
            for other in set(map(province_of, " ".join(lists).split())) & links.keys():
                links[code].add(other)
                links[other].add(code)
        mainland: set[str] = set()
        for code in links:
            if code not in mainland:
                mainland = max(mainland, _spread([code], links), key=len)
        startable = not self.incomplete and not self.incomplete_powers
        reached = _within_reach(board) if startable and any(_starts(board)) else links.keys()
        for code, province in board.provinces.items():
            if code in self.incomplete or province.kind == "impassable":
                continue
            what = "centre" if province.center else "province"
            if code not in mainland and not (self.incomplete and links[code]):
                fix = "list a border with the rest of the map, from both sides"
                yield f"provinces.{code}", f"this {what} is unreachable; {fix}"
            elif province.center and code in mainland and code not in reached:
                fix = "give it a border that an army or a fleet can get to from a home centre"
                yield f"provinces.{code}", f"this centre is unreachable; {fix}"

    def _victory(self) -> Iterator[Fault]:
        homes = Counter(province.home for province in self.board.provinces.values() if province.home)
        largest, total = max(homes.values(), default=0), len(self.board.centers)
        victory = self.table.get("victory_centers")
        if victory and not self.incomplete and not largest < victory <= total:
            fix = f"write a number above {largest}, which one power starts with, and at most {total}"
            yield "victory_centers", f"{fix}, which is all the centres"

    def _shares(self) -> Iterator[Fault]:
        powers = self.board.powers
        for players, shares in self.table.get("shares", {}).items():
            key = f"shares.{players}"
            if players not in map(str, range(1, len(powers))):
                yield key, f"the key is a number of players; write one below {len(powers)}"
            elif not isinstance(shares, list) or not all(isinstance(s, str) and s.strip() for s in shares):
                yield key, 'list each player\'s powers, like ["ENGLAND FRANCE", "ITALY"]'
            elif len(shares) != int(players):
                yield key, f"it has {len(shares)} entries; write one for each of the {players} players"
            else:
                for power, times in Counter(" ".join(shares).split()).items():
                    if power not in powers:
                        yield key, f"there is no power {power}; {self._hint(power, powers)}"
                    elif times > 1:
                        yield key, f"{power} is given out twice; remove one"


def _a(kind: str) -> str:
    return "an army" if kind == ARMY else "a fleet"


def _border_key(kind: str, place: str) -> str:
    code, _, coast = place.partition("/")
    return ".".join(filter(None, ("provinces", code, _WORDS[kind], coast)))


def _spread(sources: Iterable[str], links: Mapping[str, Iterable[str]]) -> set[str]:
    queue = list(sources)
    found = set(queue)
    for place in queue:
        new = set(links.get(place, ())) - found
        found |= new
        queue += new
    return found


def _starts(board: Board) -> Iterator[str]:
    yield from (unit for power in board.powers.values() for unit in power.units)
    for code, province in board.provinces.items():
        if province.home:
            yield from _builds(board, code)


def _builds(board: Board, code: str) -> list[str]:
    return [f"{kind} {place}" for kind in (ARMY, FLEET) for place in board.places(kind, code)]


def _within_reach(board: Board) -> set[str]:
    """Return the provinces that a unit could ever enter, by marching, sailing, convoy or a new build."""
    steps: dict[str, set[str]] = {}
    for kind in (ARMY, FLEET):
        for place, reach in board.adjacency(kind).items():
            # A one-way border is reported as such, so here it counts both ways.
            for to in reach:
                steps.setdefault(f"{kind} {place}", set()).add(f"{kind} {to}")
                steps.setdefault(f"{kind} {to}", set()).add(f"{kind} {place}")
    if board.build_anywhere:
        for code in board.centers:
            for unit in _builds(board, code):
                steps.setdefault(unit, set()).update(_builds(board, code))
    units: set[str] = set()
    found = set(_starts(board))
    while found != units:
        units = _spread(found, steps)
        afloat = {province_of(unit[2:]) for unit in units if unit[:1] == FLEET} & board.waters
        chains = {sea: board.shores[sea] & afloat for sea in afloat}
        found = set(units)
        while afloat:
            chain = _spread([afloat.pop()], chains)
            afloat -= chain
            landings = {
                f"{ARMY} {to}" for sea in chain for to in board.shores[sea] if to in board.army_adjacency
            }
            if landings & units:
                found |= landings
    return {province_of(unit[2:]) for unit in units}


def _bare(name: str) -> str:
    """Drop what the order reader ignores in a name: case, accents, signs and "the" in front."""
    return re.sub(r"^the\s|[\W_]+", "", unicodedata.normalize("NFKD", name.casefold()))


def _clashes(part: str, names: Iterable[tuple[str, str, str]]) -> Iterator[Fault]:
    """Take each entry's code, a key of it and the name there. The first to use a name keeps it."""
    taken: dict[str, tuple[str, str]] = {}
    for code, key, name in names:
        owner, use = taken.setdefault(_bare(name), (code, key or "code"))
        if owner != code:
            what = "an alias" if use == "aliases" else f"the {use}"
            yield f"{part}.{code}.{key}".rstrip("."), f'"{name}" clashes with {what} of {owner}; change one'


def _province_clashes(board: Board) -> Iterator[Fault]:
    provinces = board.provinces.values()
    names = [(each.code, "", each.code) for each in provinces]
    names += [(each.code, "name", each.name) for each in provinces]
    names += [(each.code, "aliases", alias) for each in provinces for alias in each.aliases]
    return _clashes("provinces", names)


def _power_clashes(board: Board) -> Iterator[Fault]:
    powers = board.powers.values()
    names = [(power.key, "", power.key) for power in powers]
    for power in powers:
        names += [(power.key, "name", power.name), (power.key, "adjective", power.adjective)]
        names += [(power.key, "aliases", alias) for alias in power.aliases]
        if power.initial in ("M", "O"):
            fix = "M and O stand for the master and the observers; choose another, or leave the key out"
            yield f"powers.{power.key}.initial", fix
        elif power.initial:
            names.append((power.key, "initial", power.initial))
    for code, key, name in names:
        if key and _bare(name) in _RESERVED:
            yield f"powers.{code}.{key}", f'"{name}" has a meaning of its own in commands; choose another'
    yield from _clashes("powers", names)
