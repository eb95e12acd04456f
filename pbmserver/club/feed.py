"""How the club hears of the games: it reads their log, a little behind them."""

from datetime import datetime

from pbmserver.club import ratings
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Fixture, News, Tournament
from pbmserver.club.tournaments import Director
from pbmserver.core.context import Context
from pbmserver.core.game.record import new_seed
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase

ENTRIES_A_COMMIT = 200
_MARK = "log read by the club"
_ENDINGS = ("ended", "rolled_back", "resumed")
_KINDS = (*_ENDINGS, "played", "vacated", "called", "moved")


def unread_since(context: Context) -> datetime | None:
    entries = context.store.games.logged_since(context.store.meta(_MARK) or 0, _KINDS, 1)
    return entries[0].at if entries else None


def due(context: Context) -> datetime | None:
    unread, first = unread_since(context), context.store.club.first_due()
    return min(filter(None, (unread, first and first[0])), default=None)


def read_on(club: ClubContext) -> None:
    """Only note which games to look at, so that one which fails holds up no other."""
    store = club.context.store
    entries = store.games.logged_since(store.meta(_MARK) or 0, _KINDS, ENTRIES_A_COMMIT)
    for entry in entries:
        if entry.kind in (*_ENDINGS, "moved") or store.club.get(Fixture.kind, entry.game):
            news = club.records.get(News, entry.game) or News(game=entry.game, at=entry.at)
            news.moves += [entry.at] * (entry.kind == "moved")
            club.records.put(news)
    store.set_meta(_MARK, entries[-1].id)


def pass_over(context: Context) -> None:
    """Skip an entry that cannot be read. The game's next one brings the club up to date with it."""
    for entry in context.store.games.logged_since(context.store.meta(_MARK) or 0, _KINDS, 1):
        context.store.set_meta(_MARK, entry.id)


def look_at(club: ClubContext, name: str) -> None:
    session, news = GameSession.load(club.context, name), club.records.get(News, name)
    assert session is not None, "games are never deleted"
    if news:
        club.records.delete(news)
        _follow_moves(club, session, news.moves)
    bout = None
    if fixture := club.records.get(Fixture, name):
        tournament = club.records.get(Tournament, fixture.tournament)
        assert tournament is not None, "nor are tournaments"
        if not fixture.counted:
            Director(club, tournament).look_at(fixture, session)
        elif not session.game.ending and not fixture.reopened:
            phrase = Phrase("tournaments.reopened", title=tournament.terms.title, game=name)
            club.tell(tournament.terms.gm, phrase)
            club.records.put(fixture.model_copy(update={"reopened": True}))
        bout = Director(club, tournament).bout(name)
    ratings.note(club, session, bout)


def _follow_moves(club: ClubContext, session: GameSession, moments: list[datetime]) -> None:
    """Follow a player who has changed address, unless that game lets anybody speak for them."""
    if not moments or (session.game.policy.identity == "sender" and not club.state.trusts_sender):
        return
    for entry in (entry for entry in session.entries("moved") if entry.at in moments):
        old, new = entry.data["old"], entry.data["new"]
        if (person := club.find(old)) and not club.find(new) and not club.is_editor(old):
            club.context.store.club.move(old, new)
            club.records.put(person.model_copy(update={"address": new, "seed": new_seed(), "signs": False}))
