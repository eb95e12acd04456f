"""The DATC and real games, from outside this repository."""

import gzip
import json

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.cases import run_case
from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.position import Position


def replay(lines):
    """Return the number of cases, the number of steps, and the steps that came out differently."""
    cases, steps, wrong = 0, 0, []
    for line in lines:
        case = json.loads(line)
        results = json.loads(run_case(case))["steps"]
        cases, steps = cases + 1, steps + len(results)
        following = [{"phase": step["phase"]} for step in case["steps"][1:]] + [{}]
        for step, then, result in zip(case["steps"], following, results, strict=True):
            if any(result[key] != value for key, value in (step["expect"] | then).items()):
                wrong.append((case["id"], step["phase"]))
    return cases, steps, wrong


def test_every_datc_case(shared):
    with open(shared / "rules/datc.jsonl", encoding="utf-8") as lines:
        assert replay(lines) == (176, 192, [])


def test_every_phase_of_the_real_games(shared):
    with gzip.open(shared / "rules/games.jsonl.gz") as lines:
        assert replay(lines) == (3400, 96853, [])


def test_the_standard_map_is_the_reference_map(shared):
    reference = json.loads((shared / "rules/maps/standard.json").read_text(encoding="utf-8"))
    board = board_named("standard")
    for key in ("army_adjacency", "fleet_adjacency"):
        assert {place: list(to) for place, to in getattr(board, key).items()} == reference[key]
    assert {code: (p.name, p.kind, p.center, p.home) for code, p in board.provinces.items()} == {
        code: (p["name"], p["kind"], p["supply_center"], p["home_of"])
        for code, p in reference["provinces"].items()
    }
    assert Position.opening(board).to_json()["units"] == reference["units"]


def test_positions_read_back(shared):
    for data in json.loads((shared / "intake/positions.json").read_text(encoding="utf-8")).values():
        assert checked_position(data).to_json() == {"dislodged": {}} | data
