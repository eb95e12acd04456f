"""Erases one person's data, and leaves their games whole."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from pbmserver.config import Config, ConfigError
from pbmserver.core import standbys, teams
from pbmserver.core.game import Member
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase
from pbmserver.mail import headers, mime
from pbmserver.mail.redact import redact
from pbmserver.store import Store, StoreError


@dataclass(frozen=True)
class Erased:
    games: list[str]
    deleted: int
    rewritten: int


def erase(office: Office, config: Config, address: str) -> Erased:
    """The caller holds the worker's lock, and has applied the config."""
    store, mention = office.store, _mention(address)
    if mention.search(config.text) or office.server.judge.owns(address):
        raise ConfigError(
            f"{config.path}: still names {address}, which would bring it back. Remove it first."
        )
    # Past games keep a holder in each seat, under a name that cannot be traced or written to (RFC 2606).
    alias = f"erased-{secrets.token_hex(4)}@erased.invalid"

    def scrub(text: str) -> str:
        return mention.sub(alias, text)

    with store.transaction():
        games = sorted(store.games.of_member(address, -1))
        for name in games:
            if (table := Table.load(office, name)) and (member := table.game.member(address)):
                _withdraw(table, member, alias)
        _uninvite(office, address)
        if store.club.exists():
            from pbmserver.club.erasure import forget  # Most servers have no club, and every tick would pay.

            forget(office, address)
        deleted, rewritten = _letters(store, address, scrub)
        deleted += store.forgetting.delete_rows_of(address)
        rewritten += store.forgetting.rewrite_texts(scrub)
    if not store.forgetting.compact():
        raise StoreError(
            f"{office.server.database}: another program is reading it, so old pages still hold {address}. "
            "Close that, and run this again."
        )
    return Erased(games, deleted, rewritten)


def _mention(address: str) -> re.Pattern[str]:
    """Match the address and any name put before it, but not a longer address that ends or begins with it."""
    exact = re.escape(address)
    name = r'(?:"[^"\n]{1,80}" ?|\b(?:(?-i:[^\W\da-z_])[\w.\'-]{0,30} ){1,4})'
    return re.compile(rf"(?i){name}<{exact}>|(?<![\w+])(?<!\w[.'-]){exact}(?![\w-]|\.\w)")


def _withdraw(table: Table, member: Member, alias: str) -> None:
    game, seats = table.game, list(member.seats)
    last_gm = game.masters == [member]
    if last_gm and not game.ending:
        raise StoreError(
            f"{member.address} is the only GM of {game.name}. Name another, or terminate the game, first."
        )
    if seats and game.turn:
        standbys.vacate(table, seats)
    if member.team and not game.ending:
        teams.release(table, member)
    standbys.dismiss(table, member)
    game.members.remove(member)
    if last_gm:
        game.members.append(Member(id=member.id, address=alias, gm=True))
    if seats and game.open_turn:
        table.announce(Phrase("upkeep.withdrawn", seats=seats))
        standbys.call_for_empty_seats(table)
    table.save()


def _uninvite(office: Office, address: str) -> None:
    """Somebody who has only been invited to a team is no member, so every game must be asked."""
    for name in (name for status in ("running", "paused") for name in office.store.games.names(status)):
        table = Table.load(office, name)
        if table and (seats := [seat for seat in table.game.seats.values() if address in seat.invited]):
            for seat in seats:
                seat.invited.remove(address)
            table.save()


def _letters(store: Store, address: str, scrub: Callable[[str], str]) -> tuple[int, int]:
    """Delete their letters and our own returned mail to them, and take them out of other people's."""
    deleted = rewritten = 0
    for number, status, raw in store.forgetting.letters():
        kept = redact(raw, scrub)
        if kept == raw:
            continue
        if status in ("bounce", "ignored") or address in headers.addresses(mime.head(raw).all("from")):
            store.forgetting.delete_letter(number)
            deleted += 1
        else:
            store.forgetting.rewrite_letter(number, kept)
            rewritten += 1
    return deleted, rewritten
