"""A club with a zine, a tournament and a game of every ruleset but Diplomacy, all in progress."""

import tomli_w

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.demo.world import address_of
from pbmserver.dice import seeded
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
    """Return a game's session, with its state loaded before the database is closed."""
    with club_server.session(name) as session:
        session.state()
        return session


def send_orders(club_server, name):
    """Send a bot's orders for every seat that may order in the open phase."""
    if turn := (game := table(club_server, name)).game.open_turn:
        for seat in turn.phase.asked:
            text = game.rules.bot(game.view(seat), seeded(name, seat))
            club_server.write(GM if seat == "GM" else address_of(seat), text, JUDGE.replace("@", f"+{name}@"))
