"""Tells a letter's talk from its courtesies, where no ruleset reads the letter."""

import re
from collections.abc import Iterable, Sequence

_COURTESY = re.compile(
    r"(?i)(hi|hello|dear|(many )?thanks|thank you|cheers|(best |kind )?regards|best|yours)\W*( \w+\W*)?"
)


def is_name(sentence: str, names: Sequence[str]) -> bool:
    """Say whether a sentence is only the writer's name, a part of it, or its initials."""
    own = {part for name in names for word in re.findall(r"\w+", name.casefold()) for part in (word, word[0])}
    words = set(re.findall(r"\w+", sentence.casefold()))
    return bool(words) and words <= own and "?" not in sentence


def among(lines: Iterable[str]) -> list[str]:
    return [line for line in map(str.strip, lines) if line and not _COURTESY.fullmatch(line[:100])]
