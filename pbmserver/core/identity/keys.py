"""Secret reply addresses and one-time codes, and blanking them and passwords out of a text."""

import base64
import hmac
import re
import secrets
from collections.abc import Callable, Collection
from functools import cache, lru_cache

from pbmserver.core.identity.accounts import Account
from pbmserver.core.parsing import password_lines

BLANK = "********"
CODE_LENGTH = 12
MAX_PASSWORDS = 50

# A key is three hex digits for its phase, and 80 bits in an alphabet that survives a change of case.
_KEY_IN_TEXT = re.compile(r"(?i)(?<![0-9a-z])[0-9a-f]{3}[a-z2-7]{16}(?![0-9a-z])")
_KEY_IN_ADDRESS = re.compile(r"(?i)((?:\+|%2B)[\w-]{1,20}\.)[0-9a-z]{12,30}(?=@|%40)")
_LETTERS = bytes(ord("x" if byte > 127 or chr(byte).isalnum() else " ") for byte in range(256))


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


def was_exposed(account: Account, text: str, serial: int) -> bool:
    """Say whether this was the account's key for the serial, until another address used it."""
    return text.isascii() and any(
        hmac.compare_digest(_key(seed, serial), text) for seed in account.exposed_seeds
    )


def leaving_code(account: Account) -> str:
    """Return the code in an observer's unsubscribe link, which proves nothing else."""
    return hmac.digest(account.seed.encode(), b"leave", "sha256").hex()[:16]


def new_code() -> str:
    return secrets.token_hex(CODE_LENGTH // 2)


def without_keys(text: str) -> str:
    if "+" in text or "%2" in text:
        text = _KEY_IN_ADDRESS.sub(lambda address: address[1] + BLANK, text)
    # Few texts have a word as long as a key, and this finds out many times quicker than the pattern.
    has_long_word = b"x" * 19 in text.encode(errors="replace").translate(_LETTERS)
    return _KEY_IN_TEXT.sub(BLANK, text) if has_long_word else text


def blanker(text: str, passwords: Collection[str], names_game: Callable[[str], bool]) -> Callable[[str], str]:
    """Return a function that masks keys, password lines, and a letter's passwords wherever they stand."""
    names_game = cache(names_game)
    given = {text[start:end] for start, end in password_lines.spans(text, names_game)[:MAX_PASSWORDS]}
    # In "SIGNON France heron plover" the game stands where the password should.
    found = {*passwords, *(word for word in given if not names_game(word))}
    # Masking a very short one everywhere would wreck the text and give it away besides.
    words = sorted((word for word in found if len(word) > 3 and word != BLANK), key=len, reverse=True)
    anywhere = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)") if words else None

    def blank(part: str) -> str:
        if spans := password_lines.spans(part, names_game):
            pieces, at = [], 0
            for start, end in spans:
                pieces += [part[at:start], BLANK]
                at = end
            part = "".join([*pieces, part[at:]])
        return without_keys(anywhere.sub(BLANK, part) if anywhere else part)

    return blank
