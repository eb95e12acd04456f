"""Tells a letter's talk from its courtesies, where no ruleset reads the letter."""

import re
from collections.abc import Iterable, Sequence

from pbmserver.reading import free_text, has

MAX_EXAMINED = 40
_LIMITS = re.compile(
    r"(?i)\d|\b(but|only|except|keep|leave|undo|maybe|perhaps|later|tomorrow|yet|before|first|second|both|all"
    r"|order|move|line|part|bit|army|armies|fleets?|units?|pieces?)\b"
)
_DENIES = re.compile(
    r"(?i)(^|[,;:])\W*(actually |please )?(no|not|never|do not|don['’]?t)\b|(\bnot|n['’]t)\W*$"
)


def is_name(sentence: str, names: Sequence[str]) -> bool:
    """Say whether a sentence is only the writer's name, a part of it, or its initials."""
    own = {part for name in names for word in re.findall(r"\w+", name.casefold()) for part in (word, word[0])}
    words = set(re.findall(r"\w+", sentence.casefold()))
    return bool(words) and words <= own and "?" not in sentence


def among(lines: Iterable[str]) -> list[str]:
    """Return the lines that are neither blank nor a courtesy."""
    said = [line for line in map(str.strip, lines) if line]
    if len(said) > MAX_EXAMINED:
        return said
    return [
        line for line in free_text.without_sign_off(said) if not free_text.is_courtesy(line, "HELLO", "BYE")
    ]


def is_one_line(lines: Iterable[str]) -> bool:
    """Say whether a letter has no more than one line, besides courtesies and a name below."""
    said = among(lines)
    return len(said) <= 1 or (len(said) == 2 and free_text.is_name(said[1]))


def is_reason(above: str, below: str) -> bool:
    """Say whether the clauses around a request leave it whole: no condition, limit, denial or report."""
    text = f"{above} {below}"
    return not (
        _LIMITS.search(text)
        or _DENIES.search(below)
        or _DENIES.search(re.sub(r"(?i)\bno\b", "", above))
        or has(free_text.words(text), "CONDITION", "CHOICE", "TAKE_BACK")
        or has(free_text.words(above), "REPORT", "SUPPOSAL", "QUESTION")
    )


def own_words(text: str) -> set[str]:
    """Return the words that are not common to all games' talk, such as the names of pieces and places."""
    return {word.word for word in free_text.words(text) if word.kinds <= {"NAME", "WORD"}}
