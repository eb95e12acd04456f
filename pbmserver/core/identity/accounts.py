"""What we store to check that a letter is from a person, whether a game's member or one of the club."""

import secrets
from datetime import datetime

from pydantic import BaseModel, Field

from pbmserver.mailboxes import mailbox

MAX_EXPOSED = 5


def new_seed() -> str:
    return secrets.token_hex(16)


class SecondAddress(BaseModel):
    address: str
    signs: bool = False
    signature_breaks: bool = False
    """Both are as in `Account`."""


class Account(BaseModel):
    id: int
    address: str
    seed: str = Field(default_factory=new_seed)
    """Every secret reply address of this person derives from it."""
    exposed_seeds: list[str] = Field(default_factory=list)
    """Earlier seeds, whose keys another address used. They prove nothing, but show whom to ask."""
    signs: bool = False
    """Their mail has come with DKIM, so a key alone no longer proves a letter."""
    signature_breaks: bool = False
    """They have confirmed a letter whose signature was broken on its way, so the key is enough after all."""
    password: str | None = None
    """Its hash."""
    wrong_guesses: int = 0
    next_guess: datetime | None = None
    """The password is locked until then."""
    second_addresses: list[SecondAddress] = Field(default_factory=list)
    """They may write from these too. Only the answers to those letters go there."""

    @property
    def addresses(self) -> list[str]:
        if not self.second_addresses:  # Each letter asks this of every member, twice.
            return [self.address]
        return [self.address, *(second.address for second in self.second_addresses)]

    def second_address(self, address: str) -> SecondAddress | None:
        wanted = mailbox(address)
        return next((each for each in self.second_addresses if mailbox(each.address) == wanted), None)

    def writing_from(self, sender: str) -> "Account | SecondAddress":
        """Return the record of the address that a letter came from, or else that of the main one."""
        return self.second_address(sender) or self

    def remove_second_address(self, address: str) -> None:
        """That mailbox has seen the keys, so they stop working."""
        if second := self.second_address(address):
            self.second_addresses.remove(second)
            self.replace_keys()

    def replace_keys(self) -> None:
        self.seed, self.exposed_seeds = new_seed(), []

    def replace_exposed_keys(self) -> None:
        self.seed, self.exposed_seeds = new_seed(), [*self.exposed_seeds, self.seed][-MAX_EXPOSED:]

    def set_password(self, hashed: str) -> None:
        self.password, self.wrong_guesses, self.next_guess = hashed, 0, None

    def move_to(self, address: str) -> None:
        """The old mailbox's keys stop working, and the new one need not sign its mail."""
        self.remove_second_address(address)
        self.address, self.signs, self.signature_breaks = address, False, False
        self.replace_keys()
