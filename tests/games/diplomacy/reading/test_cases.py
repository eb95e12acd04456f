"""Labelled texts: our own, and the outside set."""

import json

import pytest

from pbmserver.games.diplomacy.checks import checked_position
from tests.games.diplomacy.reading.casebook import FOLDER, Case, load


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_our_cases_are_read_as_labelled(path):
    cases = load(path)
    assert cases
    assert [failure for case in cases if (failure := case.failure())] == []


def test_the_outside_cases_are_read_as_labelled(shared):
    positions = json.loads((shared / "intake/positions.json").read_text(encoding="utf-8"))
    with (shared / "intake/orders.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    verdicts = {0: "ok", 1: "error", None: "any"}
    cases = [
        Case(
            checked_position(positions[row["position"]]),
            row["power"],
            row["text"],
            row["expect"],
            verdicts[row["problems"]],
        )
        for row in rows
    ]
    assert len(cases) >= 296
    assert [failure for case in cases if (failure := case.failure())] == []
