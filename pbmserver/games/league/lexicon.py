"""A league's players and slots, as words for the shared reader."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pbmserver.games.league import scheme as schemes
from pbmserver.games.league.nflverse import clubs
from pbmserver.games.league.nflverse.identities import wanted
from pbmserver.games.league.players import Players
from pbmserver.games.league.scheme_types import Scheme
from pbmserver.games.league.state import LeagueState
from pbmserver.reading import Sense, Token, free_text, has
from pbmserver.reading.names import NameLexicon, name_index
from pbmserver.reading.words import Words

_WEEK = r"(?i:\b(?:(?:for|in)\ )?w(?:ee)?k\ ?\d{1,3}\b)"
_IF_GONE = (
    r"(?i:\bif\ (?:(?:he|they|both)(?:'?s|'?re)?\ )?(?:(?:is|are|has|have|been|gets|already)\ ){0,3}"
    r"(?:gone|goes|taken|picked|drafted|unavailable|off\ the\ board|(?:not|isn'?t)\ (?:available|there))\b)"
)
_LONGEST_TAG = 7
_Pairs = tuple[tuple[str, str], ...]


class PlayerLexicon(NameLexicon):
    """A NAME token takes in a position that follows it, as in "Bears OL" and "Montana (QB, 49ers)"."""

    def __init__(self, scheme: Scheme, players: Players, teams: Mapping[str, str], *files: Path) -> None:
        """`teams` has the real team of those players whose team is known."""
        self._players = players
        self._clubs = {
            name: wanted(name, position, {"team": teams.get(name, "")}).club
            for name, position in players.items()
        }
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        for name, position in players.items():
            # "Mike Williams NYJ" is also "Mike Williams", whose surname is Williams.
            for form in dict.fromkeys([name.removesuffix(f" {position}"), wanted(name, position, {}).name]):
                self._namesakes[form].append(name)
        super().__init__(
            {"NAME": name_index(self._namesakes, people=True)}, *files, pattern=f"{_WEEK}|{_IF_GONE}"
        )
        slots = {position: position for position in schemes.positions(scheme)}
        slots |= {word: name for name, slot in scheme["slots"].items() for word in (name, *slot["also"])}
        slots |= {"backfield": slots["Back"]} if "Back" in slots else {}
        self._slots = set(slots.values())
        self._parts = scheme["split"]["parts"] if scheme["split"] else []
        self._own: dict[Words, tuple[str, str]] = {}
        for word, slot in slots.items():
            self._add("POSITION", slot, f"{word}s", word)
        for part in self._parts:
            stem = re.sub(r"(?:(?<=s[sh])es|s)$", "", part)
            self._add("PART", part, part, stem, f"{stem}ing")

    def _add(self, kind: str, value: str, *forms: str) -> None:
        self._own |= {tuple(self._split(form)[0]): (kind, value) for form in forms}

    def may_go_on(self, word: str) -> bool:
        return super().may_go_on(word) or any(words[0] == word for words in self._own if len(words) > 1)

    def sense(self, words: Words) -> Sense:
        sense = super().sense(words)
        if words in self._own and "HEAD" not in sense.kinds:
            kind, value = self._own[words]
            return sense._replace(kinds=sense.kinds | {kind}, value=value)
        if "OTHER_PART" in sense.kinds and sense.value in self._parts:
            return sense._replace(kinds=sense.kinds | {"PART"})
        if "OTHER_POSITION" in sense.kinds and sense.value in self._slots:
            return sense._replace(kinds=sense.kinds | {"POSITION"})
        if re.fullmatch(_IF_GONE, sense.word):
            return Sense(sense.word, frozenset({"CONDITION", "FALLBACK"}))
        if re.fullmatch(_WEEK, sense.word):
            return Sense(sense.word, frozenset({"WEEK"}), re.sub(r"\D", "", sense.word))
        return sense

    def lex(self, line: str) -> list[Token]:
        plain = super().lex(line)
        tokens: list[Token] = []
        at = 0
        while at < len(plain):
            token, at = plain[at], at + 1
            if token.names:
                names = tuple(dict.fromkeys(name for each in token.names for name in self._namesakes[each]))
                tag = _tag(plain[at : at + _LONGEST_TAG])
                positions = {word.value for word in tag if "POSITION" in word.kinds}
                fitting = tuple(name for name in names if self._players[name] in positions)
                if found := self._of_club(line, plain[at : at + _LONGEST_TAG], names):
                    tag, fitting = found
                if fitting or (has(tag[:1], "OPEN") and not positions):
                    token = token._replace(text=line[token.start : tag[-1].end], end=tag[-1].end)
                    at += len(tag)
                token = token._replace(names=fitting or names)
            elif token.text == "of" and tokens:  # It is no outfielder inside a sentence.
                token = token._replace(kinds=token.kinds - {"POSITION"})
            tokens.append(token)
        return tokens

    def _of_club(
        self, line: str, after: Sequence[Token], names: Sequence[str]
    ) -> tuple[Sequence[Token], tuple[str, ...]] | None:
        """Return brackets that name a real team, as in "(WR, Tampa Bay)", and the namesakes who fit them."""
        end = next((at for at, token in enumerate(after) if "CLOSE" in token.kinds), 0)
        if not (end and has(after[:1], "OPEN")):
            return None
        positions = {it.value for it in after[1:end] if "POSITION" in it.kinds}
        rest = [it for it in after[1:end] if not has([it], "MARK", "POSITION")]
        club = clubs.code(line[rest[0].start : rest[-1].end]) if rest else None
        fitting = tuple(
            name for name in names if self._clubs[name] == club and positions <= {self._players[name]}
        )
        return (after[: end + 1], fitting) if fitting else None

    def without_sign_off(self, text: str) -> list[str]:
        """An owner may share a name with a player. But a player called Best is no sign-off."""
        lines = text.splitlines()
        kept = free_text.without_sign_off(lines)
        closing = self.lex(lines[len(kept)]) if len(kept) < len(lines) else []
        return lines if len(closing) == 1 and closing[0].names else kept


def _tag(after: Sequence[Token]) -> Sequence[Token]:
    """Return the words after a name that may give its position or club, unless they head the next name."""
    if has(after[:1], "OPEN"):
        end = next((at for at, token in enumerate(after) if "CLOSE" in token.kinds), -1)
        tag = after[: end + 1]
        placed = has(tag, "POSITION")
        plain = all(has([it], "MARK", "POSITION") or _is_club(it, beside_position=placed) for it in tag)
        return tag if plain and not has(tag, "STOP") else ()
    heads = has(after[1:2], "COLON", "NAME") or (has(after[1:2], "DASH") and has(after[2:3], "NAME"))
    return () if heads or has(after[:1], "OTHER_POSITION") else after[:1]


def _is_club(word: Token, *, beside_position: bool) -> bool:
    if word.names:
        return " " not in word.names[0]
    return not word.kinds and (word.text.isupper() or (beside_position and word.text.istitle()))


def lexicon_of(state: LeagueState, *files: Path) -> PlayerLexicon:
    teams = tuple((name, known.get("team", "")) for name, known in state.get("identities", {}).items())
    return _cached(json.dumps(state["scheme"]), tuple(state["players"].items()), teams, files)


@lru_cache(maxsize=8)
def _cached(scheme: str, players: _Pairs, teams: _Pairs, files: tuple[Path, ...]) -> PlayerLexicon:
    return PlayerLexicon(json.loads(scheme), dict(players), dict(teams), *files)
