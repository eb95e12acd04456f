"""A result that changes goes into the draw, the ratings, the zine and the site."""

import json
import re

import pytest

from pbmserver.club.records import Result
from pbmserver.store import Store
from tests.helpers.club_server import CLOSE, DUEL, cup, zine
from tests.helpers.server import GM, JUDGE

FOUR = ["ann", "ben", "cal", "dee"]
ROBIN = 'format = "round_robin"'


def start(server, names, *stages, **terms):
    server.open(zine('identity = "sender"'), cup(*stages, **terms)).subscribe(names[0]).enter(names)
    server.tick(CLOSE)
    return server


def players(server, game):
    return sorted(m.address.split("@")[0] for m in server.game(game).members if m.seats)


def win(server, game, winner):
    members = {m.address.split("@")[0]: m.seats for m in server.game(game).members if m.seats}
    for who in members:
        server.post(who, game, f"CONCEDE {members[winner][0]}")
    server.tick("+1m")


def gm(server, game, text):
    server.post(GM, game, text)
    server.tick("+1m")


def rule(server, words):
    return server.ask(GM, f"RESULT {words}")


def ratings(server):
    return dict(re.findall(r"\d\. (\w+) +(\d{4})", server.ask(GM, "RATINGS").text))


def champion(server):
    return server.cup.champion and server.name(server.cup.champion)


def offered(mail, label):
    return re.search(rf"{label}[^:]*: +(RESULT .*)", mail.text)[1]


@pytest.fixture
def final(club_server):
    """The final, cup-3, has begun. Returns cup-1's winner and loser, and the other finalist."""
    start(club_server, FOUR)
    (first, second), other = players(club_server, "cup-1"), players(club_server, "cup-2")[0]
    gm(club_server, "cup-1", "PROCESS")
    win(club_server, "cup-1", first)
    win(club_server, "cup-2", other)
    return first, second, other


def test_a_rollback_and_a_new_winner_change_the_champion_and_the_zine_corrects_itself(club_server):
    start(club_server, ["ann", "ben"])
    gm(club_server, "cup-1", "PROCESS")
    win(club_server, "cup-1", "ann")
    club_server.tick("2031-04-01 12:00Z")
    assert "ann is the champion" in club_server.issue("ann", 1)

    gm(club_server, "cup-1", "ROLLBACK")
    assert "a win for ann, no longer counts" in club_server.last("ben", "cup-1 is withdrawn")
    assert champion(club_server) is None and ratings(club_server) == {}
    win(club_server, "cup-1", "ben")
    club_server.tick("2031-06-01 12:00Z")
    club_server.tick("2031-08-01 12:00Z")

    assert ratings(club_server) == {"ben": "1516", "ann": "1484"}
    second = club_server.issue("ann", 2)
    assert "cup-1: the result in number 1 no longer stands. It is now a win for ben." in second
    assert "ben beat ann" in second
    assert "number 1 named ann as champion. A result has changed since, and ben is the champion" in second
    assert "The Cup" not in club_server.issue("ann", 3) and "CORRECTIONS" not in club_server.issue("ann", 3)
    assert "ben is the champion" in club_server.page("tournament-cup")
    assert "Corrections" in club_server.page("zine-2")


def test_a_final_with_no_phase_played_waits_and_then_gets_the_new_winner(club_server, final):
    first, second, other = final
    gm(club_server, "cup-1", "ROLLBACK")
    gm(club_server, "cup-3", "RESUME")
    assert club_server.game("cup-3").status == "paused"
    assert "cup-1 has been reopened" in club_server.last(other, "This game is paused")
    win(club_server, "cup-1", second)

    told = club_server.last(GM, "the result of cup-1 has changed")
    assert f"a win for {second}. It was a win for {first}" in told and "cup-3 is void" in told
    assert list(club_server.in_play()) == ["cup-4"]
    assert players(club_server, "cup-4") == sorted([second, other])
    assert club_server.game("cup-3").ending and club_server.mails_to(first, "This game is void")
    assert (ratings(club_server)[first], ratings(club_server)[second]) == ("1484", "1516")
    club_server.page("index")
    assert "declared it void" in (club_server.folder / "www/games/cup-3/index.html").read_text("utf-8")


def test_a_void_game_that_was_never_played_gets_one_line_in_the_zine(club_server, final):
    rule(club_server, f"cup-1 {final[1]}")
    club_server.tick("2031-04-01 12:00Z")

    assert "Standard. The Cup has declared it void. STANDINGS" in club_server.issue("ann", 1)


def test_the_same_winner_again_lets_the_final_go_on_with_its_orders(club_server, final):
    first, _, other = final
    club_server.post(other, "cup-3", "All units hold")
    club_server.tick("+1m")
    orders, rated = club_server.show("cup-3")["orders"], ratings(club_server)
    gm(club_server, "cup-1", "ROLLBACK")
    win(club_server, "cup-1", first)

    assert list(club_server.in_play()) == ["cup-3"] and club_server.game("cup-3").status == "running"
    assert any(orders.values()) and club_server.show("cup-3")["orders"] == orders
    assert ratings(club_server) == rated and club_server.mails_to(GM, "cup-1 counts again")


def test_once_the_final_is_under_way_the_gm_is_asked_and_both_answers_work(club_server, final):
    first, second, other = final
    gm(club_server, "cup-3", "PROCESS")
    gm(club_server, "cup-1", "ROLLBACK")
    assert club_server.mails_to(GM, "its result still counts") and not club_server.game("cup-3").pause
    win(club_server, "cup-1", second)
    question = club_server.last(GM, "which result of cup-1")
    assert club_server.mails_to(second, "still counts the first") and ratings(club_server)[first] == "1516"

    club_server.reply(GM, offered(question, "To keep"), question)
    assert "as it stood" in club_server.last(second, "set by the GM")
    club_server.ask("editor", "PREVIEW")
    report = club_server.last("editor", "Preview").words.partition("* cup-1:")[2].partition("* cup-2")[0]
    assert "The Cup counts it as a win for" in report and "concession" not in report
    club_server.page("index")
    assert f"{first} is the winner" in (club_server.folder / "www/games/cup-1/index.html").read_text("utf-8")

    club_server.reply(GM, offered(question, "To take"), question)
    assert players(club_server, "cup-4") == sorted([second, other]) and ratings(club_server)[second] == "1516"
    assert all("cup-3 is void" in club_server.last(who, "set by the GM") for who in final)


def test_the_gm_overturns_a_semi_final_of_a_finished_cup(club_server, final):
    first, second, other = final
    win(club_server, "cup-3", first)
    refusal = rule(club_server, f"cup-1 {second}")
    assert "would void cup-3" in refusal and champion(club_server) == first

    club_server.ask(GM, offered(refusal, "To set it"))
    assert champion(club_server) is None and len(club_server.records(Result)) == 2
    assert all("no longer the champion" in club_server.last(who, "set by the GM") for who in FOUR)
    assert "a win for" in club_server.write(GM, f"RESULT cup-4 {other}", JUDGE.replace("@", "+cup-4@"))
    assert champion(club_server) == other and club_server.mails_to(second, "The game is over")


@pytest.mark.parametrize(
    ("who", "words", "answer"),
    [
        ("ann", "cup-1 ann", "only the tournament's GM"),
        (GM, "cup-9 ann", "name a game"),
        (GM, "cup-1", "is between"),
        (GM, "cup-1 zoe", "is between"),
        (GM, "cup-1 ann, ben", "is between"),
        (GM, "cup-1 DRAW ann", "is between"),
        (GM, "cup-1 AS PLAYED", "has not ended"),
    ],
)
def test_a_result_that_cannot_be_set_changes_nothing(club_server, who, words, answer):
    start(club_server, ["ann", "ben"])

    assert answer in club_server.ask(who, f"RESULT {words}") and not club_server.game("cup-1").ending


def test_a_draw_that_becomes_a_win_voids_the_replay(club_server):
    start(club_server, ["ann", "ben"])
    rule(club_server, "cup-1 DRAW")
    assert list(club_server.in_play()) == ["cup-2"]
    rule(club_server, "cup-1 ben")

    assert champion(club_server) == "ben" and not club_server.in_play()


def test_a_best_of_three_plays_its_third_game_after_all(club_server):
    start(club_server, ["ann", "ben"], "best_of = 3")
    club_server.ask(GM, "RESULT cup-1 ann\nRESULT cup-2 ann")
    assert champion(club_server) == "ann"
    rule(club_server, "cup-1 ben")

    assert champion(club_server) is None and list(club_server.in_play()) == ["cup-3"]


def test_no_game_of_a_round_robin_depends_on_another(club_server):
    start(club_server, FOUR[:3], ROBIN)
    for number in (1, 2, 3):
        win(club_server, f"cup-{number}", players(club_server, f"cup-{number}")[0])
    game = next(f"cup-{n}" for n in (1, 2, 3) if players(club_server, f"cup-{n}") == ["ann", "ben"])
    gm(club_server, game, "RESUME")
    win(club_server, game, "ben")

    assert champion(club_server) == "ben" and not club_server.mails_to(GM, "void")


def test_a_new_qualifier_takes_the_old_ones_place_and_the_others_games_stand(club_server):
    names = [f"{region}{number}" for region in "abcd" for number in (1, 2)]
    terms = {"settings": 'regions = ["a", "b", "c", "d"]'}
    club_server.open(cup("by_region = true", ROBIN, **terms)).enter(names, lambda name: f"REGION {name[0]}")
    club_server.tick(CLOSE)
    club_server.ask(GM, "\n".join(f"RESULT cup-{n} {region}1" for n, region in enumerate("abcd", 1)))
    (others,) = (game for game, who in club_server.in_play().items() if "a1" not in who)
    gm(club_server, others, "PROCESS")
    rule(club_server, "cup-1 a2")

    playing = club_server.in_play()
    assert others in playing
    assert sorted(who for game in playing.values() for who in game) == ["a2", "b1", "c1", "d1"]


def test_a_board_is_scored_again_and_the_next_round_goes_on(club_server):
    boards = 'format = "boards"\nrounds = 2\nscoring = "draw_size"'
    start(club_server, [*FOUR, "eve", "fay", "gus"], boards, game="")
    rule(club_server, "cup-1 ann")
    gm(club_server, "cup-2", "PROCESS")
    rule(club_server, "cup-1 DRAW ben and cal")

    assert "ben 1 50.0 50.0" in club_server.last("gus", "set by the GM")
    assert list(club_server.in_play()) == ["cup-2"]


def test_a_rerun_that_changes_the_strengths_changes_a_tiebreak(club_server):
    start(club_server, ["ann", "ben"], "replays = 0", game=DUEL + "last_year = 1901")
    sides = {"Russia" in seats: who for who, seats in club_server.in_play()["cup-1"].items()}
    while not club_server.game("cup-1").ending:
        gm(club_server, "cup-1", "PROCESS")
    assert champion(club_server) == sides[True]
    gm(club_server, "cup-1", "RERUN Fall 1901\nAustria: A Bud - Ser\nTurkey: A Con - Bul")
    assert f"{sides[True]} is no longer the champion" in club_server.last("ann", "cup-1 is withdrawn")
    gm(club_server, "cup-1", "PROCESS")

    assert champion(club_server) == sides[False]


def test_a_reopened_game_takes_back_the_next_stage_until_it_ends(club_server):
    start(club_server, FOUR[:3], ROBIN + "\nadvance = 2", "")
    for game in ("cup-1", "cup-2", "cup-3"):
        rule(club_server, f"{game} {players(club_server, game)[0]}")
    gm(club_server, "cup-1", "RESUME")
    assert len(club_server.cup.stages) == 1 and club_server.game("cup-4").pause
    rule(club_server, f"cup-1 {players(club_server, 'cup-1')[0]}")

    assert list(club_server.in_play()) == ["cup-4"] and not club_server.game("cup-4").pause


def test_a_game_that_ends_again_keeps_its_place_in_the_order_of_rating(club_server):
    start(club_server, ["ann", "ben"], "best_of = 3")
    win(club_server, "cup-1", "ann")
    win(club_server, "cup-2", "ben")
    before = ratings(club_server)
    gm(club_server, "cup-1", "RESUME")
    win(club_server, "cup-1", "ann")

    assert ratings(club_server) == before and list(club_server.in_play()) == ["cup-3"]


def test_a_result_that_an_older_release_passed_over_is_taken(club_server):
    start(club_server, ["ann", "ben"])
    win(club_server, "cup-1", "ann")
    with Store(club_server.database) as store:
        kept = {kind: store.club.all(kind)[0] for kind in ("tournament", "result")}
    gm(club_server, "cup-1", "RESUME")
    win(club_server, "cup-1", "ben")
    old = {"game": "cup-1", "tournament": "cup", "limit": None, "counted": True, "reopened": True}
    with Store(club_server.database) as store:
        store.club.put("tournament", "cup", kept["tournament"], None, None)
        store.club.put("result", "cup-1", kept["result"], None, None)
        store.club.put("fixture", "cup-1", json.dumps(old), None, None)
        store.set_meta("reopened games looked at by the club", None)
    club_server.tick("+1m")

    assert champion(club_server) == "ben" and ratings(club_server) == {"ben": "1516", "ann": "1484"}
    assert "It was a win for ann" in club_server.last("ann", "cup-1 has changed")


def test_the_gm_sets_a_result_in_reply_to_the_draw_without_confirming(club_server):
    club_server.open(cup(identity="key"))
    for name in ("ann", "ben"):
        club_server.ask(name, f"ENTER cup\nNAME {name}")
    club_server.tick(CLOSE)

    receipt = club_server.reply(GM, "RESULT cup-1 ben", club_server.last(GM, "the draw"))
    assert "counts cup-1 as a win for ben" in receipt and champion(club_server) == "ben"
