"""A server with a club, for tests to write to."""

import re

from pbmserver import site
from pbmserver.club.records import Fixture, Person, Records, Tournament
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import Worker
from pbmserver.store import Store
from tests.helpers.server import JUDGE, LocalServer, address, letter

CLUB = JUDGE.replace("@", "+club@")
CLOSE = "2031-03-10 18:00Z"
DUEL = 'player_count = 2\ngrace = "0h"\n'


def zine(settings="", first="2031-04-01T09:00:00"):
    return f"""
[zine]
title = "The Heron"
editor = "editor@example.org"
first_issue = {first}
{settings}
[zine.games.duel]
"""


def cup(*stages, settings="", game=DUEL, identity="sender"):
    table = f"""
[tournaments.cup]
title = "The Cup"
gm = "gm@example.org"
identity = "{identity}"
entries_close = 2031-03-10T18:00:00
{settings}
[tournaments.cup.games.duel]
{game}
"""
    return table + "".join(f"[[tournaments.cup.stages]]\n{stage}\n" for stage in stages)


class ClubServer(LocalServer):
    def open(self, *tables, server=""):
        self.configure(*tables, server=server)
        self.tick()
        return self

    def ask(self, who, text, **headers):
        """Send a new letter, and confirm it if the club asks."""
        answer = self.write(who, text, **({"subject": "club"} | headers))
        return self.confirmed(who, answer)

    def confirmed(self, who, answer):
        return self.reply(who, "CONFIRM", answer) if "[confirm" in answer.subject else answer

    def subscribe(self, *names):
        for name in names:
            self.ask(name, f"SUBSCRIBE\nNAME {name}")
        return self

    def enter(self, names, details=lambda name: ""):
        """Enter these people for the cup. The club must have identity = "sender"."""
        for name in names:
            self.deliver(letter(name, f"ENTER cup\nNAME {name}\n{details(name)}", CLUB))
        self.tick("+1m")

    def issue(self, who, number):
        (mail,) = (m for m in self.mails_to(who) if m.subject.endswith(f"- The Heron, number {number}"))
        return mail

    def records(self, model):
        with Store(self.database) as store:
            return Records(store).all(model)

    def rows(self):
        """Return all that the club has stored, except letters that wait for confirmation."""
        with Store(self.database) as store:
            kinds = ("charter", "person", "piece", "contact", "issue", "entry", "tournament", "result")
            return [store.club.all(kind) for kind in kinds]

    @property
    def cup(self):
        return self.records(Tournament)[0]

    def name(self, number):
        return next(person.name for person in self.records(Person) if person.id == number)

    def game(self, name):
        with self.session(name) as session:
            return session.game

    def in_play(self):
        """Each running game of the tournament, with its players' names and their seats."""
        with Store(self.database) as store:
            context = Worker(store, self.load_config(games=False), self.clock).context()
            fixtures = [fixture for fixture in Records(store).all(Fixture) if not fixture.counted]
            games = [GameSession.load(context, fixture.game).game for fixture in fixtures]
        return {g.name: {m.address.split("@")[0]: m.seats for m in g.members if m.seats} for g in games}

    def post(self, who, game, text):
        self.deliver(letter(who, text, JUDGE.replace("@", f"+{game}@")))

    def lose(self, game, loser):
        """Russia's player resigns and the other concedes, so that both ways of losing are played."""
        seats = self.game(game).member(address(loser)).seats
        self.post(loser, game, "RESIGN" if "Russia" in seats else "CONCEDE Russia")

    def draw(self, game):
        for who in self.in_play()[game]:
            self.post(who, game, "DRAW")

    def play_out(self, loser):
        """Finish every game, with the loser that `loser` picks from its players."""
        while games := self.in_play():
            for game, players in games.items():
                self.lose(game, loser(players))
            self.tick("+1h")

    def page(self, name):
        site.publish(self.load_config(games=False), self.folder / "www", self.clock)
        return (self.folder / "www" / "club" / f"{name}.html").read_text("utf-8")


def html(mail):
    return mail.message.get_body(("html",)).get_content()


def number_in(receipt):
    return int(re.search(r"(?i)(?:ad|article|letter|question) (\d+)", receipt.text)[1])
