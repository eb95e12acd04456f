"""Tell the writer's own lines from those quoted or forwarded."""

import re
from dataclasses import dataclass

from pbmserver.mail import phrases
from pbmserver.mail.lines import Line, Voice, is_marked, is_notation

_OUR_FIRST_LINE = ":: Judge:"
_LONGEST_HEADING = 400
_RULE = re.compile(r"[-_=—*─ ]{5,}$")
_LABELLED = re.compile(r"\*?([^\W\d][^:：\d@<>*]{0,24}?)\*? ?[:：]\*?(.*)")
_GLUED_BANNER = re.compile(r"(?<![-\s]) ?(?=-{4,20} ?[^\W\d][^-]{3,40}-{4})")
_PREFIX = re.compile(r" {0,8}(?:[|:#%}»│]|\w{1,12}>)|\t| {2,8}")
_UNUSUAL_MARK = re.compile(r" {0,8}(?:\w{1,12}>(?= |$)|[|│»](?=[^|]*$))")
_HALF_ARROW = re.compile(r"[\w).] ?(?:-{1,2}|={1,2}|[–—]) ?$")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Ii]ch|[Jj]['’]ai)\b")
_MY_TURN = re.compile(r"\b(?:my (?:own |real |actual )?(?:orders|moves)|mine are|instead)\b", re.I)


@dataclass(frozen=True)
class Setting:
    """What the headers say of a letter's text."""

    is_reply: bool = False
    is_forward: bool = False
    hard_wrapped: bool = True


def mark_quotes(lines: list[Line], setting: Setting) -> list[Line]:
    lines = [piece for line in _join_arrows(lines) for piece in _unglue(line)]
    _mark_prefixed(lines)
    if setting.hard_wrapped:
        _mark_spills(lines)
    at = 0
    while at < len(lines):
        start, end = _quote_at(lines, at, setting) if _own(lines, at) else (at, at)
        if end > at:
            while _RULE.match(_own(lines, start - 1)):
                start -= 1
            for line in lines[start:end]:
                line.voice = Voice.QUOTED
        at = max(end, at + 1)
    return lines


def _own(lines: list[Line], at: int) -> str:
    """A line's text, unless it is quoted or there is no such line."""
    return lines[at].text.strip() if 0 <= at < len(lines) and lines[at].voice is not Voice.QUOTED else ""


def _is_quoted(lines: list[Line], at: int) -> bool:
    return 0 <= at < len(lines) and lines[at].voice is Voice.QUOTED


def _next_text(lines: list[Line], at: int) -> int:
    while at < len(lines) and not lines[at].text.strip():
        at += 1
    return at


def _join_arrows(lines: list[Line]) -> list[Line]:
    """Mend an arrow that was wrapped so that its head looks like a quote mark."""
    joined: list[Line] = []
    for at, line in enumerate(lines):
        if at and line.voice is Voice.OWN and is_marked(line.text) and _is_arrowhead(lines, at, joined[-1]):
            before = joined[-1].text.rstrip()
            joined[-1] = Line(before + ("" if _HALF_ARROW.search(before[-6:]) else " ") + line.text.lstrip())
        else:
            joined.append(line)
    return joined


def _is_arrowhead(lines: list[Line], at: int, last: Line) -> bool:
    before, rest = lines[at - 1].text, lines[at].text.strip()[1:].strip()
    if last.voice is not Voice.OWN or is_marked(last.text) or len(last.text) > 5000 or not rest[:1].isalpha():
        return False
    if phrases.DATED_OPENER.match(rest) or is_notation(re.split("[,;.]", rest)[0]):
        return False
    full = len(before) >= 55
    alone = at + 1 == len(lines) or not is_marked(lines[at + 1].text)
    if _HALF_ARROW.search(before[-6:]):
        return alone or bool(_HALF_ARROW.search(rest[-6:])) or (full and ">" in before)
    return full and alone and " > " in before and before.rstrip()[-1].isalpha()


def _unglue(line: Line) -> list[Line]:
    """Some phones run the reply, the heading and the quote together on one line."""
    text = line.text
    if len(text) < 30 or line.voice is Voice.QUOTED or is_marked(text):
        return [line]
    cuts = [0]
    if "----" in text:
        for glued in _GLUED_BANNER.finditer(text):
            if phrases.BANNER.match(text[glued.end() : glued.end() + 80]):
                cuts.append(glued.end())
                break
    if len(cuts) == 1 and (":" in text or "@" in text):
        for opener in phrases.DATED_OPENER.finditer(text):
            heading = text[opener.start() : opener.start() + 250]
            wrote = phrases.WROTE.search(heading)
            end = heading.find(":", wrote.end()) + 1 if wrote else 0
            if end and phrases.DATE.search(heading[:end]) and _is_attribution(heading[:end]):
                while text[opener.start() + end - 2].isdigit() and (more := heading.find(":", end) + 1):
                    end = more
                cuts += [opener.start(), opener.start() + end]
                break
    pieces = (text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return [Line(piece, line.voice) for piece in pieces if piece.strip("- ")] if cuts[1:] else [line]


def _mark_prefixed(lines: list[Line]) -> None:
    unusual = [match[0] if (match := _UNUSUAL_MARK.match(line.text)) else None for line in lines]
    for at, line in enumerate(lines):
        if is_marked(line.text):
            near = any(is_marked(other.text) for other in lines[max(at - 1, 0) : at] + lines[at + 1 : at + 2])
            if line.text.startswith(">From ") and not near:
                line.text = line.text[1:]  # the escape of mbox files
            else:
                line.voice = Voice.QUOTED
        elif at and unusual[at] and unusual[at] == unusual[at - 1]:
            line.voice = lines[at - 1].voice = Voice.QUOTED


def _mark_spills(lines: list[Line]) -> None:
    """A quote wrapped a second time spills its last words onto lines with no mark."""
    for at in range(1, len(lines)):
        before = lines[at - 1].text.rstrip()
        if not 58 <= len(before) <= 80 or not is_marked(before) or not (text := _own(lines, at)):
            continue
        if len(before) + 1 + len(text.split()[0]) < 70 or (before[-1] in ".!?)" and not text[0].islower()):
            continue
        unfinished = text[0].islower() or before[-1] in ",;-" or before.rpartition(" ")[2].islower()
        if _is_quoted(lines, at + 1) or (unfinished and not _own(lines, at + 1)):
            lines[at].voice = Voice.QUOTED


def _quote_at(lines: list[Line], at: int, setting: Setting) -> tuple[int, int]:
    """The span of a heading at this line, with the unmarked text under it. Empty if it is no heading."""
    text = _own(lines, at)
    if text.startswith(_OUR_FIRST_LINE):
        return _our_mail_at(lines, at, setting)
    if phrases.BANNER.match(text[:_LONGEST_HEADING]):
        return at, _end_under_banner(lines, at)
    if end := _header_block(lines, at, setting):
        marked = _is_quoted(lines, _next_text(lines, end)) and not setting.is_forward
        return at, end if marked else _end_of_forward(lines, end)
    if end := _attribution(lines, at):
        return at, _end_under_attribution(lines, end) or len(lines)
    if len(text) < 80 and phrases.WROTE.search(text) and text.endswith((":", "：")):
        return at, _end_under_mention(lines, at)
    return at, at


def _our_mail_at(lines: list[Line], at: int, setting: Setting) -> tuple[int, int]:
    above = [number for number in range(max(at - 8, 0), at) if lines[number].text.strip()]
    for number in above:
        text = lines[number].text[:_LONGEST_HEADING]
        if phrases.ADDRESS.search(text) or phrases.TIME.search(text) or _RULE.match(text):
            return (number if number == above[-1] else at), len(lines)
    answered = above and (setting.is_reply or setting.is_forward)
    return at, len(lines) if answered else at + 1


def _end_under_banner(lines: list[Line], at: int) -> int:
    below = _next_text(lines, at + 1)
    if _is_quoted(lines, below) and not _is_unmarked_forward(lines, at, below):
        return below
    if not phrases.FORWARD.search(lines[at].text):
        end = _attribution(lines, below) or _header_block(lines, below, Setting())
        if end and _is_quoted(lines, _next_text(lines, end)):
            return end
    return _end_of_forward(lines, at + 1)


def _is_unmarked_forward(lines: list[Line], at: int, below: int) -> bool:
    """A marked forward opens with its headers. Any other quote there is the forwarded letter's own."""
    first = _LABELLED.match(lines[below].text.lstrip("> ")[:_LONGEST_HEADING])
    return bool(phrases.FORWARD.search(lines[at].text)) and not first and is_marked(lines[below].text)


def _end_of_forward(lines: list[Line], start: int) -> int:
    depth = 1
    for at in range(start, len(lines)):
        text = _own(lines, at)[:_LONGEST_HEADING]
        if phrases.END_OF_FORWARD.match(text):
            depth -= 1
            if not depth:
                return at + 1
        elif phrases.BANNER.match(text) and phrases.FORWARD.search(text):
            depth += 1
    return len(lines)


def _header_block(lines: list[Line], start: int, setting: Setting) -> int:
    """The end of a block such as From, Sent, To, Subject; 0 if none starts here."""
    first = _LABELLED.match(_own(lines, start)[:_LONGEST_HEADING])
    if not first:
        return 0
    known_first = phrases.FROM_LABEL.fullmatch(first[1]) or phrases.OTHER_LABEL.fullmatch(first[1])
    if not known_first and not phrases.ADDRESS.search(first[2]):
        return 0
    labels: list[str] = []
    end = start
    for at in range(start, min(start + 14, len(lines))):
        if match := _LABELLED.match(_own(lines, at)[:_LONGEST_HEADING]):
            labels.append(match[1])
            end = at + 1
        elif at - end >= 1:
            break
    block = " ".join(line.text[:_LONGEST_HEADING] for line in lines[start:end])
    address, time = phrases.ADDRESS.search(block), phrases.TIME.search(block)
    others = sum(bool(phrases.OTHER_LABEL.fullmatch(label)) for label in labels)
    if not any(phrases.FROM_LABEL.fullmatch(label) for label in labels):
        found = bool(address and time and len(labels) >= 4) or bool(address and others >= 3)
    elif others:
        # A player's own memo has "From: France" and "To: Germany", but no address or hour.
        found = bool(address or time) or (others >= 2 and bool(phrases.DATE.search(block)))
        found = found or (others >= 2 and start > 0 and (setting.is_reply or setting.is_forward))
    else:
        found = bool(address and (time or start > 0))
    return end if found else 0


def _attribution(lines: list[Line], start: int) -> int:
    """The end of an "On Tuesday, Ann wrote:", which may be wrapped; 0 if none starts here."""
    text = _own(lines, start)
    if len(text) > _LONGEST_HEADING or not text:
        return 0
    if _is_attribution(text) or _is_lotus_heading(lines, start):
        return start + 1
    if phrases.DATED_OPENER.match(text) or (phrases.DATE.search(text) and phrases.TIME.search(text)):
        for end in (start + 1, start + 2):
            more = _own(lines, end)[:_LONGEST_HEADING]
            if not more or phrases.DATED_OPENER.match(more) or is_notation(more):
                break
            text += " " + more
            if _is_attribution(text):
                return end + 1
    return 0


def _is_attribution(text: str) -> bool:
    bare = text.rstrip("-—_* ")
    colon = bare.endswith((":", "："))
    if not colon and "@" not in text and bare == text:
        return False
    address, date, time = (bool(mark.search(text)) for mark in (phrases.ADDRESS, phrases.DATE, phrases.TIME))
    if phrases.WROTE.search(text):
        if _FIRST_PERSON.search(text) and not address:
            return False
        return (address or date or time) if colon or bare != text else address and date
    return address and date and time and (colon or bare.endswith(">"))


def _is_lotus_heading(lines: list[Line], at: int) -> bool:
    """Lotus Notes and GroupWise give a name and an hour, with no verb."""
    text = _own(lines, at)
    if not phrases.ADDRESS.search(text):
        return False
    if re.search(r"> on \d{1,4}[/.-]\d", text):
        return True
    below = _own(lines, _next_text(lines, at + 1))[:60]
    return bool(re.fullmatch(r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4} \d\d?:\d\d(?::\d\d)?(?: [AP]M)?", below))


def _end_under_attribution(lines: list[Line], start: int) -> int:
    """Where the quote ends if its lines share a mark or an indent; 0 if nothing shows its end."""
    first = _next_text(lines, start)
    if first == len(lines) or _is_quoted(lines, first):
        return start
    prefix = _PREFIX.match(lines[first].text)
    if not prefix or lines[first].text.startswith(_OUR_FIRST_LINE):
        return 0
    end = first
    while end < len(lines) and (lines[end].text.startswith(prefix[0]) or not lines[end].text.strip()):
        end += 1
    # Yahoo indents the first line of a quote and no other.
    indented = sum(bool(line.text.strip()) for line in lines[first:end])
    return end if prefix[0].strip() or indented > 1 else 0


def _end_under_mention(lines: list[Line], at: int) -> int:
    """A bare "Ann wrote:" may be typed by hand, above pasted text and then the writer's answer."""
    if _is_quoted(lines, _next_text(lines, at + 1)):
        return at + 1
    text = _own(lines, at)
    if _FIRST_PERSON.search(text) or len(text.split()) > 7 or _MY_TURN.search(text):
        return at
    if end := _end_under_attribution(lines, at + 1):
        return end
    for end in range(_next_text(lines, at + 1) + 1, len(lines)):
        if not lines[end - 1].text.strip() and _MY_TURN.search(_own(lines, end)):
            return end
    return len(lines)
