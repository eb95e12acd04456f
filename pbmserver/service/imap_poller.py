"""Copies a mailbox's new letters to the inbox, and knows the time through which it has been read."""

import hashlib
import heapq
import logging
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta

from pbmserver.clock import Clock
from pbmserver.config import Config, times
from pbmserver.mail import limits, mime
from pbmserver.mail.incoming.imap import Listed, Mailbox, MailboxTrouble, MailFolder
from pbmserver.mail.mime import headers
from pbmserver.service.events import ServerEvents
from pbmserver.store import Store, StoreTrouble

log = logging.getLogger(__name__)

SOURCE = "imap"
NEVER = datetime.fromtimestamp(0, UTC)
OVERLAP = timedelta(days=2)
"""How far behind our last reading we begin, in a folder that is new to us or was renumbered."""
LONGEST_BACKOFF_SECONDS = 120
MISDATED = timedelta(days=30)
_RECIPIENT_HEADERS = ("to", "cc", "bcc", "delivered-to", "x-original-to", "envelope-to", "x-delivered-to")


@dataclass(frozen=True)
class _Cursor:
    validity: int
    uid: int
    floor: float
    """Mail from before this time is not for us."""
    old_through: int
    """The last number that the folder held when we first saw it."""


class Poller:
    """One thread reads; any may ask for the `horizon`."""

    def __init__(self, store: Store, config: Config, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._receive = receive = config.receive
        self._judge = config.server.judge
        self._slack = times.length(receive.clock_slack)
        self._account = f"{receive.login and receive.login.user} {receive.remote.host} {receive.since}"
        self._read_through = NEVER
        self.mailbox = Mailbox(receive.remote)

    def horizon(self) -> datetime:
        """Only this run's readings count: a stored time may come from a clock that was wrong."""
        if self._read_through > self._clock():
            self._read_through = NEVER
        return self._read_through

    def begin(self) -> None:
        """Record the time from which mail is ours. Call it before sending anything that could be answered."""
        began, now = self._store.meta("imap:began"), self._clock().timestamp()
        if began is None or began > now:
            self._store.set_meta("imap:began", now)
        if self._store.meta(f"source:{SOURCE}") is None:
            self._report(self._clock() - self._slack, None)

    def read(self) -> int:
        """Store every new letter, and return how many there were. Raises `MailboxTrouble`."""
        self.begin()
        # The mailbox may yet show letters that it dates just before now: its clock is not ours.
        through = self._clock() - self._slack
        try:
            stored, whole = self._pass()
            while not whole:  # A letter was moved meanwhile, perhaps to a folder that we had listed.
                more, whole = self._pass()
                stored += more
        except MailboxTrouble as trouble:
            self._report(self._last_reading(), str(trouble))
            raise
        self._report(through, None)
        self._read_through = through
        return stored

    def run(self, events: ServerEvents) -> None:
        """Read the mailbox whenever it has new mail, until the server stops."""
        interval, backoff = times.length(self._receive.poll).total_seconds(), 0.0

        def interrupted(seconds: float) -> bool:
            return events.stopping.is_set() or events.check_mailbox.wait(seconds)

        with closing(self.mailbox):
            while not events.stopping.is_set():
                events.check_mailbox.clear()
                try:
                    stored = self.read()
                    events.work_waiting.set()
                    if not stored:  # Otherwise more may have come meanwhile, which IDLE would not report.
                        self.mailbox.wait(interval, interrupted)
                    backoff = 0
                except (MailboxTrouble, StoreTrouble) as error:
                    # Providers drop connections daily, so only a second failure in a row is an error.
                    level = logging.ERROR if backoff else logging.INFO
                    backoff = min(backoff * 2 or events.poll_seconds, LONGEST_BACKOFF_SECONDS)
                    log.log(level, "Deadlines wait for the mailbox; trying in %g seconds: %s", backoff, error)
                    events.stopping.wait(backoff)

    def _report(self, through: datetime, error: str | None) -> None:
        self._store.set_meta(f"source:{SOURCE}", {"read_through": through.isoformat(), "error": error})

    def _last_reading(self) -> datetime:
        return datetime.fromisoformat(self._store.meta(f"source:{SOURCE}")["read_through"])

    def _pass(self) -> tuple[int, bool]:
        inbox, spam = self._receive.folder, self._receive.spam
        spam_name = self.mailbox.spam_folder() if spam is True else spam
        folders, cursors, listings = {}, {}, []
        for name in [spam_name, inbox] if spam_name and spam_name != inbox else [inbox]:
            folders[name] = self.mailbox.open(name)
            cursors[name] = cursor = self._cursor(folders[name])
            listings.append(self.mailbox.listing(cursor.uid, datetime.fromtimestamp(cursor.floor, UTC)))
        stored, whole = 0, True
        # In order of arrival, or the worker might take a revision before the orders that it revises.
        for letter in heapq.merge(*listings, key=lambda letter: letter.arrived):
            name = letter.folder
            raw = self._fetch(folders[name], cursors[name], letter)
            whole &= raw is not None
            cursors[name] = replace(cursors[name], uid=letter.uid)
            with self._store.transaction():
                stored += bool(raw and self._keep(letter, raw))
                self._save(name, cursors[name])
        for name, cursor in cursors.items():
            self._save(name, replace(cursor, uid=max(cursor.uid, folders[name].last_uid)))
        if len(listings) > 1 and listings[0]:
            self.mailbox.open(inbox)  # The one to wait on.
        return stored, whole

    def _cursor(self, folder: MailFolder) -> _Cursor:
        saved = self._store.meta(self._key(folder.name))
        since, began = self._receive.since, self._store.meta("imap:began") - self._slack.total_seconds()
        if saved and saved["validity"] == folder.validity and not 0 < folder.last_uid < saved["uid"]:
            cursor = _Cursor(**saved)
            return replace(cursor, floor=min(cursor.floor, (self._clock() - self._slack).timestamp()))
        floor = max(began, (min(self._last_reading(), self._clock()) - OVERLAP).timestamp())
        if saved:
            log.warning('The folder "%s" was renumbered, so its recent letters are read again', folder.name)
            floor = max(saved["floor"], (min(self._last_reading(), self._clock()) - OVERLAP).timestamp())
        elif since:
            floor = since.timestamp()
        return _Cursor(folder.validity, 0, floor, folder.last_uid)

    def _key(self, folder: str) -> str:
        return f"imap:{self._account} {folder}"

    def _save(self, folder: str, cursor: _Cursor) -> None:
        if self._store.meta(self._key(folder)) != asdict(cursor):
            self._store.set_meta(self._key(folder), asdict(cursor))

    def _fetch(self, folder: MailFolder, cursor: _Cursor, letter: Listed) -> bytes | None:
        """Return the letter: empty if it is not for us, or None if it has gone."""
        if letter.arrived.timestamp() < cursor.floor:
            return b""
        in_spam, oversize = folder.name != self._receive.folder, letter.size > limits.MESSAGE_BYTES
        found_there = letter.uid <= cursor.old_through
        if in_spam or oversize or found_there or self._receive.shared:
            head = self.mailbox.fetch(folder, letter, headers_only=True)
            if head is None:
                return None
            top = mime.head(head)
            if not self._is_for_us(top, in_spam) or (found_there and _long_before(top, cursor.floor)):
                return b""
            if oversize:  # Blanks stand in for the body, so that the writer is told of the limit.
                return (head.rstrip() + b"\r\n\r\n").ljust(limits.MESSAGE_BYTES + 1)
        return self.mailbox.fetch(folder, letter)

    def _is_for_us(self, top: mime.Part, in_spam: bool) -> bool:
        named = headers.addresses(value for name in _RECIPIENT_HEADERS for value in top.all(name))
        tags = [self._judge.tag(address) for address in named if self._judge.owns(address)]
        if self._receive.shared and not tags:
            return False
        games = self._store.games
        return (
            not in_spam
            or any(games.of_member(sender, 1) for sender in headers.addresses(top.all("from")))
            or any(key and games.exists(game) for game, key in tags)
        )

    def _keep(self, letter: Listed, raw: bytes) -> bool:
        # The worker knows a copy by its Message-ID or Date, and a letter may have neither.
        mark = hashlib.sha256(letter.arrived.isoformat().encode() + raw).hexdigest()[:32]
        if not self._store.inbox.first_sight([mark]):
            return False
        now = self._clock()
        if letter.arrived > now + self._slack or letter.arrived < self._read_through:
            log.warning(
                "The mailbox dates a new letter %s, and it is now %s. Unless the letter was moved there, "
                "a clock is wrong: set it, or raise receive.clock_slack.",
                *(f"{moment:%Y-%m-%d %H:%M:%S} UTC" for moment in (letter.arrived, now)),
            )
        # We hold it now, so it cannot have come later, whatever a fast clock says.
        self._store.inbox.add(min(letter.arrived, now), SOURCE, None, "", raw)
        return True


def open_poller(store: Store, config: Config, clock: Clock) -> Poller | None:
    """Record which sources of mail there are, and return a poller if the config names a mailbox."""
    sources = [SOURCE] if config.receive.imap else []
    if (store.meta("sources") or []) != sources:
        store.set_meta("sources", sources)
    if not sources:
        return None
    poller = Poller(store, config, clock)
    poller.begin()
    return poller


def horizon_of(listened_through: datetime, poller: Poller | None) -> datetime:
    """Return the time up to which every source of mail has been read."""
    # Punctual orders may still sit in a mailbox that we have not read, so the clock alone closes no phase.
    return min(listened_through, poller.horizon()) if poller else listened_through


def _long_before(top: mime.Part, floor: float) -> bool:
    """A mailbox that was imported or restored may give years of old mail today's INTERNALDATE."""
    from email.utils import mktime_tz, parsedate_tz

    try:
        written = parsedate_tz(top.get("date"))
        return written is not None and mktime_tz(written) < floor - MISDATED.total_seconds()
    except (ValueError, OverflowError):
        return False
