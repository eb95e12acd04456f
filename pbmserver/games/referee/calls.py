"""Calls: the lines that ask the server for dice, a table or cards, or that give the GM's verdict."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from pbmserver.games.referee import first_version, prose, reports, rolls
from pbmserver.games.referee.first_version import number
from pbmserver.games.referee.rolls import RollCall
from pbmserver.games.referee.state import RefereeView
from pbmserver.games.referee.views import writer
from pbmserver.reading import free_text
from pbmserver.resources import GRAMMAR
from pbmserver.ruleset import GM, Problem

MAX_DRAW = 50
EVERYBODY = ("all", "everybody", "everyone")
_VERB = re.compile(r"(?i)\b(draw|deal|plays?|discards?|gives?|(re)?shuffle)\b")
_CARD_TALK = re.compile(r"(?i)(draw|deal|play|discard|shuffle)\b")
_CARDS = re.compile(r"(?i)\b(draw|deal|play|discard|give|shuffle)\w* .*\b(cards?|deck)\b")
_SECOND_CALL = re.compile(
    r"(?i)([,;]| and| then) ((roll )?[0-9]*d[0-9]+\b|(roll|attack [0-9]|draw|play|discard))"
)
_CARD_CALL_TOO = re.compile(r"(?i)([,;]| and| then) (draw|play|discard)\b|^(draw|play|discard)\b")
_DASH = re.compile(r"[‐‑‒－]|(?<=[0-9])—(?=[0-9])")
_BULLET = re.compile(r"(?:[-*•]|[0-9]{1,3}[.)]) +")


@dataclass(frozen=True)
class DealCall:
    deck: str
    count: int
    seats: tuple[str, ...]


@dataclass(frozen=True)
class CardCall:
    """Playing, discarding or giving away a card."""

    how: str
    card: str
    to: str = ""


@dataclass(frozen=True)
class ShuffleCall:
    deck: str


@dataclass(frozen=True)
class VerdictCall:
    how: str
    seats: tuple[str, ...]


Call = RollCall | DealCall | CardCall | ShuffleCall | VerdictCall


@cache
def _parser() -> Lark:
    return Lark((GRAMMAR / "referee.lark").read_text("utf-8"), parser="lalr")


def parsed(line: str) -> Tree[Token] | None:
    try:
        return _parser().parse(" ".join(line.split()).rstrip(".!"))
    except UnexpectedInput:
        return None


def bare(line: str) -> list[str]:
    """Return a line without its bullet, and then without each label in turn, as in "North: Tobruk: ROLL"."""
    line = _DASH.sub("-", " ".join(line.split()))
    parts = (line[found.end() :] if (found := _BULLET.match(line)) else line).split(": ", 2)
    return [": ".join(parts[first:]) for first in range(len(parts))]


def call(view: RefereeView, line: str) -> Call | Problem | None:
    """Return what a line asks for, or None if it is only prose."""
    is_old = view["version"] == 1
    texts = [first_version.LEAD_IN.sub("", text) if is_old else _from_verb(text) for text in bare(line)]
    for text in texts:
        if view["decks"] and text.lower().strip(".!") == "draw":
            return Problem(text, 'Write "DRAW 1 card" for a card, or "VOTE DRAW" to end the game.')
        tree = parsed(text)
        found = _from_tree(view, tree) if tree else _with_names(view, text)
        if found and not isinstance(found, str) and not is_old:
            found = _hedged(line, text, found) or found
        if found:
            return Problem(line.strip(), found) if isinstance(found, str) else found
    found = None if is_old else rolls.roll(view, bare(line)[0].rstrip(".!"))
    if isinstance(found, RollCall) and view["decks"] and _CARD_CALL_TOO.search(line):
        found = rolls.TWO_CALLS
    return Problem(line.strip(), found) if isinstance(found, str) else found


def looks_like_one(view: RefereeView, line: str) -> bool:
    texts = bare(line)
    if re.fullmatch(r"(?i)[a-z]+(?::| phase:?)", texts[0]) and not rolls.looks_like_one(texts[0]):
        return False  # A heading, such as "Combat:" or "Supply phase".
    of_cards = view["decks"] and (
        _CARDS.search(line) or any(_CARD_TALK.match(_from_verb(text)) for text in texts)
    )
    # After a result, only the rest of the line can ask for a roll.
    result = reports.stated(view["tables"].values(), texts[0])
    is_report = result and rolls.asks_for_none(texts[0][: result.start()])
    rest = texts[0][result.end() :] if result and is_report else texts[0]
    of_odds = rolls.speaks_of_odds(rest) and any(it["by"] == "odds" for it in view["tables"].values())
    return bool(of_cards) or of_odds or rolls.looks_like_one(rest) or _names_a_table_or_deck(view, rest)


def _names_a_table_or_deck(view: RefereeView, text: str) -> bool:
    """A table may share its name with counters, as in "Supply 2 to W-6", or a state: "out of supply"."""
    stems = (re.escape(name.removesuffix("s")) for name in (*view["tables"], *view["decks"]))
    names = "|".join(re.sub("(y|ie)$", "(?:y|ie)", stem) for stem in stems)
    named = re.compile(rf"(?i)(?<!\bout of )(?<!\bin )(?<!\bno )(?<!\bafter )\b(?:{names or '(?!)'})s?\b")
    counter = re.compile(rf"(?i)\b(?:{names}) (?:units?|#?[0-9]+) (?:is|are|was|were)\b")
    return any(
        named.search(counter.sub("", sentence)) and not prose.is_move(sentence)
        for sentence in re.split(r"(?<=[.!?;]) ", text)
    )


def how_to_write(view: RefereeView, line: str) -> str:
    """Return examples for a line that was not read as a call, with its own odds if it has any."""
    odds = rolls.stated_odds(view, bare(line)[0])
    return f'"ATTACK at {odds}"' if odds else examples(view)


def examples(view: RefereeView, *, now: bool = False) -> str:
    tables = [
        f"ATTACK 21 vs 4 on {n}" if t["by"] == "odds" else f"ROLL {n}" for n, t in view["tables"].items()
    ]
    lines = ["ROLL 2d6+1 for Tobruk", *tables[:4], *(f"DRAW 1 from {deck}" for deck in [*view["decks"]][:1])]
    return " or ".join(f'"{line.replace(" ", " NOW ", 1) if now else line}"' for line in lines)


def _from_verb(text: str) -> str:
    verb = _VERB.search(text)
    return text[verb.start() :] if verb and free_text.leads_in(text[: verb.start()]) else text


def _hedged(line: str, text: str, found: Call) -> str | None:
    if isinstance(found, CardCall):
        line, text = (re.sub(f"(?i){re.escape(found.card)}", "", each) for each in (line, text))
    if prose.corrects(text):
        return rolls.TAKEN_BACK
    if free_text.is_conditional(line):
        return rolls.CONDITIONAL
    return rolls.TWO_CALLS if _SECOND_CALL.search(text) else None


def _from_tree(view: RefereeView, tree: Tree[Token]) -> Call | str | None:
    first, *rest = [*tree.children, None]
    if tree.data in ("draw", "deal") and isinstance(first, Tree):
        return _deal(view, first, str(rest[0]) if tree.data == "deal" else None)
    if tree.data == "shuffle" and view["decks"] and view["seat"] == GM:
        deck = _deck(view, first)
        return ShuffleCall(deck) if deck in view["decks"] else _which("deck", view["decks"])
    return first_version.roll(view, tree) if view["version"] == 1 else None


def _which(what: str, names: Collection[str]) -> str:
    return f"Name one {what}: {', '.join(names)}." if names else f"This game has no such {what}."


def _deck(view: RefereeView, name: object) -> str:
    if name is None:
        return next(iter(view["decks"])) if len(view["decks"]) == 1 else ""
    word = str(name).lower()
    return f"{word}s" if word not in view["decks"] and f"{word}s" in view["decks"] else word


def _deal(view: RefereeView, cards: Tree[Token], to: str | None) -> DealCall | str | None:
    count, name, source = cards.children
    deck = _deck(view, source or name)
    if not view["decks"] or (name and deck not in view["decks"] and not count):
        return None
    if (to is not None) != (view["seat"] == GM):
        return 'Write it like "DEAL 2 to all".' if to is None else 'Only the GM deals. Write "DRAW 2 cards".'
    if deck not in view["decks"]:
        return f'{_which("deck", view["decks"])} Write it like "2 cards from {min(view["decks"])}".'
    if not 0 < number(count or 1) <= MAX_DRAW:
        return f"Take from 1 to {MAX_DRAW} cards."
    seats = (writer(view),) if to is None else seats_in(view, re.sub(r"(?i)^(each )?to ", "", to))
    return DealCall(deck, number(count or 1), seats) if seats else _which("seat or more", view["seats"])


def seats_in(view: RefereeView, text: str) -> tuple[str, ...]:
    """Return the seats that a list names, or none if it names anything else."""
    known = {seat.casefold(): seat for seat in view["seats"]}
    text = text.strip(" .!").casefold()
    if text in EVERYBODY:
        return tuple(seat for seat in view["seats"] if seat not in view["out"])
    words = [text] if text in known else re.split(r" *(?:, *and |,| and | & ) *", text)
    named = [known.get(word) or known.get(word.removeprefix("the ")) for word in words]
    return tuple(dict.fromkeys(seat for seat in named if seat)) if all(named) else ()


def _with_names(view: RefereeView, text: str) -> Call | str | None:
    """Read the lines that name cards or seats, whose names only the game knows."""
    verb, rest = (re.split(r":? ", text, maxsplit=1) + [""])[:2]  # noqa: RUF005
    how = verb.lower().removesuffix("s")
    if view["seat"] == GM and how in ("winner", "out"):
        seats = seats_in(view, rest)
        if seats:
            return VerdictCall(how, seats)
        return _which("seat or more", view["seats"]) if verb.isupper() else None
    if view["seat"] == GM or how not in ("play", "discard", "give") or not view["decks"]:
        return None
    cards = sorted({card for deck in view["decks"].values() for card in deck}, key=lambda c: (-len(c), c))
    for card in cards:
        found = re.match(rf"(?i)(?:(?:an?|the|my) )?[\"“]?{re.escape(card)}[\"”]?(?!\w)(?: card)?(.*)", rest)
        if found and how != "give":
            return CardCall(how, card)
        if found:
            seats = seats_in(view, re.sub(r"(?i)^ to ", "", found[1]))
            fair = len(seats) == 1 and seats != (view["seat"],)
            return (
                CardCall(how, card, seats[0]) if fair else f'Write it like "GIVE {card} to" one other seat.'
            )
    return "No card has that name." if verb.isupper() else None
