"""Sorts a letter into sentences that give orders, those that only look as if they do, and chat."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import accumulate, pairwise

from pbmserver.games.hex.reading import clauses
from pbmserver.games.hex.reading.clauses import Clause
from pbmserver.games.hex.reading.words import Vocabulary, Word, keywords, plain

MAX_LINES = 600
MAX_LINE = 2000
MAX_CHARACTERS = 30_000
WRAPPED = 58
"""A line this long may have been broken by a mail program."""
_VERBS = {"_MOVE", "_TO", "_HOLD", "_ATTACK", "_ADVANCE", "_NO_ADVANCE", "RETREAT", "FALL_BACK", "_LOSE"}
_VERBS |= {"_SEARCH", "_REBUILD", "_CANCEL"}
_DOUBTS = {"DOUBT", "WON", "BEATEN"}
_BULLET = re.compile(r"^\s*(?:[-*•·]|\d{1,2}[.)])\s+")
_GREETING = re.compile(r"(?i)^(?:hi|hello|hey|dear)\b(?: \w+)?(?:[,!:.]\s*|$)")
_COURTESY = re.compile(r"(?i)(?:thanks|thank you|cheers|regards|best|yours)\b.{0,20}|\w+[,.!]?")
_LABEL = re.compile(
    r"(?i)^(?:(?:here|are|is|go|goes|my|the|new|revised|orders?|moves?|movement|attacks|combat|battles?|change"
    r"|correction|instructions|standing|ps|\d+)\b[ ,]*)+:\s*"
)
_TURN = re.compile(r"(?i)\b(?:turn |t(?=\d+-[a-z]))(\d{1,2})\b")
_HEADING = re.compile(r"(?i)\b(?:here|are|is|your|moves?|of|to copy and edit)\b|[-(),.]")
_OPENS = re.compile(r"(?:and|or|but|then|to|via|with|only|provided|assuming|toward|first|last)\b")
_HANGS = re.compile(
    r"(?i)(?:\b(?:and|or|then|to|via|with|the|from|at|toward|not|never|might|could|would|will|if|maybe|perhaps)"
    r"|n't|&)$"
)
_REGRET = re.compile(
    r"(?i)\b(?:(?:scratch|ignore|forget|cancel|disregard|scrap) (?:all )?(?:that|this|the above)"
    r"|never ?mind|maybe not|not really|just kidding)\b"
)
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@dataclass
class Sentence:
    text: str
    line: int
    clauses: list[Clause] = field(default_factory=list)
    fault: str = ""


class Letter:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.sentences: list[Sentence] = []
        self.chat = False
        self.turn: int | None = None
        """The turn that its first heading names."""
        self._under = ""
        """Why what follows is not to be taken."""
        self._heading = 0
        self._parsed: dict[str, list[list[Clause]]] = {}
        self._later: int | None = None
        lines = [" ".join(line.split())[: MAX_LINE + 1] for line in plain(text).splitlines()]
        end = sum(total <= MAX_CHARACTERS for total in accumulate(map(len, lines[:MAX_LINES])))
        for number, line in enumerate(self._joined(lines[:end])):
            self._read_line(number, line)
        if unread := next(filter(None, lines[end:]), None):
            fault = "The letter is too long, and was not read from here on. Send the rest in another."
            self.sentences.append(Sentence(unread, MAX_LINES, fault=fault))

    def _kinds(self, text: str) -> set[str]:
        return {word.kind for word in self._vocabulary.read(text[:MAX_LINE])}

    def _joined(self, lines: Sequence[str]) -> Iterator[str]:
        """Put wrapped sentences back together, so that no "if" or "not" is parted from its order."""
        held = ""
        for number, written in enumerate(lines):
            line = _BULLET.sub("", written)
            aside = held.count("(") > held.count(")") and re.match(r"[^(]*\)", " ".join(lines[number:][:20]))
            if held and line and len(held) <= MAX_LINE and (aside or self._runs_on(held, written)):
                held += f" {line}"
            else:
                yield held
                held = line
        yield held

    def _runs_on(self, line: str, following: str) -> bool:
        if line[-1] in ".!?:)" or _BULLET.match(following):
            return False
        last = re.split(r"[.!?] ", line)[-1]
        if _HANGS.search(line) or (line[-1] == "," and self._kinds(last) & (_DOUBTS | {"UNIT", "NAME"})):
            return True
        if re.match(r"(?i)(if|unless)\b", following):
            # With an order of its own, it is a new sentence.
            return not self._resembles_order(following) or (
                following[0].islower() and not self._parse(following)
            )
        if _OPENS.match(following):
            return True
        wrapped = len(line) > WRAPPED and line[-1].isalnum()
        return (wrapped or bool(re.match(r"(?i)(if|unless|when)\b", last))) and not self._parse(last)

    def _read_line(self, number: int, line: str) -> None:
        if not line:
            # A blank line ends a list, unless it comes before the first of its orders.
            self._under *= not self.sentences or self.sentences[-1].line < self._heading
            return
        if _is_aside(line):
            return
        if len(line) > MAX_LINE:
            if self._resembles_order(line[:MAX_LINE]):
                self.sentences.append(Sentence(line, number, fault="This line is too long. Break it up."))
            return
        line = self._without_heading(_GREETING.sub("", line))
        for text in filter(None, re.split(r"(?<=[.!?])(?<!\bvs\.)\s+(?![^(]*\))", line)):
            self._read_sentence(number, text)
        if line.endswith(":"):
            doubtful = self._kinds(re.split("[,.!?;]", line)[-1]) & _DOUBTS
            self._under, self._heading = f'It stands under "{line[-60:]}".' * bool(doubtful), number

    def _without_heading(self, line: str) -> str:
        head, _, rest = line.partition(":")
        match = _TURN.search(head)
        if match and self._kinds(_HEADING.sub(" ", _TURN.sub("", head))) <= {"_ENEMY", "FRONT"}:
            self.turn = self.turn or int(match[1])
            self._later = int(match[1]) if int(match[1]) != self.turn else None
            return rest.strip()
        return rest.strip() if rest and self._kinds(head) == {"FRONT"} else line

    def _read_sentence(self, number: int, text: str) -> None:
        parts = [part.strip() for part in text.split(";") if part.strip()]
        doubted = any(self._kinds(part) & _DOUBTS and not self._parse(part) for part in parts)
        for part in parts:
            found = self._parse(part)
            if not found and not self._resembles_order(part):
                self.chat |= bool(self._words(part)) and not (_COURTESY.fullmatch(part) or part[-1] == ":")
                if _REGRET.search(part) and self.sentences:
                    fault = 'This takes back no order. To do that, name the unit, as in "cancel 3rd".'
                    self.sentences.append(Sentence(part, number, fault=fault))
            elif fault := self._fault(part, found, question=text.endswith("?"), doubted=doubted):
                self.sentences.append(Sentence(part, number, fault=fault))
            else:
                self.sentences.append(Sentence(part, number, found[0]))

    def _words(self, text: str) -> list[Word]:
        def aside(match: re.Match[str]) -> str:
            kinds = [word.kind for word in self._vocabulary.read(match[1])]
            if kinds == ["HEX"]:
                return f" at {match[1]} "
            # A remark is dropped, but not one that might change the order.
            alters = {*kinds} & _DOUBTS or kinds[:1] in (["_VIA"], ["_FROM"], ["_ADVANCE"], ["_NO_ADVANCE"])
            return f" {match[1]} " if alters or ({*kinds} & _VERBS and "HEX" in kinds) else " "

        if _is_aside(text):
            return []
        return self._vocabulary.read(_ASIDE.sub(aside, text).replace("vs.", "vs").rstrip(" .!?"))

    def _parse(self, text: str) -> list[list[Clause]]:
        if text not in self._parsed:
            forms = () if text.endswith(":") else dict.fromkeys((_LABEL.sub("", text), text))
            self._parsed[text] = next(filter(None, (clauses.readings(self._words(f)) for f in forms)), [])
        return self._parsed[text]

    def _resembles_order(self, text: str) -> bool:
        kinds = [word.kind for word in self._words(text)]
        verbs, own = _VERBS.intersection(kinds), {"UNIT", "NAME"}.intersection(kinds)
        objects = {"HEX", "AREA", "FOE"}.intersection(kinds)
        if (own and objects and verbs) or (own and len(kinds) <= 6 and (verbs or objects)):
            return True
        if kinds == ["_HOLD"] or (kinds[:1] in (["ALL"], ["REST"]) and _VERBS.intersection(kinds[1:2])):
            return True
        if (
            kinds[:1] in (["UNIT"], ["NAME"], ["_SEARCH"], ["_REBUILD"], ["_CANCEL"], ["_ATTACK"])
            and 1 < len(kinds) <= 4
        ):
            return True
        aimed = (a in _VERBS and b in ("HEX", "AREA", "FOE") for a, b in pairwise(kinds[:5]))
        return any(aimed) or bool(
            kinds and kinds[0] in (*_VERBS, "UNIT", "NAME") and verbs and (own or objects)
        )

    def _fault(self, text: str, found: list[list[Clause]], *, question: bool, doubted: bool) -> str:
        words = self._words(_LABEL.sub("", text))
        if self._later:
            return f"It stands under turn {self._later}. Send each turn's orders by themselves."
        if self._under:
            return f"{self._under} If it is an order, send it by itself."
        if question:
            return "A question is not an order. If you mean it, leave out the question mark."
        negated = not found and any(re.search(r"\bnot\b|n't", word.text) for word in words)
        if doubted or negated or (found and _conditional(found[0])):
            doubts = (f' "{word.text}"' for word in words if word.kind in _DOUBTS)
            doubt = next(doubts, ' "not"' if negated else " a condition")
            return (
                f"A sentence with{doubt} gives no order, and takes none back. "
                'Write just what the unit is to do, or "cancel" and its name.'
            )
        if len(found) > 1:
            return "This can be read in two ways. Put each order on a line of its own."
        return "" if found else self._why_unread(words)

    def _why_unread(self, words: Sequence[Word]) -> str:
        if unknown := next((word.text for word in words if word.kind == "UNKNOWN"), None):
            known = {name.casefold(): name for name in (*self._vocabulary.names, *map(" ".join, keywords()))}
            near = get_close_matches(unknown[:40], known, 1, 0.75)
            hint = f'Did you mean "{known[near[0]]}"?' if near else "Put any remark in brackets."
            return f'"{unknown[:40]}" is not a unit, a place or a word of orders that you have here. {hint}'
        subject = words[words[0].kind in ("_MOVE", "_CANCEL")] if len(words) > 1 else words[0]
        if subject.kind in ("FOE", "_ENEMY"):
            return "That unit is the enemy's. You can order only your own."
        return 'This cannot be read as an order. Write it like "3rd and 4th to S-17, attack R-18".'


def _is_aside(text: str) -> bool:
    return re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)\.?", text) is not None


def _conditional(found: Sequence[Clause]) -> bool:
    """Say whether an "if beaten" or an "if we win" leads on to an order that cannot wait for it."""
    led = next((n for n, clause in enumerate(found) if clause.words[0].kind in _DOUBTS), len(found))
    return any(clause.kind not in ("retreat", "lose", "advance") for clause in found[led:])


def claims(vocabulary: Vocabulary, line: str) -> bool:
    """Say whether a line is ours, though it looks like a command: "WITHDRAW 3RD" must not resign."""
    kinds = [word.kind for word in vocabulary.read(line[:MAX_LINE])]
    if any(sentence.clauses for sentence in Letter(line.partition(".")[0], vocabulary).sentences):
        return True
    # A game may have a name that reads as a hex, so only the gravest of these commands gives way to one.
    ours = {"UNIT", "NAME"}.intersection(kinds[1:]) or (
        kinds[:1] == ["FALL_BACK"] and {"HEX", "ALL"} & {*kinds}
    )
    everyday = re.match(r"(?i)\s*(withdraw|leave|replace|send|take|stand|clear|watch|extend)\b(?!.*@)", line)
    return bool(ours and everyday)
