"""Commands to join or leave a game as a player, observer or standby."""

import re

from pbmserver.core.commands import account, names
from pbmserver.core.commands.request import OWN, Needs, Reply, Request, verb
from pbmserver.core.game import teams
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing.script import Command
from pbmserver.core.phases import standbys
from pbmserver.core.setup import entries, forming

MAX_MEMBERS = 500


def _admit(request: Request, command: Command) -> Phrase | None:
    if not request.member.belongs and len(request.game.members) > MAX_MEMBERS:
        return Refusal("seats.crowded", most=MAX_MEMBERS)
    account.set_password(request, command)
    return None


@verb("join", needs=Needs.PROOF)
def join(request: Request, command: Command) -> Reply:
    game, member = request.game, request.member
    if member.order_seats or member.entrant:
        return _admit(request, command) or Phrase("seats.already_in", game=game.name)
    if member.gm and game.setup.blind:
        return Refusal("master.blind")
    if seat := teams.invited_to(game, member):
        return _admit(request, command) or teams.join(request.session, member, seat)
    if entries.are_open(game):
        return _admit(request, command) or entries.admit(request.session, member, request.names, brief=True)
    if game.status != "forming" or forming.places_left(game) <= 0:
        return Refusal("seats.full", game=game.name)
    if refusal := _admit(request, command):
        return refusal
    member.entrant, member.standby, member.observer = True, False, False
    wanted = request.session.seat(command.args[0].rpartition("@")[0])
    member.preference = [[wanted]] if wanted else []
    request.session.log("joined", address=member.address)
    return Phrase("seats.joined", game=game.name, places=forming.places_left(game))


@verb("create", needs=Needs.PROOF)
def create(request: Request, command: Command) -> Reply:
    """Welcome the creator. The game itself was made when the letter was routed."""
    account.set_password(request, command)
    # With njudge's form, SIGNON ?game, the creator is a player until they send BECOME MASTER.
    request.member.entrant |= command.args[0].startswith("?")
    return Phrase("seats.created", game=request.game.name, plays=request.member.entrant)


@verb("prefer", needs=OWN)
def prefer(request: Request, command: Command) -> Reply:
    if not request.member.entrant:
        return Refusal("seats.no_draw_for_you")
    preference: list[list[str]] = []
    for tie, run in re.findall(r"\[([^\]]*)\]|([^\[\]]+)", command.args[0].replace("*", "")):
        if (tie or run).strip(" ,;"):
            # A preference is a list, so capitals that are not a seat's name are read as initials.
            text = tie or run
            seats = names.seats(
                request.session,
                " ".join(text) if text.strip().isupper() and _initials(request, text) else text,
            )
            if isinstance(seats, Phrase):
                return seats
            seats = [seat for seat in seats if not any(seat in earlier for earlier in preference)]
            preference += [seats] if tie else [[seat] for seat in seats]
    request.member.preference = preference
    return Phrase("seats.preference", ties=preference)


def _initials(request: Request, text: str) -> bool:
    return request.session.seat(text) is None and all(request.session.seat(letter) for letter in text.strip())


@verb("observe", needs=Needs.PROOF)
def observe(request: Request, command: Command) -> Reply:
    if refusal := _admit(request, command):
        return refusal
    request.member.observer = True
    return Phrase("seats.observing", game=request.game.name)


@verb("standby", needs=Needs.PROOF)
def standby(request: Request, command: Command) -> Reply:
    game, member = request.game, request.member
    if game.ending:
        return Refusal("letters.game_over", game=game.name)
    if member.order_seats or member.entrant or member.gm or game.has_played(member.address):
        return Refusal("seats.cannot_stand_by")
    if refusal := _admit(request, command):
        return refusal
    member.standby = True
    standbys.call_for_empty_seats(request.session)
    return Phrase("seats.standing_by", game=game.name)


def no_offer(request: Request, command: Command) -> Phrase | None:
    """Refuse an answer to an offer that is not open. That changes nothing, so it needs no proof."""
    game, member = request.game, request.member
    if command.name not in ("takeover", "decline") or not game.open_turn or game.called_for(member):
        return None
    return Refusal("seats.not_called", game=game.name, listed=member.standby)


@verb("takeover", needs=Needs.PROOF | Needs.TURN)
def takeover(request: Request, command: Command) -> Reply:
    seat = request.game.called_for(request.member)
    assert seat is not None, "`no_offer` has refused it"
    if seat in request.game.out:
        return Refusal("seats.eliminated", seat=seat)
    held = holder.seats if (holder := request.game.holder(seat)) else [seat]
    seats = [name for name in held if name not in request.game.out]
    if request.game.seats[seat].status == "playing":
        standbys.record_conduct(request.session, seat, "dropped")
    standbys.hand_over(request.session, seats, request.member, "standby")
    return _admit(request, command) or Phrase("seats.you_took_over", seats=seats)


@verb("decline", needs=OWN | Needs.TURN)
def decline(request: Request, command: Command) -> Reply:
    seat = request.game.called_for(request.member)
    assert seat is not None, "`no_offer` has refused it"
    standbys.pass_over(request.session, seat)
    return Phrase("seats.declined")


@verb("resign", "leave", needs=OWN)
def resign(request: Request, command: Command) -> Reply:
    session, game, member = request.session, request.game, request.member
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
        teams.release(session, member)
    standbys.dismiss(session, member)
    if seats and not game.ending:
        standbys.vacate(session, seats, "resigned")
        session.mailer.announce(standbys.vacancy(session, "seats.resigned", seats), but=[member])
    member.seats = []
    return Phrase("practice.resigned") if game.practice else Phrase("seats.left", game=game.name)
