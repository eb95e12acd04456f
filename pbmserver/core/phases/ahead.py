"""Orders for later phases: the judges' PHASE and IF blocks, and ranked retreats and builds."""

import re
from dataclasses import dataclass, field, replace

from pbmserver.core.game import orders
from pbmserver.core.game.record import AdvanceOrders
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import game_lines, grammar
from pbmserver.core.parsing.grammar import Node
from pbmserver.ruleset import Problem

YEARS_AHEAD = 5
MAX_PLANS = 30
MAX_LINES = 200


@dataclass
class Chosen:
    """The lines of a plan that its conditions select."""

    lines: list[str] = field(default_factory=list)
    wait: bool | None = None
    problems: list[Problem] = field(default_factory=list)


@dataclass
class _Block:
    taking: bool
    settled: bool


def choose(session: GameSession, seat: str, lines: list[str], *, every_branch: bool = False) -> Chosen:
    chosen = Chosen()
    blocks: list[_Block] = []
    for line in lines:
        node = game_lines.branch(line)
        if node is None and re.match(r"(?i)\s*(else ?)?if\b", line):
            # Skip the whole block, or orders under an unreadable condition would be filed unconditionally.
            chosen.problems.append(_problem(session, line, "ahead.bad_condition"))
            blocks.append(_Block(taking=False, settled=True))
        elif node is None:
            if every_branch or all(block.taking for block in blocks):
                _take(line, chosen)
        elif node.data != "if" and not blocks:
            chosen.problems.append(_problem(session, line, "ahead.no_open_if"))
        elif node.data == "end_if":
            blocks.pop()
        else:
            if node.data == "if":
                blocks.append(_Block(taking=False, settled=False))
            true = node.data == "else" or _holds(session, seat, node.children[0], chosen.problems)
            blocks[-1].taking = bool(true) and not blocks[-1].settled
            blocks[-1].settled |= true is not False
    return chosen


def _take(line: str, chosen: Chosen) -> None:
    command = game_lines.command(line) if "wait" in line.lower() else None
    if command and command.data in ("wait", "no_wait"):
        chosen.wait = command.data == "wait"
    else:
        chosen.lines.append(line)


def _holds(session: GameSession, seat: str, node: Node, problems: list[Problem]) -> bool | None:
    """Return None where a test cannot be read, so that neither branch is taken."""
    if node.data == "text":
        answer = session.rules.holds(session.view(seat), grammar.text(node))
        if isinstance(answer, Problem):
            problems.append(answer)
            return None
        return answer
    answers = [_holds(session, seat, child, problems) for child in node.children]
    if None in answers:
        return None
    return {"not": not answers[0], "and": all(answers), "or": any(answers)}[node.data]


def _problem(session: GameSession, line: str, key: str) -> Problem:
    return Problem(line.strip(), " ".join(session.context.templates.say(Phrase(key), ()).split()))


def proofread(session: GameSession, seat: str, plan: AdvanceOrders) -> list[Problem]:
    chosen = choose(session, seat, plan.lines, every_branch=True)
    return [
        *chosen.problems,
        *session.rules.proofread(session.view(seat), plan.phase, "\n".join(chosen.lines), plan.ranked),
    ]


def pending(session: GameSession, seat: str) -> list[AdvanceOrders]:
    return [plan for plan in session.game.seats[seat].plans if plan.phase.rank > session.turn.phase.rank]


def apply(session: GameSession, seat: str, others: list[str]) -> list[Problem]:
    """File a seat's plans for the phase that has just opened, and return what was wrong with them."""
    turn, record = session.turn, session.game.seats[seat]
    # Keep a plan for a game year after its phase, so that it applies again after a rollback.
    record.plans = [plan for plan in record.plans if plan.phase.year >= turn.phase.year - 1]
    plans = [plan for plan in record.plans if plan.phase.rank == turn.phase.rank]
    problems: list[Problem] = []
    if ranked := [line for plan in reversed(plans) if plan.ranked for line in plan.lines]:
        reading = session.rules.read_ranked(session.view(seat), "\n".join(ranked), ())
        orders.record(session, seat, replace(reading, problems=()), session.now)
    for plan in plans:
        if not plan.ranked:
            chosen = choose(session, seat, plan.lines)
            reading = orders.submit(session, seat, "\n".join(chosen.lines), session.now, others)
            problems += [*chosen.problems, *reading.problems]
            problems += [_problem(session, sentence, "ahead.unread") for sentence in reading.unread]
            turn.filed[seat].complete &= not reading.unread
            if chosen.wait is not None:
                turn.set_wait(seat, chosen.wait)
    return problems
