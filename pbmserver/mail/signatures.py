"""Find what stands under a letter: signatures, phone footers and legal notices.

They hold no orders, and in an anonymous game they would give the writer away.
"""

import re

from pbmserver.mail import phrases
from pbmserver.mail.lines import Line, Voice, is_notation

_RULE = re.compile(r"[-_=—*~─ ]{2,}$")
_CONTACT = re.compile(
    r"\w@[\w-]+\.\w|https?://|www\.|(?<![\d-])\+\d[\d ().-]{7,20}\d|\(?\d{3}\)?[ .-]\d{3,4}[ .-]\d{4}"
    r"|\b0\d[\d .]{7,14}\d|\b(?:tel|phone|mobile?|fax|cell)\b\W{1,4}\d",
    re.I,
)
_AFTERTHOUGHT = re.compile(
    r"\W{0,2}(?:p\.? ?(?:p\.? ?)?[sd]\b|n\.?b\b|oh\b|oops|also\b|and\b|btw|by the way|actually|wait\b|sorry"
    r"|edit\b|update\b|correction|one more|(?:i |almost |nearly )+forgot|on second|(?:my )?(?:orders|moves)\b"
    # The words of the classic judges, which may follow a signed piece of press.
    r"|end ?(?:press|broadcast)\b|end$|sign ?o(?:n|ff)\b|press (?:to|from)\b|broadcast\b|set \w|vote\b|confirm\b)",
    re.I,
)
_NAME = re.compile(r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,3}$")
_LONGEST_BLOCK = 12


def mark_signatures(lines: list[Line], writer: str) -> list[Line]:
    """`writer` is the display name of the From header."""
    lines = [piece for line in lines for piece in _unglue(line)]
    names = set(re.findall(r"[^\W\d_]{2,}", writer.lower())) if "@" not in writer else set()
    at, said = 0, ""
    while at < len(lines):
        text = _own(lines, at)
        end = _signature_at(lines, at, names, said) if text else at
        if end > at:
            start = at
            while _RULE.match(_own(lines, start - 1)):
                start -= 1
            for line in lines[start:end]:
                if line.voice is Voice.OWN:
                    line.voice = Voice.SIGNATURE
        elif text and not _RULE.match(text):
            said = text
        at = max(end, at + 1)
    return lines


def _own(lines: list[Line], at: int) -> str:
    return lines[at].text.strip()[:400] if 0 <= at < len(lines) and lines[at].voice is Voice.OWN else ""


def _unglue(line: Line) -> list[Line]:
    if line.voice is Voice.OWN and (glued := phrases.GLUED_FOOTER.search(line.text, len(line.text) - 60)):
        return [Line(line.text[: glued.start()]), Line(line.text[glued.end() :], Voice.SIGNATURE)]
    return [line]


def _signature_at(lines: list[Line], at: int, names: set[str], said: str) -> int:
    """The end of a signature that starts at this line. `said` is the writer's last line above it."""
    text = _own(lines, at)
    if lines[at].text == "-- " or (text == "--" and _is_delimiter(lines, at, said)):
        return _next_quote(lines, at)
    if len(text) < 120 and phrases.FOOTER.match(text) and not _holds_a_move(text):
        return at + 1
    if len(text) > 9 and phrases.DISCLAIMER.match(" ".join(_own(lines, at + more) for more in range(4))):
        return _end_of_notice(lines, at)
    if not said or said.endswith(":") or is_notation(text):
        return at
    if _RULE.match(text):
        end = _end_of_block(lines, at + 1)
        return end if _is_writer(_own(lines, at + 1), names) or _has_contact(lines[at:end]) else at
    if sign_off := phrases.SIGN_OFF.match(text):
        return _end_after_sign_off(lines, at, text[sign_off.end() :], names)
    if _is_writer(text, names):
        end = _end_of_block(lines, at + 1)
        heads_the_orders = is_notation(_own(lines, end)) or (said.endswith(",") and len(said) < 20 < end - at)
        return at if heads_the_orders else end
    if _NAME.match(text) and text.istitle() and " " in text and not _own(lines, at - 1):
        end = _end_of_block(lines, at + 1)
        return end if _has_contact(lines[at:end]) else at
    return at


def _holds_a_move(text: str) -> bool:
    return any(is_notation(piece) for piece in re.split(r"[:;,.] ", text)[1:]) or text.endswith(":")


def _is_delimiter(lines: list[Line], at: int, said: str) -> bool:
    """Two dashes that lost their space on the way, unless they are just a short rule."""
    below = next((text for more in (1, 2) if (text := _own(lines, at + more))), "")
    return bool(said) and not said.endswith(":") and not is_notation(below) and not _AFTERTHOUGHT.match(below)


def _next_quote(lines: list[Line], at: int) -> int:
    while at < len(lines) and lines[at].voice is not Voice.QUOTED:
        at += 1
    return at


def _end_of_notice(lines: list[Line], at: int) -> int:
    """A notice runs to the end, unless the writer went on below it."""
    for end in range(at + 1, len(lines)):
        text = _own(lines, end)
        resumes = not _own(lines, end - 1) and (is_notation(text) or _AFTERTHOUGHT.match(text))
        if resumes or lines[end].voice is Voice.QUOTED:
            return end
    return len(lines)


def _end_after_sign_off(lines: list[Line], at: int, rest: str, names: set[str]) -> int:
    if rest:
        return _end_of_block(lines, at + 1) if _is_writer(rest, names) else at
    name = next((at + more for more in (1, 2, 3) if _own(lines, at + more)), at)
    end = _end_of_block(lines, name + 1)
    text = _own(lines, name)
    if name == at or is_notation(text):
        return at
    # "Regards, the Sultan" is part of the game, but not with a job title under it.
    card = _NAME.match(text) and text.istitle() and (end - name > 2 or _has_contact(lines[name:end]))
    return end if card or _is_writer(text, names) else at


def _is_writer(text: str, names: set[str]) -> bool:
    """Whether the line is the writer's name, or the full name followed by a title."""
    name, *title = re.split(r" ?[|,(·•] ?| [-–—] ", text.strip("-–—~*_/. ").lower(), maxsplit=1)
    words = [word for word in re.findall(r"\w+", name) if len(word) > 1 and word not in ("dr", "prof")]
    return bool(words) and names.issuperset(words) and (not title or len(words) > 1)


def _has_contact(lines: list[Line]) -> bool:
    return any(_CONTACT.search(line.text[:400]) for line in lines)


def _end_of_block(lines: list[Line], start: int) -> int:
    """The end of the lines under a name: the rest of its paragraph, and further ones with contact details."""
    end, parted, card = start, False, False
    for at in range(start, min(start + 2 * _LONGEST_BLOCK, len(lines))):
        text = _own(lines, at)
        if lines[at].voice is Voice.QUOTED or lines[at].text == "-- ":
            break
        if not text:
            parted = True
            continue
        contact = bool(_CONTACT.search(text))
        if _AFTERTHOUGHT.match(text) or (is_notation(text) and (parted or not card)):
            break
        if contact or not parted:
            end, parted, card = at + 1, False, card or contact
    return end
