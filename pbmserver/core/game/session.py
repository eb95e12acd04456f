"""One game, loaded from the store to be worked on: its record, its positions and its log."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from pbmserver import rulesets
from pbmserver.config.policy import seat_named
from pbmserver.core.context import Context
from pbmserver.core.game import bot_queue, timetable
from pbmserver.core.game.mailer import Mailer
from pbmserver.core.game.record import Game, Turn
from pbmserver.core.notify.templates import WHEN, Phrase
from pbmserver.ruleset import Phase, Reading, State, View
from pbmserver.store.games import FORMER, PRACTICE, PRACTISED, LogEntry

_ANY_TIME = "(some time)"


class GameSession:
    def __init__(self, context: Context, game: Game) -> None:
        self.context = context
        self.game = game
        self.rules = rulesets.find(game.policy.rules)
        self.now = context.now
        self.mailer = Mailer(context, game)
        self._states: dict[int, State] = {}
        self._views: dict[tuple[int, str | None], View] = {}
        self.readings: dict[object, Reading] = {}
        self._indexed: dict[str, int] = {}
        self._record = ""

    @classmethod
    def load(cls, context: Context, name: str, unused: "GameSession | None" = None) -> "GameSession | None":
        """`unused` is a session that has changed nothing. Its work is kept if the stored game is the same."""
        record = context.store.games.record(name)
        if record is None:
            return None
        if unused and unused._record == record:
            session = cls(context, unused.game)
            session._states, session._views, session.readings = unused._states, unused._views, unused.readings
            session._indexed = unused._indexed
        else:
            session = cls(context, Game.model_validate_json(record))
            session._indexed = session._index()
        session._record = record
        return session

    def save(self) -> None:
        game, games = self.game, self.context.store.games
        game.members = [member for member in game.members if member.belongs]
        step = timetable.next_step(game)
        status = (PRACTISED if game.ending else PRACTICE) if game.practice else game.status
        games.save(game.name, status, step and step[0], game.config_digest, game.model_dump_json())
        bot_queue.note(self.context.store, game)
        if (index := self._index()) != self._indexed:
            games.set_members(game.name, index)
            self._indexed = index

    def _index(self) -> dict[str, int]:
        live = not self.game.ending
        former = {held.address: FORMER for seat in self.game.seats.values() for held in seat.holders if live}
        return former | {
            address: live and (m.gm or m.entrant or bool(m.order_seats))
            for m in self.game.members
            for address in m.addresses
        }

    @property
    def turn(self) -> Turn:
        assert self.game.turn is not None, "the game has not started"
        return self.game.turn

    def state(self, snapshot: int | None = None) -> State:
        snapshot = snapshot or self.game.snapshot
        if snapshot not in self._states:
            self._states[snapshot] = self.context.store.games.snapshot(self.game.name, snapshot)
        return self._states[snapshot]

    def save_state(self, state: State) -> None:
        """Make this the game's position, as a new snapshot."""
        self.game.snapshot += 1
        self._states[self.game.snapshot] = state
        self.context.store.games.add_snapshot(self.game.name, self.game.snapshot, state)
        self.game.out = list(self.rules.out(state))

    def view(self, seat: str | None, snapshot: int | None = None) -> View:
        key = (snapshot or self.game.snapshot, seat)
        if key not in self._views:
            self._views[key] = self.rules.view(self.state(snapshot), seat)
        return self._views[key]

    def read(
        self,
        seat: str,
        text: str,
        on_file: Sequence[str],
        partners: Sequence[str] = (),
        snapshot: int | None = None,
        called: Sequence[str] = (),
    ) -> Reading:
        """Read orders with the ruleset. The result is cached, as several steps of a letter need it."""
        key = (snapshot or self.game.snapshot, seat, text, tuple(on_file), tuple(partners), *called)
        if key not in self.readings:
            view = self.view(seat, snapshot)
            if called:
                view = {**view, "called": list(called)}
            self.readings[key] = self._without_own_notes(
                self.rules.read(view, text, on_file, partners), view, seat
            )
        return self.readings[key]

    def _without_own_notes(self, reading: Reading, view: View, seat: str) -> Reading:
        """The text that we offer to copy and edit has notes, which raise no doubt if they come back."""
        prose = [it for it in reading.unread if it.endswith((".", ".)", ":")) and len(it.split()) > 2]
        if not prose:
            return reading
        sheet = {"name": seat, "waiting": True, "units": self.mailer.report("turn", view=view)}
        sheet |= dict.fromkeys(("is_filed", "team", "on_file", "problems"), "")
        facts = {
            "to_order": True,
            "may_end": True,
            "paused": False,
            "secrets": False,
            "promise": "",
            "sheet": "",
        }
        offer = self.mailer.render("yours.txt", seats=[sheet], turn=self.turn, due=_ANY_TIME, **facts)
        offered = " ".join(f"{offer} {offer.html.striptags()}".split())
        own = {it for it in prose if WHEN.sub(_ANY_TIME, it) in offered}
        return replace(reading, unread=tuple(it for it in reading.unread if it not in own))

    def seat(self, word: str) -> str | None:
        return seat_named(word, self.game.setup.seats)

    def log(self, kind: str, /, **data: Any) -> None:
        self.context.store.games.log(self.game.name, LogEntry(self.now, kind, self.game.serial, data))

    def entries(self, kind: str, serial: int | None = None) -> list[LogEntry]:
        return self.context.store.games.entries(self.game.name, kind, serial)

    def played(self) -> list[LogEntry]:
        """Return the phases that were played and not rolled back, first to last."""
        by_serial = {entry.serial: entry for entry in self.entries("played")}
        line, serial = [], self.game.last_played
        while serial is not None:
            line.append(by_serial[serial])
            serial = line[-1].data["previous"]
        return line[::-1]

    def last_played(self) -> LogEntry | None:
        serial = self.game.last_played
        return None if serial is None else self.entries("played", serial)[-1]

    def phases(self) -> list[Phase]:
        """Return the phases that were played, and then any that is open."""
        played = [Phase(**entry.data["turn"]["phase"]) for entry in self.played()]
        return [*played, self.turn.phase] if self.game.open_turn else played

    def find_phase(self, text: str) -> Phase | None:
        """Return the phase that a text names. Titles work even if the ruleset does not read them."""
        view = self.view(None)
        if found := self.rules.find_phase(view, text):
            return found
        if self.rules.find_phase(view, self.turn.phase.title):
            return None
        named = [
            phase
            for phase in self.phases()
            if re.search(rf"(?i)(?<!\w){re.escape(phase.title.removeprefix('the '))}(?!\w)", text)
            or text.upper() == phase.code.upper()
        ]
        return max(named, key=lambda phase: (len(phase.title), phase.rank), default=None)

    def terms(self) -> str:
        """Return the game's settings, in sentences."""
        game = self.game
        if game.practice:
            return self.context.templates.say(Phrase("practice.terms"), ())
        standbys = bool(game.free_standbys or game.on_offer)
        return self.mailer.render(
            "terms.txt", policy=game.policy, period=self.rules.period, standbys=standbys
        )

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.game.policy.zone)
