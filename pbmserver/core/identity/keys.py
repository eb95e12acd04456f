"""Secret reply addresses and one-time codes, and blanking them and passwords out of a text."""

import base64
import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from pbmserver.core.identity.accounts import Account

BLANK = "********"
CODE_LENGTH = 12

# A key is three hex digits for its phase, and 80 bits in an alphabet that survives a change of case.
_KEY_IN_TEXT = re.compile(r"(?i)(?<![0-9a-z])[0-9a-f]{3}[a-z2-7]{16}(?![0-9a-z])")
_KEY_IN_ADDRESS = re.compile(r"(?i)((?:\+|%2B)[\w-]{1,20}\.)[0-9a-z]{12,30}(?=@|%40)")
_LETTERS = bytes(ord("x" if byte > 127 or chr(byte).isalnum() else " ") for byte in range(256))
_GAP = r"[ \t\xa0]{1,20}"
_LINE_START = r"^[> \t\xa0]{0,20}"
_PASSWORD_LINE = re.compile(
    rf"(?im)(?P<lead>\bsignon{_GAP}\S+{_GAP}|\bset[ \xa0]?password:?{_GAP}"
    rf"|{_LINE_START}(?:(?-i:CREATE){_GAP}\S+|create{_GAP}\?\S+"
    rf"|password:?(?={_GAP}\S+\s*$)){_GAP}"
    rf"|\b(?:sign on|login|hello|join|observe|watch|monitor|standby|takeover|resign){_GAP}"
    rf"(?P<game>\S+){_GAP})(?P<password>[^\s<]+)"
)
# Every password line has one of these words, and looking for them is much quicker than the pattern.
_CLUES = (
    "sign",
    "password",
    "create",
    "login",
    "hello",
    "join",
    "observe",
    "watch",
    "monitor",
    "standby",
    "takeover",
)


def key(account: Account, serial: int) -> str:
    return _key(account.seed, serial)


@lru_cache(maxsize=4)  # A letter's key is checked, and then goes on its receipt.
def _key(seed: str, serial: int) -> str:
    digest = hmac.digest(seed.encode(), b"reply:%d" % serial, "sha256")
    return f"{serial % 4096:03x}{base64.b32encode(digest[:10]).decode().lower()}"


def serial_of(account: Account, text: str, current: int) -> int | None:
    """Return the serial (a game's phase, or the club's day) of this key, if it is the account's."""
    if not (text.isascii() and _KEY_IN_TEXT.fullmatch(text)):
        return None
    serial = current - (current - int(text[:3], 16)) % 4096
    return serial if hmac.compare_digest(key(account, serial), text) else None


def leaving_code(account: Account) -> str:
    """Return the code in an observer's unsubscribe link, which proves nothing else."""
    return hmac.digest(account.seed.encode(), b"leave", "sha256").hex()[:16]


def new_code() -> str:
    return secrets.token_hex(CODE_LENGTH // 2)


def without_keys(text: str) -> str:
    if "+" in text or "%" in text:
        text = _KEY_IN_ADDRESS.sub(lambda address: address[1] + BLANK, text)
    # Few texts have a word as long as a key, and this finds out many times quicker than the pattern.
    has_long_word = b"x" * 19 in text.encode(errors="replace").translate(_LETTERS)
    return _KEY_IN_TEXT.sub(BLANK, text) if has_long_word else text


def _may_give_password(text: str) -> bool:
    return not text.isascii() or any(map(text.lower().__contains__, _CLUES))


def blanker(text: str, passwords: Iterable[str], names_game: Callable[[str], bool]) -> Callable[[str], str]:
    """Return a function that masks keys, password lines, and a letter's passwords wherever they stand."""

    names_game = cache(names_game)

    def gives_password(line: re.Match[str]) -> bool:
        # "JOIN heron plover" does, and "Join me in Munich" does not.
        return line["game"] is None or names_game(line["game"])

    lines = _PASSWORD_LINE.finditer(text) if _may_give_password(text) else ()
    found = {*passwords, *(line["password"] for line in lines if gives_password(line))}
    # Masking a very short one everywhere would wreck the text and give it away besides.
    words = sorted((word for word in found if len(word) > 3 and word != BLANK), key=len, reverse=True)[:50]
    anywhere = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)") if words else None

    def blank(part: str) -> str:
        part = anywhere.sub(BLANK, part) if anywhere else part
        if _may_give_password(part):
            part = _PASSWORD_LINE.sub(lambda m: m["lead"] + BLANK if gives_password(m) else m[0], part)
        return without_keys(part)

    return blank
