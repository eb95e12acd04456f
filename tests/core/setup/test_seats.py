import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.core.setup.forming import _weights, assign
from pbmserver.dice import seeded
from tests.helpers.server import GM, POWERS, address

SENDER = 'identity = "sender"'


def join(club, who, text="JOIN heron"):
    return club.reply(who, "CONFIRM", club.write(who, text))


def seat_of(club, who):
    return club.last(who, "You are").subject.split("You are ")[1].rpartition(",")[0]


def test_sign_up_needs_confirming_and_the_last_one_starts_the_game(club):
    club.start(players=POWERS[:5])
    club.write("mallory", "JOIN heron")
    assert "when 1 more has joined" in join(club, "ann", "SIGNON ?heron plover\nSET PREFERENCE TR")
    join(club, "bob", "join")

    assert (seat_of(club, "ann"), seat_of(club, "bob")) == ("Turkey", "Russia")
    club.write("other@example.net", "SIGNON Theron plover\nA Con-Bul")
    assert club.orders("Turkey") == ["A CON - BUL"]
    assert "no free seat" in join(club, "carl")


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("SET PREFERENCE E[FG]RTAI", "England; France or Germany; Russia; Turkey; Austria; Italy"),
        ("prefer France, [Italy, Turkey]", "France; Italy or Turkey"),
        ("SET PREFERENCE FRA", "France; Russia; Austria"),
        ("SET PREFERENCE *", "any power"),
        ("PREFER Spain", "no power in this game"),
    ],
)
def test_preference_lists(club, text, understood):
    club.start(SENDER, players=())

    assert understood in club.write("ann", f"JOIN heron\n{text}")


@settings(max_examples=25)
@given(
    st.lists(
        st.permutations(POWERS[:5]).flatmap(lambda p: st.integers(0, 5).map(lambda n: p[:n])),
        min_size=1,
        max_size=5,
    )
)
def test_the_assignment_is_the_best_overall(lists):
    seats = POWERS[:5]
    preferences = [[[seat] for seat in wishes] for wishes in lists]
    weights = [_weights(preference, seats) for preference in preferences]
    given_out = [group[0] for group in assign(preferences, [(seat,) for seat in seats], seeded("test", ""))]

    def total(choice):
        return sum(weight[seat] for weight, seat in zip(weights, choice, strict=True))

    assert len(set(given_out)) == len(lists)
    assert total(given_out) == max(map(total, itertools.permutations(seats, len(lists))))


def test_tied_ranks_share_their_weight():
    assert _weights([["a"], ["b", "c"]], "abcde") == {"a": 5, "b": 3.5, "c": 3.5, "d": 1.5, "e": 1.5}


def test_in_the_five_player_game_nobody_waits_for_italy_or_germany(club):
    five = [power for power in POWERS if power not in ("Italy", "Germany")]
    club.start("player_count = 5", players=five).play(but=["Italy", "Germany"])
    for power in five:
        club.reply(power, "draw")

    assert club.results() == ["S1901M"]
    assert club.show()["winners"] == [power.upper() for power in five]


def test_one_letter_orders_several_powers(club):
    club.start("player_count = 2", players={"England": "ann@example.org", "Turkey": "bob@example.org"})
    receipt = club.reply("ann", "F Lon-Nth\nFrance: A Par-Bur\nRussia:\nA War-Gal\nA Mun-Ruh")

    assert seat_of(club, "ann") == "England, France and Russia"
    assert club.show()["orders"] == {
        "ENGLAND": ["F LON - NTH"],
        "FRANCE": ["A PAR - BUR"],
        "RUSSIA": ["A WAR - GAL"],
    }
    assert "Not taken (1)" in receipt


def test_bots_fill_a_practice_game(club):
    club.start('bots = true\nbot_level = "easy"\nearly = true', players=["France"])
    club.reply("France", "All units hold")
    club.tick("+30m")

    assert club.results("France") == ["S1901M"]
    assert "No Order Processed" not in club.last("France")


def test_the_gm_can_start_with_empty_seats_and_fill_them(club):
    club.start(players=POWERS[:6]).reply(GM, "FORCE BEGIN")
    club.reply(GM, "REPLACE Turkey WITH zoe@example.org")
    club.reply("zoe", "A Con-Bul")

    assert club.orders("Turkey") == ["A CON - BUL"]


def test_an_observer_gets_results_until_leaving(club):
    join(club.start(), "olga", "OBSERVE heron")
    club.play()
    assert "only a player" in club.reply("olga", "DRAW")
    club.reply("olga", "unsubscribe")
    club.play()

    assert club.results("olga") == ["S1901M"]


def test_create_by_mail_where_the_config_allows_it(club):
    club.configure(server='creators = ["*@example.org"]')
    assert "does not let your address" in club.write("zoe@example.net", "CREATE crane")
    welcome = join(
        club, "ann", "CREATE ?crane plover standard gunboat\nSET PLAYERS 2\nSET MOVE NEXT 71\nBECOME MASTER"
    )
    assert "you are its GM" in welcome
    assert "is taken" in club.write("bob", "CREATE crane")
    join(club, "bob", "JOIN crane")
    join(club, "carl", "SIGNON ? secret")

    assert club.show("crane")["deadline"].startswith("2031-03-03")
    assert "anonymous" in club.last("bob", "You are") and "carl@" not in club.last("bob", "You are")


def missing_france(club, settings):
    club.start(f'standbys = ["sam@example.org", "sue@example.org"]\n{settings}').play()
    club.play(but=["France"])
    club.tick("+24h")
    return club


def test_only_the_standby_who_was_called_may_take_over(club):
    missing_france(club, 'missed = "standby"')
    old = club.last("France")
    assert "SIGNON line was not accepted" in club.write("zoe", "SIGNON Fheron anything\nA Par-Bur")
    assert "only to the standby who was called" in club.write("sue", "TAKEOVER Fheron pw")
    club.reply("sam", "SIGNON Fheron plover")

    assert "Army Paris" in club.last("sam", "You now play France")
    assert club.show()["deadline"] == "2031-03-23T18:00:00+00:00"
    club.reply("France", "A Par-Pic", old)
    club.reply("sam", "A Par-Bur")
    assert club.orders("France") == ["A PAR - BUR"]
    assert club.results() == ["S1901M"]


def test_standbys_are_tried_in_turn_and_then_the_units_hold(club):
    missing_france(club, 'missed = "standby"').reply("sam", "decline")
    assert club.mails_to("sue", "Will you take over France")

    club.tick("+48h")
    assert club.results() == ["S1901M", "F1901M"]
    assert club.mails_to(GM, "No standby is left")


def test_a_standby_hears_that_the_game_has_ended(club):
    missing_france(club, 'missed = "standby"').reply(GM, "END GAME")

    assert "unless the present player returns" in club.last("sam", "Will you take over")
    assert "The game is over" in club.last("sam", "no longer needs a standby")


def test_the_offer_of_an_empty_seat_awaits_nobodys_return(club):
    club.start('standbys = ["sam@example.org"]').reply(GM, "EJECT France")

    assert "returns" not in club.last("sam", "Will you take over")


def test_a_player_who_returns_in_time_keeps_the_seat(club):
    missing_france(club, 'missed = "standby"').reply("France", "A Par H")

    assert club.results() == ["S1901M", "F1901M"]
    assert club.mails_to("sam", "no longer needs a standby")
    assert "only to the standby who was called" in club.write("sam", "TAKEOVER")


def test_a_dropout_blocks_neither_deadlines_nor_votes(club):
    missing_france(club, "")
    club.play(but=["France"])
    club.tick("+24h")
    assert club.mails_to("sam", "Will you take over France")
    club.play(but=["France"])
    assert len(club.results()) == 4

    for power in set(POWERS) - {"France"}:
        club.reply(power, "SET DRAW")
    club.tick("+48h")  # The last offer to a standby lapses.
    assert club.show()["status"] == "over"


def test_resigning_counts_only_as_the_last_command_and_calls_a_standby(club):
    club.start('standbys = "sam@example.org"')
    assert "only as the last command" in club.reply("France", "RESIGN\nSTATUS")
    club.reply("France", "I will never\nresign.")
    assert not club.mails_to("sam")

    club.reply("France", "Sorry, all.\n\nresign")
    assert club.mails_to("Italy", "France has resigned") and club.mails_to("sam", "take over")


def test_a_change_of_player_in_the_config_changes_the_key(club):
    old = club.start().last("France")
    club.edit(address("France"), "zoe@example.org")
    club.tick()
    club.write("zoe", "A Par-Bur", to=old.reply_to)
    club.reply("zoe", "A Mar-Spa")

    assert club.orders("France") == ["A MAR - SPA"]
    assert "no longer play France" in club.last("France")


def test_one_persons_seats_drop_out_together(club):
    players = {"england": "ann@example.org", "austria": "dan@example.org"}
    club.start('player_count = 2\nsilent_start = true\ngrace = "0h"', players=players)
    club.reply("dan", "A Bud H")

    for expected in ([], [], ["Austria, Germany and Turkey"]):
        club.reply("ann", "All units hold")
        club.tick(club.deadline)
        drops = [mail for mail in club.mails_to("gm") if "civil disorder" in mail.subject]
        assert len(drops) == len(expected) and all(expected[0] in mail for mail in drops)
