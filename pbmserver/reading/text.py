"""A letter's text, cleaned of what editors and mail programs add to it."""

import html
import re
import unicodedata
from functools import lru_cache

LONGEST_LINE = 4_000
LONGEST_TEXT = 20_000
MOST_LINES = 1_000
LONGEST_QUOTE = 200

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0e\ufe0f\ufeff]")
_APOSTROPHE = re.compile("[‘’ʼ´]")
_ENTITY = re.compile(r"&(?:gt|lt|amp|nbsp|[nm]dash|rarr|#\d{2,5});")
_BULLET = re.compile(r"[-*\s]*(?:\(?[^\W\d_]\)|\(?[ivx]{2,4}[.)]|\[[xX ]?\]|o(?=\s)|[b-eg-zB-E]\.)\s+")
_ANGLED = re.compile(r"<(\w+ [^<>]+)>")
_STRUCK = re.compile(
    r"""(?<!~)~~(?![~>])[^~]{1,2000}~~ | (?<![\w~])~(?=\w)[^~\n]{1,200}~(?![>\w])
    | [<\[](s|del|strike)[>\]] .{1,2000}? [<\[]/\1[>\]] | (?:[^\n][\u0335\u0336]\ ?)+""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_STRIKE_MARK = re.compile(r"~+|[\u0335\u0336]|[<\[]/?(?:s|del|strike)[>\]]", re.IGNORECASE)


def clean(text: str) -> str:
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", _INVISIBLE.sub("", text)))


@lru_cache(maxsize=1 << 14)
def fold(word: str) -> str:
    """Drop case, accents and apostrophes."""
    if word.isascii():
        return word.lower().replace("'", "")
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if letter != "'" and not unicodedata.combining(letter))


def shortened(quote: str) -> str:
    return quote if len(quote) <= LONGEST_QUOTE else f"{quote[:LONGEST_QUOTE]}..."


def unstruck(text: str) -> tuple[str, list[str]]:
    """Return a text without what is struck through, and the struck parts."""
    struck: list[str] = []

    def remove(match: re.Match[str]) -> str:
        struck.extend(_STRIKE_MARK.sub("", match[0]).splitlines())
        return " " + "\n" * match[0].count("\n")

    if any(mark in text for mark in ("~", "</", "[/", "\u0335", "\u0336")):
        text = _STRUCK.sub(remove, text)
    return text, struck


def unlettered(line: str) -> str:
    """Drop a line's bullet, and the letters of a list that runs along it: "(a) ... (b) ..."."""
    bullet = _BULLET.match(line)
    if not bullet:
        angled = _ANGLED.fullmatch(line.strip())
        return angled[1] if angled else line.strip()
    line, mark = line[bullet.end() :], bullet[0].strip()
    for letter in "bcdefgh" if mark in ("a)", "(a)") else "":
        before, found, after = line.partition(f" {mark.replace('a', letter)} ")
        if not found:
            break
        line = f"{before.rstrip(',;')}; {after}"
    return line.strip()
