"""From one phase to the next: the ten steps in their order."""

from collections.abc import Mapping, Sequence

from pbmserver.games.civilization import bureaucracy, conflict, dealings, decline, disasters, ledger, legality
from pbmserver.games.civilization.decrees import BUILD, BUY_OFF, Decree, parse_decree, those
from pbmserver.games.civilization.events import BuildEvent, LedgerEvent, VoidEvent
from pbmserver.games.civilization.migration import migrate
from pbmserver.games.civilization.opening import TradeDeck, open_turn, worth
from pbmserver.games.civilization.world import MOVEMENT, RETREAT, TREASURY, World
from pbmserver.games.diplomacy.position import unit_at
from pbmserver.ruleset import Dice


def waiting(world: World) -> list[str]:
    if world.stage == RETREAT:
        beaten = {entry.unit.power for entry in world.dislodged.values()}
        return [key for key in world.players if key in beaten]
    return [key for key in world.players if world.nations[key].fell is None]


def play(world: World, orders: Mapping[str, Sequence[str]], dice: Dice) -> None:
    """Play a phase with each nation's lines on file."""
    decrees = {key: _legal(world, key, orders.get(key, ())) for key in world.living}
    military = {key: [text for text in orders.get(key, ()) if not parse_decree(text)] for key in world.living}
    if world.stage == TREASURY:
        _treasury(world, decrees, dice)
        return
    if world.stage == MOVEMENT:
        migrate(world, decrees)
        conflict.fight(world, military)
        world.stage, military = RETREAT, {}
        if waiting(world):
            return
    if world.dislodged:
        conflict.retreat(world, military)
    world.stage = TREASURY
    decline.eliminate_fallen(world)


def _legal(world: World, key: str, texts: Sequence[str]) -> list[Decree]:
    sheet: list[Decree] = []
    for text in texts:
        if (decree := parse_decree(text)) is None:
            continue
        if reason := legality.fault(world, key, decree):
            world.tell_privately(VoidEvent, key, order=text, reason=reason)
        else:
            legality.enter(world, key, sheet, decree)
    return sheet


def _treasury(world: World, decrees: Mapping[str, Sequence[Decree]], dice: Dice) -> None:
    ledgers = {key: ledger.open_ledger(world, key) for key in world.living}
    deck = TradeDeck(world)
    for key, books in ledgers.items():
        bureaucracy.run_bureaucracy(world, key, decrees[key])
        ledger.charge_upkeep(world, key, books)
        for decree in those(decrees[key], BUILD):
            _build(world, key, decree, books, deck, dice)
    dealings.strike_deals(world, decrees, ledgers)
    pending = dealings.play_cards(world, decrees)
    for key, books in ledgers.items():
        if bought_off := bool(those(decrees[key], BUY_OFF)):
            books.add("buy_off", -world.terms.buy_off_cost)
        extra = ledger.collect_taxes(world, key, books)
        carried = books.total * (world.terms.deficit_factor if books.total < 0 else 1)
        world.tell_privately(
            LedgerEvent, key, turn=world.turn, lines=books.lines, balance=books.total, carried=carried
        )
        decline.decline(world, key, bought_off, extra, dice)
    disasters.strike(world, pending, decrees)
    for key in world.living:
        if world.nations[key].level:
            bureaucracy.recall_pensioners(world, key)
    decline.eliminate_fallen(world)
    if world.winners is None:
        world.turn += 1
        open_turn(world, dice)


def _build(world: World, key: str, decree: Decree, books: ledger.Ledger, deck: TradeDeck, dice: Dice) -> None:
    world.units[decree.province] = unit_at(key, decree.item, decree.place)
    unit = f"{decree.item} {world.spell(decree.place)}"
    cards = [deck.draw(dice, f"the overrun on {unit}") for _ in range(world.terms.overrun_cards)]
    cost = world.terms.build_cost
    books.add("build", -cost - worth(cards), unit=unit, rate=cost, overrun=worth(cards))
    world.announce(BuildEvent, key, unit=unit, province=decree.province)
