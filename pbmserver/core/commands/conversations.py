"""Who takes part in an exchange of press. A reader sees only what follows from the press as shown."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pbmserver.core.commands import names
from pbmserver.core.game.record import Game, Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import keys
from pbmserver.core.notify import threads
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase
from pbmserver.mail.outgoing.compose import Attachment

UNNAMED = "an unnamed sender"
YOU = "you"
"""The recipient of a reply to somebody who has no seat."""

Press = Mapping[str, Any]
"""What is noted about a piece of press, for a reply to it.

`shown` is its sender as shown, and `member` and `seats` say where a reply goes. `to` has the recipients as
shown, or None for a broadcast; press from earlier releases lacks it. `unnamed` has the `member` and `seats`
of those who take part under no name. While a reply is dealt with, `all` names those whom its REPLY ALL
reaches, `grey` has the colour that it asks for, and `unsure` says that it may answer another mail of the
conversation. `readers` names those who got the press that a postscript would follow.
"""


def behind(game: Game, party: Press) -> list[Member]:
    """Return those who get a reply to a sender. A seat may have changed hands since."""
    if party["seats"]:
        return game.teams(party["seats"])
    return [member for member in game.members if member.id == party["member"]]


def is_bot(game: Game, name: str) -> bool:
    """Say whether only a bot is behind this name. A player who has dropped out still gets press."""
    seat = game.seats.get(name)
    return seat is not None and (seat.status == "bot" or (game.has_stand_in(name) and not game.holder(name)))


def without_bots(game: Game, audience: list[str]) -> list[str]:
    return [name for name in audience if not is_bot(game, name)]


def _named(game: Game, shown: str | None) -> list[str]:
    """Return the seats, or the GM, in a signature. An observer's has none."""
    if shown in game.seats or shown == names.MASTER:
        return [shown]
    return [name for name in (shown or "").split("/") if name in game.seats]


def unnamed(game: Game, press: Press) -> list[Press]:
    """Return those whom a REPLY ALL reaches under no name."""
    sender = [] if _named(game, press["shown"]) else [{key: press[key] for key in ("member", "seats")}]
    return [party for party in press.get("unnamed", ()) if party not in sender] + sender


def everybody(game: Game, press: Press) -> list[str] | None:
    """Return the names of the sender and all the recipients, or None for a broadcast."""
    sender = _named(game, press["shown"]) or [UNNAMED]
    return None if press["to"] is None else list(dict.fromkeys([*sender, *press["to"]]))


def everybody_else(game: Game, press: Press, reader: Member) -> list[str] | None:
    """Return the names of those whom a reader's REPLY ALL reaches, or None for everybody."""
    own = [YOU, *([names.MASTER] if press["to_gm"] or reader.neutral_gm else reader.order_seats)]
    group = everybody(game, press)
    return group and [name for name in group if name not in own]


def is_group(game: Game, press: Press, reader: Member) -> bool:
    """Say whether REPLY ALL would reach more than a plain reply does."""
    if "to" not in press:
        return False
    others = everybody_else(game, press, reader)
    return others is None or _go_beyond_sender(game, press, others)


def _go_beyond_sender(game: Game, press: Press, readers: list[str]) -> bool:
    return bool(set(readers) - set(_named(game, press["shown"]) or [UNNAMED]))


def wider_circle(game: Game, press: Press, reader: Member) -> list[str]:
    """Return those who read a REPLY ALL, or nothing if they all read a plain reply too. Bots read neither."""
    if not is_group(game, press, reader):
        return []
    readers = without_bots(game, everybody_else(game, press, reader) or ["everybody"])
    return readers if _go_beyond_sender(game, press, readers) else []


def deliver(
    session: GameSession,
    reader: Member,
    press: Press,
    text: str,
    files: Sequence[Attachment],
    *,
    may_reply: bool,
    may_reply_all: bool,
) -> None:
    """Mail a piece of press to one reader, in the thread of its conversation if it has one."""
    game, mailer, shown, to = session.game, session.mailer, press["shown"], press["to"]
    envelope = mailer.envelope(reader, Rank.PRESS, press=press)
    code, among = envelope.ref, []
    # A thread would show that two unsigned messages have one writer.
    if (sender := _named(game, shown)) and not (press["unnamed"] or press["stay_grey"]):
        everyone = {*sender, *(to or ())}
        order = [*game.seats, names.MASTER, names.OBSERVERS]
        among = [name for name in order if name in everyone] if to and is_group(game, press, reader) else []
        topic = f"press {reader.id} {among or (shown, to)}"
        code = hmac.digest(game.seed.encode(), topic.encode(), "sha256").hex()[: keys.CODE_LENGTH]
        envelope = replace(envelope, about=envelope.about | {"conversation": code})
    reached = wider_circle(game, press, reader) if may_reply_all else []
    replies = {"may_reply": may_reply, "group": reached, "grey": press["stay_grey"]}
    footer = mailer.say(Phrase("press.footer", sender=shown, **replies), reader)
    heading = Phrase("press.delivery", sender=shown, to=to, ref=code, among=among)
    mail = replace(mailer.notice(reader, heading, text, footer), footer=footer, attachments=files)
    if code != envelope.ref:
        domain = session.context.server.address.partition("@")[2]
        conversation, thread = threads.extend(session.context.store, code, envelope.ref, shown, domain)
        mail = replace(mail, conversation=conversation, thread=thread)
    session.context.post(replace(envelope, for_digest=shown != names.MASTER), mail)
