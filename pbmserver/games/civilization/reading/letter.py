"""A whole letter, with each of our own orders replaced by a placeholder that Diplomacy's reader can judge.

That reader knows when an order is negated, conditional, quoted, struck out, taken back or under another
power's name. So each of our phrases becomes the move of a placeholder army, and counts if that move is taken.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from pbmserver.games.civilization import calendar
from pbmserver.games.civilization.reading.phrases import VERBS, DecreePhrase, phrases
from pbmserver.games.civilization.reading.words import lexer
from pbmserver.games.civilization.world import EPOCH, MOVEMENT, RETREAT, TREASURY, World
from pbmserver.games.diplomacy.board import ARMY, Board, Province
from pbmserver.games.diplomacy.position import Position, Unit, unit_at
from pbmserver.ruleset import Phase

MOST_ORDERS = 150
LONGEST_TEXT = 50_000
_PLACEHOLDERS = ["ZQX" + "".join(pair) for pair in product("BCDFGHJKLMNPR", repeat=2)][:MOST_ORDERS]
_NOWHERE = "ZQXZZ"
PLACEHOLDER = re.compile(rf"(?i)(?:A )?(ZQX[B-R]{{2}})(?: - {_NOWHERE})?")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_LIST = re.compile(r"(?i)\W*(?:my )?(?:(workers?(?: moves?)?|migrations?)|builds?)\W*")
_ITEM = re.compile(r"(\s*(?:[-*•]|\d{1,2}[.)])?\s*)(\d+\s*)?(.*)", re.DOTALL)
_INLINE_LIST = re.compile(r"(?i)^\s*(?:workers|migrations?):\s*(\d+)\s+(?!w|boat)")
_NEW_NUMBER = re.compile(r"(?i)\b(?:make (?:it|that)|i meant?|or rather),? \$?\d+(?=\s*(?:[.,;!]|$))")
_SEASONS = {MOVEMENT: "Spring {} movement", RETREAT: "Spring {} retreats", TREASURY: "Fall {} movement"}


@dataclass(frozen=True)
class _MaskedPosition(Position):
    def units_of(self, power: str) -> list[Unit]:
        # "All units hold" must leave the placeholders alone.
        return [unit for unit in super().units_of(power) if unit.province not in _PLACEHOLDERS]


def has_placeholder(text: str) -> bool:
    """Say whether something that Diplomacy's reader said is about a placeholder."""
    return "ZQX" in text


@lru_cache(maxsize=8)
def _with_placeholder_provinces(board: Board) -> Board:
    extra = {
        code: Province(code, code, (), "land", False, None, (), False) for code in (*_PLACEHOLDERS, _NOWHERE)
    }
    ways = dict.fromkeys(_PLACEHOLDERS, (_NOWHERE,)) | {_NOWHERE: tuple(_PLACEHOLDERS)}
    return replace(
        board, provinces={**board.provinces, **extra}, army_adjacency={**board.army_adjacency, **ways}
    )


class MaskedLetter:
    def __init__(self, world: World, text: str) -> None:
        self._world = world
        self._lexer = lexer(world.board, world.terms.institution_names)
        self.phrases: dict[str, DecreePhrase] = {}
        """By the province of its placeholder."""
        self.quotes: dict[str, str] = {}
        self.surplus: list[str] = []
        """Orders beyond `MOST_ORDERS`."""
        self.headings: dict[str, tuple[str, Phase]] = {}
        """The writer's words for a phase, and the phase, by the Diplomacy season that replaces them."""
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", html.unescape(text)))
        lines = [calendar.NAMED.sub(self._heading, line) for line in text.splitlines()]
        lines = [_INLINE_LIST.sub(r"\1 workers ", line) for line in lines]
        lines = list(self._listed([line for line in lines if not line.lstrip().startswith("#")]))
        self.text = "\n".join(self._masked(line, found) for line, found in self._unwrapped(lines))

    def position(self, nation: str) -> Position:
        real = self._world.position()
        if not self.phrases or self._world.stage == RETREAT:
            return real
        units = {**real.units, **{code: unit_at(nation, ARMY, code) for code in self.phrases}}
        return _MaskedPosition(_with_placeholder_provinces(real.board), real.phase, units, real.centers)

    def restored(self, text: str) -> str:
        """Put the writer's own words back."""
        for season, (words, _) in self.headings.items():
            text = text.replace(season, words)
        text = PLACEHOLDER.sub(lambda match: self.quotes.get(match[1].upper(), match[0]), text)
        return text.replace(_NOWHERE, "...")

    def _heading(self, match: re.Match[str]) -> str:
        phase = calendar.phase_in(self._world, match)
        season = _SEASONS[phase.kind].format(EPOCH + phase.year)
        self.headings.setdefault(season, (match[0], phase))
        return season

    def _found(self, line: str) -> list[DecreePhrase]:
        return [] if line.lstrip().startswith(">") else phrases(self._lexer.words(line))

    def _listed(self, lines: Sequence[str]) -> Iterator[str]:
        """Under "Workers:" or "Builds:", put the heading's word into each line."""
        heading, used = None, False
        for line in lines:
            if match := _LIST.fullmatch(line):
                heading, used = "workers" if match[1] else "build", False
                continue
            if line.rstrip().endswith(":") or (used and not line.strip()):
                heading = None
            if heading and line.strip() and (item := _ITEM.fullmatch(line)):
                used, (bullet, number, rest) = True, item.groups("")
                first = self._lexer.words(rest)[:1]
                opens = first and (first[0].can_be("PLACE") or first[0].key in _OPENERS[heading])
                if opens and not any(phrase.tree for phrase in self._found(line)):
                    line = f"{bullet}{number}{heading} {rest}"
            yield line

    def _unwrapped(self, lines: Sequence[str]) -> Iterator[tuple[str, list[DecreePhrase]]]:
        """Join two lines where a mail program has cut one of our orders in two."""
        at = 0
        while at < len(lines):
            line, found = lines[at], self._found(lines[at])
            at += 1
            rest = lines[at].strip() if at < len(lines) else ""
            whole = bool(found) and found[-1].tree is not None
            if rest and (rest[0].islower() or not whole) and line.rstrip()[-1:] not in ("", "."):
                joined = f"{line} {rest}"
                together = self._found(joined)
                spans = any(p.tree and p.words[0].start < len(line) < p.words[-1].end for p in together)
                dangling = any(word.key in _DANGLING for word in self._lexer.words(line)[-1:])
                alone = any(p.tree and not p.words[0].start for p in self._found(rest))
                if spans and (found or dangling) and not (whole and alone):
                    line, found, at = joined, together, at + 1
            yield line, found

    def _masked(self, line: str, found: Sequence[DecreePhrase]) -> str:
        parts, at = [], 0
        for phrase in found:
            start, end = phrase.words[0].start, phrase.words[-1].end
            parts.append(line[at:start])
            at = end
            if len(self.phrases) == MOST_ORDERS:
                self.surplus.append(line[start:end])
                continue
            code = _PLACEHOLDERS[len(self.phrases)]
            self.phrases[code], self.quotes[code] = phrase, line[start:end]
            if self._world.stage != RETREAT:
                space = " " if line[start - 1 : start].isalnum() else ""
                parts.append(f"{space}A {code} - {_NOWHERE}")
        # Diplomacy's orders have no numbers, so its reader would not see that "make that 3" undoes one.
        tail = _NEW_NUMBER.sub("scratch that", line[at:]) if self.phrases else line[at:]
        return "".join([*parts, tail])


_OPENERS = {"workers": ("from",), "build": ("a", "an", "f", "army", "fleet")}
_DANGLING = VERBS | {"worker", "workers", "people", "from", "to", "-", ":"}
