"""Addresses the query or the receipt for a letter to a game, and notes what its writer must still answer."""

from dataclasses import replace
from typing import Any

from pbmserver.core.commands import dispatch, doubts, offers
from pbmserver.core.commands.request import Needs, Request
from pbmserver.core.game import questions
from pbmserver.core.identity.held import Held
from pbmserver.core.letters import plain_words, receipts, triage
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.notify.envelope import Envelope
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import game_script
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.mail.outgoing.compose import Mail


def query(request: Request, script: GameScript, kept: Held, *, show_text: bool) -> tuple[Envelope, Mail]:
    again = kept.code == request.query
    written = game_script.read(kept.text, request.context.store.games.exists) if again else script
    order_text = kept.text if kept.kind == "press" else "" if kept.press else written.orders
    envelope, mail = receipts.query(request, kept, order_text, show_text=show_text)
    if not kept.press and kept.serial is None and plain_words.is_plain(request, script, {}):
        envelope = replace(envelope, empty=True)  # It may be an automatic reply.
    if kept.serial is not None and (kept.kind != "press" or kept.why == "orders"):
        _ask(request, envelope.ref, confirm=True)
    return replace(envelope, recipient=receipts.recipient(request)), mail


def send_receipt(
    request: Request,
    incoming: Incoming,
    script: GameScript,
    thread: dict[str, Any],
    *,
    was_member: bool,
    released: bool,
    queried: bool,
) -> str | None:
    """`released` says that the letter confirmed a held one, and `queried` that it has drawn a query too."""
    seen = letters_so_far(request) if request.ordered or not _did_other_things(request, script, thread) else 0
    about: dict[str, Any] = {"letters": seen, **offers.noted(request)}
    if route := receipts.press_route(request):
        about["sent"] = route
    envelope = receipts.envelope(request, script, about, was_member=was_member)
    if route:
        request.note(Phrase("press.about_replies"))
    if released and (others := request.held_letters()):
        request.note(Phrase("held.others", others=others))
    if released or triage.press_answered(request, script, thread):
        envelope = replace(envelope, empty=False)
    ref = receipts.send(request, incoming, envelope)
    has_answered = request.gave_orders or released or script.first("ready")
    if request.proven and has_answered and not queried:
        questions.settle(request.session, request.member, request.at)
    if any(reading.problems for reading in request.readings.values()):
        _ask(request, ref, confirm=False)
    return ref


def letters_so_far(request: Request) -> int:
    turn = request.game.turn
    return turn.letters if turn else 0


def _ask(request: Request, ref: str | None, *, confirm: bool) -> None:
    if questions.is_punctual(request.session, request.member, request.arrived):
        questions.ask(request.session, request.member, ref, confirm=confirm)


def _did_other_things(request: Request, script: GameScript, thread: dict[str, Any]) -> bool:
    """If so, "undo that" in answer to its receipt may mean a vote or some press, and not any orders."""
    others = [c for c in script.commands if c.name not in (*doubts.COMMANDS, "ready", "become")]
    was_press = "press" in thread or script.first("send") is not None
    refused = request.unsettled and not request.asked_again
    return refused or was_press or dispatch.any_needs(others, Needs.PROOF)
