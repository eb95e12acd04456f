"""A game's members, as `identity.proof` looks them up."""

from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase


class GameDirectory:
    phrases = "letters"

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._game = game = session.game
        self.name = game.name
        self.trusts_sender = game.policy.identity == "sender"
        self.hides_names = game.hides_names

    def live_keys(self, account: Member) -> range:
        game = self._game
        # An old key must not gain a GM's powers.
        seat = game.called_for(account) if account.standby and not account.gm else None
        call = game.seats[seat].call if seat else None
        return range((call and call.serial) or game.serial, game.serial + 1)

    def find(self, address: str) -> Member | None:
        return self._game.member(address)

    def accounts(self) -> list[Member]:
        return self._game.members

    def in_role(self, role: str) -> list[Member]:
        if seat := self._session.seat(role):
            return self._game.holders([seat])
        return self._game.masters if role in ("m", "master", "gm") else []

    def save(self, account: Member) -> None:
        """Members are part of the game's record, which is saved when the letter is finished."""

    def tell(self, account: Member, phrase: Phrase, rank: Rank = Rank.NOTICE) -> None:
        self._session.mailer.tell([account], phrase, rank=rank)
