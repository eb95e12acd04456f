import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.conformance import check
from pbmserver.dice import KeyedDice, seeded
from pbmserver.games.referee.rules import Referee
from pbmserver.ruleset import GM, Edit, OptionError
from tests.games.referee.sample_game import SIDES, options

RULES = Referee()


def started(load=str, **keys):
    return RULES.start(RULES.configure(options() | keys, load).options, SIDES, seeded("", "")).state


def read(text, seat="Axis", **keys):
    return RULES.read(RULES.view(started(**keys), seat), text, ())


def answer(state, line, dice):
    return RULES.resolve(state, {"Axis": [line]}, dice).events[0].data["lines"][0]["answer"]


class Loaded(KeyedDice):
    def roll(self, sides, why=""):
        return int(self._key)


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("ROLL 2d6+1 for Tobruk", "2d6+1"),
        ("roll D20", "1d20"),
        ("Roll 3 d6 − 2: morale", "3d6-2"),
        ("Roll a die to see who starts.", "1d6"),
        ("roll two dice", "2d6"),
        ("Roll a d10 (weather)", "1d10"),
        ("3) Tobruk: roll 2d6", "2d6"),
        ("ATTACK 21 vs 4", "d6 on combat 5-1"),
        ("attack 7:14 for the pass", "d6 on combat 1-2"),
        ("Attack at 19 against 4, -1 on the combat table", "d6-1 on combat 1-1"),
        ("ATTACK 90 v. 4", "no roll on combat 7-1"),
        ("Roll on the supply table", "no roll on supply 1"),
        ("Please draw a card", "1 from events to Axis"),
        ("I'll roll 2d6", "2d6"),
        ("Draw a card", "1 from events to Axis"),
        ("draw two event cards", "2 from events to Axis"),
        ("DRAW 3 from the events deck", "3 from events to Axis"),
    ],
)
def test_a_call_is_read_as_people_write_it(line, meaning):
    assert read(line).spelt == (f"1. {line}  [{meaning}]",)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("ROLL 101d6", "1 to 100 dice"),
        ("ROLL d1", "2 to 1000 sides"),
        ("ROLL for suply", "No dice can be read"),
        ("ROLL combat", "goes by odds"),
        ("ATTACK 1 vs 3", "below 1-2"),
        ("ATTACK 9 vs 3 on naval", "Name one table of odds: combat"),
        ("DRAW 51", "1 to 50 cards"),
        ("DRAW 1 from spades", "Name one deck: events"),
        ("DEAL 2 to Axis", "Only the GM"),
        ("PLAY Sandstorm", "no Sandstorm in your hand"),
        ("PLAY Joker", "No card has that name"),
        ("ROLL d6, ROLL d8", "a line of its own"),
        ("Roll d6 for the port, if he attacks", "cannot judge a condition"),
        ("CANCEL 4", "No line 4"),
        ("x" * 2001, "at most 2000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_call_says_why_and_costs_no_other_line(line, reason):
    reading = read(f"Dig in.\n{line}")

    assert reading.orders == ("Dig in.",) and reason in reading.problems[0].reason


@pytest.mark.parametrize(
    "line", ["Roll into Cairo", "If he attacks, I want 2d6", "Play it safe", "Bardia falls at 3-1"]
)
def test_prose_that_looks_like_a_call_is_sealed_and_is_a_doubt(line):
    reading = read(line)

    assert reading.spelt == (f"1. {line}",) and "rolls no dice" in reading.remarks[0]
    assert reading.unread == (line,)


def test_the_limits_on_lines_and_calls_are_stated():
    lines, calls = read("Hold.\n" * 5000), read("ROLL d6\n" * 101)

    assert len(lines.orders) == 500 and "At most 500 lines" in lines.problems[0].reason
    assert len(calls.orders) == 100 and "At most 100" in calls.problems[0].reason


def test_without_secrets_a_write_up_cannot_be_private():
    assert "use PRESS TO" in read("TO Axis: psst", GM, decks={}).problems[0].reason


@pytest.mark.parametrize(
    ("turn", "sunk"), [(1, ""), (2, "123"), (6, "123"), (7, "12345"), (16, "12345"), (17, "12"), (40, "12")]
)
def test_the_afrika_korps_supply_table(turn, sunk):
    state = started() | {"turn": turn}
    results = {
        d: answer(state, "ROLL supply", KeyedDice("", figures=[("Axis", f"42{d}")])) for d in "0123456789"
    }

    assert "".join(digit for digit, found in results.items() if "sunk" in found["result"]) == sunk


@pytest.mark.parametrize(
    ("line", "face", "result"),
    [
        ("ATTACK 4 vs 4", 3, "exchange"),
        ("ATTACK 4 vs 4 -3", 1, "defender lost"),
        ("ATTACK 2:4 +9", 1, "attacker lost"),
    ],
)
def test_a_table_gives_its_row_or_the_nearest(line, face, result):
    assert answer(started(), line, Loaded(str(face)))["result"] == result


def test_a_table_in_a_file_reads_as_windows_saves_it():
    saved = '\ufeffroll = "2d6"\r\n[results]\r\n"2, 12" = "storm"\r\nelse = "calm"\r\n'
    state = started(lambda name: saved, tables={"weather": "weather.toml"})

    assert [answer(state, "ROLL weather", Loaded(face))["result"] for face in "136"] == [
        "storm",
        "calm",
        "storm",
    ]


@pytest.mark.parametrize(
    ("keys", "key", "fix"),
    [
        ({"seats": []}, "seats", "name the sides"),
        ({"rotation": "yes"}, "rotation", "true or false"),
        ({"deal": {"events": 3}}, "deal.events", "at most 2"),
        ({"decks": {"d6": ["a"]}}, "decks.d6", "another name"),
        ({"decks": {"big": {"a": 999, "b": 2}}}, "decks.big", "1000 cards"),
        ({"tables": {"t": "afrika"}}, "tables.t", "afrika-korps-supply"),
        ({"tables": {"t": {"results": ["a", "b"]}}}, "tables.t.results", "Give 6"),
        ({"tables": {"t": {"results": {"1-3": "a", "5-6": "b"}}}}, "tables.t.results", "4 has no result"),
        ({"tables": {"t": {"results": {"1-3": "a", "3-6": "b"}}}}, "tables.t.results", "3 is there twice"),
        ({"tables": {"t": {"odds": {"even": "a"}}}}, "tables.t.odds", "not odds"),
        ({"tables": {"t": {"roll": "lots", "results": "a"}}}, "tables.t.roll", '"2d6"'),
    ],
)
def test_a_bad_key_is_named_with_its_fix(keys, key, fix):
    with pytest.raises(OptionError) as caught:
        started(**keys)

    assert caught.value.key == key and fix in caught.value.fix


@pytest.mark.parametrize("keys", [{"double_blind": True}, {"rotation": True, "decks": {}, "deal": {}}])
def test_each_kind_of_refereed_game_conforms(keys):
    check(RULES, RULES.sample() | keys)


WORDS = st.from_regex(
    "ROLL|attack|DRAW|deal|GIVE|play|TO|all|Axis|2d6|[+]1|3|vs|:|events|Sandstorm|²|\n", fullmatch=True
)


@given(st.lists(st.lists(WORDS, max_size=12).map(" ".join), max_size=6), st.sampled_from(["Axis", GM]))
def test_whatever_is_taken_can_be_played_and_no_card_is_made_or_lost(letters, seat):
    state = started(deal={"events": 2})
    for number, text in enumerate(letters):
        view = RULES.view(state, seat)
        orders = RULES.read(view, text, ()).orders
        assert RULES.read(view, "\n".join(orders), ()).orders == orders
        state = RULES.resolve(state, {seat: orders}, KeyedDice(str(number), "secret")).state

    held = [card for hand in state["hands"].values() for _, card in hand]
    assert sorted(held + state["piles"]["events"] + state["discards"]["events"]) == sorted(
        state["decks"]["events"]
    )


@pytest.mark.parametrize("heading", ["For the Allies only:", "Allies:", "*ALLIES*", "Private, Allies: psst"])
def test_no_heading_for_one_side_is_left_in_the_others_write_up(heading):
    reading = read(f"TO Axis:\nYou take the farm.\n{heading}\nYour men are unseen.", GM, double_blind=True)

    assert [line for line in reading.orders if "Axis" in line] == ["TO Axis: You take the farm."]
    assert reading.problems or "TO Allies: Your men are unseen." in reading.orders


def test_prose_that_would_show_a_card_is_warned_of():
    reading = read("Discard 1 spy and 1 more", decks={"events": {"Spy": 4}}, deal={"events": 2})

    assert "names your Spy" in reading.warnings[0]


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("Dear GM,\nRest.\n\nOK, thanks,\nWill\n\nSent from my phone", [Edit("Rest.", "Rest.")]),
        ("CANCEL 2", [Edit("Dig in.")]),
        ("CANCEL\nRest.", [Edit(""), Edit("Rest.", "Rest.")]),
        ("Please disregard my earlier orders.", [Edit("")]),
        ("Withdraw everything", [Edit("Withdraw everything", "Withdraw everything")]),
    ],
)
def test_a_letter_adds_lines_and_only_a_cancel_clears_them(text, edits):
    assert list(RULES.read(RULES.view(started(), "Axis"), text, ("Advance.", "Dig in.")).edits) == edits


def test_a_letter_with_too_much_about_calls_is_refused_whole():
    reading = read("\n".join(f"{'We attack at dawn. ' * 20}{n}" for n in range(100)))
    assert reading.orders == () and "Send it in parts" in reading.problems[0].reason
    assert len(read("\n".join(f"{'We march at dawn. ' * 20}{n}" for n in range(100))).orders) == 100


@pytest.mark.parametrize("below", ["-1 DRM for the escarpment", "DRM: -1"])
def test_a_modifier_on_the_next_line_belongs_to_the_call(below):
    (spelt,) = read(f"ATTACK 21 vs 4\n{below}").spelt
    assert "d6-1 on" in spelt
    assert read(f"ATTACK NOW 21 vs 4\n{below}").at_once == (f"ATTACK NOW 21 vs 4, {below}",)


@pytest.mark.parametrize(
    "below",
    [
        *("-1 DRM on both", "Both at -1 DRM", "-1 DRM for Bardia", "-1 DRM for the two attacks"),
        *("All defenders are doubled", "12 vs 4", "21 vs 4 (doubled to 8)"),
        *("Ditto Sollum", "Same odds at Sollum", "Actually no.", "Scrap that last one", "\nScrap Gazala."),
        *("They are dug in so subtract 2.", "Brescia adds 3 more factors.", "Only if Bardia falls."),
        *("(8 vs 4), -1 for the wadi", "Rommel is there, which gives me the leader bonus."),
    ],
)
def test_a_line_that_may_mean_either_call_above_it_changes_neither_and_is_a_doubt(below):
    calls = "Attack Bardia at 3-1\nAttack Gazala at 2-1"
    reading = read(f"{calls}\n{below}")

    assert [line for line in reading.spelt if line.endswith("]")] == list(read(calls).spelt)
    assert [*reading.unread, *(problem.line for problem in reading.problems)] == [below.strip()]


def test_a_modifier_above_the_calls_is_a_doubt():
    above = "All attacks this turn are at -1 for the sandstorm."

    assert read(f"{above}\nAttack Bardia at 3-1").unread == (above,) and not read(above).unread


def test_a_wrapped_call_is_not_rolled_without_its_end():
    call = "ATTACK 21 vs 4 for Tobruk with 21st Panzer, Trento, Brescia and Pavia"
    reading = read(f"{call}\n(defender doubled)")
    assert reading.problems and not reading.orders
    assert len(read("ATTACK 21 vs 4\nTrento to Bardia\nPavia is doubled there").orders) == 3


@pytest.mark.parametrize(
    "line", ["15th Panzer hits Mechili, 3 to 1", "AV against Savena 7-1", "21/5 (7-7-10) vs 2/3 (4-4-7)"]
)
def test_odds_with_no_word_for_an_attack_are_a_doubt(line):
    assert read(line).unread == (line,)


@pytest.mark.parametrize("turn", [" for July I", " for 7", " on the 17+ column", " for your turn"])
def test_a_turn_that_is_not_understood_is_not_taken_for_the_present_one(turn):
    assert "Name one turn" in read(f"Roll supply{turn}").problems[0].reason
