"""Tell the writer's own lines from those quoted or forwarded."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from pbmserver.mail.incoming import headings, phrases
from pbmserver.mail.incoming.headings import LetterFacts
from pbmserver.mail.incoming.lines import (
    BodyLine,
    Voice,
    is_marked,
    is_notation,
    is_quoted,
    mentions_a_move,
    next_text,
    unquoted,
)

_OUR_FIRST_LINE = ":: Judge:"
_RULE = re.compile(r"[-_=—*─ ]{5,}+$|-{5}[^\W\d][\w ]{5,40}-{5}$")
_GLUED_BANNER = re.compile(r"(?<![-\s]) ?(?=-{4,20} ?[^\W\d][^-]{3,40}-{4})")
_GLUED_RULE = re.compile(r"(?<!_)_{20,}+ ?(?=\w{2,12} ?: )")
_LAST_COLON = re.compile(r":(?!\d\d)")
_PREFIX = re.compile(r" {0,8}(?:[|:#%}»│]|\w{1,12}>)|\t| {2,8}")
_UNUSUAL_MARK = re.compile(r" {0,8}(?:\w{1,12}>(?= |$)|[|│»](?=[^|]*$))")
_WHOLE_MOVE = re.compile(r"\w (?:[-–—>]+|to|holds?|supports?)(?: |$)")
_HALF_ARROW = re.compile(r"[\w).] ?(?:-{1,2}|={1,2}|[–—]) ?$")
_SNIP = re.compile(r"[\[<(] ?(?:snip\w*|cut|\.{3}|…) ?[\]>)]|\.{3}|…", re.I)
_BY_HAND = re.compile(r"\W{0,9}(?:forwarded|fwd|quoted?) (?:\w+ )?from\b", re.I)
_IN_PASSING = re.compile(r"\b(?:[Aa]s|[Ww]hat|[Ll]ike|[Ss]ince|[Bb]ecause|[Dd]espite) ")
_MY_TURN = re.compile(r"\b(?:my (?:own |real |actual )?(?:orders|moves)|mine are|instead)\b", re.I)


def mark_quotes(lines: list[BodyLine], facts: LetterFacts) -> list[BodyLine]:
    lines = [piece for line in _join_arrows(lines) for piece in _unglue(line)]
    _mark_prefixed(lines)
    _mark_unusual(lines)
    if facts.hard_wrapped:
        _mark_spills(lines)
    at = 0
    while at < len(lines):
        start, end = _quote_at(lines, at, facts) if unquoted(lines, at) else (at, at)
        if end > at:
            while start and _RULE.match(unquoted(lines, start - 1)):
                start -= 1
            for line in lines[start:end]:
                line.voice = Voice.QUOTED
        elif not facts.has_moved and mentions_a_move(unquoted(lines, at)):
            facts = replace(facts, has_moved=True)
        at = max(end, at + 1)
    return lines


def _join_arrows(lines: list[BodyLine]) -> list[BodyLine]:
    """Rejoin an arrow that was wrapped so that its head looks like a quote mark."""
    joined: list[BodyLine] = []
    for at, line in enumerate(lines):
        if at and line.voice is Voice.OWN and is_marked(line.text) and _is_arrowhead(lines, at, joined[-1]):
            before = joined[-1].text.rstrip()
            joined[-1] = BodyLine(
                before + ("" if _HALF_ARROW.search(before[-6:]) else " ") + line.text.lstrip()
            )
        else:
            joined.append(line)
    return joined


def _is_arrowhead(lines: list[BodyLine], at: int, last: BodyLine) -> bool:
    before, rest = lines[at - 1].text, lines[at].text.strip()[1:].strip()
    if last.voice is not Voice.OWN or is_marked(last.text) or len(last.text) > 5000 or not rest[:1].isalpha():
        return False
    full, clause = len(before) >= 55, re.split("[,;.]| and ", rest)[0]
    continues = (full and "->" in before and "->" in clause) or (is_notation(before) and " " not in clause)
    if phrases.DATED_OPENER.match(rest) or (
        (is_notation(clause) or _WHOLE_MOVE.search(clause)) and not continues
    ):
        return False
    alone = at + 1 == len(lines) or not is_marked(lines[at + 1].text)
    if _HALF_ARROW.search(before[-6:]):
        return alone or bool(_HALF_ARROW.search(rest[-6:])) or (full and ">" in before)
    return full and alone and " > " in before and before.rstrip()[-1].isalpha()


def _unglue(line: BodyLine) -> list[BodyLine]:
    """Some phones run the reply, the heading and the quote together on one line."""
    text = line.text
    if len(text) < 30 or line.voice is Voice.QUOTED or is_marked(text):
        return [line]
    cuts = _glued_banner(text) or _glued_attribution(text)
    if not cuts:
        return [line]
    pieces = (text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
    return [BodyLine(piece, line.voice) for piece in pieces if piece.strip("- ")]


def _glued_banner(text: str) -> tuple[int, ...]:
    if "----" in text:
        for glued in islice(_GLUED_BANNER.finditer(text), 20):
            if phrases.BANNER.match(text[glued.end() : glued.end() + 80]):
                return (glued.end(),)
    rule = _GLUED_RULE.search(text) if "____" in text else None
    return rule.span() if rule else ()


def _glued_attribution(text: str) -> tuple[int, ...]:
    if ":" not in text:
        return ()
    for opener in islice(phrases.DATED_OPENER.finditer(text), 20):
        rest = text[opener.start() : opener.start() + 250]
        wrote = phrases.WROTE.search(rest)
        if wrote and (colon := _LAST_COLON.search(rest, wrote.end())):
            heading = rest[: colon.end()]
            # A player may write "On 3 March 2026 Ann wrote:", but leaves out the hour and the address.
            exact = phrases.TIME.search(heading) or phrases.ADDRESS.search(heading)
            if exact and headings.is_attribution(heading):
                return opener.start(), opener.start() + colon.end()
    return ()


def _mark_prefixed(lines: list[BodyLine]) -> None:
    for at, line in enumerate(lines):
        if is_marked(line.text) and not headings.GROUPWISE.match(line.text[: headings.LONGEST]):
            near = lines[max(at - 1, 0) : at] + lines[at + 1 : at + 2]
            if line.text.startswith(">From ") and not any(is_marked(other.text) for other in near):
                line.text = line.text[1:]  # the escape of mbox files
            else:
                line.voice = Voice.QUOTED


def _mark_unusual(lines: list[BodyLine]) -> None:
    """Marks such as "|" and "Ann>" count once the letter shows that it quotes with them."""
    marks = {at: match[0] for at, line in enumerate(lines) if (match := _UNUSUAL_MARK.match(line.text))}
    proven = {
        mark
        for at, mark in marks.items()
        if marks.get(at - 1) == mark
        or (mark.endswith(">") and is_notation(lines[at].text[len(mark) :]))
        or phrases.WROTE.search(unquoted(lines, at - 1) or unquoted(lines, at - 2))
    }
    for at, mark in marks.items():
        if mark in proven:
            lines[at].voice = Voice.QUOTED


def _mark_spills(lines: list[BodyLine]) -> None:
    """Mark the unmarked lines that result when a quoted line is wrapped a second time."""
    for at in range(1, len(lines)):
        before = lines[at - 1].text.rstrip()
        if not 58 <= len(before) <= 80 or not is_quoted(lines, at - 1) or not (text := unquoted(lines, at)):
            continue
        if len(before) + 1 + len(text.split()[0]) < 70:
            continue  # The first word would have fitted.
        below = lines[at + 1].text.lstrip("> ") if is_quoted(lines, at + 1) else None
        if before[-1] in ".!?):":
            spilled = (below or "")[:1].islower()
        else:
            unfinished = before[-1] in ",;-" or before.rpartition(" ")[2].islower()
            spilled = below is not None or unfinished or not is_notation(text)
        if spilled:
            lines[at].voice = Voice.QUOTED


def _quote_at(lines: list[BodyLine], at: int, facts: LetterFacts) -> tuple[int, int]:
    """The span of a heading at this line, with the unmarked text under it. Empty if it is no heading."""
    text = unquoted(lines, at)
    if text.startswith(_OUR_FIRST_LINE):
        return _our_mail_at(lines, at, facts)
    if phrases.BANNER.match(text[: headings.LONGEST]):
        return at, _end_under_banner(lines, at, facts)
    if end := headings.header_block(lines, at, facts):
        marked = is_quoted(lines, next_text(lines, end)) and not facts.is_forward
        return at, end if marked else _end_of_forward(lines, end)
    if end := headings.attribution(lines, at):
        return at, _end_under_attribution(lines, end, facts) or len(lines)
    if (
        len(text) < 120
        and text.endswith((":", "："))
        and (phrases.WROTE.search(text) or _BY_HAND.match(text))
    ):
        return at, _end_under_mention(lines, at, facts)
    return at, at


def _our_mail_at(lines: list[BodyLine], at: int, facts: LetterFacts) -> tuple[int, int]:
    above = [number for number in range(max(at - 8, 0), at) if lines[number].text.strip()]
    for number in above:
        text = lines[number].text[: headings.LONGEST]
        if phrases.ADDRESS.search(text) or phrases.TIME.search(text) or _RULE.match(text):
            return (number if number == above[-1] else at), len(lines)
    answered = above and (facts.is_reply or facts.is_forward)
    return at, len(lines) if answered else at + 1


def _end_under_banner(lines: list[BodyLine], at: int, facts: LetterFacts) -> int:
    below = next_text(lines, at + 1)
    if is_quoted(lines, below) and not _is_unmarked_forward(lines, at, below):
        return below
    if not phrases.FORWARD.search(lines[at].text):
        end = headings.attribution(lines, below) or headings.header_block(lines, below, facts)
        if end and is_quoted(lines, next_text(lines, end)):
            return end
    return _end_of_forward(lines, at + 1)


def _is_unmarked_forward(lines: list[BodyLine], at: int, below: int) -> bool:
    """A marked forward opens with its headers. Any other quote there is the forwarded letter's own."""
    first = headings.LABELLED.match(lines[below].text.lstrip("> ")[: headings.LONGEST])
    return bool(phrases.FORWARD.search(lines[at].text)) and not first and is_marked(lines[below].text)


def _end_of_forward(lines: list[BodyLine], start: int) -> int:
    depth = 1
    for at in range(start, len(lines)):
        text = unquoted(lines, at)[: headings.LONGEST]
        if phrases.END_OF_FORWARD.match(text):
            depth -= 1
            if not depth:
                return at + 1
        elif phrases.BANNER.match(text) and phrases.FORWARD.search(text):
            depth += 1
    return len(lines)


def _end_under_attribution(lines: list[BodyLine], start: int, facts: LetterFacts) -> int:
    """Where the quote ends if its lines share a mark or an indent; 0 if nothing shows its end."""
    first = next_text(lines, start)
    if first == len(lines) or is_quoted(lines, first):
        return start
    if _SNIP.fullmatch(unquoted(lines, first)) and is_quoted(lines, next_text(lines, first + 1)):
        return first + 1
    # Our own mail opens with colons, which are no quote mark.
    prefix = _PREFIX.match(lines[first].text)
    if not prefix or lines[first].text.lstrip().startswith("::"):
        return 0
    end = first
    while end < len(lines) and (lines[end].text.startswith(prefix[0]) or not lines[end].text.strip()):
        end += 1
    # Yahoo indents the first line of a quote and no other.
    indented = sum(bool(line.text.strip()) for line in lines[first:end])
    return end if prefix[0].strip() or (indented > 1 and not facts.has_moved) else 0


def _end_under_mention(lines: list[BodyLine], at: int, facts: LetterFacts) -> int:
    """A bare "Ann wrote:" may be typed by hand, above pasted text and then the writer's answer."""
    if is_quoted(lines, next_text(lines, at + 1)):
        return at + 1
    text = unquoted(lines, at)
    if (
        headings.PERSONAL.search(text)
        or len(text.split()) > (14 if re.match(phrases.OPENER + " ", text) else 7)
        or _MY_TURN.search(text)
        or _IN_PASSING.search(text)
    ):
        return at
    if end := _end_under_attribution(lines, at + 1, facts):
        return end
    for end in range(next_text(lines, at + 1) + 1, len(lines)):
        if not lines[end - 1].text.strip() and _MY_TURN.search(unquoted(lines, end)):
            return end
    return len(lines)
