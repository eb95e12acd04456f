"""Owners' trades. The letters are model-labelled."""

import pytest

from tests.games.league.sample_leagues import (
    FOOTBALL,
    LISTS,
    POOL,
    STATISTICS,
    LeagueGame,
    problem_text,
    send_file,
    start_league,
)

OFFER = "Trade with Bob: I give Joe Montana, and get Dan Marino"
DOUBLE = "Trade with Bob: I give Art Monk; Joe Montana, and get Al Toon; Dan Marino"


@pytest.fixture
def league():
    return LeagueGame().play(**LISTS)


def test_two_owners_trade_without_the_commissioner(club):
    start_league(club)
    assert "if Ann has named the same players" in club.reply(
        "bob", "Ann and I agreed: I get Montana, she gets Marino."
    )
    receipt = club.reply(
        "ann", "Hi Don,\n\nI'm trading Montana to Bob for Marino. Start Elway.\n\nThanks,\nAnn"
    )
    assert OFFER in receipt and "QB: John Elway" in receipt
    assert club.show()["doubts"] == {}
    club.tick(club.deadline)

    assert "A trade: Ann sends Joe Montana to Bob for Dan Marino." in club.last("bob")
    rosters = club.show()["rosters"]
    assert (rosters["Ann"][-1], rosters["Bob"][-1]) == ("Dan Marino", "Joe Montana")

    # They may also trade while the league waits for statistics.
    club.reply("ann", "Swap Monk for Toon")
    club.reply("bob", "Send Toon to Ann for Monk")
    send_file(club, "READY", STATISTICS)
    assert club.show()["scores"][0]["Bob"] == 13
    assert "QB: Dan Marino" in club.reply("ann", "Start Marino")
    assert "Al Toon" in club.show()["rosters"]["Ann"]


def test_different_terms_make_no_trade_and_stay_private(club):
    start_league(club)
    club.reply("ann", "Trade Montana for Marino")
    club.reply("bob", "Trade Kelly for Montana")
    club.tick(club.deadline)

    assert "No trade of Joe Montana for Dan Marino. Bob did not name the same players" in club.last("ann")
    assert "for Dan Marino" not in club.last("bob").words + club.cli("export", "heron").output
    assert "no_trade" not in club.cli("export", "heron").output
    assert "Joe Montana" in club.show()["rosters"]["Ann"]


def test_a_question_waits_for_yes_and_a_trade_can_be_called_off(club):
    start_league(club)
    club.reply("ann", "Should I trade Montana for Marino?")
    assert club.orders("Ann") == []
    club.reply("ann", "Yes")
    club.reply("ann", "QB: Elway")
    assert OFFER in club.orders("Ann")

    club.reply("ann", "Withdraw my trade with Bob")
    assert OFFER not in club.orders("Ann") and "QB: John Elway" in club.orders("Ann")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *(
            (text, OFFER)
            for text in (
                "TRADE Montana FOR Marino",
                "trade marino for montana",
                "Trade accepted: Marino for Montana",
                "Montana to Bob for Marino",
                "I accept Bob's offer of Marino for Montana.",
                "I'd like to trade Joe Montana to Bob in exchange for Dan Marino, please.",
                "Bob and I have agreed on a deal: my Montana for his Marino.",
                "I give Montana. I get Marino.",
                "Bob and I have made a trade. He sends me Marino and I send him Montana.",
                "Trade with Bob:\nI give: Montana\nI get: Marino",
                "Trade Montana for\nMarino",
                "Offer Bob Montana (QB) for Marino (QB)",
                "Trade Montana for Kelly\nTrade Montana for Marino",
            )
        ),
        ("Trade Monk and Montana for Marino and Toon", DOUBLE),
        ("I am sending Joe Montana and Art Monk to Bob in return for Al Toon and Dan\nMarino.", DOUBLE),
        ("Trade with Bob\nI give:\n- Montana\n- Monk\nI get:\n- Marino\n- Toon", DOUBLE),
        (DOUBLE, DOUBLE),
        ("Trade Allen for Toon", "Trade with Bob: I give Marcus Allen, and get Al Toon"),
        ("Trade Monk for Allen", "Trade with Bob: I give Art Monk, and get Anthony Allen"),
        ("Trade my Allen for his Allen", "Trade with Bob: I give Marcus Allen, and get Anthony Allen"),
        (
            "I give Allen and Monk, and get Toon and Kelly",
            "Trade with Bob: I give Art Monk; Marcus Allen, and get Al Toon; Jim Kelly",
        ),
    ],
)
def test_terms_in_an_owners_own_words(league, text, meant):
    reading = league.read(text)

    assert (reading.orders, reading.problems, reading.unread) == ((meant,), (), ())


@pytest.mark.parametrize(
    "text",
    [
        "Trade Montana for Marino if he is fit.",
        "Trade Montana for Marino\nif he is fit.",
        "Trade Montana for Marino. But only if he is fit.",
        "Trade Montana for Marino. Just kidding!",
        "I will not trade Montana for Marino.",
        "I decline to trade Montana for Marino.",
        "Bob wants to trade Marino for Montana.",
        "Trade Montana or Elway for Marino",
        "Trade Montana and Zorn for Marino",
        "Last year I traded Montana for Marino.",
        "I'll trade you Montana for Marino",
    ],
)
def test_talk_of_a_trade_files_none(league, text):
    reading = league.read(text)

    assert reading.orders == ()
    assert reading.problems or reading.unread


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Trade Montana and Monk for Marino", "give Bob 15 players, and a roster holds 14"),
        ("Trade Rice, Allen, Largent", "Anthony Allen (Bob); Marcus Allen (Ann)"),
        ("Trade Montana for Warner", "On nobody's roster: Curt Warner"),
        ("Trade Montana for Elway", "players on both sides"),
        ("Trade Montana for Zorn", "players on both sides"),
    ],
)
def test_terms_that_cannot_be_met_are_explained(league, text, said):
    reading = league.read(text)

    assert reading.orders == ()
    assert said in problem_text(reading)


def test_a_trade_and_a_line_up_are_kept_apart(league):
    reading = league.read("Trade Montana for Marino and start Elway\nRB: Craig, Payton")

    assert {OFFER, "QB: John Elway", "RB: Roger Craig; Walter Payton"} < set(reading.orders)
    assert league.read("\n".join(reading.orders)).orders == reading.orders
    assert OFFER not in league.read("The trade is off.", reading.orders).orders
    assert "still on file" in problem_text(
        league.read("Bob backed out, so the trade is off.", reading.orders)
    )
    assert {"QB: John Elway", "Trade with Bob: I give Art Monk, and get Al Toon"} < set(
        league.read("Swap Elway for Montana. Trade Monk for Toon.").orders
    )
    assert "short at P" in " ".join(league.read("Trade Landeta for Marino").remarks)


@pytest.mark.parametrize(
    "text",
    [
        "Trade Williams for Williams",
        "Trade Mike Williams for Mike Williams",
        "Trade Williams LAC for Williams NYJ",
    ],
)
def test_players_who_are_named_with_their_teams_are_found_by_surname(text):
    pool = POOL | {"WR": ["Mike Williams LAC", "Mike Williams NYJ", *POOL["WR"]]}
    lists = {"Ann": f"Mike Williams LAC, {LISTS['Ann']}", "Bob": f"Mike Williams NYJ, {LISTS['Bob']}"}
    league = LeagueGame(FOOTBALL | {"draft_pool": pool}).play(**lists)

    assert league.read(text).orders == (
        "Trade with Bob: I give Mike Williams LAC, and get Mike Williams NYJ",
    )
