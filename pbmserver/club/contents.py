"""Collects the game reports for an issue of the zine, using only what an observer may see."""

import logging
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial

from pbmserver.club import games, ratings, standings
from pbmserver.club.context import ClubContext, mention
from pbmserver.club.corrections import Printed, result_of
from pbmserver.club.records import Fixture, Issue, Tournament
from pbmserver.config.club import ZineSettings
from pbmserver.core.commands.names import MASTER
from pbmserver.core.game import endings, pictures
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify import templates
from pbmserver.core.notify.templates import Phrase, when
from pbmserver.core.phases import results
from pbmserver.core.setup import entries, forming
from pbmserver.ruleset import Json
from pbmserver.store import StoreTrouble

log = logging.getLogger(__name__)

MAX_REPORTS = 12
"""Games that are reported in full, with a map. More would make a mail that providers refuse."""
MAX_TEXT = 5000
MAX_RATED = 20
MAX_SEATS_NAMED = 40


def gather(club: ClubContext, zine: ZineSettings, day: date) -> Json:
    # An event with the last issue's exact timestamp may or may not have been in it, so look back a little.
    store, since = club.context.store, (club.state.since or club.now) - timedelta(milliseconds=1)
    last = club.records.get(Issue, club.state.reported)
    known = last.content if last else {"finished": []}
    live = [name for status in ("forming", "running", "paused") for name in store.games.names(status)]
    changed = {name for kind in ("ended", "public") for name in store.games.logged_after(kind, since)}
    changed = {name for name in changed if not store.games.is_practice(name)}
    names = sorted({*live, *changed}, key=lambda name: (store.club.get(Fixture.kind, name) is not None, name))
    found: dict[str, list[Json]] = {"openings": [], "standbys": [], "running": [], "finished": []}
    printed = Printed(club)
    for name in names:
        _skip_on_error(name, partial(_add_game, club, name, since, known, found))
        _skip_on_error(name, partial(printed.check_game, name))
    tournaments = [
        standings.view(club, tournament)
        for tournament in club.records.all(Tournament)
        if printed.needs_standings(tournament, since)
    ]
    for shown in tournaments:
        printed.check_champion(shown)
    meets = [meet for meet in sorted(zine.meets, key=lambda meet: meet.day) if meet.day >= day]
    return found | {
        "meets": [{"name": m.name, "day": templates.day(m.day), "place": m.place} for m in meets],
        "tournaments": tournaments,
        "corrections": printed.corrections,
        "ratings": ratings.lists(club, MAX_RATED),
    }


def _skip_on_error(name: str, report: Callable[[], None]) -> None:
    try:
        report()
    except StoreTrouble:
        raise
    except Exception:
        log.exception("%s: it could not be reported, so the issue goes without it", name)


def _add_game(
    club: ClubContext, name: str, since: datetime, known: Json, found: dict[str, list[Json]]
) -> None:
    session = GameSession.load(club.context, name)
    assert session is not None
    game, turn = session.game, session.game.open_turn
    card = {
        "name": name,
        "rules": game.policy.rules,
        "variant": game.setup.variant,
        "comment": club.censor(game.policy.comment),
        "phase": turn and club.censor(turn.phase.title),
        "deadline": when(turn.deadline, [game.policy.zone]) if turn and not game.pause else None,
        "waiting": turn is not None and (turn.stage != "open" or turn.deadline < club.now),
    }
    if game.status == "forming" or entries.are_open(game):
        found["openings"].append(card | {"places": None if turn else forming.places_left(game)})
    if game.turn is None:
        return
    in_full = sum(bool(one["in_full"]) for one in (*found["running"], *found["finished"])) < MAX_REPORTS
    # A tournament starts many games at once, and their opening maps are all the same.
    in_full &= game.last_played is not None or not (game.ending or club.records.get(Fixture, name))
    if game.ending is None:
        seats = [seat for seat in game.survivors if game.seats[seat].status in ("vacant", "dropped")]
        if seats and not game.setup.open and not club.records.get(Fixture, name):
            found["standbys"].append(card | {"seats": seats})
        found["running"].append(card | _report(club, session, in_full))
        return
    old = next((old for old in known["finished"] if old["name"] == name), None)
    fresh = game.ending.at > since and not (old and old["ended"] == game.ending.at.isoformat())
    said = [one for one in _statements(club, session, since) if not old or one not in old["statements"]]
    if fresh or said:
        ending = result_of(club, session) | {"statements": said}
        # A game with neither a phase played nor a winner gets one line.
        has_record = fresh and (game.last_played is not None or ending["winners"])
        record = _final_record(club, session) if has_record else {"years": [], "seats": [], "heading": ""}
        found["finished"].append(card | _report(club, session, in_full and fresh) | ending | record)


def _printable(club: ClubContext, text: str) -> str:
    text = str(club.censor(str(text))).strip("\n")
    if len(text) <= MAX_TEXT:
        return text
    kept = text[:MAX_TEXT].rpartition("\n")[0] or text[:MAX_TEXT]
    return f"{kept}\n\n{club.words(Phrase('zine.cut'))}"


def _report(club: ClubContext, session: GameSession, in_full: bool) -> Json:
    entry, game = session.last_played(), session.game
    strength = session.rules.standings(session.state()) if session.rules.chart else {}
    report: Json = {"in_full": in_full, "played": None, "results": "", "position": "", "figures": []}
    report["strength"] = [[seat, strength[seat]] for seat in game.survivors if seat in strength]
    if not in_full:
        return report
    played = results.Played.logged(entry) if entry else None
    events = results.visible(played.events, ()) if played else []
    if played:
        report["played"] = club.censor(played.turn.phase.title)
        report["results"] = _printable(club, session.mailer.report("events", events=events))
    # After a GM's correction, the arrows of the last phase would not fit the position.
    arrows = events if entry and entry.data["after"] == game.snapshot else []
    report["figures"] = pictures.describe(session, report["played"] or session.turn.phase.title, None, arrows)
    if not report["figures"]:
        report["position"] = _printable(club, results.listing(session))
    return report


def _final_record(club: ClubContext, session: GameSession) -> Json:
    """Return a finished game's players and chart. A contest's entrants are not listed."""
    game = session.game
    chart = endings.chart(session) if session.rules.chart else {}
    played = [(name, seat) for name, seat in game.seats.items() if seat.status != "unplayed"]
    seats = [
        {
            "seat": name,
            "players": [mention(games.number_of(club, held.address)) for held in seat.holders]
            + ([mention(None)] if seat.status == "bot" else []),
            "chart": [strength.get(name, 0) for strength in chart.values()],
        }
        for name, seat in ([] if game.setup.open else played[:MAX_SEATS_NAMED])
    ]
    return {"years": list(chart), "seats": seats, "heading": session.rules.chart}


def _statements(club: ClubContext, session: GameSession, since: datetime) -> list[Json]:
    """Return what the players and the GM have broadcast since the end. Observers' press is left out."""
    game = session.game
    assert game.ending is not None
    signatures = {"/".join(member.seats) for member in game.members if member.seats} | {MASTER}
    latest = {
        entry.data["by"]: entry.data["text"].partition("\n\n")[2]
        for entry in session.entries("public")
        if entry.at >= game.ending.at and entry.at > since and entry.data.get("by") in signatures
    }
    return [{"by": by, "text": _printable(club, text)} for by, text in list(latest.items())[:MAX_SEATS_NAMED]]
