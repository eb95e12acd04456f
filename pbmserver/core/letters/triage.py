"""Decides whether a letter to a game is obeyed, passed on as press, or held."""

from collections.abc import Mapping
from typing import Any

from pbmserver.core.commands import conversations, dispatch, joining, lookalikes, misdirected, press
from pbmserver.core.commands.request import Needs, Request
from pbmserver.core.game.record import Member
from pbmserver.core.identity.held import Held, Kind
from pbmserver.core.identity.proof import Identity
from pbmserver.core.letters import plain_words, staleness
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import press_reply
from pbmserver.core.parsing.game_script import PRESS, GameScript, in_capitals
from pbmserver.core.parsing.press_reply import PressReply
from pbmserver.core.parsing.script import Command
from pbmserver.core.setup import entries


def press_answered(request: Request, script: GameScript, thread: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return the press that the letter replies to, unless the letter is plainly meant for the judge."""
    answered: dict[str, Any] | None = thread.get("press")
    if answered is None or thread["game"] != request.game.name or not request.member.belongs:
        return None
    for_judge = {command.name for command in script.commands if _is_for_judge(command)}
    if for_judge == {"ready"} and script.orders.strip():
        # In a game of free text, the rest could as well be press as orders. So it is held.
        seats = request.game.orders_for(request.member)
        return answered if misdirected.is_free_text(request.session, seats) else None
    return None if for_judge or not (script.text.strip() or request.files) else answered


def why_not_passed_on(request: Request, script: GameScript, thread: Mapping[str, Any]) -> Phrase | None:
    """Say why words in answer to press reach nobody, given that `press_answered` found no press."""
    if "press" not in thread or not script.orders.strip() or script.first("signon"):
        return None
    if any(map(_is_for_judge, script.commands)):
        return Phrase("press.not_a_reply")
    if thread["game"] != request.game.name:
        return Phrase("press.other_game", game=request.game.name)
    if seats := request.former_seats:
        return Refusal("press.from_former_player", seats=seats)
    return Refusal("press.from_outsider", game=request.game.name)


def _is_for_judge(command: Command) -> bool:
    name, line = command.name, command.line
    if name in ("undo", "confirm", "send"):
        return name.upper() in line  # The capitals of "OK, send it" and "I confirm" mean nothing.
    if name in ("orders", "unreadable", "stray_if", "yes", "okay", "no", "drop"):
        return False
    return (
        name in ("signon", "bad_password", "bad_press", "nested_press", *PRESS)
        or in_capitals(line)
        or line[:4].lower() == "set "
    )


def why_hold(
    request: Request,
    script: GameScript,
    who: Identity[Member],
    subject: str,
    thread: Mapping[str, Any],
    answered: dict[str, Any] | None,
) -> tuple[Kind, str] | None:
    """Return the kind of hold that the letter needs and the reason, or None if it may be obeyed."""
    if request.proven:
        why = staleness.why_stale(request, script, subject, who.key_serial, thread)
        return ("stale", why) if why else None
    enters = entries.is_entry(request.session, request.member, script.orders)
    if any(press.is_appeal(request, command) for command in script.commands):
        return "unproven", who.doubt
    if not request.member.belongs:
        signs_up = enters or script.first("join", "observe", "standby")
        return ("signup", "entry" if entries.are_open(request.game) else "") if signs_up else None
    acts = (
        answered
        or enters
        or request.files
        or (not (request.member.gm or request.game.ending) and plain_words.is_plain(request, script, thread))
        or lookalikes.has_orders(request, script.orders)
        or dispatch.any_needs([c for c in script.commands if not joining.no_offer(request, c)], Needs.PROOF)
    )
    return ("unproven", who.doubt) if acts else None


def reply_to_press(request: Request, answered: dict[str, Any], script: GameScript) -> Held | None:
    """Pass a proven reply on, or return it to be held if it may be meant for somebody else."""
    reply = press_reply.read(script.text)
    if reply.to_all and "team" not in answered and "to" not in answered:
        request.note(Refusal("press.group_unknown"))
        return None
    answered = _as_asked(request, answered, reply)
    if why := misdirected.why_hold_reply(request, answered, script):
        return misdirected.as_held(request, why, answered, reply.text)
    request.note(press.reply(request, answered, reply.text))
    return None


def _as_asked(request: Request, answered: dict[str, Any], reply: PressReply) -> dict[str, Any]:
    """Add the readers and the colour that a REPLY ALL line asks for."""
    if reply.to_all and conversations.is_group(request.game, answered, request.member):
        others = conversations.everybody_else(request.game, answered, request.member)
        answered = answered | dict.fromkeys(("all", "readers"), others or ["everybody"])
    return answered if reply.grey is None else answered | {"grey": reply.grey}


def postscript(request: Request, script: GameScript, thread: Mapping[str, Any]) -> Held | None:
    """Return talk in reply to a receipt for press, to be held: it may be for that press's readers."""
    route = thread.get("sent")
    if route is None or thread["game"] != request.game.name or not request.member.belongs:
        return None
    if script.says_undo or any(map(_is_for_judge, script.commands)):
        return None
    if not misdirected.may_be_talk(request, script.orders):
        return None
    reply = press_reply.read(script.text)
    route = route if "heading" in route else _as_asked(request, route, reply)
    why = "orders" if lookalikes.has_orders(request, script.orders) else "talk"
    return misdirected.as_held(request, why, route | {"postscript": True}, reply.text)
