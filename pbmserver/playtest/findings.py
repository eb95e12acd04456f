"""From the records of games to figures, and from those to a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil, sqrt
from statistics import fmean, stdev
from typing import TypedDict

from pbmserver.playtest.games import MOST_TURNS, GameRecord, PlaytestPlan

_Z = 1.96
"""For intervals of 95%."""


class Quantiles(TypedDict):
    least: int
    tenth: int
    median: int
    ninetieth: int
    most: int


class WinRate(TypedDict):
    percent: float
    margin: float


class OddBotRate(WinRate):
    bot: str


class Findings(TypedDict):
    """As `playtest --json` prints them."""

    variant: str
    games: int
    bots: str
    unfinished: int
    shared: int
    turns: Quantiles
    deadlines: Quantiles
    first_fall: Quantiles | None
    lengths: list[list[int]]
    """Pairs of a number of turns and how many games took that long."""
    wins: dict[str, WinRate]
    odd: OddBotRate | None
    collapses: dict[str, int]
    levels_lost: dict[str, int]


def summarise(plan: PlaytestPlan, records: Sequence[GameRecord]) -> Findings:
    falls = [fall for record in records for fall in record.falls.values()]
    firsts = [min(turn for turn, _ in record.falls.values()) for record in records if record.falls]
    return {
        "variant": plan.setup.variant,
        "games": len(records),
        "bots": plan.bots,
        "unfinished": sum(not record.winners for record in records),
        "shared": sum(len(record.winners) > 1 for record in records),
        "turns": _spread([record.turns for record in records]),
        "deadlines": _spread([record.phases for record in records]),
        "first_fall": _spread(firsts) if firsts else None,
        "lengths": sorted(map(list, Counter(record.turns for record in records).items())),
        "wins": {
            seat.name: _share([_credit(record, seat.name) for record in records]) for seat in plan.setup.seats
        },
        "odd": {"bot": plan.odd, **_share([_credit(each, each.odd) for each in records])}
        if plan.odd
        else None,
        "collapses": dict(Counter(cause for _, cause in falls).most_common()),
        "levels_lost": dict(sum((record.losses for record in records), Counter[str]()).most_common()),
    }


def _credit(record: GameRecord, seat: str | None) -> float:
    return 1 / len(record.winners) if seat in record.winners else 0


def _share(credits: Sequence[float]) -> WinRate:
    margin = _Z * stdev(credits) / sqrt(len(credits)) if len(credits) > 1 else 1
    return {"percent": round(100 * fmean(credits), 1), "margin": round(100 * margin, 1)}


def _spread(values: Sequence[int]) -> Quantiles:
    ranked = sorted(values)

    def at(share: float) -> int:
        return ranked[max(0, ceil(share * len(ranked)) - 1)]

    return Quantiles(least=at(0), tenth=at(0.1), median=at(0.5), ninetieth=at(0.9), most=at(1))


def report(found: Findings) -> Iterator[str]:
    games = "1 game" if found["games"] == 1 else f"{found['games']:,} games"
    yield f"{found['variant']}: {games} between {found['bots']} bots"
    yield ""
    yield f"{'Game length':<24}  least    10% median    90%   most"
    for name, quantiles in (
        ("Turns", found["turns"]),
        ("Deadlines", found["deadlines"]),
        ("Turn of the first fall", found["first_fall"]),
    ):
        if quantiles:
            yield f"  {name:<22}" + "".join(f"{value:>7}" for value in quantiles.values())
    if found["unfinished"]:
        yield f"  {found['unfinished']:,} were given up after {MOST_TURNS} turns, and count as that long."
    yield ""
    yield f"Wins by nation, with 95% margins ({found['shared']:,} shared wins are split)"
    for name, share in sorted(found["wins"].items(), key=lambda item: -item[1]["percent"]):
        yield f"  {name:<22}{share['percent']:>6.1f}% ± {share['margin']:.1f}"
    if odd := found["odd"]:
        name, even = f"The one {odd['bot']} bot", 100 / len(found["wins"])
        yield f"  {name:<22}{odd['percent']:>6.1f}% ± {odd['margin']:.1f} (an even share is {even:.1f}%)"
    for title, counts in (
        ("Causes of collapse: the last blow", found["collapses"]),
        ("All levels lost", found["levels_lost"]),
    ):
        yield ""
        yield title
        for cause, count in counts.items():
            yield f"  {cause:<22}{100 * count / sum(counts.values()):>6.1f}% {count:>9,}"
