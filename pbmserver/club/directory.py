"""The club's people, as `core.identity.proof` looks them up."""

from pbmserver.club.context import ClubContext
from pbmserver.club.records import Person
from pbmserver.config.club import TAG
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase

KEY_DAYS = 30
"""The club has no phases, so a key's serial is the day on which it was made, and it lasts this long."""


class ClubDirectory:
    name = TAG
    phrases = "club"
    hides_names = True

    def __init__(self, club: ClubContext) -> None:
        self._club = club
        self.trusts_sender = club.state.trusts_sender

    def live_keys(self, account: Person) -> range:
        today = self._club.now.toordinal()
        return range(today - KEY_DAYS, today + 1)

    def find(self, address: str) -> Person | None:
        return self._club.find(address)

    def accounts(self) -> list[Person]:
        return self._club.records.all(Person)

    def in_role(self, role: str) -> list[Person]:
        """The club has no seats, so a password counts only from its owner's address."""
        return []

    def save(self, account: Person) -> None:
        self._club.records.put(account)

    def tell(self, account: Person, phrase: Phrase, rank: Rank = Rank.NOTICE) -> None:
        self._club.tell(account.address, phrase, rank=rank)
