"""Carries out a letter's commands, in the order in which they were written."""

from pbmserver.core.commands import (
    account,
    addresses,
    attachments,
    calling,
    choices,
    doubts,
    gm,
    joining,
    names,
    planning,
    practice,
    press,
    queries,
    receipt_text,
    rerun,
    settings,
    stock_dice,
    teams,
    voting,
)
from pbmserver.core.commands.request import VERBS, Answer, Needs, Request
from pbmserver.core.game.record import Member
from pbmserver.core.notify.files import LetterFiles
from pbmserver.core.notify.outgoing import MAX_UNPROVEN_TEXT
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import talk
from pbmserver.core.parsing.game_script import PRESS, RANKED
from pbmserver.core.parsing.script import Command
from pbmserver.core.phases import deadlines
from pbmserver.core.setup import entries, forming

# Importing the modules registers their commands.
__all__ = [
    "account",
    "addresses",
    "any_needs",
    "choices",
    "gm",
    "joining",
    "obey",
    "planning",
    "press",
    "queries",
    "rerun",
    "settings",
    "stock_dice",
    "teams",
    "voting",
]

MAX_BLOCK_CHARACTERS = 20_000
"""For all a letter's trial runs and orders ahead, which are read under the write lock."""

MAX_LISTED_CHARACTERS = 200_000
"""Once a receipt is this long, it takes no further listing."""

# These were dealt with when the letter was routed and identified.
_PRELIMINARIES = ("signon", "confirm", "send")
_GARBLED = ("unreadable", "bad_password", "stray_if", "too_many", "bad_press", "nested_press")
_STOPS = ("undo", "no", "drop", "clear", "wait", "not_ready", *_GARBLED)


def any_needs(commands: list[Command], need: Needs) -> bool:
    return any(c.name == "become" or (c.name in VERBS and need in VERBS[c.name].needs) for c in commands)


def obey(request: Request, commands: list[Command]) -> None:
    split = next((i for i, command in enumerate(commands) if command.name == "become"), len(commands))
    # In a letter that acts for a seat, the files are that seat's.
    files, request.files = (
        (request.files, LetterFiles()) if commands[split:] else (LetterFiles(), request.files)
    )
    _obey_own(request, commands[:split])
    if split < len(commands):
        request.files = files
        _become(request, commands[split], commands[split + 1 :])
    if request.proven:
        forming.start_if_full(request.session)
        deadlines.count_votes(request.session)


def _obey_own(request: Request, commands: list[Command]) -> None:
    serial = request.game.serial
    request.override = any(command.name == "override" for command in commands)
    # YES and UNDO are about an earlier letter. With both, UNDO wins: "Yes. Undo that."
    for command in sorted((c for c in commands if c.name in doubts.COMMANDS), key=lambda c: c.name)[:1]:
        request.unsettled = isinstance(_carry_out(request, command), Refusal)
    # Orders come next, so that WHAT IF and STATUS see them wherever they stand in the letter.
    lines = _order_text(request, commands)
    if not (request.proven and _take_orders(request, "\n".join(lines))) and request.member.belongs:
        request.unread += request.without_name(talk.among(lines))
    doubts.note_unclear_yes(request, lines)
    _hold_calls_above_a_stop(request, commands)
    calling.carry_out(request, "\n".join(lines))
    attachments.place(request, commands)
    spoken = [c for c in commands if c.name not in (*_PRELIMINARIES, *doubts.COMMANDS, "orders")]
    # READY must see what the rest of the letter has done.
    spoken.sort(key=lambda command: command.name == "ready")
    room = MAX_BLOCK_CHARACTERS
    for command in spoken:
        size = sum(map(len, command.body)) if command.name in ("what_if", "phase", *RANKED) else 0
        room -= size
        if size and room < 0:
            refusal = Refusal("ahead.too_long", most=MAX_BLOCK_CHARACTERS)
            request.answers.append(Answer(command.line, refusal))
        elif command.name == "resign" and command is not spoken[-1]:
            request.answers.append(Answer(command.line, Refusal("seats.resign_not_last")))
        else:
            _carry_out(request, command)
            calling.carry_out(request, "\n".join(command.body))  # PHASE may name the open phase.
    attachments.note_unsent(request)
    if request.proven and request.game.open_turn and request.game.serial == serial:
        calling.note_that_calls_stand(request)
        doubts.remember(request)


def _order_text(request: Request, commands: list[Command]) -> list[str]:
    """A refereed game would take a closing "Bob" from bob@ for an order, so that is left out."""
    lines = [line for c in commands if c.name == "orders" for line in c.body]
    if not request.session.rules.acts_at_once:
        return lines  # A closing name may be an answer or a vote, so the game's reader decides.
    said = [at for at, line in enumerate(lines) if line.strip()]
    last = next((c for c in reversed(commands) if c.name != "orders" or talk.among(c.body)), None)
    closes = last and last.name == "orders" and said and (said[1:] or commands[1:])
    if closes and not request.without_name([lines[said[-1]]]):
        return lines[: said[-1]]
    return lines


def _hold_calls_above_a_stop(request: Request, commands: list[Command]) -> None:
    """The ruleset sees no commands, so it cannot know that one of them may take a call back."""
    at = max((at for at, command in enumerate(commands) if command.name in _STOPS), default=0)
    if any(command.name == "orders" and talk.among(command.body) for command in commands[:at]):
        below = [line for command in commands[at:] if command.name == "orders" for line in command.body]
        calling.hold_above(request, commands[at].line, "\n".join(below))


def _carry_out(request: Request, command: Command) -> Phrase | None:
    verb, place = VERBS[command.name], len(request.answers)
    refusal = (
        practice.refusal(request, command)
        or joining.no_offer(request, command)
        or _refusal(request, verb.needs)
    )
    reply = refusal or _too_much(request, verb.needs) or verb.handler(request, command)
    phrase, enclosure = reply if isinstance(reply, tuple) else (reply, "")
    if phrase or enclosure:
        # Above the notes that the command has added, or they would seem to be about the one before.
        request.answers.insert(place, Answer(command.line, phrase, enclosure, command.name not in _GARBLED))
    return phrase


def _too_much(request: Request, needs: Needs) -> Phrase | None:
    """Refuse a command that anybody may send, and so only lists something, if the receipt is full."""
    most = MAX_LISTED_CHARACTERS if request.proven else MAX_UNPROVEN_TEXT
    is_full = Needs.PROOF not in needs and sum(len(answer.enclosure) for answer in request.answers) > most
    return Refusal("budget.too_much") if is_full else None


def _take_orders(request: Request, text: str) -> bool:
    """Give the text to the ruleset for each of the writer's seats, and say whether there was any."""
    session, member = request.session, request.member
    if session.game.setup.open and text.strip() and not member.belongs and not entries.are_open(session.game):
        request.note(Refusal("seats.entries_closed"))
    if session.game.open_turn is None:
        if (
            member.belongs
            and session.game.turn is None
            and request.without_name(talk.among(text.splitlines()))
        ):
            request.note(Phrase("letters.no_orders_yet"))
        return False
    if session.turn.draw:
        if has_orders := press.holds_orders(request, text):
            request.note(Refusal("dice.orders_closed"))
        return has_orders
    if entries.is_entry(session, member, text):
        request.note(entries.admit(session, member, request.names))
    seats = session.game.orders_for(member)
    for seat in seats if text.strip() else ():
        request.submit(seat, text)
    for seat in member.seats:
        if session.game.seats[seat].status == "dropped":
            request.reinstate(seat)
    return bool(seats)


def _refusal(request: Request, needs: Needs) -> Phrase | None:
    member, game = request.member, request.game
    if Needs.PROOF in needs and not request.proven:
        return request.not_a_member()
    if Needs.GM in needs and not member.gm:
        return Refusal("letters.only_gm")
    if Needs.NEUTRAL in needs and not member.neutral_gm:
        return Refusal("master.you_play")
    if Needs.MEMBER in needs and not member.belongs:
        return request.not_a_member()
    if needs & (Needs.TURN | Needs.STARTED) and game.turn is None:
        return Refusal("letters.not_started", game=game.name)
    if Needs.TURN in needs and game.ending:
        return Refusal("letters.game_over", game=game.name)
    if Needs.UNSEALED in needs and game.turn and game.turn.draw:
        return Refusal("dice.orders_closed")
    if Needs.SEAT in needs and not set(member.seats) - set(game.out):
        return Refusal("teams.only_commander" if member.team else "letters.only_players")
    return None


def _become(request: Request, become: Command, commands: list[Command]) -> None:
    """Let the rest of a GM's letter act for a seat, whose player gets a copy."""
    session = request.session
    if (
        become.args[0].lower() == "master"
        and request.proven
        and request.member.gm
        and session.game.turn is None
    ):
        request.member.entrant = False
        request.answers.append(Answer(become.line, Phrase("master.done")))
        obey(request, commands)
        return
    seat = session.seat(become.args[0].rstrip(":"))
    refusal = _refusal(request, Needs.PROOF | Needs.GM | Needs.NEUTRAL | Needs.TURN)
    if refusal is None and (seat is None or session.game.seats[seat].status == "unplayed"):
        refusal = names.unknown(session, become.args[0])
    if refusal or seat is None:
        request.answers += [Answer(become.line, refusal), Answer("", Phrase("master.rest_unread"))]
        return
    holder = session.game.holder(seat)
    member = holder or Member(id=0, address="", seats=[seat])
    proxy = Request(
        *(session, member, request.sender, request.arrived, request.at, request.blank, request.names),
        by_gm=True,
        answering=request.answering,
        files=request.files,
        calls=request.calls,
        is_current=request.is_current,
    )
    request.files = LetterFiles()
    again = next((i for i, command in enumerate(commands) if command.name == "become"), len(commands))
    barred = [command for command in commands[:again] if command.name in PRESS]
    _obey_own(proxy, [command for command in commands[:again] if command not in barred])
    proxy.answers += [Answer(command.line, Refusal("master.no_press_for_others")) for command in barred]
    session.log("entered_for", seat=seat, by=request.member.address)
    copy = receipt_text.render(proxy)
    request.answers.append(Answer(become.line, Phrase("master.entered", seat=seat), copy))
    session.mailer.tell([holder] if holder else [], Phrase("master.entered_for_you", seat=seat), copy)
    if again < len(commands):
        _become(request, commands[again], commands[again + 1 :])
