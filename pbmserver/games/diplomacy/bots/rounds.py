"""A movement phase, planned in rounds: the bot answers its rivals' likely orders, and they answer its plans.

Game theory calls this fictitious play. The bot then picks one of its plans at random, so that where it must
guess, a rival who knows how it thinks must guess too.
"""

from collections.abc import Callable
from random import Random

from pbmserver.games.diplomacy.bots.choices import Choices, OrderSet, hold
from pbmserver.games.diplomacy.bots.guesses import Guesser
from pbmserver.games.diplomacy.bots.search import Search
from pbmserver.games.diplomacy.bots.trials import Trials
from pbmserver.games.diplomacy.bots.value import Valuation
from pbmserver.games.diplomacy.position import Position

_GUESSES_A_ROUND = 20
"""There is one round of answers for each this many guesses."""
_ANSWERING = 0.25
"""The chance that a rival is taken to play one of its answers, and not a quick guess."""
_FORESEEN = 0.8
"""The chance that a rival expects one of the bot's plans, and not a quick guess at its orders."""
_RIVAL_GUESSES = 5
"""How many sets of everybody else's orders an answer is tried against."""
_IN_SIGHT, _FRONT = 3, 2
"""Steps from the bot's units: a power with a unit in sight is a rival, and units at the front answer."""
_FIRST_WORK, _LATER_WORK = 30, 20
"""The work allowed for each of the bot's units and each guess, for its first plan and for each later one."""
_SPARE_GUESSES = 8
"""Work is allowed for this many more guesses than there are, so that a low effort still orders every unit."""
_ANSWER_WORK = 250
"""For each unit at the front."""


class _Player:
    def __init__(self, choices: Choices, valuation: Valuation, guesses: list[OrderSet]) -> None:
        self.choices, self.guesses = choices, guesses
        self.trials = Trials(choices, valuation)
        self.plans: list[OrderSet] = []


class Rounds:
    def __init__(
        self,
        position: Position,
        power: str,
        valuation_of: Callable[[str], Valuation],
        random: Random,
        effort: int,
    ) -> None:
        self._random, self._effort = random, effort

        def player(choices: Choices) -> _Player:
            return _Player(
                choices, valuation_of(choices.power), Guesser(choices, power).guesses(effort, random)
            )

        self._bot = player(own := Choices(position, power))
        steps = position.board.distances(own.units) | {to: 1 for each in own.convoys.values() for to in each}
        self._front = {province for province, count in steps.items() if count <= _FRONT}
        near = {unit.power for at, unit in position.units.items() if at in steps and steps[at] <= _IN_SIGHT}
        self._rivals = [player(Choices(position, rival)) for rival in sorted(near - {power})]

    def choose(self) -> OrderSet:
        plans = self._bot.plans
        self._plan({province: hold(unit) for province, unit in self._bot.choices.units.items()}, _FIRST_WORK)
        for _ in range(self._effort // _GUESSES_A_ROUND):
            for rival in self._rivals:
                self._answer(rival)
            self._plan(plans[-1], _LATER_WORK)
        # The first plan was made before any rival had answered.
        return self._random.choice(plans[1:] or plans)

    def _plan(self, start: OrderSet, work: int) -> None:
        bot = self._bot
        bot.trials.start(start, [self._others(bot, index) for index in range(self._effort)])
        search = Search(bot.choices, bot.trials, self._random)
        bot.plans.append(search.run(work * len(start) * (self._effort + _SPARE_GUESSES)))

    def _answer(self, rival: _Player) -> None:
        if front := [unit for province, unit in rival.choices.units.items() if province in self._front]:
            indexes = self._random.sample(range(self._effort), _RIVAL_GUESSES)
            rival.trials.start(rival.guesses[0], [self._others(rival, index) for index in indexes])
            Search(rival.choices, rival.trials, self._random).climb(front, _ANSWER_WORK * len(front))
            rival.plans.append(rival.trials.orders)

    def _others(self, player: _Player, index: int) -> OrderSet:
        """Draw everybody else's orders: for each, one of its plans so far or its guess at `index`."""
        orders: OrderSet = {}
        for other in (self._bot, *self._rivals):
            if other is not player:
                planned = other.plans and self._random.random() < (
                    _FORESEEN if other is self._bot else _ANSWERING
                )
                orders |= self._random.choice(other.plans) if planned else other.guesses[index]
        return orders
