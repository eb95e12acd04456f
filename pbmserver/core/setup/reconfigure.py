"""Applies a change in a game's settings, once."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from pbmserver.config.policy import BOT, KEYS, GameConfig, Policy, check_policy
from pbmserver.config.settings import SettingError
from pbmserver.core.context import Context
from pbmserver.core.game import teams, timetable
from pbmserver.core.game.record import Game
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import bots, deadlines, standbys
from pbmserver.core.setup import forming

FIXED_AT_START = ("rules", "player_count", "bots", "anonymous", "dice")
"""Players signed up on these terms, and names that have been shown cannot be hidden again."""
ROSTER_KEYS = ("gm", "deputies", "players", "teams", "observers", "standbys")


def digest(config: GameConfig) -> str:
    facts = json.dumps([config.written, config.setup.options], sort_keys=True) + config.files
    return hashlib.sha256(facts.encode()).hexdigest()[:32]


def create(context: Context, name: str, config: GameConfig) -> GameSession:
    game = Game(name=name, written=dict(config.written), policy=config.policy, setup=config.setup)
    session = GameSession(context, game)
    session.log("created", settings=config.written)
    _apply_roster(session, None)
    return session


def apply(context: Context, name: str, config: GameConfig) -> None:
    session = GameSession.load(context, name)
    if session is None:
        session = create(context, name, config)
        if (places := forming.places_left(session.game)) > 0:
            phrase = Phrase("config.forming", game=name, places=places, address=context.server.address)
            session.mailer.tell(session.mailer.audience, phrase)
    elif not session.game.config_digest:
        # This game was created by mail. A config entry of the same name must not give it to another GM.
        if config.policy.gm != session.game.policy.gm:
            raise SettingError(
                (f"games.{name}", "a game of this name was created by mail. Choose another name.")
            )
        _update(session, config)
    else:
        _update(session, config)
    session.game.config_digest, session.game.files_digest = digest(config), config.files
    forming.start_if_full(session)
    session.save()


def _changed(game: Game, new: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in {*game.written, *new} if game.written.get(key) != new.get(key))


def too_late(session: GameSession, new: Mapping[str, Any]) -> list[str]:
    """Return the changed keys that a game which has started cannot take."""
    free = {*KEYS, *session.rules.kinds} - set(FIXED_AT_START)
    return [key for key in _changed(session.game, new) if key not in free]


def _has_new_files(game: Game, config: GameConfig) -> bool:
    """Other options alone are no sign, as a new release may give those from the same files."""
    return game.files_digest not in ("", config.files) and config.setup.options != game.setup.options


def _update(session: GameSession, config: GameConfig) -> None:
    game = session.game
    new = dict(config.written)
    changed = _changed(game, new)
    if game.turn is None:
        game.setup = config.setup
    elif fixed := too_late(session, new):
        session.mailer.tell(game.masters, Phrase("config.too_late", keys=fixed))
        changed = [key for key in changed if key not in fixed]
        new = {k: v for k, v in new.items() if k not in fixed} | {
            k: v for k, v in game.written.items() if k in fixed
        }
    elif not changed and _has_new_files(game, config) and not game.ending:
        session.mailer.tell(game.masters, Phrase("config.file_changed"))
    overrides = {key: value for key, value in game.overrides.items() if key not in changed}
    try:
        policy = check_policy(new | overrides, game.setup)
    except SettingError as error:
        session.mailer.tell(game.masters, Phrase("config.clash", error=str(error)))
        return
    game.written, game.overrides = new, overrides
    adopt(session, policy, {key: new.get(key) for key in changed})


def adopt(session: GameSession, policy: Policy, changes: Mapping[str, Any]) -> None:
    """Put a checked policy in force, and tell the players what has changed."""
    game, old, turn = session.game, session.game.policy, session.game.open_turn
    was_planned = turn and timetable.planned(game, turn.phase, turn.number)
    game.policy = policy
    session.log("settings", changes=changes)
    if not game.ending:
        _apply_roster(session, old)
    public = {key: value for key, value in changes.items() if key not in (*ROSTER_KEYS, "first_deadline")}
    if turn is None:
        return
    if public:
        session.mailer.announce(
            Phrase("config.changed", changes={key: json.dumps(value) for key, value in public.items()}),
            session.terms(),
        )
    # New settings apply from now, so they cannot make the phase due at a time in the past.
    turn.changed = max(turn.changed, session.now)
    if {"grace", "reminders"} & changes.keys() and turn.stage == "open":
        timetable.set_deadline(game, turn, turn.deadline, session.now)
    planned = timetable.planned(game, turn.phase, turn.number)
    if planned and planned != was_planned and planned != turn.deadline:
        if planned > session.now:
            deadlines.move(session, planned, "config")
        else:
            session.mailer.tell(
                game.masters, Phrase("config.deadline_past", planned=planned, deadline=turn.deadline)
            )
    deadlines.count_votes(session)


def _apply_roster(session: GameSession, old: Policy | None) -> None:
    """Apply only the parts of the roster that changed in the config, so that changes by mail are kept."""
    game, new = session.game, session.game.policy
    for role, lists in (("gm", ("gm", "deputies")), ("observer", ("observers",)), ("standby", ("standbys",))):
        before, after = _addresses(old, lists), _addresses(new, lists)
        for address in dict.fromkeys([*before, *after]):
            if (address in before) != (address in after):
                setattr(game.admit(address), role, address in after)
                if role == "gm" and game.turn and address in after:
                    session.mailer.announce(Phrase("master.promoted", address=address))
    before_seats = old.players if old else {}
    moves: dict[str | None, list[str]] = {}
    for seat in game.setup.seats:
        if before_seats.get(seat.name) != new.players.get(seat.name):
            moves.setdefault(new.players.get(seat.name), []).append(seat.name)
    for newcomer, seats in moves.items():
        _reseat(session, seats, newcomer)
    teams.follow_config(session, old.teams if old else {})
    standbys.call_for_empty_seats(session)


def _addresses(policy: Policy | None, keys: tuple[str, ...]) -> list[str]:
    values = [getattr(policy, key) for key in keys] if policy else []
    return [address for value in values for address in ([value] if isinstance(value, str) else value)]


def _reseat(session: GameSession, seats: list[str], address: str | None) -> None:
    game = session.game
    if address and (out := [seat for seat in seats if seat in game.out]):
        session.mailer.tell(game.masters, Phrase("seats.not_reseated", seats=out))
        if not (seats := [seat for seat in seats if seat not in out]):
            return
    if game.turn is None:
        for holder in game.holders(seats):
            holder.seats = [seat for seat in holder.seats if seat not in seats]
        if address and address != BOT:
            member = game.admit(address)
            member.seats, member.entrant = member.seats + seats, False
    elif address == BOT:
        give_to_bot(session, seats)
    elif address:
        member = game.admit(address)
        if seats := [seat for seat in seats if seat not in member.seats]:
            standbys.hand_over(session, seats, member, "gm")
    # Deleting a player's line from the config does not remove them from a running game. EJECT does.


def give_to_bot(session: GameSession, seats: list[str]) -> None:
    told = standbys.unseat(session, seats, "bot")
    session.mailer.announce(Phrase("seats.bot_takes_over", seats=seats), but=told)
    for seat in seats:
        standbys.reinstate(session, seat)
        session.game.seats[seat].status = "bot"
    bots.move(session)
