"""Weeks that are scored from nflverse's files."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from pbmserver.games.league.nflverse import clubs
from pbmserver.mail import limits
from pbmserver.ruleset import GM
from tests.games.league import nflverse_files as files
from tests.games.league.nflverse_files import COACHES, PLAYERS, SCORES, TEAMS, both, player, season
from tests.games.league.sample_leagues import (
    FOOTBALL,
    LISTS,
    POOL,
    RULES,
    LeagueGame,
    problem_text,
    send_file,
    start_league,
)


@pytest.fixture
def league():
    return LeagueGame().play(**LISTS).play()


def letter(*parts):
    return "\n\n".join([COACHES, *parts])


def scores(league):
    return league.state["weeks"][-1]["scores"]


def with_pool(*rows, ann=LISTS["Ann"], without=()):
    lines = [
        f"{name},{position},," for position, names in POOL.items() for name in names if name not in without
    ]
    pool = "\n".join(["Player,Position,Team,player_id", *rows, *lines])
    game = LeagueGame(FOOTBALL | {"draft_pool": "pool.csv"}, files={"pool.csv": pool})
    return game.play(Ann=ann, Bob=LISTS["Bob"]).play()


def test_a_week_is_scored_from_a_whole_seasons_files_by_mail(club):
    start_league(club).tick(club.deadline)
    players, teams = season(real_week=3, others=1050)
    assert len(players) > 7_000_000

    receipt = send_file(club, f"{COACHES}\nWeek 1 is NFL week 3\nREADY", [players, teams])

    assert "Week 1 is taken from NFL week 3 of 2030" in receipt
    assert club.show()["scores"] == [SCORES]
    results = club.last("Bob", "Week 1 Results")
    assert "yards 270*, interceptions 1*, completions 18*" in results
    assert "yards an attempt 6*, interceptions 2*, percent completed 47.5*" in results
    with closing(sqlite3.connect(club.folder / "pbm.db")) as database:
        stored = "".join(database.iterdump())
    assert "Extra Man" not in stored and len(stored) < 1_000_000

    # The next week follows on, and the coaches' teams are remembered.
    club.tick(club.deadline)
    assert "from NFL week 4 of 2030" in send_file(club, "READY", list(season(real_week=4)))
    assert club.show()["scores"][1] == {"Ann": 35, "Bob": 22}

    better = [row | {"passing_interceptions": 0} for row in PLAYERS]
    send_file(club, "CORRECT\nWeek 1", list(both(better * 50, week=3)))
    assert "New figures for Dan Marino and Joe Montana. Bob 24 at Ann 36" in club.last("Bob")


def test_both_files_may_be_given_on_the_command_line(club):
    start_league(club).tick(club.deadline)
    arguments = ["--at", club.clock.now.isoformat()]
    for name, text in zip(("players.csv", "teams.csv"), season(real_week=2, others=40), strict=True):
        (club.folder / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        arguments += ["--file", str(club.folder / name)]

    result = club.cli("gm", "heron", "-", *arguments, input=f"{COACHES}\nNFL week 2\nREADY")

    assert result.exit_code == 0, result.output
    club.tick("+1m")
    assert club.show()["scores"] == [SCORES]


def test_the_files_may_come_in_two_letters_and_one_alone_is_not_ready(club):
    start_league(club).tick(club.deadline)
    players, teams = both()

    receipt = send_file(club, "READY", players)
    assert "No row could be made for Giants OL" in receipt and "that takes the team file" in receipt
    assert club.show()["scores"] == []

    send_file(club, f"{COACHES}\nREADY", teams)
    assert club.show()["scores"] == [SCORES]


def test_large_files_are_refused_from_an_owner_past_the_limit_or_cut_short(club, monkeypatch):
    start_league(club).tick(club.deadline)
    players, _ = season(real_week=1, others=40)

    assert "limit of 200,000 characters" in send_file(club, "READY", players, "Bob")
    assert "limit of 200,000 characters" in send_file(
        club, "READY", "Player,Ints\n" + "Joe Montana,1\n" * 20_000
    )
    assert "Download the file again" in send_file(club, "READY", players[:-200])
    assert "limit of 60,000 lines" in send_file(club, "READY", "a\n" * 60_001)
    monkeypatch.setattr(limits, "SHEET_BYTES", limits.MB)
    assert "limit of 1 MB" in send_file(club, "READY", players * 4)
    assert club.show()["orders"] == {}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_files_read_alike_however_they_were_saved(league, delimiter):
    saved = ["\ufeffExport\r\n" + text.replace("\n", "\r\n") for text in both(delimiter=delimiter)]

    assert scores(league.play(GM=letter(*saved))) == SCORES


@pytest.mark.parametrize(
    "note",
    [
        *(
            "NFL week 5",
            "Real week 5",
            "Week 1 = NFL week 5",
            "Here is real week 5 of 2030.",
            "2030 NFL week 5",
        ),
        *(
            "NFL week five",
            "NFL 2030 week five",
            "Here’s the 5th week of the NFL season.",
            "The NFL's week #5",
        ),
    ],
)
def test_the_commissioner_says_which_real_week_it_is(league, note):
    assert scores(league.play(GM=letter(note, *season(real_week=5, weeks=6)))) == SCORES


@pytest.mark.parametrize(
    "remark",
    [
        "Last time I sent NFL week 5. Here are the files.",
        "Next time it is NFL 2030 week five.",
        "Not NFL week one, as that was a washout.",
        "week five",
        "Please score the fifth week.",
        "NFL week V",
    ],
)
def test_a_remark_about_a_week_gets_no_week_scored(club, remark):
    start_league(club).tick(club.deadline)

    receipt = send_file(club, f"{COACHES}\n{remark}\nREADY", list(season(real_week=5, weeks=6)))
    club.tick(club.deadline)

    assert '"NFL week 5"' in receipt and "Nothing in this letter was taken" in receipt
    assert club.show()["scores"] == []


@pytest.mark.parametrize(
    "note",
    ["Here are this week's NFL stats.", "Week one", "A real mess this week. Next week one of you can do it."],
)
def test_other_talk_of_weeks_is_no_obstacle(league, note):
    assert scores(league.play(GM=letter(note, *season(real_week=1, weeks=2)))) == SCORES


def test_a_real_week_that_is_used_twice_holds_ready_back(club):
    start_league(club).tick(club.deadline)
    both_files = list(season(real_week=5, weeks=6))
    send_file(club, f"{COACHES}\nNFL week 5\nREADY", both_files)
    club.tick(club.deadline)

    assert "is the one that week 1 took" in send_file(club, "NFL week 5\nREADY", both_files)
    assert len(club.show()["scores"]) == 1
    club.reply("gm", "READY")
    assert len(club.show()["scores"]) == 2


def test_correct_says_why_it_changes_nothing(club):
    start_league(club).tick(club.deadline)
    players, teams = season(real_week=1, weeks=3)
    send_file(club, f"{COACHES}\nREADY", [players, teams])
    club.tick(club.deadline)
    send_file(club, "READY", [players, teams])
    before = club.show()["scores"]

    for note, sent, said in [
        (
            "",
            [players, teams],
            "nothing to score again, as no figure changes. Week 1 is taken from NFL week 1",
        ),
        ("NFL week 2", [players, teams], "is the one that week 2 took"),
        ("NFL week 3", [players], "that takes the team file"),
        ("It may be NFL week 3", [players, teams], "does not choose a real week"),
    ]:
        receipt = send_file(club, f"CORRECT\nWeek 1\n{note}", sent)
        assert said in receipt and "Not understood" not in receipt
    assert club.show()["scores"] == before


def test_a_file_from_before_the_weeks_last_games_is_noticed(league):
    league.play(GM=letter(*both())).play()
    codes = sorted(clubs.CODES)
    first = [player(200 + n, f"Extra Man{n}", "LB", code) for n, code in enumerate(codes)]

    def read(playing):
        text = files.file(files.PLAYER_HEADINGS, [*first, *(row | {"week": 2} for row in first[:playing])])
        return league.read(RULES.condense(RULES.view(league.state, GM), text), seat=GM)

    assert "too many for byes" in " ".join(read(2).warnings)
    assert "no game in NFL week 2 of 2030 for TEN and WAS" in " ".join(read(30).remarks)
    assert "no game" not in " ".join(read(32).remarks + read(32).warnings)


def test_the_files_may_be_packed_with_gzip(club):
    start_league(club).tick(club.deadline)
    players, teams = (gzip.compress(text.encode()) for text in season(real_week=1, others=40))

    assert "Download it again" in send_file(club, "READY", players[:-50], name="stats.csv.gz")
    assert "limit of 20 MB" in send_file(
        club, "READY", [gzip.compress(b"a" * 11_000_000, 1)] * 2, name="a.csv.gz"
    )
    assert "as CSV" in send_file(club, "READY", b"PAR1\0\1", name="stats.parquet")
    send_file(club, COACHES, players, name="stats_player_week_2030.csv.gz")
    (path := club.folder / "stats_team_week_2030.csv.gz").write_bytes(teams)
    club.cli("gm", "heron", "ready", "--file", str(path), "--at", club.clock.now.isoformat())
    club.tick("+1m")

    assert club.show()["scores"] == [SCORES]


def test_the_season_and_its_part_are_told_apart(league):
    others = [{"season": 2029}, {"season_type": "POST"}]
    mixed = both(
        *([*rows, *(row | it | {"carries": 1} for row in rows for it in others)] for rows in (PLAYERS, TEAMS))
    )

    assert "holds the seasons 2029 to 2030" in problem_text(league.read(letter(*mixed), seat=GM))
    post = league.read(letter("NFL post-season week 1 of 2030", *mixed), seat=GM)
    assert "Week 1 | Bears OL | rush_att 1, rush_yds 162, sacks 3" in post.orders
    assert scores(league.play(GM=letter("Season 2030", *mixed))) == SCORES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (letter(*both(week=2)), "no rows for NFL week 1: it holds only NFL week 2 of 2030"),
        (letter("Week 2", *both(week=2)), 'write "NFL week 2"'),
        (letter("NFL week 1\nNFL week 2", *both()), "Name one real week"),
        (
            letter(*both([*PLAYERS, PLAYERS[0] | {"attempts": 1}])),
            "Joe Montana The file has two different rows",
        ),
        (letter(*both([PLAYERS[0] | {"attempts": "many"}])), '"many" for attempts'),
        (files.file([h for h in files.PLAYER_HEADINGS if h != "week"], PLAYERS), "a season's totals"),
        (letter(*both([PLAYERS[0] | {"player_display_name": "NA"}])).replace(COACHES, ""), "It has no names"),
        (letter("Joe Montanna is 00-0000001", *both()), "No such player"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_doubt_takes_nothing(league, text, said):
    reading = league.read(text, seat=GM)

    assert said in problem_text(reading)
    assert reading.orders == ()


def test_a_namesake_is_never_guessed_even_in_the_others_bye_week(league):
    twin = player(40, "Joe Montana", "QB", "KC", attempts=9, week=2)
    text = letter(*both([*PLAYERS, twin]))

    for each in (text, RULES.condense(RULES.view(league.state, GM), text)):
        (problem,) = league.read(each, seat=GM).problems
        assert problem.readings == (
            "Joe Montana is 00-0000001 (Joe Montana, QB, SF)",
            "Joe Montana is 00-0000040 (Joe Montana, QB, KC)",
        )
    assert scores(league.play(GM=f"{problem.readings[0]}\n{text}")) == SCORES
    assert league.state["identities"]["Joe Montana"] == {"id": "00-0000001"}


def test_a_pool_tells_namesakes_apart_by_team_or_by_id():
    league = with_pool(
        *(
            "Jerry Rice,WR,SF,",
            "Jerry Rice,WR,Raiders,",
            "Joe Cool,QB,,00-0000001",
            "Mike Ditka,Coach,Bears,",
        ),
        ann=LISTS["Ann"].replace("Rice", "Jerry Rice SF").replace("Montana", "Joe Cool"),
        without=("Jerry Rice", "Joe Montana", "Mike Ditka"),
    )
    twins = [player(40, "Jerry Rice", "WR", "LV", receptions=1), player(41, "Joe Cool", "QB", "KC")]

    assert scores(league.play(GM="\n".join(["Bill Parcells is NYG", *both(twins + PLAYERS)]))) == SCORES


def test_a_lone_namesake_at_another_position_is_asked_about(league):
    reading = league.read(letter(*both(PLAYERS[4:])), seat=GM)

    assert "Jerry Rice is 00-0000013 (Jerry Rice, LB, DET)" in problem_text(reading)


def test_what_cannot_be_made_is_named_and_may_be_added_in_a_table(league):
    before_punts = [heading for heading in files.PLAYER_HEADINGS if not heading.startswith("pt_")]
    misspelt = [PLAYERS[0] | {"player_display_name": "Joey Montana"}, *PLAYERS[1:]]
    text = files.file(before_punts, misspelt) + files.file(files.TEAM_HEADINGS, TEAMS[:3])

    remarks = " ".join(league.read(text, seat=GM).remarks)
    assert (
        "for Rohn Stark and Sean Landeta: the file has no punts (pt_att) and punt_yds (pt_yards)" in remarks
    )
    assert "for Bill Parcells and Mike Ditka: I do not know the real team" in remarks
    assert "for Giants DL and Giants DB: the file has no row for the opponent" in remarks
    assert "Joe Montana, who may be 00-0000001 (Joey Montana, QB, SF)" in remarks

    own = "Player,Punts,Punt Yds\nSean Landeta,4,176"
    assert scores(league.play(GM=letter(files.file(before_punts, PLAYERS), both()[1], own))) == SCORES


def test_a_cell_may_run_over_two_lines_and_talk_names_no_team(league):
    players = [PLAYERS[0] | {"player_display_name": "Joe\nMontana"}, *PLAYERS[1:]]

    assert scores(league.play(GM=letter("Mike Ditka is no.", *both(players)))) == SCORES


def test_the_older_player_file_is_read(league):
    rows = [
        row | {"recent_team": row["team"], "interceptions": row.get("passing_interceptions", 0)}
        for row in PLAYERS
    ]

    reading = league.read(files.file(files.OLD_HEADINGS, rows), seat=GM)

    assert (
        "Week 1 | Dan Marino | pass_att 50, pass_cmp 25, pass_yds 400, ints 3, rush_td 0, rec_td 0"
        in reading.orders
    )
    assert "Morten Andersen and Raúl Allegre: the file has no xp_missed" in " ".join(reading.remarks)


def test_another_real_week_replaces_all_that_is_on_file(league):
    players, teams = season(real_week=2, weeks=2)
    wrong = league.read(letter(players, teams), seat=GM)
    assert league.read("\n".join(wrong.orders), seat=GM).orders == wrong.orders

    half = league.read(f"NFL week 2\n{players}", wrong.orders, seat=GM)

    assert half.warnings and not any("Bears" in order for order in half.orders)
