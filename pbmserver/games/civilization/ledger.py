"""A nation's private accounts for one turn: steps 1, 6 and 8."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil
from typing import Unpack

from pbmserver.games.civilization import bureaucracy
from pbmserver.games.civilization.decrees import BUILD, BUY_OFF, Decree, those
from pbmserver.games.civilization.events import LedgerDetails, LedgerLine
from pbmserver.games.civilization.opening import worth
from pbmserver.games.civilization.state import Forecast
from pbmserver.games.civilization.terms import ELECTION
from pbmserver.games.civilization.world import World


@dataclass
class Ledger:
    lines: list[LedgerLine] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(line["amount"] for line in self.lines)

    def add(self, item: str, amount: int, **details: Unpack[LedgerDetails]) -> None:
        self.lines.append({"item": item, "amount": amount, **details})

    def add_each(self, item: str, count: int, rate: int) -> None:
        if count:
            self.add(item, count * rate, count=count, rate=abs(rate))


def open_ledger(world: World, key: str) -> Ledger:
    """Enter what was carried over, and the budget."""
    terms, nation, ledger = world.terms, world.nations[key], Ledger()
    if (balance := nation.books.balance) > 0:
        ledger.add("surplus", balance)
    elif balance:
        ledger.add_each("deficit", -balance, -terms.deficit_factor)
    ledger.add_each("budget", worth(nation.books.hand), -terms.budget_factor)
    ledger.add_each("bureaucrats", nation.budgeted, -terms.bureaucrat_cost)
    ledger.add_each("election", nation.lingering.count(ELECTION), -terms.election_cost)
    return ledger


def charge_upkeep(world: World, key: str, ledger: Ledger) -> None:
    terms, nation = world.terms, world.nations[key]
    if nation.pensioners:
        # A float would make 10 pensions of $1.10 cost $12.
        cost = ceil(nation.pensioners * Fraction(str(terms.pension_cost)))
        ledger.add("pensions", -cost, count=nation.pensioners, rate=terms.pension_cost)
    ledger.add_each("battles", nation.battles, -terms.battle_cost)
    ledger.add_each("rebels", nation.retaken, -terms.rebel_cost)
    ledger.add_each("units", len(world.forces(key)), -terms.unit_cost)


def collect_taxes(world: World, key: str, ledger: Ledger) -> int:
    """Enter the income, and return how many extra cards the deficit costs."""
    terms, nation = world.terms, world.nations[key]
    centres, workers = world.centres(key), world.workers(key)
    nation.idle = [code for code in centres if not world.lands[code].workers]
    ledger.add_each("workers", workers, world.worker_yield(key))
    ledger.add_each("centres", len(centres) - len(nation.idle), terms.centre_yield)
    deficit, cards = -ledger.total, 0
    if deficit > workers * world.worker_yield(key):
        cards = ceil(deficit / terms.deficit_per_card)
        ledger.add("default", deficit, count=cards)
    nation.books.balance = ledger.total
    return cards


def forecast(world: World, key: str, decrees: Sequence[Decree] = ()) -> Forecast:
    """Return where step 8 would leave a nation with these orders, not counting overruns and deals."""
    trial = world.copy()
    ledger = open_ledger(trial, key)
    bureaucracy.run_bureaucracy(trial, key, decrees)
    charge_upkeep(trial, key, ledger)
    ledger.add_each("build", len(those(decrees, BUILD)), -world.terms.build_cost)
    ledger.add_each("buy_off", bool(those(decrees, BUY_OFF)), -world.terms.buy_off_cost)
    cards = collect_taxes(trial, key, ledger)
    return {
        "balance": ledger.total - (ledger.lines[-1]["amount"] if cards else 0),
        "cards": cards,
        "credit": trial.workers(key) * trial.worker_yield(key),
    }
