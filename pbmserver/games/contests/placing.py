"""From the entries and the GM's answer to a table of places."""

from collections.abc import Mapping
from decimal import Decimal

from pbmserver.games.contests import captions, quiz, rankings, tiebreak
from pbmserver.games.contests.sheet import listed
from pbmserver.ruleset import Json

Entries = Mapping[str, Mapping[str, str]]


def wanted(terms: Json) -> list[str]:
    """Return the labels of an entry's parts."""
    if terms["kind"] == "text":
        return [captions.ENTRY]
    labels = quiz.labels(terms) if terms["kind"] == "quiz" else list(terms["lists"])
    return labels + [tiebreak.LABEL] * bool(terms["tiebreak"])


def owed(terms: Json) -> list[str]:
    """Return the labels of the parts that the GM must send."""
    return [captions.VERDICT] if terms["kind"] == "text" else wanted(terms)


def table(terms: Json, entries: Entries, answer: Mapping[str, str]) -> list[Json]:
    """Return a row for each placed entry, best first. Those that nothing parts share a place."""
    rows = _judged(entries, answer) if terms["kind"] == "text" else _scored(terms, entries, answer)
    return [row | {"won": row["place"] <= terms["winners"]} for row in rows]


def _judged(entries: Entries, answer: Mapping[str, str]) -> list[Json]:
    writers = captions.blind(entries)
    return [
        {"place": place, "name": seat, "text": entries[seat][captions.ENTRY]}
        for place, number in enumerate(listed(answer[captions.VERDICT]), 1)
        for seat in writers[number]
    ]


def _scored(terms: Json, entries: Entries, answer: Mapping[str, str]) -> list[Json]:
    is_quiz = terms["kind"] == "quiz"
    rows, merits = {}, {}
    for seat, entry in entries.items():
        guess = entry.get(tiebreak.LABEL, "")
        rows[seat] = (quiz.score if is_quiz else rankings.score)(terms, entry, answer)
        rows[seat] |= {"name": seat, "guess": guess}
        miss = abs(Decimal(guess) - Decimal(answer[tiebreak.LABEL])) if guess else Decimal("Infinity")
        merits[seat] = (-rows[seat]["score"] if is_quiz else rows[seat]["score"], miss)
    order = sorted(merits.values())
    return [
        rows[seat] | {"place": order.index(merits[seat]) + 1} for seat in sorted(rows, key=merits.__getitem__)
    ]
