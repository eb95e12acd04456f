"""What a picture says, before it is drawn."""

import json
import subprocess
import sys

from tests.games.diplomacy.drawing.pictured_game import RULES, PicturedGame

ATTACK = {"GERMANY": ["A MUN", "A RUH"], "FRANCE": ["A BUR"]}
ASSAULT = ["A MUN - BUR", "A RUH S A MUN - BUR"]


def units(picture):
    tags = [power["tag"] for power in picture["powers"]]
    return {f"{tags[power]} {kind} {place} {state}".strip() for power, kind, place, state in picture["units"]}


def orders(picture):
    return {
        f"{verb} {' '.join(path)}{' fails' if failed else ''}" for _, verb, path, failed in picture["orders"]
    }


def test_results_show_units_where_they_ended_and_what_failed():
    game = PicturedGame({"FRANCE": ["A PAR", "F BRE"], "GERMANY": ["A MUN"]})

    picture = game.play(France=["A PAR - BUR", "F BRE - MAO"], Germany=["A MUN - BUR"])

    assert units(picture) == {"Fr A PAR", "Fr F MAO", "Ge A MUN"}
    assert orders(picture) == {"- PAR BUR fails", "- MUN BUR fails", "- BRE MAO"}
    assert json.loads(json.dumps(picture)) == picture


def test_a_dislodged_unit_is_shown_with_its_choices_and_then_its_retreat():
    game = PicturedGame(ATTACK)

    assert units(game.play(Germany=ASSAULT)) == {"Ge A BUR", "Ge A RUH", "Fr A BUR dislodged"}
    assert orders(game.picture()) == {f"? BUR {to}" for to in ("BEL", "GAS", "MAR", "PAR", "PIC")}
    assert orders(game.picture(orders=["A BUR R GAS"])) == {"R BUR GAS"}
    assert "Fr A BUR lost" in units(game.picture(orders=["A BUR D"]))
    picture = game.play(France=["A BUR R GAS"])
    assert (units(picture), orders(picture)) == ({"Ge A BUR", "Ge A RUH", "Fr A GAS"}, {"R BUR GAS"})


def test_a_unit_with_nowhere_to_go_is_shown_as_lost():
    game = PicturedGame({"FRANCE": ["A SPA", "F MAO"], "ITALY": ["A POR"]})

    picture = game.play(France=["A SPA - POR", "F MAO S A SPA - POR"])

    assert "It A POR lost" in units(picture)
    assert [power["units"] for power in picture["powers"] if power["name"] == "Italy"] == [0]


def test_winter_shows_builds_and_removals():
    game = PicturedGame({"FRANCE": ["A BUR", "A PIC", "A GAS", "A BEL"]}, "W1901A")
    changes = {"Ru F STP/NC built", "Fr A BEL lost"}

    assert changes < units(game.picture(orders=["F STP/NC B", "A BEL D", "WAIVE"]))
    assert changes < units(game.play(Russia=["F STP/NC B"], France=["A BEL D"]))


def test_a_convoy_follows_the_fleets_that_carried_it():
    game = PicturedGame({"ENGLAND": ["A LON", "F ENG", "F NTH"], "FRANCE": ["F BRE", "F MAO"]})

    picture = game.play(
        England=["A LON - BEL VIA", "F ENG C A LON - BEL", "F NTH C A LON - BEL"],
        France=["F BRE - ENG", "F MAO S F BRE - ENG"],
    )

    assert {"- LON NTH BEL", "C NTH LON BEL", "C ENG LON BEL fails"} < orders(picture)


def test_a_pending_convoy_may_count_on_foreign_fleets():
    game = PicturedGame({"ENGLAND": ["A LON", "F ENG"], "FRANCE": ["F MAO"]})

    assert orders(game.picture(orders=["A LON - POR VIA", "F ENG H"])) == {"- LON ENG MAO POR", "H ENG"}


def test_a_trial_looks_like_the_real_thing():
    game = PicturedGame(ATTACK)
    trial = RULES.what_if(RULES.view(game.state, "Germany"), "\n".join(ASSAULT), ())

    assert game.picture(events=trial.events) == game.play(Germany=ASSAULT)


def test_the_legend_counts_the_centres_after_the_fall():
    picture = PicturedGame({"FRANCE": ["A BUR"]}, "F1901M").play(France=["A BUR - MUN"])

    counts = {power["name"]: power["centers"] for power in picture["powers"]}
    assert (counts["France"], counts["Germany"]) == (4, 2)
    assert picture["powers"][picture["centers"]["MUN"]]["name"] == "France"
    assert picture["centers"]["BEL"] is None


def test_each_of_34_powers_has_letters_and_a_colour_of_its_own():
    powers = PicturedGame(map="chaos").picture()["powers"]

    assert len({power["tag"] for power in powers}) == len({power["colour"] for power in powers}) == 34


def test_describing_a_picture_does_not_load_pillow():
    code = "import sys, pbmserver.games.diplomacy.rules; sys.exit('PIL' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
