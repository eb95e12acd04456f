"""What a phrase asks for in this position. One legal reading is taken; with more, the writer is asked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from lark import Token, Tree

from pbmserver.games.civilization import bureaucracy, legality
from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.decrees import Decree
from pbmserver.games.civilization.reading import hints
from pbmserver.games.civilization.reading.phrases import DecreePhrase, Node
from pbmserver.games.civilization.reading.words import DecreeWord
from pbmserver.games.civilization.terms import MELTDOWN
from pbmserver.games.civilization.world import World
from pbmserver.games.diplomacy.board import ARMY, FLEET

_HEAD_COUNTS = (d.CONVERT, d.REMOVE, d.PENSION, d.LOSE)


class UnclearDecree(Exception):
    """Ends the reading of one phrase. It never leaves this module."""

    def __init__(self, reason: str, readings: Sequence[str] = ()) -> None:
        self.reason, self.readings = reason, tuple(readings)


@dataclass
class DecreeMeaning:
    decrees: list[Decree] = field(default_factory=list)
    cancels: Callable[[Decree], bool] | None = None
    """Picks the decrees on file that are to go."""
    clears: bool = False
    """Whether the units' orders go too."""
    refusal: UnclearDecree | None = None
    remarks: list[str] = field(default_factory=list)


def meaning_of(world: World, nation: str, phrase: DecreePhrase) -> DecreeMeaning:
    if phrase.tree is None:
        return DecreeMeaning(refusal=UnclearDecree(hints.hint(phrase)))
    interpreter = _Interpreter(world, nation, phrase.words)
    try:
        return interpreter.meaning(phrase.tree)
    except UnclearDecree as refusal:
        return DecreeMeaning(refusal=refusal)


def _parts(node: Node, *names: str) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree) and child.data in names]


def _tokens(node: Node, kind: str) -> list[Token]:
    return list(node.scan_values(lambda token: getattr(token, "type", None) == kind))


class _Interpreter:
    def __init__(self, world: World, nation: str, words: Sequence[DecreeWord]) -> None:
        self.world, self.nation, self.words = world, nation, words
        self.remarks: list[str] = []

    def meaning(self, node: Node) -> DecreeMeaning:
        if node.data == "cancel_all":
            return DecreeMeaning(cancels=lambda old: True, clears=True)
        if node.data == "cancel_order":
            named = self._decrees(node.children[0])
            return DecreeMeaning(cancels=lambda old: any(decree.replaces(old) for decree in named))
        counted = any(_parts(party, "amount", "one", "none") for party in _parts(node, "party"))
        if node.data == "rest_stay" or (node.data == "stay" and counted):
            return DecreeMeaning()  # They stay anyway, and this says nothing against the others' moves.
        if node.data in ("cancel_topic", "waive", "stay"):
            # With no units to hold, this is how a nation shows that it is not silent.
            idle = node.data == "stay" and not self.world.forces(self.nation)
            return DecreeMeaning([Decree(d.DEFAULTS)] if idle else [], self._topic(node))
        decrees = self._decrees(node)
        # "Pension 0" and "0 workers Par-Bur" take an order back.
        zeros = [each for each in decrees if not each.number and each.verb in (d.MIGRATE, *_HEAD_COUNTS)]
        return DecreeMeaning(
            [decree for decree in decrees if decree not in zeros],
            (lambda old: any(zero.replaces(old) for zero in zeros)) if zeros else None,
            remarks=self.remarks,
        )

    def _topic(self, node: Node) -> Callable[[Decree], bool]:
        topic = self._values(node, "TOPIC")
        verbs = topic[0] if topic else (d.BUILD if node.data == "waive" else d.MIGRATE,)
        places = [code for place in _parts(node, "place") for code in self._provinces(place)]
        nations = self._values(node, "NATION")
        nations += [word.senses["NATION"] for word in self.words[1:] if places and word.can_be("NATION")]
        if any(node.find_data("bureaucrats")):
            verbs = ()

        def is_meant(old: Decree) -> bool:
            there = old.province in places or (bool(topic) and old.to in places)
            return old.verb in verbs and (there or old.other in nations or not (places or nations))

        return is_meant

    def _decrees(self, node: Node) -> list[Decree]:
        verb = {"pass_on": d.PASS, "buy_off": d.BUY_OFF}.get(node.data, str(node.data))
        if verb != d.DEFAULTS and (wrong := legality.wrong_phase(self.world, verb)):
            raise UnclearDecree(wrong)
        if verb == d.MIGRATE:
            return list(self._migrations(node))
        if verb in _HEAD_COUNTS:
            return self._head_counts(verb, _parts(node, "quota"))
        if verb == d.BUILD:
            return [self._build(site) for site in _parts(node, "site") or [node]]
        return [self._only(list(self._dealings(verb, node)))]

    def _values(self, node: Node, kind: str) -> list[Any]:
        return [self.words[token.start_pos or 0].senses[kind] for token in _tokens(node, kind)]

    def _provinces(self, node: Node) -> Sequence[str]:
        word = self.words[_tokens(node, "PLACE")[0].start_pos or 0]
        codes: Sequence[str] = word.senses["PLACE"].provinces
        if word.senses["PLACE"].guessed and len(codes) == 1:
            self.remarks.append(f'I read "{word.text}" as {self.world.spell(codes[0])}.')
        return [word.text] if word.text in codes else codes

    def _only(self, readings: Sequence[Decree]) -> Decree:
        faults = {
            # A zero is checked as the order that it takes back.
            each: legality.fault(self.world, self.nation, each._replace(number=1) if _is_zero(each) else each)
            for each in readings
        }
        legal = [decree for decree, fault in faults.items() if not fault]
        if len(legal) > 1:
            raise UnclearDecree(
                "This has more than one meaning.", [d.spell(self.world, each) for each in legal[:6]]
            )
        if not legal:
            raise UnclearDecree(faults[readings[0]])
        return legal[0]

    def _amount(self, node: Node, everybody: int) -> int | None:
        if numbers := [n for each in _parts(node, "amount", "all") for n in self._values(each, "NUMBER")]:
            return int(numbers[0])
        sizes = {"one": 1, "none": 0, "all": everybody, "worker": 1}
        return next((sizes[each.data] for each in _parts(node, *sizes)), None)

    def _migrations(self, node: Node) -> Iterator[Decree]:
        (party,) = _parts(node, "party")
        if _parts(party, "bureaucrats"):
            raise UnclearDecree(hints.STAY)
        boats = bool(_parts(party, "boats"))
        sailing = boats or bool(_parts(node, "sail", "as_boats"))
        first = self._migration(node, party, (), sailing)
        yield first
        for more in _parts(node, "more"):
            yield self._migration(
                more, Tree("party", [Tree("amount", more.children[:1])]), [first.place], sailing
            )

    def _migration(self, node: Node, party: Node, usual: Sequence[str], sailing: bool) -> Decree:
        world, nation = self.world, self.nation
        named = [code for origin in _parts(node, "place") for code in self._provinces(origin)] or usual
        afloat = sorted(world.nations[nation].boats) if sailing else []
        origins = [code for code in named or [*afloat, *world.owned(nation)] if world.movable(nation, code)]
        *stops, targets = [self._provinces(target) for target in _parts(node, "target")]
        # "Nor" must not send workers to sea unless the writer speaks of sailing.
        if not sailing and not stops and any(code in world.lands for code in origins):
            targets = [code for code in targets if code in world.lands] or targets
        readings = []
        for origin in origins or named:
            present = world.movable(nation, origin)
            count = self._amount(party, present)
            readings += [Decree(d.MIGRATE, present if count is None else count, origin, to) for to in targets]
        if not named and not (readings := [each for each in readings if self._is_near(each)]):
            raise UnclearDecree(f"None of your people can reach {world.spell(targets[0])}. {hints.WORKERS}")
        decree = self._only(readings)
        if decree.number > 1 and self._amount(party, 0) is None:
            ways = [d.spell(world, decree._replace(number=count)) for count in (1, decree.number)]
            raise UnclearDecree(f"Say how many of the {decree.number} are to go.", ways)
        self._check_stops([[decree.place], *stops, [decree.to]])
        return decree

    def _is_near(self, decree: Decree) -> bool:
        return decree.to in self.world.atlas.borders[decree.place] or not legality.fault(
            self.world, self.nation, decree
        )

    def _check_stops(self, route: Sequence[Sequence[str]]) -> None:
        world = self.world
        if len(route) > 2 and not (
            len(route) - 1 <= max(world.terms.first_voyage, world.terms.later_voyage)
            and all(legality.seas_within(world, a, 1) & set(b) for (a, *_), b in pairwise(route))
        ):
            raise UnclearDecree(
                "That route cannot be taken. Name only where they start and where they end this turn."
            )

    def _head_counts(self, verb: str, quotas: Sequence[Node]) -> list[Decree]:
        world, nation = self.world, self.nation
        wanted = "bureaucrats" if verb in (d.REMOVE, d.PENSION) else "workers"
        decrees: list[Decree] = []
        for quota in quotas:
            nouns = _parts(quota, "worker", "workers", "boats", "bureaucrats")
            if any(not wanted.startswith(noun.data) for noun in nouns):
                raise UnclearDecree(f"You can {verb} only {wanted}.")
            places = [code for place in _parts(quota, "place") for code in self._provinces(place)]
            if not places and (verb != d.PENSION or quotas[1:]):
                raise UnclearDecree(f'Name the province for each, as in "{verb} 1 in Paris".')
            if self._amount(quota, 0) is None and (not places or (decrees and decrees[-1].number > 1)):
                raise UnclearDecree(f'Say how many, as in "{verb} 1 in Paris and 1 in Brest".')
            # In "remove A Paris", the A is an army.
            if not nouns and (_parts(quota, "one") or (verb == d.REMOVE and self._amount(quota, 0) is None)):
                raise UnclearDecree(
                    f'That cannot be done to a unit. For people, write "{verb} 2 {wanted} in Paris".'
                )
            readings = []
            for code in places or [""]:
                everybody = getattr(world.lands.get(code), wanted, 0) if code else pensionable(world, nation)
                count = self._amount(quota, everybody)
                readings.append(Decree(verb, 1 if count is None else count, code))
            decrees.append(self._only(readings))
        if len({decree.place for decree in decrees}) < len(decrees):
            raise UnclearDecree("Name each province once, with its number.")
        return decrees

    def _build(self, node: Node) -> Decree:
        if any(number != 1 for number in self._values(node, "NUMBER")):
            raise UnclearDecree("A province holds one unit.")
        kinds = [kind for kind, name in ((ARMY, "army"), (FLEET, "fleet")) if _parts(node, name)]
        coasts, board = self._values(node, "COAST"), self.world.board
        return self._only(
            [
                Decree(d.BUILD, place=place, item=kind)
                for code in self._provinces(node)
                for kind in kinds or (ARMY, FLEET)
                for places in [board.places(kind, code)]
                for place in [p for p in places if not coasts or p in (code, f"{code}/{coasts[0]}")] or [code]
            ]
        )

    def _dealings(self, verb: str, node: Node) -> Iterator[Decree]:
        sums = [
            n
            for each in _parts(node, "sum")
            for kind in ("MONEY", "NUMBER")
            for n in self._values(each, kind)
        ]
        other, card = (next(iter(self._values(node, kind)), "") for kind in ("NATION", "DISASTER"))
        if verb == d.BUY_OFF:
            if set(sums) - {cost := self.world.terms.buy_off_cost}:
                raise UnclearDecree(f"It costs ${cost} to buy off a card.", ["Buy off the card"])
            yield Decree(verb)
        elif verb == d.SACRIFICE:
            yield Decree(verb, item=", ".join(dict.fromkeys(self._values(node, "INSTITUTION"))))
        elif verb in (d.MELT, d.FALLOUT):
            if card not in ("", MELTDOWN):
                raise UnclearDecree(
                    f'{card} is not aimed at a province. To play it, write "pass {card} to" a nation.'
                )
            yield from (Decree(verb, place=code) for code in self._provinces(node))
        elif verb in (d.SELL, d.BUY):
            units = [self.world.units[code] for code in self._provinces(node) if code in self.world.units]
            if not units:
                raise UnclearDecree("No unit stands there. A province is sold only with its unit.")
            yield from (Decree(verb, sums[0], unit.province, other=other or unit.power) for unit in units)
        else:
            yield Decree(verb, sums[0] if sums else 0, other=other, item=card)


def _is_zero(decree: Decree) -> bool:
    return decree.verb == d.MIGRATE and not decree.number


def pensionable(world: World, nation: str) -> int:
    """Count the bureaucrats that a nation will have when its pensions come up in step 5."""
    converted = min(sum(bureaucracy.conversions_due(world, nation)), world.workers(nation))
    return max(0, world.bureaucrats(nation) + converted - bureaucracy.removals_due(world, nation))
