"""Labelled texts: our own, and the outside set."""

import json

import pytest

from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.reading import read
from tests.games.diplomacy.reading.casebook import FOLDER, Case, load


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_our_cases_are_read_as_labelled(path):
    cases = load(path)
    assert cases
    assert [failure for case in cases if (failure := case.failure())] == []


def outside_cases(shared, name):
    positions = json.loads((shared / "intake/positions.json").read_text(encoding="utf-8"))
    with (shared / f"intake/{name}.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    verdicts = {0: "ok", 1: "error", None: "any"}
    return [
        Case(
            checked_position(positions[row["position"]]),
            row["power"],
            row["text"],
            row["expect"],
            verdicts[row["problems"]],
        )
        for row in rows
    ]


def test_the_outside_cases_are_read_as_labelled_and_few_draw_a_remark(shared):
    cases = outside_cases(shared, "orders")
    assert len(cases) >= 296
    assert sum(bool(read(case.position, case.power, case.text).unread) for case in cases) <= len(cases) / 10
    assert [failure for case in cases if (failure := case.failure())] == []


def test_the_outside_talk_is_read_right_or_its_writer_is_told(shared):
    cases = outside_cases(shared, "talk")
    failures = [failure for case in cases if (failure := case.failure())]

    assert [failure for failure in failures if failure.startswith("SILENT")] == []
    assert len(cases) >= 81 and len(failures) <= 0.15 * len(cases)
