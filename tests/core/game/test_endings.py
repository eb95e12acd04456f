import json

import pytest

from tests.helpers.server import GM, POWERS

LATE = {
    "phase": "F1909M",
    "units": {"FRANCE": ["A BUR"], "GERMANY": ["A BER"], "ITALY": ["A ROM"]},
    "centers": {"FRANCE": ["BRE", "MAR", "PAR"], "GERMANY": ["BER", "MUN"], "ITALY": ["ROM"]},
}


@pytest.fixture
def late(club):
    (club.folder / "late.json").write_text(json.dumps(LATE))
    return lambda settings="": club.start(f'position = "late.json"\n{settings}')


def test_a_solo_win_ends_with_names_chart_scores_and_a_call_for_statements(late):
    club = late("victory_centers = 4\nanonymous = true")
    club.play(France="A Bur-Mun")
    last = club.last("Italy")

    assert club.show()["deadline"] is None
    for words in (
        "The game is over. France has won.",
        "france@example.org",
        "France 3 4",
        "France 100.0 100.0",
    ):
        assert words in last
    club.reply("France", "STATEMENT\nLuck, mostly.")
    assert "Luck, mostly." in club.last("Italy")
    assert "The game is over" in club.reply("Germany", "A Ber-Kie")


def test_a_draw_takes_effect_with_the_last_vote_and_nobody_hears_before(late):
    club = late()
    sent = len(club.mails)
    club.reply("France", "draw")
    club.reply("Germany", "SET DRAW")
    assert len(club.mails) == sent + 2

    club.reply("Italy", "Draw.")
    assert "France 33.3 64.3" in club.last("Austria", "The game is over")


@pytest.mark.parametrize("second_thought", ["SET NODRAW", None])
def test_a_vote_is_withdrawn_or_lapses_with_the_phase(club, second_thought):
    club.start().reply("France", "DRAW")
    club.reply("France", second_thought) if second_thought else club.play()
    for power in set(POWERS) - {"France"}:
        club.reply(power, "DRAW")

    assert club.show()["status"] == "running"


@pytest.mark.parametrize(
    ("votes", "winners"),
    [
        (("FG", "FG", "FG"), ["FRANCE", "GERMANY"]),
        (("FGI", "FG", "France, Germany"), ["FRANCE", "GERMANY"]),
        (("FGI", "FGI", "FG"), ["FRANCE", "GERMANY", "ITALY"]),
        (("FG", "FG", "FGI"), []),
        (("", "FG", "FG"), []),
    ],
)
def test_listed_draws_follow_njudge(late, votes, winners):
    club = late('draws = "listed"')
    for power, vote in zip(("France", "Germany", "Italy"), votes, strict=True):
        club.reply(power, f"SET DRAW {vote}")

    assert club.show()["winners"] == winners


def test_a_list_is_refused_where_draws_include_all_survivors(late):
    assert "includes all survivors" in late().reply("France", "DRAW France, Germany")


def test_a_game_is_conceded_to_the_largest_power(late):
    club = late()
    assert "largest power, which is France" in club.reply("Italy", "SET CONCEDE G")
    club.reply("Italy", "SET CONC F")
    club.reply("Germany", "concede to France")

    assert "France has won by concession" in club.last(GM)


def test_a_year_limit(club):
    club.start("last_year = 1901").play()
    club.play()

    assert club.show()["deadline"] is None
    assert "last year has been played" in club.last("France", "F1901M Results")


def test_the_stronger_of_two_players_may_concede(club):
    club.start("player_count = 2", players={"england": "ann@example.org", "austria": "bob@example.org"})

    club.reply("ann", "CONCEDE Austria")

    assert club.show()["winners"] == ["AUSTRIA"]
