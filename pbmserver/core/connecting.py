"""Briefs everybody when mail first leaves the trial folder, or the server's address changes."""

from pbmserver.config import Config, times
from pbmserver.core.context import Context
from pbmserver.core.faults import contained
from pbmserver.core.game import timetable
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import results, standbys
from pbmserver.core.setup import forming

_META_KEY = "how mail goes"


def _way(config: Config) -> dict[str, object]:
    return {"address": config.server.address.lower(), "real": config.send.maildir is None}


def _change(context: Context, config: Config) -> tuple[bool, bool]:
    """Say whether mail has begun to reach people, and whether our address is new.

    A database with no note of how mail went is new, or from an earlier release: nothing is known to differ.
    """
    now = _way(config)
    was = context.store.meta(_META_KEY) or now
    return bool(now["real"] and not was["real"]), was["address"] != now["address"]


def unbriefed(context: Context, config: Config) -> dict[str, str]:
    """Return the games to brief, with their status. Call it before the config starts any more games."""
    statuses = ("forming", "running", "paused") if any(_change(context, config)) else ()
    return {name: status for status in statuses for name in context.store.games.names(status)}


def brief_all(context: Context, config: Config, games: dict[str, str]) -> bool:
    """Brief these games and note how mail now goes. Say whether our address is new."""
    connected, moved = _change(context, config)
    for name, status in games.items():
        with contained(context, f"{name}: its members could not be briefed"):
            session = GameSession.load(context, name)
            # One that the config has just started has had its opening mail.
            if session and not session.game.ending and (status != "forming" or not session.game.turn):
                _brief(session, connected=connected)
                session.save()
    if context.store.meta(_META_KEY) != _way(config):
        context.store.set_meta(_META_KEY, _way(config))
    return moved


def _brief(session: GameSession, *, connected: bool) -> None:
    game, address = session.game, session.context.server.address
    mailer, turn = session.mailer, game.open_turn
    phrase = Phrase("recovery.connected" if connected else "recovery.new_address", address=address)
    if turn is None:
        if (places := forming.places_left(game)) > 0:
            mailer.tell(
                game.members, Phrase("config.forming", game=game.name, places=places, address=address)
            )
        return
    if connected:
        _forgive_silence(session)
    if not turn.draw:
        deadline = max(
            turn.deadline, timetable.full_time(game, turn.phase, session.now, timetable.ordered(turn))
        )
        timetable.set_deadline(game, turn, deadline, session.now)
        turn.changed = max(turn.changed, session.now)
    if game.pause:
        game.pause.since = session.now
    session.log("briefed", deadline=turn.deadline.isoformat())
    if connected and turn.number == 1:
        results.announce_start(session, mailer.audience)
    else:
        terms = [session.terms()] if connected else []
        results.brief(session, mailer.audience, phrase, *terms)
    for member in (member for member in game.members if member not in mailer.audience):
        if (name := game.called_for(member)) and (call := game.seats[name].call):
            call.until = session.now + times.length(game.policy.standby_time)
            is_held = bool(game.holder(name))
            offer = Phrase("seats.called", game=game.name, seat=name, until=call.until, is_held=is_held)
            mailer.tell([member], offer, results.listing(session))
        elif not connected:
            mailer.tell([member], phrase)


def _forgive_silence(session: GameSession) -> None:
    """Nobody who was sent no mail has missed a turn."""
    game = session.game
    for name, seat in game.seats.items():
        if seat.status in ("playing", "dropped"):
            seat.misses = 0
            standbys.reinstate(session, name)
    if game.pause and game.pause.by == "deserted" and not game.deserted:
        game.pause = None
