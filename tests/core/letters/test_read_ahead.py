import pytest

from pbmserver.games.diplomacy.rules import Diplomacy
from tests.helpers.server import JUDGE, game_table, letter


@pytest.fixture
def two_games(club):
    sender = 'identity = "sender"'
    club.configure(game_table("heron", sender), game_table("egret", sender))
    club.tick()
    return club


def order(club, who, game, text):
    club.deliver(letter(who, text, JUDGE.replace("@", f"+{game}@")))


def test_orders_read_ahead_are_not_read_again(two_games, monkeypatch):
    read, texts = Diplomacy.read, []
    monkeypatch.setattr(Diplomacy, "read", lambda *given: texts.append(given[2].strip()) or read(*given))
    order(two_games, "France", "heron", "A Par - Bur")
    order(two_games, "France", "egret", "A Par - Pic")
    two_games.tick()

    assert texts == ["A Par - Bur", "A Par - Pic"]
    assert two_games.orders("France", "heron") == ["A PAR - BUR"]
    assert two_games.orders("France", "egret") == ["A PAR - PIC"]


def test_an_earlier_letter_that_names_the_game_only_in_its_subject_is_not_overwritten(two_games):
    two_games.deliver(letter("Germany", "A Mun - Ruh", subject="Re: PBMS:heron - S1901M"))
    order(two_games, "France", "heron", "A Par - Bur")
    order(two_games, "France", "egret", "A Par - Pic")
    two_games.tick()

    assert two_games.orders("Germany") == ["A MUN - RUH"]
    assert two_games.orders("France") == ["A PAR - BUR"]


@pytest.mark.provokes_fault
def test_a_letter_that_cannot_be_read_ahead_is_the_only_one_to_suffer(two_games, monkeypatch):
    read = Diplomacy.read
    monkeypatch.setattr(Diplomacy, "read", lambda *given: 1 / 0 if "Pic" in given[2] else read(*given))
    order(two_games, "France", "heron", "A Par - Bur")
    order(two_games, "France", "egret", "A Par - Pic")
    order(two_games, "Germany", "heron", "A Mun - Ruh")
    two_games.tick()

    assert two_games.orders("France", "egret") == []
    assert (two_games.orders("France"), two_games.orders("Germany")) == (["A PAR - BUR"], ["A MUN - RUH"])
