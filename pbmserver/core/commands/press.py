"""Press: private, broadcast and postal; white, grey and fake."""

import re
from dataclasses import dataclass, replace
from typing import Any

from pbmserver.core.commands import attachments, conversations, doubts, misdirected, names
from pbmserver.core.commands.request import OWN, Needs, Request, verb
from pbmserver.core.game import orders
from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import game_script, grammar, press_reply, talk
from pbmserver.core.parsing.grammar import Node
from pbmserver.core.parsing.script import Command
from pbmserver.mail.outgoing.compose import Attachment

MAX_POSTAL_CHARACTERS = 4000
"""For one member in one phase, because it lengthens everybody's results."""


@dataclass(frozen=True)
class PressOptions:
    to: list[str] | None = None
    """None is a broadcast."""
    grey: bool | None = None
    shown_to: list[str] | None = None
    """A false list of recipients. An empty one passes for a broadcast."""
    shown_from: str | None = None
    replies: misdirected.Replies = ()
    as_gm: bool = False
    """It answers press to the GM, so a GM who plays does not sign it with their seat."""
    unnamed: tuple[conversations.Press, ...] = ()
    """Those who get a REPLY ALL although `to` does not name them."""


@verb("press", "broadcast", needs=Needs.PROOF)
def press(request: Request, command: Command) -> Phrase:
    if not request.member.belongs:
        return _appeal(request, command) if is_appeal(request, command) else request.not_a_member()
    options = _options(request.session, command.children)
    if isinstance(options, Phrase):
        return _unsent(options, request)
    if command.name == "press" and not any(
        node.data in ("to", "to_all", "all_but") for node in command.children
    ):
        return _unsent(Phrase("press.to_whom"), request)
    session, text = request.session, "\n".join(command.body)
    heading = {"heading": command.line.partition(":")[0]}
    if names.TEAM in (options.to or ()):
        alone = options.to == [names.TEAM]
        if not alone:
            return _unsent(Phrase("teams.team_alone"), request)
        return _noted(request, _hold_if_unclosed(request, command) or _to_team(request, text), heading)
    recipients = _recipients(session, options.to)
    if options.to and not recipients:
        why = _no_talks(request, options.to) or Phrase("press.nobody_there")
        return _unsent(_forbidden(request, options) or why, request)
    if not _forbidden(request, options) and (refusal := _hold_if_unclosed(request, command)):
        return refusal
    sent = _send(request, options, recipients, text)
    to = options.to and conversations.without_bots(request.game, options.to)
    return sent or _noted(request, Phrase("press.sent", to=to, grey=_is_grey(request, options)), heading)


def is_appeal(request: Request, command: Command) -> bool:
    """Say whether this is a former player's press to the GM alone, the only press that a non-member has."""
    if command.name != "press" or not request.former_seats:
        return False
    return _options(request.session, command.children) == PressOptions(to=[names.MASTER])


def _appeal(request: Request, command: Command) -> Phrase:
    """The server passes no reply on to a non-member, so a GM who may know the address is given it."""
    game, mailer = request.game, request.session.mailer
    if not (text := _cleaned(request, "\n".join(command.body), grey=False)):
        return _unsent(Phrase("press.empty"), request)
    for gm in game.masters:
        address = request.sender if gm.neutral_gm or not game.hides_names else None
        phrase = Phrase("press.appeal", seats=request.former_seats, address=address)
        mailer.tell([gm], phrase, text, rank=Rank.PRESS)
    return Phrase("press.appealed")


def _noted(request: Request, outcome: Phrase, route: dict[str, Any]) -> Phrase:
    """Remember where press went, since a reply to its receipt may be a postscript."""
    if not isinstance(outcome, Refusal):
        request.press_sent.append(route | {"readers": _readers(outcome, route)})
    return outcome


def _readers(outcome: Phrase, route: dict[str, Any]) -> list[str]:
    if outcome.key == "teams.sent":
        return ["your team"]
    return list(outcome.values["to"] or ["everybody" if "heading" in route else conversations.UNNAMED])


def _hold_if_unclosed(request: Request, command: Command) -> Phrase | None:
    """With no ENDPRESS, press runs to the end of the letter, and may have taken in the writer's orders."""
    text, seats = "\n".join(command.body), request.game.orders_for(request.member)
    if command.closed or not misdirected.has_own_orders(request.session, seats, text):
        return None
    kept = misdirected.as_held(request, "orders", {"heading": command.line.partition(":")[0]}, text)
    held.keep(request.context, kept)
    return Refusal("press.unclosed", code=kept.code)


def release(request: Request, kept: dict[str, Any], text: str) -> Phrase:
    """Send press that was held: a reply, or a block with its heading."""
    if "heading" not in kept:
        return reply(request, kept | {"replies": ()}, text)  # A person has answered, so it is no loop.
    command = game_script.read(kept["heading"], lambda name: False).commands[0]
    text = _up_to_end(request, text)
    handler = postal if command.name in ("postal", "dateline") else press
    sent = handler(request, replace(command, body=[text], closed=True))
    assert isinstance(sent, Phrase)
    return sent


def _up_to_end(request: Request, text: str) -> str:
    text, rest = press_reply.split_at_end(text)
    if request.without_name(talk.among(rest.splitlines())):
        request.note(Phrase("press.after_end", rest=doubts.quoted(request, [rest])[0]))
    return text


def reply(request: Request, answered: dict[str, Any], text: str) -> Phrase:
    """Pass a reply on to whoever sent the press, or seemed to."""
    return _noted(request, _reply(request, answered, _up_to_end(request, text)), answered)


def _reply(request: Request, answered: dict[str, Any], text: str) -> Phrase:
    if "team" in answered:
        # Somebody who has changed sides since must not have a reply land with the wrong team.
        stays = answered["team"] in request.member.order_seats
        if not stays:
            return _unsent(Phrase("teams.no_team"), request)
        return _to_team(request, text, answered["team"], misdirected.replies_with(request, answered, text))
    game, member, shown = request.game, request.member, answered["shown"]
    options = PressOptions(
        to=[names.MASTER] if shown == names.MASTER else answered["seats"] or [conversations.YOU],
        grey=answered["stay_grey"] or answered.get("grey"),
        as_gm=answered["to_gm"] and member.gm,
        replies=misdirected.replies_with(request, answered, text),
    )
    recipients = conversations.behind(game, answered)
    if "all" in answered:
        options, recipients = _to_all(request, answered, options)
    if not recipients:
        # Naming the bot would tell who wrote grey press.
        why = _no_talks(request, answered["seats"]) if shown else None
        return _unsent(why or Phrase("press.nobody_there"), request)
    knows_recipient = shown is not None or "all" in answered
    if refusal := _send(request, options, recipients, text, knows_recipient):
        return refusal
    group = [] if "all" in answered else conversations.wider_circle(game, answered, member)
    to, grey = answered.get("all") or ([shown] if shown else []), _is_grey(request, options)
    to = conversations.without_bots(game, to)
    return Phrase("press.replied", to=to, grey=grey, orders=holds_orders(request, text), group=group)


def _to_all(
    request: Request, answered: dict[str, Any], options: PressOptions
) -> tuple[PressOptions, list[Member]]:
    """Address a REPLY ALL to the group as it was shown, whoever really sent the press or got it."""
    game = request.game
    options = replace(options, to=conversations.everybody_else(game, answered, request.member))
    if _is_grey(request, options):
        # A list with one name gone would show who wrote it.
        options = replace(options, to=conversations.everybody(game, answered))
    unnamed = conversations.unnamed(game, answered) if options.to else []
    recipients = _recipients(request.session, options.to)
    for party in unnamed:
        recipients += [each for each in conversations.behind(game, party) if each not in recipients]
    return replace(options, unnamed=tuple(unnamed)), recipients


def to_gms(request: Request, masters: list[Member], text: str) -> None:
    _send(request, PressOptions(to=[names.MASTER]), masters, text)


def _to_team(
    request: Request, text: str, seat: str | None = None, replies: misdirected.Replies = ()
) -> Phrase:
    """Send mail within a team. It is not press, so the game's limits on press do not apply."""
    session, game, member = request.session, request.game, request.member
    seat = seat or next((own for own in member.order_seats if game.subordinates(own)), None)
    mates = [mate for mate in game.teams([seat] if seat else []) if mate is not member]
    if not mates or not (text.strip() or request.files):
        return _unsent(Phrase("press.empty" if mates else "teams.no_team"), request)
    files = attachments.for_press(request, unsigned=False)
    for mate in mates:
        envelope = session.mailer.envelope(mate, Rank.PRESS, press={"team": seat, "replies": replies})
        phrase = Phrase("teams.mail", seat=seat, sender=member.address, ref=envelope.ref)
        footer = session.mailer.say(Phrase("teams.footer"), mate)
        mail = session.mailer.notice(mate, phrase, request.blank(text).strip("\n").rstrip(), footer)
        session.context.post(
            replace(envelope, for_digest=True), replace(mail, footer=footer, attachments=files)
        )
    return Phrase("teams.sent", orders=holds_orders(request, text))


def holds_orders(request: Request, text: str) -> bool:
    seats = request.game.orders_for(request.member)
    return any(it.taken or it.at_once for it in orders.trial(request.session, seats, text).values())


def _no_talks(request: Request, seats: list[str]) -> Phrase | None:
    """The answer of any bots among these seats."""
    bots = [name for name in request.game.seats if name in seats and conversations.is_bot(request.game, name)]
    return Phrase("bots.no_talks", seats=bots) if bots else None


def _unsent(why: Phrase, request: Request) -> Phrase:
    return Refusal("press.unsent", why=request.session.mailer.say(why, request.member))


def _options(session: GameSession, nodes: list[Node]) -> PressOptions | Phrase:
    options = PressOptions()
    for node in nodes:
        if node.data in ("to", "to_all", "all_but", "fake_audience"):
            fake = node.data == "fake_audience"
            seats = _audience(session, node.children[0] if fake else node)
            if isinstance(seats, Phrase):
                return seats
            options = replace(options, shown_to=seats or []) if fake else replace(options, to=seats)
        elif node.data in ("white", "grey"):
            options = replace(options, grey=node.data == "grey")
        elif node.data in ("fake_broadcast", "no_fake"):
            options = replace(options, shown_to=[] if node.data == "fake_broadcast" else None)
        elif node.data == "fake_sender":
            options = replace(options, shown_from=session.seat(grammar.text(node)))
            if options.shown_from is None:
                return names.unknown(session, grammar.text(node))
    return options


def _audience(session: GameSession, node: Node) -> list[str] | Phrase | None:
    if node.data == "to_all":
        return None
    named = names.seats(session, grammar.text(node), others=True)
    if isinstance(named, Phrase) or node.data == "to":
        return named
    # Observers are left out too: what they get enters the public history, where anybody could read it.
    return [seat.name for seat in session.game.setup.seats if seat.name not in named] or Phrase(
        "press.nobody_there"
    )


def _recipients(session: GameSession, to: list[str] | None) -> list[Member]:
    if to is None:
        return session.mailer.audience
    return [
        member
        for member in session.mailer.audience
        if set(member.order_seats) & set(to)
        or (member.gm and names.MASTER in to)
        or (member.observer and not member.order_seats and names.OBSERVERS in to)
    ]


def _is_grey(request: Request, options: PressOptions) -> bool:
    if options.to == [names.MASTER] or options.as_gm or request.member.neutral_gm:
        return False
    return request.game.policy.press.startswith("grey") if options.grey is None else options.grey


def _forbidden(request: Request, options: PressOptions) -> Phrase | None:
    policy, member = request.game.policy, request.member
    fake = options.shown_to is not None or options.shown_from is not None
    if fake and (not policy.fake_press or options.to == [names.MASTER]):
        return Phrase("press.no_fakes")
    if options.to == [names.MASTER] or options.as_gm or member.neutral_gm or request.game.ending:
        return None
    if member.team:
        return Phrase("teams.no_press")
    if policy.press == "none":
        return Phrase("press.no_press")
    if options.to is not None and not (policy.private_press and member.seats):
        return Phrase("press.no_private")
    if not member.seats and not member.entrant:
        return Phrase("press.not_from_observers")
    colour = "grey" if _is_grey(request, options) else "white"
    return None if colour in policy.press else Phrase("press.wrong_colour", colour=colour)


def _byline(request: Request) -> str:
    member = request.member
    if member.seats:
        return "/".join(member.seats)
    if member.team:
        return f"a subordinate of {member.team}"
    if member.standby:
        return "a standby"
    return names.MASTER if member.gm else "a player" if member.entrant else "an observer"


def _cleaned(request: Request, text: str, grey: bool) -> str:
    """Take out secrets, and where the writer is to stay unknown, their address and name."""
    text = request.blank(text).strip("\n").rstrip()
    if grey or (request.game.hides_names and not request.member.neutral_gm):
        full = [
            name
            for name in (*request.member.addresses, request.sender, *request.names)
            if re.search("[ @]", name)
        ]
        text = re.sub("(?i)" + "|".join(map(re.escape, full)), "[name withheld]", text)
        if words := [
            word
            for name in request.names
            for word in re.findall(r"\w{2,}", name)
            if not request.session.seat(word)
        ]:
            text = re.sub(
                rf"(?im)(^|[,.!-] *)(?:{'|'.join(map(re.escape, words))})\W*\Z", r"\1[name withheld]", text
            )
    return text


def _send(
    request: Request, options: PressOptions, recipients: list[Member], text: str, knows_recipient: bool = True
) -> Phrase | None:
    """Mail the press, or return why not. `knows_recipient` is false for a reply to grey press."""
    session, member = request.session, request.member
    if why := _forbidden(request, options) or (
        None if text.strip() or request.files else Phrase("press.empty")
    ):
        return _unsent(why, request)
    # Any other game has a GM and an archive, which get a broadcast.
    addressed = options.to or (list(request.game.seats) if request.game.practice else [])
    no_talks = _no_talks(request, addressed) if knows_recipient else None
    if no_talks and all(recipient is member for recipient in recipients):
        return _unsent(no_talks, request)
    grey = _is_grey(request, options)
    text = _cleaned(request, text, grey or options.shown_from is not None)
    shown = options.shown_from or (None if grey else names.MASTER if options.as_gm else _byline(request))
    to = options.to if options.shown_to is None else options.shown_to
    answered = {
        "member": member.id,
        "seats": [options.shown_from] if options.shown_from else list(member.seats),
        "shown": shown,
        "to": to or None,
        "unnamed": options.unnamed,
        "replies": options.replies,
    }
    is_fake = options.shown_from is not None or options.shown_to is not None
    files = attachments.for_press(request, unsigned=grey or is_fake)
    listed = _recipients(session, options.to) if options.unnamed else recipients
    for recipient in recipients:
        if recipient is not member:
            by_seat = set(recipient.order_seats) & set(options.to or ())
            own = {
                "to_gm": recipient.gm and names.MASTER in (options.to or ()) and not by_seat,
                # Whoever wrote in grey stays grey when they answer the answer.
                "stay_grey": not knows_recipient or (recipient not in listed and bool(recipient.seats)),
            }
            _deliver(replace(request, member=recipient), answered | own, text, files)
    if no_talks:
        request.note(no_talks)
    waits = Phrase("budget.over_share")
    if session.context.cause.over_share and not request.has_said(waits.key):
        request.note(waits)
    if options.to is None or names.OBSERVERS in options.to:
        phrase = Phrase("press.delivery", sender=shown, to=to or None, ref=None, among=())
        session.mailer.publish(phrase, text, by=None if to else shown)
    return None


def _deliver(reader: Request, press: dict[str, Any], text: str, files: list[Attachment]) -> None:
    """Mail press, with a footer that offers only the replies which the game allows its reader."""
    reply = PressOptions(to=[press["shown"]], grey=press["stay_grey"] or None, as_gm=press["to_gm"])
    may_reply, may_reply_all = (not _forbidden(reader, it) for it in (reply, replace(reply, to=press["to"])))
    conversations.deliver(
        reader.session, reader.member, press, text, files, may_reply=may_reply, may_reply_all=may_reply_all
    )


@verb("postal", "dateline", needs=OWN | Needs.TURN)
def postal(request: Request, command: Command) -> Phrase:
    dateline = command.args[0] if command.name == "dateline" else ""
    options = PressOptions() if dateline else _options(request.session, command.children)
    if isinstance(options, Phrase):
        return _unsent(options, request)
    options, text = PressOptions(grey=options.grey), "\n".join(command.body)
    pieces, writer = request.session.turn.postal_press, str(request.member.id)
    if not request.game.policy.postal_press:
        return _unsent(Phrase("press.no_postal"), request)
    if why := _forbidden(request, options) or (None if text.strip() else Phrase("press.empty")):
        return _unsent(why, request)
    if (
        len(text) + sum(len(piece["text"]) for piece in pieces if piece["member"] == writer)
        > MAX_POSTAL_CHARACTERS
    ):
        return _unsent(Phrase("press.too_long", most=MAX_POSTAL_CHARACTERS), request)
    if refusal := _hold_if_unclosed(request, command):
        return refusal
    grey = _is_grey(request, options)
    byline = "" if grey else _byline(request)
    dateline = _cleaned(request, dateline[:60], grey)
    pieces.append(
        {"member": writer, "dateline": dateline, "byline": byline, "text": _cleaned(request, text, grey)}
    )
    return Phrase("press.postal", grey=grey)


@verb("bad_press", "nested_press")
def malformed(request: Request, command: Command) -> Phrase:
    return _unsent(Phrase(f"press.{command.name}"), request)
