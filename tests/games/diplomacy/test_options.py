import json
import re

import pytest

from pbmserver.games.diplomacy.rules import Diplomacy
from pbmserver.ruleset import OptionError
from tests.games.diplomacy.sample_game import DiplomacyGame
from tests.helpers import manual

POSITION = {
    "map": "standard",
    "phase": "F1903R",
    "units": {"ENGLAND": ["F STP/NC"], "GERMANY": ["F MAO"]},
    "centers": {"ENGLAND": ["LON", "STP"], "FRANCE": ["BRE"], "GERMANY": ["KIE"]},
    "dislodged": {"FRANCE": {"F MAO": ["NAO", "SPA/NC", "SPA/SC"]}},
}
LISTING = """\
The following players are signed up for game 'heron':
   England      move  ann@example.org

Status of the Retreat phase for Fall of 1903.  (heron.011)

England: Fleet St. Petersburg (north coast).

France:  Fleet Mid-Atlantic Ocean can retreat to North Atlantic Ocean or Spain
         (north coast) or Spain (south coast).

Germany: Fleet Mid-Atlantic Ocean.

Ownership of supply centers:

England:   London,
           St Petersburg.
France:    Brest.
Germany:   Kiel.
Unowned:   Belgium,
           Holland.

England:   2 Supply centers,  1 Unit:   Builds   1 unit.
France:    1 Supply center,   1 Unit:   Builds   0 units.
Germany:   1 Supply center,   1 Unit:   Builds   0 units.

Note: good luck!
"""


def configure(text="", **options):
    return Diplomacy().configure(options, {"saved": text}.__getitem__)


def test_the_defaults():
    setup = configure()
    assert [seat.initial for seat in setup.seats] == list("AEFGIRT")
    assert list(Diplomacy.kinds.items()) == [("movement", "7d"), ("retreat", "2d"), ("adjustment", "2d")]
    assert {players: len(shares) for players, shares in setup.shares.items()} == {n: n for n in range(2, 7)}
    assert setup.shares[5] == (("Austria",), ("England",), ("France",), ("Russia",), ("Turkey",))


@pytest.mark.parametrize(
    ("options", "key", "fix"),
    [
        ({"victory_centres": 18}, "victory_centres", "did you mean victory_centers?"),
        ({"victory_centers": 35}, "victory_centers", "at most 34"),
        ({"victory_centers": 4}, "victory_centers", "above 4"),
        ({"victory_centers": "18"}, "victory_centers", "whole number"),
        ({"misorders": "yes"}, "misorders", "true or false"),
        ({"map": "mars"}, "map", "standard"),
        ({"map": 3}, "map", "in quotes"),
        ({"position": "saved", "listing": LISTING}, "listing", "not both"),
    ],
)
def test_a_bad_option_names_its_key_and_the_fix(options, key, fix):
    with pytest.raises(OptionError) as caught:
        configure(**options)
    assert caught.value.key == key and fix in caught.value.fix


SAVED = {
    "position": json.dumps(POSITION),
    "export": "\ufeff" + json.dumps({"game": "heron", "position": POSITION}),
    "listing": LISTING,
    "quoted listing": "".join(f"> {line}\r\n" for line in LISTING.splitlines()),
    "no full stops": LISTING.replace(".\n", "\n"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_game_is_taken_over(text):
    assert configure(text, position="saved").options["position"] == POSITION


def test_what_show_prints_can_be_taken_over():
    assert (
        configure(json.dumps(DiplomacyGame(listing=LISTING).position), position="saved").options["position"]
        == POSITION
    )


BROKEN = {
    "mend its JSON": '{"phase": ',
    "written twice": '{"units": {"ITALY": ["A ROM"], "ITALY": []}}',
    "two units stand in Spain": {"units": {"ITALY": ["A SPA"], "FRANCE": ["F SPA/NC"]}},
    "must be in STP/NC or STP/SC": {"units": {"RUSSIA": ["F STP"]}},
    "cannot stand in Switzerland": {"units": {"ITALY": ["A SWI"]}},
    "Burgundy is not a supply centre": {"centers": {"FRANCE": ["BUR"]}},
    "Paris is listed twice": {"centers": {"FRANCE": ["PAR"], "ITALY": ["PAR"]}},
    "both units and owned centres": {"centers": {}},
    "not a retreat phase": {"phase": "F1903M"},
    "1901 or later": {"phase": "F0003R"},
    "its retreats": {"dislodged": {"FRANCE": ["F MAO"]}},
    "does not border": {"dislodged": {"FRANCE": {"F MAO": ["NTH"]}}},
    "which is occupied": {"dislodged": {"FRANCE": {"F BRE": ["MAO"]}}},
    "paste one listing": LISTING * 2,
    "no place called 'Kiev'": LISTING.replace("Kiel", "Kiev"),
    "'Germny' is not a power": LISTING.replace("Germany: Fleet", "Germny: Fleet"),
    "paste it again": LISTING.replace("Germany: Fleet Mid-Atlantic Ocean.\n", ""),
    "Ownership of supply centers": LISTING.partition("Ownership")[0],
    "begin each line with its power": LISTING.replace("Germany: Fleet", "Fleet"),
}


@pytest.mark.parametrize(("fix", "broken"), BROKEN.items(), ids=BROKEN)
def test_a_faulty_position_is_refused(fix, broken):
    with pytest.raises(OptionError) as caught:
        configure(broken if isinstance(broken, str) else json.dumps(POSITION | broken), position="saved")
    assert caught.value.key == "position" and fix in caught.value.fix


def test_the_examples_in_the_manual_work():
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", manual.page("rules"), re.DOTALL))
    assert DiplomacyGame(listing=examples["json"]).phase.waiting == ("France",)
    game = DiplomacyGame()
    assert len(game.rules.amend(game.state, examples["text"]).events) == 5
