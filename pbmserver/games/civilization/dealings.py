"""Step 7: aid, arms sales, and disaster cards played on other nations."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pbmserver.games.civilization import bureaucracy
from pbmserver.games.civilization.decrees import ACCEPT, BUY, GIVE, KEEP, PASS, SELL, Decree, spell, those
from pbmserver.games.civilization.events import AidEvent, DiscardEvent, NoDealEvent, SaleEvent
from pbmserver.games.civilization.ledger import Ledger
from pbmserver.games.civilization.world import World
from pbmserver.games.diplomacy.position import unit_at

Decrees = Mapping[str, Sequence[Decree]]
_ANSWERS = {GIVE: ACCEPT, ACCEPT: GIVE, SELL: BUY, BUY: SELL}


class PendingDisaster(NamedTuple):
    """A disaster that is to strike in step 10."""

    card: str
    victim: str
    sender: str | None = None


def answer(nation: str, decree: Decree) -> Decree:
    """Return the decree with which the other side agrees to a deal."""
    return decree._replace(verb=_ANSWERS[decree.verb], other=nation)


def strike_deals(world: World, decrees: Decrees, ledgers: Mapping[str, Ledger]) -> None:
    agreed = []
    for nation in world.living:
        for decree in those(decrees[nation], *_ANSWERS):
            if answer(nation, decree) in decrees[decree.other]:
                agreed.append((nation, decree))
            else:
                world.tell_privately(
                    NoDealEvent, nation, spelt=spell(world, decree), other=world.name(decree.other)
                )
    for nation, decree in agreed:
        if decree.verb == GIVE:
            _aid(world, nation, decree, ledgers)
    for nation, decree in agreed:
        if decree.verb == SELL:
            _sell(world, nation, decree, ledgers)


def _aid(world: World, giver: str, decree: Decree, ledgers: Mapping[str, Ledger]) -> None:
    taker, cash = decree.other, decree.number
    ledgers[giver].add("aid_given", -cash, other=world.name(taker))
    ledgers[taker].add("aid_taken", cash, other=world.name(giver))
    # Advisers for whom the other nation has no place stay at home.
    room = sum(world.limit(code) - world.lands[code].bureaucrats for code in world.owned(taker))
    count = min(room, cash // world.terms.aid_per_bureaucrat)
    sent = bureaucracy.take(world, giver, bureaucracy.BUREAUCRATS, count)
    placed, displaced = bureaucracy.install(world, taker, len(sent))
    world.announce(
        AidEvent,
        giver,
        other=world.name(taker),
        count=len(sent),
        where=world.tally(placed),
        displaced=displaced,
    )


def _sell(world: World, seller: str, decree: Decree, ledgers: Mapping[str, Ledger]) -> None:
    buyer, unit = decree.other, world.units[decree.place]
    arms = f"{unit.kind} {world.spell(unit.place)}"
    ledgers[seller].add("sold", decree.number, unit=arms, other=world.name(buyer))
    ledgers[buyer].add("bought", -decree.number, unit=arms, other=world.name(seller))
    world.units[decree.place] = unit_at(buyer, unit.kind, unit.place)
    if land := world.lands.get(decree.place):
        land.owner = buyer
    world.announce(
        SaleEvent,
        seller,
        other=world.name(buyer),
        unit=arms,
        land=world.spell(decree.place) if land else None,
    )


def play_cards(world: World, decrees: Decrees) -> list[PendingDisaster]:
    """Return the disasters that will strike. A kept card is discarded unless it is passed or kept again."""
    pending = []
    for key in world.living:
        nation = world.nations[key]
        targets = {decree.item: decree.other for decree in those(decrees[key], PASS)}
        dealt = [card for card in nation.books.hand if isinstance(card, str)]
        pending += [
            PendingDisaster(card, targets[card], key) for card in (*dealt, *nation.kept) if card in targets
        ]
        pending += [PendingDisaster(card, key) for card in dealt if card not in targets]
        keeping = {decree.item for decree in those(decrees[key], KEEP)}
        for card in nation.kept:
            if card not in targets and card not in keeping:
                world.announce(DiscardEvent, key, card=card)
        nation.kept = [card for card in nation.kept if card in keeping and card not in targets]
    return pending
