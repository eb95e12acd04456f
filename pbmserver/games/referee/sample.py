"""A short desert war for the demo, and the bots who write its letters."""

from pbmserver.games.referee.state import RefereeView
from pbmserver.games.referee.views import writer
from pbmserver.ruleset import GM, Dice, Json

_TURNS = 4
_PLACES = ("the coast road", "the pass", "the oasis", "the ridge", "the port")


def options() -> Json:
    back, lost, even = "attacker back", "attacker lost", "exchange"
    return {
        "title": "Desert war",
        "seats": ["Axis", "Allies"],
        "write_up": True,
        "tables": {
            "supply": "afrika-korps-supply",
            "combat": {
                "odds": {
                    "1-2": {"1": even, "2-4": back, "else": lost},
                    "1-1": {"1-2": "defender back", "3": even, "else": back},
                    "3-1": {"1-2": "defender lost", "3-5": "defender back", "6": even},
                    "6-1": "defender lost",
                }
            },
        },
        "decks": {"events": {"Sandstorm": 4, "Air strike": 4, "Minefield": 4}},
        "deal": {"events": 2},
    }


def letter(view: RefereeView, dice: Dice) -> str:
    return _write_up(view, dice) if view["seat"] == GM else _orders(view, dice)


def _write_up(view: RefereeView, dice: Dice) -> str:
    if not view["writing"]:
        return ""
    seat = view["seats"][dice.roll(len(view["seats"])) - 1]
    lines = ["TO ALL:", f"Turn {view['turn']} is over, and {seat} has had the better of it."]
    if view["secrets"]:
        lines += [f"TO {seat}:", f"Your scouts report dust over {_PLACES[dice.roll(len(_PLACES)) - 1]}."]
    if view["turn"] >= _TURNS:
        lines.append(f"WINNER {seat}")
    return "\n".join(lines)


def _orders(view: RefereeView, dice: Dice) -> str:
    place = _PLACES[dice.roll(len(_PLACES)) - 1]
    lines = [f"The armour advances on {place}, and the rest dig in.", f"ROLL 2d6+1 for {place}"]
    for name, table in view["tables"].items():
        if table["by"] == "odds":
            lines.append(f"ATTACK {3 + dice.roll(21)} vs 4 on {name}")
        elif view["seat"] == view["seats"][0]:
            lines.append(f"ROLL {name}")
    lines += [f"PLAY {card}" for card in view["hands"][writer(view)][:1]]
    return "\n".join([*lines, *(f"DRAW 1 from {deck}" for deck in view["decks"])])
