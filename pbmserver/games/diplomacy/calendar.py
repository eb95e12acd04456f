"""Phases: their codes, their sequence, and the ways in which people name them."""

import re

from pbmserver.games.diplomacy.position import Position
from pbmserver.ruleset import Phase

MOVEMENT = "movement"
RETREAT = "retreat"
ADJUSTMENT = "adjustment"

_YEAR = ("SM", "SR", "FM", "FR", "WA")
_SEASONS = {"S": "Spring", "F": "Fall", "W": "Winter"}
_KINDS = {"M": (MOVEMENT, "movement"), "R": (RETREAT, "retreats"), "A": (ADJUSTMENT, "adjustments")}


def phase_of(code: str, waiting: tuple[str, ...] = ()) -> Phase:
    season, year, letter = code[0], int(code[1:-1]), code[-1]
    kind, words = _KINDS[letter]
    return Phase(
        code=code,
        # The judges code the winter under Fall.
        label=f"F{year:04}B" if season == "W" else code,
        title=f"{_SEASONS[season]} {year} {words}",
        kind=kind,
        year=year,
        rank=year * len(_YEAR) + _YEAR.index(season + letter),
        waiting=waiting,
    )


_SEASON = r"(?P<season>spring|spr|summer|fall|autumn|aut|winter)"
_KIND = r"(?:movements?|moves?|retreats?|builds?|adjustments?|removals?|disbands?)"
_NUMBER = r"(?P<year>\d{4}|['’‘`]?\d\d)(?!\d|:\d|(?:st|nd|rd|th)\b)"
_GAP = r"[ \t,.:/_(-]{0,4}"
_OF = rf"{_GAP}(?:(?:phase|orders|results){_GAP})?(?:(?:for|of|in){_GAP})?(?:the{_GAP})?"
_BEFORE = rf"(?:(?P<before>{_KIND}){_OF})?"
_AFTER = rf"(?:{_GAP}(?:orders{_GAP})?(?P<after>{_KIND}|[mrb](?!\s*\w))\b)?"
_NAMES = [
    re.compile(rf"(?<![^\W_])(?<!\w['’]){pattern}(?![^\W_])", re.IGNORECASE)
    for pattern in (
        rf"(?P<season>[sfw]){_NUMBER}(?P<after>[mrab])",
        rf"{_BEFORE}{_SEASON}(?:{_GAP}(?P<between>{_KIND}))?{_OF}{_NUMBER}{_AFTER}",
        rf"{_BEFORE}(?P<season>[sfw])(?: (?=\d{{4}}))?{_NUMBER}{_AFTER}",
        rf"{_BEFORE}(?=\d{{4}}|['’‘`]){_NUMBER}{_GAP}{_SEASON}{_AFTER}",
        rf"(?P<before>builds?|adjustments?|removals?){_OF}(?=\d{{4}}|['’‘`]){_NUMBER}",
        rf"(?=\d{{4}}){_NUMBER}{_GAP}(?P<after>builds?|adjustments?|removals?)",
    )
]
# Only on a map set in antiquity is "Spring 3" a year rather than a date or a count.
_EARLY = re.compile(
    rf"(?<![^\W_]){_BEFORE}{_SEASON}(?:{_GAP}(?P<between>{_KIND}))?{_OF}"
    rf"(?P<year>\d{{3}}|\d)(?!\d|:\d|(?:st|nd|rd|th)\b){_AFTER}(?![^\W_])",
    re.IGNORECASE,
)
_BARE = re.compile(r"(retreats?)|builds?|removals?|adjustments?|winter", re.IGNORECASE)


def find_phase(position: Position, text: str) -> Phase | None:
    """Return the first phase that a line names, whether past, present or to come."""
    now = position.phase
    if bare := _BARE.fullmatch(text.strip(" \t\r\n:.")):
        if not bare[1]:
            return phase_of(f"W{now[1:-1]}A")
        return phase_of(f"S{int(now[1:-1]) + 1:04}R" if now[0] == "W" else f"{now[:-1]}R")
    patterns = [*_NAMES, _EARLY] if now[1] == "0" else _NAMES
    matches = [match for pattern in patterns if (match := pattern.search(text))]
    if not matches:
        return None
    words = min(matches, key=lambda match: match.start()).groupdict("")
    code = _code(now, {name: word.lower() for name, word in words.items()})
    return phase_of(code) if code else None


def _code(now: str, words: dict[str, str]) -> str | None:
    year = _full_year(words["year"].lstrip("'’‘`"), int(now[1:-1]))
    season = words.get("season", "winter")
    letter = {"s": "S", "f": "F", "a": "F", "w": "W"}[season[0]]
    kind = words.get("after") or words.get("between") or words.get("before") or ""
    if letter == "W":
        return f"W{year:04}A"
    if season == "summer" or kind == "r" or kind.startswith(("ret", "dis")):
        return f"{letter}{year:04}R"
    if kind.startswith(("a", "b", "rem")):
        return f"W{year:04}A" if letter == "F" else None
    return now if not kind and now[:-1] == f"{letter}{year:04}" else f"{letter}{year:04}M"


def _full_year(digits: str, present: int) -> int:
    """Take two digits for the nearest year that ends in them."""
    if len(digits) != 2:
        return int(digits)
    year = present + (int(digits) - present + 50) % 100 - 50
    return year if year >= 0 else year + 100
