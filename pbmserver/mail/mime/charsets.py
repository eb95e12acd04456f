"""Decodes bytes to text. Charset labels are often wrong, so evidence in the bytes overrides them."""

import codecs
import re

from pbmserver.mail import limits

_ALIASES = {
    "windows-874": "cp874",
    "iso-8859-8-i": "iso8859-8",
    "iso-8859-6-i": "iso8859-6",
    "unicode-1-1-utf-7": "utf-7",
    "unicode": "utf-16",
    "windows-31j": "cp932",
    "x-sjis": "cp932",
    "x-gbk": "gbk",
    "x-mac-roman": "mac-roman",
}
# Mail programs often name a standard charset but send the Windows superset of it.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "big5": "cp950",
    "iso2022_jp": "iso2022_jp_ext",
}
# Python also has codecs such as punycode and unicode_escape, which no letter may choose.
_CHARSET = re.compile(r"ascii|utf-|iso|cp\d|euc|gb|big5|shift_jis|koi8|mac-|tis-|hz")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESC = 0x1B
_WINDOWS_PUNCTUATION = re.compile(rb"[\x85\x91-\x97]")
_C1 = {code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0xA0)}
# Gateways add footers in one charset to letters in another: what is not UTF-8 is Windows-1252.
_STRAY = {0xDC00 + code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0x100)}
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffc\ufffe\uffff]"
    # Joiners shape Persian words and emoji, but beside Latin letters they mean nothing.
    "|(?<![^\x00-\u024f])[\u200c\u200d]+"
)
_BREAK = re.compile("\r+\n?|[\x0b\x0c\u2028\u2029]")
_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_READ_AS_WINDOWS = re.compile("â[€†][^\x00-\x7f]|Â\xa0")


def decode(data: bytes, label: str = "") -> str:
    if label in ("", "utf-8", "UTF-8", "us-ascii") and data.isascii() and 0 not in data and _ESC not in data:
        return data.decode("ascii")
    if wide := wide_charset(data):
        return data.decode(wide, "replace")
    codec = _codec(label)
    if data.isascii():
        if codec.startswith(("iso2022", "utf-7", "hz")):
            return _strictly(data, codec) or data.decode("ascii")
        if b"\x1b$B" in data:
            return data.decode("iso2022_jp_ext", "replace")
    # Text in another charset is almost never valid UTF-8 by chance.
    if (text := _strictly(data, "utf-8-sig")) is not None:
        return text
    if len(data) > limits.BODY_BYTES:
        return data.decode(codec, "replace")  # It is too long to be read, and the repairs below are slow.
    if codec.startswith("iso8859") and _WINDOWS_PUNCTUATION.search(data):
        return data.decode(codec, "replace").translate(_C1)
    if codec.startswith("utf-16") and (text := _strictly(data, codec)) and b"\0" in data:
        return text
    if codec == "cp1252" or codec.startswith(("utf-", "iso2022")):
        return data.decode("utf-8", "surrogateescape").translate(_STRAY)
    return data.decode(codec, "replace")


def wide_charset(data: bytes) -> str | None:
    """The kind of UTF-16 or UTF-32 that the bytes are in, if they are."""
    for mark, codec in _BOMS:
        if data.startswith(mark):
            return codec
    sample = data[:400]
    if b"\0" in sample:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) > len(sample) / 4 > 4 * min(even, odd):
            return "utf-16-be" if even > odd else "utf-16-le"
    return None


def tidy(text: str) -> str:
    """Text as its writer saw it: \\n line ends, plain spaces, nothing invisible."""
    text = text.replace("\r\n", "\n")
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = _BREAK.sub("\n", text)
    if not text.isascii():
        text = _SPACE.sub(" ", _READ_AS_WINDOWS.sub(_undo_double_encoding, text, count=10_000).translate(_C1))
        text = text.replace("\uf0e0", "→").replace("\uf0e8", "→")  # Word's arrows, in Wingdings
    return _UNSEEN.sub("", text)


def _undo_double_encoding(match: re.Match[str]) -> str:
    """Undo a dash or an arrow that was taken for Windows-1252 and encoded a second time."""
    return _strictly(match[0].encode("cp1252", "ignore"), "utf-8") or match[0]


def _codec(label: str) -> str:
    label = label.strip("\"' ").lower()[:40]
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return "cp1252"
    return _WIDER.get(name, name) if _CHARSET.match(name) else "cp1252"


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except (UnicodeError, RuntimeError):  # The ISO-2022 codecs raise the latter.
        return None
