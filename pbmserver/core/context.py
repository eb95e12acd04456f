"""What every piece of work needs: the store, the server's settings, the templates and the time."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from pbmserver.config import ServerSettings
from pbmserver.core.notify.outgoing import Envelope, MailQueue
from pbmserver.core.notify.templates import Templates
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.store import Store


@dataclass(frozen=True)
class Context:
    store: Store
    server: ServerSettings
    templates: Templates
    now: datetime

    def zones(self, address: str, game_zone: ZoneInfo) -> list[ZoneInfo]:
        own = self.store.people.preferences(address).get("timezone")
        return [game_zone, ZoneInfo(own)] if own else [game_zone]

    def post(self, envelope: Envelope, mail: Mail) -> str | None:
        """Queue a mail and return its reference, unless its rate limit drops it."""
        return MailQueue(self.store, self.templates, self.server.code, self.now).post(envelope, mail)
