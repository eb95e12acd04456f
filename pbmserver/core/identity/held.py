"""Letters that wait for the word CONFIRM."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field

from pbmserver.config.schedule import HOUR
from pbmserver.core.commands.request import Request
from pbmserver.core.context import Context
from pbmserver.core.game import orders
from pbmserver.core.game.record import Member, new_seed
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import keys
from pbmserver.core.notify.outgoing import Priority, RateLimit
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.script import Script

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


def keep(context: Context, held: Held) -> None:
    context.store.inbox.hold(held.code, held.game, held.address, held.arrived, held.model_dump_json())


def find(context: Context, code: str, address: str) -> Held | None:
    data = context.store.inbox.held(code.lower(), address)
    held = Held.model_validate_json(data) if data else None
    return held if held and (held.serial is not None or context.now - held.arrived <= KEPT_FOR) else None


def waiting(session: GameSession, member: Member) -> list[Held]:
    """Return a member's letters that could still be confirmed, the latest first."""
    rows = session.context.store.inbox.all_held(
        session.game.name, member.address, session.now - KEPT_FOR, MAX_LISTED
    )
    return [
        held for held in map(Held.model_validate_json, rows) if held.serial in (None, session.game.serial)
    ]


def query(request: Request, held: Held, script: Script, thread: tuple[str, ...]) -> str | None:
    """Keep a letter, show it to the address on file, and ask what to do with it."""
    session, member = request.session, request.member
    turn = session.game.open_turn
    others = [(other.code, excerpt(other.text, 60)) for other in waiting(session, member)]
    keep(session.context, held)
    readings = orders.trial(session, session.game.orders_for(member), script.orders)
    text = session.mailer.render("held.txt", readings=readings, text=held.text[:MAX_SHOWN], others=others)
    phrase = Phrase(
        f"held.{held.kind}", held=held, arrived=held.arrived, turn=turn, deadline=turn and turn.deadline
    )
    mail = session.mailer.notice(
        member,
        phrase,
        *[session.mailer.say(note.phrase, member) for note in request.answers if note.phrase],
        # A stranger's words are not mailed on to whatever address they put in From.
        request.blank(text) if member.belongs else "",
    )
    rate_limit = RateLimit("query", QUERIES_PER_HOUR, session.now + HOUR) if member.belongs else strangers()
    envelope = replace(
        session.mailer.envelope(member, Priority.ANSWER, held=held.code), rate_limit=rate_limit
    )
    return session.context.post(envelope, replace(mail, answer=True, thread=thread))


def strangers() -> RateLimit:
    return RateLimit("stranger", STRANGERS_PER_HOUR)


def excerpt(text: str, length: int) -> str:
    return " ".join(text.split())[:length]


def ask_new_address(request: Request, address: str) -> None:
    session = request.session
    held = Held(
        kind="address",
        game=request.game.name,
        address=address,
        member=request.member.id,
        arrived=request.at,
        sender="",
    )
    keep(session.context, held)
    newcomer = Member(id=0, address=address)
    envelope = replace(
        session.mailer.envelope(newcomer, Priority.ANSWER, held=held.code), rate_limit=strangers()
    )
    session.context.post(envelope, session.mailer.notice(newcomer, Phrase("held.address", held=held)))


def change_address(session: GameSession, held: Held) -> Member | None:
    """Move a member to the address that has just confirmed it, unless that is another member's."""
    game = session.game
    member = game.member_by_id(held.member or 0)
    game.members = [other for other in game.members if other.belongs]
    if member is None or not member.belongs or game.member(held.address):
        return None
    old = member.model_copy()
    member.address, member.seed, member.signs = held.address, new_seed(), False
    for name in member.seats if game.turn else ():
        game.seats[name].holders[-1].address = held.address
    session.context.store.people.move(game.name, old.address, held.address)
    session.log("moved", old=old.address, new=held.address)
    session.mailer.tell(
        [Member(id=0, address=old.address)], Phrase("letters.address_changed", address=held.address)
    )
    return member
