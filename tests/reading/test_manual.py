"""The shared reader, through the small game in the manual: what a third party's ruleset gets."""

import pytest

from pbmserver.ruleset import Edit
from tests.helpers.manual import blocks


@pytest.fixture(scope="module")
def read_bid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bids")
    (folder / "words.toml").write_text(blocks("toml words", "reading")[0])
    (folder / "bids.lark").write_text(blocks("lark bids", "reading")[0])
    names = {"folder": folder}
    exec(blocks("python reader", "reading")[0], names)
    return names["read_bid"]


@pytest.mark.parametrize(
    "text",
    [
        "Hi Sam, I'll bid three coins please",
        "Dear GM,\n\nMy orders:\nBid 3\n\nBest wishes,\nJo Smith",
        "Bid 2. No wait, bid 3.",
        "Bid 2\nScratch that.\nBid 3",
        "Replace bid 2 with bid 3",
        "Bid 3, not bid 2",
        "Could you please bid 3 for me?",
    ],
)
def test_courtesies_headings_and_corrections_leave_nothing_in_doubt(read_bid, text):
    reading = read_bid(text)

    assert (reading.orders, reading.unread, reading.queried, reading.problems) == (("bid 3",), (), (), ())


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("Bid 3. Lovely weather.", "Lovely weather."),
        ("Nobody has written, not even Jo\n\nBid 3", "Nobody has written, not even Jo"),
        ("Bid 3\n\nNo, I don't think that would work.", "No, I don't think that would work."),
        ("Bid 3 (for luck)", "Bid 3 (for luck)"),
        ("Bid 3\n\nHere are my orders", "Here are my orders"),
        ("Bid 3\nВсё отменяю", "Всё отменяю"),
    ],
)
def test_talk_beside_a_plain_order_is_unread_and_the_order_is_filed(read_bid, text, unread):
    reading = read_bid(text)

    assert (reading.orders, reading.unread, reading.problems) == (("bid 3",), (unread,), ())


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Should I bid 3?", "question"),
        ("Bid 3 if Jo agrees", "condition"),
        ("Provided Jo agrees:\n\nBid 3", "condition"),
        ("Jo wants me to play this.\nBid 3", "somebody else"),
        ("Don't bid 3", "do not want"),
        ("Last year I played\nBid 3", "another turn"),
        ("Bid 3\n\nScratch that, I need to think.", "take it back"),
        ("Bid 3\nActually I've changed my mind.", "take it back"),
        ("Good luck with bid 3", "do not understand"),
    ],
)
def test_an_order_in_doubt_is_queried_and_leaves_the_file_alone(read_bid, text, why):
    reading = read_bid(text, ["bid 1"])

    assert (reading.orders, reading.queried, reading.edits) == (("bid 1",), ("bid 3",), ())
    assert [why in problem.reason for problem in reading.problems] == [True]


def test_a_choice_is_a_problem_that_yes_cannot_settle(read_bid):
    reading = read_bid("Bid 2 or bid 3")

    assert (reading.orders, reading.queried) == ((), ())
    assert reading.problems[0].readings == ("bid 2", "bid 3")


def test_a_cancel_is_an_edit_even_with_nothing_on_file(read_bid):
    assert read_bid("Cancel all my orders").edits == (Edit("bid"),)
    assert read_bid("Should I cancel all my orders?", ["bid 1"]).orders == ("bid 1",)
