import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pbmserver.cli import main
from pbmserver.games.diplomacy.board import board_named
from tests.helpers.bot_games import easy_orders, play_game

POSITION = {"phase": "F1901M", "units": {"ITALY": ["F TUN"]}, "centers": {"ITALY": ["NAP", "ROM", "VEN"]}}
CASE = {"position": POSITION, "power": "ITALY", "seed": 1}
COMMAND = [sys.executable, "-m", "pbmserver", "suggest"]


def test_each_line_is_answered_before_the_next_is_written():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for _ in range(2):
            print(json.dumps(CASE), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()) == {"orders": ["F TUN H"]}
    assert process.returncode == 0


def test_a_line_gets_the_same_orders_in_any_process_and_after_any_other_lines():
    board = board_named("standard")
    game = list(play_game(board, dict.fromkeys(board.powers, easy_orders), "same", 3))
    lines = [
        json.dumps({"position": position.to_json(), "power": min(orders), "seed": 7})
        for position, orders, _ in game[-5:]
    ]

    def answers(lines, hash_seed):
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        run = subprocess.run(
            COMMAND, input="\n".join(lines), env=env, capture_output=True, text=True, check=True
        )
        return run.stdout.splitlines()

    assert answers(lines, "1") == answers(lines[::-1], "2")[::-1]


def test_the_bot_measures_every_map_alike_in_any_process():
    script = (
        "from pbmserver.games.diplomacy.board import board_named, map_names\n"
        "from pbmserver.games.diplomacy.bots.geography import geography_of\n"
        "print([vars(geography_of(board_named(name))) for name in map_names()])"
    )
    tables = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(tables) == 1


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("{", "not JSON"),
        ("[]", 'must be an object with a "position"'),
        (json.dumps(CASE | {"power": "SPAIN"}), "'SPAIN' is not a power"),
        (json.dumps(CASE | {"seed": [1]}), '"seed" must be a whole number or a string'),
        (json.dumps(CASE | {"position": None}), "a position must be a JSON object"),
        (json.dumps(CASE | {"position": {"phase": "S1901M", "units": {"ITALY": ["A ION"]}}}), "cannot stand"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_next_is_still_answered(bad, message):
    result = CliRunner().invoke(
        main, ["suggest"], input=f"{bad}\n{json.dumps(CASE)}\n", catch_exceptions=False
    )
    first, second = map(json.loads, result.stdout.splitlines())
    assert first["orders"] == [] and first["error"].startswith("line 1: ") and message in first["error"]
    assert (second, result.exit_code) == ({"orders": ["F TUN H"]}, 1)


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        *((key, "centers") for key in ("centres", "centre", "Centers")),
        ("disloged", "dislodged"),
        ("maps", "map"),
        *((key, None) for key in ("unit", "max", "threats", "comment", "dislodged_by")),
    ],
)
def test_only_a_near_miss_of_an_absent_key_is_refused(key, meant):
    position = {"phase": "W1901A", "units": {"ITALY": ["F TUN"]}, key: {}}
    result = CliRunner().invoke(main, ["suggest"], input=json.dumps({"position": position, "power": "ITALY"}))
    error = json.loads(result.stdout).get("error")
    assert error == (meant and f'line 1: a position has no key "{key}"; write "{meant}"')
