"""Hashing passwords, and checking a guess."""

import hashlib
import hmac
import secrets
from datetime import datetime, timedelta
from typing import Any

from pbmserver.core.identity.accounts import Account
from pbmserver.core.parsing.script import Script

FREE_GUESSES = 5
LONGEST_LOCKOUT = timedelta(hours=6)
MAX_HASHED = 8
"""For one letter, because hashing is slow."""


def hashed(password: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    # The classic judges ignore case, and their players are used to that.
    secret = password.casefold().encode(errors="replace")
    return f"scrypt${salt}${hashlib.scrypt(secret, salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()}"


def hashes_for(script: Script[Any]) -> list[str | None]:
    """Return, for each command, the hash of the password that it sets, or None."""
    words = [command.new_password for command in script.commands]
    hashes = {word: hashed(word) for word in list(dict.fromkeys(filter(None, words)))[-MAX_HASHED:]}
    return [hashes.get(word) for word in words]


def attach(script: Script[Any], hashes: list[str | None]) -> None:
    """Give each command its hash. A held letter's text has its passwords blanked, so they come separately."""
    # The other commands are not counted, as a held letter's may be sorted differently by now.
    setting = [command for command in script.commands if command.new_password]
    for command, password in zip(reversed(setting), filter(None, reversed(hashes)), strict=False):
        command.password = password


def try_password(account: Account, password: str, at: datetime) -> bool:
    """Check a guess. After a few wrong ones, each locks the password for twice as long as the last."""
    if account.password is None or (account.next_guess and at < account.next_guess):
        return False
    if hmac.compare_digest(hashed(password, account.password.split("$")[1]), account.password):
        account.wrong_guesses, account.next_guess = 0, None
        return True
    account.wrong_guesses += 1
    if account.wrong_guesses >= FREE_GUESSES:
        doublings = min(account.wrong_guesses - FREE_GUESSES, 10)
        account.next_guess = at + min(timedelta(minutes=10) * 2**doublings, LONGEST_LOCKOUT)
    return False
