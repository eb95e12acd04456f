"""Two players with ten coins each bid in secret for three prizes. Both bids are spent."""

import re
from pathlib import Path

from pbmserver.ruleset import (
    Event,
    Finished,
    OptionError,
    Outcome,
    Phase,
    Problem,
    Reading,
    Ruleset,
    Seat,
    Setup,
)


class Bidding(Ruleset):
    templates = Path(__file__).parent / "templates"

    def configure(self, options, load):
        for key in options:
            raise OptionError(key, "this game has no options. Remove the key.")
        return Setup({}, "Bidding", (Seat("North"), Seat("South")), dice=True, secrets=True)

    def start(self, options, seats, dice):
        coins, prizes = dict.fromkeys(seats, 10), dict.fromkeys(seats, 0)
        return Outcome({"version": 1, "round": 1, "coins": coins, "prizes": prizes})

    def phase(self, state):
        number, prizes = state["round"], state["prizes"]
        if number > 3:
            return Finished((max(prizes, key=prizes.get),))
        return Phase(f"R{number}", f"R{number}", f"Round {number}", "turn", number, number, tuple(prizes))

    def view(self, state, seat):
        return {"prizes": state["prizes"], "coins": state["coins"].get(seat)}

    def read(self, view, text, on_file, partners=()):
        taken, problems = (), []
        for found in re.finditer(r"(?im)^bid ([0-9]{1,9})\b", text):
            if int(found[1]) <= view["coins"]:
                taken = (f"bid {int(found[1])}",)
            else:
                problems.append(Problem(found[0], f"You have only {view['coins']} coins."))
        orders = taken or tuple(on_file)
        return Reading(orders, orders, taken, tuple(problems), missing=() if orders else ("Your bid (0)",))

    def resolve(self, state, orders, dice):
        bids = {seat: sum(int(order[4:]) for order in orders.get(seat, ())) for seat in state["coins"]}
        best = [seat for seat in bids if bids[seat] == max(bids.values())]
        winner = best[dice.roll(len(best), "the tie") - 1] if best[1:] else best[0]
        coins = {seat: state["coins"][seat] - bids[seat] for seat in bids}
        prizes = state["prizes"] | {winner: state["prizes"][winner] + 1}
        paid = (Event("paid", {"bid": bid}, (seat,)) for seat, bid in bids.items())
        after = state | {"round": state["round"] + 1, "coins": coins, "prizes": prizes}
        return Outcome(after, (Event("won", {"seat": winner}, None), *paid))

    def standings(self, state):
        return state["prizes"]

    def bot(self, view, dice):
        return f"bid {dice.roll(view['coins'] + 1) - 1}"
