"""What anybody may ask, and what a reader sets for themselves."""

import hmac
import re

from pbmserver.club import entries, ratings, script, standings, zine
from pbmserver.club.desk import Desk
from pbmserver.club.records import Issue, Person, Piece, Tournament
from pbmserver.club.script import Command
from pbmserver.club.visit import Reply, Visit, verb
from pbmserver.core.game import new_seed
from pbmserver.core.markup import Text, rich
from pbmserver.core.office import Ration
from pbmserver.core.wording import Phrase

COPIES_PER_HOUR = 5


def help_text(desk: Desk, address: str) -> str:
    listed = [t.name for t in desk.files.all(Tournament) if t.status in ("open", "running")]
    return desk.render("help", zine=desk.charter.zine, tournaments=listed, editor=desk.is_editor(address))


@verb("help", who="anybody")
def _help(visit: Visit, command: Command) -> Reply:
    office, ours = visit.desk.office, help_text(visit.desk, visit.address)
    if command.line.lower().strip(" .!") != "help":
        return [ours]
    return [office.wording.render("help.txt", address=office.server.address).rstrip(), ours]


@verb(*script.DETAILS, who="anybody")
def _stray_detail(visit: Visit, command: Command) -> Reply:
    return [Phrase("club.stray_detail")]


@verb("ratings", who="anybody")
def _ratings(visit: Visit, command: Command) -> Reply:
    lists = visit.desk.named(ratings.lists(visit.desk))
    return [visit.desk.render("ratings", ratings=lists) if lists else Phrase("club.no_ratings")]


@verb("standings", who="anybody")
def _standings(visit: Visit, command: Command) -> Reply:
    desk = visit.desk
    known = [t for t in desk.files.all(Tournament) if t.status != "cancelled"]
    current = [t for t in known if t.status != "over"] or known[-1:]
    wanted = [t for t in entries.called(desk, command.words) if t in known] if command.words else current
    if not wanted:
        return [Phrase("tournaments.no_such", names=[t.name for t in known])]
    parts = [standings.text(desk, tournament) for tournament in wanted]
    return [Text("\n\n".join(parts), lambda: "".join(map(rich, parts)))]


@verb("name", who="proven")
def _name(visit: Visit, command: Command) -> Reply:
    person, name = visit.person, " ".join(command.words.split())
    if fault := visit.desk.name_fault(person, name):
        return [Phrase(f"club.name_{fault}", name=person.called)]
    person.name = name
    visit.desk.files.put(person)
    return [Phrase("club.named", name=name)]


@verb("new_key", who="proven")
def _new_key(visit: Visit, command: Command) -> Reply:
    visit.desk.files.put(visit.person.model_copy(update={"seed": new_seed()}))
    return [Phrase("club.new_key")]


@verb("plain", "html", who="proven")
def _format(visit: Visit, command: Command) -> Reply:
    visit.desk.office.store.people.prefer(visit.address, plain=command.name == "plain")
    return [Phrase("club.format", plain=command.name == "plain")]


@verb("subscribe", who="proven")
def _subscribe(visit: Visit, command: Command) -> Reply:
    desk, person = visit.desk, visit.person
    person.subscribed = True
    desk.files.put(person)
    coming = next(zine.coming(desk))
    facts = {"number": coming.number, "date": coming.date, "name": person.called}
    return [Phrase("zine.subscribed", title=zine.terms(desk).title, **facts)]


def leaver(desk: Desk, command: Command) -> Person | None:
    """Return the reader whose unsubscribe link this is. Its code is good for nothing else."""
    found = re.fullmatch(r"([0-9]{1,9})-([0-9a-f]{12})", command.words)
    person = desk.files.get(Person, int(found[1])) if found and command.name == "unsubscribe" else None
    return person if found and person and hmac.compare_digest(person.leaving, found[2]) else None


def let_go(desk: Desk, person: Person, *, tell: bool) -> None:
    if person.subscribed and tell:
        desk.tell(person.address, Phrase("zine.farewell"))
    person.subscribed = False
    desk.files.put(person)
    for ad in (piece for piece in desk.files.of(Piece, person.address) if piece.sort == "ad"):
        zine.close_ad(desk, ad)


@verb("unsubscribe", who="anybody")
def _unsubscribe(visit: Visit, command: Command) -> Reply:
    """Without a code, the letter has been held unless it was proven."""
    person = leaver(visit.desk, command) or visit.desk.find(visit.address)
    if person is None or not person.subscribed:
        return [Phrase("zine.not_subscribed")]
    let_go(visit.desk, person, tell=person.address != visit.address)
    return [Phrase("zine.unsubscribed")]


@verb("issue", who="subscriber")
def _back_number(visit: Visit, command: Command) -> Reply:
    desk = visit.desk
    numbers = [int(name) for name in desk.office.store.club.names(Issue.kind)]
    issue = desk.files.get(Issue, (command.numbers or numbers or [0])[-1])
    if issue is None:
        return [Phrase("zine.no_such_issue", numbers=numbers)]
    sent = zine.send(desk, issue, [visit.person], Ration("back number", COPIES_PER_HOUR))
    return [Phrase("zine.copy_sent" if sent else "club.too_fast")]
