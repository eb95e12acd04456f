"""The club after a wrong clock, a restore or a change of the server's address."""

from pbmserver.club.context import ClubContext
from pbmserver.club.handler import ClubLetterHandler
from pbmserver.club.records import Entry, Fixture, Mailing, News, Person, Piece, Result, Tournament
from pbmserver.club.request import ClubRequest
from pbmserver.club.script import ClubScript
from pbmserver.config import times
from pbmserver.config.club import TAG
from pbmserver.core.context import Context
from pbmserver.core.game.wrong_clock import Correction
from pbmserver.core.identity.held import Held
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.letters.restoring import Past, silenced
from pbmserver.core.notify.templates import Phrase
from pbmserver.mailboxes import is_among

_RECOVERED = ("enter", "withdraw", "unsubscribe", "result")


def correct_dates(club: ClubContext, correction: Correction) -> None:
    """An issue that went out early stays out, and a tournament that was drawn early stays drawn."""
    records, state, now = club.records, club.state, club.now
    # A clock that jumped ahead counted as downtime, whose grace would now last far too long.
    latest = now + times.length(club.context.server.downtime_grace)
    state.extended = {number: until for number, until in state.extended.items() if until <= latest}
    state.not_before = state.not_before and min(state.not_before, latest)
    if state.zine and state.date:
        first = next(state.zine.dates(now))
        if state.date > first or (state.previewed and now < first - times.length(state.zine.preview)):
            state.date, state.previewed = first, False
    for tournament in records.all(Tournament):
        tournament.extended = tournament.extended and min(tournament.extended, latest)
        if tournament.status == "cancelled" and tournament.digest and tournament.terms.closes > now:
            tournament.status = "open"
            entrants = [entry.person for entry in records.all(Entry) if entry.tournament == tournament.name]
            people = [person.address for number in entrants if (person := records.get(Person, number))]
            terms = tournament.terms
            for address in dict.fromkeys([club.gm_address(terms), *people]):
                club.tell(address, Phrase("recovery.entries_open", title=terms.title, closes=terms.closes))
        correction.apply(tournament)
        records.put(tournament)
    for fixture in records.all(Fixture):
        owner = records.get(Tournament, fixture.tournament)
        if fixture.limit and owner and (limit := owner.limit_from(now)):
            fixture.limit = min(fixture.limit, limit)
            records.put(fixture)
    for record in (
        state,
        *records.all(Piece),
        *records.all(Mailing),
        *records.all(News),
        *records.all(Result),
    ):
        correction.apply(record)
        records.put(record)
    for data in club.context.store.recovery.held(TAG):
        correction.apply(kept := Held.model_validate_json(data))
        club.context.store.recovery.rewrite_held(kept.code, kept.arrived, kept.model_dump_json())


def announce_address(club: ClubContext) -> None:
    entrants = {entry.person for entry in club.records.all(Entry)}
    told = [
        person.address
        for person in club.records.all(Person)
        if person.subscribed or person.id in entrants or club.is_editor(person.address)
    ]
    for tournament in club.records.all(Tournament):
        if tournament.status in ("open", "running") and not is_among(tournament.terms.gm, told):
            told.append(club.gm_address(tournament.terms))
    for address in told:
        club.tell(address, Phrase("recovery.club_address", address=club.context.server.address))


class AnsweredLetterHandler(ClubLetterHandler):
    """A letter to the club that was answered before a restore. Only entries, leavings and results count."""

    def __init__(self, context: Context, incoming: Incoming, past: Past) -> None:
        super().__init__(silenced(context), incoming)
        self._past = past

    def _is_confirmed(self) -> bool:
        return self._past.obeyed or super()._is_confirmed()

    def _hold_or_obey(self) -> Held | None:
        if self._past.code:
            return self._as_held(
                "unproven", TAG, self._letter.sender, thread=self._thread, code=self._past.code
            )
        if self._past.obeyed:
            self._obey(self._request, self._script)
        return None

    def _obey(self, request: ClubRequest, written: ClubScript) -> None:
        written.commands = [command for command in written.commands if command.name in _RECOVERED]
        written.chat = []
        super()._obey(request, written)


class DoubtfulLetterHandler(ClubLetterHandler):
    """A letter to the club that may have been answered before a restore. Its writer has to confirm it."""

    def _identify(self) -> None:
        super()._identify()
        self._who.proof = None
        self._who.notes.append(Phrase("recovery.club_doubt"))
