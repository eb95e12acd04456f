"""Orders for later phases: the judges' PHASE and IF blocks, and ranked retreats and builds."""

import re
from dataclasses import dataclass, field, replace

from pbmserver.core import orders, syntax
from pbmserver.core.game import Plan
from pbmserver.core.syntax import Node
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase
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


def choose(table: Table, seat: str, lines: list[str], *, every_branch: bool = False) -> Chosen:
    chosen = Chosen()
    blocks: list[_Block] = []
    for line in lines:
        node = syntax.branch(line)
        if node is None and re.match(r"(?i)\s*(else ?)?if\b", line):
            # What hangs on a condition that we cannot read must not be taken for certain.
            chosen.problems.append(_problem(table, line, "ahead.bad_condition"))
            blocks.append(_Block(taking=False, settled=True))
        elif node is None:
            if every_branch or all(block.taking for block in blocks):
                _take(line, chosen)
        elif node.data != "if" and not blocks:
            chosen.problems.append(_problem(table, line, "ahead.no_open_if"))
        elif node.data == "end_if":
            blocks.pop()
        else:
            if node.data == "if":
                blocks.append(_Block(taking=False, settled=False))
            true = node.data == "else" or _holds(table, seat, node.children[0], chosen.problems)
            blocks[-1].taking = bool(true) and not blocks[-1].settled
            blocks[-1].settled |= true is not False
    return chosen


def _take(line: str, chosen: Chosen) -> None:
    command = syntax.command(line)
    if command and command.data in ("wait", "no_wait"):
        chosen.wait = command.data == "wait"
    else:
        chosen.lines.append(line)


def _holds(table: Table, seat: str, node: Node, problems: list[Problem]) -> bool | None:
    """Return None where a test cannot be read, so that neither branch is taken."""
    if node.data == "text":
        answer = table.rules.holds(table.view(seat), syntax.text(node))
        if isinstance(answer, Problem):
            problems.append(answer)
            return None
        return answer
    answers = [_holds(table, seat, child, problems) for child in node.children]
    if None in answers:
        return None
    return {"not": not answers[0], "and": all(answers), "or": any(answers)}[node.data]


def _problem(table: Table, line: str, key: str) -> Problem:
    return Problem(line.strip(), " ".join(table.office.wording.say(Phrase(key), ()).split()))


def proofread(table: Table, seat: str, plan: Plan) -> list[Problem]:
    chosen = choose(table, seat, plan.lines, every_branch=True)
    return [
        *chosen.problems,
        *table.rules.proofread(table.view(seat), plan.phase, "\n".join(chosen.lines), plan.ranked),
    ]


def pending(table: Table, seat: str) -> list[Plan]:
    return [plan for plan in table.game.seats[seat].plans if plan.phase.rank > table.turn.phase.rank]


def apply(table: Table, seat: str, others: list[str]) -> list[Problem]:
    """File a seat's plans for the phase that has just opened, and return what was wrong with them."""
    turn, record = table.turn, table.game.seats[seat]
    # A plan outlives its phase by a year, so that it serves again after a rollback.
    record.plans = [plan for plan in record.plans if plan.phase.year >= turn.phase.year - 1]
    plans = [plan for plan in record.plans if plan.phase.rank == turn.phase.rank]
    problems: list[Problem] = []
    if ranked := [line for plan in reversed(plans) if plan.ranked for line in plan.lines]:
        reading = table.rules.read_ranked(table.view(seat), "\n".join(ranked), ())
        orders.record(table, seat, replace(reading, problems=()), table.now)
    for plan in plans:
        if not plan.ranked:
            chosen = choose(table, seat, plan.lines)
            reading = orders.submit(table, seat, "\n".join(chosen.lines), table.now, others)
            problems += [*chosen.problems, *reading.problems]
            if chosen.wait is not None:
                turn.set_wait(seat, chosen.wait)
    return problems
