"""Who gets whom, in a league with namesakes and with owners whose names it does not know. Model-labelled."""

import pytest

from tests.games.league.sample_leagues import LeagueGame, problem_text

POOL = """\
Player,Position,Team
Josh Allen,QB,BUF
Patrick Mahomes,QB,KC
Jared Goff,QB,DET
Joe Burrow,QB,CIN
James Cook,RB,BUF
Isiah Pacheco,RB,KC
Breece Hall,RB,NYJ
Kenneth Walker III,RB,SEA
Dalvin Cook,RB,DAL
Mike Williams,WR,NYJ
Mike Williams,WR,TB
Amon-Ra St. Brown,WR,DET
Ja'Marr Chase,WR,CIN
Keenan Allen,WR,CHI
Travis Kelce,TE,KC
Sam LaPorta,TE,DET
Tyler Bass,K,
Harrison Butker,K,
Sam Martin,P,
Matt Araiza,P,
Sean McDermott,Coach,
Andy Reid,Coach,
""" + "".join(f"{club},{unit},\n" for club in ("Bills", "Chiefs") for unit in ("OL", "DL", "DB"))
QUARTERBACKS = "Trade with Bisons: I give Joe Burrow, and get Jared Goff"
RECEIVERS = "Trade with Bisons: I give Mike Williams NYJ, and get Keenan Allen"


def undrafted():
    return LeagueGame({"draft_pool": "pool.csv", "roster": 14}, ("Aces", "Bisons"), {"pool.csv": POOL})


@pytest.fixture(scope="module")
def league():
    return undrafted().play(
        Aces="Josh Allen, Mike Williams NYJ, Burrow, James Cook, Dalvin Cook, Hall, Kelce, St. Brown",
        Bisons="Keenan Allen, Mike Williams TB, Goff, Mahomes, Pacheco, Walker, Chase, LaPorta",
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Bob gets Mike Williams, I get Keenan Allen.", RECEIVERS),
        ("Trade agreed with the Bisons: my Williams for his Allen.", RECEIVERS),
        ("I'm sending Williams to Bob in return for Allen.", RECEIVERS),
        ("I send her Williams and get Allen", RECEIVERS),
        ("Bob is giving me his Allen for Williams.", RECEIVERS),
        ("I'm shipping my Williams off to Bob and getting Allen back.", RECEIVERS),
        ("Bisons receive: Williams\nAces receive: Allen", RECEIVERS),
        ("Bob gets Burrow and I get Goff.", QUARTERBACKS),
        ("Bob gets Burrow.\nI get Goff.", QUARTERBACKS),
        ("Bob's getting Burrow from me and I'm getting Goff from him.", QUARTERBACKS),
        ("Burrow for Goff with Bob", QUARTERBACKS),
        ("Burrow to Bob, Goff to me. Thanks!", QUARTERBACKS),
    ],
)
def test_the_wording_and_the_rosters_settle_a_trade(league, text, meant):
    reading = league.read(text, seat="Aces")

    assert (reading.orders, reading.problems, reading.unread) == ((meant,), (), ())


def test_two_owners_name_the_same_terms_by_shared_surnames(league):
    game = undrafted()
    game.state = league.state
    game.play(
        Aces="Trade agreed with the Bisons: my Williams for his Allen.",
        Bisons="I'm sending Allen to Ann in return for Mike Williams.",
    )

    assert game.state["rosters"]["Aces"][-1] == "Keenan Allen"


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Bob and I shook on it last night: he gets my Mike Williams and I get Keenan Allen.", RECEIVERS),
        *(
            (text, QUARTERBACKS)
            for text in (
                "Please put through Burrow for Goff, Bob has agreed.",
                "Bob gets Goff and I get Burrow.",
                "Ann gets Goff and Bob gets Burrow.",
                "Chase gets Burrow and I get Goff",
                "Trade Burrow for Goff with Chase",
                "Bob gets Burrow and Zorn and I get Goff",
                "Bob offers Goff for Burrow",
                "Would it be legal if Bob gets Burrow and I get Goff?",
                "Here is what Bob wanted:\nBob gets Burrow, I get Goff",
                "Bob's dream trade:\nHe gets Burrow, I get Goff.\nNever going to happen.",
                "Bob gets Burrow, I get Goff. That's his idea anyway, I haven't agreed.",
            )
        ),
    ],
)
def test_doubtful_terms_wait_for_yes(league, text, offered):
    reading = league.read(text, seat="Aces")

    assert (reading.orders, reading.queried) == ((), (offered,))


@pytest.mark.parametrize(
    "text",
    [
        "Nobody gets Burrow for Goff",
        "Bob gets Burrow, I get Goff. No.",
        "Bob does not get Burrow and I do not get Goff, whatever he says.",
        "I hear Carl gets Goff and Dave gets LaPorta.",
        "Bob offered me Goff for Burrow but I turned it down.",
        "I don't accept Bob's trade.",
    ],
)
def test_a_denied_or_reported_trade_is_not_filed(league, text):
    reading = league.read(text, seat="Aces")

    assert reading.orders == ()
    assert reading.problems or reading.unread


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("I accept Bob's trade.", "Name the players on both sides"),
        ("Yes to the trade with Bob.", "Name the players on both sides"),
        ("Burrow for Goff", 'write "Trade Smith for Jones"'),
        ("Bob gets Cook, I get Goff", "Dalvin Cook and James Cook (Aces)."),
        ("Swap Allen for Williams with Bob", "Josh Allen (Aces); Keenan Allen (Bisons)."),
        ("Ann gets Allen for Williams in a trade", "fits several players"),
    ],
)
def test_the_receipt_says_what_a_trade_lacks(league, text, said):
    reading = league.read(text, seat="Aces")

    assert reading.orders == ()
    assert said in problem_text(reading)


def test_an_acceptance_beside_the_terms_is_no_mistake(league):
    reading = league.read("Trade Burrow for Goff.\n\nI accept Bob's trade.", seat="Aces")

    assert (reading.orders, reading.problems) == ((QUARTERBACKS,), ())


@pytest.mark.parametrize("text", ["Swap Allen for Burrow", "Get Burrow in for Allen", "Burrow for my Allen"])
def test_a_shared_surname_does_not_make_a_line_up_a_trade(league, text):
    assert league.read(text, seat="Aces").taken == ("QB: Joe Burrow",)


@pytest.mark.parametrize(
    "text", ["Goff is killing me, so go with Burrow for Allen", "I face Bob's Goff, so use Burrow for Allen"]
)
def test_a_rivals_player_beside_a_change_is_no_trade(league, text):
    reading = league.read(text, seat="Aces")

    assert (*reading.taken, *reading.queried) == ("QB: Joe Burrow",)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mike Williams (Tampa Bay)", "Mike Williams TB"),
        ("Williams (WR, Jets)", "Mike Williams NYJ"),
        ("Allen (Buffalo Bills)", "Josh Allen"),
        ("Cook (DAL)", "Dalvin Cook"),
    ],
)
def test_a_real_team_in_brackets_tells_namesakes_apart(text, meant):
    reading = undrafted().read(f"Burrow\n{text}", seat="Aces")

    assert (reading.orders, reading.problems, reading.unread) == ((f"Draft: Joe Burrow; {meant}",), (), ())


def test_a_player_for_his_namesake_changes_no_line_up(league):
    reading = league.read("Allen for Allen, as agreed with Ann.", seat="Bisons")

    assert not reading.orders and (reading.problems or reading.unread)
