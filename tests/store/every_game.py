"""A club with a game of each other ruleset, a zine and a tournament, all in the middle of things."""

import tomli_w

from pbmserver import config, rulesets
from pbmserver.core.table import Table
from pbmserver.core.worker import Worker
from pbmserver.demo.world import address_of
from pbmserver.dice import seeded
from pbmserver.policy import set_up
from pbmserver.store import Store
from tests.club import GM, JUDGE
from tests.clubhouse.house import CLOSE, cup, zine

RULES = ("referee", "hex", "fall-of-civilization", "contest", "pool", "ballot", "league")


def begin(house):
    games = {}
    for name in RULES:
        rules = rulesets.find(name)
        players = {seat.name: address_of(seat.name) for seat in set_up(rules, rules.sample(), str).seats}
        games[name] = {"rules": name, "gm": GM, "identity": "sender", **rules.sample(), "players": players}
    house.open(zine('identity = "sender"'), cup(), tomli_w.dumps({"games": games}))
    house.subscribe("ann")
    house.enter(["ann", "ben"])
    for name in RULES:
        send_orders(house, name)
    house.tick(CLOSE)


def table(house, name):
    with Store(house.database) as store:
        table = Table.load(Worker(store, config.load(house.path, games=False), house.clock).office(), name)
        table.state()
        return table


def send_orders(house, name):
    """Have the bots write for everybody whom the open phase asks."""
    if turn := (game := table(house, name)).game.open_turn:
        for seat in turn.phase.asked:
            text = game.rules.bot(game.view(seat), seeded(name, seat))
            house.write(GM if seat == "GM" else address_of(seat), text, JUDGE.replace("@", f"+{name}@"))
