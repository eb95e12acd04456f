"""Step 9, and the fall of nations."""

from pbmserver.games.civilization.events import DeclineDraw, DeclineEvent, FallEvent
from pbmserver.games.civilization.world import Books, Land, World
from pbmserver.ruleset import Dice


def decline(world: World, key: str, bought_off: bool, extra: int, dice: Dice) -> None:
    """Draw a nation's cards one at a time, so that each may expose the target of the next."""
    terms, nation = world.terms, world.nations[key]
    usual = terms.decline_cards - bought_off
    deck: list[str] = []
    draws: list[DeclineDraw] = []
    for number in range(usual + extra):
        if not nation.level:
            break
        deck = deck or [name for name, card in sorted(terms.decline_deck.items()) for _ in range(card.copies)]
        card = deck.pop(dice.roll(len(deck), f"a card for {world.name(key)}") - 1)
        level, lost = (
            nation.level,
            [name for name in terms.decline_deck[card].targets if name in nation.at_risk],
        )
        nation.lose(lost)
        draws.append({"card": card, "lost": lost, "levels": level - nation.level, "deficit": number >= usual})
    world.announce(DeclineEvent, key, bought_off=bought_off, extra=extra, draws=draws, level=nation.level)


def eliminate_fallen(world: World) -> None:
    """Eliminate each nation with no institution or no piece, and see whether the game is over."""
    # A nation that nobody plays cannot win, except in a game with only one player.
    rivals = world.players if len(world.players) > 1 else list(world.nations)
    before = [key for key in rivals if key in world.living]
    for key in world.living:
        if not world.nations[key].level:
            _eliminate(world, key, "institutions")
        elif not (world.workers(key) or world.bureaucrats(key) or world.forces(key)):
            _eliminate(world, key, "pieces")
    after = [key for key in rivals if key in world.living]
    if len(after) < 2:
        world.winners = after or before


def _eliminate(world: World, key: str, lacks: str) -> None:
    nation = world.nations[key]
    nation.fell, nation.books, nation.pensioners = world.turn, Books(), 0
    nation.boats, nation.kept, nation.lingering = {}, [], []
    world.units = {province: unit for province, unit in world.units.items() if unit.power != key}
    for code in world.owned(key):
        world.lands[code] = Land(workers=world.lands[code].workers)
    world.announce(FallEvent, key, lacks=lacks)
