"""Which game a letter is for, and whom its SIGNON line says it is from."""

import re
from dataclasses import replace
from typing import Any

from pbmserver.core.commands import creating
from pbmserver.core.context import Context
from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import keys
from pbmserver.core.identity.proof import SignOn
from pbmserver.core.letters import other_address
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.store import Store

CLUB = "club"
"""The same as `config.club.TAG`, whose module a server with no club does not load."""
MAX_CHOICES = 30
JOINING = ("join", "observe", "standby", "takeover")
_NAMING = ("signon", *JOINING, "resign", "leave")
_ASKING = ("list", "status", "summary", "history", "map", "whogame", "moves", "sheet")
_UNSUBSCRIBE = re.compile(r"\bunsubscribe ([\w-]+) ([0-9a-f]{16})\b")
_SIGN_UP = {"?": "join", "%": "standby", "o": "observe"}


def split(word: str, store: Store, sender: str = "") -> tuple[str, str] | None:
    """Return the role and the game in "Fheron", "france@heron", "?heron" or "heron"."""
    role, _, game = word.lower().rpartition("@")
    exists = store.games.exists
    if word == "?":
        return next((("?", name) for name in store.games.names("forming", 1)), None)
    if not role and exists(game[1:]) and not store.games.has_member(game, sender):
        return game[0], game[1:]
    return (role, game) if exists(game) else None


def sign_on(script: GameScript, store: Store, sender: str) -> SignOn | Phrase | None:
    """Return what the letter's commands say about its game. A SIGNON that signs up becomes that command."""
    found = []
    misnamed = script.first("no_such_game")
    if misnamed and not (script.orders.strip() and store.games.of_member(sender, 1)):
        return Phrase("letters.no_such_game", name=misnamed.args[0])
    for index, command in enumerate(script.commands):
        if command.name in _NAMING and command.args[0]:
            word, password, *_ = [*command.args, ""]
            named = split(word, store, sender)
            if named is None and command.name == "takeover":
                continue  # "TAKEOVER France" names a seat.
            if named is None:
                return (
                    Phrase("letters.none_forming")
                    if word == "?"
                    else Phrase("letters.no_such_game", name=word)
                )
            role, game = named
            if command.name == "signon" and role in _SIGN_UP:
                script.commands[index] = replace(command, name=_SIGN_UP[role])
            proves = script.commands[index].name in ("signon", "resign")
            found.append(SignOn(game, role, password) if proves else SignOn(game))
    if len({each.game for each in found}) > 1 or len({each.role for each in found if each.role}) > 1:
        return Phrase("letters.one_signon")
    return max(found, key=lambda each: (bool(each.password), bool(each.role)), default=None)


def signs_on_to_club(script: GameScript) -> bool:
    return any(c.name == "signon" and c.args[0].lower() == CLUB for c in script.commands)


def sign_on_for(
    session: GameSession, script: GameScript, named: SignOn | Phrase | None, sender: str
) -> SignOn | None:
    """Return the letter's SIGNON, if it is one for this game.

    njudge has no TAKEOVER: a standby who is called signs on for the seat. That SIGNON becomes a TAKEOVER.
    """
    game = session.game
    if not isinstance(named, SignOn) or named.game != game.name:
        return None
    member = game.member(sender)
    if member and (seat := game.called_for(member)) and seat == session.seat(named.role):
        script.commands = [replace(c, name="takeover") if c.name == "signon" else c for c in script.commands]
        return None
    return named


def unsubscriber(context: Context, subject: str) -> tuple[GameSession, Member] | None:
    """Return the game and the observer whose List-Unsubscribe link made this subject."""
    link = _UNSUBSCRIBE.search(subject.lower())
    if link is None or (session := GameSession.load(context, link[1])) is None:
        return None
    observers = (member for member in session.game.members if member.observer)
    return next(((session, member) for member in observers if keys.leaving_code(member) == link[2]), None)


def find_game(
    incoming: Incoming,
    script: GameScript,
    named: SignOn | Phrase | None,
    thread: dict[str, Any],
    store: Store,
) -> str | Phrase:
    """Return the name of the letter's game, or why there is none. `named` is the result of `sign_on`."""
    if command := script.first("create"):
        return creating.name_in(command)
    if named:
        return named.game if isinstance(named, SignOn) else named
    return _infer_game(incoming, script, thread, store)


def _looks_around(script: GameScript) -> bool:
    """Say whether a letter asks what the server offers, or about a game that it names."""
    asks = any(c.name in _ASKING and c.args[0] for c in script.commands)
    return asks or script.first(*JOINING, "list", "help") is not None


def _practice_game(script: GameScript, store: Store, sender: str, *, has_games: bool) -> str | None:
    """Return the sender's practice game, for a letter that names no game and can be for no other."""
    if _looks_around(script) or (has_games and not (script.first("hint") and script.alone)):
        return None
    return next(
        (name for name, live in store.games.of_member(sender, 1, practice=True).items() if live), None
    )


def _infer_game(incoming: Incoming, script: GameScript, thread: dict[str, Any], store: Store) -> str | Phrase:
    """Find the game of a letter that has no SIGNON line."""
    sender = incoming.letter.sender
    if (claimed := other_address.claimed(script)) and not store.games.of_member(sender, 1):
        sender = claimed
    if incoming.game:
        known = store.games.exists(incoming.game)
        return incoming.game if known else Phrase("letters.no_such_game", name=incoming.game)
    words = dict.fromkeys(re.findall(r"[a-z0-9][\w-]*", incoming.letter.subject.lower())[:40])
    named: list[str] = [word for word in words if store.games.exists(word)]
    own = [name for name in named if store.games.has_member(name, sender)]
    if len(own or named) == 1:
        return (own or named)[0]
    if thread.get("game") and (not named or thread["game"] in named):
        return str(thread["game"])
    games = store.games.of_member(sender, MAX_CHOICES)
    if (practice := _practice_game(script, store, sender, has_games=bool(games))) and not named:
        return practice
    if not (any(games.values()) or _looks_around(script)):
        games = dict.fromkeys(store.games.left_by(sender, MAX_CHOICES), False) or games
    choices = own or [name for name, active in games.items() if active] or list(games)
    if len(choices) == 1 and not named:
        return choices[0]
    asked = [c.args[0].lower() for c in script.commands if c.name in _ASKING and c.args[0]]
    # A question about a game does not say which game any orders beside it are for.
    only_asks = not script.orders.strip() and all(
        c.name in (*_ASKING, "orders", "help", "rules") for c in script.commands
    )
    if asked and store.games.exists(asked[0]) and (only_asks or not games):
        return asked[0]
    if not games and script.first(*JOINING) and len(forming := store.games.names("forming", 2)) == 1:
        return forming[0]
    return (
        Phrase("letters.which_game", games=choices) if games else Phrase("letters.stranger", address=sender)
    )
