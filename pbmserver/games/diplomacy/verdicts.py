"""What became of each order, and why."""

from dataclasses import dataclass

from pbmserver.games.diplomacy.adjustments import Adjustments
from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.movement import Movement
from pbmserver.games.diplomacy.orders import (
    BUILD,
    CONVOY,
    DISBAND,
    HOLD,
    MOVE,
    RETREAT,
    SUPPORT,
    WAIVE,
    Order,
    parse_order,
)
from pbmserver.games.diplomacy.plans import Ignored, MovementPlan
from pbmserver.games.diplomacy.position import Position, Unit
from pbmserver.games.diplomacy.retreats import Retreats
from pbmserver.games.diplomacy.turn import Resolution


@dataclass(frozen=True)
class OrderVerdict:
    power: str
    order: Order
    success: bool
    reason: str
    notes: tuple[str, ...] = ()
    """Only those that mapping programs know: bounce, cut, void, no convoy, dislodged, destroyed."""
    route: tuple[str, ...] = ()
    given: bool = True
    """False if the rules supplied the order."""
    routine: bool = False
    """Whether nothing opposed the order, so that the reason is not worth printing."""


def verdicts(resolution: Resolution) -> tuple[list[OrderVerdict], list[Ignored]]:
    """Return a verdict for each unit or build concerned, and the orders that belong to none of them."""
    if isinstance(resolution, Adjustments):
        return _adjustments(resolution), resolution.ignored
    ignored = list(resolution.ignored)
    if isinstance(resolution, Retreats):
        units = sorted(entry.unit for entry in resolution.position.dislodged.values())
        return [_retreat(resolution, unit, ignored) for unit in units], ignored
    return [_movement(resolution, unit, ignored) for unit in sorted(resolution.units.values())], ignored


def _claim_misorder(
    position: Position, unit: Unit, verbs: tuple[str, ...], ignored: list[Ignored]
) -> tuple[Order, str] | None:
    """Take out of `ignored` a unit's first illegal order that a report can print as void."""
    for entry in ignored:
        order = parse_order(entry.text)
        if order is None or (entry.power, order.province) != (unit.power, unit.province):
            continue
        board = position.board
        places = [place for place in (order.to, order.helped) if place]
        if order.verb in verbs and all(p in board.provinces or p in board.fleet_adjacency for p in places):
            ignored.remove(entry)
            return _as_on_board(position, unit, order), entry.reason
    return None


def _as_on_board(position: Position, unit: Unit, order: Order) -> Order:
    order = order._replace(kind=unit.kind, place=unit.place)
    helped = position.units.get(province_of(order.helped))
    return order._replace(helped_kind=helped.kind, helped=helped.place) if helped else order


def _movement(movement: Movement, unit: Unit, ignored: list[Ignored]) -> OrderVerdict:
    position, origin = movement.position, unit.province
    plan = movement.plans.get(origin)
    attacker = "" if movement.moved.get(origin) else movement.winner(origin)
    order, note, reason, given = Order(HOLD, unit.kind, unit.place), "", "", True
    if plan is not None:
        order = _as_on_board(position, unit, plan.order._replace(to=plan.to, via=origin in movement.convoys))
        if plan.verb != HOLD:
            note, reason = {MOVE: _move, SUPPORT: _support, CONVOY: _convoy}[plan.verb](movement, plan)
    elif misorder := _claim_misorder(position, unit, (MOVE, SUPPORT, CONVOY), ignored):
        order, note, reason = misorder[0], "void", f"void, so it held: {misorder[1]}"
    else:
        given = False
    reasons = [reason] if reason else []
    if attacker:
        attack, defence = movement.clash(attacker)
        reasons.append(f"dislodged from {position.board.spell(attacker)}, {attack} against {defence}")
    return OrderVerdict(
        unit.power,
        order,
        success=not note and not attacker,
        reason="; ".join(reasons) or (_ROUTINE[order.verb] if given else "no order, so it held"),
        notes=tuple(filter(None, (note, "dislodged" if attacker else ""))),
        route=movement.arrives(origin) if origin in movement.convoys else (),
        given=given,
        routine=not reasons,
    )


_ROUTINE = {HOLD: "held", MOVE: "moved unopposed", SUPPORT: "support given", CONVOY: "convoy given"}


def _move(movement: Movement, plan: MovementPlan) -> tuple[str, str]:
    origin, target, spell = plan.origin, plan.target, movement.position.board.spell
    if origin in movement.convoys and not movement.arrives(origin):
        return "no convoy", _broken_convoy(movement, origin)
    attack, defence = movement.clash(origin)
    rivals = [(movement.prevention(other), other) for other in movement.attackers[target] if other != origin]
    prevention, rival = max(rivals, default=(0, ""))
    if movement.moved[origin]:
        opposition = max(defence, prevention)
        return "", f"moved, {attack} against {opposition}" if opposition else ""
    if attack == 0:
        return "bounce", f"bounced: a power cannot dislodge its own unit in {spell(target)}"
    if attack <= prevention and defence < prevention:
        reason = f"bounced, {attack} against {prevention} from {spell(rival)}"
    else:
        reason = f"bounced, {attack} against {defence}"
    if attack < movement.strength(origin):
        reason += "; a power's support does not count against its own unit"
    return "bounce", reason


def _broken_convoy(movement: Movement, army: str) -> str:
    if army in movement.paradoxes:
        return "the convoy is part of a paradox, so it fails (the Szykman rule)"
    lost = sorted(
        movement.position.board.spell(sea) for sea in movement.convoys[army] if movement.winner(sea)
    )
    if lost:
        return f"the convoy was broken in {' and '.join(lost)}"
    return "no chain of fleets was ordered to convoy it"


def _support(movement: Movement, plan: MovementPlan) -> tuple[str, str]:
    if plan.origin not in movement.supporters.get(plan.helped, ()):
        return "void", _mismatch(movement, plan)
    if cutter := movement.cutter(plan.origin):
        return "cut", f"support cut from {movement.position.board.spell(cutter)}"
    return "", ""


def _convoy(movement: Movement, plan: MovementPlan) -> tuple[str, str]:
    army = plan.helped
    if movement.targets.get(army) != plan.target:
        return "void", _mismatch(movement, plan)
    if army not in movement.convoys:
        return "void", "void: the army went by land"
    if movement.winner(plan.origin) or movement.arrives(army):
        return "", ""
    return "no convoy", _broken_convoy(movement, army)


def _mismatch(movement: Movement, plan: MovementPlan) -> str:
    spell = movement.position.board.spell
    if plan.helped in movement.targets:
        return (
            f"void: the unit in {spell(plan.helped)} was ordered to {spell(movement.plans[plan.helped].to)}"
        )
    return f"void: the unit in {spell(plan.helped)} had no legal order to move"


def _retreat(retreats: Retreats, unit: Unit, ignored: list[Ignored]) -> OrderVerdict:
    position, to = retreats.position, retreats.chosen.get(unit.province)
    disband = Order(DISBAND, unit.kind, unit.place)
    if to is None:
        if misorder := _claim_misorder(position, unit, (RETREAT, MOVE), ignored):
            order, reason = misorder[0]._replace(verb=RETREAT, via=False), misorder[1]
            return OrderVerdict(
                unit.power, order, False, f"void, so it disbanded: {reason}", ("void", "destroyed")
            )
        return OrderVerdict(unit.power, disband, True, "no order, so it disbanded", given=False)
    if not to:
        return OrderVerdict(unit.power, disband, True, "disbanded", routine=True)
    order = Order(RETREAT, unit.kind, unit.place, to)
    if rivals := retreats.rivals(unit.province):
        names = " and ".join(sorted(map(position.board.spell, rivals)))
        return OrderVerdict(
            unit.power, order, False, f"destroyed: met the retreat from {names}", ("bounce", "destroyed")
        )
    return OrderVerdict(unit.power, order, True, "retreated", routine=True)


def _adjustments(winter: Adjustments) -> list[OrderVerdict]:
    def done(unit: Unit, verb: str, reason: str, given: bool = True) -> OrderVerdict:
        return OrderVerdict(
            unit.power, Order(verb, unit.kind, unit.place), True, reason, given=given, routine=given
        )

    default = "no order, so the unit farthest from its power's centres went (fleets first, then by name)"
    found = [done(unit, BUILD, "built") for unit in winter.built]
    found += [done(unit, DISBAND, "removed") for unit in winter.removed]
    found += [done(unit, DISBAND, default, given=False) for unit in winter.defaulted]
    for power in winter.position.board.powers:
        unused = winter.position.builds_due(power) - sum(unit.power == power for unit in winter.built)
        asked = min(unused, winter.waived.count(power))
        found += [OrderVerdict(power, Order(WAIVE), True, "waived", routine=True)] * asked
        found += [OrderVerdict(power, Order(WAIVE), True, "no build was ordered", given=False)] * (
            unused - asked
        )
    return sorted(found, key=lambda verdict: verdict.power)
