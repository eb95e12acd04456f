"""Letters that are dealt with outside any game, before their writer is identified."""

from pbmserver.core.commands.practice import asked_for
from pbmserver.core.context import Context
from pbmserver.core.game.session import GameSession
from pbmserver.core.letters import other_address, receipts, routing
from pbmserver.core.letters.handler import Disposition
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.setup import practice


def start_practice(
    context: Context, incoming: Incoming, script: GameScript, found: GameSession | None
) -> Disposition | None:
    """Obey a letter's PRACTICE, if it has one. `found` is the game that the letter would otherwise go to."""
    sender = incoming.letter.sender
    if (command := asked_for(context, script, sender, found)) is None:
        return None
    context.cause.proven = incoming.signed
    started = practice.start(context, sender, command.args[0], proven=incoming.signed)
    if isinstance(started, GameSession):
        return Disposition("obeyed" if incoming.signed else "answered", started.game.name)
    subject = f"your letter to {context.server.code}"
    return _answered(receipts.send_plain(context, incoming, subject, started) if started else None)


def unsubscribe(context: Context, subject: str, *, tell: bool) -> Disposition | None:
    """Obey a letter whose subject is from an observer's List-Unsubscribe link."""
    if (found := routing.unsubscriber(context, subject)) is None:
        return None
    session, leaver = found
    leaver.observer = False
    if tell:
        session.mailer.tell([leaver], Phrase("seats.unsubscribed", game=session.game.name))
    session.save()
    return Disposition("obeyed", session.game.name)


def answer(
    context: Context, incoming: Incoming, script: GameScript, subject: str, why: Phrase
) -> Disposition:
    """Say `why` the letter has no game, and answer those of its commands that need none."""
    if other_address.claimed(script) and _is_stranger(context, incoming):
        return _answered(send_not_on_file(context, incoming, script))
    return _answered(receipts.send_without_game(context, incoming, script, subject, why))


def club_address(context: Context, script: GameScript) -> Phrase | None:
    """Say where to write, if the letter signs on to the club."""
    if not routing.signs_on_to_club(script):
        return None
    server = context.server
    address = server.judge.tagged(routing.CLUB) if server.plus_addressing else server.judge.address
    return Phrase("letters.for_the_club", address=address)


def send_not_on_file(context: Context, incoming: Incoming, script: GameScript) -> str | None:
    """The words are the same whoever is in the game, which may be anonymous."""
    claims = bool(other_address.claimed(script))
    phrase = Phrase("addresses.not_on_file", address=incoming.letter.sender, claims=claims)
    return receipts.send_plain(context, incoming, "", phrase, not_on_file=True)


def answer_reply_to_notice(context: Context, incoming: Incoming, script: GameScript) -> Disposition | None:
    """An address that is not on file cannot settle that by answering the notice which says so."""
    sender = incoming.letter.sender
    if not (other_address.needs_main_address(script, sender) and _is_stranger(context, incoming)):
        return None
    phrase = Phrase("addresses.confirm_there", address=sender)
    return _answered(receipts.send_plain(context, incoming, "", phrase, not_on_file=True))


def _is_stranger(context: Context, incoming: Incoming) -> bool:
    return not context.store.games.of_member(incoming.letter.sender, 1)


def _answered(receipt: str | None) -> Disposition:
    return Disposition("answered", data={"receipt": receipt})
