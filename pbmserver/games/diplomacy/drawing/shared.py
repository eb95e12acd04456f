"""What a game played on Diplomacy's board may use to draw it. Importing this loads Pillow."""

from pbmserver.games.diplomacy.drawing.arrows import Path, failure
from pbmserver.games.diplomacy.drawing.captions import OccupiedCells
from pbmserver.games.diplomacy.drawing.chart import Chart, label_of
from pbmserver.games.diplomacy.drawing.legend import PLAIN, key_to_marks
from pbmserver.games.diplomacy.drawing.painter import chart_of, framed, mark_board, wrapped_copies
from pbmserver.games.diplomacy.drawing.pieces import unit_sprite
from pbmserver.games.diplomacy.drawing.placement import OrderLine, Placement

__all__ = [
    "PLAIN",
    "Chart",
    "OccupiedCells",
    "OrderLine",
    "Path",
    "Placement",
    "chart_of",
    "failure",
    "framed",
    "key_to_marks",
    "label_of",
    "mark_board",
    "unit_sprite",
    "wrapped_copies",
]
