"""Which week of the real season a league's week is."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pbmserver.games.league.nflverse.tables import Record

_KIND = r"(?:reg(?:ular)?|post|play-?offs?)(?:[ -]?season)?"
_YEAR = r"(?:season )?(?:19|20)\d\d(?: season)?"
_SAID = re.compile(
    rf"(?i)(?:\b(?:league )?week (?P<league>\d{{1,2}}) ?(?:is|=|:) ?(?:the )?)?(?:{_YEAR},? )?"
    rf"\b(?:real|nfl)(?: nfl)?(?:,? (?:{_YEAR}|{_KIND})){{0,2}},? (?:week|wk):? ?(?P<week>\d{{1,2}})\b"
    rf"(?:,? (?:of |in )?(?:the )?(?:{_YEAR}|{_KIND})\b){{0,2}}"
)
MENTION = re.compile(
    r"(?i)\b(?:real|nfl)\b(?:[^.!?;]{0,30}?\b(?:week|wk)s?\W{0,3}\d+|\W{1,3}(?:\w+ )?(?:week|wk)\b)"
)
"""Words about a real week, whether or not `said_in` can read them."""
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_NUMBERS = {
    word: number
    for words in (
        (*_CARDINALS.split(), *_TEENS, "twenty", "twenty-one", "twenty-two"),
        (*_ORDINALS.split(), *(f"{teen}th" for teen in _TEENS), "twentieth", "twenty-first", "twenty-second"),
    )
    for number, word in enumerate(words, 1)
}
_NUMBER = rf"(\d{{1,2}}(?:st|nd|rd|th)?|{'|'.join(reversed(_NUMBERS)).replace('-', '[- ]')})"
_NUMBER_AFTER = re.compile(
    rf"(?i)(?<!this )(?<!last )(?<!next )\b(?:week|wk)(?: number| no\b)?[ .:#_-]{{1,3}}{_NUMBER}\b"
)
_NUMBER_BEFORE = re.compile(
    rf"(?i)\b(?:the|(?<=nfl's )|(?<=nfl’s )) ?{_NUMBER}(?<=st|nd|rd|th) ((?:real |nfl )?)week\b"
)
_OF_THE_NFL = re.compile(r"(?i)\b(week \d+) (?:of|in) the (\d{4} )?(?:real|nfl)\b(?: season)?")
_POINTING = frozenset(
    re.findall(
        r"\S+",
        "this these it it's here here's is are the a my new both two file files stats statistics figures "
        "data for from of use take please attached below enclosed sending i'm hi hello ok and",
    )
)
_SEASON = re.compile(r"(?i)\W*(?:(?:real|nfl) )?season:? ((?:19|20)\d\d)\W*")


class RealWeek(NamedTuple):
    season: int = 0
    """0 if it is not known. So is `week`."""
    week: int = 0
    post: bool = False

    def __str__(self) -> str:
        season = f" of {self.season}" if self.season else ""
        return f"NFL {'post-season ' if self.post else ''}week {self.week}{season}"


class Said(NamedTuple):
    league_week: int | None
    real: RealWeek


def of(record: Record) -> RealWeek:
    return RealWeek(
        int(record["season"]), int(record["week"]), record.get("seasontype", "").upper() == "POST"
    )


def in_digits(line: str) -> str:
    """Give "week five" and "the fifth week" as "week 5", and "week 5 of the NFL season" as "NFL week 5"."""

    def number(words: str) -> str:
        return str(_NUMBERS.get(words.lower().replace(" ", "-")) or words.lower().rstrip("stndrh"))

    line = _NUMBER_BEFORE.sub(lambda found: f"{found[2]}week {number(found[1])}", line)
    line = _NUMBER_AFTER.sub(lambda found: f"week {number(found[1])}", line)
    return _OF_THE_NFL.sub(r"\2NFL \1", re.sub(r"(?i)\bnfl['’]s\b", "NFL", line))


def said_in(line: str) -> tuple[Said | None, str]:
    """Return what a line says of the real week, as in "Week 1 is NFL week 3", and the rest of the line."""
    if season := _SEASON.fullmatch(line[:100]):
        return Said(None, RealWeek(int(season[1]))), ""
    found = _SAID.search(line)
    if found is None:
        return None, line
    # "Last time I sent NFL week 5" chooses nothing, so its sentence may only point at the files.
    before, after = re.split(r"[.!;]", line[: found.start()])[-1], re.split(r"[.!;]", line[found.end() :])[0]
    if not set(re.findall(r"[\w'?]+", f"{before} {after}".lower().replace("’", "'"))) <= _POINTING:
        return None, line
    year, post = re.search(r"\d{4}", found[0]), re.search("(?i)post|play", found[0])
    real = RealWeek(int(year[0]) if year else 0, int(found["week"]), bool(post))
    league_week = int(found["league"]) if found["league"] else None
    return Said(league_week, real), f"{line[: found.start()]} {line[found.end() :]}".strip()


def expected(number: int, known: Mapping[int, RealWeek]) -> RealWeek:
    """Count on from the last league week whose real week is known. Without one, week 3 is real week 3."""
    last = max((each for each in known if each <= number), default=0)
    real = known.get(last, RealWeek())
    return real._replace(week=real.week + number - last)


def choose(wanted: RealWeek, held: Collection[RealWeek]) -> RealWeek | str:
    """Return the wanted week among those that a file holds, or say why there is none."""
    seasons = sorted({each.season for each in held})
    if not wanted.season and len(seasons) > 1:
        example = wanted._replace(season=seasons[-1])
        return f'It holds the seasons {seasons[0]} to {seasons[-1]}. Say which, as in "{example}".'
    season = wanted.season or max(seasons, default=0)
    # The post-season's weeks are numbered on from the regular season's.
    for post in (wanted.post, True):
        if (real := RealWeek(season, wanted.week, post)) in held:
            return real
    if not held:
        return "It has headings, but no rows. Download it again."
    first, last = min(held), max(held)
    span = f"only {last}" if first == last else f"{first} to {last}"
    return (
        f"It has no rows for {wanted}: it holds {span}. Send a newer file, or name the real week on a line "
        f'of its own, as in "{last}".'
    )
