"""Takes each game's letters and deadlines in time order. Each is done in one transaction, or not at all."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from pbmserver.clock import Clock, SetClock
from pbmserver.config import Config, times
from pbmserver.config.settings import SettingError
from pbmserver.core import connecting, faults, restore_reports
from pbmserver.core.club_interface import ClubInterface
from pbmserver.core.context import Context
from pbmserver.core.crash_guard import CRASHES_PER_TEST, CrashGuard, Work
from pbmserver.core.game import beacon_rounds, bot_queue, timetable
from pbmserver.core.game.session import GameSession
from pbmserver.core.game.wrong_clock import Correction
from pbmserver.core.identity import keys
from pbmserver.core.letters import read_ahead, restoring
from pbmserver.core.letters.dns_wait import Postponed
from pbmserver.core.letters.game_handler import GameLetterHandler
from pbmserver.core.letters.handler import Disposition, LetterHandler, Overdue
from pbmserver.core.letters.incoming import Incoming, examine
from pbmserver.core.letters.key_lookups import KeyLookups
from pbmserver.core.letters.postmaster import PostmasterHandler
from pbmserver.core.letters.reread import RereadHandler
from pbmserver.core.notify.templates import Templates
from pbmserver.core.phases import deadlines
from pbmserver.core.returned_mail import take_bounce
from pbmserver.core.setup import reconfigure
from pbmserver.mail.auth.dkim import Dns, system_dns
from pbmserver.mail.incoming.redact import redact
from pbmserver.store import Store, StoreTrouble
from pbmserver.store.inbox import NO_GAME, Arrival

log = logging.getLogger(__name__)

TRIES = 3
# Several pieces of work share a commit, but few enough that intake never waits long for the lock.
LETTERS_PER_COMMIT = 32
GAMES_PER_COMMIT = 4
BYTES_PER_COMMIT = 5_000_000
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)
LONG_LETTER = 1000
"""In characters. A longer one is committed alone, so that it is read wholly without the write lock."""

_CLUB_STEP = "club"
_Handler = LetterHandler[Any] | PostmasterHandler


class _Opened(NamedTuple):
    arrival: Arrival
    raw: bytes
    incoming: Incoming | None
    """None if it raised an error."""
    handler: _Handler | None = None
    redacted: bytes | None = None


class Worker:
    def __init__(
        self,
        store: Store,
        config: Config,
        clock: Clock,
        dns: Dns = system_dns,
        club: ClubInterface | None = None,
        finish_bots: Callable[[Context, datetime], bool] | None = None,
    ) -> None:
        """`finish_bots` waits for the bots that are needed by a time. Without it, no work waits for a bot."""
        self._finish_bots = finish_bots
        self._store = store
        self._clock = clock
        self._keys = KeyLookups(store, clock, dns)
        self._config = config
        self._server = config.server
        self._limits = config.send.limits
        self._club = club
        self._templates = Templates(config.server.templates)
        self._letters = CrashGuard(store, config.server.database, "letters in hand")
        self._games = CrashGuard(store, config.server.database, "games in hand")
        self._steps = CrashGuard(store, config.server.database, "club steps in hand")

    def context(self) -> Context:
        listing = self._club.listing if self._club else None
        return Context(
            self._store, self._server, self._templates, self._clock(), self._limits, club_listing=listing
        )

    def configure(self) -> None:
        """Start the games that are new in the config, and apply what has changed in the others."""
        config = self._config
        applied = self._store.games.config_digests()
        unbriefed = connecting.unbriefed(self.context(), config)
        names = [name for name, game in config.games.items() if applied.get(name) != reconfigure.digest(game)]
        for first in range(0, len(names), LETTERS_PER_COMMIT):
            with self._store.transaction():
                for name in names[first : first + LETTERS_PER_COMMIT]:
                    self._configure(config, name)
        if self._club:
            with faults.contained(self.context(), f"{config.path}: not all its tables could be applied"):
                self._club.configure(self.context(), config)
        with self._store.transaction():
            if connecting.brief_all(self.context(), config, unbriefed) and self._club:
                self._club.announce_address(self.context())

    def correct_club_dates(self, correction: Correction) -> None:
        if self._club:
            with faults.contained(self.context(), "The club's dates could not be put right"):
                self._club.correct_dates(self.context(), correction)

    def _configure(self, config: Config, name: str) -> None:
        try:
            with self._store.transaction():
                reconfigure.apply(self.context(), name, config.games[name])
            log.info("%s: took its settings from %s", name, config.path)
        except StoreTrouble:
            raise
        except SettingError as error:
            log.error("%s: %s", config.path, error)
        except Exception:
            log.exception("%s: its settings could not be applied", name)

    def work(self, horizon: datetime, until: datetime = FOREVER) -> bool:
        """Do a little of what is waiting, and say whether there was any.

        Every source of mail has been read up to `horizon`. Letters that arrived after `until` are left.
        """
        worked = self._wait_for_bots(horizon) | self.read_letters(horizon, until)
        worked |= self._wait_for_bots(horizon) | self._run_deadlines(horizon) | self._wait_for_bots(horizon)
        worked |= restore_reports.finish(self.context(), horizon)
        return worked | self._run_club(horizon) | beacon_rounds.collect(self.context())

    def _wait_for_bots(self, horizon: datetime) -> bool:
        return bool(self._finish_bots and self._finish_bots(self.context(), horizon))

    def read_letters(self, horizon: datetime, until: datetime = FOREVER) -> bool:
        if restore := restoring.current(self.context()):
            until = min(until, restore.until)
        bots = bot_queue.queued(self._store)
        arrivals = self._store.inbox.unread(until, horizon, self._clock(), LETTERS_PER_COMMIT, bots)
        if not arrivals:
            return False
        numbers = [arrival.id for arrival in arrivals]
        count = self._letters.batch_size(numbers)
        crashes = self._letters.crashes(numbers[0])
        again = partial(Worker._read_batch, arrivals=arrivals[:1], horizon=horizon)
        fatal = crashes and self._letters.causes_crash(numbers[0], self._in_child(again))
        with self._letters.in_progress(numbers[:count]):
            if fatal or arrivals[0].tries >= TRIES:
                why = "it kept killing the server" if fatal else "it kept raising an error"
                with self._store.transaction():
                    faults.set_aside(self.context(), arrivals[0], why, unopened=crashes > CRASHES_PER_TEST)
            else:
                self._read_batch(arrivals[:count], horizon)
        return True

    def _in_child(self, work: Callable[["Worker"], object]) -> Work:
        """Wrap some work so that a child process can do it with a worker of its own."""
        config = replace(self._config, games={}, text="", club=None)
        return partial(_work_in_child, config, SetClock(self._clock()), self._club, work)

    def _read_batch(self, arrivals: list[Arrival], horizon: datetime) -> None:
        opened: list[_Opened] = []
        for arrival in arrivals:
            if arrival.tries >= TRIES or sum(len(each.raw) for each in opened) >= BYTES_PER_COMMIT:
                break
            opened.append(each := self._open(arrival))
            if each.incoming and len(each.incoming.letter.text) > LONG_LETTER:
                # Its reading depends on what the letters before it do, so they are committed first.
                if self._commit(opened[:-1], horizon):
                    self._commit([self._prepared(each)], horizon)
                return
        self._commit(opened, horizon)

    def _commit(self, letters: list[_Opened], horizon: datetime) -> bool:
        """Deal with letters in one transaction, and say whether all went well."""
        unread = (each.incoming for each in letters if each.incoming and not each.handler)
        ahead = read_ahead.read(self.context(), unread)
        with self._store.batch_transaction() if letters else nullcontext():
            for each in letters:
                known = ahead.pop(each.arrival.id, None)
                if each.incoming is None or not self._read(each, each.incoming, horizon, known):
                    self._store.inbox.count_try(each.arrival.id)
                    return False  # Later letters must not overtake it.
        return True

    def _open(self, arrival: Arrival) -> _Opened:
        raw = self._store.inbox.raw(arrival.id)
        try:
            return _Opened(arrival, raw, examine(arrival, raw, self._server.judge, self._keys.look_up))
        except Exception:
            log.exception("Letter %d could not be opened", arrival.id)
            return _Opened(arrival, raw, None)

    def _handler(self, incoming: Incoming, ahead: read_ahead.Ahead | None = None) -> _Handler:
        if incoming.for_postmaster:
            return PostmasterHandler(self.context(), incoming)
        claimed = self._club.claim(self.context(), incoming) if self._club else None
        if restore := restoring.current(self.context()):
            past = restoring.past_of(self._store, incoming)
            if not (claimed and self._club):
                return RereadHandler(self.context(), incoming, restore, past)
            if past or not restore.known:
                return self._club.reread(self.context(), incoming, past)
        return claimed or GameLetterHandler(self.context(), incoming, ahead)

    def _prepared(self, letter: _Opened) -> _Opened:
        """Read a letter's commands and orders, and blank its secrets, without the write lock."""
        assert letter.incoming is not None
        try:
            handler = self._handler(letter.incoming)
            handler.prepare()
            return letter._replace(handler=handler, redacted=redact(letter.incoming.tree, handler.blank))
        except StoreTrouble:
            raise
        except Exception:
            log.exception("Letter %d could not be read", letter.arrival.id)
            return letter._replace(incoming=None)

    def _read(
        self, letter: _Opened, incoming: Incoming, horizon: datetime, ahead: read_ahead.Ahead | None
    ) -> bool:
        inbox, arrival, raw = self._store.inbox, letter.arrival, letter.raw
        try:
            with self._store.transaction():
                handler = letter.handler or self._handler(incoming, ahead)
                while isinstance(disposition := handler.handle(), Overdue):
                    if not self._run_first(disposition, arrival, horizon):
                        inbox.park(arrival.id, disposition.game or NO_GAME, disposition.due)
                        return True
                if isinstance(disposition, Postponed):
                    game, writer = disposition.game, disposition.writer
                    log.warning(
                        "%s: letter %d from %s waits for DNS, to check DKIM", game or "-", arrival.id, writer
                    )
                    inbox.postpone(arrival.id, game, writer, self._clock(), disposition.retry)
                    return True
                if incoming.letter.automatic and (ref := take_bounce(self.context(), incoming, self._club)):
                    disposition = Disposition("bounce", data={"mails": [ref]})
                inbox.file(
                    arrival.id, disposition.status, incoming.letter.sender, disposition.game, disposition.data
                )
                kept = letter.redacted or redact(incoming.tree, handler.blank)
                inbox.keep_as(arrival.id, keys.without_keys(arrival.recipient), None if kept == raw else kept)
        except StoreTrouble:
            raise
        except Exception:
            log.exception("Letter %d could not be dealt with", arrival.id)
            return False
        log.info(
            "%s: letter %d from %s: %s",
            disposition.game or "-",
            arrival.id,
            incoming.letter.sender,
            disposition.status,
        )
        return True

    def _run_first(self, overdue: Overdue, arrival: Arrival, horizon: datetime) -> bool:
        """Run the step that fell due before a letter arrived. False if the letter has to wait for it."""
        crashes = self._games.crashes(overdue.game) if overdue.game else self._steps.crashes(_CLUB_STEP)
        # After a crash the letter and the step run separately, so that the right one is blamed.
        if crashes or self._letters.crashes(arrival.id) or overdue.due > horizon:
            return False
        if self._finish_bots and overdue.game in bot_queue.games(self._store, overdue.due):
            return (
                False  # Its bots think outside this transaction, and the phase must not take a late letter.
            )
        return self.advance(overdue.game, overdue.due) if overdue.game else self._step_club(overdue.due)

    def _run_deadlines(self, horizon: datetime) -> bool:
        names = self._store.games.due_by(horizon, GAMES_PER_COMMIT, unless_unread=True)
        if not names:
            return False
        names = names[: self._games.batch_size(names)]
        again = partial(Worker.advance, name=names[0], horizon=horizon)
        fatal = self._games.crashes(names[0]) and self._games.causes_crash(names[0], self._in_child(again))
        with self._games.in_progress(names), self._store.transaction():
            if fatal:
                log.error("%s: its turn kept killing the server, so it is paused", names[0])
                faults.pause_for_fault(self.context(), names[0], "a crash of the server")
                return True
            return any([self.advance(name, horizon) for name in names])  # noqa: C419  (all must run)

    def _club_may_step(self, horizon: datetime) -> bool:
        """The club reports on the games, so their earlier deadlines go first, as do earlier letters."""
        due = self._club.due(self.context()) if self._club else None
        if due is None or due > horizon:
            return False
        return not self._store.inbox.unread_by(due, NO_GAME) and not self._store.games.due_by(due, 1)

    def _run_club(self, horizon: datetime) -> bool:
        if self._club is None or not self._club_may_step(horizon):
            return False
        again = partial(Worker._step_club, horizon=horizon)
        fatal = self._steps.crashes(_CLUB_STEP) and self._steps.causes_crash(
            _CLUB_STEP, self._in_child(again)
        )
        with self._steps.in_progress([_CLUB_STEP]), self._store.transaction():
            if fatal:
                self._club.put_off(self.context(), "a crash of the server")
            return bool(fatal) or self._step_club(horizon)

    def _step_club(self, horizon: datetime) -> bool:
        if self._club is None or not self._club_may_step(horizon):
            return False
        try:
            with self._store.transaction():
                self._club.step(self.context())
        except StoreTrouble:
            raise
        except Exception as error:
            log.exception("A step of the club failed, so it is put off")
            self._club.put_off(self.context(), type(error).__name__)
        return True

    def advance(self, name: str, horizon: datetime) -> bool:
        """Take a game's next step, unless a letter that came before it is still unread."""
        try:
            with self._store.transaction():
                if (session := GameSession.load(self.context(), name)) is None:
                    return False
                step = timetable.next_step(session.game)
                if step is None or step[0] > horizon or self._store.inbox.unread_by(step[0], name):
                    session.save()  # Refreshes its stored due time, which an upgrade may have moved.
                    return False
                phase = session.turn.phase.code
                deadlines.run_step(session, *step)
                session.save()
        except StoreTrouble:
            raise
        except Exception as error:
            log.exception("%s: its turn failed, so it is paused", name)
            faults.pause_for_fault(self.context(), name, type(error).__name__)
            return True
        log.info("%s: %s: %s", name, phase, step[1].replace("_", " "))
        return True

    def allow_for_downtime(self, closed: datetime) -> None:
        """Give time to whatever is about to close, as our listeners took no mail from `closed` until now."""
        context, grace = self.context(), times.length(self._server.downtime_grace)
        for name in self._store.games.due_by(context.now + grace) if grace else ():
            with faults.contained(context, f"{name}: it could not be given time after the outage"):
                if session := GameSession.load(context, name):
                    deadlines.allow_for_downtime(session, closed, grace)
                    session.save()
        if self._club and grace:
            with faults.contained(context, "The club could not be given time after the outage"):
                self._club.allow_for_downtime(context, closed, grace)


def _work_in_child(
    config: Config, clock: Clock, club: ClubInterface | None, work: Callable[[Worker], object], store: Store
) -> None:
    work(Worker(store, config, clock, lambda name: None, club))
