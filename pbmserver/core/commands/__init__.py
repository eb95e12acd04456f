"""Carries out a letter's commands, in the order in which they were written."""

from dataclasses import replace

from pbmserver.core import deadlines, entries, forming, receipts, standbys
from pbmserver.core.commands import (
    asking,
    commanding,
    joining,
    master,
    names,
    own,
    planning,
    press,
    rolling,
    settings,
    voting,
)
from pbmserver.core.game import Member
from pbmserver.core.script import PRESS, Command
from pbmserver.core.visit import VERBS, Answer, Needs, Visit
from pbmserver.core.wording import Phrase, Refusal

__all__ = [
    "any_needs",
    "asking",
    "commanding",
    "joining",
    "master",
    "obey",
    "own",
    "planning",
    "press",
    "rolling",
    "settings",
    "voting",
]

# These were dealt with when the letter was routed and identified.
_PRELIMINARIES = ("signon", "confirm", "send")


def any_needs(commands: list[Command], need: Needs) -> bool:
    return any(c.name == "become" or (c.name in VERBS and need in VERBS[c.name].needs) for c in commands)


def obey(visit: Visit, commands: list[Command]) -> None:
    split = next((i for i, command in enumerate(commands) if command.name == "become"), len(commands))
    _obey_own(visit, commands[:split])
    if split < len(commands):
        _become(visit, commands[split], commands[split + 1 :])
    if visit.proven:
        forming.start_if_full(visit.table)
        deadlines.count_votes(visit.table)


def _obey_own(visit: Visit, commands: list[Command]) -> None:
    if visit.proven:
        visit.override = any(command.name == "override" for command in commands)
        # Orders come first, so that WHAT IF and STATUS see them wherever they stand in the letter.
        _take_orders(visit, "\n".join(line for c in commands if c.name == "orders" for line in c.body))
    spoken = [
        c
        for c in commands
        if c.name not in _PRELIMINARIES and (c.name != "orders" or "".join(c.body).strip())
    ]
    # READY must see what the rest of the letter has done.
    spoken.sort(key=lambda command: command.name == "ready")
    for position, command in enumerate(spoken):
        if command.name == "resign" and any(later.name != "orders" for later in spoken[position + 1 :]):
            visit.answers.append(Answer(command.line, Refusal("seats.resign_not_last")))
        elif command.name != "orders":
            verb = VERBS[command.name]
            reply = _refusal(visit, verb.needs) or verb.handler(visit, command)
            phrase, enclosure = reply if isinstance(reply, tuple) else (reply, "")
            if phrase or enclosure:
                visit.answers.append(Answer(command.line, phrase, enclosure))


def _take_orders(visit: Visit, text: str) -> None:
    table, member = visit.table, visit.member
    if table.game.setup.open and text.strip() and not member.belongs and not entries.are_open(table.game):
        visit.note(Refusal("seats.entries_closed"))
    if table.game.open_turn is None:
        if text.strip() and visit.member.belongs and table.game.turn is None:
            visit.note(Phrase("letters.no_orders_yet"))
        return
    if table.turn.draw:
        if press.holds_orders(visit, text):
            visit.note(Refusal("dice.orders_closed"))
        return
    if entries.is_entry(table, member, text):
        visit.note(entries.admit(table, member, visit.names))
    for seat in table.game.orders_for(member) if text.strip() else ():
        visit.submit(seat, text)
    for seat in member.seats:
        if table.game.seats[seat].status == "dropped":
            standbys.reinstate(table, seat)


def _refusal(visit: Visit, needs: Needs) -> Phrase | None:
    member, game = visit.member, visit.game
    if Needs.PROOF in needs and not visit.proven:
        return Refusal("letters.only_members", game=game.name)
    if Needs.GM in needs and not member.gm:
        return Refusal("letters.only_gm")
    if Needs.NEUTRAL in needs and not member.neutral_gm:
        return Refusal("master.you_play")
    if Needs.MEMBER in needs and not member.belongs:
        return Refusal("letters.only_members", game=game.name)
    if needs & (Needs.TURN | Needs.STARTED) and game.turn is None:
        return Refusal("letters.not_started", game=game.name)
    if Needs.TURN in needs and game.ending:
        return Refusal("letters.game_over", game=game.name)
    if Needs.UNSEALED in needs and game.turn and game.turn.draw:
        return Refusal("dice.orders_closed")
    if Needs.SEAT in needs and not set(member.seats) - set(game.out):
        return Refusal("teams.only_commander" if member.team else "letters.only_players")
    return None


def _become(visit: Visit, become: Command, commands: list[Command]) -> None:
    """Let the rest of a GM's letter act for a seat, whose player gets a copy."""
    table = visit.table
    if become.args[0].lower() == "master" and visit.proven and visit.member.gm and table.game.turn is None:
        visit.member.entrant = False
        visit.answers.append(Answer(become.line, Phrase("master.done")))
        obey(visit, commands)
        return
    seat = table.seat(become.args[0].rstrip(":"))
    refusal = _refusal(visit, Needs.PROOF | Needs.GM | Needs.NEUTRAL | Needs.TURN)
    if refusal is None and (seat is None or table.game.seats[seat].status == "unplayed"):
        refusal = names.unknown(table, become.args[0])
    if refusal or seat is None:
        visit.answers += [Answer(become.line, refusal), Answer("", Phrase("master.rest_unread"))]
        return
    holder = table.game.holder(seat)
    member = holder or Member(id=0, address="", seats=[seat])
    proxy = replace(visit, member=member, by_gm=True, answers=[], readings={}, problems=[], figures=[])
    again = next((i for i, command in enumerate(commands) if command.name == "become"), len(commands))
    barred = [command for command in commands[:again] if command.name in PRESS]
    _obey_own(proxy, [command for command in commands[:again] if command not in barred])
    proxy.answers += [Answer(command.line, Refusal("master.no_press_for_others")) for command in barred]
    table.log("entered_for", seat=seat, by=visit.member.address)
    copy = receipts.body(proxy)
    visit.answers.append(Answer(become.line, Phrase("master.entered", seat=seat), copy))
    table.tell([holder] if holder else [], Phrase("master.entered_for_you", seat=seat), copy)
    if again < len(commands):
        _become(visit, commands[again], commands[again + 1 :])
