"""Quizzes: numbered answers, and the key that marks them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pbmserver.games.contests.state import ContestTerms, EntryScore
from pbmserver.games.name_lists.courtesy import is_name, without_courtesies
from pbmserver.games.name_lists.sheet import EntrySheet, series, shortened
from pbmserver.reading.names import words
from pbmserver.ruleset import Problem

LONGEST_ANSWER = 200
_NUMBERED = re.compile(
    r"(?i)[-*•(]? ?(?:(?:q|a|question|answer|no\.?|#) ?(\d{1,3})\b[.):]?"
    r"|(\d{1,3})(?:[):]|\.(?!\d)| ?[-–—=] |\t))"
)


def labels(terms: ContestTerms) -> list[str]:
    return [str(number) for number in range(1, len(terms["questions"]) + 1)]


def read(sheet: EntrySheet, terms: ContestTerms, text: str) -> None:
    questions, lines = terms["questions"], without_courtesies(text)
    answers = _numbered(lines, questions) or _unnumbered(sheet, lines, len(questions))
    for number, answer in answers:
        rivals = {other for same, other in answers if same == number}
        line = shortened(f"{number}. {answer}")
        if not 0 < number <= len(questions):
            sheet.problems.append(Problem(line, f"The questions run from 1 to {len(questions)}."))
        elif len(rivals) > 1:
            sheet.refuse(str(number), line, f"Question {number} is answered more than once. Send one answer.")
        elif len(answer) > LONGEST_ANSWER:
            sheet.refuse(str(number), line, f"Keep an answer within {LONGEST_ANSWER} characters.")
        else:
            sheet.take(str(number), answer)


def _numbered(lines: list[str], questions: Sequence[str]) -> list[tuple[int, str]]:
    answers: list[tuple[int, str]] = []
    blocks: list[tuple[int, list[str]]] = []
    alone = sum(bool(_NUMBERED.match(line)) for line in lines) == 1
    for line in lines:
        if start := _NUMBERED.match(line):
            number, rest = int(start[1] or start[2]), line[start.end() :]
            # "1. Rome 2. Caesar" on one line; but "1: ..." is how an answer stands on file.
            while (alone or "," in rest) and start[0] != f"{number}:" and (cut := _next(rest, number + 1)):
                blocks.append((number, [rest[: cut.start()]]))
                number, rest = number + 1, rest[cut.end() :]
            blocks.append((number, [rest]))
        elif blocks:
            blocks[-1][1].append(line)
    for number, block in blocks:
        if answer := _answer(block, questions[number - 1] if 0 < number <= len(questions) else ""):
            answers.append((number, answer))
    return answers


def _next(text: str, number: int) -> re.Match[str] | None:
    return re.search(rf"[,;]? +\(?{number}[.):] ", text)


def _answer(block: list[str], question: str) -> str:
    """Return what follows a number, less the question if that was copied too."""
    text = "\n".join(block)
    copied = (
        re.match(r"\s*" + r"\s+".join(map(re.escape, question.split())), text, re.I) if question else None
    )
    first, *others = text[copied.end() if copied else 0 :].removeprefix("\n").split("\n")
    if not first.strip() and others:
        first, *others = others
    if len(first) > 60 and others and others[0][:1].islower():
        first += " " + others[0]
    return (
        " ".join(re.sub(r"(?i)^\s*(?:answer|a): ", "", first).split()) if copied else " ".join(first.split())
    )


def _unnumbered(sheet: EntrySheet, lines: list[str], count: int) -> list[tuple[int, str]]:
    """Without numbers, only a paragraph with exactly one answer to each question will do."""
    lines = [line for line in lines if not line.endswith(":") and not _NUMBERED.match(line)]
    paragraphs = [text.split("\n") for text in re.split(r"\n{2,}", "\n".join(lines).strip()) if text]
    lists = [re.split(r" ?[,;] ", p[0].rpartition(": ")[2]) if len(p) == 1 < count else p for p in paragraphs]
    fitting = [answers for answers in lists if len(answers) == count]
    if len(fitting) == 1 and (count > 1 or not sheet.parts):
        return [(n, " ".join(re.sub(r"^[-*•] ", "", a).split())) for n, a in enumerate(fitting[0], 1)]
    sheet.chat = bool(paragraphs)
    longest = max(lists, key=len) if lists else []
    if paragraphs and (len(longest) > 1 or count == 1) and not (len(longest) == 1 and is_name(longest[0])):
        reason = f'Put the number of its question, from 1 to {count}, before each answer: "1. Paris".'
        sheet.problems.append(Problem(shortened(" ".join(longest)), reason))
    return []


def gist(answer: str) -> str:
    """Return an answer without case, accents, spacing or a leading article. Signs and decimals count."""
    marked = re.sub(r"(?<=\d),(?=\d{3}\b)", "", answer)
    marked = re.sub(r"(?<=\d)[.,](?=\d)", "point", re.sub(r"(?<!\w)[-−](?=\d)", "minus", marked))
    said = words(re.sub(r"(?<=\d)/(?=\d)", "over", marked).replace("+", "plus").replace("#", "sharp"))
    return "".join(said[1:] if len(said) > 1 and said[0] in ("the", "a", "an") else said) or answer


def is_right(answer: str, accepted: str) -> bool:
    return bool(answer) and gist(answer) in map(gist, (accepted, *re.split(r" / | ?\| ?", accepted)))


def score(terms: ContestTerms, entry: Mapping[str, str], answer_key: Mapping[str, str]) -> EntryScore:
    marks: list[list[str | bool]] = [
        [entry.get(n, ""), is_right(entry.get(n, ""), answer_key[n])] for n in labels(terms)
    ]
    return {"score": sum(bool(right) for _, right in marks), "marks": marks}


def given(entries: Iterable[Mapping[str, str]], label: str) -> list[str]:
    """Return the different answers to one question, the commonest first."""
    answers = sorted(entry[label] for entry in entries if label in entry)
    spelling = {gist(answer): answer for answer in reversed(answers)}
    return [spelling[same] for same, _ in Counter(map(gist, answers)).most_common()]


def marked_wrong(answers: Sequence[Sequence[str]], answer_key: Mapping[str, str]) -> list[str]:
    """Show the GM what the key turns down, so that a fair variant can be added to it."""
    remarks = []
    for number, sent in enumerate(answers, 1):
        accepted = answer_key.get(str(number))
        if wrong := [f'"{answer}"' for answer in sent if accepted and not is_right(answer, accepted)]:
            remarks.append(f"For question {number}, this key marks as wrong: {series(wrong, 30)}.")
    if remarks:
        remarks.append('To accept several answers, write them as "1. Rome / Roma".')
    return remarks
