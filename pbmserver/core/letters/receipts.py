"""The mail that answers a letter to a game: a receipt, or a query if the letter is held."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver.core.commands import calling, dispatch, queries, receipt_text
from pbmserver.core.commands.request import Needs, Request
from pbmserver.core.context import Context
from pbmserver.core.game import orders
from pbmserver.core.identity import held, keys
from pbmserver.core.identity.held import Held
from pbmserver.core.letters.incoming import CODE_IN_SUBJECT, Incoming
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.markup import Text, rich
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.parsing.script import Command
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.ruleset import Json

MAX_GENERAL_COMMANDS = 5
_PRESS_WENT = {"press.sent", "press.replied", "teams.sent", "files.with_press"}
_BESIDE_PRESS = ("press.", "held.", "budget.", "bots.", "files.")


def envelope(request: Request, script: GameScript, about: dict[str, Any], *, was_member: bool) -> Envelope:
    """Address a receipt. The "letters" in `about` becomes the `Request.answering` of a reply."""
    has_orders = request.gave_orders
    matters = has_orders or any(dispatch.any_needs(script.commands, need) for need in (Needs.TURN, Needs.GM))
    # A newcomer's receipt ranks lower: where the From address is trusted, anybody can be one many times.
    rank = Rank.NOTICE if matters and was_member else Rank.PRESS
    said = {answer.phrase and answer.phrase.key for answer in request.answers}
    unread = request.unread or any(reading.unread for reading in request.readings.values())
    only_press = bool(said) and said <= _PRESS_WENT and not (has_orders or unread)
    return replace(
        request.session.mailer.envelope(request.member, rank, **about),
        recipient=recipient(request),
        # The result of a call is in its writer's receipt alone, so no later mail may replace that.
        topic="" if only_press or request.calls else "orders" if has_orders else "answer",
        for_digest=only_press,
        lapses=has_orders and not request.calls,
        stranger=not (was_member or request.member.belongs),
        empty=not has_orders and all(command.name == "orders" for command in script.commands),
    )


def recipient(request: Request) -> str:
    """Return the address on file that the letter came from, or else the writer's main one."""
    return request.member.writing_from(request.sender).address


def press_route(request: Request) -> dict[str, Any] | None:
    """If the receipt is only for press, return where a postscript to that would go."""
    said = {answer.phrase.key if answer.phrase else "" for answer in request.answers}
    others = {key for key in said - _PRESS_WENT if not key.startswith(_BESIDE_PRESS)}
    if not request.press_sent or others or request.gave_orders:
        return None
    first, *rest = request.press_sent
    # With several audiences the writer has to name one, as after a bare PRESS line.
    return first if all(each == first for each in rest) else {"heading": "PRESS", "readers": []}


def send(request: Request, incoming: Incoming, envelope: Envelope) -> str | None:
    mailer = request.session.mailer
    text = mailer.render("notice.txt", parts=[receipt_text.render(request)])
    # With the code left in, an answer to this receipt would count as a reply to press or as a confirmation.
    subject = CODE_IN_SUBJECT.sub("", request.blank(incoming.letter.subject))
    subject = subject if subject and not envelope.stranger else mailer.subject("Receipt")
    mail = _reply(incoming, subject, text, request.figures)
    if request.attachments:
        mail = replace(mail, attachments=request.attachments)
    return request.context.post(envelope, mail)


def query(request: Request, kept: Held, order_text: str, *, show_text: bool) -> tuple[Envelope, Mail]:
    """Word the question about a held letter, with the orders that `order_text` would give."""
    session, member, turn = request.session, request.member, request.game.open_turn
    mailer, text = session.mailer, ""
    if show_text:
        others = request.held_letters()
        readings = orders.trial(session, request.game.orders_for(member), order_text)
        shown = kept.text[: held.MAX_SHOWN]
        repeats = {
            seat: calling.repeats(request, order_text, seat, it.at_once) for seat, it in readings.items()
        }
        text = request.blank(
            mailer.render("held.txt", readings=readings, repeats=repeats, text=shown, others=others)
        )
    if kept.kind == "unproven" and not member.belongs:
        turn = None  # A former player has no deadline.
    phrase = Phrase(
        f"held.{kept.kind}", held=kept, arrived=kept.arrived, turn=turn, deadline=turn and turn.deadline
    )
    notes = [mailer.say(note.phrase, member) for note in request.answers if note.phrase]
    # Only what is held for this phase can cost a turn.
    rank = Rank.NOTICE if kept.serial is None else Rank.TURN
    envelope = replace(mailer.envelope(member, rank, held=kept.code), lapses=kept.serial is not None)
    return envelope, mailer.notice(member, phrase, *notes, text)


def send_without_game(
    context: Context, incoming: Incoming, script: GameScript, subject: str, why: Phrase
) -> str | None:
    """Answer the commands that need no game, and say `why` no game was found if anything else was asked."""
    letter = incoming.letter
    general = [c for c in script.commands if c.name in queries.GENERAL or c.name == "list"]
    general = general[:MAX_GENERAL_COMMANDS]
    if not letter.text.strip() or letter.subject.strip().lower() == "help":
        general = general or [Command("help", "")]
    parts: list[Phrase | str] = []
    written = [c for c in script.commands if c.name != "orders" or "".join(c.body).strip()]
    if not general or len(written) > len(general) or letter.refusal:
        parts += [why, letter.refusal or ""]
        if why.key == "letters.stranger" and context.server.practice_games:
            parts.append(Phrase("practice.invitation"))
    for command in general:
        reply = queries.general(context, command)
        parts += [part for part in (reply if isinstance(reply, tuple) else (reply,)) if part]
    # A stranger's subject is not repeated: it may be spam, sent in the name of somebody who never wrote.
    known = context.store.games.of_member(letter.sender, 1)
    subject = subject if known else f"Re: your letter to {context.server.code}"
    return send_plain(
        context, incoming, subject, *parts, empty=not (general or script.first("signon", "join"))
    )


def send_plain(
    context: Context,
    incoming: Incoming,
    subject: str,
    *parts: Phrase | str,
    empty: bool = False,
    **about: Any,
) -> str | None:
    """Send an answer that belongs to no game."""
    sender = incoming.letter.sender
    zones = context.zones(sender, ZoneInfo("UTC"))
    worded = [context.templates.say(part, zones) if isinstance(part, Phrase) else part for part in parts]
    text = context.templates.text("notice.txt", judge=context.server.code, game=None, parts=worded)
    stranger = not context.store.games.of_member(sender, 1)
    envelope = Envelope(sender, Rank.UNPROVEN, about=about, stranger=stranger, empty=empty)
    return context.post(envelope, _reply(incoming, subject, text))


def _reply(incoming: Incoming, subject: str, text: str, figures: Sequence[Json] = ()) -> Mail:
    subject = subject if re.match(r"(?i)re:", subject) else f"Re: {subject or 'your letter'}"
    blanked = Text(keys.without_keys(text), lambda: keys.without_keys(rich(text)))
    return Mail(subject, blanked, figures=figures, answer=True, thread=incoming.references)
