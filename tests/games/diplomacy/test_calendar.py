from dataclasses import replace

import pytest

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.calendar import find_phase, phase_of
from pbmserver.games.diplomacy.position import Position

NAMES = {
    "S1901M": [
        "S1901M",
        "Spring '01",
        "S01",
        "s 1901",
        "1901 Spring",
        "spring 1901 moves",
        "S01M",
        "Spr. 01",
    ],
    "S1901R": ["Summer 1901", "Spring 1901 retreats", "Retreats for Spring of 1901", "s1901r"],
    "F1902M": ["Fall 1902 moves", "Re: DEMO:heron - F1902M Results", "Movement phase for Fall of 1902"],
    "F1902R": ["Autumn 1902", "F02", "my orders for fall ’02", "retreats", "Retreat:"],
    "F1903R": ["Fall 1903 Retreat", "Fall Retreats 1903", "F1903 retreats", "Fall, 1903 (retreats)"],
    "W1901A": [
        "F1901B",
        "W1901A",
        "Winter 1901",
        "W01",
        "Fall 1901 Builds",
        "1901 builds",
        "Builds for 1901",
    ],
    "W1902A": ["builds", "Removals", "adjustments", "winter"],
    "S1903M": ["Movement for Spring of 1903", "Spring 1903 A Par - Bur", "S1903 and F1903"],
    None: [
        *(
            "",
            "my orders",
            "A Par - Bur",
            "1901",
            "fall back",
            "no builds yet",
            "Spring 1901 builds",
            "game s01x",
        ),
        *("I win 18 centres", "it's 10 o'clock", "Fall 10:30", "it's 1901", "Spring 21st", "spring 19011"),
    ],
}


def at(phase):
    return replace(Position.opening(board_named("standard")), phase=phase)


@pytest.mark.parametrize(("text", "code"), [(text, code) for code, texts in NAMES.items() for text in texts])
def test_names_of_phases_during_the_fall_1902_retreats(text, code):
    assert find_phase(at("F1902R"), text) == (code and phase_of(code))


@pytest.mark.parametrize(
    ("now", "text", "code"),
    [("S1901M", "retreats", "S1901R"), ("W1901A", "retreats", "S1902R"), ("F1999M", "S00", "S2000M")],
)
def test_names_that_depend_on_the_present(now, text, code):
    assert find_phase(at(now), text).code == code


def test_a_year_of_phases():
    phases = [phase_of(code) for code in ("S1901M", "S1901R", "F1901M", "F1901R", "W1901A", "S1902M")]
    assert [phase.rank - phases[0].rank for phase in phases] == [0, 1, 2, 3, 4, 5]
    assert (phases[4].label, phases[4].title, phases[4].kind) == (
        "F1901B",
        "Winter 1901 adjustments",
        "adjustment",
    )
