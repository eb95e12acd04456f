"""What a letter does to a quiz's answers on file, or to the GM's key."""

from collections.abc import Sequence
from dataclasses import replace

from pbmserver import reading
from pbmserver.games.contests import quiz, tiebreak
from pbmserver.games.contests.quiz_language import QuizLanguage
from pbmserver.games.contests.quiz_text import (
    LONGEST_ANSWER,
    is_proper,
    may_be_answer,
    numbered,
    unnumbered_lists,
    with_pointers,
)
from pbmserver.games.contests.state import ContestTerms
from pbmserver.games.name_lists.sheet import EntrySheet, parts, shortened
from pbmserver.reading import Doubt, Meaning, Statement, has
from pbmserver.reading.text import LONGEST_TEXT
from pbmserver.ruleset import Problem, Reading


def read(terms: ContestTerms, text: str, on_file: Sequence[str]) -> Reading:
    language, listed, problems = QuizLanguage(terms), False, []
    if len(text) <= LONGEST_TEXT:
        text = with_pointers(tiebreak.labelled(text, terms["tiebreak"]), terms, parts(on_file))
    parsed = reading.parse(language, text)
    if parsed.unread and not any(has(it.tokens, "ANSWER") for it in parsed.statements):
        lists = [found for found in unnumbered_lists(text) if all(map(may_be_answer, found))]
        fitting = [found for found in lists if len(found) == len(terms["questions"])]
        if listed := len(fitting) == 1:
            parsed = reading.parse(language, numbered(text, fitting[0]))
            sure = all(is_proper(it) or (it.islower() and " " not in it) for it in fitting[0])
        elif others := [found for found in lists if len(found) > 1 and all(map(is_proper, found))]:
            reason = 'Put the number of its question before each answer: "1. Paris".'
            problems = [Problem(shortened(", ".join(others[0])), reason)]
    if listed and (not sure or (on_file and not has(language.lex(text), "REVISE", "REPLACE", "OWN"))):
        for statement in parsed.statements:
            statement.doubt = statement.doubt or (Doubt.UNCLEAR if has(statement.tokens, "ANSWER") else None)
    parsed.problems += problems
    return reading.read(parsed, lambda: _AnswerReader(terms, on_file))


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
