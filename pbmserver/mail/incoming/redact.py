"""The copy of a letter that is kept for disputes, with its secrets blanked."""

import binascii
import html
import re
from collections.abc import Callable
from urllib.parse import unquote

from pbmserver.mail import limits
from pbmserver.mail.incoming.files import File, is_text
from pbmserver.mail.incoming.lines import Voice, unflow
from pbmserver.mail.mime import Part, Tree, charsets, headers, parts, tnef

_NOT_KEPT = "[This part was not kept, as it could not be cleared of passwords and secret addresses.]\n"
_AS_TEXT = "[This part is kept as text only, to clear it of passwords and secret addresses.]\n\n"
_PAST_LIMIT = "[The rest was not kept, as it is past a limit.]\n"
_LARGE_SHEET = "[This large file was not kept. The game has the figures that it took from it.]\n"
_STEP = 20  # A tag or a flowed line takes about as long as this many characters.
_HTML_TAG = re.compile(r"<(?:html|body|div)\b", re.I)
_CONTENT_FIELDS = (b"content-type", b"content-transfer-encoding", b"content-length", b"content-md5")


def redact(tree: Tree, blank: Callable[[str], str]) -> bytes:
    """Apply `blank` to every header and text. Parts that it does not change are kept byte for byte."""
    return _Redactor(blank).letter(tree)


class _Redactor:
    def __init__(self, blank: Callable[[str], str]) -> None:
        self._blank = blank
        self._characters_left = 2 * limits.BODY_BYTES

    def letter(self, tree: Tree) -> bytes:
        raw, top = tree.raw, tree.top
        if len(raw) > limits.MESSAGE_BYTES:
            return self._rewritten(top, _PAST_LIMIT)
        kept = self._between_parts(top.raw[: top.start]) + self._part(tree, top)
        return raw if kept == top.raw else kept

    def _part(self, tree: Tree, part: Part) -> bytes:
        if part.refusal:
            return self._rewritten(part, _PAST_LIMIT)
        if not part.children:
            return self._leaf(tree, part) or self._head(part) + part.raw[part.head_end : part.end]
        pieces, at = [self._head(part)], part.head_end
        for child in part.children:
            pieces += [self._between_parts(part.raw[at : child.start]), self._part(tree, child)]
            at = child.end
        return b"".join([*pieces, self._between_parts(part.raw[at : part.end])])

    def _leaf(self, tree: Tree, part: Part) -> bytes | None:
        """The part rewritten, or None if its body may stay."""
        if inner := tree.inner(part):
            return self._enclosed(part, inner)
        if tnef.is_winmail(part):
            return self._winmail(part)
        if File(part.filename, b"", type=part.type).is_sheet and len(part.content) > limits.TEXT_CHARACTERS:
            return self._rewritten(part, _LARGE_SHEET)
        if part.type.startswith(("text/", "multipart/", "message/")) or is_text(part.content):
            return self._text(part)
        if part.type.startswith(("image/", "audio/", "video/")) or not self._shows_secret(part.content):
            return None
        return self._rewritten(part, _NOT_KEPT)

    def _enclosed(self, part: Part, inner: Tree) -> bytes | None:
        kept = self.letter(inner)
        if kept == inner.raw:
            return None
        return self._new_head(part, "message/rfc822", "8bit") + kept

    def _text(self, part: Part) -> bytes | None:
        if self._characters_left < 0:
            return self._rewritten(part, _PAST_LIMIT)
        text = part.text()
        is_html = part.type == "text/html" or bool(_HTML_TAG.search(text, 0, 500))
        if is_html:
            from pbmserver.mail.incoming import markup

            text = markup.without_pictures(text)
        is_flowed = part.parameters.get("format", "").lower() == "flowed"
        steps = text.count("<") if is_html else text.count("\n") + text.count("\r") // 2 if is_flowed else 0
        self._characters_left -= len(text) + _STEP * steps
        if self._characters_left < 0:
            return self._rewritten(part, _PAST_LIMIT)
        if is_html:
            return self._html(part, text)
        joined = text = charsets.tidy(text)
        if is_flowed:
            joined = unflow(text, part.parameters.get("delsp", "").lower() == "yes")
        kept = self._blank(joined)
        if kept != joined or (joined != text and self._changes(text)):
            return self._rewritten(part, kept if kept != joined else self._blank(text))
        # A part that is not the base64 it claims to be holds its text as it is.
        is_base64 = part.encoding.startswith("base64")
        if is_base64 and self._shows_secret(part.raw[part.body_start : part.end]):
            return self._rewritten(part, kept)
        return None

    def _html(self, part: Part, source: str) -> bytes | None:
        """A secret may be split by tags or spelled in entities, so such a part is kept as text."""
        from pbmserver.mail.incoming import markup

        if (shown := _rendered(source)) is None:
            return self._rewritten(part, _NOT_KEPT)
        source = charsets.tidy(source)
        if any(
            map(self._changes, {shown, markup.without_tags(source), source, unquote(html.unescape(source))})
        ):
            return self._rewritten(part, _AS_TEXT + self._blank(shown))
        return None

    def _winmail(self, part: Part) -> bytes | None:
        if self._characters_left < 0:
            return self._rewritten(part, _PAST_LIMIT)
        winmail = tnef.winmail(part.content)
        self._characters_left -= 2 * winmail.cost + len(winmail.html) + _STEP * winmail.html.count("<")
        texts = [winmail.text or _rendered(winmail.html[: limits.BODY_BYTES]) or ""]
        texts += [f"[{name}]\n{charsets.decode(data)}" for name, data in winmail.files if is_text(data)]
        text = charsets.tidy("\n\n".join(texts)[: limits.BODY_BYTES])
        unseen = b"LZFu" in part.content or winmail.html  # LZFu opens compressed rich text.
        if unseen or self._changes(text) or self._shows_secret(part.content):
            return self._rewritten(part, _AS_TEXT + self._blank(text))
        return None

    def _changes(self, text: str) -> bool:
        return self._blank(text) != text

    def _shows_secret(self, data: bytes) -> bool:
        return self._changes(data.replace(b"\0", b"").decode("latin-1"))

    def _between_parts(self, data: bytes) -> bytes:
        """Redact the bytes outside the parts: boundaries, a preamble, an mbox line."""
        if len(data) > limits.BODY_BYTES:
            return b"\r\n" + _PAST_LIMIT.encode() + data[data.rfind(b"\n--", -1100) :][-1100:]
        text = data.decode("utf-8", "surrogateescape")
        return self._blank(text).encode("utf-8", "surrogateescape") if text.strip() else data

    def _head(self, part: Part, without: tuple[bytes, ...] = ()) -> bytes:
        fields = parts.FIELD.finditer(part.raw, part.start, part.head_end)
        return b"".join(self._field(part, field) for field in fields if field[1].lower() not in without)

    def _field(self, part: Part, field: re.Match[bytes]) -> bytes:
        if len(field[0]) > limits.FIELD_BYTES:
            return b""
        value = parts.unfold(field[2])
        decoded = headers.words(value)
        readings = [value] if decoded == value else [decoded, value]
        if "*" in value and field[1].lower() in (b"content-type", b"content-disposition"):
            readings.insert(0, f'{value.partition(";")[0]}; name="{part.filename}"')
        for reading in readings:
            if (kept := self._blank(reading)) != reading:
                # RFC 6532 allows UTF-8 here, and it keeps the addresses readable.
                return field[1] + b": " + " ".join(kept.split()).encode("utf-8", "replace") + _line_end(part)
        return field[0]

    def _new_head(self, part: Part, kind: str, encoding: str) -> bytes:
        end = _line_end(part)
        head = self._head(part, without=_CONTENT_FIELDS)
        added = [
            f"Content-Type: {kind}".encode(),
            f"Content-Transfer-Encoding: {encoding}".encode(),
            b"",
            b"",
        ]
        return head + (end if head and not head.endswith(b"\n") else b"") + end.join(added)

    def _rewritten(self, part: Part, text: str) -> bytes:
        kind = "text/plain; charset=utf-8"
        if part.parameters.get("name") and "content-disposition" not in part.fields:
            kind += '; name="' + re.sub(r'["\\]', "", self._blank(part.filename)) + '"'
        body = binascii.b2a_qp(text.encode("utf-8", "replace"))
        if part.start:  # No line of the text may pass for a boundary.
            body = re.sub(rb"(?m)^--", b"=2D-", body)
        return self._new_head(part, kind, "quoted-printable") + body.replace(b"\n", _line_end(part))


def _line_end(part: Part) -> bytes:
    return b"\r\n" if b"\r\n" in part.raw[:2000] else b"\n"


def _rendered(source: str) -> str | None:
    from pbmserver.mail.incoming import markup

    try:
        lines = markup.render(source)
    except markup.HtmlTooComplex:
        return None
    if len(lines) > limits.BODY_LINES:
        return None
    return "".join(f"> {text}\n" if voice is Voice.QUOTED else f"{text}\n" for text, voice in lines)
