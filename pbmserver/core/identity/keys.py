"""Secret reply addresses, one-time codes and passwords, and blanking them out."""

import base64
import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from pbmserver.core.game.record import Member

BLANK = "********"
CODE_LENGTH = 12
FREE_GUESSES = 5
LONGEST_LOCKOUT = timedelta(hours=6)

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
# Every such line has one of these, and looking for them is many times quicker.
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


def key(member: Member, serial: int) -> str:
    digest = hmac.digest(member.seed.encode(), b"reply:%d" % serial, "sha256")
    return f"{serial % 4096:03x}{base64.b32encode(digest[:10]).decode().lower()}"


def serial_of(member: Member, text: str, current: int) -> int | None:
    """Return the serial of the phase that this key was made for, if it is one of the member's."""
    if not (text.isascii() and _KEY_IN_TEXT.fullmatch(text)):
        return None
    serial = current - (current - int(text[:3], 16)) % 4096
    return serial if hmac.compare_digest(key(member, serial), text) else None


def leaving_code(member: Member) -> str:
    """Return the code in an observer's unsubscribe link, which is good for nothing else."""
    return hmac.digest(member.seed.encode(), b"leave", "sha256").hex()[:16]


def new_code() -> str:
    return secrets.token_hex(CODE_LENGTH // 2)


def hashed(password: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    # The judges ignore case, and their players' fingers rely on it.
    secret = password.casefold().encode(errors="replace")
    return f"scrypt${salt}${hashlib.scrypt(secret, salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()}"


def try_password(member: Member, password: str, at: datetime) -> bool:
    """Check a guess. After a few wrong ones, each locks the password for twice as long as the last."""
    if member.password is None or (member.next_guess and at < member.next_guess):
        return False
    if hmac.compare_digest(hashed(password, member.password.split("$")[1]), member.password):
        member.wrong_guesses, member.next_guess = 0, None
        return True
    member.wrong_guesses += 1
    if member.wrong_guesses >= FREE_GUESSES:
        doublings = min(member.wrong_guesses - FREE_GUESSES, 10)
        member.next_guess = at + min(timedelta(minutes=10) * 2**doublings, LONGEST_LOCKOUT)
    return False


def without_keys(text: str) -> str:
    if "+" in text or "%" in text:
        text = _KEY_IN_ADDRESS.sub(rf"\1{BLANK}", text)
    # Few texts have a word as long as a key, and this finds out many times quicker than the pattern.
    has_long_word = b"x" * 19 in text.encode(errors="replace").translate(_LETTERS)
    return _KEY_IN_TEXT.sub(BLANK, text) if has_long_word else text


def _may_give_password(text: str) -> bool:
    return not text.isascii() or any(map(text.lower().__contains__, _CLUES))


def blanker(text: str, passwords: Iterable[str], names_game: Callable[[str], bool]) -> Callable[[str], str]:
    """Return a function that masks keys, password lines, and a letter's passwords wherever they stand."""

    def gives_password(line: re.Match[str]) -> bool:
        # "JOIN heron plover" does, and "Join me in Munich" does not.
        return line["game"] is None or names_game(line["game"])

    found = {
        *passwords,
        *(line["password"] for line in _PASSWORD_LINE.finditer(text) if gives_password(line)),
    }
    # Masking a very short one everywhere would wreck the text and give it away besides.
    words = sorted((word for word in found if len(word) > 3 and word != BLANK), key=len, reverse=True)[:50]
    anywhere = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)") if words else None

    def blank(part: str) -> str:
        part = anywhere.sub(BLANK, part) if anywhere else part
        if _may_give_password(part):
            part = _PASSWORD_LINE.sub(lambda m: m["lead"] + BLANK if gives_password(m) else m[0], part)
        return without_keys(part)

    return blank
