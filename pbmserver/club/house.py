"""The club as the worker sees it: see `core.club_interface`."""

import hashlib
import json
from datetime import datetime

from pbmserver.club import entries, feed, letters, routing, zine
from pbmserver.club.desk import Desk
from pbmserver.club.records import Charter, Fixture, Held, Mailing, News, Tournament
from pbmserver.club.tournaments import Director
from pbmserver.config import Config
from pbmserver.config.club import TAG, Club, Patterns
from pbmserver.core import creating, trouble
from pbmserver.core.incoming import Incoming
from pbmserver.core.office import Office, Ration
from pbmserver.core.wording import Phrase
from pbmserver.schedule import HOUR
from pbmserver.settings import Settings


class Clubhouse:
    def configure(self, office: Office, config: Config) -> None:
        if not config.whole:
            return
        desk, club = Desk(office), config.club or Club(None, {}, {})
        digests = {name: _digest(*parts) for name, parts in club.tournaments.items()}
        digest = " ".join([_digest(club.zine, club.zine_games), *map("=".join, digests.items())])
        if digest == desk.charter.digest:
            return
        zine.configure(desk, club.zine, club.zine_games)
        parts = [terms for terms, _ in club.tournaments.values()] + ([club.zine] if club.zine else [])
        desk.charter.trusts_sender = {part.identity for part in parts} == {"sender"}
        desk.charter.digest = digest
        desk.files.put(desk.charter)
        creating.reserve(office, TAG)
        for name, (terms, games) in club.tournaments.items():
            entries.configure(desk, name, terms, games, digests[name])
        for tournament in desk.files.all(Tournament):
            if tournament.name not in club.tournaments:
                entries.remove(desk, tournament)

    def claim(self, office: Office, incoming: Incoming) -> letters.Delivery | None:
        return letters.Delivery(office, incoming) if routing.is_ours(office, incoming) else None

    def due(self, office: Office) -> datetime | None:
        return feed.due(office)

    def step(self, office: Office) -> None:
        desk = Desk(office)
        kind, name = _next_record(office) or ("", "")
        if not kind:
            feed.read_on(desk)
        elif kind in (News.kind, Fixture.kind):
            feed.look_at(desk, name)
        elif kind == Charter.kind:
            zine.step(desk)
        elif kind == Held.kind:
            office.store.club.delete(kind, name)
        elif kind == Mailing.kind and (mailing := desk.files.get(Mailing, name)):
            zine.mail_some(desk, mailing)
        elif kind == Tournament.kind and (tournament := desk.files.get(Tournament, name)):
            Director(desk, tournament).begin()
        else:
            raise LookupError(f"the club has no step for a {kind}")

    def put_off(self, office: Office, cause: str) -> None:
        if (record := _next_record(office)) is None:
            feed.pass_over(office)
        else:
            office.store.club.set_due(*record, office.now + HOUR)
        phrase = Phrase("club.step_failed", what=" ".join(record or ("log",)).strip(), error=cause)
        trouble.tell_operator(office, phrase, Ration("club fault", 1))


def _next_record(office: Office) -> tuple[str, str] | None:
    """Return the kind and name of the record that is due first, or None if the log comes before it."""
    unread, first = feed.unread_since(office), office.store.club.first_due()
    return first[1:] if first and (unread is None or first[0] < unread) else None


def _digest(terms: Settings | None, games: Patterns) -> str:
    facts = [
        terms and terms.model_dump(mode="json"),
        {n: [g.written, g.setup.options] for n, g in games.items()},
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]
