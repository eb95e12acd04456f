"""Choose which parts of a letter to read, and read them."""

import re
from dataclasses import dataclass, field

from pbmserver.mail import limits
from pbmserver.mail.incoming import files, phrases
from pbmserver.mail.incoming.files import File, Unread
from pbmserver.mail.incoming.headings import LetterFacts
from pbmserver.mail.incoming.lines import (
    BodyLine,
    Budget,
    Voice,
    is_marked,
    mentions_a_move,
    text_in,
    unarmour,
    unflow,
)
from pbmserver.mail.incoming.quotes import mark_quotes
from pbmserver.mail.incoming.signatures import mark_signatures
from pbmserver.mail.mime import Part, Tree, charsets, richtext, smime, tnef

_SHORTEN = "Send it again without the quoted history, and shorter if need be."
_ENCRYPTED = "The letter is encrypted, and we cannot read it. Send it again without encryption."
_ENCLOSED = "An attached message was not read, as forwarded text never counts."
MORE_UNREAD = "Further attachments were not read."
_LOGO_BYTES = 28_000  # 20 KB in base64
_LINK_OR_PICTURE = re.compile(
    r" ?<(?:https?://|mailto:|tel:|x-apple-data-detectors:)[^<>\s]{0,2000}+>"
    r"| ?\[https?://[^\[\]\s]{0,2000}+\]|\[(?:cid:|image: )[^\[\]\n]{0,200}+\]"
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{1,60}+)\]\(https?://[^()\s]{0,2000}+\)")
_IS_HTML = re.compile(r"\s*<(?:!doctype html|html|body|div)[\s>]", re.I)
_STUB = re.compile(r"\bhtml\b|plain.?text|view (?:it|this)", re.I)
_REST_OF_BODY = re.compile(r"ATT\d{3,8}\.+(?:txt|html?)", re.I)  # Exchange's name for text after a picture
_IGNORED_TYPE = re.compile(r"signature|pgp-keys|vcard|applefile")


class Refused(Exception):
    """The letter is past a limit. The message is for its writer."""


@dataclass(frozen=True)
class Body:
    lines: list[BodyLine]  # those of an attached orders file last
    sheets: list[str]  # attached CSV files, as they were saved
    notes: list[str]  # on what was not read
    unread: list[Unread]


@dataclass
class _Found:
    lines: list[BodyLine] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    enclosed: list[BodyLine] = field(default_factory=list)  # the text of attached messages
    is_html: bool = False
    is_flowed: bool = False

    def add(self, other: "_Found") -> None:
        self.lines += other.lines
        self.files += other.files
        self.notes += other.notes
        self.unread += other.unread
        self.enclosed += other.enclosed
        self.is_html |= other.is_html
        self.is_flowed |= other.is_flowed

    def has_text(self) -> bool:
        return any(line.text.strip() for line in self.lines)


class BodyReader:
    """Reads one letter, keeping count against the limits."""

    def __init__(self, facts: LetterFacts, writer: str) -> None:
        self._facts, self._writer = facts, writer
        self._bytes = self._lines = self._tags = 0
        self._budget = Budget()
        self._unpacked_sheets: list[bytes] = []

    def read(self, tree: Tree) -> Body:
        for part in tree.top.walk():
            if part.refusal:
                raise Refused(part.refusal)
        found = self._part(tree, tree.top)
        if any(line.text.startswith("-----BEGIN PGP MESSAGE") for line in found.lines):
            found.notes.append(_ENCRYPTED)
        lines = self._classify(found)
        chosen = self._chosen(found, lines)
        for file in chosen:
            if not file.is_sheet:
                self._count(richtext.cost(file.content) if file.is_rich else 0, 0)
                kind = "text/html" if file.name.lower().endswith((".htm", ".html")) else "text/plain"
                lines += [BodyLine(""), *self._classify(self._text(file.text(), kind, {}))]
        if refusal := limits.sheets_refusal([file.content for file in chosen if file.is_sheet]):
            raise Refused(refusal)
        sheets = [self._sheet(file) for file in chosen if file.is_sheet]
        lines += [BodyLine(line.text, Voice.QUOTED) for line in found.enclosed]
        notes = list(dict.fromkeys(found.notes))
        notes = notes if len(notes) < 8 else [*notes[:6], MORE_UNREAD]
        return Body(lines, sheets, notes, found.unread)

    def _sheet(self, file: File) -> str:
        self._count(richtext.cost(file.content) if file.is_rich else 0, 0)
        text = file.text()
        # Tidying is slow, so a large sheet waits until its game has cut it down.
        return text if len(text) > 2 * limits.TEXT_CHARACTERS else charsets.tidy(text).strip("\n")

    def _classify(self, found: _Found) -> list[BodyLine]:
        facts = self._facts._replace(hard_wrapped=not (found.is_html or found.is_flowed))
        return mark_signatures(
            mark_quotes(unarmour(found.lines), facts, self._budget), self._writer, self._budget
        )

    def _part(self, tree: Tree, part: Part) -> _Found:
        if part.refusal:
            raise Refused(part.refusal)
        if part.type == "multipart/encrypted":
            return _Found(notes=[_ENCRYPTED])
        if part.children:
            return self._multipart(tree, part)
        if inner := tree.inner(part):
            found = self._part(inner, inner.top)
            if part.is_attached_letter:
                unread = [Unread(part.filename or "message.eml", _ENCLOSED, part)]
                return _Found(enclosed=found.lines + found.enclosed, notes=[_ENCLOSED], unread=unread)
            return found
        if smime.is_smime(part):
            return _Found(notes=[_ENCRYPTED])
        if tnef.is_winmail(part):
            return self._winmail(part)
        return self._leaf(part)

    def _leaf(self, part: Part) -> _Found:
        name, kind = part.filename, part.type.replace("application/xhtml+xml", "text/html")
        attached = part.get("content-disposition").lower().startswith("attachment")
        in_body = not (name or attached) or _REST_OF_BODY.fullmatch(name)
        if in_body and kind.startswith(
            ("text/plain", "text/html", "text/enriched", "text/markdown", "multi")
        ):
            return self._text(part.text(), kind, part.parameters)
        if _IGNORED_TYPE.search(kind) or name.lower().endswith((".vcf", ".p7s", ".asc", ".sig")):
            return _Found()
        if kind.startswith("image/") and not attached:
            # Phones send photographs like this, but a small picture within HTML is a signature's logo.
            is_logo = part.get("content-id") and part.end - part.body_start < _LOGO_BYTES
            return _Found(unread=[] if is_logo else [Unread(name or f"picture.{kind[6:]}", "", part)])
        if kind.startswith(("image/", "video/", "audio/")):
            return _unread(name, files.not_read(File(name, b"")), part)  # They are large, so not decoded.
        return _file(self._unpacked(File(name, part.content, part.parameters.get("charset", ""), kind)))

    def _unpacked(self, file: File) -> File:
        """The limit is for the whole letter, as each small attachment may unpack to a great size."""
        inner = files.unpacked(file, limits.SHEET_BYTES + 1)
        if inner is not file:
            self._unpacked_sheets.append(inner.content)
            if refusal := limits.sheets_refusal(self._unpacked_sheets):
                raise Refused(refusal)
        return inner

    def _multipart(self, tree: Tree, part: Part) -> _Found:
        versions = [self._part(tree, child) for child in part.children]
        if part.type == "multipart/alternative":
            return _best(versions)
        whole = _Found()
        for child, version in zip(part.children, versions, strict=True):
            if tnef.is_winmail(child) and whole.has_text():
                version.lines, version.is_html = [], False  # the same words again
            whole.add(version)
        return whole

    def _winmail(self, part: Part) -> _Found:
        winmail = tnef.winmail(part.content)
        self._count(winmail.cost, 0)
        found = self._text(winmail.html or winmail.text, "text/html" if winmail.html else "", {})
        for name, content in winmail.files:
            found.add(_file(File(name, content, type="text/plain")))
        return found

    def _text(self, text: str, kind: str, parameters: dict[str, str]) -> _Found:
        if kind in ("text/html", "text/enriched") or _IS_HTML.match(text):
            return _Found(self._html(text, kind), is_html=True)
        self._count(len(text), text.count("\n") or text.count("\r"))
        text = charsets.tidy(text)
        flowed = parameters.get("format", "").lower() == "flowed"
        if flowed:
            text = unflow(text, parameters.get("delsp", "").lower() == "yes")
        lines = [
            BodyLine(_without_links(line, self._budget) if "<" in line or "[" in line else line)
            for line in text.split("\n")
        ]
        self._count(0, len(lines) - text.count("\n"))
        return _Found(lines, is_flowed=flowed)

    def _html(self, html: str, kind: str) -> list[BodyLine]:
        from pbmserver.mail.incoming import markup  # Plain letters need not wait for lxml to load.

        html = markup.without_pictures(html)
        self._count(len(html), 0)
        html = markup.from_enriched(html) if kind == "text/enriched" else html
        self._tags += html.count("<")
        try:
            if self._tags > limits.HTML_TAGS:
                raise markup.HtmlTooComplex
            lines = [BodyLine(text, voice) for text, voice in markup.render(html)]
        except markup.HtmlTooComplex:
            raise Refused(
                f"The letter's HTML passes the limit of {limits.HTML_TAGS:,} tags, or nests them too deeply. "
                "Send it as plain text."
            ) from None
        self._count(0, len(lines))
        return lines

    def _count(self, size: int, lines: int) -> None:
        self._bytes += size
        self._lines += lines
        if self._bytes > limits.BODY_BYTES:
            raise Refused(
                f"The letter's text passes the limit of {limits.BODY_BYTES // limits.MB} MB. {_SHORTEN}"
            )
        if self._lines > limits.BODY_LINES:
            raise Refused(f"The letter's text passes the limit of {limits.BODY_LINES:,} lines. {_SHORTEN}")

    def _chosen(self, found: _Found, body: list[BodyLine]) -> list[File]:
        """The files that are plainly the writer's, with a note on each of the others."""
        if not found.files:
            return []
        words = text_in(body, Voice.OWN)
        if self._facts.is_forward and text_in(body, Voice.QUOTED) and not files.claims(words, found.files):
            for file in found.files:
                found.add(_unread(file.name, files.came_with_a_forward(file.name), file.content))
            return []
        wanted = files.to_read(found.files, words)
        chosen = [
            file
            for file in found.files
            if file in wanted and (file.is_sheet or len(file.content) <= limits.TEXT_CHARACTERS)
        ]
        for file in (file for file in found.files if file not in chosen):
            found.add(_unread(file.name, files.not_read(file), file.content))
        return chosen


def _file(file: File) -> _Found:
    return (
        _Found(files=[file]) if file.may_be_text else _unread(file.name, files.not_read(file), file.content)
    )


def _unread(name: str, note: str, source: Part | bytes) -> _Found:
    return _Found(notes=[note], unread=[Unread(name, note, source)])


def _best(versions: list[_Found]) -> _Found:
    """Prefer HTML, which is what the writer saw: struck-out words, quotes and signatures show in it."""
    written = [version for version in versions if version.has_text()]
    html = next((version for version in reversed(written) if version.is_html), None)
    plain = next((version for version in written if not version.is_html), None)
    if html and plain:
        shown = "\n".join(line.text for line in html.lines).strip()
        is_stub = len(shown) < 120 and (_STUB.search(shown) or phrases.FOOTER.match(shown))
        if is_stub and not any(map(mentions_a_move, shown.split("\n"))):
            html = None
        else:
            _copy_quote_marks(html.lines, plain.lines)
    best = html or plain or _Found()
    for version in versions:
        if version is not best:
            best.files += [file for file in version.files if file not in best.files]
            best.notes += version.notes
            best.unread += version.unread
    return best


def _copy_quote_marks(html: list[BodyLine], plain: list[BodyLine]) -> None:
    """Mark an HTML line as quoted if the plain version has it only behind ">"."""
    marked = {_letters(line.text) for line in plain if is_marked(line.text)}
    if not marked:
        return
    unmarked = [_letters(line.text) for line in plain if not is_marked(line.text)]
    marked -= {"", *unmarked}
    start = "".join(unmarked)[:10_000]
    for line in html[:5000]:
        if line.voice is Voice.OWN and (key := _letters(line.text)) in marked and key not in start:
            line.voice = Voice.QUOTED


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:200]))


def _without_links(line: str, budget: Budget) -> str:
    """Drop the targets of links and the names of pictures, but keep a link that may have been typed."""
    if not budget.spend("links", len(line)):
        return line
    bare = _LINK_OR_PICTURE.sub("", _MARKDOWN_LINK.sub(r"\1", line))
    may_be_typed = " <http" in line or "[http" in line or "](http" in line
    return line if may_be_typed and not mentions_a_move(bare) and " - " not in bare else bare
