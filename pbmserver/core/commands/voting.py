"""Votes, and the commands that are an order from the GM but a vote from a player."""

from pbmserver import times
from pbmserver.core import deadlines
from pbmserver.core.commands import names
from pbmserver.core.game import Ballot
from pbmserver.core.script import Command
from pbmserver.core.visit import OWN, PLAYER, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal


def _cast(visit: Visit, **choices: object) -> None:
    ballots = visit.table.turn.ballots
    for seat in visit.member.seats:
        ballots[seat] = ballots.get(seat, Ballot()).model_copy(update=choices)


def _without_a_vote(visit: Visit) -> Phrase | None:
    # The first to enter a contest would otherwise decide for all who have yet to.
    if visit.game.setup.open:
        return Refusal("votes.open_game")
    return None if visit.member.seats else Refusal("letters.only_players")


@verb("draw", needs=PLAYER)
def draw(visit: Visit, command: Command) -> Reply:
    game, text = visit.game, command.args[0]
    if text.lower() in ("no", "off"):
        return withdraw(visit, Command("no_draw", command.line))
    if game.policy.draws == "none" or game.setup.open:
        return Refusal("votes.no_draws")
    named = [] if text.lower() in ("", "yes", "all", "dias", "please") else names.seats(visit.table, text)
    if isinstance(named, Phrase):
        return named
    if gone := [seat for seat in named if seat not in game.survivors]:
        return Refusal("votes.not_survivors", seats=gone)
    if named and game.policy.draws == "survivors":
        if set(named) != set(game.survivors):
            return Refusal("votes.all_survivors")
        named = []
    _cast(visit, draw=named)
    return Phrase("votes.draw", seats=named or game.survivors, listed=bool(named))


@verb("concede", needs=PLAYER)
def concede(visit: Visit, command: Command) -> Reply:
    table = visit.table
    if not visit.game.policy.concessions or visit.game.setup.open:
        return Refusal("votes.no_concessions")
    winner = table.seat(command.args[0])
    if winner is None:
        return names.unknown(table, command.args[0])
    standings = table.rules.standings(table.state())
    most = max(standings[seat] for seat in visit.game.survivors)
    rivals = [seat for seat in visit.game.survivors if seat not in visit.member.seats]
    holder = visit.game.holder(winner)
    sole_rival = holder is not None and set(rivals) <= set(holder.seats) and winner in rivals
    if (standings[winner] < most and not sole_rival) or winner not in visit.game.survivors:
        return Refusal(
            "votes.not_largest", seats=[seat for seat in visit.game.survivors if standings[seat] == most]
        )
    _cast(visit, concede=winner)
    return Phrase("votes.concede", seat=winner)


@verb("no_draw", "no_concede", "no_extend", "no_pause", needs=PLAYER)
def withdraw(visit: Visit, command: Command) -> Reply:
    question = command.name.removeprefix("no_")
    _cast(visit, **{question: getattr(Ballot(), question)})
    return Phrase("votes.withdrawn")


@verb("vote_extend", needs=PLAYER)
@verb("extend", needs=OWN | Needs.TURN)
def extend(visit: Visit, command: Command) -> Reply:
    try:
        times.pace(command.args[0])
        length = times.length(command.args[0])
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if visit.table.turn.draw:
        return Refusal("dice.orders_closed")
    if command.name == "extend" and visit.member.gm:
        deadlines.move(visit.table, deadlines.extended(visit.table, command.args[0]), "gm")
        return Phrase("master.deadline", deadline=visit.table.turn.deadline)
    if refusal := _without_a_vote(visit):
        return refusal
    _cast(visit, extend=command.args[0])
    return Phrase("votes.extend", length=length)


@verb("vote_pause", needs=PLAYER)
@verb("pause", needs=OWN | Needs.TURN)
def pause(visit: Visit, command: Command) -> Reply:
    if command.name == "pause" and visit.member.gm:
        deadlines.pause(visit.table, "gm")
        return Phrase("master.done")
    if refusal := _without_a_vote(visit):
        return refusal
    _cast(visit, pause=True)
    return Phrase("votes.pause")


@verb("resume", needs=OWN | Needs.STARTED)
def resume(visit: Visit, command: Command) -> Reply:
    game, member = visit.game, visit.member
    if game.ending:
        if not member.gm:
            return Refusal("letters.only_gm")
        if game.ending.how == "win":
            return Refusal("master.won")
        deadlines.resume(visit.table, game.ending.at)
    elif game.pause is None:
        return Refusal("master.not_paused")
    elif member.gm or (game.pause.by == "vote" and set(member.seats) & set(game.voters)):
        # A pause that took everybody's consent ends when anybody withdraws theirs.
        deadlines.resume(visit.table, game.pause.since)
    else:
        return Refusal("letters.only_gm")
    return Phrase("master.deadline", deadline=visit.table.turn.deadline)
