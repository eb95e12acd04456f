"""Free text, which the GM judges without seeing names."""

import re
from collections.abc import Mapping

from pbmserver.dice import take
from pbmserver.games.contests.state import ContestTerms
from pbmserver.games.name_lists.courtesy import is_name, without_courtesies
from pbmserver.games.name_lists.lists import in_order, name_problem, read_list
from pbmserver.games.name_lists.names import key, name_index, words
from pbmserver.games.name_lists.sheet import EntrySheet, listed, numbered, shortened
from pbmserver.ruleset import Dice, Problem

ENTRY, VERDICT = "Entry", "Verdict"
FIRST_NUMBER = 101
"""So that an entry's number is never taken for a place."""
_LABEL = re.compile(
    r"(?i)(?:(?:here(?:['’]s| is) )?(?:my|a|the) (?:new |revised )?)?(?:entry|caption)(?: is)? ?:\s*"
)
_PREFACE = re.compile(r"(?i).{0,40}\b(?:my|an?) (?:\w+ )?(?:entry|caption|attempt)\b.{0,40}")


def read_entry(sheet: EntrySheet, terms: ContestTerms, text: str, seat: str) -> dict[str, str]:
    if not text:
        # This is how the GM's STATUS asks what a named seat has on file.
        return {ENTRY: f"{ENTRY}: on file, and sealed"}
    labelled = [line for line in map(str.strip, text.splitlines()) if _LABEL.match(line)]
    entry = _words_of(text)
    count = len(entry.split())
    sheet.chat = bool(entry) and not labelled
    if len(labelled) > 1:
        sheet.refuse(ENTRY, labelled[-1], "Each person has one entry, and this letter has several. Send one.")
    elif sheet.chat and (sheet.parts.get(ENTRY, entry) != entry or is_name(entry)):
        # "Did you get it?" must not replace a caption.
        sheet.refuse(ENTRY, entry, 'If this is to be your entry, send it again after "Entry:".')
    elif count > terms["max_words"] or len(entry) > 20 * terms["max_words"]:
        limit = f"{terms['max_words']} words and {20 * terms['max_words']} characters"
        sheet.refuse(ENTRY, entry, f"That is too long, at {count} words. The limit is {limit}.")
    elif entry:
        if set(words(seat)) <= set(words(entry)):
            sheet.remarks.append("Your entry holds your name, which the judge is not meant to see.")
        if not labelled:
            sheet.remarks.append('If that is not just what you meant, send it again after "Entry:".')
        sheet.take(ENTRY, entry)
    return {}


def _words_of(text: str) -> str:
    """Return the paragraph after "Entry:", or else the letter without its greeting, preface and name."""
    lines = without_courtesies(text)
    start = next((at for at, line in enumerate(lines) if _LABEL.match(line)), None)
    if start is not None:
        lines = [_LABEL.sub("", lines[start], count=1), *lines[start + 1 :]]
    paragraphs = [block.split("\n") for block in re.split(r"\n{2,}", "\n".join(lines).strip())]
    if start is not None:
        paragraphs = paragraphs[:1]
    elif len(paragraphs) > 1 and _PREFACE.fullmatch(" ".join(paragraphs[0])):
        paragraphs = paragraphs[1:]
    lines = [line for paragraph in paragraphs for line in paragraph]
    if len(lines) > 1 and is_name(lines[-1]):
        lines.pop()
    return " ".join(" ".join(lines).split())


def blind(entries: Mapping[str, Mapping[str, str]]) -> dict[str, list[str]]:
    """Number the entries alphabetically, so that a number does not reveal its writer."""
    texts = sorted({entry[ENTRY] for entry in entries.values()}, key=lambda text: (key(text), text))
    return {
        str(number): [seat for seat, entry in entries.items() if entry[ENTRY] == text]
        for number, text in enumerate(texts, FIRST_NUMBER)
    }


def by_number(entries: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {number: entries[seats[0]][ENTRY] for number, seats in blind(entries).items()}


def read_verdict(sheet: EntrySheet, captions: Mapping[str, str], text: str) -> dict[str, str]:
    index = name_index(captions)
    # The judge may copy an entry whole, and its words are no part of the verdict.
    for number, caption in captions.items():
        text = re.sub(rf"(?<={number})\W+" + r"\s+".join(map(re.escape, caption.split())), "", text)
    listing = read_list(text, index, {VERDICT: captions})
    chosen = [mention for mention in listing.mentions if mention.name]
    ordered = in_order(chosen, listing.backwards)
    unknown = [n for n in re.findall(r"\b\d{3}\b", text) if n not in captions]
    faults = [name_problem(m, index, "the number of an entry") for m in listing.unmatched() if not m.loose]
    faults += [Problem(number, "No entry has that number.") for number in unknown]
    faults += [Problem(shortened(line), "Write just the numbers, best first.") for line in listing.talk]
    if isinstance(ordered, str):
        faults.append(Problem(VERDICT, ordered))
    elif len({mention.name for mention in ordered}) < len(ordered):
        faults.append(Problem(VERDICT, "An entry is named twice. Send the verdict again."))
    elif ordered and not faults:
        sheet.take(VERDICT, [mention.name for mention in ordered])
    sheet.problems += faults
    sheet.chat = listing.chat
    verdict = listed(sheet.parts.get(VERDICT, ""))
    sheet.remarks += [f'Place {at} goes to "{captions[number]}"' for at, number in enumerate(verdict, 1)]
    return {VERDICT: numbered(VERDICT, verdict)}


def bot(captions: Mapping[str, str], judging: bool, dice: Dice) -> str:
    if judging:
        return f"{VERDICT}: {', '.join(take(list(captions), 3, dice)[0])}"
    return f"{ENTRY}: I told you that we needed {dice.roll(99) + 1} more dice."
