"""HTML as the lines that its writer saw, with the quotes and signatures that mail programs mark."""

import re
from dataclasses import dataclass, replace
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from pbmserver.mail import limits
from pbmserver.mail.incoming import phrases
from pbmserver.mail.incoming.lines import BodyLine, Voice
from pbmserver.mail.mime import charsets

_BLOCK = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|div|fieldset|figure|footer|form|h[1-6r]|header"
    "|legend|li|main|[ou]l|p|pre|section|table|tr"
)
_NOT_TEXT = frozenset(("script", "style", "title", "template", "xml", "select", "svg"))
_STRUCK = frozenset(("s", "strike", "del"))
_HIDING = re.compile(
    r"display:none|visibility:hidden|mso-hide:all|text-decoration[-a-z]{0,9}:[^;]{0,40}line-through"
    r"|(?<![-a-z])opacity:0(?![.\d])|max-height:0(?![.\d]).{0,200}overflow:hidden|mso-list:ignore"
)
_BAR = re.compile(r"border-left:(?!0)[^;]{0,40}solid")
_TINT = re.compile(r"background(?:-color)?:rgba\(128,128,128,")
_NO_BORDER = re.compile(r"border(?:-style)?:(?:none|medium|0)")
_NO_SIZE = re.compile(r"font-size:(?:0|1p[xt])(?![.\d])")
_QUOTE = re.compile(
    r"yahoo_quoted|yahoo-quoted-begin|moz-forward-container|zmail_extra(?!_hr)|"
    r"blockquote_zmail|tutanota_quote|olk_src_body_section|mail-editor-reference-message-container|"
    r"replybody|aolreplymsg|mailru-quote|ntes-mailmaster-quote|front-blockquote|mail_android_quote|"
    r"quoted-content|(?<!\S)(?:quote|quoted|quoted[-_]?text|qt|divneteasemailcard)(?!\S)"
)
# These hold a forward, or else a reply with its answers between the blockquotes.
_WRAPPER = re.compile(r"gmail_quote|protonmail_quote")
_SIGNATURE = re.compile(
    r"gmail_signature|moz-signature|moz-txt-sig|outlook-mobile-signature|composer_signature|"
    r"protonmail_signature_block|ymail_android_signature|zm-_id_-sgn|zmail_signature|_rc_sig|"
    r"(?<!\S)(?:x_)?(?:(?:e?mail[-_])?signature|sig\d{5,})(?!\S)"
)
_OUTLOOK_RULE = re.compile(r"border-top:solid#(?:e1e1e1|b5c4df)")
_LEAD_IN = re.compile(
    r"(?:(?:here are )?my (?:new |revised |spring |fall )?)?(?:orders|moves)(?: are| for [\w ]{1,20})? ?:",
    re.I,
)
_CSS_NAME = re.compile(r"[.#]([\w-]{1,60}+)\s*+(?=,|$)")
_CLOSERS = re.compile(r"</(?:html|body)\s*>|<\?xml[^<>]*+>", re.I)
_PICTURE = re.compile(r"data:image/[\w+.-]{1,20};base64,[\w+/=\r\n]*+")
_SPACES = re.compile(r"[ \t\r\n]+")
_FONTS = {
    "wingdings3": str.maketrans(dict.fromkeys('"g’Æ', "→")),
    "wingdings": str.maketrans({"à": "→", "è": "→", "ð": "→", "ß": "←", "J": "☺", "L": "☹"}),
    "symbol": str.maketrans({"®": "→", "Þ": "→", "\uf0ae": "→"}),
}


class HtmlTooComplex(Exception):
    """Too many tags, or nested so deeply that the parser gave up and the end of the text would be lost."""


@dataclass(frozen=True, slots=True)
class _Formatting:
    voice: Voice = Voice.OWN
    hidden: bool = False
    tiny: bool = False
    preformatted: bool = False
    font: str = ""


def without_pictures(html: str) -> str:
    return _PICTURE.sub("", html)


def from_enriched(text: str) -> str:
    """The HTML for text/enriched (RFC 1896), with every line break kept."""
    text = re.sub(r"<param>[^<]*+</param>", "", text.replace("<<", "&lt;"))
    return re.sub(r"<(/?)excerpt>", r"<\1blockquote>", text).replace("\n", "<br>")


def render(html: str, *, show_hidden: bool = False) -> list[BodyLine]:
    if html.count("<") > limits.HTML_TAGS:
        raise HtmlTooComplex
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if "<" not in html:
        html = "<pre>" + html  # Plain text under the wrong label keeps its lines.
    source = "<html><body>" + _CLOSERS.sub("", html).replace("\0", "")
    root = etree.fromstring(source.encode("utf-8", "replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise HtmlTooComplex
    page = _Page(root, show_hidden)
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            page.open(element)
        else:
            page.close(element)
    page.end_line()
    return page.lines


class _Page:
    def __init__(self, root: Any, show_hidden: bool) -> None:
        self.lines: list[BodyLine] = []
        self._words: list[str] = []
        self._voice: Voice | None = None  # that of the line being written, once it has words
        self._stack = [_Formatting()]
        self._rest_is_quoted = False
        self._show_hidden = show_hidden
        self._has_blockquotes = root.find(".//blockquote") is not None
        self._hidden_names = _hidden_names("".join(style.text or "" for style in root.iter("style")))

    def open(self, element: Any) -> None:
        formatting = self._formatting_of(element)
        if element.tag == "blockquote" and self._is_an_indent(element):
            formatting = replace(formatting, voice=self._stack[-1].voice)
        self._stack.append(formatting)
        if element.tag == "br" and not self._stack[-2].hidden and not _ends_a_cell(element):
            self.end_line(even_if_empty=True)
        elif self._is_block(element):
            self.end_line()
        elif element.tag in ("td", "th"):
            self._words.append(" ")
        elif element.tag == "img" and len(alt := element.get("alt", "")) <= 2 and not alt.isascii():
            self._write(alt)  # Gmail sends emoji, arrows among them, as pictures.
        if element.tag == "hr":
            self.lines.append(BodyLine("", formatting.voice))
        self._write(element.text)

    def close(self, element: Any) -> None:
        if self._is_block(element):
            self.end_line()
            # Word makes a paragraph of every line; elsewhere paragraphs stand apart.
            if element.tag == "p" and not element.attrib:
                self.lines.append(BodyLine("", self._stack[-1].voice))
        self._stack.pop()
        self._write(element.tail)

    def end_line(self, even_if_empty: bool = False) -> None:
        text = "".join(self._words)
        if even_if_empty or text.strip(" "):
            voice = self._voice or self._stack[-1].voice
            text = text if self._stack[-1].preformatted else _SPACES.sub(" ", text).lstrip(" ")
            self.lines += [BodyLine(piece, voice) for piece in charsets.tidy(text).split("\n")]
        self._words, self._voice = [], None

    def _is_an_indent(self, blockquote: Any) -> bool:
        """Some indent buttons make a bare blockquote. A "My orders:" above tells it from a quote."""
        if set(blockquote.attrib) - {"style"} or "border" in blockquote.get("style", ""):
            return False
        above = ["".join(self._words), *(line.text for line in reversed(self.lines[-4:]))]
        return bool(_LEAD_IN.fullmatch(next((text.strip() for text in above if text.strip()), "")))

    def _is_block(self, element: Any) -> bool:
        if not _BLOCK.fullmatch(element.tag):
            return False
        # Word wraps each cell's text in a paragraph, and a row is still one line.
        for _ in range(4):
            if (
                element.tag not in ("p", "div")
                or element.getprevious() is not None
                or element.getnext() is not None
            ):
                break
            element = element.getparent()
            if element.tag in ("td", "th") and not (element.text or "").strip():
                return False
        return True

    def _write(self, text: str | None) -> None:
        formatting = self._stack[-1]
        if not text or ((formatting.hidden or formatting.tiny) and not self._show_hidden):
            return
        if formatting.font:
            text = text.translate(_FONTS[formatting.font])
        voice = Voice.QUOTED if self._rest_is_quoted else formatting.voice
        for number, piece in enumerate(text.split("\n") if formatting.preformatted else [text]):
            if number:
                self.end_line(even_if_empty=True)
            if piece.strip():
                if self._voice not in (None, voice):
                    self.end_line()
                self._voice = voice
            self._words.append(piece if formatting.preformatted else _SPACES.sub(" ", piece))

    def _formatting_of(self, element: Any) -> _Formatting:
        formatting, tag = self._stack[-1], element.tag
        if tag in _NOT_TEXT or tag in _STRUCK:
            return replace(formatting, hidden=True)
        if not element.attrib and tag not in ("pre", "blockquote"):
            return formatting
        style = "".join(element.get("style", "")[:4000].lower().split())
        names = " ".join(element.get(key, "") for key in ("class", "id", "name", "data-smartmail")).lower()
        face = style.partition("font-family:")[2][:12] + element.get("face", "").lower().replace(" ", "")
        if _starts_outlook_quote(element, names, style) and formatting.voice is not Voice.QUOTED:
            self._rest_is_quoted = True
        return _Formatting(
            voice=_voice(element, names, style, formatting.voice, self._has_blockquotes),
            hidden=formatting.hidden
            or "hidden" in element.attrib
            or bool(_HIDING.search(style))
            or not self._hidden_names.isdisjoint(names.split()),
            tiny=bool(_NO_SIZE.search(style)) if "font-size" in style else formatting.tiny,
            preformatted=formatting.preformatted or tag == "pre" or "white-space:pre" in style,
            font=next((font for font in _FONTS if font in face), "" if face else formatting.font),
        )


def _hidden_names(css: str) -> set[str]:
    """The classes and ids that a style sheet hides or strikes out, on any screen."""
    rules = (rule.partition("{") for rule in css.lower().partition("@media")[0].split("}"))
    return {
        name
        for selectors, _, style in rules
        if _HIDING.search("".join(style[:4000].split()))
        for name in _CSS_NAME.findall(selectors)
    }


def _voice(element: Any, names: str, style: str, around: Voice, has_blockquotes: bool) -> Voice:
    if around is Voice.QUOTED or element.get("type") == "cite" or _QUOTE.search(names):
        return Voice.QUOTED
    if element.tag == "blockquote":
        # The indent button of Gmail and Apple Mail makes a blockquote with no bar.
        indent = "webkit-indent" in names or ("40px" in style and _NO_BORDER.search(style))
        return around if indent and not _BAR.search(style) else Voice.QUOTED
    # Our own mail has a bar beside the tinted box that players copy their orders from.
    if element.tag == "div" and _BAR.search(style) and not _TINT.search(style):
        return Voice.QUOTED
    if _WRAPPER.search(names) and (not has_blockquotes or _has_heading(element)):
        return Voice.QUOTED
    return Voice.SIGNATURE if _SIGNATURE.search(names) else around


def _starts_outlook_quote(element: Any, names: str, style: str) -> bool:
    """Outlook marks only the start of its quote, which runs to the end of the letter."""
    if _OUTLOOK_RULE.search(style):
        label = element.find("p/b")
        return label is not None and "".join(label.itertext()).rstrip().endswith((":", "："))
    return "divrplyfwdmsg" in names or "stopspelling" in names


def _ends_a_cell(element: Any) -> bool:
    is_last = element.getnext() is None and not (element.tail or "").strip()
    return is_last and element.getparent().tag in ("td", "th")


def _has_heading(element: Any) -> bool:
    first = next(iter(element), None)
    heading = (element.text or "") + ("" if first is None else first.text or "")
    return bool(phrases.FORWARD.search(heading[:200]))
