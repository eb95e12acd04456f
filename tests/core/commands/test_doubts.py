"""Unread talk, queried orders, UNDO and YES, and a held letter's place among later ones."""

from dataclasses import replace

import pytest
import tomli_w

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.games.diplomacy.rules import Diplomacy
from tests.example.bidding import Bidding
from tests.helpers.server import GM, POWERS, letter

TALK = "The weather here is dreadful."
ASKED = "Should I play A Par - Bur?"
BUR, PIC, SPA = "A PAR - BUR", "A PAR - PIC", "A MAR - SPA"
TEAM = 'teams = { france = ["bob@example.org", "cy@example.org"] }'


@pytest.fixture
def team(club):
    club.start(TEAM).reply("France", "ASSIGN Paris, Brest TO bob\nASSIGN Marseilles TO cy")
    return club


def test_talk_is_quoted_with_secrets_blanked_and_undo_is_offered(club):
    text = f"A Par - Bur\n\n{TALK}\n\nI told nobody about <plover>.\nSET PASSWORD plover"
    receipt = club.start().reply("France", text)
    html = receipt.message.get_body(("html",)).get_content()

    assert receipt.text.index(TALK) < receipt.text.index("reply UNDO") < receipt.text.index("Orders on file")
    assert TALK in html and "UNDO" in html and "&lt;********&gt;" in html and "Not taken" not in receipt
    assert club.show()["doubts"] == {"FRANCE": [TALK, "I told nobody about <********>."]}
    assert club.orders("France") == [BUR]


def test_the_quote_is_bounded(club):
    receipt = club.start().reply("France", "\n".join(f"Weather report number {n}." for n in range(60)))

    assert len(club.show()["doubts"]["FRANCE"]) == 20 and "number 30" not in receipt and "more" in receipt


def test_the_writers_own_name_is_a_courtesy(club):
    club.start().send(
        letter("Odile Varenne <france@example.org>", "A Par H\n\nOdile", club.last("France").reply_to)
    )

    assert club.show()["doubts"] == {} and "not read" not in club.last("France")


@pytest.mark.parametrize("who", [GM, "olga"])
def test_talk_from_somebody_with_no_seat_is_quoted_too(club, who):
    receipt = club.start('observers = "olga@example.org"').reply(who, f"STATUS\n{TALK}\nThanks")

    assert TALK in receipt and "Thanks" not in receipt and "UNDO" not in receipt


def test_undo_as_people_say_it(club):
    club.start().reply("France", "A Par - Bur")
    for words in (
        "UNDO",
        "undo that",
        "Hi,\n\nPlease undo my last letter.\n\nThanks",
        "Oops! Could you undo it?",
    ):
        club.reply("France", "A Par - Pic\nA Mar - Spa")
        club.reply("France", words)
        assert club.orders("France") == [BUR], words


def test_yes_as_people_say_it(club):
    club.start()
    for words in ("YES", "Yes please", "Hi,\nyes, thanks!", "Yes, that is what I meant.\n\nThanks"):
        receipt = club.reply("France", ASKED)
        assert club.orders("France") == [] and "reply YES to file it: A Paris - Burgundy" in receipt
        club.reply("France", words)
        assert club.orders("France") == [BUR] and club.show()["doubts"] == {}, words
        club.reply("France", "UNDO")


@pytest.mark.parametrize("words", ["Yes, but make it Picardy", "Yes.\nBut make it Picardy.", "Yes?"])
def test_a_qualified_yes_files_nothing_and_ends_the_offer(club, words):
    club.start().reply("France", ASKED)
    club.reply("France", words)
    assert club.show()["doubts"]

    club.reply("France", "YES")
    assert club.orders("France") == []


def test_new_orders_may_follow_and_are_undone_with_their_whole_letter(club):
    club.start().reply("France", "A Par - Bur")
    club.reply("France", "Undo that. A Mar - Spa")
    assert club.orders("France") == [SPA]

    club.reply("France", "UNDO")
    assert club.orders("France") == [BUR]
    assert "undone already" in club.reply("France", "UNDO") and club.orders("France") == [BUR]


def test_undo_that_below_an_order_is_not_about_an_earlier_letter(club):
    club.start().reply("France", "A Par - Bur")
    club.reply("France", "A Mar - Spa\nundo that")

    assert BUR in club.orders("France")


@pytest.mark.parametrize("word", ["UNDO", "YES"])
def test_an_answer_to_an_older_receipt_is_refused(club, word):
    older = club.start().reply("France", f"F Bre H\n\n{TALK}")
    club.reply("France", f"A Mar - Spa\n\n{ASKED}")
    refusal = club.reply("France", word, older)
    club.reply("France", word, refusal)

    assert "another letter in mind" in refusal
    assert club.orders("France") == [SPA, "F BRE H"] and club.show()["doubts"]


@pytest.mark.parametrize("between", ["DRAW", ASKED, "PRESS TO Italy\nHello."])
def test_undo_does_not_reach_past_the_letter_that_it_answers(club, between):
    club.start().reply("France", "A Mar - Spa")
    club.reply("France", between)
    club.reply("France", "Undo that")

    assert club.orders("France") == [SPA]


def test_undo_belongs_to_a_phase_and_needs_proof(club):
    old = club.start().reply("France", "A Par H")
    club.play()
    club.reply("France", "A Par - Bur")
    club.reply("France", "UNDO", old)
    query = club.write("France", "UNDO")
    assert club.orders("France") == [BUR]

    club.reply("France", "CONFIRM", query)
    assert club.orders("France") == []


def test_a_held_undo_does_not_act_on_a_letter_sent_after_it(club):
    club.start().reply("France", "A Par - Bur")
    query = club.write("France", "UNDO")
    club.reply("France", "A Mar - Spa")
    club.reply("France", "CONFIRM", query)

    assert club.orders("France") == [SPA, BUR]


def test_yes_to_press_is_press_and_yes_to_a_query_is_told_to_confirm(club):
    club.start().reply("Italy", "PRESS TO France\nPeace?")
    press = club.last("France")
    club.reply("France", ASKED)
    club.reply("France", "YES", press)
    receipt = club.reply("France", "YES", club.write("France", "A Mar - Spa"))

    assert "YES" in club.last("Italy") and "the word CONFIRM" in receipt and club.orders("France") == []


@pytest.mark.parametrize("settled_by", ["YES", "STATUS", None])
def test_a_doubt_keeps_the_phase_from_running_early_but_not_at_its_deadline(club, settled_by):
    club.start("early = true")
    for power in POWERS:
        club.reply(power, "All units hold" + (f"\n\n{TALK}" if power == "France" else ""))
    club.tick("+1d")
    assert club.results() == []

    if settled_by:
        club.reply("France", settled_by)
    club.tick("+1d" if settled_by else club.deadline)
    assert club.results() == ["S1901M"]


@pytest.mark.parametrize(
    ("later", "left"),
    [("Cancel A Par", [SPA]), ("Cancel all my orders", []), ("A Par - Pic", [SPA, PIC])],
)
def test_a_confirmed_letter_cannot_undo_a_later_one(club, later, left):
    query = club.start().write("France", "A Par - Bur\nA Mar - Spa")
    club.reply("France", later)

    assert "the later letter stands" in club.reply("France", "CONFIRM", query)
    assert club.orders("France") == left


def test_an_undone_cancel_no_longer_counts_against_a_held_letter(club):
    query = club.start().write("France", "A Par - Bur")
    club.reply("France", "Cancel all my orders")
    club.reply("France", "UNDO")
    club.reply("France", "CONFIRM", query)

    assert club.orders("France") == [BUR]


def test_a_subordinates_cancel_and_undo_leave_the_teams_orders_alone(team):
    query = team.write("cy", "A Mar - Spa")
    team.reply("bob", "Cancel all my orders\nA Par - Bur")
    team.reply("bob", "A Par - Pic")
    team.reply("cy", "CONFIRM", query)
    team.reply("France", "F Bre H")
    team.reply("bob", "UNDO")

    assert team.orders("France") == [SPA, BUR, "F BRE H"]


def test_undoing_an_override_gives_the_piece_back(team):
    team.reply("bob", "A Par - Bur")
    team.reply("France", "A Par H")
    team.reply("France", "UNDO")
    assert team.orders("France") == [BUR]

    team.reply("bob", "A Par - Pic")
    assert team.orders("France") == [PIC]


def test_the_gm_and_the_player_undo_only_their_own_letters(club):
    club.start().reply("France", "A Par - Bur")
    club.reply(GM, "BECOME France\nA Par - Pic")
    assert "not yours" in club.reply("France", "UNDO")

    club.reply(GM, "BECOME France\nUNDO")
    assert club.orders("France") == [BUR]


def test_undo_brings_back_no_order_that_a_correction_made_illegal(club):
    club.start().reply("France", "A Par - Bur\nA Mar - Spa")
    club.reply("France", "A Par - Pic\nA Mar - Pie")
    club.reply(GM, "CORRECT remove A Par")
    club.reply("France", "UNDO")

    assert club.orders("France") == [SPA]


def start_sample(club, name):
    """Start a ruleset's sample game, in which Ann has the first seat."""
    rules = rulesets.find(name)
    seats = [seat.name for seat in set_up(rules, rules.sample(), str).seats]
    players = {
        seat: f"{'ann' if seat == seats[0] else f'p{at}'}@example.org" for at, seat in enumerate(seats)
    }
    club.configure(
        tomli_w.dumps({"games": {"heron": {"rules": name, "gm": GM, **rules.sample(), "players": players}}})
    )
    club.tick()
    return seats[0]


def test_in_a_game_of_free_text_yes_is_text_and_a_reply_to_press_passes(club):
    seat = start_sample(club, "referee")
    club.reply("ann", "Yes")
    club.reply(GM, f"PRESS TO {seat}\nAll well?")

    assert "went to the GM" in club.reply("ann", "All is well here.", club.last("ann"))
    assert list(club.show()["orders"].values()) == [["Yes"]]


def test_ready_is_refused_beside_unread_talk_and_taken_by_itself(club, monkeypatch):
    phase = Diplomacy.phase
    monkeypatch.setattr(Diplomacy, "phase", lambda *arguments: replace(phase(*arguments), runs="ready"))
    club.start()

    assert "has not been ended" in club.reply("France", f"{TALK}\n\nREADY")
    assert "has not been ended" not in club.reply("France", "READY") and club.show()["doubts"] == {}


def test_undo_works_for_a_ruleset_that_gives_no_edits(club, monkeypatch):
    monkeypatch.setattr(Diplomacy, "read", lambda self, view, *rest: Bidding().read({"coins": 9}, *rest))
    club.start().reply("France", "bid 3")
    query = club.write("France", "bid 4")
    club.reply("France", "bid 5")
    club.reply("France", "Undo that")
    assert club.orders("France") == ["bid 3"]

    club.reply("France", "CONFIRM", query)
    assert club.orders("France") == ["bid 4"]


def test_undo_may_give_a_reason(club):
    club.start().reply("France", "A Par - Bur")
    for words in (
        "UNDO - sorry, wrong game",
        "UNDO please, wrong game",
        "Please undo that, I sent it by mistake.",
        "Argh, no. Ignore my last email please.",
        "Wrong game, undo that",
        "Undo that because I didn't mean to send it",
    ):
        club.reply("France", "A Par - Pic")
        club.reply("France", words)
        assert club.orders("France") == [BUR], words


def test_an_undo_with_a_limit_says_that_nothing_was_undone(club):
    club.start().reply("France", "A Par - Bur\nA Mar - Spa")
    for words in (
        "UNDO, Burgundy was silly",
        "UNDO, if Germany has written",
        "UNDO - no, don't",
        "Germany said, undo that",
        "Don't ignore my last email",
    ):
        assert "NOTHING WAS UNDONE" in club.reply("France", words), words
        assert club.orders("France") == [SPA, BUR], words

    club.reply("France", "UNDO")
    assert club.orders("France") == []


@pytest.mark.parametrize(("words", "filed"), [("No thanks", []), ("OK\nA Mar - Spa", [SPA]), ("Thanks", [])])
def test_ok_and_no_answer_a_query(club, words, filed):
    club.start().reply("France", ASKED)
    receipt = club.reply("France", words)

    assert club.orders("France") == filed and ("are not filed" in receipt) == (words == "No thanks")
    assert "running early" not in club.reply(GM, "STATUS")


def test_ok_clears_talk_but_files_no_queried_order(club):
    club.start().reply("France", ASKED)
    assert "Reply YES to file them" in club.reply("France", "OK, thanks") and club.orders("France") == []
    club.reply("France", "Yes")
    assert club.orders("France") == [BUR]

    club.reply("France", f"A Mar - Spa\n\n{TALK}")
    club.reply("France", "OK")
    assert "running early" not in club.reply(GM, "STATUS")


def test_no_leaves_unread_text_in_doubt_and_the_gm_sees_whose(club):
    club.start().reply("France", f"All units hold\n\n{TALK}")
    club.reply("France", "No")
    status = club.reply(GM, "STATUS")

    assert (
        "complete, but unread" in status and status.words.count("running early") == 1 and TALK not in status
    )


def test_a_command_within_a_line_is_pointed_out(club):
    assert "line of its own" in club.start().reply(GM, "Looks right. READY")
    assert "the command READY" in club.reply("France", "A Par - Bur\n\nLooks lovely. READY")
