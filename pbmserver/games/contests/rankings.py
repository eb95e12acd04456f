"""Rankings of titles or teams: reading an entry or the real standings, and the distance between them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from pbmserver.games.contests.state import ContestTerms, EntryScore, ListScore
from pbmserver.games.name_lists.lists import Listing, Mention, counts_down, in_order, name_problem, read_list
from pbmserver.games.name_lists.sheet import EntrySheet, listed, numbered, series, shortened
from pbmserver.reading.names import name_index
from pbmserver.ruleset import Problem

Places = list[list[str]]
"""From first to last, the names that share each place."""


def read(sheet: EntrySheet, terms: ContestTerms, text: str, *, real: bool) -> dict[str, str]:
    """Take each list that is whole, and return how a receipt spells them. Only `real` ones may have ties."""
    lists = terms["lists"]
    index = name_index([name for names in lists.values() for name in names], terms["nicknames"])
    listing = read_list(text, index, lists, terms["nicknames"])
    faults = len(sheet.problems)
    for label, names in lists.items():
        if mentions := _of_list(listing, names):
            places = _places(mentions, names, listing, real)
            if isinstance(places, str):
                sheet.refuse(label, label, places)
            else:
                sheet.take(label, map(" = ".join, places))
                sheet.remarks += _possible_ties(mentions, places) if real else []
    whole = len(sheet.problems) == faults and any(label in sheet.taken for label in lists)
    what = "a team in this pool" if terms["kind"] == "pool" else "a title in this contest"
    unmatched = [
        m for m in listing.unmatched() if not whole or (not m.loose and m.heading not in sheet.taken)
    ]
    sheet.problems[faults:faults] = [
        name_problem(m, index, what) for m in unmatched if not whole or m.heading
    ]
    named = {problem.line for problem in sheet.problems}
    if others := [f'"{shortened(m.said)}"' for m in listing.unmatched() if shortened(m.said) not in named]:
        sheet.remarks.append(f"Passed over, as not {what}: {series(others, 5)}.")
    if whole or len(sheet.problems) > faults:
        sheet.remarks += listing.unread()
    else:
        reason = "To change a list, send all of it, from first to last."
        sheet.problems += [Problem(shortened(line), reason) for line in listing.talk[:3]]
    sheet.chat = listing.chat
    return {label: _spelt(label, sheet.parts[label]) for label in lists if label in sheet.parts}


def _of_list(listing: Listing, names: Sequence[str]) -> list[Mention]:
    mentions = [mention for mention in listing.mentions if mention.name in names]
    firm = {mention.name for mention in mentions if not mention.loose}
    kept = [mention for mention in mentions if not mention.loose or mention.name not in firm]
    return [] if len(kept) == 1 and kept[0].loose else kept


def _places(mentions: list[Mention], names: Sequence[str], listing: Listing, real: bool) -> Places | str:
    counts = Counter(mention.name for mention in mentions)
    faults = {
        "Missing": [name for name in names if not counts[name]],
        "Repeated": [name for name in names if counts[name] > 1],
    }
    if found := [f"{fault}: {series(which, 100)}." for fault, which in faults.items() if which]:
        return " ".join([*found, f"Send this list again, with each of its {len(names)} names once."])
    places = _with_ties(mentions, listing) if real and not counts_down(mentions) else None
    if places is not None:
        return places
    ordered = in_order(mentions, listing.backwards)
    if isinstance(ordered, str):
        return ordered
    first, last = ordered[0].place, ordered[-1].place
    if first is not None and last is not None and last - first != len(names) - 1:
        return f"Its numbers are not places. Number it from 1 to {len(names)}, or not at all."
    return [[mention.name] for mention in ordered]


def _with_ties(mentions: list[Mention], listing: Listing) -> Places | str | None:
    """Read standings that show a tie, by their numbers, their records or their signs."""
    unclear = "It is not clear who tied. Number the places, with the same number for those that tie."
    if any(mention.place is not None for mention in mentions):
        places = _by_number(mentions)
    elif all(mention.record for mention in mentions):
        shares = [m.record[0] / (sum(m.record) or 1) for m in mentions]
        if shares != sorted(shares, reverse=True):
            return "The won-lost records are not in order. Sort the list, or number the places."
        places = [[m.name for m in tied] for _, tied in groupby(mentions, lambda m: m.record)]
    else:
        places = _by_sign(mentions)
    shared = {name for tied in places or () if len(tied) > 1 for name in tied}
    told = [m.name for m in mentions for line in listing.talk if m.name in line and re.search(r"\btie", line)]
    if {*told, *(m.name for m in mentions if m.tie)} - shared or (places is None and _signs(mentions)):
        return unclear
    return places if shared or all(m.record and m.place is None for m in mentions) else None


def _possible_ties(mentions: list[Mention], places: Places) -> list[str]:
    """Point out teams with equal records but different places, as a newspaper's table has them."""
    return [
        f"{one.name} and {other.name} have the same record. If they tied, give them the same number."
        for one, other in pairwise(mentions)
        if one.record and one.record == other.record
        if not any(one.name in tied and other.name in tied for tied in places)
    ]


def _by_number(mentions: list[Mention]) -> Places | None:
    numbers: list[Fraction] = []
    for mention in mentions:
        if mention.place is None and (not numbers or mention.link not in ("=", "/", "and")):
            return None
        numbers.append(numbers[-1] if mention.place is None else mention.place)
    if max(numbers) > len(mentions) or len(set(numbers)) == 1 < len(mentions) - 1:
        return None
    pairs = sorted(zip(numbers, mentions, strict=True), key=lambda pair: pair[0])
    return [[mention.name for _, mention in tied] for _, tied in groupby(pairs, lambda pair: pair[0])]


def _by_sign(mentions: list[Mention]) -> Places | None:
    slashes_part = all(mention.link in ("/", "") for mention in mentions) and mentions[1].link == "/"
    places = [[mentions[0].name]]
    for at, mention in enumerate(mentions[1:], 1):
        before = mentions[at - 1]
        if mention.tie and before.tie and len(places[-1]) > 2:
            return None  # Four in a row may be two pairs.
        if (
            mention.link == "="
            or (mention.link == "/" and not slashes_part)
            or (mention.link in ("and", "/") and (mention.tie or before.tie))
            or (mention.tie and before.tie)
        ):
            places[-1].append(mention.name)
        else:
            places.append([mention.name])
    return places


def _signs(mentions: list[Mention]) -> bool:
    return any(mention.tie or mention.link == "=" for mention in mentions)


def _spelt(label: str, value: str) -> str:
    if " = " not in value:
        return numbered(label, listed(value))
    shown = (f"{plain(place)}. {name}" for name, place in real_places(value).items())
    tidy = (re.sub(r"^(\d+\.5)\.", r"\1", text).replace(" ", "\0") for text in shown)
    return f"{label}: {', '.join(tidy)}"


def real_places(value: str) -> dict[str, Fraction]:
    """Return each name's place. Those that tie share the mean of theirs."""
    places: dict[str, Fraction] = {}
    for tied in (part.split(" = ") for part in listed(value)):
        places |= dict.fromkeys(tied, len(places) + Fraction(len(tied) + 1, 2))
    return places


def score(terms: ContestTerms, entry: Mapping[str, str], real: Mapping[str, str]) -> EntryScore:
    """Return an entry's score, with the details of each list."""
    lists: list[ListScore] = []
    winners = []
    for label, names in terms["lists"].items():
        places, picks = real_places(real[label]), listed(entry.get(label, ""))
        distance = sum(abs(places[name] - at) for at, name in enumerate(picks, 1))
        if picks and terms["kind"] == "pool" and places[picks[0]] == min(places.values()):
            winners.append(picks[0])
        lists.append(
            {
                "label": label,
                "score": plain(distance if picks else worst(names)),
                "picks": [[name, plain(places[name])] for name in picks],
            }
        )
    total = Fraction(sum(part["score"] for part in lists)) - len(winners)
    return {"score": plain(total), "lists": lists, "winners": winners}


def worst(names: Sequence[str]) -> int:
    """No ranking of n names is further out than n * n / 2."""
    return len(names) ** 2 // 2


def plain(number: Fraction | int) -> int | float:
    """Convert for JSON. Scores are whole or halves, which a float holds exactly."""
    return int(number) if number == int(number) else float(number)
