"""Find what stands under a letter: signatures, phone footers and legal notices.

They hold no orders, and in an anonymous game they would give the writer away.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from pbmserver.mail.incoming import phrases
from pbmserver.mail.incoming.lines import BodyLine, Voice, is_notation, is_only_moves, mentions_a_move

_RULE = re.compile(r"[-_=—*~─ ]{2,}+$|—$")
_CONTACT = re.compile(
    r"\w@[\w-]+\.\w|https?://|www\.|(?<![\d-])\+\d[\d ().-]{7,20}\d|\(?\d{3}\)?[ .-]\d{3,4}[ .-]\d{4}"
    r"|\b0\d[\d .]{7,14}\d|\b(?:tel|phone|mobile?|fax|cell)\b\W{1,4}\d",
    re.I,
)
_AFTERTHOUGHT = re.compile(
    r"\W{0,2}(?:p\.? ?(?:p\.? ?)?[sd]\b|n\.?b\b|oh\b|oops|also\b|and\b|btw|by the way|actually|wait\b|sorry"
    r"|edit\b|update\b|correction|one more|(?:i |almost |nearly )+forgot|on second|(?:my )?(?:orders|moves)\b"
    # The words of the classic judges, which may follow a signed piece of press.
    r"|end ?(?:press|broadcast)\b|end$|sign ?o(?:n|ff)\b|press (?:to|from)\b"
    r"|broadcast\b|set \w|vote\b|confirm\b|extend\b|what ?if\b|(?:help|list|status|summary|history|map"
    r"|resend|results|resign|pause|resume|whogame|(?:no ?)?(?:draw|wait))(?: [\w-]+)?$)",
    re.I,
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:I|[Ii]nstead|too|as well|[Pp]lease|[Mm]ake (?:that|it)|[Ss]cratch|[Cc]hange|[Ff]orgot|should)\b"
)
_NAME = re.compile(r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,3}$")
_COMMENT_MARK = re.compile(r" ?(?:\[([^\[\]]{2,60})\]:?|([A-Z]{2,3}):) (?=\S)")
_LONGEST_BLOCK = 12


@dataclass
class _SoFar:
    """What the writer has said above the current line."""

    names: set[str]
    last_line: str = ""
    has_moved: bool = False
    cards_left: int = 200  # A cap on searches for a contact card, as each reads many lines.


def mark_signatures(lines: list[BodyLine], writer: str) -> list[BodyLine]:
    """`writer` is the display name of the From header."""
    lines = [piece for line in lines for piece in _unglue(line)]
    so_far = _SoFar(set(re.findall(r"[^\W\d_]{2,}", writer.lower())) if "@" not in writer else set())
    _unmark_moves_in_signature(lines)
    _drop_comment_marks(lines, so_far.names)
    at = 0
    while at < len(lines):
        text = _own(lines, at)
        end = _signature_at(lines, at, so_far) if text else at
        if end > at:
            start = at
            while _RULE.match(_own(lines, start - 1)):
                start -= 1
            for line in lines[start:end]:
                if line.voice is Voice.OWN:
                    line.voice = Voice.SIGNATURE
        elif text and not _RULE.match(text):
            so_far.last_line = text
            so_far.has_moved = so_far.has_moved or mentions_a_move(text) or _starts_moves(lines, at)
        at = max(end, at + 1)
    return lines


def _unmark_moves_in_signature(lines: list[BodyLine]) -> None:
    """Treat moves at the top of an HTML signature block as the writer's: they were typed there by mistake."""
    if any(line.voice is Voice.OWN and (mentions_a_move(line.text) or line.text == "-- ") for line in lines):
        return
    block = [line for line in lines if line.voice is Voice.SIGNATURE and line.text.strip()]
    is_all = not any(line.voice is Voice.OWN and line.text.strip() for line in lines)
    opening = [is_only_moves(line.text) for line in block[:2]]
    if block and all(opening) and (len(opening) == 2 or is_all):
        for line in takewhile(lambda line: is_only_moves(line.text), block):
            line.voice = Voice.OWN


def _drop_comment_marks(lines: list[BodyLine], names: set[str]) -> None:
    """Outlook can put the writer's name in brackets before each answer, and people type their initials."""
    for line in lines:
        mark = _COMMENT_MARK.match(line.text) if line.voice is Voice.OWN else None
        if not mark or not (name := mark[1] or mark[2]):
            continue
        is_initials = name.isupper() and sorted(name.lower()) == sorted(word[0] for word in names)
        if (is_initials or _is_writer(name, names)) and (mark[1] or is_notation(line.text[mark.end() :])):
            line.text = line.text[mark.end() :]


def _own(lines: list[BodyLine], at: int) -> str:
    return lines[at].text.strip()[:400] if 0 <= at < len(lines) and lines[at].voice is Voice.OWN else ""


def _unglue(line: BodyLine) -> list[BodyLine]:
    if line.voice is Voice.OWN and (glued := phrases.GLUED_FOOTER.search(line.text, len(line.text) - 60)):
        return [BodyLine(line.text[: glued.start()]), BodyLine(line.text[glued.end() :], Voice.SIGNATURE)]
    return [line]


def _signature_at(lines: list[BodyLine], at: int, so_far: _SoFar) -> int:
    """The end of a signature that starts at this line; `at` itself if none does."""
    text = _own(lines, at)
    if lines[at].text == "-- " or (text == "--" and _is_delimiter(lines, at, so_far)):
        return _next_quote(lines, at)
    if is_notation(text):
        return at
    if len(text) < 200 and phrases.FOOTER.match(text) and not (mentions_a_move(text) or text.endswith(":")):
        return at + 1
    if len(text) > 9 and phrases.DISCLAIMER.match(_paragraph(lines, at)):
        return _end_of_notice(lines, at)
    if not so_far.last_line or so_far.last_line.endswith(":"):
        return at
    if (sign_off := phrases.SIGN_OFF.match(text)) and (end := _signed_off(lines, at, sign_off.end(), so_far)):
        return end
    return _end_of_card(lines, at, so_far)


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
    if not (is_writer or full_name or _RULE.match(text)) or not so_far.cards_left:
        return at
    so_far.cards_left -= 1
    end = _end_of_block(lines, at + 1, so_far)
    if (mentions_a_move(_own(lines, end)) or _starts_moves(lines, end)) and not so_far.has_moved:
        return at
    if is_writer and (so_far.has_moved or end == at + 1 or len(so_far.last_line) > 20):
        return end
    return end if _has_contact(lines[at:end]) and (is_writer or len(so_far.last_line) > 9) else at


def _is_delimiter(lines: list[BodyLine], at: int, so_far: _SoFar) -> bool:
    """Two dashes that lost their space on the way, unless they are just a short rule."""
    below = [text for more in range(1, 9) if (text := _own(lines, at + more))]
    if not so_far.last_line or so_far.last_line.endswith(":") or (below and _AFTERTHOUGHT.match(below[0])):
        return False
    if below and mentions_a_move(below[0].partition(":")[0]):
        return so_far.has_moved and not _own(lines, at - 1) and "--" not in below
    return True


def _next_quote(lines: list[BodyLine], at: int) -> int:
    while at < len(lines) and lines[at].voice is not Voice.QUOTED:
        at += 1
    return at


def _end_of_notice(lines: list[BodyLine], at: int) -> int:
    """A notice runs to the end, unless the writer went on below it."""
    for end in range(at + 1, len(lines)):
        text = _own(lines, end)
        resumes = not _own(lines, end - 1) and (is_notation(text) or _AFTERTHOUGHT.match(text))
        if resumes or lines[end].voice is Voice.QUOTED:
            return end
    return len(lines)


def _signed_off(lines: list[BodyLine], at: int, length: int, so_far: _SoFar) -> int:
    """The end of the name and card under a "Best regards" of this length; 0 if there are none."""
    if rest := _own(lines, at)[length:]:
        return _end_of_block(lines, at + 1, so_far) if _is_writer(rest, so_far.names) else 0
    name = next((at + more for more in (1, 2, 3) if _own(lines, at + more)), at)
    end = _end_of_block(lines, name + 1, so_far)
    text = _own(lines, name)
    if name == at or mentions_a_move(text):
        return 0
    # "Regards, the Sultan" is part of the game, but not with a job title under it.
    titles = end - name > (1 if " " in text and not text.startswith("The ") else 2)
    card = _NAME.match(text) and text.istitle() and (titles or _has_contact(lines[name:end]))
    return end if card or _is_writer(text, so_far.names) else 0


def _is_writer(text: str, names: set[str]) -> bool:
    """Whether the line is the writer's name, or the full name followed by a title."""
    name, *title = re.split(r" ?[|,(·•] ?| [-–—] ", text.strip("-–—~*_/. ").lower(), maxsplit=1)
    words = [word for word in re.findall(r"\w+", name) if len(word) > 1 and word not in ("dr", "prof")]
    if title and re.search(r" [a-z]+ [a-z]+[.!?]$", text):
        return False  # A sentence that happens to open with the name.
    return bool(words) and names.issuperset(words) and (not title or " " in name)


def _has_contact(lines: list[BodyLine]) -> bool:
    return any(_CONTACT.search(line.text[:400]) for line in lines)


def _starts_moves(lines: list[BodyLine], at: int) -> bool:
    return is_only_moves(_own(lines, at)) and is_only_moves(_own(lines, at + 1))


def _end_of_block(lines: list[BodyLine], start: int, so_far: _SoFar) -> int:
    """The end of the lines under a name: the rest of its paragraph, and further ones with contact details."""
    end, parted, card = start, False, False
    is_formal = " " in _own(lines, start - 1)
    for at in range(start, min(start + 2 * _LONGEST_BLOCK, len(lines))):
        text = _own(lines, at)
        if lines[at].voice is Voice.QUOTED or lines[at].text == "-- ":
            break
        if not text:
            parted = True
            continue
        contact, motto = bool(_CONTACT.search(text)), text.startswith(('"', "“", "«", "„"))
        boast = is_formal and ":" in text and not is_notation(text)  # "Favourite opening: ..."
        if _AFTERTHOUGHT.match(text) or (not so_far.has_moved and _starts_moves(lines, at)):
            break
        if mentions_a_move(text) and not motto:
            if _SECOND_THOUGHT.search(text):
                break
            # Under orders and a name, a move among other words is a motto. The receipt points it out.
            motto = so_far.has_moved and not is_only_moves(text)
            if not motto and (parted or not (card or boast)):
                break
        if contact or motto or not parted:
            end, parted, card = at + 1, False, card or contact
    return end
