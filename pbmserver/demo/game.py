"""One game of any ruleset, played by its bots."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.core.game import timetable
from pbmserver.core.game.session import GameSession
from pbmserver.demo.world import DemoServer, ReceivedMail, address_of
from pbmserver.dice import seeded
from pbmserver.ruleset import GM, Json

GAME = "heron"
SEED = "heron"
YEARS = 30


@dataclass(frozen=True)
class Progress:
    """One phase, once it has been played."""

    number: int
    phase: str
    played: datetime
    standings: Mapping[str, int]
    letter: str
    receipt: str
    results: str


class Demo:
    def __init__(self, rules: str, world: DemoServer) -> None:
        self._name = rules
        self._rules = rulesets.find(rules)
        self._setup = set_up(self._rules, self._rules.sample(), str)
        self._world = world
        self._seats = [seat.name for seat in self._setup.seats]
        self._latest: dict[str, ReceivedMail] = {}
        self._results = 0

    async def play(self, show: Callable[[Progress], None]) -> str:
        """Play to the end, and return the GM's last mail."""
        async with self._world.running({"games": {GAME: self._config()}}):
            for seat in (*self._seats, GM):
                self._latest[seat] = await self._world.mail_to(address_of(seat), lambda _: True)
            while (session := self._session()).game.open_turn:
                show(await self._play_phase(session))
            await self._read_results(session)
        return self._latest[GM].text

    def _config(self) -> Json:
        opening = self._rules.phase(self._rules.start(self._setup.options, self._seats, seeded("", "")).state)
        return {
            "rules": self._name,
            "gm": address_of(GM),
            "timezone": "Europe/London",
            "first_deadline": "2031-03-07T18:00:00",
            "last_year": getattr(opening, "year", 0) + YEARS - 1,
            **self._rules.sample(),
            "players": {seat: address_of(seat) for seat in self._seats},
        }

    def _session(self) -> GameSession:
        session = GameSession.load(self._world.context, GAME)
        assert session is not None, "its players have had their first mail"
        return session

    async def _play_phase(self, session: GameSession) -> Progress:
        world, turn = self._world, session.turn
        await self._read_results(session)
        world.clock.now += timedelta(hours=1)
        exchanges = {}
        for seat in (*turn.phase.waiting, GM) if turn.phase.gm else turn.phase.waiting:
            text = self._rules.bot(session.view(seat), seeded(SEED, f"{seat} {turn.number}"))
            if turn.phase.runs == "ready" and seat in turn.phase.asked:
                text += "\nREADY"
            if text.strip() and self._session().game.serial == session.game.serial:
                exchanges[seat] = text, await world.write(address_of(seat), text, self._latest[seat])
        after = await self._wait_for_end_of(session)
        await self._read_results(after)
        seat, (letter, answer) = next(iter(exchanges.items()), (GM, ("", None)))
        receipt = answer.text if answer else ""
        standings = self._rules.standings(after.state())
        results = self._latest[seat].text
        return Progress(turn.number, turn.phase.code, world.clock.now, standings, letter, receipt, results)

    async def _wait_for_end_of(self, phase: GameSession) -> GameSession:
        games = self._world.context.store.games
        while (session := self._session()).game.last_played == phase.game.last_played:
            step = timetable.next_step(session.game, reminders=False)
            if step is None:
                raise RuntimeError(f"{session.turn.phase.code} waits for orders that no bot has written")
            seen = session.game.model_dump_json()
            self._world.skip_to(step[0])
            await self._world.until(lambda: games.record(GAME) != seen)  # noqa: B023  (used at once)
        return session

    async def _read_results(self, session: GameSession) -> None:
        for _ in range(self._results, len(session.played())):
            self._results += 1
            for seat in self._latest:
                self._latest[seat] = await self._world.mail_to(address_of(seat), _is_results)


def _is_results(message: ReceivedMail) -> bool:
    return message["Subject"].endswith(" Results")
