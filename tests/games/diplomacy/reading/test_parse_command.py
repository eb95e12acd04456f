import json

import pytest
from click.testing import CliRunner

from pbmserver.cli import main

POSITION = {"phase": "S1901M", "units": {"FRANCE": ["A PAR", "F BRE"]}}


def line(text, **changes):
    return json.dumps({"position": POSITION, "power": "FRANCE", "text": text} | changes, ensure_ascii=False)


def answers(result):
    return [json.loads(each) for each in result.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "letters.jsonl"
    path.write_bytes(f"{line('Paris → Burgundy')}\r\n\r\n{line('F Bre - Par')}\r\n".encode(encoding))
    result = CliRunner().invoke(main, ["parse", str(path)])
    good, bad = answers(result)
    assert result.exit_code == 0
    assert (good["orders"], good["problems"]) == (["A PAR - BUR"], [])
    assert (bad["orders"], bad["problems"][0]["reason"]) == ([], "A fleet cannot enter Paris.")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "must be an object"),
        (line(None), '"text"'),
        (line("", power="SPAIN"), "is not a power"),
        (line("", position="opening"), "a position must be"),
    ],
)
def test_a_bad_line_does_not_cost_the_others(bad, cause):
    result = CliRunner().invoke(main, ["parse"], input=f"{bad}\n{line('Par H')}\n")
    refused, read = answers(result)
    assert (result.exit_code, read["orders"]) == (1, ["A PAR H"])
    assert refused["error"].startswith("line 1: ")
    assert cause in refused["error"]
    assert cause in result.stderr
