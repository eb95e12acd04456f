"""Mail addresses, ours and other people's. All are compared in lower case, and by `mailboxes.mailbox`."""

import re
from dataclasses import dataclass

from pbmserver.mailboxes import mailbox

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]+(?:\.[\w-]+)*")
_TAG = re.compile(r"\+[^@]*@")


def is_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def checked_address(text: str) -> str:
    """Return the address in `text`, which may have a name before it, or raise ValueError."""
    named = "<" in text and re.fullmatch(r"[^<>@\r\n]*<(?:mailto:)?([^<>]*)>", text.strip())
    address = (named[1] if named else text).strip().lower()
    if not is_address(address):
        raise ValueError(f'"{text}" is not one mail address. Write it like "ann@example.org".')
    return address


@dataclass(frozen=True)
class Judge:
    """The server's own address, and those made from it: `judge+game@` and `judge+game.key@`."""

    address: str

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    def tagged(self, game: str, key: str = "") -> str:
        return self.address.replace("@", f"+{game}.{key}@" if key else f"+{game}@")

    def owns(self, address: str) -> bool:
        untagged = _TAG.sub("@", address, count=1) if "+" in address else address
        return mailbox(untagged.lower()) == mailbox(self.address)

    def spelt(self, address: str) -> str:
        """Return one of our addresses as we spell it."""
        tag = _TAG.search(address)
        return self.address.replace("@", tag[0]) if tag else self.address

    def is_postmaster(self, address: str) -> bool:
        """RFC 5321 4.5.1 allows the name without a domain."""
        return address.lower() in ("postmaster", f"postmaster@{self.domain}")

    def tag(self, address: str) -> tuple[str, str]:
        """Return the game and the key in one of our addresses; either may be empty."""
        game, _, key = address.lower().partition("@")[0].partition("+")[2].partition(".")
        return game, key


def name_in(address: str) -> str:
    """Return the words of an address that may be its owner's name: "ann smith" of ann.smith7+dip@..."""
    return " ".join(re.findall(r"[^\W\d_]{2,}", re.split("[+@]", address)[0].lower()))
