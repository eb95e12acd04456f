"""The legal orders of a unit, and how a judge prints one."""

from pbmserver.games.diplomacy.board import ARMY, FLEET, province_of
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
)

KINDS = {ARMY: "Army", FLEET: "Fleet"}


def possible_units(board, province):
    return [(kind, place) for kind in (ARMY, FLEET) for place in board.places(kind, province)]


def movement_orders(position, unit):
    def order(verb, to="", via=False, other=None):
        return Order(
            verb, unit.kind, unit.place, to, via, other.kind if other else "", other.place if other else ""
        )

    board = position.board
    yield order(HOLD)
    yield from (order(MOVE, to) for to in position.reach(unit))
    if unit.kind == ARMY:
        yield from (
            order(MOVE, to, True) for to in board.provinces if position.convoy_route(unit.province, to)
        )
    for other in position.units.values():
        if position.can_reach(unit, other.province):
            yield order(SUPPORT, other=other)
        for to in position.reach(other) if other != unit else ():
            if position.can_reach(unit, province_of(to)):
                yield from (order(SUPPORT, aim, other=other) for aim in {to, province_of(to)})
        if other.kind == ARMY and unit.province in board.waters:
            for to in board.shores[unit.province]:
                if position.can_convoy(unit.province, other.province, to):
                    yield order(CONVOY, to, other=other)


def judge_line(position, power, order):
    board, kind = position.board, KINDS.get(order.kind, "")
    unit, to = f"{kind} {board.spell(order.place)}", board.spell(order.to)
    other = position.units.get(province_of(order.helped))
    nation = f"{board.powers[other.power].adjective} " if other and other.power != power else ""
    helped = f"{nation}{KINDS.get(order.helped_kind)} {board.spell(order.helped)}" + (
        f" -> {to}" if to else ""
    )
    route = position.convoy_route(order.province, order.to) if order.via else ()
    removal = f"Removes the {kind.lower()} in {board.spell(order.place)}"
    text = {
        HOLD: f"{unit} HOLD",
        MOVE: " -> ".join([unit, *map(board.spell, route), to]),
        RETREAT: f"{unit} -> {to}",
        SUPPORT: f"{unit} SUPPORT {helped}",
        CONVOY: f"{unit} CONVOY {helped}",
        DISBAND: removal if position.phase[-1] == "A" else f"{unit} DISBAND",
        BUILD: f"Builds {'an army' if order.kind == ARMY else 'a fleet'} in {board.spell(order.place)}",
        WAIVE: "Build waived",
    }[order.verb]
    return f"{board.powers[power].name}: {text}.  (*bounce*)"
