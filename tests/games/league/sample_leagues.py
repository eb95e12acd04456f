"""Small leagues for these tests: with no server around them, or on the `club` fixture's."""

import email
import email.policy

import tomli_w

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.dice import seeded
from pbmserver.ruleset import GM, Finished
from tests.helpers.server import GM as GM_ADDRESS
from tests.helpers.server import address

RULES = rulesets.find("league")
POOL = {
    "QB": ["Joe Montana", "Dan Marino", "John Elway", "Jim Kelly"],
    "RB": ["Walter Payton", "Eric Dickerson", "Marcus Allen", "Joe Morris", "Roger Craig", "Curt Warner"],
    "WR": ["Jerry Rice", "Art Monk", "Steve Largent", "Al Toon", "Anthony Allen"],
    "TE": ["Mark Bavaro", "Ozzie Newsome"],
    **{unit: ["Bears", "Giants"] for unit in ("OL", "DL", "DB")},
    "P": ["Sean Landeta", "Rohn Stark"],
    "K": ["Raúl Allegre", "Morten Andersen"],
    "Coach": ["Mike Ditka", "Bill Parcells"],
}
FOOTBALL = {"draft_pool": POOL, "roster": 14, "weeks": 3, "keepers": 3}
LISTS = {
    "Ann": "Montana, Payton, Marcus Allen, Rice, Monk, Bavaro, Bears OL, Bears DL, Bears DB, Landeta, "
    "Allegre, Ditka, Elway, Craig",
    "Bob": "Marino, Dickerson, Morris, Largent, Toon, Newsome, Giants OL, Giants DL, Giants DB, Stark, "
    "Andersen, Parcells, Kelly, Anthony Allen",
}
STATISTICS = """\
Player,Pass Att,Pass Cmp,Pass Yds,Ints,Rush Att,Rush Yds,Rush TD,Catches,Rec Yds,Rec TD,Sacks,Fumbles,\
Punts,Punt Yds,XP Missed,FG,Penalty Yds
Joe Montana,30,20,270,1,,,1,,,,,,,,,,
Walter Payton,,,,,20,100,1,3,30,0,,,,,,,
Marcus Allen,,,,,10,-4,0,2,10,0,,,,,,,
Jerry Rice,,,,,,,0,7,150,2,,,,,,,
Art Monk,,,,,,,0,4,50,0,,,,,,,
Mark Bavaro,,,,,,,0,2,20,0,,,,,,,
Bears OL,,,,,35,140,,,,,1,,,,,,
Bears DL,,,,,20,60,,,,,3.5,1,,,,,
Bears DB,40,22,200,2,,,,,,,,,,,,,
Sean Landeta,,,,,,,,,,,,,4,180,,,
Raúl Allegre,,,,,,,,,,,,,,,0,2,
Mike Ditka,,,,,,,,,,,,,,,,,65
Dan Marino,40,25,400,3,,,0,,,,,,,,,,
Eric Dickerson,,,,,25,150,2,1,5,0,,,,,,,
John Elway,20,10,100,0,,,0,,,,,,,,,,
"""
# Ann: quarterback 7, backs 0 (96 yards), receivers 7, line 4, defensive line 4, defensive backs 4,
# punter 2, kicker 3, touchdowns 4, coach -1, home 1. Bob: quarterback 4, backs 7, touchdowns 2.
SCORES = {"Ann": 35, "Bob": 13}


class LeagueGame:
    def __init__(self, options=FOOTBALL, teams=("Ann", "Bob"), files=None):
        setup = set_up(RULES, {"seats": list(teams), **options}, (files or {}).__getitem__)
        self.state = RULES.start(setup.options, teams, seeded("", "")).state
        self.events = ()

    @property
    def phase(self):
        return RULES.phase(self.state)

    def read(self, text, on_file=(), seat="Ann"):
        return RULES.read(RULES.view(self.state, seat), text, on_file)

    def play(self, **letters):
        readings = {seat: self.read(text, seat=seat) for seat, text in letters.items()}
        assert not any(reading.problems for reading in readings.values()), readings
        outcome = RULES.resolve(self.state, {s: r.orders for s, r in readings.items()}, seeded("", ""))
        self.state, self.events = outcome.state, outcome.events
        return self

    def bots(self, until=None, seed=""):
        """Let the bots play up to a phase, or to the end."""
        while not isinstance(phase := self.phase, Finished) and phase.code != until:
            dice = seeded(seed, phase.code)
            self.play(
                **{seat: RULES.bot(RULES.view(self.state, seat), dice) for seat in (*phase.waiting, GM)}
            )
        return self


def baseball(teams=12):
    counts = {"C": 2, "1B": 2, "2B": 2, "3B": 2, "SS": 2, "OF": 5, "SP": 3, "RP": 2}
    pool = {p: [f"Al {p.lower()}x{n}" for n in range(count * teams)] for p, count in counts.items()}
    return {"scoring": "gonzo-baseball", "draft_pool": pool}


def team_names(count):
    return [f"Club {number}" for number in range(1, count + 1)]


def start_league(club, **options):
    """Start Ann and Bob's league on a server, and hold its draft."""
    table = {
        "rules": "league",
        "gm": GM_ADDRESS,
        "first_deadline": "2031-03-07T18:00:00",
        **FOOTBALL,
        **options,
    }
    table["players"] = {name.lower(): address(name) for name in LISTS}
    club.configure(tomli_w.dumps({"games": {"heron": table}}))
    club.tick()
    for owner, wanted in LISTS.items():
        club.reply(owner, wanted)
    club.tick(club.deadline)
    return club


def send_file(club, note, content, who="gm", name="stats.csv"):
    """Answer the latest mail with a file or a list of files attached, and return the receipt."""
    message = email.message_from_bytes(club.answer(who, note), policy=email.policy.default)
    for each in content if isinstance(content, list) else [content]:
        data = each.encode() if isinstance(each, str) else each
        kind = ("text", "csv") if name.endswith(".csv") else ("application", "octet-stream")
        message.add_attachment(data, *kind, filename=name)
    return next(m for m in club.send(message.as_bytes()) if m.to == address(who) and m.message["In-Reply-To"])


def problem_text(reading):
    return " ".join(
        f"{p.line} {p.reason} {' '.join(p.readings)}" for p in getattr(reading, "problems", reading)
    )
