"""Reading a quiz's answers. They are the writer's own words, so only what points at a question makes one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice

from pbmserver import reading
from pbmserver.games.contests import quiz, tiebreak
from pbmserver.games.contests.state import ContestTerms
from pbmserver.games.name_lists.language import ENTRIES, WORDS, reclassed
from pbmserver.games.name_lists.sheet import EntrySheet, parts, shortened
from pbmserver.reading import Doubt, Language, Lexicon, Meaning, Statement, Token, has, talk
from pbmserver.reading.names import words
from pbmserver.reading.text import LONGEST_TEXT, unlettered
from pbmserver.ruleset import Problem, Reading

LONGEST_ANSWER = 200
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_CARDINALS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SPELT_NUMBER = re.compile(rf"(?i)\b(question|number) ({'|'.join(_CARDINALS)})\b(?=[:,]| is | to | should )")
_PROPER = r"\b((?:[A-Z\d][\w-]{0,30} ){0,3}[A-Z\d][\w-]{0,30})"
_POINTER_AFTER = re.compile(
    rf"{_PROPER} for (?:the ({'|'.join(_ORDINALS)})(?: one| question)?|(?:question |number |Q|#)?(\d\d?))"
    r"(?=[,.!]| and |$)",
    re.MULTILINE,
)
_POINTER = re.compile(
    rf"""(?ix)
    (?: (?P<named>(?:\b(?:answer\ (?:to|for)\ )?(?:question|answer|number|no\.?|q)
                  |\banswer\ (?:to|for)|^a|\#)\ ?)
      | (?<![\w.,/:-]) \(? )
    (?: (?P<number>\d{{1,3}})\b | (?P<ordinal>{"|".join(_ORDINALS)}|last)\ (?:one|answer|question)\b )
    (?: (?P<mark>[):=]|\.(?!\d)|\ ?[-–—=]\ |\t)
      | (?P<verb>,?\ (?:is|was|to|should\ (?:be|read|have\ been))\b:?|,(?=\ ))
      | (?=\ ) ) \ *"""
)
_PAUSE = re.compile(r"[,;] +| +[-–—] +| *\(|(?<=\w{3})(?<!Mrs)(?<!Prof)[.!?]+ +|\.\.\.+ *")
_QUOTED = re.compile(r'["“][^"”]{1,200}["”]')
_SEPARATOR = re.compile(r" *[,;] +(?:and +)?")
_TIEBREAK = re.compile(r"(?i)\b(?:(?:for|my|the|and) ){0,3}(?:tie[- ]?break|tb\b)")
_SMALL = frozenset(
    {"the", "a", "an", "of", "in", "is", "was", "it", "who", "and", "by", "de", "da", "van", "von"}
)


@cache
def _lexicon() -> Lexicon:
    return Lexicon(WORDS, pattern=tiebreak.SHAPES.removesuffix("|"))


def read(terms: ContestTerms, text: str, on_file: Sequence[str]) -> Reading:
    language, listed, problems = _QuizLanguage(terms), False, []
    if len(text) <= LONGEST_TEXT:
        text = _with_pointers(tiebreak.labelled(text, terms["tiebreak"]), terms, parts(on_file))
    parsed = reading.parse(language, text)
    if parsed.unread and not any(has(it.tokens, "ANSWER") for it in parsed.statements):
        lists = [found for found in _lists(text) if all(map(_may_be_answer, found))]
        fitting = [found for found in lists if len(found) == len(terms["questions"])]
        if listed := len(fitting) == 1:
            parsed = reading.parse(language, _numbered(text, fitting[0]))
            sure = all(_is_proper(it) or (it.islower() and " " not in it) for it in fitting[0])
        elif others := [found for found in lists if len(found) > 1 and all(map(_is_proper, found))]:
            reason = 'Put the number of its question before each answer: "1. Paris".'
            problems = [Problem(shortened(", ".join(others[0])), reason)]
    if listed and (not sure or (on_file and not has(language.lex(text), "REVISE", "REPLACE", "OWN"))):
        for statement in parsed.statements:
            statement.doubt = statement.doubt or (Doubt.UNCLEAR if has(statement.tokens, "ANSWER") else None)
    parsed.problems += problems
    return reading.read(parsed, lambda: _AnswerReader(terms, on_file))


def _with_pointers(text: str, terms: ContestTerms, filed: dict[str, str]) -> str:
    """Put a question's number in place of its copied words, and of an answer on file that is replaced."""
    for number, question in enumerate(terms["questions"], 1):
        copied = r"\s+".join(map(re.escape, question.split()))
        if re.search(copied, text, re.IGNORECASE):
            text = re.sub(
                rf"(?i)(?:\bQ?{number}[.):]? )?{copied}[ :-]*(?:\s*A(?:nswer)?: )?", f"Q{number}: ", text
            )
        old = filed.get(str(number))
        if old and old.lower() in text.lower() and [*filed.values()].count(old) == 1:
            old = rf"\W?{re.escape(old)}\b[\"']?"
            text = re.sub(
                rf"(?i)\b(?:replace|change|swap) {old} (?:with|to|for) ", f"Change Q{number} to ", text
            )
            instead = rf"{_PROPER},? (?:not|instead of) {old}"
            text = re.sub(
                rf"(?m)(?:^|(?<=[,.!] )|(?<=meant )|(?<=make it )){instead}", rf"Q{number}: \1", text
            )
    text = _SPELT_NUMBER.sub(lambda match: f"{match[1]} {_CARDINALS.index(match[2].lower()) + 1}", text)
    text = _POINTER_AFTER.sub(_pointer_first, text)
    # An answer may stand under its number.
    text = re.sub(r"(?m)^(Q?\d{1,3}[.):]) *\n(?! *(?:Q?\d{1,3}[.):]|$))", r"\1 ", text)
    return re.sub(r"(?m)^(\d{1,3}[.):] .{58,80})\n(?=[a-z])", r"\1 ", text)


def _pointer_first(match: re.Match[str]) -> str:
    """Turn "Caesar for the second" round."""
    answer, ordinal, number = match.groups()
    return f"Q{number or _ORDINALS.index(ordinal) + 1}: {answer}" if _may_be_answer(answer) else match[0]


def _is_proper(answer: str) -> bool:
    said = [word for word in answer.strip("\"'“”").split() if word.lower() not in _SMALL]
    return bool(said) and not any(word[0].islower() or word == "I" for word in said)


@lru_cache(maxsize=256)
def _may_be_answer(text: str) -> bool:
    tokens = _lexicon().lex(text)
    chatty = talk.cue(tokens) or has(tokens, "HELLO", "BYE", "HEDGE", "REVISE", "COLON") or "?" in text
    blank = re.fullmatch(r"\d{1,3}[.):]", text)
    return (
        0 < len(text.split()) <= 5 and not blank and not chatty and not talk.only(tokens, talk.BEFORE_ORDER)
    )


def _lists(text: str) -> Iterator[list[str]]:
    """Yield each paragraph's lines, less any greeting or sign-off, and each sentence's parts."""
    for paragraph in re.split(r"\n\s*\n", text):
        lines = []
        for line in (unlettered(line).lstrip("*• ").removeprefix("- ") for line in paragraph.splitlines()):
            if has(opening := _lexicon().lex(line[:30])[:1], "BYE"):
                break
            if line and not (line.endswith(":") or has(opening, "HELLO") or _TIEBREAK.match(line)):
                lines.append(line)
            for sentence in re.split(
                r"(?<=\w{3})[.!] +|: |\b(?:answers are|say|go with) ", line.rstrip(".!")
            ):
                *first, last = _SEPARATOR.split(sentence)
                yield from [[*first, last]] if first else []
                yield from [[*first, *last.rsplit(" and ", 1)]] if " and " in last else []
        yield from [lines] if lines else []


def _numbered(text: str, answers: Sequence[str]) -> str:
    pattern = r"[\s,;*•-]+(?:and +|\(?[a-z]\) +)?".join(map(re.escape, answers))
    listed = "\n".join(f"{number}: {answer}" for number, answer in enumerate(answers, 1))
    return re.sub(rf"(?:\(?\ba\) +)?{pattern}", lambda _: f"\n{listed}\n", text, count=1)


class _QuizLanguage(Language):
    def __init__(self, terms: ContestTerms) -> None:
        super().__init__(_lexicon(), ENTRIES)
        self._tiebreak = terms["tiebreak"]
        self._questions = [set(words(question)) - _SMALL for question in terms["questions"]]

    def lex(self, text: str) -> list[Token]:
        tokens, at = [], 0
        for number, start, middle, end, answer in list(self._pointed(text)) or self._described(text):
            tokens += self._talk(text, at, start)
            tokens.append(Token("question", frozenset({"ASKED"}), number, (), "", False, "?", start, middle))
            tokens.append(Token("answer", frozenset({"ANSWER"}), answer, (), "", False, answer, middle, end))
            at = end
        return tokens + self._talk(text, at, len(text))

    def _talk(self, text: str, start: int, end: int) -> list[Token]:
        tokens = self.lexicon.lex(text[start:end])
        tokens = (
            tiebreak.with_figures(text[start:end], tokens, self._tiebreak, None) if self._tiebreak else tokens
        )
        tokens = [reclassed(it, "GLUE" if "HEDGE" in it.kinds else "", "NONE SKIP SWAP") for it in tokens]
        if start:  # A question mark after an answer only shows that it is a guess.
            tokens = [it._replace(word=".") if it.word == "?" else it for it in tokens]
        return [token._replace(start=token.start + start, end=token.end + start) for token in tokens]

    def _pointed(self, text: str) -> Iterator[tuple[str, int, int, int, str]]:
        """Yield a question's number, where its pointer starts, its answer's span, and the answer."""
        pointers: list[tuple[int, re.Match[str]]] = []
        for match in islice(_POINTER.finditer(text), 4 * len(self._questions) + 8):
            word = (match["ordinal"] or "").lower()
            number = int(match["number"] or (_ORDINALS.index(word) + 1 if word in _ORDINALS else 0))
            number = len(self._questions) if word == "last" else number
            if self._points(text, match, number, pointers[-1] if pointers else None):
                pointers.append((number, match))
        for at, (number, match) in enumerate(pointers):
            limit = pointers[at + 1][1].start() if at + 1 < len(pointers) else len(text)
            guess = _TIEBREAK.search(text, match.end(), limit) if self._tiebreak else None
            length, answer = self._answer(text[match.end() : guess.start() if guess else limit])
            changed = not match["mark"] and has(
                self.lexicon.lex(text[max(match.start() - 40, 0) : match.start()]), "REPLACE", "REVISE"
            )
            bare = not match["verb"] and len(text[match.end() : limit].split()) == 1
            stated = match["mark"] or _is_proper(answer) or changed or bare or "should" in match[0]
            if answer and stated:
                yield str(number), match.start(), match.end(), match.end() + length, answer

    def _points(
        self, text: str, match: re.Match[str], number: int, last: tuple[int, re.Match[str]] | None
    ) -> bool:
        """Say whether a number points at a question, and is no part of an answer or of talk."""
        before = text[last[1].end() if last else 0 : match.start()][-60:].rstrip()
        known = 0 < number <= len(self._questions)
        if last and not match["named"] and not match["ordinal"]:
            alike = (match["mark"] or "").strip() == (last[1]["mark"] or "").strip()
            parted = before.endswith((",", ";", ".", " and"))
            return known and bool(before) and alike and (parted or number == last[0] + 1)
        if match["named"] or match["ordinal"]:
            return not last or (known and bool(before))
        opening = self.lexicon.lex(before)[-1:]
        led = known and has(opening, "MARK", "REPLACE", "REVISE", "IN", "HEAD", "ENTRY")
        return led or (not opening and (known or bool(match["mark"])))

    def _answer(self, text: str) -> tuple[int, str]:
        """Return an answer without the hedges around it, and how much of the text they take together."""
        start, end = 0, len(text)
        quoted = _QUOTED.match(text)
        for pause in _PAUSE.finditer(text[: 2 * LONGEST_ANSWER], quoted.end() if quoted else 1):
            after = self.lexicon.lex(text[pause.end() : pause.end() + 60])
            if pause.start() < start:
                continue
            if again := re.match(
                r"(?i)(?:(?:no|wait|sorry|actually|i mean|make that)\b[ ,]*)+(?=(?-i:[A-Z\d]))",
                text[pause.end() :],
            ):
                start = pause.end() + again.end()
            elif _is_remark(pause[0].strip(), text[pause.end() :][:60], after):
                end = pause.start()
                break
        body = re.sub(r"(?:[,;/]| and| and for|, for)? *$", "", text[start:end])
        length, tokens = start + len(body), self.lexicon.lex(body)
        hedges = next((at for at, token in enumerate(tokens) if "HEDGE" not in token.kinds), len(tokens))
        while len(tokens) > hedges + 1 and has(tokens[-1:], "HEDGE", "STOP") and body[-3:-2] != ".":
            body = body[: tokens.pop().start].rstrip(" ,")
        if 0 < hedges < len(tokens) and _is_proper(body[tokens[hedges - 1].end :]):
            body = body[tokens[hedges - 1].end :]
        if not tokens or talk.only(tokens, frozenset({"NO_ANSWER", "STOP", "DASH"})):
            return 0, ""
        return length + text[length:].startswith("?"), " ".join(body.split())

    def _described(self, text: str) -> Iterator[tuple[str, int, int, int, str]]:
        """Find clauses with only a question's words and a name: "Caesar crossed the Rubicon"."""
        for clause in re.finditer(
            r"(?:^|(?<=[,;.!] )|(?<=\band ))(?!and )(?:(?! and )[^,;.!?]){3,100}", text
        ):
            said = clause[0].replace(":", " ").replace(" - ", " ").split()
            keys = ["".join(words(word)) for word in said]
            fitting = [at for at, asked in enumerate(self._questions) if not asked.isdisjoint(keys)]
            if len(fitting) != 1:
                continue
            own = [
                at for at, it in enumerate(keys) if it not in self._questions[fitting[0]] and it not in _SMALL
            ]
            answer = " ".join(said[own[0] : own[-1] + 1]) if own else ""
            whole = len(said) > 2 or ":" in clause[0]
            if whole and _is_proper(answer) and _may_be_answer(answer):
                yield str(fitting[0] + 1), clause.start(), clause.start(), clause.end(), answer


def _is_remark(pause: str, text: str, tokens: Sequence[Token]) -> bool:
    """Say whether the words after a pause speak of the answer, as in "Paris, Texas" they do not."""
    if pause not in (",", ";") and (pause[0] in ".!?" or not _is_proper(text)):
        return True
    first = tokens[:1]
    talks = has(first, "HEDGE", "GLUE", "BYE", "HELLO", "REASON", "REVISE") or talk.cue(first)
    return bool(talks) or any(token.word in ("i", "im", "but") for token in tokens[:-1][:3])


class _AnswerReader(Meaning):
    def __init__(self, terms: ContestTerms, on_file: Sequence[str]) -> None:
        super().__init__()
        self._labels = quiz.labels(terms)
        self._sheet = EntrySheet.of(on_file)
        self._before = dict(self._sheet.parts)
        self._unread: list[str] = []

    def slot(self, order: str) -> str:
        return order.partition(": ")[0]

    def obey(self, statement: Statement) -> Sequence[str]:
        sheet, phrase = self._sheet, statement.phrase
        if phrase and phrase.parses[0].rule == "guess":
            tiebreak.take_guess(sheet, statement, phrase)
        elif phrase and phrase.parses[0].rule == "answer":
            self._answer(statement, phrase.tokens[0].value, phrase.tokens[-1].value)
        else:
            self._unread.append(statement.sentence)
        return ()

    def _answer(self, statement: Statement, number: str, answer: str) -> None:
        sheet, line = self._sheet, shortened(f"{number}. {answer}")
        again = number in sheet.taken and sheet.parts[number] != answer
        if number not in self._labels:
            sheet.problems.append(Problem(line, f"The questions run from 1 to {len(self._labels)}."))
        elif len(answer) > LONGEST_ANSWER:
            sheet.refuse(number, line, f"Keep an answer within {LONGEST_ANSWER} characters.")
        elif again and not has(statement.line.tokens, "REVISE", "REPLACE"):
            # The second number may be a slip for the next question's.
            del sheet.parts[number]
            sheet.parts |= {number: self._before[number]} if number in self._before else {}
            sheet.taken = [label for label in sheet.taken if label != number]
            sheet.refuse(number, line, f"Question {number} is answered more than once. Send one answer.")
        else:
            sheet.take(number, answer)

    def cancel(self, statement: Statement) -> bool:
        if not statement.phrase:
            self._sheet.parts, self._sheet.taken = {}, []
            self.cleared.append("")
        return not statement.phrase

    def finish(self) -> Reading:
        return replace(self._sheet.reading([*self._labels, tiebreak.LABEL]), unread=tuple(self._unread))
