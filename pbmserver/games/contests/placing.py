"""From the entries and the GM's answer to a table of places."""

from collections.abc import Mapping
from decimal import Decimal

from pbmserver.games.contests import captions, quiz, rankings, tiebreak
from pbmserver.games.contests.state import ContestTerms, Placing
from pbmserver.games.name_lists.sheet import listed

Entries = Mapping[str, Mapping[str, str]]


def entry_labels(terms: ContestTerms) -> list[str]:
    """Return the labels of an entry's parts."""
    if terms["kind"] == "text":
        return [captions.ENTRY]
    labels = quiz.labels(terms) if terms["kind"] == "quiz" else list(terms["lists"])
    return [*labels, tiebreak.LABEL] if terms["tiebreak"] else labels


def answer_labels(terms: ContestTerms) -> list[str]:
    """Return the labels of the parts that the GM must send."""
    return [captions.VERDICT] if terms["kind"] == "text" else entry_labels(terms)


def table(terms: ContestTerms, entries: Entries, answer: Mapping[str, str]) -> list[Placing]:
    """Return a row for each placed entry, best first. Entries that tie share a place."""
    return (_judged if terms["kind"] == "text" else _scored)(terms, entries, answer)


def _judged(terms: ContestTerms, entries: Entries, answer: Mapping[str, str]) -> list[Placing]:
    writers = captions.blind(entries)
    return [
        {
            "place": place,
            "name": seat,
            "text": entries[seat][captions.ENTRY],
            "won": place <= terms["winners"],
        }
        for place, number in enumerate(listed(answer[captions.VERDICT]), 1)
        for seat in writers[number]
    ]


def _scored(terms: ContestTerms, entries: Entries, answer: Mapping[str, str]) -> list[Placing]:
    is_quiz = terms["kind"] == "quiz"
    scores, guesses, merits = {}, {}, {}
    for seat, entry in entries.items():
        guess = guesses[seat] = entry.get(tiebreak.LABEL, "")
        scores[seat] = (quiz.score if is_quiz else rankings.score)(terms, entry, answer)
        miss = abs(Decimal(guess) - Decimal(answer[tiebreak.LABEL])) if guess else Decimal("Infinity")
        merits[seat] = (-scores[seat]["score"] if is_quiz else scores[seat]["score"], miss)
    order = sorted(merits.values())
    places = {seat: order.index(merits[seat]) + 1 for seat in sorted(merits, key=merits.__getitem__)}
    return [
        {
            **scores[seat],
            "name": seat,
            "guess": guesses[seat],
            "place": place,
            "won": place <= terms["winners"],
        }
        for seat, place in places.items()
    ]
