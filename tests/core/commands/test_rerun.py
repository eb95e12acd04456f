"""RERUN, and who revised after a rollback."""

import json

import pytest

from tests.games.contests.sample_games import RANKING, start_contest
from tests.games.referee.sample_game import RefereedGame, rolls, verify
from tests.helpers.server import GM, POWERS
from tests.site.conftest import Archive

BOUNCE = {"France": "F Bre - MAO\nA Par - Bur\nA Mar H", "England": "F Lon - Eng"}
FIX = "RERUN\nFrance: F Bre - Eng"


def units(club, power):
    return sorted(club.show()["units"][power.upper()])


def log(club):
    with club.session("heron") as session:
        return [(entry.serial, entry.data) for entry in session.entries("played")]


def test_only_the_named_orders_change_and_everybody_is_told_what_did(club):
    club.start().play(**BOUNCE)
    before = log(club)

    receipt = club.reply(GM, FIX)

    assert "Done: Spring 1901" in receipt
    assert units(club, "France") == ["A BUR", "A MAR", "F BRE"] and "F LON" in units(club, "England")
    for who in (*POWERS, GM):
        results = club.last(who, "Results")
        assert results.text.startswith(":: Judge") and "The GM has rerun Spring 1901" in results
        assert "France was: F Brest - Mid-Atlantic Ocean France now: F Brest - English Channel" in results
        outcome = results.words.partition("What changed in the outcome")[2].partition("Your orders")[0]
        assert "England's F London - English Channel" in outcome and "Burgundy" not in outcome[:400]
    assert log(club)[:1] == before and len(log(club)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "RERUN France: F Bre - Eng England: F Lon - Nth",
        "Rerun\n\nFRANCE\n  Fleet Brest to the English Channel\n\nEngland:\nF(Lon)-Nth\n\nThanks,\nGail",
        "RERUN Spring 1901 movement\nFrance: F Bre-Eng, A Mar H\n"
        "France: A Par-Bur; England: lon-nth\nEND\nSTATUS",
        "RE-RUN:\nSpring 1901\n- France - F Bre -> ENG\n- England F Lon - Nth\nSTATUS",
        "RERUN France: F Bre - Eng\nRERUN Eng: F Lon - Nth",
    ],
)
def test_the_changes_are_read_as_people_write_them(club, text):
    club.start().play(**BOUNCE)
    assert "Done: Spring 1901" in club.reply(GM, text)
    assert units(club, "France") == ["A BUR", "A MAR", "F ENG"] and "F NTH" in units(club, "England")


def test_one_doubtful_line_refuses_it_all(club):
    club.start().play(**BOUNCE)
    before = club.show(), log(club)
    for text, why in {
        f"{FIX}\nEngland: F Lon - Mos": "F Lon - Mos",
        f"{FIX}\nEnglnd: F Lon - Nth": "F Lon - Nth",
        f"{FIX}\nF Lon - Nth": "F Lon - Nth",
        f"{FIX}\nand let the Paris army do as it did last year": "Paris army",
        f"{FIX}\nEngland:": "No order follows",
        "RERUN\nF Bre - Eng": "whose order this is",
        "RERUN": "needs the orders",
        "RERUN F1901M\nFrance: F Bre - Eng": "only the last phase",
        "RERUN\nFrance: F Bre - MAO": "nothing would change",
    }.items():
        receipt = club.reply(GM, text)
        assert "Not done" in receipt and why in receipt
    assert "Done" not in club.reply("France", FIX)
    assert (club.show() | {"doubts": {}}, log(club)) == before and club.results() == ["S1901M"]


def test_it_works_from_the_command_line(club):
    club.start().play(**BOUNCE)
    at = ("--at", club.clock().isoformat())
    assert club.cli("gm", *at, "heron", "rerun", "France: F Bre - Mos").exit_code == 1
    done = club.cli("gm", *at, "heron", "rerun", "France: F Bre - Eng", "England: F Lon - Nth")
    assert done.exit_code == 0 and "F ENG" in units(club, "France")


def test_orders_for_the_following_phase_are_kept_where_they_still_fit(club):
    club.start().play(**BOUNCE)
    first_results = club.last("Italy")
    club.reply("France", "F MAO - Por\nA Bur - Bel")
    club.reply("Germany", "A Mun - Ruh")
    club.reply(GM, "EXTEND 20d")
    deadline = club.deadline

    club.reply(GM, FIX)

    assert club.orders("France") == ["A BUR - BEL"] and club.orders("Germany") == ["A MUN - RUH"]
    assert "are dropped: F Mid-Atlantic Ocean - Portugal" in club.last("France")
    assert "still legal, and are kept" in club.last("Germany")
    assert "Portugal" not in club.last("Germany").text.partition("has rerun")[2]
    assert club.deadline == deadline
    club.reply("Italy", "A Rom - Apu", first_results)
    assert club.orders("Italy") == ["A ROM - APU"]


def test_everybody_gets_a_full_interval_and_nothing_runs_early(club):
    club.start("early = true").play(**BOUNCE)
    club.set_clock("+6d")
    for power in POWERS:
        club.reply(power, "All units hold")
    club.reply(GM, "RERUN\nFrance: A Mar - Spa")
    club.tick("+6d")
    assert club.show()["phase"] == "F1901M"


BORDER = '''listing = """
Spring 1905
France: A Bur, A Ruh; centres: Par, Mar, Bre
Germany: A Mun, A Ber; centres: Mun, Ber
"""'''


def test_orders_wait_when_a_retreat_now_comes_first(club):
    club.start(BORDER, players=("France", "Germany")).play(France="A Bur - Mun")
    club.reply("Germany", "A Ber - Kie\nA Mun - Tyr")
    deadline = club.deadline

    club.reply(GM, "RERUN\nFrance: A Ruh S A Bur - Mun")

    assert club.show()["phase"] == "S1905R" and club.deadline >= deadline
    assert "kept as orders sent ahead" in club.last("Germany")
    club.play(Germany="A Mun - Sil")
    assert club.orders("Germany") == ["A BER - KIE"] and "were not taken" in club.last("Germany")


def test_a_gm_who_plays_is_named_and_learns_nothing(club):
    club.start('gm = "france@example.org"').play(**BOUNCE)
    club.reply("England", "F Eng - Bel\nF Edi - Nwg")
    sent = len(club.mails_to("France"))

    club.reply("France", FIX)

    assert "The GM, who plays France, has rerun" in club.last("England", "Results")
    assert not any("Norwegian" in mail for mail in club.mails_to("France")[sent:])


def test_the_record_shows_the_phase_once_as_it_was_rerun(club):
    club.start().play(**BOUNCE)
    club.reply(GM, FIX)

    export = json.loads(club.cli("export", "heron").output)
    assert [turn["phase"] for turn in export["turns"]] == ["S1901M"]
    assert "has rerun" in export["announcements"][-1]["text"]
    history = club.reply("Italy", "HISTORY")
    assert history.text.count("Movement results for Spring") == 1 and "has rerun" in history
    assert "Fleet Brest -> English Channel" in history and "Fleet Brest -> Mid" not in history
    club.reply(GM, "ROLLBACK")
    assert "F BRE - ENG" in club.orders("France")


def test_a_vote_to_draw_lapses_with_the_position(club):
    club.start().play(**BOUNCE)
    club.reply("Italy", "VOTE DRAW")
    club.reply(GM, FIX)
    assert "votes to end the game have lapsed" in club.last("Italy") and "lapsed" not in club.last("Turkey")
    for power in set(POWERS) - {"Italy"}:
        club.reply(power, "VOTE DRAW")
    assert club.show()["status"] == "running"


def test_a_correction_is_not_silently_undone(club):
    club.start().play(**BOUNCE)
    club.reply(GM, "CORRECT move A Rom - Apu")
    assert "has been corrected since" in club.reply(GM, FIX)


def test_orders_entered_for_a_silent_power_clear_its_missed_turn(club):
    club.start('silent_start = true\ngrace = "0h"\ndropout_after = 1').play(but=["France"])
    club.reply(GM, FIX)
    with club.session("heron") as session:
        assert session.game.seats["France"].status == "playing"
        assert not session.context.store.people.conduct("france@example.org").get("missed")


WINNING = '''victory_centers = 4
listing = """
Fall 1905
France: A Bur, A Ruh; centres: Par, Mar, Bre
Germany: A Mun, A Ber; centres: Mun, Ber
"""'''


def test_the_last_phase_of_a_game_can_be_rerun_either_way(club):
    club.start(WINNING, players=("France", "Germany")).play(France="A Bur - Bel")
    assert club.show()["winners"] == ["FRANCE"]

    club.reply(GM, "RERUN\nFrance: A Bur H")
    assert club.show()["status"] == "running" and "no longer over" in club.last("Germany")

    club.reply(GM, "RERUN\nFrance: A Ruh - Hol")
    assert club.show()["winners"] == ["FRANCE"] and "The game is over" in club.last("Germany")


def test_after_a_rollback_the_gm_is_told_who_revised(club):
    club.start().play(**BOUNCE)
    club.reply(GM, "ROLLBACK")
    club.reply("France", "F Bre - Eng")
    club.reply("England", "F Lon - Eng")
    club.tick(club.deadline)

    told = club.last(GM, "Who revised")
    assert "France revised orders" in told and "France now: F Brest - English Channel" in told
    assert "England" not in told and not club.mails_to("Italy", "Who revised")


def test_the_dice_are_the_same_and_the_export_still_verifies(club):
    game = RefereedGame(club)
    game.start(decks=None)
    first = rolls(game.turn(Axis="Advance.\nROLL 3d100 for Tobruk"))

    club.reply(GM, "RERUN\nAxis: Rest.")

    assert (
        rolls(club.last("Allies")) == first
        and len(first) == 3
        and "Axis now: 3. Rest." in club.last("Allies")
    )
    checked = verify(game.export())
    assert checked.exit_code == 0 and "a rerun" in checked.output


def test_secret_orders_stay_secret(club):
    game = RefereedGame(club)
    game.start(double_blind=True, observers=["olive@example.org"])
    game.turn(Axis="Ambush at Sollum.")

    club.reply(GM, "RERUN\nAxis:\nCANCEL 1\nFeint at Bardia.")

    for who in ("Axis", GM):
        assert "Axis was: 1. Ambush at Sollum." in club.last(who, "Results")
    club.reply("Allies", "HISTORY")
    seen = [mail.text for who in ("Allies", "olive") for mail in club.mails_to(who)]
    public = " ".join([*seen, json.dumps(game.export())])
    assert "Axis: the change is secret" in public and "Sollum" not in public and "Bardia" not in public


def test_with_secrets_a_gm_who_plays_may_change_only_their_own_orders_and_in_public(club):
    game = RefereedGame(club)
    game.start(gm="axis@example.org")
    game.turn()
    assert "and you play in it" in club.reply("Axis", "RERUN\nAllies: Retreat.")
    club.reply("Axis", "RERUN\nAxis: Advance.")
    assert "Axis now: 2. Advance." in club.last("Allies")


def test_the_site_follows_a_rerun(club):
    archive = Archive(club)
    club.start().play(**BOUNCE)
    archive.publish()
    club.reply(GM, FIX)
    archive.publish()
    assert "has rerun" in archive.page("turn-1") and "Brest -&gt; English Channel" in archive.page("turn-1")


def test_a_contests_answer_can_be_rerun_after_the_end(club):
    start_contest(club, "contest", RANKING | {"winners": 1})
    club.reply("Ann", "Titan, Dune, Midway")
    club.reply("Bob", "Dune, Titan, Midway")
    club.tick(club.deadline)
    club.reply(GM, "Titan, Dune, Midway\nREADY")
    assert club.show()["winners"] == ["ANN"]

    club.reply(GM, "RERUN\nGM: Dune, Titan, Midway")

    assert club.show()["winners"] == ["BOB"] and "has rerun" in club.last("Ann")


def test_bots_order_afresh(club):
    club.start('bots = true\nbot_level = "easy"', players=["France"])
    club.reply("France", "A Par - Bur")
    club.tick(club.deadline)
    club.reply(GM, "RERUN\nEngland: F Lon - Wal, F Edi - Cly, A Lvp H")
    assert {order[:5] for order in club.orders("England")} == {"F WAL", "F CLY", "A LVP"}


def test_a_game_that_reached_its_last_year_stays_over(club):
    club.start("last_year = 1901").play()
    club.play()
    assert "Done" in club.reply(GM, "RERUN\nFrance: A Par - Bur")
    assert club.show()["status"] == "over" and "A BUR" in units(club, "France")
