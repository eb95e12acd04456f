"""Award ballots: three names to a category, for 5, 3 and 1 points."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypedDict

from pbmserver.dice import take
from pbmserver.games.name_lists.lists import Mention, in_order, name_problem, read_list
from pbmserver.games.name_lists.sheet import EntrySheet, listed, numbered, series, shortened
from pbmserver.reading.names import name_index
from pbmserver.ruleset import Dice, Problem, Reading

POINTS = (5, 3, 1)
SKIP = "skip"
Categories = Mapping[str, Sequence[str]]


class AwardRow(TypedDict):
    place: int
    name: str
    points: int
    firsts: int


class Award(TypedDict):
    category: str
    ballots: int
    rows: list[AwardRow]


def read(
    categories: Categories,
    nicknames: Mapping[str, Sequence[str]],
    own: Collection[str],
    text: str,
    on_file: Sequence[str],
) -> Reading:
    sheet = EntrySheet.of(on_file)
    index = name_index(dict.fromkeys(name for names in categories.values() for name in names), nicknames)
    listing = read_list(sheet.within_limit(text), index, categories, nicknames)
    unmatched = listing.unmatched()
    sheet.problems += [name_problem(mention, index, "a nominee") for mention in unmatched]
    for category, votes in _by_category(sheet, categories, listing.mentions).items():
        ordered = in_order(votes, listing.backwards)
        fault = ordered if isinstance(ordered, str) else _fault(ordered, categories[category], own)
        if not fault and any(m.heading == category and not m.loose for m in unmatched):
            fault = "It holds a name that is not clear. Send this category again."
        if fault:
            sheet.refuse(category, category, fault)
        elif not isinstance(ordered, str):
            sheet.take(category, [mention.name for mention in ordered])
    for category in listing.skipped:
        if category and category not in sheet.taken:
            sheet.take(category, SKIP)
    if sheet.taken or sheet.problems:
        sheet.remarks += listing.unread()
    else:
        reason = "Write the category, a colon and three names, best first."
        sheet.problems += [Problem(shortened(line), reason) for line in listing.talk[:3]]
    sheet.missing = [f"{category} (may be skipped)" for category in categories if category not in sheet.parts]
    sheet.chat = listing.chat
    spelt = {label: numbered(label, listed(value)) for label, value in sheet.parts.items() if value != SKIP}
    return sheet.reading(categories, spelt)


def _by_category(
    sheet: EntrySheet, categories: Categories, mentions: list[Mention]
) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    named = [mention for mention in mentions if mention.name]
    for at, mention in enumerate(named):
        if mention.loose and at and mention.line > named[at - 1].line + 1 and at == len(named) - 1:
            continue  # The voter's own name, under the ballot.
        nominated_in = [category for category, names in categories.items() if mention.name in names]
        fitting = [mention.heading] if mention.heading else nominated_in
        if len(fitting) == 1:
            found.setdefault(fitting[0], []).append(mention)
        else:
            reason = "That name stands in several categories. Write the category before your three names."
            sheet.problems.append(Problem(mention.said, reason, tuple(fitting)))
    return found


def _fault(votes: Sequence[Mention], nominees: Sequence[str], own: Collection[str]) -> str:
    names, due = [mention.name for mention in votes], min(len(POINTS), len(nominees))
    if outside := [name for name in names if name not in nominees]:
        return f"Not nominated in this category: {series(outside)}."
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        return f"Repeated: {series(repeated)}. Name {due} different nominees."
    if len(names) != due:
        return f"It needs {due} names, best first, and has {len(names)}: {series(names)}."
    if [int(mention.place or 0) for mention in reversed(votes)] == list(POINTS):
        return "Its numbers look like points. Number the places 1, 2 and 3, or not at all."
    if names[0] in own:
        return f"{names[0]} is your own, and nobody may put their own first. Second or third is allowed."
    return ""


def tally(categories: Categories, ballots: Iterable[Mapping[str, str]]) -> list[Award]:
    """Return each category's nominees by points. Those with the same points share a place."""
    cast = list(ballots)
    awards: list[Award] = []
    for category, nominees in categories.items():
        votes = [listed(ballot[category]) for ballot in cast if ballot.get(category, SKIP) != SKIP]
        points: Counter[str] = Counter()
        for names in votes:
            points.update(dict(zip(names, POINTS, strict=False)))
        firsts = Counter(names[0] for names in votes)
        order = sorted((n for n in nominees if points[n]), key=lambda name: (-points[name], -firsts[name]))
        rows: list[AwardRow] = [
            {
                "place": 1 + sum(other > points[name] for other in points.values()),
                "name": name,
                "points": points[name],
                "firsts": firsts[name],
            }
            for name in order
        ]
        awards.append({"category": category, "ballots": len(votes), "rows": rows})
    return awards


def bot(categories: Categories, own: Collection[str], dice: Dice) -> str:
    lines = []
    for category, nominees in categories.items():
        first, _ = take([name for name in nominees if name not in own][:6], 1, dice)
        others, _ = take([name for name in nominees if name not in first][:6], len(POINTS) - 1, dice)
        lines.append(f"{category}: {'; '.join(first + others) if first else SKIP}")
    return "\n".join(lines)
