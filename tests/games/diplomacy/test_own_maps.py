"""A GM's own map: what `check` says of it, and how a game outlives its file."""

import json
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.games.diplomacy.cases import run_case
from pbmserver.games.diplomacy.map_file import MapFileError, checked_map, read_map
from pbmserver.games.diplomacy.position import Position
from tests.games.diplomacy.sample_game import DiplomacyGame
from tests.helpers import manual
from tests.helpers.server import game_table

MANUAL = manual.page("variants")
_, SHORES, SWISS = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
PLAYERS = ("Norland", "Sudland")
ATOLL = '[provinces.ATO]\nname = "Atoll"\nkind = "coast"\ncenter = true\nfleet = "LAG"\n'
LAGOON = '[provinces.LAG]\nname = "Lagoon"\nkind = "sea"\nfleet = "ATO"\n'


def changed(*pairs, text=SHORES):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def faults(text):
    with pytest.raises(MapFileError) as caught:
        read_map("maps/my.toml", text)
    return [line.strip() for line in str(caught.value).splitlines() if "maps/my.toml: " in line]


def test_the_examples_in_the_manual_work():
    shores, swiss = read_map("shores.toml", SHORES), read_map("swiss.toml", SWISS)
    assert (shores.geography, shores.provinces["CAP"].at, len(shores.centers)) == (None, (1, 0.5), 4)
    assert (swiss.geography, len(swiss.centers), swiss.shares) == (None, 35, {})
    assert swiss.designer == "an unnamed designer, after Allan B. Calhamer"


def test_a_map_that_moves_no_border_keeps_its_geography():
    board = read_map("my.toml", 'extends = "standard"\ntitle = "Pink"\npowers.england.colour = "#ffaacc"')
    assert (board.geography, board.powers["ENGLAND"].colour) == ("standard", "#ffaacc")


def test_case_commas_and_lists_do_no_harm():
    text = changed(
        *('army = "CAP HAR"', 'army = ["cap", "Har"]', "[provinces.SOU]", "[provinces.sou]"),
        *('fleet.EC = "HAR SOU"', 'fleet.ec = "har, sou"', '"F HAR"', '"f  har"', '"sea"', '"Sea"'),
    )
    assert read_map("my.toml", "\ufeff" + text) is read_map("my.toml", SHORES)


def test_an_accent_may_be_saved_apart_from_its_letter():
    assert read_map("my.toml", changed("Island", "I\u0302le")).provinces["ISL"].name == "\u00cele"


SLIPS = [
    ('army = "CAP HAR"', 'army = "CAP"', "provinces.HAR.army", "one-way; add HAR to provinces.HIL.army"),
    ('"HAR SOU"', '"SOU"', "provinces.HAR.fleet", "add HAR to provinces.CAP.fleet.EC"),
    ('"CAP HAR"', '"CAP HAR HARB"', "provinces.HIL.army", "no province HARB; did you mean HAR?"),
    ('"CAP HAR"', '"CAP HAR SOU"', "provinces.HIL.army", "SOU is a sea, where an army cannot go"),
    ('"CAP HAR"', '"CAP HAR HIL"', "provinces.HIL.army", "cannot border itself"),
    ('"CAP HAR"', '"CAP HAR HAR"', "provinces.HIL.army", "HAR is listed twice"),
    ('"CAP HAR"', "3", "provinces.HIL.army", "write the codes of its neighbours"),
    ('"DEE SOU"', '"DEE SOU HIL"', "provinces.ISL.fleet", "HIL is inland"),
    ('"DEE SOU"', '"DEE SOU CAP"', "provinces.ISL.fleet", "write CAP/EC or CAP/NC"),
    ('"DEE SOU"', '"DEE SOU HAR/SC"', "provinces.ISL.fleet", "write HAR"),
    ('fleet = "DEE SOU"', "", "provinces.ISL.fleet", "a coast needs neighbours for fleets"),
    ("fleet.NC", "fleet.NW", "provinces.CAP.fleet", "fleet.NC, fleet.SC"),
    ('name = "Sound"', 'name = "Sound"\narmy = "HAR"', "provinces.SOU.army", "a sea cannot have this"),
    ('name = "Hills"', 'name = "Hills"\nfleet = "HAR"', "provinces.HIL.fleet", "an inland province"),
    ('kind = "land"', 'kind = "hill"', "provinces.HIL.kind", "one of land, coast, sea, impassable"),
    ('kind = "land"', "", "provinces.HIL.kind", "missing"),
    ("center = true", "centre = true", "provinces.HIL.centre", "did you mean center?"),
    ("center = true", 'center = "yes"', "provinces.HIL.center", "true or false"),
    ("center = true", "", "provinces.HIL.home", "add center = true"),
    ('home = "SOUTH"', 'home = "SUTH"', "provinces.HAR.home", "did you mean SOUTH?"),
    ('home = "SOUTH"', "", "powers.SOUTH", "no home centre"),
    ("at = [0, 1]", "at = [0, nan]", "provinces.HIL.at", "two numbers"),
    ('["Harbor"]', '["Sou"]', "provinces.HAR.aliases", '"Sou" clashes with the code of SOU'),
    ('"Deeps"', '"The Sound"', "provinces.DEE.name", "clashes with the name of SOU"),
    ('"Deeps"', '"Deeps: north"', "provinces.DEE.name", "letters, spaces or hyphens"),
    ('"Deeps"', '"Deeps"\naliases = ["harbor"]', "provinces.DEE.aliases", "clashes with an alias of HAR"),
    ('"Sudland"', '"Sudland"\ninitial = "N"', "powers.SOUTH.initial", "clashes with the initial of NORTH"),
    ('initial = "N"', 'initial = "M"', "powers.NORTH.initial", "the master and the observers"),
    ('"Norland"', '"Master"', "powers.NORTH.name", "a meaning of its own"),
    ('"Sudland"', '"Sudland"\ncolour = "red"', "powers.SOUTH.colour", "#c0392b"),
    ('"F HAR"', '"A SOU"', "powers.SOUTH.units", "where an army cannot go"),
    ('"F HAR"', '"A HIL"', "powers.SOUTH.units", "both start in HIL"),
    ('"F HAR"', '"Fleet Harbour"', "powers.SOUTH.units", "is not a unit"),
    ('"F CAP/EC"', '"F CAP"', "powers.NORTH.units", "write CAP/EC or CAP/NC"),
    ('units = ["F HAR"]', "", "powers.SOUTH.units", "opening_builds"),
    ("victory_centers = 3", "victory_centers = 5", "victory_centers", "at most 4"),
    ("victory_centers = 3", "", "victory_centers", "missing"),
    ("first_year = 1", 'first_year = "1"', "first_year", "without quotes"),
    ("at = [3, 0.5]", "build_anywhere = true", "provinces.ISL.build_anywhere", "at the top of the file"),
    ("at = [3, 0.5]", '[shares]\n1 = ["NORTH EAST"]', "shares.1", "no power EAST"),
    ("at = [3, 0.5]", '[shares]\n1 = ["NORTH", "SOUTH"]', "shares.1", "one for each"),
    ("first_year = 1", 'first_year = 1\nextends = "mars"', "extends", "the maps are: ancmed"),
    ('"Hills"', "“Hills”", "Invalid value (at line 17, column 8)", "straight quotes"),
    ("[provinces.DEE]", "[provinces.SOU]", "Cannot declare", "a code of its own"),
]


@pytest.mark.parametrize(("old", "new", "key", "fix"), SLIPS, ids=[slip[3] for slip in SLIPS])
def test_one_slip_is_one_fault_with_its_key_and_fix(old, new, key, fix):
    [fault] = faults(changed(old, new))
    assert fault.startswith(f"maps/my.toml: {key}") and fix in fault


def test_a_centre_that_is_cut_off_is_unreachable():
    assert [fault.split(";")[0] for fault in faults(SHORES + ATOLL + LAGOON)] == [
        "maps/my.toml: provinces.ATO: this centre is unreachable",
        "maps/my.toml: provinces.LAG: this province is unreachable",
    ]


def test_a_centre_on_a_lake_that_no_fleet_can_get_to_is_unreachable():
    beach = '[provinces.BEA]\nname = "Beach"\nkind = "coast"\ncenter = true\narmy = "HIL"\nfleet = "LAG"\n'
    text = changed('"CAP HAR"', '"BEA CAP HAR"') + ATOLL + changed("ATO", "ATO BEA", text=LAGOON) + beach
    [fault] = faults(text)
    assert "provinces.ATO: this centre is unreachable" in fault
    assert "ATO" in read_map("my.toml", "build_anywhere = true\n" + text).centers


def test_removing_what_is_not_there():
    [fault] = faults(changed('["shares"]', '["provinces.XYZ"]', text=SWISS))
    assert 'remove: the extended map has no "provinces.XYZ"' in fault


def test_a_huge_file_is_refused():
    assert "over 500,000 characters" in faults("#" * 500_001)[0]


def keys_of(table, path=()):
    for key, value in table.items():
        yield (*path, key)
        if isinstance(value, dict):
            yield from keys_of(value, (*path, key))


WORDS = st.sampled_from(["", "A", "HAR", "CAP/EC", "A HIL", "F DEE", "sea", "land", "NORTH", "NC", "1"])
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-1, 4) | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)
KEYS = [*keys_of(tomllib.loads(SHORES)), ("shares",), ("notes",), ("provinces", "HAR", "convoys")]


@settings(max_examples=150)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_anywhere_gives_a_fault_or_a_playable_map(path, value):
    table = inner = tomllib.loads(SHORES)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    try:
        board = checked_map("my.toml", table)
    except MapFileError as error:
        assert "my.toml: " in str(error)
    else:
        game = DiplomacyGame(
            Position.opening(board).to_json(), [power.name for power in board.powers.values()]
        )
        game.play_bots()
        assert game.phase.code[0] == "F" or game.phase.kind == "retreat"


def test_check_lists_every_fault_at_once(club):
    text = changed('"CAP HAR"', '"CAP"', '["Harbor"]', '["Isl"]', "first_year", "firstyear") + ATOLL + LAGOON
    (club.folder / "my.toml").write_text(text)
    club.configure(game_table(settings='map = "my.toml"', players=PLAYERS))

    result = club.cli("check")

    assert result.exit_code == 1 and "pbm.toml: games.heron.map: " in result.output
    for words in ("firstyear: unknown key", "is one-way", "ATO: this centre is unreachable", "clashes with"):
        assert re.search(f"my.toml: .*{words}", result.output)


def test_check_names_a_file_that_is_not_there(club):
    club.configure(game_table(settings='map = "my.toml"', players=PLAYERS))
    assert "games.heron.map: my.toml cannot be read: No such file" in club.cli("check").output


def test_a_game_outlives_edits_to_its_map_and_the_loss_of_it(club):
    path = club.folder / "my.toml"
    path.write_bytes(SHORES.replace("\n", "\r\n").encode("utf-16"))
    club.start('map = "my.toml"', players=PLAYERS)
    assert "Designed by Your name." in club.last("Sudland")
    assert club.cli("tick", "--at", club.clock.now.isoformat()).exit_code == 0

    path.write_text(changed('"CAP/EC SOU"', '"CAP/EC"', "DEE HAR ISL", "DEE ISL"))
    club.reply("Sudland", "Fleet Harbor to the Sound")
    club.reply("Norland", "All units hold")
    path.unlink()
    club.cli("tick", "--at", club.deadline.isoformat())

    assert club.show()["units"]["SOUTH"] == ["F SOU"]
    club.collect()
    assert "Sudland: Fleet Harbour -> Sound." in club.last("Norland", "Results")


def test_a_position_carries_its_map():
    position = json.loads(json.dumps(Position.opening(read_map("my.toml", SHORES)).to_json()))
    result = run_case(position | {"steps": [{"orders": {"SOUTH": ["F HAR - SOU"]}}]})
    assert json.loads(result)["steps"][0]["units"]["SOUTH"] == ["F SOU"]
