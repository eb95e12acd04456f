"""How the club hears of the games: it reads their log, a little behind them."""

from datetime import datetime

from pbmserver.club import ratings
from pbmserver.club.desk import Desk
from pbmserver.club.records import Fixture, News, Tournament
from pbmserver.club.tournaments import Director
from pbmserver.core.game import new_seed
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase

ENTRIES_A_COMMIT = 200
_MARK = "log read by the club"
_ENDINGS = ("ended", "rolled_back", "resumed")
_KINDS = (*_ENDINGS, "played", "vacated", "called", "moved")


def unread_since(office: Office) -> datetime | None:
    entries = office.store.games.logged_since(office.store.mark(_MARK) or 0, _KINDS, 1)
    return entries[0].at if entries else None


def due(office: Office) -> datetime | None:
    unread, first = unread_since(office), office.store.club.first_due()
    return min(filter(None, (unread, first and first[0])), default=None)


def read_on(desk: Desk) -> None:
    """Only note which games to look at, so that one which fails holds up no other."""
    store = desk.office.store
    entries = store.games.logged_since(store.mark(_MARK) or 0, _KINDS, ENTRIES_A_COMMIT)
    for entry in entries:
        if entry.kind in (*_ENDINGS, "moved") or store.club.get(Fixture.kind, entry.game):
            news = desk.files.get(News, entry.game) or News(game=entry.game, at=entry.at)
            news.moves += [entry.at] * (entry.kind == "moved")
            desk.files.put(news)
    store.set_mark(_MARK, entries[-1].id)


def pass_over(office: Office) -> None:
    """Skip an entry that cannot be read. The game's next one brings the club up to date with it."""
    for entry in office.store.games.logged_since(office.store.mark(_MARK) or 0, _KINDS, 1):
        office.store.set_mark(_MARK, entry.id)


def look_at(desk: Desk, name: str) -> None:
    table, news = Table.load(desk.office, name), desk.files.get(News, name)
    assert table is not None, "games are never deleted"
    if news:
        desk.files.delete(news)
        _follow_moves(desk, table, news.moves)
    bout = None
    if fixture := desk.files.get(Fixture, name):
        tournament = desk.files.get(Tournament, fixture.tournament)
        assert tournament is not None, "nor are tournaments"
        if not fixture.counted:
            Director(desk, tournament).look_at(fixture, table)
        elif not table.game.ending and not fixture.reopened:
            phrase = Phrase("tournaments.reopened", title=tournament.terms.title, game=name)
            desk.tell(tournament.terms.gm, phrase)
            desk.files.put(fixture.model_copy(update={"reopened": True}))
        bout = Director(desk, tournament).bout(name)
    ratings.note(desk, table, bout)


def _follow_moves(desk: Desk, table: Table, moments: list[datetime]) -> None:
    """Follow a player who has changed address, unless that game lets anybody speak for them."""
    if not moments or (table.game.policy.identity == "sender" and not desk.charter.trusts_sender):
        return
    for entry in (entry for entry in table.entries("moved") if entry.at in moments):
        old, new = entry.data["old"], entry.data["new"]
        if (person := desk.find(old)) and not desk.find(new) and not desk.is_editor(old):
            desk.office.store.club.move(old, new)
            desk.files.put(person.model_copy(update={"address": new, "seed": new_seed(), "signs": False}))
