"""Why an order cannot be given. The reader and the resolver both use this. It reveals no rival's secret."""

from collections.abc import Callable

from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.decrees import Decree, counted
from pbmserver.games.civilization.terms import MELTDOWN
from pbmserver.games.civilization.world import MOVEMENT, TREASURY, World
from pbmserver.games.diplomacy.board import ARMY, FLEET, province_of
from pbmserver.games.diplomacy.orders import CONVOY, MOVE, Order

_SICK = "After the Epidemic, nothing of yours moves this turn."


def fault(world: World, nation: str, decree: Decree) -> str:
    """Return what is wrong with a decree, or nothing."""
    if decree.verb == d.DEFAULTS:
        return ""
    if wrong := wrong_phase(world, decree.verb):
        return wrong
    if decree.other and (decree.other == nation or decree.other not in world.living):
        return "Name another nation that is still in the game."
    for province in filter(None, (decree.province, decree.to)):
        if province in world.wasted:
            return f"{world.spell(province)} has been laid waste for good."
        if province not in world.atlas.provinces:
            return f"There is no province {province}."
    return _CHECKS[decree.verb](world, nation, decree)


def wrong_phase(world: World, verb: str) -> str:
    stage = MOVEMENT if verb == d.MIGRATE else TREASURY
    return "" if stage == world.stage else f"That is an order for a {stage} phase. Send it again then."


def barred(world: World, nation: str, order: Order) -> str:
    """Return why a unit may not do what Diplomacy would allow, or nothing."""
    unit = world.units.get(order.province)
    if unit is None or order.verb not in (MOVE, CONVOY):
        return ""
    if order.verb == MOVE and world.is_sick(nation):
        return _SICK
    by_sea = (
        unit.kind == FLEET or order.via or not world.board.entries(ARMY, unit.place, province_of(order.to))
    )
    return _landlocked(world) if by_sea and not world.sails(nation) else ""


def _landlocked(world: World) -> str:
    return f"Without {world.terms.seafaring}, you move nothing by sea."


def seas_within(world: World, origin: str, steps: int) -> set[str]:
    board, reached = world.board, {origin}
    for _ in range(steps):
        reached |= {to for code in reached for to in board.shores[code] if board.provinces[to].kind == "sea"}
    return reached - {origin}


def _migrate(world: World, nation: str, decree: Decree) -> str:
    origin, target = decree.place, decree.to
    here, there, ashore = world.spell(origin), world.spell(target), origin in world.lands
    if world.is_sick(nation):
        return _SICK
    if not 0 < decree.number <= (present := world.movable(nation, origin)):
        return f"You have {f'only {present}' if present else 'no'} {_kind(present, ashore)} in {here}."
    if not (ashore and target in world.lands) and not world.sails(nation):
        return _landlocked(world)
    if world.board.provinces[target].kind == "impassable":
        return f"{there} is impassable."
    if target not in world.lands:
        steps = world.terms.first_voyage if ashore else world.terms.later_voyage
        if target in seas_within(world, origin, steps):
            return ""
        return f"From {here}, boat people go {counted(steps, 'sea')} this turn, which does not reach {there}."
    return _walk(world, nation, origin, target) if ashore else _land(world, nation, origin, target)


def _kind(count: int, ashore: bool) -> str:
    return ("worker" if count == 1 else "workers") if ashore else "boat people"


def _walk(world: World, nation: str, origin: str, target: str) -> str:
    land, there = world.lands[target], world.spell(target)
    if target not in world.board.army_adjacency[origin]:
        return f"Workers walk one province, and {there} does not border {world.spell(origin)} by land."
    if land.owner not in (None, nation):
        return f"{there} belongs to {world.name(land.owner or '')}. Only a unit can take it."
    if land.owner is None and (land.rebel or land.people):
        return f"{there} is held by {'rebels' if land.rebel else 'its own people'}. Only a unit can take it."
    return ""


def _land(world: World, nation: str, origin: str, target: str) -> str:
    host, level = world.owner(target), world.nations[nation].level
    if target not in world.board.shores[origin]:
        return f"{world.spell(target)} is not on {world.spell(origin)}. Boat people land from the next sea."
    if host is None or world.nations[host].level <= level:
        return f"Boat people land only in a nation whose level is above your own, which is {level}."
    return ""


def _own_province(world: World, nation: str, decree: Decree) -> str:
    if world.owner(decree.province) != nation:
        return f"{world.spell(decree.province)} is not yours."
    return ""


def _pension(world: World, nation: str, decree: Decree) -> str:
    if world.nations[nation].level < world.terms.pension_level:
        return f"Below level {world.terms.pension_level}, nobody can be pensioned."
    return _own_province(world, nation, decree) if decree.place else ""


def _build(world: World, nation: str, decree: Decree) -> str:
    board, site = world.board, decree.province
    name = world.spell(site)
    if site not in board.centers or not (board.build_anywhere or board.provinces[site].home == nation):
        return f"{name} is not {'a centre' if board.build_anywhere else 'one of your home centres'}."
    if site in world.units:
        return f"A unit already stands in {name}."
    places = board.places(decree.item, site) if decree.item in (ARMY, FLEET) else ()
    if decree.place not in places:
        if places:
            return f"Name the coast: {' or '.join(map(world.spell, places))}."
        return f"That kind of unit cannot stand in {name}."
    return _own_province(world, nation, decree)


def _price(world: World, decree: Decree, least: int) -> str:
    most = world.terms.largest_deal
    return "" if least <= decree.number <= most else f"Name a sum from ${least} to ${most}."


def _aid(world: World, nation: str, decree: Decree) -> str:
    giver, taker = (nation, decree.other) if decree.verb == d.GIVE else (decree.other, nation)
    high, low = world.nations[giver].level, world.nations[taker].level
    if high <= low:
        levels = f"{world.name(giver)} is at {high} and {world.name(taker)} at {low}"
        return f"Aid goes only to a nation of lower level: {levels}."
    return _price(world, decree, 1)


def _arms(world: World, nation: str, decree: Decree) -> str:
    seller = nation if decree.verb == d.SELL else decree.other
    unit = world.units.get(decree.place)
    if unit is None or unit.power != seller:
        return f"{world.name(seller)} has no unit in {world.spell(decree.place)}."
    return _price(world, decree, 0)


def _card(world: World, nation: str, decree: Decree) -> str:
    own, card = world.nations[nation], decree.item
    if card not in own.kept and card not in own.books.hand:
        return f"You do not hold {card}."
    if card not in world.terms.passable:
        return f"{card} can be neither passed nor discarded, and is not kept."
    if decree.verb == d.DISCARD and card not in own.kept:
        return f"{card} was dealt to you, so it strikes you unless you pass it to another nation."
    return ""


def _sacrifice(world: World, nation: str, decree: Decree) -> str:
    left = [name for name in world.terms.fanaticism_targets if world.nations[nation].has(name)]
    for name in decree.item.split(", "):
        if name not in left:
            return f"Religious Fanaticism cannot take {name}. It can take: {', '.join(left) or 'nothing'}."
    return ""


def reactors(world: World, nation: str) -> list[str]:
    return [code for code in world.centres(nation) if world.atlas.provinces[code].home == nation]


def downwind(world: World, centre: str) -> list[str]:
    return sorted(code for code in world.atlas.borders[centre] if code in world.lands)


def _meltdown(world: World, nation: str, decree: Decree) -> str:
    if MELTDOWN not in world.nations[nation].books.hand and MELTDOWN not in world.terms.passable:
        return f"You do not hold {MELTDOWN}."
    return "" if decree.place in reactors(world, nation) else "Name a home centre that you still own."


def _fallout(world: World, nation: str, decree: Decree) -> str:
    near = [code for owner, centre in world.leaks if owner == nation for code in downwind(world, centre)]
    if not near:
        return "You had no meltdown last turn."
    return "" if decree.place in near else f"The fallout can reach: {', '.join(map(world.spell, near))}."


_CHECKS: dict[str, Callable[[World, str, Decree], str]] = {
    d.MIGRATE: _migrate,
    **dict.fromkeys((d.CONVERT, d.REMOVE, d.LOSE), _own_province),
    d.PENSION: _pension,
    d.BUILD: _build,
    **dict.fromkeys((d.GIVE, d.ACCEPT), _aid),
    **dict.fromkeys((d.SELL, d.BUY), _arms),
    **dict.fromkeys(d.PLAYS, _card),
    d.BUY_OFF: lambda world, nation, decree: "",
    d.SACRIFICE: _sacrifice,
    d.MELT: _meltdown,
    d.FALLOUT: _fallout,
}


def enter(world: World, nation: str, sheet: list[Decree], decree: Decree) -> list[Decree]:
    """Add a legal decree to a nation's sheet, and return those that it replaces."""
    dropped = [old for old in sheet if decree.replaces(old)]
    if decree.verb == d.MIGRATE:
        rivals = [
            old for old in d.those(sheet, d.MIGRATE) if old.place == decree.place and old not in dropped
        ]
        while decree.number + sum(old.number for old in rivals) > world.movable(nation, decree.place):
            dropped.append(rivals.pop(0))
    elif decree.verb in (d.MELT, d.FALLOUT):
        due = sum(owner == nation for owner, _ in world.leaks)
        if decree.verb == d.MELT:
            due = world.nations[nation].books.hand.count(MELTDOWN)
        rivals = [old for old in d.those(sheet, decree.verb) if old not in dropped]
        dropped += rivals[: max(0, len(rivals) + 1 - max(due, 1))]
    sheet[:] = [*(old for old in sheet if old not in dropped), decree]
    return [old for old in dropped if old != decree]
