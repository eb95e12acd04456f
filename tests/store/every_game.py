"""A club with a game of each other ruleset, a zine and a tournament, all in the middle of things."""

import tomli_w

from pbmserver import config, rulesets
from pbmserver.config.policy import set_up
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import Worker
from pbmserver.demo.world import address_of
from pbmserver.dice import seeded
from pbmserver.store import Store
from tests.helpers.club_server import CLOSE, cup, zine
from tests.helpers.server import GM, JUDGE

RULES = ("referee", "hex", "fall-of-civilization", "contest", "pool", "ballot", "league")


def begin(club_server):
    games = {}
    for name in RULES:
        rules = rulesets.find(name)
        players = {seat.name: address_of(seat.name) for seat in set_up(rules, rules.sample(), str).seats}
        games[name] = {"rules": name, "gm": GM, "identity": "sender", **rules.sample(), "players": players}
    club_server.open(zine('identity = "sender"'), cup(), tomli_w.dumps({"games": games}))
    club_server.subscribe("ann")
    club_server.enter(["ann", "ben"])
    for name in RULES:
        send_orders(club_server, name)
    club_server.tick(CLOSE)


def table(club_server, name):
    with Store(club_server.database) as store:
        table = GameSession.load(
            Worker(store, config.load(club_server.path, games=False), club_server.clock).context(), name
        )
        table.state()
        return table


def send_orders(club_server, name):
    """Have the bots write for everybody whom the open phase asks."""
    if turn := (game := table(club_server, name)).game.open_turn:
        for seat in turn.phase.asked:
            text = game.rules.bot(game.view(seat), seeded(name, seat))
            club_server.write(GM if seat == "GM" else address_of(seat), text, JUDGE.replace("@", f"+{name}@"))
