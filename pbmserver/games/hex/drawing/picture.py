"""Describes a picture, from one reader's view and events. It can hold nothing that they do not."""

from collections.abc import Sequence

from pbmserver.games.hex.fighting import described
from pbmserver.games.hex.plan import admitted, lawful
from pbmserver.games.hex.position import Position
from pbmserver.ruleset import Event, Json, View


def describe(view: View, title: str, events: Sequence[Event], orders: Sequence[str]) -> Json:
    position = Position.load(view)
    picture: Json = {"title": title, "ways": [], "battles": [], "losses": [], "searched": []}
    if orders and view["own"] and view["own"]["moving"]:
        position = _add_plan(picture, position, orders)
    for event in events:
        _add_event(picture, event)
    counters = [
        {**unit.cited(), "supply": unit.supply, "unseen": unit.unseen, "isolated": unit.isolated > 0}
        for unit in position.present()
    ]
    scores = [position.score(side) for side in position.scenario.names]
    scenario = {key: value for key, value in view["scenario"].items() if key not in ("briefing", "table")}
    return {**picture, "scenario": scenario, "owners": view["owners"], "counters": counters, "scores": scores}


def _add_plan(picture: Json, position: Position, orders: Sequence[str]) -> Position:
    side = position.mover
    plan = lawful(position, admitted(position, side, orders))
    picture["ways"] = [{"side": side, "kind": "move", "path": list(path)} for path in plan.paths.values()]
    picture["searched"] = [order.unit for order in plan.given("search")]
    for number, battle in enumerate([*plan.overruns, *plan.battles], 1):
        picture["battles"].append(_battle({**described(plan.position, battle), "number": number}))
    picture["losses"] = [unit.cited() for battle in plan.overruns for unit in battle.defenders]
    return plan.position


def _battle(data: Json) -> Json:
    return {
        "number": data["number"],
        "from": list(dict.fromkeys(unit["at"] for unit in data["attackers"])),
        "to": data["hexes"],
        "odds": data["odds"],
        "die": data.get("die"),
        "meaning": data.get("meaning", ""),
    }


def _add_event(picture: Json, event: Event) -> None:
    data = event.data
    if event.kind == "moved":
        picture["ways"].append({"side": data["unit"]["side"], "kind": "move", "path": data["path"]})
    elif event.kind == "searched":
        picture["searched"].append(data["area"])
    elif event.kind == "starved":
        picture["losses"].append(data["unit"])
    elif event.kind == "battle":
        picture["battles"].append(_battle(data))
        for fate in data["fates"]:
            if fate["fate"] in ("eliminated", "trapped"):
                picture["losses"].append(fate["unit"])
            elif fate["fate"] != "advanced":
                picture["ways"].append(
                    {"side": fate["unit"]["side"], "kind": "retreat", "path": fate["path"]}
                )
