"""Who is told what when orders are late.

The late players and the GM hear at once. The others get one notice a phase, and only if the wait has no end
in sight. Otherwise the results, or the news of a takeover, follow soon enough.
"""

from pbmserver.core.game import order_sheet, timetable
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import standbys


def report_grace(session: GameSession) -> None:
    game, turn = session.game, session.turn
    facts = {"phase": turn.phase, "until": turn.grace_end, "policy": _after_grace(session)}
    late = game.teams(turn.late)
    session.mailer.tell(late, Phrase("deadlines.you_are_late", **facts), order_sheet.offer(session))
    masters = [member for member in game.masters if member not in late]
    session.mailer.tell(masters, Phrase("deadlines.others_are_late", seats=turn.late, **facts))


def _after_grace(session: GameSession) -> str:
    game, turn = session.game, session.turn
    if timetable.first_turn_waits(game, turn):
        return "first"
    if game.policy.missed != "standby":
        return game.policy.missed
    needed = len(game.holders(standbys.without_standby(game, turn.late)))
    if len(game.free_standbys) >= needed:
        return "standby"
    return "few_standbys" if game.free_standbys else "no_standby"


def report_grace_over(session: GameSession) -> None:
    game, turn = session.game, session.turn
    if awaited := timetable.awaited(game, turn):
        session.mailer.publish(_stalled(session))
        if not announce_stall(session):
            session.mailer.tell([*game.teams(awaited), *game.masters], _stalled(session))
    elif game.policy.missed == "standby":
        standbys.report_no_standby(session, [seat for seat in timetable.overdue(turn) if seat in game.voters])


def announce_stall(session: GameSession) -> bool:
    """Tell the players and the GM, once, if the phase waits for a seat that no standby has been offered."""
    game, turn = session.game, session.turn
    if turn.stage != "stalled" or turn.stall_announced or game.pause:
        return False
    if not standbys.without_standby(game, timetable.awaited(game, turn)):
        return False
    turn.stall_announced = True
    session.mailer.tell([m for m in game.members if m.order_seats or m.gm], _stalled(session))
    return True


def _stalled(session: GameSession) -> Phrase:
    game, turn = session.game, session.turn
    awaited, late = timetable.awaited(game, turn), timetable.overdue(turn)
    wanted = standbys.is_wanted_for_silence(game, turn)
    return Phrase(
        "deadlines.stalled",
        phase=turn.phase,
        seats=awaited,
        called=[seat for seat in awaited if seat in game.on_offer],
        unfilled=standbys.without_standby(game, [s for s in late if game.seats[s].status != "bot"])
        if wanted
        else [],
    )
