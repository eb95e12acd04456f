"""What a receipt says of a plan: each path, each battle's odds, and the attacks that are still owed."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from pbmserver.games.hex import paths
from pbmserver.games.hex.combat import Battle
from pbmserver.games.hex.orders import HexOrder, series
from pbmserver.games.hex.plan import TurnPlan, attack_order
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.scenario import RESULTS

MAX_NOTES = 10


def spelt(plan: TurnPlan | None, order: HexOrder) -> str:
    """Spell an order out, in words that read back as the same."""
    if plan and order.kind == "move" and plan.position.placing:
        unit = plan.position.find(plan.position.mover, order.unit)
        return f"{order.unit} at {unit.at}" if unit else str(order)
    if plan and order.kind == "move" and order.hexes:
        start, *way, goal = (*plan.paths[order.unit], order.hexes[-1])
        return f"{order.unit} from {start} to {goal}" + (
            f" via {', '.join(way[:-1])}" if len(way) > 1 else ""
        )
    if plan and order.kind == "attack":
        for number, battle in enumerate([*plan.overruns, *plan.battles], 1):
            if any(unit.name == order.unit for unit in battle.attackers):
                if not battle.ordered and _order(plan, battle, order.unit) != order:
                    return f"{order} (changed: see battle {number})"
                return f"{order} (battle {number}, {battle.odds(plan.position).column})"
    return str(order)


def _order(plan: TurnPlan, battle: Battle, unit: str) -> HexOrder:
    return attack_order(plan.position, unit, battle.defenders)


def sentence(plan: TurnPlan, battle: Battle) -> str:
    """Word a battle as an order."""
    names = [unit.name for unit in battle.attackers]
    one = str(_order(plan, battle, series(names)))
    return one.replace(" attacks ", " attack ") if len(names) > 1 else one


def _odds(position: HexPosition, battle: Battle, meanings: Mapping[str, str]) -> str:
    odds = battle.odds(position)
    covers = {battle.cover(position, unit) for unit in battle.defenders}
    cover = series(f"{why} x{times}" for times, why in sorted(covers) if times > 1)
    sums = f"{odds.attack} to {odds.defence}{f' ({cover})' if cover else ''} is {odds.column}"
    if len(odds.results) == 1:
        return f"{sums}: {meanings[odds.results[0]]}, with no roll."
    counts = Counter(odds.results)
    chances = ", ".join(f"{meanings[result]} {counts[result]}" for result in meanings if counts[result])
    return f"{sums}. Chances in {len(odds.results)}: {chances}."


def remarks(position: HexPosition, side: str, plan: TurnPlan | None) -> Iterator[str]:
    if plan is None or position.placing:
        return
    for number, battle in enumerate([*plan.overruns, *plan.battles], 1):
        attackers, defenders = (
            series(u.name for u in units) for units in (battle.attackers, battle.defenders)
        )
        how = (
            ", an automatic victory" if battle in plan.overruns else "" if battle.ordered else ", compulsory"
        )
        where = series(position.board.call(unit.at) for unit in {u.at: u for u in battle.defenders}.values())
        odds = _odds(
            plan.position, battle, RESULTS if battle in plan.overruns else position.scenario.meanings
        )
        yield f"Battle {number}{how}: {attackers} against {defenders} in {where}. {odds}"
    if plan.orders and (cut_off := paths.cut_off(plan.position, side)):
        yield f"After these moves, and before any battle, {series(cut_off)} will have no path to supply."
    unused = position.scenario.rules.searches - len(plan.given("search"))
    if unused:
        yield f"{side} may search {unused} more area{'s' if unused > 1 else ''} this turn."


def _owed(plan: TurnPlan, ordered: Collection[str], *, warned: bool) -> Iterator[tuple[Battle, str]]:
    """Yield the compulsory attacks and their odds. Those of units that the letter orders get a warning."""
    for battle in plan.battles:
        if not battle.ordered and warned == any(unit.name in ordered for unit in battle.attackers):
            odds = battle.odds(plan.position)
            yield battle, odds.column + (", and fails with no roll" if odds.hopeless else "")


def missing(plan: TurnPlan | None, ordered: Collection[str] = ()) -> Iterator[str]:
    if plan:
        for battle, odds in _owed(plan, ordered, warned=False):
            yield f"{sentence(plan, battle)} (compulsory; it will be fought at {odds})"
        placed = {order.unit for order in plan.given("move")}
        for unit in plan.position.present(plan.position.mover):
            if unit.setup and unit.name not in placed:
                yield f"{unit.name} (it starts in {unit.at})"


def neglected(plan: TurnPlan | None, ordered: Collection[str]) -> Iterator[str]:
    if plan:
        for battle, odds in _owed(plan, ordered, warned=True):
            yield (
                "Every unit next to an enemy must attack, and every enemy next to one must be attacked. "
                f'Unless you order otherwise, the server will play "{sentence(plan, battle)}" at {odds}.'
            )
