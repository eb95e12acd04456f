"""Calls: the lines that ask the server for dice, a table or cards, or that give the GM's verdict."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from pbmserver.games.referee import charts
from pbmserver.games.referee.state import ChartColumn, RefereeView
from pbmserver.games.referee.views import writer
from pbmserver.resources import GRAMMAR
from pbmserver.ruleset import GM, Problem

MAX_DRAW = 50
EVERYBODY = ("all", "everybody", "everyone")
_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_LEAD_IN = re.compile(r"(?i)^((please|then|and|now|also|i|we|i['’]ll|we['’]ll|will),? ){1,4}")
_CONDITION = re.compile(r"(?i)\b(if|unless|in case|provided|otherwise|only when)\b|\?$")
_SECOND_CALL = re.compile(
    r"(?i)([,;]| and| then) ((roll )?[0-9]*d[0-9]+\b|(roll|attack [0-9]|draw|play|discard))"
)
_BULLET = re.compile(r"(?:[-*•]|[0-9]{1,3}[.)]) +")


@dataclass(frozen=True)
class RollCall:
    dice: str
    modifier: int = 0
    table: str = ""
    column: ChartColumn | None = None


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


def number(token: object) -> int:
    return _NUMBERS.get(str(token).lower()) or int(re.sub(r"[ ,]", "", str(token)).replace("−", "-"))


def bare(line: str) -> list[str]:
    """Return a line without its bullet, and then without each label in turn, as in "North: Tobruk: ROLL"."""
    line = " ".join(line.split())
    parts = (line[found.end() :] if (found := _BULLET.match(line)) else line).split(": ", 2)
    return [": ".join(parts[first:]) for first in range(len(parts))]


def call(view: RefereeView, line: str) -> Call | Problem | None:
    """Return what a line asks for, or None if it is only prose."""
    for text in (_LEAD_IN.sub("", text) for text in bare(line)):
        if view["decks"] and text.lower().strip(".!") == "draw":
            return Problem(text, 'Write "DRAW 1 card" for a card, or "VOTE DRAW" to end the game.')
        tree = parsed(text)
        found = _from_tree(view, tree) if tree else _with_names(view, text)
        if found and not isinstance(found, str):
            found = _hedged(text.replace(found.card, "") if isinstance(found, CardCall) else text) or found
        if found:
            return Problem(line.strip(), found) if isinstance(found, str) else found
    return None


def _hedged(text: str) -> str | None:
    if _CONDITION.search(text):
        return "The server cannot judge a condition. Ask for it outright, or leave it out."
    return "Give each call a line of its own." if _SECOND_CALL.search(text) else None


def _from_tree(view: RefereeView, tree: Tree[Token]) -> Call | str | None:
    children: list[object] = [*tree.children, None]
    first, *rest = children
    modifier = sum(number(t) for t in rest if isinstance(t, Token) and t.type == "MODIFIER")
    if tree.data == "roll" and isinstance(first, Tree):
        (token,) = first.children
        is_notation = isinstance(token, Token) and token.type == "DICE"
        dice = charts.dice_of(str(token) if is_notation else f"{number(token or 1)}d6")
        limits = f"Roll from 1 to {charts.MAX_DICE} dice, of 2 to {charts.MAX_SIDES} sides."
        return RollCall(f"{dice[0]}d{dice[1]}", modifier) if dice else limits
    if tree.data == "lookup":
        return _lookup(view, str(first).lower(), modifier)
    if tree.data == "attack":
        return _attack(view, number(first), number(rest[0]), str(rest[2] or "").lower(), modifier)
    if tree.data in ("draw", "deal") and isinstance(first, Tree):
        return _deal(view, first, str(rest[0]) if tree.data == "deal" else None)
    if tree.data == "shuffle" and view["decks"] and view["seat"] == GM:
        deck = _deck(view, first)
        return ShuffleCall(deck) if deck in view["decks"] else _which("deck", view["decks"])
    return None


def _which(what: str, names: Collection[str]) -> str:
    return f"Name one {what}: {', '.join(names)}." if names else f"This game has no such {what}."


def _lookup(view: RefereeView, name: str, modifier: int) -> RollCall | str | None:
    if (table := view["tables"].get(name)) is None:
        return None
    if table["by"] == "odds":
        return f'That table goes by odds. Write it like "ATTACK 21 vs 4 on {name}".'
    column = charts.in_turn(table, view["turn"])
    return (
        RollCall(table["roll"], modifier, name, column)
        if column
        else "That table has no column for this turn."
    )


def _attack(view: RefereeView, attack: int, defence: int, name: str, modifier: int) -> RollCall | str | None:
    tables = {key: table for key, table in view["tables"].items() if table["by"] == "odds"}
    if not tables:
        return None
    name = name or (next(iter(tables)) if len(tables) == 1 else "")
    if name not in tables:
        return f'{_which("table of odds", tables)} Write it like "ATTACK 21 vs 4 on {min(tables)}".'
    column = charts.at_odds(tables[name], attack, defence) if attack else None
    if column is None:
        return f"The odds are below {tables[name]['columns'][0]['name']}, the table's worst column."
    return RollCall(tables[name]["roll"], modifier, name, column)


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
