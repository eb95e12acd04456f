"""Quizzes: the key that marks the answers."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pbmserver.games.contests.state import ContestTerms, EntryScore
from pbmserver.games.name_lists.sheet import series
from pbmserver.reading.names import words


def labels(terms: ContestTerms) -> list[str]:
    return [str(number) for number in range(1, len(terms["questions"]) + 1)]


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
