"""Starts a private game against bots for whoever asks, within the operator's rations.

Anybody can forge the letter. So without proof the game is only offered: it costs one mail from the unproven
pool. It takes no place, and no bot thinks, until a proven letter comes, as any reply to that mail is.
"""

import hashlib
import re
import secrets

from pbmserver.config.policy import GameConfig, check_game, seat_named
from pbmserver.config.schedule import DAY
from pbmserver.core.context import Context
from pbmserver.core.game import endings
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.setup import forming, reconfigure
from pbmserver.mailboxes import mailbox
from pbmserver.store.games import PRACTICE

STARTS_PER_DAY = 3
"""For one address, and on average for each of the server's places."""
OFFER_STANDS = 2 * DAY
SPARE_OFFERS = 100
"""How many games, with the offered ones, there may be beyond the places. Then the oldest offer ends."""
PACE = "7d"
YEARS = 30
_META_KEY = "practice games started"


def _config(context: Context) -> GameConfig:
    """The game has the default rules and no GM. The server's address only fills the key."""
    table = {"gm": context.server.address, "bots": True, "player_count": 1, "grace": "0h", "reminders": []}
    kinds = check_game(table, str).policy.paces
    opening = (context.now + OFFER_STANDS).replace(microsecond=0)
    return check_game(table | dict.fromkeys(kinds, PACE) | {"first_deadline": opening}, str)


def is_seat(context: Context, word: str) -> bool:
    return seat_named(word, _config(context).setup.seats) is not None


def start(context: Context, sender: str, word: str, *, proven: bool) -> GameSession | Phrase | None:
    """Return the new game or a refusal, or None if the budget has no room to answer."""
    if not context.server.practice_games:
        return Phrase("practice.not_offered")
    if not proven and not context.would_post(Envelope(sender, Rank.UNPROVEN, stranger=True)):
        return None
    config = _config(context)
    seat = seat_named(word, config.setup.seats)
    if word and seat is None:
        return Phrase("practice.no_such_seat", seats=[each.name for each in config.setup.seats])
    live = _live(context)
    own = next((session for session in live if session.game.member(sender)), None)
    if own and own.game.practice == "accepted":
        return Phrase("practice.one_at_a_time", game=own.game.name)
    if refusal := _ration(context, live, sender, proven=proven):
        return refusal
    if displaced := own or _oldest_offer_if_crowded(context, live):
        endings.close(displaced, "terminated", [])
        displaced.save()
    session = reconfigure.create(context, _free_name(context), config)
    game = session.game
    game.practice, game.members = "accepted" if proven else "offered", []
    player = game.admit(sender)
    player.entrant, player.preference, player.signs = True, [[seat]] if seat else [], proven
    forming.start(session)
    game.policy = game.policy.model_copy(update={"last_year": session.turn.phase.year + YEARS - 1})
    session.save()
    return session


def accept(session: GameSession) -> Phrase | None:
    """Give an offered game a place, now that its player has written with proof, or say why there is none."""
    context, game = session.context, session.game
    if game.practice != "offered" or game.ending:
        return None
    if _ration(context, _live(context), game.members[0].address, proven=True):
        return Refusal("practice.no_place_left", deadline=session.turn.deadline)
    game.practice = "accepted"
    return None


def _free_name(context: Context) -> str:
    name = f"practice-{secrets.token_hex(3)}"
    return _free_name(context) if context.store.games.exists(name) else name


def _live(context: Context) -> list[GameSession]:
    names = context.store.games.names(PRACTICE)
    return [session for name in names if (session := GameSession.load(context, name))]


def _oldest_offer_if_crowded(context: Context, live: list[GameSession]) -> GameSession | None:
    if len(live) < context.server.practice_games + SPARE_OFFERS:
        return None
    offers = (session for session in live if session.game.practice == "offered")
    return min(offers, key=lambda session: session.turn.opened, default=None)


def _ration(context: Context, live: list[GameSession], sender: str, *, proven: bool) -> Phrase | None:
    """Count a start, or without proof an offer, or say why there is no room for it."""
    store, places, now = context.store, context.server.practice_games, context.now.timestamp()
    today = [entry for entry in store.meta(_META_KEY) or () if 0 <= now - entry["at"] < DAY.total_seconds()]
    # An offer may be a forger's doing, so it counts only against further offers to the same address.
    starts, offers = ([entry["who"] for entry in today if entry["proven"] is kind] for kind in (True, False))
    who = hashlib.sha256(re.sub(r"\+[^@]*", "", mailbox(sender)).encode()).hexdigest()[:16]
    if starts.count(who) >= STARTS_PER_DAY or (not proven and offers.count(who) >= STARTS_PER_DAY):
        return Phrase("practice.enough_today", most=STARTS_PER_DAY)
    taken = sum(session.game.practice == "accepted" for session in live)
    if taken >= places or len(starts) >= places * STARTS_PER_DAY:
        return Phrase("practice.full")
    store.set_meta(_META_KEY, [*today, {"at": now, "who": who, "proven": proven}])
    return None
