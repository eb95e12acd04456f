import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pbmserver.cli import main

CASE = {
    "id": "one",
    "phase": "F1901M",
    "units": {"FRANCE": ["A PIC"]},
    "centers": {"FRANCE": ["PAR"]},
    "steps": [{"phase": "F1901M", "orders": {"FRANCE": ["A PIC - BEL"]}, "expect": "ignored"}],
}
AFTER = {
    "phase": "W1901A",
    "units": {"FRANCE": ["A BEL"]},
    "dislodged": {},
    "centers": {"FRANCE": ["BEL", "PAR"]},
}


def adjudicate(data, *arguments):
    result = CliRunner().invoke(main, ["adjudicate", *arguments], input=data, catch_exceptions=False)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(f"{json.dumps(CASE)}\r\n\r\n{json.dumps(CASE)}".encode(encoding))
    result, lines = adjudicate(None, str(path))
    assert (result.exit_code, lines) == (0, [{"id": "one", "steps": [AFTER]}] * 2)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("{oops", "not JSON"),
        pytest.param("[" * 100_000, "too deep", id="deep"),
        ("[]", "must be a JSON object"),
        ({"map": "../mars"}, "the maps are: "),
        ({"phase": "Spring"}, '"phase" must be a code'),
        ({"units": {"FRANCE": ["F PAR"]}}, "a fleet cannot stand in Paris"),
        ({"units": {"FRANCE": "A PAR"}}, "must be a list"),
        ({"steps": None}, '"steps" must be a list'),
        ({"steps": [{"orders": {"FRANCE": [7]}}]}, "step 1: the orders of FRANCE must be a list of strings"),
        ({"steps": [{"orders": {"SPAIN": []}}]}, "'SPAIN' is not a power"),
    ],
)
def test_a_bad_line_is_named_and_costs_no_other(bad, message):
    line = bad if isinstance(bad, str) else json.dumps(CASE | bad)
    result, lines = adjudicate(f"\n{line}\n{json.dumps(CASE)}\n")
    assert result.exit_code == 1
    assert "line 2: " in result.stderr and message in result.stderr and message in lines[0]["error"]
    assert lines[1]["steps"] == [AFTER]


def test_each_step_is_played_in_its_own_phase():
    steps = [*CASE["steps"], {"phase": "F1902M", "orders": {"FRANCE": ["A BEL - HOL"]}}]
    _, (line,) = adjudicate(json.dumps(CASE | {"steps": steps}))
    assert (line["steps"][1]["phase"], line["steps"][1]["centers"]) == (
        "W1902A",
        {"FRANCE": ["BEL", "HOL", "PAR"]},
    )


def test_an_empty_retreat_step_does_not_bring_the_removals_forward():
    steps = [{"phase": "F1901M"}, {"phase": "F1901R"}, {"phase": "W1901A", "orders": {"FRANCE": ["A PAR D"]}}]
    _, (line,) = adjudicate(json.dumps(CASE | {"units": {"FRANCE": ["A PAR", "A PIC"]}, "steps": steps}))
    assert line["steps"][2]["units"] == {"FRANCE": ["A PIC"]}


def test_it_starts_without_the_reader_or_the_server():
    command = [sys.executable, "-X", "importtime", "-m", "pbmserver", "adjudicate"]
    process = subprocess.run(command, input=json.dumps(CASE), capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "click" in loaded and not loaded & {"lark", "jinja2", "pydantic", "sqlite_utils"}
    assert json.loads(process.stdout)["steps"] == [AFTER]
