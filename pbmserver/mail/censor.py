"""Taking mail addresses out of text, however they are written."""

import re
from collections.abc import Iterable
from typing import Any

HIDDEN = "[address withheld]"

_SIGN = r"[@＠﹫]|%40|&\#0*64;|&\#x0*40;|&commat;"
_OPEN, _CLOSE = r"\s{0,3}[\[({<]\s?", r"\s?[\])}>]\s{0,3}"
_DOT = rf"(?:\.|{_OPEN}(?:dot|\.){_CLOSE}|\s(?:dot|\.)\s)"
# "ann @ example.org", "ann (at) example.org", "ann at example dot org", and a name in quotes.
_SPREAD = re.compile(
    rf"""(?P<local>(?<![\w.+'-])[\w.+'-]{{1,64}}+(?:\sdot\s[\w+'-]{{1,64}}+){{0,3}}|"[^"\n]{{1,64}}")
    (?:\s{{0,3}}(?:{_SIGN})\s{{0,3}}|{_OPEN}(?:at|@){_CLOSE}|(?P<word>\s{{1,3}}at\s{{1,3}}))
    (?P<domain>(?:[\w-]{{1,63}}+{_DOT}){{1,8}}[^\W\d_]{{2,8}})(?![\w@-]|\.\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"[^\s<>(),;:]+")
_JOINED = re.compile(rf".(?:{_SIGN}).", re.IGNORECASE)
_MAYBE = re.compile(rf"{_SIGN}|\bat\b", re.IGNORECASE)


class Censor:
    """Hides every address but the server's plain one. Its reply addresses are hidden, as they hold keys."""

    def __init__(self, own: str, known: Iterable[str]) -> None:
        self._own = own
        self._known = set(known)

    def __call__(self, value: Any) -> Any:
        """Return a copy of some JSON with all its text cleaned."""
        if isinstance(value, str):
            return _WORD.sub(self._word, _SPREAD.sub(self._spread, value)) if _MAYBE.search(value) else value
        if isinstance(value, dict):
            return {self(key): self(inner) for key, inner in value.items()}
        return [self(inner) for inner in value] if isinstance(value, list | tuple) else value

    def _spread(self, match: re.Match[str]) -> str:
        address = f"{match['local']}@{match['domain']}".lower()
        # "The rules are at example.org" is no address, unless somebody in the game has that one.
        is_prose = match["word"] and not re.search(r"\bdot\b", address) and address not in self._known
        # An address without spaces is left to `_word`, which hides the whole word.
        is_joined = match[0].lower() == address and not match["local"].startswith('"')
        return match[0] if is_prose or is_joined else HIDDEN

    def _word(self, match: re.Match[str]) -> str:
        word = match[0]
        core = word.strip(".!?\"'“”‘’*[]")
        if not _JOINED.search(core) or core.lower() == self._own:
            return word
        return word.replace(core, HIDDEN)
