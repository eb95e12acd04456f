"""Which order a correction such as "I meant Picardy" is about."""

from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.orders import BUILD, MOVE, RETREAT, Order
from pbmserver.games.diplomacy.reading.meaning import Interpreter, Wish, Written
from pbmserver.games.diplomacy.reading.sheet import OrderSheet
from pbmserver.reading import Statement

CORRECTABLE = (MOVE, RETREAT, BUILD)


def corrected(
    correction: Statement, last: Order | None, sheet: OrderSheet, interpreter: Interpreter, *, alone: bool
) -> Order | None:
    """Return None if we cannot tell. `alone` says that the correction's sentence has no other order."""
    known = {it for it in (*sheet.orders, last) if it and it.verb in CORRECTABLE}
    if correction.replaces and (places := correction.replaces.names):
        # Only a destination counts: in "I meant Sevastopol, not Moscow", both may be units.
        found = {it for it in known if province_of(it.to) in places}
    elif places := {name for word in correction.lead for name in word.names}:  # "For Paris, make that..."
        found = {it for it in known if places & {it.province, province_of(it.to)}}
    elif kinds := {word.value for word in correction.lead if "UNIT_WORD" in word.kinds}:
        found = {it for it in known if it.kind in kinds}
    elif alone and correction.tokens[0].word in ("i mean", "i meant"):
        # Unlike "make that", these words do not point at the last order.
        target = Written(tuple(correction.names))
        others = (it for it in sheet.taken if it.verb in (MOVE, RETREAT) and it != last)
        wishes = (Wish(it.verb, Written((it.province,)), target=target) for it in others)
        return None if any(interpreter.meaning(wish).legal for wish in wishes) else last
    else:
        return last
    return last if last in found else found.pop() if len(found) == 1 else None
