"""Who wrote a letter, and whether that is proven. docs/player/identity.md has the threat model."""

from dataclasses import dataclass, field

from pbmserver.core.game.record import Member, new_seed
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import keys
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.letters.routing import SignOn
from pbmserver.core.notify.outgoing import RateLimit
from pbmserver.core.notify.templates import Phrase


@dataclass
class Identity:
    member: Member | None
    """None for somebody who is not in the game."""
    proof: str | None = None
    key_serial: int | None = None
    """The phase of the member's key that the letter was sent to."""
    doubt: str = "no_key"
    """Why there is no proof."""
    refusal: Phrase | None = None
    notes: list[Phrase] = field(default_factory=list)


def identify(session: GameSession, incoming: Incoming, signon: SignOn | None) -> Identity:
    game = session.game
    who = Identity(game.member(incoming.letter.sender))
    member = who.member
    key = incoming.key if incoming.game == game.name else ""
    who.key_serial = keys.serial_of(member, key, game.serial) if member else None
    if game.policy.identity == "sender":
        who.proof = "sender"
    elif incoming.signed:
        who.proof = "dkim"
        if member:
            member.signs = True
    elif member and who.key_serial == game.serial:
        who.proof, who.doubt = None if member.signs else "key", "unsigned"
    elif who.key_serial is not None:
        who.doubt = "old_key"
    if key:
        _replace_leaked_key(session, incoming, who)
    if signon and (signon.role or signon.password):
        _sign_on(session, incoming, signon, who)
    return who


def _replace_leaked_key(session: GameSession, incoming: Incoming, who: Identity) -> None:
    game = session.game
    if who.member and who.key_serial is not None:
        if incoming.shared_key and who.key_serial == game.serial:
            who.member.seed = new_seed()
            who.notes.append(Phrase("letters.key_was_shared"))
        return
    for owner in game.members:
        if keys.serial_of(owner, incoming.key, game.serial) == game.serial:
            owner.seed = new_seed()
            # In an anonymous game the address might be a rival's.
            sender = None if game.hides_names else incoming.letter.sender
            session.mailer.tell([owner], Phrase("letters.key_was_used", sender=sender))


def _sign_on(session: GameSession, incoming: Incoming, signon: SignOn, who: Identity) -> None:
    game, own = session.game, who.member
    seat = session.seat(signon.role)
    if seat:
        claimed = game.holders([seat])
    elif signon.role in ("m", "master", "gm"):
        claimed = game.masters
    else:
        claimed = [own] if own and not signon.role else []
    if own in claimed:
        claimed = [own]
    for member in claimed if signon.password else ():
        locked = member.next_guess
        if keys.try_password(member, signon.password, incoming.arrived):
            if member is not own:
                who.key_serial = None
                who.notes = [Phrase("letters.came_from", sender=incoming.letter.sender)]
            who.member, who.proof = member, "password"
            return
        if member.next_guess != locked:
            session.mailer.tell(
                [member],
                Phrase("letters.password_locked", until=member.next_guess),
                rate_limit=RateLimit("locked", 1),
            )
    if own is None or own not in claimed:
        # The same words whatever was wrong, so that a guess learns nothing.
        who.refusal = Phrase("letters.signon_failed", game=game.name)
    elif signon.password:
        who.notes.append(Phrase("letters.wrong_password" if own.password else "letters.no_password"))
