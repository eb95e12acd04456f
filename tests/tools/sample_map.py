"""The picture in docs/player/pictures.md. `python -m tests.tools.sample_map` draws it again."""

from pathlib import Path

from pbmserver.games.diplomacy import reports, turn
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.rules import Diplomacy

POWERS = {
    "AUSTRIA": ("BUD SER TRI VIE", "A BUD S A SER - RUM, A SER - RUM, F TRI H, A VIE - GAL"),
    "ENGLAND": ("EDI LON LVP NWY", "A YOR - HOL, F NTH C A YOR - HOL, F NWY - SWE, F LON - ENG"),
    "FRANCE": (
        "BEL BRE MAR PAR POR SPA",
        "A BEL S A YOR - HOL, A PAR - BUR, A MAR S A PAR - BUR, F BRE - MAO, F SPA/SC - LYO, A POR - SPA",
    ),
    "GERMANY": ("BER DEN HOL KIE MUN", "A HOL H, A RUH - BUR, A MUN - TYR, F DEN - SWE, A KIE - BER"),
    "ITALY": ("NAP ROM TUN VEN", "A TUN - GRE, F ION C A TUN - GRE, A PIE - MAR, F NAP - TYS"),
    "RUSSIA": ("MOS RUM SEV STP WAR", "F RUM H, A WAR - GAL, F SEV - BLA, A MOS S F SEV, F STP/SC - BOT"),
    "TURKEY": ("ANK BUL CON SMY", "A BUL H, F ANK - BLA, A ARM - SEV, F SMY - AEG"),
}


def sample():
    orders = {power: text.split(", ") for power, (_, text) in POWERS.items()}
    position = {
        "map": "standard",
        "phase": "S1903M",
        "units": {power: [" ".join(order.split()[:2]) for order in given] for power, given in orders.items()},
        "centers": {power: centers.split() for power, (centers, _) in POWERS.items()},
    }
    after, resolution = turn.play(Position.from_json(position), orders)
    view = {"version": 1, "position": after.to_json()}
    return Diplomacy().picture(view, "heron: Spring 1903 movement", [reports.results_event(resolution)])


if __name__ == "__main__":
    (Path(__file__).parents[2] / "docs/player/reading-a-map.png").write_bytes(Diplomacy().draw(sample()))
