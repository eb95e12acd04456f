"""Letters that wait for the word CONFIRM."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field

from pbmserver.core import keys, orders
from pbmserver.core.game import Member, new_seed
from pbmserver.core.office import Office, Priority, Ration
from pbmserver.core.script import Script
from pbmserver.core.table import Table
from pbmserver.core.visit import Visit
from pbmserver.core.wording import Phrase
from pbmserver.schedule import HOUR

KEPT_FOR = timedelta(days=14)
QUERIES_PER_HOUR = 10
STRANGERS_PER_HOUR = 5
MAX_LISTED = 10
MAX_SHOWN = 3000
CODE_IN_SUBJECT = re.compile(r"(?i) ?\[(confirm|press) ([0-9a-f]{12})\]")


class Held(BaseModel):
    code: str = Field(default_factory=keys.new_code)
    kind: Literal["unproven", "stale", "press", "signup", "address"]
    why: str = ""
    game: str
    address: str
    """Who may confirm it."""
    member: int | None = None
    serial: int | None = None
    """The phase with which it lapses, if it has anything to do with one."""
    arrived: datetime
    sender: str
    names: tuple[str, ...] = ()
    text: str = ""
    passwords: list[str | None] = []
    """For each command, the hash of the password that it sets."""
    press: dict[str, Any] | None = None
    """The press that it answers."""


def keep(office: Office, held: Held) -> None:
    office.store.inbox.hold(held.code, held.game, held.address, held.arrived, held.model_dump_json())


def find(office: Office, code: str, address: str) -> Held | None:
    data = office.store.inbox.held(code.lower(), address)
    held = Held.model_validate_json(data) if data else None
    return held if held and (held.serial is not None or office.now - held.arrived <= KEPT_FOR) else None


def waiting(table: Table, member: Member) -> list[Held]:
    """Return a member's letters that could still be confirmed, the latest first."""
    rows = table.office.store.inbox.all_held(
        table.game.name, member.address, table.now - KEPT_FOR, MAX_LISTED
    )
    return [held for held in map(Held.model_validate_json, rows) if held.serial in (None, table.game.serial)]


def query(visit: Visit, held: Held, script: Script, thread: tuple[str, ...]) -> str | None:
    """Keep a letter, show it to the address on file, and ask what to do with it."""
    table, member = visit.table, visit.member
    turn = table.game.open_turn
    others = [(other.code, excerpt(other.text, 60)) for other in waiting(table, member)]
    keep(table.office, held)
    readings = orders.trial(table, table.game.orders_for(member), script.orders)
    text = table.render("held.txt", readings=readings, text=held.text[:MAX_SHOWN], others=others)
    phrase = Phrase(
        f"held.{held.kind}", held=held, arrived=held.arrived, turn=turn, deadline=turn and turn.deadline
    )
    mail = table.notice(
        member,
        phrase,
        *[table.say(note.phrase, member) for note in visit.answers if note.phrase],
        # A stranger's words are not mailed on to whatever address they put in From.
        visit.blank(text) if member.belongs else "",
    )
    ration = Ration("query", QUERIES_PER_HOUR, table.now + HOUR) if member.belongs else strangers()
    envelope = replace(table.envelope(member, Priority.ANSWER, held=held.code), ration=ration)
    return table.office.post(envelope, replace(mail, answer=True, thread=thread))


def strangers() -> Ration:
    return Ration("stranger", STRANGERS_PER_HOUR)


def excerpt(text: str, length: int) -> str:
    return " ".join(text.split())[:length]


def ask_new_address(visit: Visit, address: str) -> None:
    table = visit.table
    held = Held(
        kind="address",
        game=visit.game.name,
        address=address,
        member=visit.member.id,
        arrived=visit.at,
        sender="",
    )
    keep(table.office, held)
    newcomer = Member(id=0, address=address)
    envelope = replace(table.envelope(newcomer, Priority.ANSWER, held=held.code), ration=strangers())
    table.office.post(envelope, table.notice(newcomer, Phrase("held.address", held=held)))


def change_address(table: Table, held: Held) -> Member | None:
    """Move a member to the address that has just confirmed it, unless that is another member's."""
    game = table.game
    member = game.member_by_id(held.member or 0)
    game.members = [other for other in game.members if other.belongs]
    if member is None or not member.belongs or game.member(held.address):
        return None
    old = member.model_copy()
    member.address, member.seed, member.signs = held.address, new_seed(), False
    for name in member.seats if game.turn else ():
        game.seats[name].holders[-1].address = held.address
    table.office.store.people.move(game.name, old.address, held.address)
    table.log("moved", old=old.address, new=held.address)
    table.tell([Member(id=0, address=old.address)], Phrase("letters.address_changed", address=held.address))
    return member
