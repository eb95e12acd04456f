"""Finds the passwords in a text, also where the command before one is misspelt."""

import re
from collections.abc import Callable
from functools import lru_cache


def _misspellings(word: str) -> str:
    """Return a pattern for a word with one letter wrong, missing, added or out of place."""
    forms = [f"{word[:at]}[a-z]?{word[at + 1 :]}" for at in range(len(word))]
    forms += [f"{word[:at]}[a-z -]{word[at:]}" for at in range(1, len(word) + 1)]
    forms += [f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}" for at in range(len(word) - 1)]
    return f"(?:{'|'.join(forms)})"


def _shortened(word: str) -> set[str]:
    """Two words that are one slip apart have one of these in common."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


_GAP = r"[ \t\xa0]{1,20}"
_START = r"^[> \t\xa0*_]{0,20}+(?=[a-z])"
_WORD = r"[^\s<]+"
_END = r"(?=[ \t\xa0]*(?:[\r\n<]|\Z))"
_FEW_WORDS = rf"{_WORD}(?:(?:{_GAP}{_WORD}){{1,2}}{_END})?"
_PASSWORD = rf"(?:pwd?|pass(?:wd?|code|phrase)|{_misspellings('password')})"
_SET = (
    rf"(?:(?:set|change|reset|update|new){_GAP}(?:(?:my|a|new){_GAP}){{0,2}}"
    rf"|{_misspellings('set')}[ \t\xa0_-]{{0,9}})"
)
_BECOMES = rf"(?:[ \t\xa0]?[:=][ \t\xa0]{{0,9}}|{_GAP}(?:(?:to|is):?{_GAP})?)"
_SETTING = (
    rf"{_START}(?:(?:{_SET}{_PASSWORD}|set{_GAP}pass)"
    rf"(?:{_BECOMES}(?P<stated>{_FEW_WORDS})|:?[ \t\xa0]*\r?\n(?P<below>{_WORD}){_END})"
    rf"|(?:my{_GAP}(?:new{_GAP})?)?{_PASSWORD}{_BECOMES}(?P<bare>{_WORD}){_END})"
    rf"|(?=[sm])\b(?:set[ \xa0]?(?:password|pw)|my (?:new )?password(?= is | to |:))"
    rf"{_BECOMES}(?P<inside>{_WORD})"
)
_SIGNING = (
    rf"{_START}(?:signon|(?-i:SIGN[ -][OI]N|LOG ?[OI]N)):?{_GAP}\S+{_GAP}(?P<stated>{_FEW_WORDS})"
    rf"|(?:\bsignon{_GAP}|{_START}(?:(?-i:CREATE){_GAP}|create{_GAP}\?))\S+{_GAP}(?P<inside>{_WORD})"
    rf"|\b(?:sign on|login|hello|join|observe|watch|monitor|standby|takeover|resign){_GAP}"
    rf"(?P<game>\S+){_GAP}(?P<named>{_WORD})"
)
# Each pattern needs one of its words, and looking for those is much quicker than the pattern.
_PATTERNS = (
    (_SETTING, ("pas", "sword", "pw")),
    (_SIGNING, ("sign", "log", "create", "hello", "join", "observe", "watch", "monitor", "standby", "takeo")),
)
_THREE_WORDS = re.compile(
    rf"(?im){_START}(?P<verb>[a-z]{{3,9}}(?:[ -](?:[oi]n|up|by|over))?):?{_GAP}(?P<game>\S+){_GAP}"
    rf"(?P<named>{_WORD}){_END}"
)
_ANY_WORD = re.compile(_WORD)
_VERBS = (
    "signon",
    "signup",
    "login",
    "join",
    "observe",
    "monitor",
    "standby",
    "takeover",
    "resign",
    "create",
)
_NEAR_VERBS = frozenset().union(*map(_shortened, _VERBS))


@lru_cache(maxsize=256)
def _takes_password(verb: str) -> bool:
    return not _NEAR_VERBS.isdisjoint(_shortened(re.sub("[ -]", "", verb.lower())))


def _matches(text: str, names_game: Callable[[str], bool]) -> list[re.Match[str]]:
    lower, matches = text.lower(), []
    for pattern, clues in _PATTERNS:
        for clue in clues:
            if clue in lower:
                # "JOIN heron plover" gives a password, and "Join me in Munich" does not.
                found = re.finditer(f"(?im){pattern}", text)
                matches += [it for it in found if it.lastgroup != "named" or names_game(it["game"])]
                break
    for it in _THREE_WORDS.finditer(text):
        if _takes_password(it["verb"]) and names_game(it["game"]):
            matches.append(it)
    return matches


def spans(text: str, names_game: Callable[[str], bool]) -> list[tuple[int, int]]:
    """Return where each word stands that is given as a password, in order."""
    if not (matches := _matches(text, names_game)):
        return []
    given = (found.span(found.lastgroup or 0) for found in matches)
    # Two patterns may find the same word.
    starts = {word.end(): word.start() for span in given for word in _ANY_WORD.finditer(text, *span)}
    return sorted((start, end) for end, start in starts.items())


def is_attempt(line: str, names_game: Callable[[str], bool]) -> bool:
    """Say whether a line is some command and a password, and nothing else."""
    return any(
        found.start() == 0 and found.end() == len(line) and found.lastgroup != "bare"
        for found in _matches(line, names_game)
    )
