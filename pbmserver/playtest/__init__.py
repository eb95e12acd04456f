"""Many games of The Fall of Civilization between bots, with no mail, and what they show."""

from pbmserver.games.civilization.options import configure
from pbmserver.playtest.findings import report, summarise
from pbmserver.playtest.games import STYLES, PlaytestPlan, play_games

__all__ = ["STYLES", "PlaytestPlan", "configure", "play_games", "report", "summarise"]
