"""Find what stands under a letter: signatures, phone footers and legal notices.

They hold no orders, and in an anonymous game they would give the writer away. Where no program has
marked them, only names, contact details and set phrases go. A sentence stays, for the order reader.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from pbmserver.mail.incoming import phrases
from pbmserver.mail.incoming.lines import BodyLine, Budget, Voice, is_notation, is_only_moves, mentions_a_move

_RULE = re.compile(r"[-_=—*~─ ]{2,}+$|—$")
_CONTACT = re.compile(
    r"\w@[\w-]+\.\w|https?://|www\.|(?<![\d-])\+\d[\d ().-]{7,20}\d|\(?\d{3}\)?[ .-]\d{3,4}[ .-]\d{4}"
    r"|\b0\d[\d .]{7,14}\d|\b(?:tel|phone|mobile?|fax|cell)\b\W{1,4}\d",
    re.I,
)
# Capitals do not make a name of a line with these words in it.
_TALK = re.compile(
    r"^\W{0,2}(?:p\.? ?(?:p\.? ?)?[sd]|n\.?b|oh|oops|also|and|btw|wait|edit|update|correction|orders|moves"
    r"|end ?(?:press|broadcast)?|sign ?o(?:n|ff)|press (?:to|from)|broadcast|set|vote|confirm|extend|resign"
    r"|help|list|status|summary|history|map|resend|results|pause|resume|whogame|(?:no ?)?(?:draw|wait)"
    r"|yes|no|not|undo|ready|cancel|hold)\b(?![-@]|\. ?\d)"
    r"|(?<![\w@./-])(?:(?-i:I)(?=[ '’])|my|me|instead|actually|sorry|ignore|scratch|forgot|meant?"
    r"|make (?:it|that))(?![\w@/-]|\.\w)",
    re.I,
)
# The small words that names of people, firms and streets have, and the labels of a card.
_NOT_CAPITALISED = re.compile(
    r"\S*[@/.]\w\S*|\(.{1,20}\)|\w+ ?:|\b(?:of|and|for|the|at|de[lrs]?|d[aiu]|l[ae]|v[ao]n|und|et|rue|str)\b"
)
_MINE = re.compile(r"\b(?:I|[Mm]y)\b|^P\.?S\b")
_LEGAL = re.compile(r"\b(?:liab|confiden|recipient|sender|virus|regist|disclos|opinions|views|privacy)", re.I)
_FOOTER_BREAK = re.compile(r"[,.;!] | [-–—] | so | but ")
_MOTTO = re.compile(r'["“«„][^"“”»]{15}')
_NAME = re.compile(r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,3}$")
_COMMENT_MARK = re.compile(r" ?(?:\[([^\[\]]{2,60})\]:?|([A-Z]{2,3}):) (?=\S)")
_LONGEST_BLOCK = 24


@dataclass
class _SoFar:
    """What the writer has said above the current line."""

    names: set[str]
    budget: Budget
    last_line: str = ""
    has_moved: bool = False


def mark_signatures(lines: list[BodyLine], writer: str, budget: Budget) -> list[BodyLine]:
    """`writer` is the display name of the From header."""
    lines = _unglue(lines)
    so_far = _SoFar(set(re.findall(r"[^\W\d_]{2,}", writer.lower())) if "@" not in writer else set(), budget)
    _unmark_moves_in_signature(lines)
    own = [at for at, line in enumerate(lines) if line.voice is Voice.OWN and line.text.strip()]
    # A very long letter is searched at its start and its end.
    last, end = own[-30:][:1], 0
    for at in own:
        if at < end:
            continue
        is_searched = budget.spend("signatures", len(lines[at].text)) or (
            at >= last[0] and budget.spend("ends")
        )
        if lines[at].text == "-- ":
            end = _next_quote(lines, at)
        elif is_searched:
            _drop_comment_mark(lines[at], so_far.names)
            end = _signature_at(lines, at, so_far)
        if end > at:
            start = at
            while _RULE.match(_own(lines, start - 1)):
                start -= 1
            for line in lines[start:end]:
                if line.voice is Voice.OWN:
                    line.voice = Voice.SIGNATURE
        elif is_searched and not _RULE.match(text := _own(lines, at)):
            so_far.last_line = text
            so_far.has_moved = so_far.has_moved or mentions_a_move(text) or _starts_moves(lines, at)
    return lines


def _unmark_moves_in_signature(lines: list[BodyLine]) -> None:
    """Treat moves at the top of an HTML signature block as the writer's: they were typed there by mistake."""
    block = [line for line in lines if line.voice is Voice.SIGNATURE and line.text.strip()][:100]
    opening = [is_only_moves(line.text) for line in block[:2]]
    if not block or not all(opening):
        return
    own = [line.text for line in lines if line.voice is Voice.OWN and line.text.strip()][:100]
    if (len(opening) == 2 or not own) and "-- " not in own and not any(map(mentions_a_move, own)):
        for line in takewhile(lambda line: is_only_moves(line.text), block):
            line.voice = Voice.OWN


def _drop_comment_mark(line: BodyLine, names: set[str]) -> None:
    """Outlook can put the writer's name in brackets before each answer, and people type their initials."""
    if (mark := _COMMENT_MARK.match(line.text)) and (name := mark[1] or mark[2]):
        is_initials = name.isupper() and sorted(name.lower()) == sorted(word[0] for word in names)
        if (is_initials or _is_writer(name, names)) and (mark[1] or is_notation(line.text[mark.end() :])):
            line.text = line.text[mark.end() :]


def _own(lines: list[BodyLine], at: int) -> str:
    return lines[at].text[:500].strip()[:400] if 0 <= at < len(lines) and lines[at].voice is Voice.OWN else ""


def _unglue(lines: list[BodyLine]) -> list[BodyLine]:
    pieces = []
    for line in lines:
        text = line.text
        glued = (
            line.voice is Voice.OWN and len(text) > 16 and phrases.GLUED_FOOTER.search(text, len(text) - 60)
        )
        if glued and text[: glued.start()].strip("-–—*_( ") and _is_footer(text[glued.start() :]):
            pieces += [
                BodyLine(text[: glued.start()].rstrip()),
                BodyLine(text[glued.start() :], Voice.SIGNATURE),
            ]
        else:
            pieces.append(line)
    return pieces


def _signature_at(lines: list[BodyLine], at: int, so_far: _SoFar) -> int:
    """The end of a signature that starts at this line; `at` itself if none does."""
    text = _own(lines, at)
    if is_notation(text):
        return at
    if _is_footer(text) or (phrases.WARNING.match(text) and not _TALK.search(text)):
        return at + 1
    if len(text) > 9 and phrases.DISCLAIMER.match(_paragraph(lines, at)) and not _MINE.search(text):
        return _end_of_notice(lines, at, so_far.budget)
    if not so_far.last_line or so_far.last_line.endswith(":"):
        return at
    if text == "--" and (end := _end_under_dashes(lines, at, so_far)):
        return end
    if (sign_off := phrases.SIGN_OFF.match(text)) and (end := _signed_off(lines, at, sign_off.end(), so_far)):
        return end
    return _end_of_card(lines, at, so_far)


def _is_footer(text: str) -> bool:
    """Whether a line is "Sent from my phone" or the like, with nothing of the writer's added."""
    first, *others = _FOOTER_BREAK.split(text[:200], maxsplit=5)
    if not phrases.FOOTER.match(first) or len(text) >= 200 or text.endswith(":") or mentions_a_move(text):
        return False
    if _TALK.search(re.sub(r"\b[Mm]y\b", "", text)):
        return False
    return all(phrases.FOOTER.match(more) or _is_names(more) or "phone" in more[-6:] for more in others)


def _is_names(text: str) -> bool:
    """Whether a line has only capitalised words, numbers and contact details."""
    words = re.findall(r"[^\W\d_][\w'’-]+", _NOT_CAPITALISED.sub("", text[:200]))
    return len(text) < 200 and not any(word.islower() for word in words) and not _TALK.search(text)


def _paragraph(lines: list[BodyLine], at: int) -> str:
    """This line, with those that carry on its sentence."""
    text = _own(lines, at)
    for more in range(1, 4):
        if len(text) < 50 * more and not text.isupper():
            break
        text += " " + _own(lines, at + more)
    return text[:400]


def _end_of_card(lines: list[BodyLine], at: int, so_far: _SoFar) -> int:
    """The end of a name and contact details that have no sign-off; `at` if the name heads the orders."""
    text = _own(lines, at)
    is_writer = _is_writer(text, so_far.names)
    full_name = _NAME.match(text) and text.istitle() and " " in text and not _own(lines, at - 1)
    if not (is_writer or (full_name and not _TALK.search(text)) or _RULE.match(text)):
        return at
    end = _end_of_block(lines, at + 1, so_far)
    below = [_own(lines, end + more) for more in range(3)]
    if not so_far.has_moved and below[0] and (any(map(mentions_a_move, below)) or _starts_moves(lines, end)):
        return at
    if is_writer and (so_far.has_moved or end == at + 1 or len(so_far.last_line) > 20):
        return end
    return end if _has_contact(lines[at:end]) and (is_writer or len(so_far.last_line) > 9) else at


def _end_under_dashes(lines: list[BodyLine], at: int, so_far: _SoFar) -> int:
    """Two dashes are a "-- " that lost its space if a name or a card follows; else they are a short rule."""
    below = list(takewhile(bool, (_own(lines, at + more) for more in range(1, 9))))
    said = list(takewhile(lambda text: not _TALK.search(text) and text != "--", below))
    is_signed = any(
        _CONTACT.search(text) or so_far.names & {*re.findall(r"\w+", text.lower())} for text in said
    )
    if is_signed and (not is_notation(said[0]) or (so_far.has_moved and not _own(lines, at - 1))):
        return _end_of_block(lines, at + 1 + len(said), so_far)
    end = _end_of_block(lines, at + 1, so_far, is_formal=True)
    return end if end > at + 1 or not below else 0


def _next_quote(lines: list[BodyLine], at: int) -> int:
    while at < len(lines) and lines[at].voice is not Voice.QUOTED:
        at += 1
    return at


def _end_of_notice(lines: list[BodyLine], at: int, budget: Budget) -> int:
    """A notice runs on through legal talk, long paragraphs and names, as far as the writer's next words."""
    for end in range(at + 1, len(lines)):
        if lines[end].voice is Voice.QUOTED or not budget.spend("notices", len(lines[end].text)):
            return end
        text, above = _own(lines, end), _own(lines, end - 1)
        if not text or (len(above) > 50 and not above.endswith((".", "!"))):
            continue
        whole = _paragraph(lines, end)
        is_legal = _LEGAL.search(whole) or phrases.DISCLAIMER.match(whole)
        if is_notation(text) or (_TALK.search(text) and not is_legal):
            return end
        if not (is_legal or len(above) > 50 or len(whole) > 150 or _is_names(text) or _CONTACT.search(text)):
            return end
    return len(lines)


def _signed_off(lines: list[BodyLine], at: int, length: int, so_far: _SoFar) -> int:
    """The end of the name and card under a "Best regards" of this length; 0 if there are none."""
    if rest := _own(lines, at)[length:]:
        return _end_of_block(lines, at + 1, so_far, " " in rest) if _is_writer(rest, so_far.names) else 0
    name = next((at + more for more in (1, 2, 3) if _own(lines, at + more)), at)
    text = _own(lines, name)
    is_writer = _is_writer(text, so_far.names)
    is_name = _NAME.match(text) and text.istitle() and not _TALK.search(text)
    if name == at or not (is_writer or is_name) or mentions_a_move(text):
        return 0
    end = _end_of_block(lines, name + 1, so_far, " " in text)
    # "Regards, the Sultan" is part of the game, but not with a job title under it.
    titles = end - name > (1 if " " in text and not text.startswith("The ") else 2)
    return end if is_writer or titles or _has_contact(lines[name:end]) else 0


def _is_writer(text: str, names: set[str]) -> bool:
    """Whether the line is the writer's name, or the full name followed by a title."""
    name, *title = re.split(r" ?[|,(·•] ?| [-–—] ", text.strip("-–—~*_/. "), maxsplit=1)
    words = [
        word for word in re.findall(r"\w+", name.lower()) if len(word) > 1 and word not in ("dr", "prof")
    ]
    return bool(words) and names.issuperset(words) and (not title or (" " in name and _is_names(title[0])))


def _has_contact(lines: list[BodyLine]) -> bool:
    return any(_CONTACT.search(line.text[:400]) for line in lines)


def _starts_moves(lines: list[BodyLine], at: int) -> bool:
    return is_only_moves(_own(lines, at)) and is_only_moves(_own(lines, at + 1))


def _end_of_block(lines: list[BodyLine], start: int, so_far: _SoFar, is_formal: bool | None = None) -> int:
    """The end of the card under a name: the rest of its paragraph, and further ones with contact details.

    Lines that could be either a card's or the writer's go only if contact details follow them.
    """
    if is_formal is None:
        is_formal = " " in _own(lines, start - 1)
    end, parted, doubts = start, False, 0
    for at in range(start, min(start + _LONGEST_BLOCK, len(lines))):
        text = _own(lines, at)
        if (
            lines[at].voice is Voice.QUOTED
            or lines[at].text == "-- "
            or not so_far.budget.spend("cards", len(text))
        ):
            break
        if not text:
            if doubts:
                break
            parted = True
        elif _MOTTO.match(text) or _is_footer(text):
            end = end if doubts else at + 1
        elif _TALK.search(text) or is_notation(text) or (not so_far.has_moved and _starts_moves(lines, at)):
            break
        elif mentions_a_move(text):
            # "Favourite opening: ...". The receipt points out orders in a signature.
            if parted or doubts or not (is_formal and ":" in text):
                break
            end = at + 1
        elif _CONTACT.search(text) and (_is_names(text) or len(text.split()) < 5):
            end, parted, doubts, is_formal = at + 1, False, 0, True
        elif not _is_names(text):
            if len(text.split()) > 5 or text.endswith((".", "!", "?")):
                break
            doubts += 1
        elif not (parted or doubts) and _is_surely_a_card(text, is_formal):
            end = at + 1
        elif not parted:
            doubts += 1
    return end


def _is_surely_a_card(names: str, is_formal: bool) -> bool:
    """Under a first name "Picardy" may be a correction, and "Paris - Brest" may be an order anywhere."""
    if re.search(r"\w{5}\.$|[!?]$| TO ", names):
        return False
    if is_only_moves(names):
        return is_formal and len(names.split()) > 3
    return is_formal or " " in names or bool(_RULE.match(names))
