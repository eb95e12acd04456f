"""Commands that look ahead: PHASE, ranked lists and WHAT IF."""

from pbmserver.core import ahead, orders, results
from pbmserver.core.game import Plan
from pbmserver.core.script import Command
from pbmserver.core.visit import PLAYER, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal


@verb("phase", needs=PLAYER | Needs.UNSEALED)
def phase(visit: Visit, command: Command) -> Reply:
    table, now = visit.table, visit.table.turn.phase
    target = table.rules.find_phase(table.view(None), command.args[0])
    if target is None:
        return Refusal("ahead.no_such_phase", example=now)
    if target.rank < now.rank:
        return Refusal("ahead.past", phase=target, now=now)
    if target.year > now.year + ahead.YEARS_AHEAD:
        return Refusal("ahead.too_far", years=ahead.YEARS_AHEAD)
    if target.rank > now.rank:
        return _keep(
            visit, Plan(phase=target, lines=[line.rstrip() for line in command.body if line.strip()])
        )
    for seat in visit.member.seats:
        chosen = ahead.choose(table, seat, command.body)
        visit.problems += chosen.problems
        visit.submit(seat, "\n".join(chosen.lines))
        if chosen.wait is not None:
            table.turn.set_wait(seat, chosen.wait)
    return Phrase("ahead.present", phase=now)


@verb("retreats", "builds", "removals", needs=PLAYER)
def ranked(visit: Visit, command: Command) -> Reply:
    table = visit.table
    target = table.rules.find_phase(table.view(None), command.name)
    lines = [f"{command.name.title()}: {line.strip()}" for line in command.body]
    if target is None:
        return Refusal("ahead.no_such_phase", example=table.turn.phase)
    return _keep(visit, Plan(phase=target, lines=lines, ranked=True))


def _keep(visit: Visit, plan: Plan) -> Phrase:
    table, seats = visit.table, visit.member.seats
    if not plan.lines:
        return Refusal("ahead.empty")
    if len(plan.lines) > ahead.MAX_LINES or len(ahead.pending(table, seats[0])) >= ahead.MAX_PLANS:
        return Refusal("ahead.too_much", plans=ahead.MAX_PLANS, lines=ahead.MAX_LINES)
    found = [ahead.proofread(table, seat, plan) for seat in seats]
    # With several seats, a line is at fault only if it suits none of them.
    visit.problems += [p for p in found[0] if all(p.line in (q.line for q in other) for other in found)]
    for seat in seats:
        table.game.seats[seat].plans.append(plan)
    return Phrase("ahead.kept", phase=plan.phase)


@verb("clear", needs=PLAYER)
def clear(visit: Visit, command: Command) -> Reply:
    for seat in visit.member.seats:
        visit.game.seats[seat].plans = []
    return Phrase("ahead.cleared")


@verb("what_if", needs=Needs.PROOF | Needs.TURN)
def what_if(visit: Visit, command: Command) -> Reply:
    table, seats = visit.table, visit.member.posts
    if not set(seats) - set(visit.game.out):
        return Refusal("letters.only_players")
    partners = [order for seat in seats[1:] for order in orders.on_file(table, seat)]
    text = "\n".join([*partners, *command.body])
    trial = table.rules.what_if(table.view(seats[0]), text, orders.on_file(table, seats[0]))
    events = table.report("events", events=results.visible(trial.events, seats)) if trial.events else ""
    if trial.events:
        visit.show(table.figure("what if", seats[0], results.visible(trial.events, seats)))
    return Phrase("ahead.what_if"), table.render("trial.txt", events=events, problems=trial.problems)
