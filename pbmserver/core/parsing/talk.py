"""Tells a letter's talk from its courtesies, where no ruleset reads the letter."""

import re
from collections.abc import Iterable, Sequence

from pbmserver.reading import free_text

MAX_EXAMINED = 40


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
