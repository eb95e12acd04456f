"""Mapping programs import these texts, so they are compared letter for letter."""

import pytest

from tests.games.diplomacy.sample_game import DiplomacyGame

FALL = {
    "phase": "F1901M",
    "units": {
        "ENGLAND": ["A YOR", "F NTH"],
        "FRANCE": ["A BUR", "F MAO"],
        "GERMANY": ["A MUN", "A RUH", "F BAL"],
        "ITALY": ["A TYR"],
    },
    "centers": {"ENGLAND": ["LON", "EDI"], "FRANCE": ["PAR", "BRE"], "GERMANY": ["MUN"], "ITALY": ["ROM"]},
}
DEADLINE = "Fri Mar 05 2027 23:30:00 +0000"


@pytest.fixture
def after_fall_moves():
    game = DiplomacyGame(FALL)
    game.play(
        England="A YOR - NWY VIA; F NTH C A YOR - NWY",
        France="A BUR H; F MAO - SPA/SC",
        Germany="A MUN S A RUH - BUR; A RUH - BUR",
        Italy="A TYR S A RUH - MUN",
    )
    return game


def test_movement(after_fall_moves):
    assert (
        after_fall_moves.results()
        == f"""\
:: Judge: DEMO  Game: Heron  Variant: Standard
:: Deadline: F1901M {DEADLINE}

Movement results for Fall of 1901.  (heron.001)

England: Army Yorkshire -> North Sea -> Norway.
England: Fleet North Sea CONVOY Army Yorkshire -> Norway.

France: Army Burgundy HOLD.  (*dislodged*)
France: Fleet Mid-Atlantic Ocean -> Spain (south coast).

Germany: Army Munich SUPPORT Army Ruhr -> Burgundy.
Germany: Army Ruhr -> Burgundy.
Germany: Fleet Baltic Sea, No Order Processed.

Italy: Army Tyrolia SUPPORT German Army Ruhr -> Munich.  (*void*)


The following units were dislodged:

The French Army in Burgundy can retreat to Belgium or Gascony or Marseilles or
Paris or Picardy.

The next phase of 'heron' will be Retreats for Fall of 1901.
The deadline for orders will be {DEADLINE}.

Reasons:

  A Burgundy holds (France)
      dislodged from Ruhr, 2 against 1
  A Ruhr - Burgundy (Germany)
      moved, 2 against 1
  A Tyrolia supports A Ruhr - Munich (Italy)
      void: the unit in Ruhr was ordered to Burgundy
"""
    )


@pytest.mark.parametrize(
    ("order", "ending"),
    [
        ("A BUR R GAS", " -> Gascony."),
        ("A BUR D", " DISBAND."),
        ("", ", No Order Processed (DISBAND)."),
        ("A BUR R RUH", " -> Ruhr.  (*void, destroyed*)"),
    ],
)
def test_retreats(after_fall_moves, order, ending):
    after_fall_moves.play(France=order)
    assert f"""
Retreat results for Fall of 1901.  (heron.002)

France:                   Army  Burgundy{ending}

Ownership of supply centers:

England:   Edinburgh, London, Norway.
""" in after_fall_moves.results()


def test_counts_and_adjustments(after_fall_moves):
    after_fall_moves.play(France="A BUR D")
    assert """
England:   3 Supply centers,  2 Units:  Builds   1 unit.
France:    3 Supply centers,  1 Unit:   Builds   2 units.
Germany:   1 Supply center,   3 Units:  Removes  2 units.
""" in after_fall_moves.results()
    after_fall_moves.play(England="F LON B", France="A PAR B; WAIVE", Germany="A BUR D")
    assert f"""
:: Deadline: F1901B {DEADLINE}

Adjustment results for Winter of 1901.  (heron.003)

England:                  Builds a fleet in London.
France:                   Builds an army in Paris.
France:                   Build waived.
Germany:                  Removes the army in Burgundy.
Germany:                  Defaults, removing the fleet in the Baltic Sea.

The next phase of 'heron' will be Movement for Spring of 1902.
""" in after_fall_moves.results()


def test_the_start_mail_opens_a_game():
    text = DiplomacyGame().text("start", seats=["France"])
    assert "You have been selected as France in 'heron'.\n\nStarting position for Spring of 1901.\n" in text
    assert "\nRussia:  Fleet St Petersburg (south coast).\n" in text
    assert "selected" not in DiplomacyGame().text("start", seats=[])
    several = DiplomacyGame().text("start", seats=["Austria", "Germany", "Turkey"])
    assert "as Austria, Germany and Turkey in 'heron'." in several
    assert DiplomacyGame(listing=text).state == DiplomacyGame().state


def test_the_start_mail_of_a_game_taken_over_is_a_listing():
    text = DiplomacyGame(FALL).text("start", seats=["France"])
    assert DiplomacyGame(listing=text).state == DiplomacyGame(FALL).state
    assert "selected as" not in text  # jDip would then look for a starting position, and fail.
