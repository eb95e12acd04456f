"""What the writer is told about an order that was refused, or that needed interpreting."""

from collections.abc import Iterable, Iterator

from pbmserver.games.diplomacy.board import ARMY, COASTS, province_of
from pbmserver.games.diplomacy.orders import BUILD, MOVE, RETREAT, SUPPORT, Order
from pbmserver.games.diplomacy.reading.legality import fault, simple_orders, wrong_phase
from pbmserver.games.diplomacy.reading.meaning import OrderMeaning, Wish
from pbmserver.games.diplomacy.reading.sheet import OrderSheet
from pbmserver.reading import Statement, has
from pbmserver.reading.text import shortened
from pbmserver.ruleset import Problem

_MOST_READINGS = 12
_EXAMPLES = {
    "M": '"A Par - Bur", "F Bre holds" or "A Mar supports A Par - Bur"',
    "R": '"A Bur retreats to Gas" or "A Bur disbands"',
    "A": '"Build A Par", "Waive" or "Remove F Bre"',
}


def _problem(sheet: OrderSheet, quote: str, reason: str, readings: Iterable[Order]) -> Problem:
    return Problem(
        shortened(quote), reason, tuple(map(sheet.spell, list(dict.fromkeys(readings))[:_MOST_READINGS]))
    )


def refusal(sheet: OrderSheet, meaning: OrderMeaning, quote: str) -> Problem:
    wish, position = meaning.wish, sheet.position
    if meaning.legal:
        return _problem(sheet, quote, _ambiguity(meaning), meaning.legal)
    if wish.backs and not meaning.impossible:
        return _problem(sheet, quote, "I cannot tell which order this refers to. Write it out in full.", ())
    if reason := wrong_phase(position.phase, wish.verb):
        return _problem(
            sheet, quote, reason, _instead(sheet, wish.actor.provinces) if wish.verb != BUILD else ()
        )
    names = [name for name in (wish.actor, wish.helped, wish.target) if name is not None]
    reasons = list(dict.fromkeys(reason for _, reason in meaning.impossible))
    if not reasons or (len(reasons) > 3 and not all(name.provinces for name in names)):
        reasons = ["No legal order fits this. Name each unit and province."]
    readings = _instead(sheet, wish.actor.provinces) if wish.verb in (MOVE, RETREAT, BUILD) else []
    if wish.verb == SUPPORT:
        readings = list(_supports(sheet, meaning))
    return _problem(sheet, quote, " ".join(reasons[:3]), readings)


def _ambiguity(meaning: OrderMeaning) -> str:
    orders = meaning.legal
    if meaning.wish.is_aimless:
        return "Say where the army goes."
    if len({(order.kind, order.province, order.helped, province_of(order.to)) for order in orders}) == 1:
        return "Say which coast."
    if meaning.wish.verb == BUILD and len({order.province for order in orders}) == 1:
        return "Say whether it is an army or a fleet."
    return "This has more than one legal reading. Say which you mean."


def _instead(sheet: OrderSheet, provinces: Iterable[str]) -> list[Order]:
    return [order for province in provinces for order in simple_orders(sheet.position, sheet.power, province)]


def _supports(sheet: OrderSheet, meaning: OrderMeaning) -> Iterator[Order]:
    """Yield the supports that this unit could give to that one."""
    position = sheet.position
    for order, _ in meaning.impossible[:3]:
        for to in ("", *sorted(position.board.borders[order.province])):
            if not fault(position, sheet.power, order._replace(to=to)):
                yield order._replace(to=to)


def unreadable(sheet: OrderSheet, statement: Statement, subject: set[str]) -> Problem:
    tokens = statement.tokens
    unknown = [token.text for token in tokens if not token.kinds]
    if unknown:
        reason = f'I do not know "{unknown[0][:40]}" as a province or as a word of an order.'
    elif has(tokens[-1:], "SUPPORT", "CONVOY"):
        reason = "Say which unit it helps, and where that unit goes."
    else:
        reason = "This is not a whole order."
    reason += f" Orders look like {_EXAMPLES[sheet.position.phase[-1]]}."
    helping = has(tokens, "SUPPORT", "CONVOY")
    return _problem(sheet, statement.quote, reason, [] if helping else _instead(sheet, sorted(subject)))


def interpretations(sheet: OrderSheet, wish: Wish, order: Order) -> Iterator[str]:
    """Yield a remark for each thing that was read otherwise than it was written."""
    board = sheet.position.board
    named = ((wish.actor, order.kind, order.place), (wish.helped, order.helped_kind, order.helped))
    for name, kind, place in (*named, (wish.target, "", order.to)):
        if name is None or not place or not name.word:
            continue
        province, _, coast = place.partition("/")
        if name.guessed or (name.provinces[1:] and name.word.upper() != province):
            yield f'I read "{name.word}" as {board.spell(province)}.'
        if kind and name.kind not in ("", kind):
            yield f"The unit in {board.spell(province)} is {'an army' if kind == ARMY else 'a fleet'}."
        if coast and name.coast not in ("", coast):
            yield f"The fleet in {board.spell(province)} is on the {COASTS.get(coast, coast)}."
