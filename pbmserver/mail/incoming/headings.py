"""The headings that mail programs put above a quote: a block of headers, or a line saying who wrote."""

import re
from dataclasses import dataclass

from pbmserver.mail.incoming import phrases
from pbmserver.mail.incoming.lines import (
    BodyLine,
    is_notation,
    is_quoted,
    mentions_a_move,
    next_text,
    unquoted,
)

LONGEST = 400
LABELLED = re.compile(r"\*?([^\W\d][^:：\d@<>*]{0,24}?)\*? ?[:：]\*?(?!//)(.*)")
GROUPWISE = re.compile(r">>> [^>].*\d:\d\d.{0,12}>>>\s*$")
# No program puts these words in a heading.
PERSONAL = re.compile(
    r"(?<![\w@.<-])(?:I|[Mm]y|me|[Ww]e|[Ii]ch|[Jj]['’]ai|[Oo]rders (?:from|for)|here)(?![\w@.-])"
)
_LOTUS_DATE = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4} \d\d?:\d\d(?::\d\d)?(?: [AP]M)?")


@dataclass(frozen=True)
class LetterFacts:
    """What is known about the letter, and about the lines above the one being classified."""

    sender: str = ""
    subject: str = ""
    is_reply: bool = False
    is_forward: bool = False
    hard_wrapped: bool = True
    has_moved: bool = False  # Once the writer has given moves, what follows is more likely a quote.


def header_block(lines: list[BodyLine], start: int, facts: LetterFacts) -> int:
    """The end of a block such as From, Sent, To, Subject; 0 if none starts here."""
    first = LABELLED.match(unquoted(lines, start)[:LONGEST])
    if not first or not (first[2].strip() or _is_known(first[1])) or mentions_a_move(first[2]):
        return 0
    fields, end = [], start
    for at in range(start, min(start + 12, len(lines))):
        text = unquoted(lines, at)[:LONGEST]
        if match := LABELLED.match(text):
            fields.append((match[1], match[2].strip()))
            end = at + 1
        elif at - end >= 2 or is_quoted(lines, at) or is_notation(text):
            break
    block = " ".join(line.text[:LONGEST] for line in lines[start:end])
    if _is_known(first[1]) and any(phrases.FROM_LABEL.fullmatch(label) for label, _ in fields):
        return end if _is_known_block(fields, block, start, facts) else 0
    if any(phrases.FROM_LABEL.fullmatch(label) for label, _ in fields):
        return 0  # The block starts further down.
    # In a language that we do not know, a line repeats the subject, or the first has an address.
    if any(len(value) > 5 and facts.subject.endswith(" " + value) for _, value in fields[2:]):
        return end if phrases.TIME.search(block) or phrases.ADDRESS.search(block) else 0
    if not phrases.ADDRESS.search(first[2]) or facts.sender in first[2].lower():
        return 0
    under_a_banner = unquoted(lines, start - 1).startswith("---") and len(fields) >= 2
    return end if under_a_banner or (len(fields) >= 3 and phrases.TIME.search(block)) else 0


def _is_known(label: str) -> bool:
    return bool(phrases.FROM_LABEL.fullmatch(label) or phrases.OTHER_LABEL.fullmatch(label))


def _is_known_block(fields: list[tuple[str, str]], block: str, start: int, facts: LetterFacts) -> bool:
    author = next(value for label, value in fields if phrases.FROM_LABEL.fullmatch(label))
    others = sum(bool(phrases.OTHER_LABEL.fullmatch(label)) for label, _ in fields)
    address, time = bool(phrases.ADDRESS.search(block)), bool(phrases.TIME.search(block))
    # Players head their own letters "From: France" and "To: Germany", with no hour.
    if not (facts.is_reply or facts.is_forward or facts.has_moved):
        foreign = bool(phrases.ADDRESS.search(author)) and facts.sender not in author.lower()
        return (time and (address or others > 0)) or (foreign and (others > 0 or start > 0))
    if others:
        return address or time or (others >= 2 and (start > 0 or facts.is_forward))
    return address and (time or start > 0)


def attribution(lines: list[BodyLine], start: int) -> int:
    """The end of an "On Tuesday, Ann wrote:", which may be wrapped; 0 if none starts here."""
    text = unquoted(lines, start)
    if not 8 < len(text) <= LONGEST:
        return 0
    if is_attribution(text) or GROUPWISE.match(text) or _is_lotus_heading(lines, start):
        return start + 1
    dated = phrases.DATE.search(text)
    if phrases.DATED_OPENER.match(text) or (dated and (phrases.TIME.search(text) or "@" in text)):
        if text.endswith(":") and not PERSONAL.search(text) and is_quoted(lines, next_text(lines, start + 1)):
            return start + 1
        for end in (start + 1, start + 2):
            # A wrap inside <an address> leaves its closing bracket looking like a quote mark.
            is_open = text.count("<") > text.count(">") and end < len(lines)
            more = (lines[end].text.strip() if is_open else unquoted(lines, end))[:LONGEST]
            if not more or phrases.DATED_OPENER.match(more) or is_notation(more) or is_notation(text):
                break
            text += " " + more
            if is_attribution(text):
                return end + 1
    return 0


def is_attribution(text: str) -> bool:
    bare = text.rstrip("-—_* ")
    colon, ruled = bare.endswith((":", "：")), bare != text
    if not (colon or ruled or "@" in text):
        return False
    address, date, time = (bool(mark.search(text)) for mark in (phrases.ADDRESS, phrases.DATE, phrases.TIME))
    wrote = bool(phrases.WROTE.search(text))
    if PERSONAL.search(text) and not (wrote and address and date):
        return False
    if wrote and (colon or ruled):
        return address or date or time or (ruled and text.startswith("--"))
    if wrote:
        return address and date
    if phrases.DATED_OPENER.match(text) and bare.endswith((" said:", " says:")):
        return True
    return address and date and time and (colon or bare.endswith(">"))


def _is_lotus_heading(lines: list[BodyLine], at: int) -> bool:
    """Lotus Notes gives a name and an hour, with no verb."""
    text = unquoted(lines, at)
    if not phrases.ADDRESS.search(text):
        return False
    below = unquoted(lines, next_text(lines, at + 1))
    return bool(re.search(r"> on \d{1,4}[/.-]\d", text) or _LOTUS_DATE.fullmatch(below))
