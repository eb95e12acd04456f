"""Who plays whom. Players are numbers, and all randomness comes from the dice that are passed in."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, permutations, product
from math import ceil

from munkres import Munkres

from pbmserver.dice import take
from pbmserver.ruleset import Dice

Board = list[int | None]
"""A player for each side in turn, or None where there are too few."""
Tally = Counter[tuple[int | None, int]]
Meetings = Counter[tuple[int | None, int | None]]

MUTUAL = 4
"""The affinity of two players who asked for each other. They are paired before any byes are drawn."""
_TWICE_ON_A_BOARD = 10**9
_SAME_SIDE_AGAIN = 10**4


def shuffled(players: Sequence[int], dice: Dice) -> list[int]:
    return take(players, len(players), dice)[0]


def _slots(size: int) -> list[int]:
    """Return the seed at each line of a bracket, counting from 0, so that the best meet last."""
    order = [0]
    while len(order) < size:
        order = [seed for best in order for seed in (best, 2 * len(order) - 1 - best)]
    return order


def seeded_round(players: Sequence[int]) -> list[list[int]]:
    """Return a knockout's first round for two or more players, best first. The best get any byes."""
    order = _slots(len(players))
    return [
        [players[seed] for seed in order[n : n + 2] if seed < len(players)] for n in range(0, len(order), 2)
    ]


def drawn_round(players: Sequence[int], affinity: Callable[[int, int], int], dice: Dice) -> list[list[int]]:
    """Return a knockout's first round that pairs those who most want to meet. Byes go by lot."""
    layout, free = seeded_round(players), shuffled(players, dice)
    pairs: list[list[int]] = []
    wanted = sum(len(match) == 2 for match in layout)
    affinities = {pair: affinity(*pair) for pair in combinations(free, 2)}

    def pair_off(least: int) -> None:
        for pair in sorted(affinities, key=lambda pair: -affinities[pair]):
            if len(pairs) < wanted and affinities[pair] >= least and pair[0] in free and pair[1] in free:
                pairs.append(list(pair))
                free[:] = [player for player in free if player not in pair]

    pair_off(MUTUAL)
    # Draw byes before weaker preferences count, or a player could get one by listing only a rare game.
    byes = [[free.pop()] for _ in range(len(layout) - wanted)]
    pair_off(0)
    return [(pairs if len(match) == 2 else byes).pop() for match in layout]


def round_robin(players: Sequence[int]) -> list[list[list[int]]]:
    """Return rounds in which each pair meets once. With an odd number, each player sits out one round."""
    circle: Board = [*players, None] if len(players) % 2 else [*players]
    rounds = []
    for _ in circle[1:]:
        facing = zip(circle[: len(circle) // 2], reversed(circle), strict=False)
        rounds.append([[one, other] for one, other in facing if one is not None and other is not None])
        circle.insert(1, circle.pop())
    return rounds


def boards(players: Sequence[int], size: int, earlier: Sequence[Board], dice: Dice) -> list[Board]:
    """Seat a round, avoiding repeated sides first and repeated opponents second.

    Everybody plays. The last board is filled by those who have played least, who then have two games.
    """
    order = shuffled(players, dice)
    count = ceil(len(order) / size)
    sides = Counter((player, side) for board in earlier for side, player in enumerate(board))
    played = Counter(player for board in earlier for player in board)
    spare = count * size - len(order) if count > 1 else 0
    columns = _share_sides(order, sorted(order, key=played.__getitem__)[:spare], size, count, sides)
    seating = [[column[n] if n < len(column) else None for column in columns] for n in range(count)]
    met = Counter(pair for board in earlier for pair in permutations(board, 2))
    while _improve_by_swaps(seating, sides, met):
        pass
    return seating


def _share_sides(order: list[int], twice: list[int], size: int, count: int, sides: Tally) -> list[list[int]]:
    columns: list[list[int]] = [[] for _ in range(size)]
    sides = sides.copy()
    for player in twice:
        room = (side for side in range(size) if len(columns[side]) < count)
        _, _, side = min((sides[player, side], len(columns[side]), side) for side in room)
        columns[side].append(player)
        sides[player, side] += 1
    places = [side for side in range(size) for _ in range(count - len(columns[side]))]
    for row, place in Munkres().compute([[sides[player, side] for side in places] for player in order]):
        columns[places[place]].append(order[row])
    return columns


def _improve_by_swaps(seating: list[Board], sides: Tally, met: Meetings) -> bool:
    """Make one pass of swaps between boards, and say whether any helped."""

    def cost(board: Board, side: int) -> int:
        player, others = board[side], board[:side] + board[side + 1 :]
        meetings = sum(_TWICE_ON_A_BOARD if other == player else met[player, other] ** 2 for other in others)
        repeats = sides[player, side] + sum(other[side] == player for other in seating) - 1
        return meetings + _SAME_SIDE_AGAIN * repeats

    helped = False
    for one, other in combinations(seating, 2):
        for here, there in product(range(len(one)), repeat=2):
            if before := cost(one, here) + cost(other, there):
                one[here], other[there] = other[there], one[here]
                if cost(one, here) + cost(other, there) < before:
                    helped = True
                else:
                    one[here], other[there] = other[there], one[here]
    return helped
