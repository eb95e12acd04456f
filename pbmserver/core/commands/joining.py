"""Coming and going: players, observers and standbys."""

import re

from pbmserver.core import entries, forming, standbys, teams
from pbmserver.core.commands import names, own
from pbmserver.core.script import Command
from pbmserver.core.visit import OWN, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal

MAX_MEMBERS = 500


def _admit(visit: Visit, command: Command) -> Phrase | None:
    if not visit.member.belongs and len(visit.game.members) > MAX_MEMBERS:
        return Refusal("seats.crowded", most=MAX_MEMBERS)
    own.set_password(visit, command)
    return None


@verb("join", needs=Needs.PROOF)
def join(visit: Visit, command: Command) -> Reply:
    game, member = visit.game, visit.member
    if member.posts or member.entrant:
        return _admit(visit, command) or Phrase("seats.already_in", game=game.name)
    if member.gm and game.setup.blind:
        return Refusal("master.blind")
    if seat := teams.invited_to(game, member):
        return _admit(visit, command) or teams.join(visit.table, member, seat)
    if entries.are_open(game):
        return _admit(visit, command) or entries.admit(visit.table, member, visit.names, brief=True)
    if game.status != "forming" or forming.places_left(game) <= 0:
        return Refusal("seats.full", game=game.name)
    if refusal := _admit(visit, command):
        return refusal
    member.entrant, member.standby, member.observer = True, False, False
    wanted = visit.table.seat(command.args[0].rpartition("@")[0])
    member.preference = [[wanted]] if wanted else []
    visit.table.log("joined", address=member.address)
    return Phrase("seats.joined", game=game.name, places=forming.places_left(game))


@verb("create", needs=Needs.PROOF)
def create(visit: Visit, command: Command) -> Reply:
    """Welcome the creator. The game itself was made when the letter was routed."""
    own.set_password(visit, command)
    # In njudge's spelling the creator plays, until BECOME MASTER.
    visit.member.entrant = command.args[0].startswith("?")
    return Phrase("seats.created", game=visit.game.name, plays=visit.member.entrant)


@verb("prefer", needs=OWN)
def prefer(visit: Visit, command: Command) -> Reply:
    if not visit.member.entrant:
        return Refusal("seats.no_draw_for_you")
    preference: list[list[str]] = []
    for tie, run in re.findall(r"\[([^\]]*)\]|([^\[\]]+)", command.args[0].replace("*", "")):
        if (tie or run).strip(" ,;"):
            # Here "FRA" can only be three initials: one name would be no list.
            text = tie or run
            seats = names.seats(
                visit.table, " ".join(text) if text.strip().isupper() and _initials(visit, text) else text
            )
            if isinstance(seats, Phrase):
                return seats
            seats = [seat for seat in seats if not any(seat in earlier for earlier in preference)]
            preference += [seats] if tie else [[seat] for seat in seats]
    visit.member.preference = preference
    return Phrase("seats.preference", ties=preference)


def _initials(visit: Visit, text: str) -> bool:
    return visit.table.seat(text) is None and all(visit.table.seat(letter) for letter in text.strip())


@verb("observe", needs=Needs.PROOF)
def observe(visit: Visit, command: Command) -> Reply:
    if refusal := _admit(visit, command):
        return refusal
    visit.member.observer = True
    return Phrase("seats.observing", game=visit.game.name)


@verb("standby", needs=Needs.PROOF)
def standby(visit: Visit, command: Command) -> Reply:
    game, member = visit.game, visit.member
    if game.ending:
        return Refusal("letters.game_over", game=game.name)
    if member.posts or member.entrant or member.gm or game.has_played(member.address):
        return Refusal("seats.cannot_stand_by")
    if refusal := _admit(visit, command):
        return refusal
    member.standby = True
    standbys.call_for_empty_seats(visit.table)
    return Phrase("seats.standing_by", game=game.name)


@verb("takeover", needs=Needs.PROOF | Needs.TURN)
def takeover(visit: Visit, command: Command) -> Reply:
    seat = visit.game.called_for(visit.member)
    if seat is None:
        return Refusal("seats.not_called", game=visit.game.name)
    seats = list(holder.seats) if (holder := visit.game.holder(seat)) else [seat]
    if visit.game.seats[seat].status == "playing":
        standbys.mark(visit.table, seat, "dropped")
    standbys.hand_over(visit.table, seats, visit.member)
    return _admit(visit, command) or Phrase("seats.you_took_over", seats=seats)


@verb("decline", needs=OWN)
def decline(visit: Visit, command: Command) -> Reply:
    seat = visit.game.called_for(visit.member)
    if seat is None:
        return Refusal("seats.not_called", game=visit.game.name)
    standbys.pass_over(visit.table, seat)
    return Phrase("seats.declined")


@verb("resign", "leave", needs=OWN)
def resign(visit: Visit, command: Command) -> Reply:
    table, game, member = visit.table, visit.game, visit.member
    seats = list(member.seats)
    if seats and game.turn is None:
        return Refusal("seats.named_in_config")
    if seats and command.name == "leave" and not game.ending and set(seats) - set(game.out):
        return Refusal("seats.leave_is_not_resign")
    if member.gm and not seats:
        if len(game.masters) == 1:
            return Refusal("master.last_gm")
        member.gm = False
    if member.team:
        teams.release(table, member)
    standbys.dismiss(table, member)
    if seats and not game.ending:
        standbys.vacate(table, seats, "resigned")
        table.announce(Phrase("seats.resigned", seats=seats), but=member)
        standbys.call_for_empty_seats(table)
    member.seats = []
    return Phrase("seats.left", game=game.name)
