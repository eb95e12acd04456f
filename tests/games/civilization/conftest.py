import pytest

from tests.games.civilization.sample_game import CivilizationGame


@pytest.fixture(scope="module")
def moving():
    return CivilizationGame()


@pytest.fixture(scope="module")
def paying():
    game = CivilizationGame().treasury(France=["Terrorism", "Nuclear Meltdown", 3])
    game["France"].lose(["Music"])
    game["Italy"].lose(["Music", "Law"])
    game["France"].kept = ["Religious Fanaticism"]
    game.world.leaks = [["FRANCE", "MAR"]]
    del game.world.units["PAR"], game.world.units["BRE"]
    return game
