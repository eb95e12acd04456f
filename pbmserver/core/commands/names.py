"""Lists of seats as players write them: "Turkey, Russia" or the judges' "TR"."""

import re

from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase, Refusal

MASTER = "the GM"
OBSERVERS = "the observers"
TEAM = "the team"
_OTHERS = {
    "team": TEAM,
    "m": MASTER,
    "gm": MASTER,
    "master": MASTER,
    "o": OBSERVERS,
    "observer": OBSERVERS,
    "observers": OBSERVERS,
}


def seats(session: GameSession, text: str, *, others: bool = False) -> list[str] | Phrase:
    """Return the seats named, in order. With `others`, the GM and the observers may be among them."""

    def one(word: str) -> str | None:
        return session.seat(word) or (_OTHERS.get(word.lower()) if others else None)

    words = [
        word
        for word in re.split(r"[\s,;&/]+", text)
        if word and word.lower() not in ("and", "the", "then", "my", "our")
    ]
    alone = len(words) == 1
    found: list[str] = []
    while words:
        size = next((size for size in (3, 2, 1) if len(words) >= size and one(" ".join(words[:size]))), 0)
        word = " ".join(words[: size or 1])
        del words[: size or 1]
        letters = [one(letter) or "" for letter in word]
        short = [seat.name for seat in session.game.setup.seats if seat.name.lower().startswith(word.lower())]
        # Without these guards "I agree" would be a list of powers.
        initials = all(letters) and len(set(letters)) == len(letters) and (alone or word.isupper())
        if size:
            found.append(one(word) or "")
        elif initials and short and (len(word) > 2 or not word.isupper()):
            return Refusal("letters.name_or_initials", word=word, name=short[0], initials=letters)
        elif initials:
            found += letters
        elif len(short) == 1 and len(word) > 2:
            found += short
        else:
            return unknown(session, word)
    return list(dict.fromkeys(found)) or unknown(session, text)


def unknown(session: GameSession, word: str) -> Phrase:
    return Refusal("letters.no_such_seat", word=word, seats=[seat.name for seat in session.game.setup.seats])
