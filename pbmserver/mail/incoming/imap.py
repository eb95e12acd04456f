"""A mailbox, read by IMAP. It is opened read-only: nothing in it is marked, moved or deleted."""

import logging
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from pbmserver.mail import limits
from pbmserver.mail.auth.access import AccessError, Credentials, Remote, explained, trusting

TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.25
_LISTED_AT_ONCE = 500
_SPAM_NAMES = ("junk", "spam", "junk email", "junk e-mail", "junk mail", "bulk", "bulk mail")


class MailboxTrouble(Exception):
    """The mailbox cannot be read just now."""


@dataclass(frozen=True)
class Listed:
    folder: str
    uid: int
    arrived: datetime
    """INTERNALDATE, which is by the mailbox's clock."""
    size: int


@dataclass(frozen=True)
class MailFolder:
    name: str
    validity: int
    """When this changes, the folder's letters have been numbered afresh."""
    last_uid: int
    """-1 if the server does not say."""


class Mailbox:
    """Connects when it is first used, and again after any trouble. Every call blocks."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._client: Any = None
        self._open: MailFolder | None = None
        self._secret = ""

    @contextmanager
    def _connection(self, doing: str) -> Iterator[Any]:
        try:
            if self._client is None:
                self._connect()
            yield self._client
        except Exception as error:  # imapclient lets many kinds through when a line is cut short.
            self.close(log_out=False)
            if isinstance(error, MailboxTrouble):
                raise
            reason = explained(error, self._secret)
            raise MailboxTrouble(f"{self._remote}: cannot {doing}: {reason}") from None

    def _connect(self) -> None:
        from imapclient import IMAPClient

        logging.getLogger("imapclient").setLevel(logging.WARNING)  # Below this it logs tokens and letters.
        remote = self._remote
        try:
            if remote.credentials:
                self._secret = remote.credentials.secret()
            context = None if remote.tls == "none" else trusting(remote.ca_file)
            self._client = IMAPClient(
                remote.host,
                remote.port,
                ssl=remote.tls == "implicit",
                ssl_context=context,
                timeout=TIMEOUT_SECONDS,
            )
            self._client.normalise_times = False
            if remote.tls == "starttls":
                self._client.starttls(context)
            if remote.credentials:
                self._log_in(remote.credentials)
        except (AccessError, OSError) as error:
            raise MailboxTrouble(f"{remote}: cannot connect: {explained(error, self._secret)}") from None

    def _log_in(self, login: Credentials, *, again: bool = False) -> None:
        from imapclient.exceptions import LoginError

        try:
            if login.bearer:
                self._client.oauth2_login(login.user, self._secret)
            elif (login.user + self._secret).isascii():
                self._client.login(login.user, self._secret)
            else:
                self._client.plain_login(login.user, self._secret)
        except LoginError as error:
            if login.bearer and not again:
                self._secret = login.secret(renew=True)
                return self._log_in(login, again=True)
            fix = "Run `pbmserver login` again" if login.bearer else "Most providers want an app password"
            said = explained(error, self._secret)
            raise MailboxTrouble(f"{self._remote} refused the login {login.user}: {said} {fix}.") from None

    def spam_folder(self) -> str | None:
        """Find it by its flag (RFC 6154), as its name depends on the owner's language."""
        with self._connection("list its folders") as client:
            folders = client.list_folders()
        flagged = [name for flags, _, name in folders if b"\\junk" in map(bytes.lower, flags)]
        named = [name for *_, name in folders if name.lower().removeprefix("inbox.") in _SPAM_NAMES]
        return next(iter(flagged + named), None)

    def open(self, name: str) -> MailFolder:
        with self._connection(f'open the folder "{name}"') as client:
            status = client.select_folder(name, readonly=True)
            self._open = MailFolder(name, status[b"UIDVALIDITY"], status.get(b"UIDNEXT", 0) - 1)
            return self._open

    def listing(self, after_uid: int, since: datetime) -> list[Listed]:
        """The open folder's later letters, by number. With no number yet, those from about `since`."""
        assert self._open is not None
        folder, listed = self._open.name, []
        # SINCE counts whole days, in a zone of the server's choosing.
        wanted = ["UID", f"{after_uid + 1}:*"] if after_uid else ["SINCE", (since - timedelta(days=2)).date()]
        with self._connection("list its letters") as client:
            # "n:*" always includes the newest letter, even one below n.
            uids = sorted(uid for uid in client.search(wanted) if uid > after_uid)
            for first in range(0, len(uids), _LISTED_AT_ONCE):
                some = uids[first : first + _LISTED_AT_ONCE]
                found = client.fetch(some, ["INTERNALDATE", "RFC822.SIZE"])
                for uid in some:
                    facts = found.get(uid, {})
                    # A letter with no date was just deleted, or is damaged: fetching it will tell which.
                    arrived = facts.get(b"INTERNALDATE") or datetime.max.replace(tzinfo=UTC)
                    listed.append(Listed(folder, uid, arrived.astimezone(UTC), facts.get(b"RFC822.SIZE", 0)))
        return listed

    def fetch(self, folder: MailFolder, letter: Listed, *, headers_only: bool = False) -> bytes | None:
        """Return None if the letter has left the folder."""
        is_open = self._open and self._open.name == folder.name
        if not is_open and self.open(folder.name).validity != folder.validity:
            raise MailboxTrouble(f'{self._remote}: "{folder.name}" was renumbered while it was being read')
        part = f"[HEADER]<0.{limits.HEADER_BYTES}>" if headers_only else "[]"
        with self._connection(
            f'fetch the letter of {letter.arrived:%Y-%m-%d %H:%M} UTC in "{folder.name}"'
        ) as client:
            refusal: Exception = ValueError("it came back empty")
            try:
                facts = client.fetch([letter.uid], [f"BODY.PEEK{part}"]).get(letter.uid, {})
            except client.AbortError:
                raise
            except client.Error as error:
                facts, refusal = {}, error
            raw = next((value for key, value in facts.items() if key.startswith(b"BODY[")), None)
            if raw or (raw is not None and (headers_only or not letter.size)):
                return bytes(raw)
            client.noop()
            if letter.uid in client.search(["UID", str(letter.uid)]):
                raise ValueError(f"{refusal}. If this goes on, move that letter to another folder.")
            return None

    def wait(self, seconds: float, interrupted: Callable[[float], bool]) -> None:
        """Return when the open folder may have news. `interrupted` waits as `threading.Event.wait` does."""
        with self._connection("wait for mail") as client:
            if not client.has_capability("IDLE"):
                interrupted(seconds)
                return
            # Mail that came just before an IDLE shows only when it ends, so the first ones are brief.
            idle_seconds = POLL_SECONDS
            while seconds > 0 and not interrupted(0):
                if _idle(client, min(idle_seconds, seconds), interrupted) or self._has_grown(client):
                    return
                seconds, idle_seconds = seconds - idle_seconds, idle_seconds * 8

    def _has_grown(self, client: Any) -> bool:
        if self._open is None or (last := self._open.last_uid) < 0:
            return False
        return bool(max(client.search(["UID", f"{last + 1}:*"]), default=0) > last)

    def cut(self) -> None:
        """From another thread, make a blocked call fail now."""
        if client := self._client:
            with suppress(OSError):
                socket.socket.shutdown(client.socket(), socket.SHUT_RDWR)

    def close(self, *, log_out: bool = True) -> None:
        client, self._client, self._open = self._client, None, None
        if client and log_out:
            with suppress(Exception):
                client.logout()
        if client:
            with suppress(OSError):
                client.shutdown()


def _idle(client: Any, seconds: float, interrupted: Callable[[float], bool]) -> bool:
    """Say whether the server told of new mail."""
    client.idle()
    end = time.monotonic() + seconds
    heard: list[tuple[object, ...]] = []
    while not heard and (began := time.monotonic()) < end and not interrupted(0):
        heard = client.idle_check(POLL_SECONDS)
        if time.monotonic() - began < POLL_SECONDS / 2:
            break  # On a dead connection it returns nothing, at once and for ever; only DONE then fails.
    return any(b"EXISTS" in line for line in [*heard, *client.idle_done()[1]])
