"""How the server's threads wake each other."""

from threading import Event

POLL_SECONDS = 0.5


class ServerEvents:
    def __init__(self, poll_seconds: float) -> None:
        self.poll_seconds = poll_seconds
        """How soon a deadline, a changed config or another process's work is noticed without an event."""
        self.stopping = Event()
        self.work_waiting = Event()
        self.mail_queued = Event()
        self.check_mailbox = Event()
        self.site_stale = Event()

    def stop(self) -> None:
        for event in (self.stopping, self.work_waiting, self.mail_queued, self.check_mailbox):
            event.set()
