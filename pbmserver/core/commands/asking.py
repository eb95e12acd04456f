"""Commands that only ask. Those open to anybody show what an observer may see, and no more."""

from datetime import time, timedelta
from email.utils import format_datetime
from importlib.metadata import version

from pbmserver import times
from pbmserver.core import endings, forming, orders, results, syntax, timetable
from pbmserver.core.markup import Text, rich
from pbmserver.core.office import Office
from pbmserver.core.script import MAX_COMMANDS, Command
from pbmserver.core.table import Table
from pbmserver.core.visit import OWN, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal, when

MAX_GAMES_LISTED = 100
HISTORY_DAYS = 7
HISTORY_LINES = 1000
MAX_HISTORY_LINES = 20_000


def general(office: Office, command: Command) -> Reply:
    """Answer a command that concerns no one game."""
    if command.name == "help":
        return None, office.wording.render("help.txt", address=office.server.address).rstrip()
    if command.name == "version":
        return Phrase("asking.version", version=version("pbmserver"))
    if command.name == "list":
        return None, _directory(office)
    return Refusal(f"asking.{command.name}", **({"most": MAX_COMMANDS} if command.name == "too_many" else {}))


GENERAL = ("help", "version", "register", "diary", "unsupported", "unreadable", "too_many", "stray_if")


@verb(*GENERAL)
def _general(visit: Visit, command: Command) -> Reply:
    return general(visit.office, command)


@verb("no_such_game")
def _misnamed(visit: Visit, command: Command) -> Reply:
    return Refusal("letters.line_names_no_game", name=command.args[0])


def _directory(office: Office) -> str:
    statuses = ("forming", "running", "paused")
    names = [name for status in statuses for name in office.store.games.names(status, MAX_GAMES_LISTED + 1)]
    tables = [table for name in names[:MAX_GAMES_LISTED] if (table := Table.load(office, name))]
    games = [{"game": table.game, "places": forming.places_left(table.game)} for table in tables]
    return office.wording.render("games.txt", games=games, more=len(names) > len(games)).rstrip()


def _asked(visit: Visit, command: Command) -> Table | Phrase:
    name = command.args[0].lower()
    if name in ("", visit.game.name):
        return visit.table
    return Table.load(visit.office, name) or Refusal("letters.no_such_game", name=command.args[0])


@verb("list", "map", "status")
def status(visit: Visit, command: Command) -> Reply:
    if command.name == "list" and command.args[0].lower() in ("full", "all", "games"):
        return None, _directory(visit.office)
    table = _asked(visit, command)
    if isinstance(table, Phrase):
        return table
    game, turn = table.game, table.game.open_turn
    overseer = table is visit.table and visit.proven and visit.member.neutral_gm
    text = table.render(
        "status.txt",
        record=game,
        places=forming.places_left(game),
        sentence=endings.sentence(table),
        due=turn and when(turn.deadline, table.zones(visit.member)),
        awaited=timetable.awaited(game, turn) if turn and turn.stage != "open" else [],
        filed={seat: orders.standing(table, seat) for seat in turn.phase.asked} if turn and overseer else {},
        members=game.members if overseer else [],
    )
    eyes = game.viewpoint(visit.member) if table is visit.table and visit.proven else None
    if command.name == "map" and game.turn:
        seats = visit.member.posts if table is visit.table and visit.proven and turn else []
        own = [order for seat in seats for order in orders.on_file(table, seat)]
        title = f"{game.turn.phase.title}, your orders" if own else game.turn.phase.title
        visit.show(table.figure(title, seats[0] if seats else eyes, orders=own))
    parts: list[str] = [text]
    if game.turn:
        parts.append(endings.summary(table) if command.name == "status" else results.listing(table, eyes))
    return None, Text("\n\n".join(parts), lambda: "".join(map(rich, parts)))


@verb("summary")
def summary(visit: Visit, command: Command) -> Reply:
    table = _asked(visit, command)
    if isinstance(table, Phrase):
        return table
    if table.game.turn is None:
        return Refusal("letters.not_started", game=table.game.name)
    return None, endings.finale(table) if table.game.ending else endings.summary(table)


@verb("whogame", needs=OWN | Needs.STARTED)
def whogame(visit: Visit, command: Command) -> Reply:
    if visit.game.hides_names and not visit.member.neutral_gm:
        return Refusal("asking.anonymous")
    roster = endings.roster(visit.table, unmasked=visit.member.neutral_gm)
    return None, visit.table.render("roster.txt", roster=roster)


@verb("resend", needs=Needs.MEMBER | Needs.STARTED)
def resend(visit: Visit, command: Command) -> Reply:
    table = visit.table
    if entry := table.last_played():
        results.mail(table, [visit.member], results.Played.logged(entry), {})
    elif visit.game.ending:
        return None, endings.finale(table)
    else:
        results.announce_start(table, [visit.member])
    return Phrase("asking.resent")


@verb("record", "record_of", needs=OWN)
def record(visit: Visit, command: Command) -> Reply:
    member = visit.member
    address = command.args[0].lower() if command.args else member.address
    # A record could be matched against a seat's missed turns, which would unmask an anonymous game.
    if address != member.address and not (member.neutral_gm and visit.game.member(address)):
        return Refusal("asking.record_is_private")
    return Phrase("asking.record", address=address, marks=visit.office.store.people.conduct(address))


@verb("history")
def history(visit: Visit, command: Command) -> Reply:
    table = _asked(visit, command)
    if isinstance(table, Phrase):
        return table
    options = {str(node.data): syntax.text(node) for node in command.children[1:]}
    zone, played = table.game.policy.zone, table.played()
    latest = played[-1].at if played else table.now
    try:
        since = min(latest, table.now - timedelta(days=HISTORY_DAYS))
        since = (
            times.moment(options["since"], table.now, zone, time(0), past=True)
            if "since" in options
            else since
        )
        until = (
            times.moment(options["until"], table.now, zone, time.max, past=True)
            if "until" in options
            else table.now
        )
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if not options.get("lines", "1").isdecimal():
        return Refusal("asking.unreadable")
    skipped = range(0)
    if "skip_from" in options and played:
        ends = [
            table.rules.find_phase(table.view(None), options[key])
            for key in ("skip_from", "skip_to")
            if key in options
        ]
        if None in ends:
            return Refusal("master.no_such_phase", text=options["skip_from"])
        ranks = [end.rank for end in ends if end]
        skipped, since = range(ranks[0], ranks[1] + 1 if ranks[1:] else 2**62), played[0].at
    items = [
        (e.at, e.data["topic"], e.data["text"]) for e in table.entries("public") if since <= e.at <= until
    ]
    for entry, following in zip(played, [*played[1:], None], strict=False):
        phase = entry.data["turn"]["phase"]
        if since <= entry.at <= until and phase["rank"] not in skipped:
            text = results.past(table, entry, results.Played.logged(following).turn if following else None)
            items.append((entry.at, f"{phase['label']} Results", text))
    mails = [
        (format_datetime(table.local(at)), table.subject(topic), text) for at, topic, text in sorted(items)
    ]
    lines = table.render("history.txt", mails=mails).splitlines()
    most = min(int(options.get("lines", str(HISTORY_LINES))[:9]), MAX_HISTORY_LINES)
    return Phrase(
        "asking.history", count=len(items), since=since, cut=most if len(lines) > most else 0
    ), "\n".join(lines[:most])
