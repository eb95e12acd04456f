"""Finds the games that an ad asks for in its own words. In doubt, a game that is named is asked for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pbmserver import rulesets
from pbmserver.club.context import ClubContext
from pbmserver.club.games import CONTESTS
from pbmserver.club.records import Piece, Tournament
from pbmserver.core.game.session import GameSession

MAX_GAMES_READ = 100
_NOT_NAMES = {"referee", "league", *CONTESTS, "standard", "any", "anything", "all", "either", "both"}
_NOT_NAMES |= {"game", "games", "any game", "other", "others", "more", "etc", "similar", "refereed game"}

# These patterns read a text in which each game's name has become its number in angle brackets.
_GAME = re.compile(r"<(\d+)>")
_LIST = r"(?P<games><\d+>(?:(?:[ ,/&]|\b(?:or|and|nor)\b)+<\d+>)*)"
_AGAINST = (
    r"no|not|neither|except(?: for)?|(?:any|every|all\b|whatever)\w*(?: \w+){0,3},? but|(?:other|rather) than"
    r"|instead of|apart from|(?:tired|sick) of|hate|(?:not|\w+n'?t) (?:play|want|like)|not interested in"
)
# A refusal stands right beside the names, and ends its clause: "no Diplomacy experience" is none.
_REFUSALS = (
    re.compile(
        rf"\b(?:{_AGAINST}):? {_LIST}(?: (?:please|thanks|for me|again))? ?(?=[.,;!)\n]|$| - | but\b)"
    ),
    re.compile(r"(?P<games><\d+>)(?: is(?: not|n't) (?:for me|my thing)|[?,:] no thank)"),
)
# These turn a refusal round: "never tired of hex", "I don't play hex, but would love to".
_NEGATED = re.compile(r"\b(?:no|not|never|why|\w+n't)\b[^.,;:!?\n<]*$")
_SECOND_THOUGHT = re.compile(r"[, -]*(?:but|yet|though)\b[^.;!?\n<]*(?:[.;!?\n]|$)")
_PREFERENCE = re.compile(r"(\bprefer <\d+>) (?:to|over)\b")
_EXCEPTION = re.compile(r"^(?:(?:any|every|all\b).* )?(?:but|except|other than|apart from) ")


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+", name.casefold())
    return words[1:] if words[:1] == ["the"] else words


def key(name: str) -> str:
    """Return what is the same in all spellings of a game's name."""
    return "".join(_words(name))


def _listed(ad: Piece) -> list[str]:
    """Return the games of an ad's GAMES line, up to any "anything but"."""
    ends = (index for index, name in enumerate(ad.games) if _EXCEPTION.search(name.lower()))
    return ad.games[: next(ends, len(ad.games))]


def known(club: ClubContext, ads: Iterable[Piece]) -> list[str]:
    """Return the games that are played here, and those that these ads list."""
    tables = [club.state.games, *(tournament.games for tournament in club.records.all(Tournament))]
    titles = [pattern.setup.variant for table in tables for pattern in table.values()]
    for status in ("forming", "running"):
        for name in club.context.store.games.names(status, MAX_GAMES_READ):
            session = GameSession.load(club.context, name)
            titles += [session.game.setup.variant] if session and not session.game.setup.open else []
    played = [*club.state.games, *(name.replace("-", " ").title() for name in rulesets.names()), *titles]
    names = [*played, *(name for ad in ads for name in _listed(ad))]
    fit = (name for name in names if _words(name) and " ".join(_words(name)) not in _NOT_NAMES)
    return list({key(name): name for name in reversed(list(fit))}.values())


class Named(NamedTuple):
    asked: list[str]
    refused: list[str]


def in_ad(ad: Piece, names: list[str]) -> Named:
    """Return the games that an ad lists, with those of `names` that its text asks for or turns down."""
    said = in_text(ad.text, names)
    asked = {key(name): name for name in [*_listed(ad), *said.asked]}
    return Named(list(asked.values()), [name for name in said.refused if key(name) not in asked])


def in_text(text: str, names: list[str]) -> Named:
    text = re.sub(r"(?<!\n)\n(?!\n)", " ", re.sub(r"[<>]", " ", text))
    bare = "".join(filter(str.isalnum, text.casefold()))
    present = sorted((name for name in names if key(name) in bare), key=len, reverse=True)
    for number, name in enumerate(present):
        words = r"[\W_]{0,3}".join(map(re.escape, _words(name)))
        # A name as short as "Go" is also an everyday word, so it needs its capital.
        words = f"(?=[^a-z])(?i:{words})" if len(key(name)) < 3 else f"(?i:(?:the )?{words})"
        text = re.sub(rf"(?<![\w@<-])(?<!\w\.){words}(?![\w@>]|[-.]\w)", f"<{number}>", text)
    text = _PREFERENCE.sub(r"\1, not", text.lower().replace("’", "'"))
    refusals = [
        range(*found.span("games"))
        for pattern in _REFUSALS
        for found in pattern.finditer(text)
        if not (_NEGATED.search(text[: found.start()]) or _SECOND_THOUGHT.match(text, found.end()))
    ]
    mentions = [
        (present[int(it[1])], any(it.start() in span for span in refusals)) for it in _GAME.finditer(text)
    ]
    asked = list(dict.fromkeys(name for name, is_refused in mentions if not is_refused))
    return Named(asked, list(dict.fromkeys(name for name, _ in mentions if name not in asked)))
