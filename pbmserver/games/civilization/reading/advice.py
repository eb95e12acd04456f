"""What a receipt should point out about a nation's decrees on file."""

from collections.abc import Iterator, Sequence

from pbmserver.games.civilization import bureaucracy, disasters
from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.dealings import answer
from pbmserver.games.civilization.decrees import Decree, spell, those
from pbmserver.games.civilization.ledger import forecast
from pbmserver.games.civilization.reading.meaning import pensionable
from pbmserver.games.civilization.terms import MELTDOWN
from pbmserver.games.civilization.world import World
from pbmserver.games.diplomacy.board import FLEET

COSTLY = (d.BUY_OFF, d.BUILD, d.PENSION, d.CONVERT)
"""The orders that change the forecast."""


def cautions(world: World, nation: str, decrees: Sequence[Decree]) -> Iterator[str]:
    for decree in those(decrees, *d.DEALS):
        reply = spell(world, answer(nation, decree))
        yield f'{world.name(decree.other)} must order "{reply}", or there is no deal.'
    for decree in those(decrees, *d.PLAYS):
        if outcome := _outcome(world, nation, decree):
            yield outcome
    moves = those(decrees, d.MIGRATE)
    if any(move.place in world.lands and move.to not in world.lands for move in moves):
        yield "Boat people pay no taxes and never come home. They land only in a nation of higher level."
    for code in dict.fromkeys(move.to for move in moves if move.to in world.lands):
        gain = sum(move.number * ((move.to == code) - (move.place == code)) for move in moves)
        if (over := gain - world.room(code)) > 0:
            yield f"{world.spell(code)} holds {world.limit(code)}. As things stand, {over} won't fit."
    for verb, due in (
        (d.CONVERT, sum(bureaucracy.conversions_due(world, nation))),
        (d.REMOVE, bureaucracy.removals_due(world, nation)),
        (d.PENSION, pensionable(world, nation)),
    ):
        if sum(decree.number for decree in those(decrees, verb)) > due:
            yield f"You will have only {due} to {verb}. The first that you named come first."
    if not world.sails(nation) and any(each.item == FLEET for each in those(decrees, d.BUILD)):
        yield f"Without {world.terms.seafaring}, a new fleet will never move."


def _copies(card: str, count: int) -> str:
    return card if count == 1 else f"{card} ({count} copies)"


def _outcome(world: World, nation: str, play: Decree) -> str:
    """Say what an order does to a card's newly dealt copies and to its kept ones, unless that is plain."""
    own, card = world.nations[nation], play.item
    dealt, kept = own.books.hand.count(card), own.kept.count(card)
    new, old = _copies(card, dealt), _copies(card, kept)
    if play.verb == d.PASS:
        return f"You pass on {_copies(card, dealt + kept)}, all that you hold." if dealt + kept > 1 else ""
    if dealt and kept:
        fate = ", and it does not strike you again" if play.verb == d.KEEP else ""
        return (
            f"You {play.verb} the {old} from last turn{fate}. "
            f"The newly dealt {new} strikes you this turn, and you keep it to pass on next turn."
        )
    if dealt:
        return f"{new} strikes you this turn. To play it next turn, send the order then."
    if play.verb == d.KEEP:
        return f"{old} does not strike you again. Next turn, pass it on or keep it once more."
    return f"You discard {old}." if kept > 1 else ""


def outlook(world: World, nation: str, decrees: Sequence[Decree]) -> str:
    """Forecast the turn's balance again, now with the orders on file."""
    figures = forecast(world, nation, decrees)
    balance, cards = figures["balance"], figures["cards"]
    if balance >= 0:
        end = f"with ${balance}"
    elif cards:
        end = f"${-balance} short, which costs you {d.counted(cards, 'extra card')}"
    else:
        end = f"${-balance} short, which becomes a debt of ${-balance * world.terms.deficit_factor}"
    unknown = ["the overrun on each build"] if those(decrees, d.BUILD) and world.terms.overrun_cards else []
    unknown += ["any deal"] if those(decrees, *d.DEALS) else []
    caveat = f" That is before {' and '.join(unknown)}." if unknown else ""
    return f"With these orders you end the turn {end}.{caveat}"


def missing(world: World, nation: str, decrees: Sequence[Decree]) -> Iterator[str]:
    """Yield the choices of a treasury phase that have no order, each with its default."""
    own = world.nations[nation]
    played = {decree.item for decree in those(decrees, *d.PLAYS)}
    for card in (card for card in world.terms.passable if card not in played):
        dealt, kept = own.books.hand.count(card), own.kept.count(card)
        new, old = (", newly dealt", ", from last turn") if dealt and kept else ("", "")
        if dealt:
            copies, it = (f", {dealt} copies", "each") if dealt > 1 else ("", "it")
            yield f"{card}{copies}{new} ({it} strikes you, and you keep it to pass on next turn)"
        if kept:
            copies, it = (f", {kept} copies", "each") if kept > 1 else ("", "it")
            yield f"{card}{copies}{old} ({it} is discarded)"
    site = disasters.default_reactor(world, nation)
    if site and MELTDOWN in own.books.hand and MELTDOWN not in played and not those(decrees, d.MELT):
        yield f"{MELTDOWN} (it destroys {world.spell(site)})"
    for owner, centre in () if those(decrees, d.FALLOUT) else world.leaks:
        if owner == nation and (site := disasters.default_fallout(world, nation, centre)):
            yield f"The fallout from {world.spell(centre)} (it destroys {world.spell(site)})"
