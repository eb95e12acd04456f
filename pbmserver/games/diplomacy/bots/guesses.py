"""Quick, varied guesses at a power's orders, for the search to play against."""

from collections import Counter
from itertools import cycle, islice
from operator import mul
from random import Random
from typing import NamedTuple

from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.bots.choices import Choices, OrderSet, hold, move
from pbmserver.games.diplomacy.bots.easy import EasyBot
from pbmserver.games.diplomacy.bots.geography import geography_of
from pbmserver.games.diplomacy.position import Unit


class _Style(NamedTuple):
    envy: float
    """Above 0 it goes for the centres of large powers, and below 0 for those of small ones."""
    caution: float
    """What keeping a threatened centre is worth, beside taking one."""
    patience: float
    """In spring, how much it prefers being next to centres to being in one."""
    noise: float
    """How much its liking for a place varies from one guess to the next."""
    convoying: float
    """The chance that an army thinks of a convoy."""
    hostile: bool = False
    """It wants the bot's centres as much as any, whatever the bot's size."""


_GREEDY = _Style(envy=1.8, caution=0.55, patience=0.9, noise=0.08, convoying=0.0)
_LOOSE = _Style(envy=1.5, caution=0.6, patience=1.0, noise=0.12, convoying=0.1)
_HOSTILE = _Style(envy=0.0, caution=0.5, patience=0.4, noise=0.25, convoying=0.6, hostile=True)
_EASY = None
"""The easy bot's own orders. It goes for small powers."""
# The guesses take these in turn. Each list has more of the styles that would then go for the bot.
_WHEN_SMALL = (_GREEDY, _EASY, _LOOSE, _EASY, _HOSTILE, _GREEDY, _EASY, _LOOSE)
_WHEN_LARGEST = (_GREEDY, _LOOSE, _GREEDY, _EASY, _LOOSE, _GREEDY, _HOSTILE, _GREEDY)


class Guesser:
    def __init__(self, choices: Choices, bot: str) -> None:
        """`bot` is the power that is guessing."""
        self._choices, self._bot = choices, bot
        sizes = Counter(choices.position.centers.values())
        largest = all(sizes[bot] > size for power, size in sizes.items() if power != bot)
        self._styles = _WHEN_LARGEST if largest else _WHEN_SMALL
        self._appeals = {style: self._appeal(style) for style in set(self._styles) if style}

    def guesses(self, count: int, random: Random) -> list[OrderSet]:
        """The first always fits together as `Search` needs."""
        return [
            self._in_style(style, random) if style else self._as_easy_bot(random)
            for style in islice(cycle(self._styles), count)
        ]

    def _as_easy_bot(self, random: Random) -> OrderSet:
        orders = EasyBot(self._choices.position, self._choices.power, random).moves()
        return {order.province: str(order) for order in orders}

    def _appeal(self, style: _Style) -> dict[str, list[tuple[float, str]]]:
        """Return the places where each unit could end the phase, each with its appeal."""
        choices, position = self._choices, self._choices.position
        geography, prizes = geography_of(position.board), self._prizes(style)
        patience = style.patience if position.phase[0] == "S" else 0.0

        def appeal(unit: Unit, place: str) -> float:
            text = f"{unit.kind} {place}"
            shares = (1.0, 0.05 + 0.7 * patience, 0.0)
            close = sum(prizes[index] * shares[steps] for index, steps in geography.close[text])
            return close + 0.05 * sum(map(mul, prizes, geography.nearness[text]))

        return {
            province: [
                (appeal(unit, place), place)
                for place in (unit.place, *position.reach(unit), *choices.convoys[province])
            ]
            for province, unit in choices.units.items()
        }

    def _prizes(self, style: _Style) -> list[float]:
        position, power = self._choices.position, self._choices.power
        geography = geography_of(position.board)
        sizes = Counter(map(position.centers.get, geography.centers))
        prizes = {owner: float((size + 3) ** style.envy) for owner, size in sizes.items()}
        prizes[None] = max(prizes.values()) if style.envy < 1 else prizes.get(None, 0.0)
        if style.hostile:
            prizes[self._bot] = max(prizes.values())
        found = [
            0.0 if (owner := position.centers.get(center)) == power else prizes[owner]
            for center in geography.centers
        ]
        for unit in position.units.values():
            for index, steps in geography.close[unit.text] if unit.power != power else ():
                if steps <= 1 and position.centers.get(geography.centers[index]) == power:
                    found[index] = max(found[index], style.caution * prizes.get(unit.power, 0.0))
        return found

    def _in_style(self, style: _Style, random: Random) -> OrderSet:
        """Send each unit to about the best place that it can reach, or have it support the unit there."""
        choices, appeals = self._choices, self._appeals[style]
        orders: OrderSet = {}
        claims: dict[str, str] = {}  # The order of the unit that means to end in each province.
        waiting = list(choices.units)
        random.shuffle(waiting)

        def decide(province: str) -> None:
            unit, convoys = choices.units[province], choices.convoys[province]
            waiting.remove(province)
            by_sea = bool(convoys) and random.random() < style.convoying
            ranked = [(appeal * (1 + style.noise * random.gauss()), to) for appeal, to in appeals[province]]
            for _, to in sorted(ranked, reverse=True):
                target = province_of(to)
                if target == province:
                    break
                if to in convoys and not (by_sea and set(convoys[to]) <= {province, *waiting}):
                    continue
                if target in waiting and to not in convoys:
                    decide(target)
                if target in claims:
                    if order := choices.backing(unit, claims[target]):
                        orders[province] = claims[province] = order
                        return
                elif target in orders or target not in choices.units:
                    for origin, order in convoys.get(to, {province: move(unit, to)}).items():
                        orders[origin] = claims[target if origin == province else origin] = order
                        if origin != province:
                            waiting.remove(origin)
                    return
            orders[province] = claims[province] = hold(unit)

        while waiting:
            decide(waiting[-1])
        for province, unit in choices.units.items():
            if orders[province] == hold(unit):
                for _, to in sorted(appeals[province], reverse=True):
                    if (claim := claims.get(province_of(to))) and (order := choices.backing(unit, claim)):
                        orders[province] = order
                        break
        return orders
