"""Sorts a letter into sentences that give orders, those that only look as if they do, and chat."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from pbmserver.games.hex.reading import clauses, cues
from pbmserver.games.hex.reading.clauses import HexClause
from pbmserver.games.hex.reading.words import HexVocabulary, HexWord, plain

MAX_LINES = 600
MAX_LINE = 2000
MAX_CHARACTERS = 30_000
MAX_EFFORT = 4000
"""Words parsed, plus words obeyed. Full orders for thirty units take about a third of this."""
_EFFORT_OF_ALL = 40
WRAPPED = 58
"""A line this long may have been broken by a mail program."""
_VERBS = {"_MOVE", "_TO", "_HOLD", "_ATTACK", "_ADVANCE", "_NO_ADVANCE", "RETREAT", "FALL_BACK", "_LOSE"}
_VERBS |= {"_SEARCH", "_REBUILD", "_CANCEL", "_JOIN", "_OCCUPY"}
_DOUBTS = {"DOUBT", "NOT", "WON", "BEATEN"}
_AFTERTHOUGHTS = {"SORRY", "UNDO"}
_NAMES = {"HEX", "UNIT", "NAME"}
_BULLET = re.compile(r"^\s*(?:[-*•·]|\d{1,2}[.)])\s+")
_GREETING = re.compile(r"(?i)^(?:hi|hello|hey|dear)\b(?: \w+)?(?:[,!:.]\s*|$)")
_COURTESY = re.compile(r"(?i)(?:thanks|thank you|cheers|regards|best|yours)\b.{0,20}|\w+[,.!]?")
_LABEL = re.compile(
    r"(?i)^(?:(?:here|are|is|go|goes|my|the|new|revised|orders?|moves?|movement|attacks|combat|battles?|change"
    r"|instructions|standing|ps|\d+)\b[ ,]*)+:\s*"
)
_TURN = re.compile(r"(?i)\b(?:turn |t(?=\d+-[a-z]))(\d{1,2})\b")
_HEADING = re.compile(r"(?i)\b(?:here|are|is|your|moves?|of|to copy and edit)\b|[-(),.]")
_OPENS = re.compile(r"(?:and|or|but|then|to|via|with|only|provided|assuming|toward|first|last)\b")
_HANGS = re.compile(
    r"(?i)(?:\b(?:and|or|then|to|via|with|the|from|at|toward|not|never|might|could|would|will|if|maybe|perhaps)"
    r"|n't|&)$"
)
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@dataclass
class HexSentence:
    text: str
    line: int
    clauses: list[HexClause] = field(default_factory=list)
    fault: str = ""
    """With neither this nor clauses, it is talk."""
    suspect: bool = False
    """Whether it is talk that may have been meant to give an order or to change one."""


class HexLetter:
    def __init__(self, text: str, vocabulary: HexVocabulary) -> None:
        self._vocabulary = vocabulary
        self.sentences: list[HexSentence] = []
        self.chat = False
        self.turn: int | None = None
        """The turn that its first heading names."""
        self._under = ""
        """Why what follows is not to be taken."""
        self._heading = 0
        self._parsed: dict[str, list[list[HexClause]]] = {}
        self._later: int | None = None
        self._effort = 0
        self._unread = ""
        self._ordered = False
        lines = [" ".join(line.split())[: MAX_LINE + 1] for line in plain(text).splitlines()]
        end = sum(total <= MAX_CHARACTERS for total in accumulate(map(len, lines[:MAX_LINES])))
        for number, line in enumerate(self._joined(lines[:end])):
            self._read_line(number, line)
        if unread := self._unread or next(filter(None, lines[end:]), None):
            fault = "The letter is too long, and was not read from here on. Send the rest in another."
            self.sentences.append(HexSentence(unread, MAX_LINES, fault=fault))

    def _kinds(self, text: str) -> set[str]:
        return {word.kind for word in self._vocabulary.read(text[:MAX_LINE])}

    def _joined(self, lines: Sequence[str]) -> Iterator[str]:
        """Put wrapped sentences back together, so that no "if" or "not" is parted from its order."""
        held = ""
        for number, written in enumerate(lines):
            if self._effort > MAX_EFFORT:
                self._unread = self._unread or held or next(filter(None, lines[number:]), "")
                return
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
            listed = (s.line >= self._heading for s in reversed(self.sentences) if s.clauses or s.fault)
            self._under *= not next(listed, False)
            return
        if self._is_remark(line):
            return
        if len(line) > MAX_LINE:
            fault = "This line is too long. Break it up." if self._resembles_order(line[:MAX_LINE]) else ""
            self.sentences.append(HexSentence(line, number, fault=fault, suspect=not fault))
            return
        line = self._without_heading(_GREETING.sub("", line))
        for text in self._split(line):
            if self._effort > MAX_EFFORT:
                self._unread = self._unread or text
                return
            self._read_sentence(number, text)
        if line.endswith(":"):
            doubtful = self._kinds(re.split("[,.!?;]", line)[-1]) & _DOUBTS
            self._under, self._heading = f'It stands under "{line[-60:]}".' if doubtful else "", number

    def _split(self, line: str) -> Iterator[str]:
        held = ""
        for text in filter(None, re.split(r"(?<=[.!?])(?<!\bvs\.)\s+(?![^(]*\))", line)):
            # "Oops! G-4" is read as one sentence.
            if self._kinds(text.rstrip(".!") + ",") == {"SORRY"}:
                held += text.rstrip(".!") + ", "
            else:
                yield held + text
                held = ""
        if held:
            yield held.removesuffix(", ")

    def _is_remark(self, text: str) -> bool:
        return _is_aside(text) and not self._retracts(text.strip("()."))

    def _retracts(self, remark: str) -> bool:
        """Text in brackets is ignored, unless it is a correction or a condition."""
        kinds = self._kinds(remark)
        sorry = kinds & _AFTERTHOUGHTS and (
            kinds & {"HEX", "UNDO"} or "UNKNOWN" not in kinds or cues.QUALM.search(remark)
        )
        prefers = "HEX" in kinds and cues.PREFERENCE.search(remark)
        return bool(sorry or prefers or cues.REGRET.search(remark) or cues.PROVISO.search(remark))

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
            if self._effort > MAX_EFFORT:
                self._unread = self._unread or part
                return
            found = self._parse(part)
            self._effort += 1 + sum(map(_effort, found[0] if found else ()))
            if not found and not self._resembles_order(part):
                self.chat |= bool(self._words(part)) and not (_COURTESY.fullmatch(part) or part[-1] == ":")
                self._read_talk(number, part)
            elif fault := self._fault(part, found, question=text.endswith("?"), doubted=doubted):
                self.sentences.append(HexSentence(part, number, fault=fault))
            else:
                self.sentences.append(HexSentence(part, number, found[0]))
                self._ordered = True

    def _read_talk(self, number: int, text: str) -> None:
        kinds = [word.kind for word in self._words(text)]
        if not kinds or (text.endswith(":") and _NAMES.isdisjoint(kinds)):
            return
        if cues.REGRET.search(text) and self._ordered:
            fault = 'This takes back no order. To do that, name the unit, as in "cancel 3rd".'
            self.sentences.append(HexSentence(text, number, fault=fault))
            return
        apology = cues.APOLOGY.search(text) and "UNDO" not in kinds
        qualm = cues.QUALM.search(text) or (_AFTERTHOUGHTS.intersection(kinds) and not apology)
        bidding = kinds[0] in _VERBS - {"_TO"} or cues.TROOPS.search(text) or cues.REGRET.search(text)
        suspect = _NAMES.intersection(kinds) or bidding or (self._ordered and qualm)
        self.sentences.append(HexSentence(text, number, suspect=bool(suspect)))

    def _words(self, text: str) -> list[HexWord]:
        def aside(match: re.Match[str]) -> str:
            kinds = [word.kind for word in self._vocabulary.read(match[1])]
            if kinds == ["HEX"]:
                return f" at {match[1]} "
            # A remark is dropped, but not one that might change the order.
            alters = {*kinds} & _DOUBTS or kinds[:1] in (["_VIA"], ["_FROM"], ["_ADVANCE"], ["_NO_ADVANCE"])
            alters = alters or self._retracts(match[1])
            return f" {match[1].rstrip('.!')} " if alters or ({*kinds} & _VERBS and "HEX" in kinds) else " "

        if self._is_remark(text):
            return []
        return self._vocabulary.read(_ASIDE.sub(aside, text).replace("vs.", "vs").rstrip(" .!?"))

    def _parse(self, text: str) -> list[list[HexClause]]:
        if text not in self._parsed:
            forms = () if text.endswith(":") else dict.fromkeys((_LABEL.sub("", text), text))
            self._parsed[text] = next(filter(None, map(self._readings, forms)), [])
        return self._parsed[text]

    def _readings(self, text: str) -> list[list[HexClause]]:
        words = self._words(text)
        if any(word.kind in ("UNKNOWN", "TALK", "DOUBT") for word in words):
            return []
        self._effort += len(words)
        return clauses.readings(words)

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

    def _fault(self, text: str, found: list[list[HexClause]], *, question: bool, doubted: bool) -> str:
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
        return "" if found else self._why_unread(text, words)

    def _why_unread(self, text: str, words: Sequence[HexWord]) -> str:
        if cues.BEARING.search(text) and all(word.kind != "HEX" for word in words):
            return 'A direction or a distance is not enough. Name the hex, as in "3rd to S-17".'
        if unknown := next((word.text for word in words if word.kind in ("UNKNOWN", "TALK")), None):
            near = self._vocabulary.misspelt(unknown[:40])
            hint = f'Did you mean "{near}"?' if near else "Put any remark in brackets."
            return f'"{unknown[:40]}" is not a unit, a place or a word of orders that you have here. {hint}'
        subject = words[words[0].kind in ("_MOVE", "_CANCEL")] if len(words) > 1 else words[0]
        if subject.kind in ("FOE", "_ENEMY"):
            return "That unit is the enemy's. You can order only your own."
        return 'This cannot be read as an order. Write it like "3rd and 4th to S-17, attack R-18".'


def _is_aside(text: str) -> bool:
    return re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)\.?", text) is not None


def _effort(clause: HexClause) -> int:
    many = clause.everybody or clause.kind == "pass" or any(word.group for word in clause.words)
    return len(clause.words) + _EFFORT_OF_ALL * many


def _opening(clause: HexClause) -> str:
    return next(word.kind for word in clause.words if word.kind != "SORRY")


def _conditional(found: Sequence[HexClause]) -> bool:
    """Say whether an "if beaten" or an "if we win" leads on to an order that cannot wait for it."""
    led = next((n for n, clause in enumerate(found) if _opening(clause) in _DOUBTS), len(found))
    return any(clause.kind not in ("retreat", "lose", "advance") for clause in found[led:])


def claims(vocabulary: HexVocabulary, line: str) -> bool:
    """Say whether a line is ours, though it looks like a command: "WITHDRAW 3RD" must not resign."""
    kinds = [word.kind for word in vocabulary.read(line[:MAX_LINE])]
    if any(sentence.clauses for sentence in HexLetter(line.partition(".")[0], vocabulary).sentences):
        return True
    # A game may have a name that reads as a hex, so a hex claims only the most drastic of these commands.
    ours = {"UNIT", "NAME"}.intersection(kinds[1:]) or (
        kinds[:1] == ["FALL_BACK"] and {"HEX", "ALL"} & {*kinds}
    )
    everyday = re.match(r"(?i)\s*(withdraw|leave|replace|send|take|stand|clear|watch|extend)\b(?!.*@)", line)
    return bool(ours and everyday)
