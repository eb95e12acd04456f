"""How far each unit is from each centre. It is worked out once for a map."""

from functools import lru_cache
from heapq import heappop, heappush

from pbmserver.games.diplomacy.board import ARMY, FLEET, Board

_CROSSING = 2
"""The steps that a sea counts as for an army, which has to wait for a fleet there."""
_FADE = 0.5
"""What a centre is worth from one step farther away."""


class Geography:
    """Its tables are by a unit's text, such as "F STP/SC", and their rows follow `centers`."""

    def __init__(self, board: Board) -> None:
        self.centers = sorted(board.centers)
        self.steps: dict[str, list[int | None]] = {}
        """The moves needed to enter each centre, or None if the unit never can."""
        for kind in (ARMY, FLEET):
            links = _links(board, kind)
            columns = [_steps_from(links, board.places(kind, center)) for center in self.centers]
            for place in board.adjacency(kind):
                self.steps[f"{kind} {place}"] = [column.get(place) for column in columns]
        self.nearness = {
            unit: [0.0 if count is None else _FADE**count for count in row]
            for unit, row in self.steps.items()
        }
        self.close = {
            unit: [(index, count) for index, count in enumerate(row) if count is not None and count <= 2]
            for unit, row in self.steps.items()
        }
        """The index of each centre within two moves, with the number of moves."""
        self.landmass: dict[str, str] = {}
        """Two provinces have the same entry if an army can walk from one to the other."""
        overland = {place: dict.fromkeys(reach, 1) for place, reach in board.army_adjacency.items()}
        for place in sorted(overland):
            if place not in self.landmass:
                self.landmass.update(dict.fromkeys(_steps_from(overland, (place,)), place))


@lru_cache(maxsize=16)
def geography_of(board: Board) -> Geography:
    return Geography(board)


def _links(board: Board, kind: str) -> dict[str, dict[str, int]]:
    links = {place: dict.fromkeys(reach, 1) for place, reach in board.adjacency(kind).items()}
    if kind == ARMY:
        for sea in board.waters:
            for shore in board.shores[sea]:
                if shore in board.army_adjacency or shore in board.waters:
                    links.setdefault(shore, {}).setdefault(sea, _CROSSING)
                if shore in board.army_adjacency and shore not in board.waters:
                    links.setdefault(sea, {}).setdefault(shore, 1)
    return links


def _steps_from(links: dict[str, dict[str, int]], sources: tuple[str, ...]) -> dict[str, int]:
    steps: dict[str, int] = {}
    queue = [(0, place) for place in sorted(sources)]
    while queue:
        count, place = heappop(queue)
        if place not in steps:
            steps[place] = count
            for neighbour, length in links[place].items():
                heappush(queue, (count + length, neighbour))
    return steps
