import json

import pytest
from click.testing import CliRunner

from pbmserver.cli import main
from tests.games.contests.sample_games import (
    BASEBALL,
    ENTRY_OF_1986,
    RANKING,
    STANDINGS_OF_1986,
    start_contest,
)


def enter(club, who, text, name=None):
    """Write as a stranger, and confirm."""
    sender = {"From": f"{name} <{who}@example.org>"} if name else {}
    query = club.write(who, text, subject="heron", **sender)
    assert "Please confirm" in query.subject
    return club.reply(who, "CONFIRM", query)


def everything_public(club):
    club.cli("publish")
    pages = [path.read_text() for path in (club.folder / "site").rglob("*.html")]
    assert pages
    return " ".join([*pages, club.cli("export", "heron").output])


def test_the_winning_entry_of_1986_scores_forty(club):
    start_contest(club, "pool", BASEBALL)
    club.reply("Ann", ENTRY_OF_1986)
    club.reply("Bob", "Braves, Dodgers, Padres, Giants, Reds, Astros")
    club.tick(club.deadline)

    club.reply("gm", f"{STANDINGS_OF_1986}\nREADY")

    results = club.last("Ann", "Final Results")
    assert "1* Ann 40 14 + 6 + 10 + 12 - 2 = 40" in results
    assert "Angels (1), A's (3.5), Royals (3.5), White Sox (5)" in results
    assert "14 + 6 + 10 + 12 - 2 = 40" in results.message.get_body(("html",)).get_content()
    assert club.show()["winners"] == ["ANN"]


def test_the_opening_mail_speaks_of_a_contest(club):
    start_contest(club, "contest", RANKING)
    mail = club.last("Ann")

    assert mail.subject.endswith("The entry round is open") and "Your entry, to copy and edit" in mail
    assert "days for entries" not in mail and "The best entries win, 10 at most" in mail
    assert "You are Ann" not in mail.message.get_body(("html",)).get_content()


def test_entries_are_sealed_until_the_deadline(club):
    start_contest(club, "contest", RANKING | {"tiebreak": "How many votes?"})
    club.reply("Ann", "Titan, Dune, Midway\nTie-break: 77123")
    club.reply("Ann", "Tie-break: 77456219")
    club.reply("Bob", "STATUS\nLIST\nHISTORY\nSUMMARY\nPREVIEW\nLETTERS Ann\nWHAT IF Dune, Titan, Midway")

    others = " ".join(mail.raw.decode() for mail in club.mails if mail.to != "ann@example.org")
    assert "77456219" not in others + everything_public(club)

    club.tick(club.deadline)
    assert "Ann Ranking: Titan, Dune, Midway Tie-break: 77456219" in club.last("Bob")
    assert "77456219" in everything_public(club)


def test_a_late_entry_changes_nothing(club):
    start_contest(club, "contest", RANKING)
    club.reply("Ann", "Titan, Dune, Midway")
    club.tick(club.deadline)

    assert "Entries have closed" in club.reply("Ann", "Dune, Midway, Titan")
    assert "Please confirm" not in club.write("zoe", "Dune, Midway, Titan", subject="heron").subject
    club.reply("gm", "Dune, Midway, Titan\nREADY")
    assert "1* Ann 4" in club.last("Ann", "Final Results")


def test_strangers_enter_an_open_contest_by_mail(club):
    start_contest(club, "contest", RANKING | {"winners": 1}, players=())

    assert "under the name Zoe Park" in enter(club, "zoe", "1. Dune\n2. Midway\n3. Titan", "Zoe Park")
    assert "Missing: Titan" in enter(club, "yan", "Midway, Dune")
    club.reply("yan", "Midway, Dune, Titan")
    club.write("unconfirmed", "Dune, Midway, Titan", subject="heron")
    club.tick(club.deadline)
    club.reply("gm", "Dune, Midway, Titan\nREADY")

    results = club.last("yan", "Final Results")
    assert "1* Zoe Park 0 2 Entrant 2 2 * wins" in results
    assert "zoe@" not in results.raw.decode() + everything_public(club)


def test_an_entrants_replace_and_withdraw_are_no_commands(club):
    categories = {"MVP": ["Clemens", "Mattingly", "Rice", "Puckett"], "Rookies": ["Canseco", "Joyner"]}
    start_contest(club, "ballot", {"categories": categories})
    club.reply("ann", "MVP: Rice, Clemens, Puckett\nRookies: Joyner, Canseco")
    club.reply("ann", "Replace Clemens with Mattingly")
    club.reply("ann", "Withdraw my rookie votes")

    assert club.show()["orders"] == {"ANN": ["MVP: Rice; Mattingly; Puckett", "Rookies: skip"]}


def test_last_years_table_replaces_an_entry_only_after_yes(club):
    start_contest(club, "contest", RANKING)
    club.reply("ann", "Dune, Midway, Titan")
    club.reply("ann", "Last year it went Titan, Dune, Midway.")
    assert club.show()["orders"] == {"ANN": ["Ranking: Dune; Midway; Titan"]}

    club.reply("ann", "Yes please")
    assert club.show()["orders"] == {"ANN": ["Ranking: Titan; Dune; Midway"]}


def test_joining_first_brings_the_list_to_rank(club):
    start_contest(club, "contest", RANKING, players=())
    enter(club, "zoe", "JOIN heron")

    assert "Dune Midway Titan Put them in order" in club.last("zoe", "Welcome")


def test_resigning_and_entering_again_gives_no_second_entry(club):
    start_contest(club, "contest", RANKING, players=())
    enter(club, "zoe", "Dune, Midway, Titan", "Zoe")
    club.reply("zoe", "RESIGN")
    enter(club, "zoe", "Titan, Midway, Dune", "Zoe")

    assert club.show()["orders"] == {"ZOE": ["Ranking: Titan; Midway; Dune"]}


def test_a_closed_contest_takes_no_stranger(club):
    start_contest(club, "contest", RANKING)

    assert "Please confirm" not in club.write("zoe", "Dune, Midway, Titan", subject="heron").subject
    assert club.show()["orders"] == {}


def test_a_contest_that_nobody_enters_ends(club):
    start_contest(club, "contest", RANKING, players=()).tick(club.deadline)

    assert "Nobody entered" in club.last("gm")
    assert club.show()["status"] == "over"


def test_a_title_that_looks_like_a_command_is_a_title(club):
    start_contest(club, "contest", {"titles": ["Clear", "Draw Poker", "Press Gang", "Help"]})
    club.reply("Ann", "Press Gang\nHelp\nDraw Poker\nClear")

    assert club.orders("Ann") == ["Ranking: Press Gang; Help; Draw Poker; Clear"]
    assert "Press Gang" in club.reply("Ann", "STATUS")


def test_half_an_answer_names_no_winner(club):
    start_contest(club, "pool", BASEBALL).reply("Ann", ENTRY_OF_1986)
    club.tick(club.deadline)
    club.reply("gm", STANDINGS_OF_1986.partition("\n")[2] + "READY")
    assert "The judging round is waiting for the GM" in club.tick(club.deadline)[-1].subject

    club.reply("gm", "PROCESS")
    assert "nothing has been scored" in club.last("Ann")
    club.reply("gm", f"{STANDINGS_OF_1986}READY", club.last("gm", "Results"))
    assert club.show()["winners"] == ["ANN"]


def test_wrong_standings_are_mended_by_rolling_back(club):
    start_contest(club, "contest", RANKING | {"winners": 1})
    club.reply("Ann", "Dune, Midway, Titan")
    club.reply("Bob", "Titan, Midway, Dune")
    club.tick(club.deadline)
    club.reply("gm", "Dune, Midway, Titan\nREADY")

    club.reply("gm", "ROLLBACK")
    club.reply("gm", "Titan, Dune, Midway\nREADY")

    assert club.show()["winners"] == ["BOB"]


def test_the_judge_of_captions_sees_no_names(club):
    start_contest(club, "contest", {"prompt": "Caption the cover.", "winners": 1})
    club.reply("Ann", "Draw me like one of your <b>French</b> hens")
    club.reply("Bob", "Entry: Are we there yet?\n\nYours,\nBob")
    assert "hens" not in club.reply("gm", "STATUS")

    club.tick(club.deadline)
    papers = club.last("gm")
    assert "101. Are we there yet? 102. Draw me like" in papers
    assert "Ann" not in papers.text
    assert "Bob" not in json.dumps(club.show())
    assert "Ann" not in club.reply("gm", "102, 101")

    club.reply("gm", "READY")
    results = club.last("Bob", "Final Results")
    assert "1. Ann (wins): Draw me like" in results
    assert "&lt;b&gt;French" in results.message.get_body(("html",)).get_content()
    assert "<b>French" not in everything_public(club).partition('{\n "format"')[0]


def test_seven_firsts_and_two_seconds_print_as_41_7(club):
    voters = ["Ann", "Bob", "Cyd", "Dee", "Eli", "Flo", "Gus", "Hal", "Ivy"]
    options = {"categories": {"MVP": ["Clemens", "Mattingly", "Rice"]}, "own": {"ann": ["Clemens"]}}
    start_contest(club, "ballot", options, voters)
    assert "nobody may put their own first" in club.reply("Ann", "Clemens, Rice, Mattingly")
    for voter in voters:
        club.reply(
            voter, "Mattingly, Clemens, Rice" if voter in ("Ann", "Bob") else "Clemens, Rice, Mattingly"
        )

    club.tick(club.deadline)

    assert "1. Clemens 41 (7) 2. Rice 23 3. Mattingly 17 (2)" in club.last("Ivy")
    assert "Mattingly; Clemens" not in everything_public(club)


@pytest.mark.parametrize(
    ("rules", "said"), [("contest", "* wins."), ("pool", "* wins."), ("ballot", "5, 3 and 1")]
)
def test_the_demo_plays_to_the_end(tmp_path, rules, said):
    result = CliRunner().invoke(
        main, ["demo", "--rules", rules, "--out", str(tmp_path)], catch_exceptions=False
    )

    assert said in result.output.partition("The last mail")[2]
    assert "Thank you for playing" in result.output


def test_the_first_entrant_cannot_vote_for_all_who_follow(club):
    start_contest(club, "contest", RANKING, players=())
    enter(club, "zoe", "Dune, Midway, Titan")
    deadline = club.deadline

    assert "no votes" in club.reply("zoe", "VOTE EXTEND 7d\nVOTE PAUSE\nDRAW")
    assert club.deadline == deadline and club.show()["status"] == "running"


def test_a_strangers_entry_keeps_a_title_that_looks_like_a_command(club):
    start_contest(club, "contest", {"titles": ["Dune", "Clear", "Summary"]}, players=())
    enter(club, "zoe", "Summary\nClear\nDune", "Zoe")

    assert club.show()["orders"] == {"ZOE": ["Ranking: Summary; Clear; Dune"]}


def test_a_receipt_speaks_of_an_entry_and_not_of_orders(club):
    start_contest(club, "contest", {"questions": ["Capital of Italy?", "Did Napoleon win at Waterloo?"]})

    receipt = club.reply("Ann", "Rome, no")

    assert "Entry on file for Ann, the entry round: 1: Rome 2: no" in receipt
    assert "The deadline for the entry round is" in receipt
