"""Whether a letter is for the club. In doubt it is a game's, whose orders must not go astray."""

import re
from collections.abc import Sequence

from pbmserver.club import entries, readers, script
from pbmserver.club.context import ClubContext
from pbmserver.club.records import Held
from pbmserver.club.script import Command
from pbmserver.config.club import TAG
from pbmserver.core.context import Context
from pbmserver.core.game import orders
from pbmserver.core.game.session import GameSession
from pbmserver.core.letters.incoming import Incoming

MAX_GAMES_TRIED = 5
MAX_TRIED = 3000
_GREETING = re.compile(r"(?i)(hi|hello|dear|good \w+|greetings)\b.{0,30}")
_SIGNON = re.compile(r"(?im)^[ \t]{0,20}sign ?on[ \t]{1,20}\S")


def answered(incoming: Incoming) -> str:
    """Return the reference of the mail that a letter replies to."""
    return incoming.letter.in_reply_to.strip("<>").partition("@")[0]


def is_ours(context: Context, incoming: Incoming) -> bool:
    letter, store = incoming.letter, context.store
    if incoming.game or _SIGNON.search(letter.text):
        return incoming.game == TAG
    if re.search(rf"(?i)\b{context.server.code}:{TAG} - |^{TAG}$|^unsubscribe {TAG}\b", letter.subject):
        return True
    if (about := store.outbox.about(answered(incoming)) or {}).keys() & {TAG, "game"}:
        return TAG in about
    words = re.findall(r"[a-z0-9][\w-]*", letter.subject.lower())[:40]
    if any(store.games.has_member(word, letter.sender) for word in words):
        return False
    lines = [line.strip() for line in letter.text[:MAX_TRIED].splitlines() if line.strip()]
    said = (line for line in lines if not _GREETING.fullmatch(line) or script.command(line))
    found = script.command(next(said, letter.subject))
    if found is None or not _only_ours(ClubContext(context), found, letter.sender):
        return False
    return not games_ordered_in(context, letter.sender, script.read(letter.text).chat)


def _only_ours(club: ClubContext, found: Command, sender: str) -> bool:
    """Tell the club's commands from the games' own, and from a player's chat."""
    games = club.context.store.games.of_member(sender, 1)
    if found.name == "help":
        return TAG in found.line.lower() or not games
    if found.name == "confirm":
        return club.records.get(Held, found.words) is not None
    if found.name == "subscribe" and club.state.zine:
        return True
    if found.name == "unsubscribe":
        person = club.find(sender)
        return bool(readers.leaver(club, found) or (not found.words and person and person.subscribed))
    if found.name in ("enter", "withdraw", "standings") and (found.words or games):
        return bool(entries.called(club, found.words))
    if found.name in ("new_key", "plain", "html", "preview"):
        return not games and club.find(sender) is not None
    if found.name in ("end", "games"):  # "GAME heron" names a game.
        return False
    return found.capitals or (found.plain and not any(games.values()))


def games_ordered_in(context: Context, sender: str, lines: Sequence[str]) -> list[str]:
    """Return the sender's games in which these lines would be orders."""
    text, found = "\n".join(lines).strip()[:MAX_TRIED], []
    for name, active in context.store.games.of_member(sender, MAX_GAMES_TRIED).items() if text else ():
        session = GameSession.load(context, name) if active else None
        if session and (member := session.game.member(sender)):
            readings = orders.trial(session, session.game.orders_for(member), text)
            found += [name] * any(reading.taken for reading in readings.values())
    return found
