"""The cost of the worst letters within the limits: `python -m tests.bench.reading [NAME ...]`.

Each letter goes from a member and from a stranger to a game of every ruleset, and to the club. The time is
the worker's processor time, from the stored bytes to the queued answer.
"""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from pbmserver import rulesets
from pbmserver.club.service import ClubService
from pbmserver.config.policy import set_up
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import FOREVER, Worker
from pbmserver.demo.world import address_of
from pbmserver.dice import seeded
from pbmserver.mail import limits
from pbmserver.store import Store
from tests.helpers.club_server import ClubServer, cup, zine
from tests.helpers.server import GM, JUDGE, letter

SHOWN = 8
ROOM = limits.TEXT_CHARACTERS - 1000
SIZES = (ROOM, 19_000)
"""A ruleset may refuse the largest letter unread, so a smaller one is sent too."""


def worst_letters(orders, size):
    """Return texts by name. `orders` are good ones for the addressee."""

    def lines(line, head=""):
        return head + f"{line}\n" * min(size // (len(line) + 1), limits.BODY_LINES - 100)

    def numbered(line):
        return "".join(f"{line} {number}\n" for number in range(size // (len(line) + 7)))

    first = orders.strip().split("\n")[0]
    return {
        "if so": lines("if so"),
        "thanks": lines("Thanks,"),
        "yes": lines("yes yes, please please undo undo"),
        "short lines": lines("a"),
        "talk": numbered("Draw them out and wait for Germany to move, in"),
        "commands": lines("set " + "no " * 58),
        "club commands": numbered("subscribe please"),
        "passwords": numbered("join heron plover"),
        "orders": lines(orders.strip()),
        "asked orders": numbered(f"Should I {first}?"),
        "one line": f"{first}, " * (size // (len(first) + 2)),
        "one word": "a" * size,
        "spaces": "press to a" + " " * size + "b",
        "press": lines(first, "BROADCAST\n"),
        "branches": lines("IF NOT (Par AND Bur)", "PHASE S1901M\n"),
        "blocks": f"WHAT IF\n{lines(first)[: size // 50]}\nEND\n" * 49,
    }


class Bench:
    def __init__(self, folder, names):
        self.server, games = ClubServer(folder), {}
        for name in (name for name in names if name != "club"):
            rules = rulesets.find(name)
            players = {seat.name: address_of(seat.name) for seat in set_up(rules, rules.sample(), str).seats}
            games[name] = {
                "rules": name,
                "gm": GM,
                "identity": "sender",
                **rules.sample(),
                "players": players,
            }
        self.server.open(zine('identity = "sender"'), cup(), tomli_w.dumps({"games": games})).subscribe("ann")
        self.store = Store(self.server.database)
        self.worker = Worker(
            self.store, self.server.load_config(), self.server.clock, lambda _: None, ClubService()
        )
        self.locked, self._depth, transaction = 0.0, 0, self.store.transaction

        @contextmanager
        def timed():
            began, self._depth = time.process_time(), self._depth + 1
            try:
                with transaction():
                    yield
            finally:
                self._depth -= 1
                self.locked += 0 if self._depth else time.process_time() - began

        self.store.transaction = timed

    def member_and_orders(self, name):
        if name == "club":
            return "ann", "RATINGS"
        session = GameSession.load(self.worker.context(), name)
        seat = session.turn.phase.asked[0]
        orders = session.rules.bot(session.view(seat), seeded(name, seat))
        return GM if seat == "GM" else address_of(seat), orders

    def cost(self, name, sender, text):
        """Return the seconds that a letter takes, and how many of them hold the write lock."""
        self.server.deliver(letter(sender, text, JUDGE.replace("@", f"+{name}@")))
        began, self.locked = time.process_time(), 0.0
        self.worker.read_letters(self.server.clock(), FOREVER)
        return time.process_time() - began, self.locked


def main(names):
    found = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), names)
        for name in names:
            member, orders = bench.member_and_orders(name)
            plain = sorted(bench.cost(name, member, orders)[0] for _ in range(9))[4]
            costs = [
                (*bench.cost(name, sender, text), f"{kind}, {len(text):,} characters, from a {who}")
                for size in SIZES
                for kind, text in worst_letters(orders, size).items()
                for who, sender in (("member", member), ("stranger", "stranger"))
            ]
            total, _, kind = max(costs)
            print(f"{name}: plain {plain * 1000:.1f} ms, worst {total:.2f} s ({total / plain:.0f}x): {kind}")
            found += [(total, locked, f"{name}: {kind}") for total, locked, kind in costs]
    for title, column in (("costliest", 0), ("longest under the write lock", 1)):
        print(f"\nThe {title}:")
        for total, locked, kind in sorted(found, key=lambda row: -row[column])[:SHOWN]:
            print(f"  {total:5.2f} s, {locked:5.2f} s locked  {kind}")


if __name__ == "__main__":
    main(sys.argv[1:] or [*rulesets.names(), "club"])
