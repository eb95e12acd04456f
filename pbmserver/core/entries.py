"""Games that anybody may enter, such as contests."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from pbmserver.core import results, standbys
from pbmserver.core.game import Game, Member, SeatRecord, Tenure
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase
from pbmserver.policy import MAX_SEATS, NO_SEAT_NAMES, SEAT_NAME
from pbmserver.ruleset import Phase, Seat, View


def are_open(game: Game) -> bool:
    turn = game.open_turn
    return game.setup.open and turn is not None and turn.number == 1 and len(game.seats) < MAX_SEATS


def is_entry(table: Table, member: Member, text: str) -> bool:
    """Say whether somebody with no seat has written what would be orders for a new one."""
    view = newcomers_view(table, member) if text.strip() else None
    reading = view and table.rules.read(view, text, ())
    return bool(reading and (reading.taken or reading.problems))


def newcomers_view(table: Table, member: Member) -> View | None:
    """Return what a new seat would see, if this member could take one."""
    if not are_open(table.game) or member.posts or member.gm:
        return None
    name = _name(table, ())
    return table.rules.view(table.rules.admit(table.state(), name), name)


def admit(table: Table, member: Member, called: Sequence[str], *, brief: bool = False) -> Phrase:
    game = table.game
    name = _left_by(game, member.address) or _new_seat(table, member, _name(table, called))
    standbys.reinstate(table, name)
    member.seats, member.observer, member.standby = [name], False, False
    table.log("joined", address=member.address)
    if brief:
        results.brief(table, [member], Phrase("seats.how_to_enter", game=game.name, seat=name))
    return Phrase("seats.entered", game=game.name, seat=name)


def _left_by(game: Game, address: str) -> str | None:
    """An entry stays on file when its writer resigns, so a new seat would give them a second one."""
    vacant = {name: seat.holders for name, seat in game.seats.items() if seat.status == "vacant"}
    return next((name for name, held in vacant.items() if held and held[-1].address == address), None)


def _new_seat(table: Table, member: Member, name: str) -> str:
    game = table.game
    game.setup = replace(game.setup, seats=(*game.setup.seats, Seat(name)))
    table.keep(table.rules.admit(table.state(), name))
    phase = table.rules.phase(table.state())
    assert isinstance(phase, Phase), "an entry cannot end the game"
    table.turn.phase = phase
    game.seats[name] = SeatRecord(
        status="playing", holders=[Tenure(address=member.address, since=phase.code)]
    )
    return name


def _name(table: Table, called: Sequence[str]) -> str:
    """Name a seat as its holder's mail program names them, unless that would show an address."""
    own = "" if table.game.policy.anonymous or not called or "@" in called[0] else called[0]
    own = " ".join(re.sub(r"[^\w .'’-]", " ", own).split())[:24].strip()
    if not SEAT_NAME.fullmatch(own) or re.sub(r"[\s_-]", "", own.lower()) in NO_SEAT_NAMES:
        names = (f"Entrant {number}" for number in count(len(table.game.seats) + 1))
    else:
        names = (f"{own} {number}".removesuffix(" 1") for number in count(1))
    return next(name for name in names if not table.seat(name))
