"""Seats that lose their player, and the standbys who take them over."""

from collections.abc import Collection
from typing import Literal

from pbmserver.config import times
from pbmserver.core.game import guidance, timetable
from pbmserver.core.game.record import Call, Game, Member, Tenure, Turn
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import results

Why = Literal["standby", "gm", "bot", "ejected", "restored"]
"""Why a player has lost a seat."""


def _call(session: GameSession, name: str, *, report: bool) -> None:
    """Offer a seat to the first standby who is free, if there is one."""
    game = session.game
    seat = game.seats[name]
    free = game.free_standbys
    together = holder.seats if (holder := game.holder(name)) else [name]
    if name in game.out or any(game.seats[other].call for other in together) or not free:
        return
    until = session.now + times.length(game.policy.standby_time)
    seat.call = Call(member=free[0].id, until=until, serial=game.serial)
    session.log("called", seat=name, address=free[0].address)
    phrase = Phrase("seats.called", game=game.name, seat=name, until=until, is_held=bool(holder))
    session.mailer.tell(free[:1], phrase, results.listing(session))
    if report:
        _tell_players_and_gm(session, [name], Phrase("seats.on_offer", seat=name, until=until, yours=False))


def _tell_players_and_gm(session: GameSession, names: list[str], news: Phrase) -> None:
    players = session.game.teams(names)
    session.mailer.tell(players, Phrase(news.key, **news.values | {"yours": True}))
    session.mailer.tell([gm for gm in session.game.masters if gm not in players], news)


def is_wanted_for_silence(game: Game, turn: Turn) -> bool:
    """Say whether a seat is offered as soon as its grace ends, although its player has not dropped out."""
    return game.policy.missed == "standby" or timetable.first_turn_waits(game, turn)


def call_for_empty_seats(session: GameSession, reported: Collection[str] = ()) -> None:
    """The player and the GM get a mail of each offer, unless the caller's own news of the seat has it."""
    game = session.game
    if (turn := game.open_turn) is None:
        return
    for name, seat in game.seats.items():
        called = game.member_by_id(seat.call.member) if seat.call else None
        if not (called and called.standby):
            seat.call = None
        elif name in game.out:
            _withdraw_call(session, name)
    wanted = turn.stage == "stalled" and is_wanted_for_silence(game, turn)
    silent = timetable.overdue(turn) if wanted else []
    for name, seat in game.seats.items():
        if seat.status in ("dropped", "vacant") or (seat.status == "playing" and name in silent):
            _call(session, name, report=name not in reported)


def vacancy(session: GameSession, key: str, names: list[str]) -> Phrase:
    """Call standbys for seats that have lost their player, and word the news with what came of that."""
    game = session.game
    call_for_empty_seats(session, reported=names)
    called = [name for name in names if name in game.on_offer]
    unfilled = [] if game.setup.open else without_standby(game, names)
    return Phrase(key, seats=names, called=called, unfilled=unfilled, bot=game.policy.missed == "bot")


def without_standby(game: Game, names: list[str]) -> list[str]:
    """Return those of these seats that are in play and not on offer. One offer covers one player's seats."""
    covered = {*game.on_offer, *(seat for holder in game.holders(game.on_offer) for seat in holder.seats)}
    return [name for name in names if name in game.survivors and name not in covered]


def report_no_standby(session: GameSession, names: list[str]) -> None:
    if not session.game.free_standbys and (unfilled := without_standby(session.game, names)):
        session.mailer.tell(session.game.masters, Phrase("seats.no_standby", seats=unfilled))


def pass_over(session: GameSession, name: str) -> None:
    """Strike a standby who declined or did not answer from the list, and try the next."""
    seat = session.game.seats[name]
    if seat.call and (member := session.game.member_by_id(seat.call.member)):
        member.standby = False
    seat.call = None
    call_for_empty_seats(session)
    report_no_standby(session, [name])


def drop(session: GameSession, names: list[str]) -> Phrase | None:
    """Put seats in civil disorder, and return the news. Only their players and the GM get a mail of it."""
    game = session.game
    for name in names:
        game.seats[name].status = "dropped"
        record_conduct(session, name, "dropped")
    news = vacancy(session, "seats.dropped", names)
    if not names:
        return None
    _tell_players_and_gm(session, names, news)
    session.mailer.publish(news)
    return news


def reinstate(session: GameSession, name: str) -> None:
    """Give a seat back to a player who has turned up again before anybody took it."""
    seat = session.game.seats[name]
    seat.status = "playing"
    _withdraw_call(session, name)


def _withdraw_call(session: GameSession, name: str, taker: Member | None = None) -> None:
    seat = session.game.seats[name]
    if seat.call and (standby := session.game.member_by_id(seat.call.member)) and standby is not taker:
        phrase = Phrase("seats.call_withdrawn", seat=name, eliminated=name in session.game.out, over=False)
        session.mailer.tell([standby], phrase)
    seat.call = None


def vacate(session: GameSession, names: list[str], conduct: str | None = None) -> None:
    """Take seats from their player. Orders on file stay; votes and orders sent ahead are deleted."""
    game, turn = session.game, session.turn
    for name in names:
        if conduct and name not in game.out and not game.ending:
            record_conduct(session, name, conduct)
        if holder := game.holder(name):
            holder.seats.remove(name)
            holder.replace_keys()
        seat = game.seats[name]
        seat.status, seat.misses, seat.plans = "vacant", 0, []
        turn.ballots.pop(name, None)
        turn.latest.pop(name, None)
        turn.set_wait(name, False)
        turn.set_ready(name, False)
        session.log("vacated", seat=name)
    turn.changed = max(turn.changed, session.now)


def unseat(session: GameSession, names: list[str], why: Why, but: Member | None = None) -> list[Member]:
    """Vacate seats, and tell each player why and how to reach the GM. Return those who were told."""
    game = session.game
    leaving = [holder for holder in game.holders(names) if holder is not but]
    losses = [(holder, [name for name in names if name in holder.seats]) for holder in leaving]
    vacate(session, names, "ejected" if why == "ejected" else None)
    for member, seats in losses:
        if why == "ejected":
            news = Phrase("seats.ejected_you", game=game.name, seats=seats)
        else:
            news = Phrase("seats.replaced_you", seats=seats)
        rest = Phrase(
            "seats.after_losing",
            why=why,
            may_appeal=bool(game.masters) and not member.gm,
            # Mail to a non-member carries no key.
            confirms=game.policy.identity == "key" and not member.belongs,
        )
        session.mailer.tell([member], news, session.mailer.say(rest, member))
    return leaving


def hand_over(
    session: GameSession, names: list[str], member: Member, why: Why, *, keep_orders: bool = True
) -> None:
    """Seat a replacement, who gets the position, a new key and fresh time."""
    game, turn = session.game, session.turn
    unseat(session, names, why, but=member)
    for name in names:
        _withdraw_call(session, name, member)
        game.seats[name].status = "playing"
        game.seats[name].holders.append(Tenure(address=member.address, since=turn.phase.code))
        if not keep_orders and not turn.draw:
            turn.filed.pop(name, None)
        elif name in turn.filed:
            turn.filed[name].complete = False
    member.seats += names
    member.standby = member.observer = False
    member.team = None
    member.replace_keys()
    if not turn.draw and any(name in turn.phase.waiting for name in names):
        done = [seat for seat in timetable.ordered(turn) if seat not in names]
        deadline = max(turn.deadline, timetable.full_time(game, turn.phase, session.now, done))
        timetable.set_deadline(game, turn, deadline, session.now)
        if game.pause:
            game.pause.since = session.now
    session.log("taken_over", seats=names, address=member.address)
    results.brief(
        session,
        [member],
        Phrase("seats.welcome", game=game.name, seats=names),
        guidance.introduction(session, member),
    )
    address = None if game.hides_names else member.address
    session.mailer.announce(
        Phrase("seats.taken_over", seats=names, address=address, deadline=turn.deadline), but=[member]
    )
    call_for_empty_seats(session)


def dismiss(session: GameSession, member: Member) -> None:
    """Stop a member being an entrant, observer, standby or subordinate."""
    member.entrant = member.observer = member.standby = False
    member.team = None
    if seat := session.game.called_for(member):
        pass_over(session, seat)


def record_conduct(session: GameSession, name: str, conduct: str) -> None:
    game = session.game
    if not game.practice and (holder := game.holder(name)):
        # Tied to the phase last played, so that rolling it back clears the mark.
        session.context.store.people.mark(holder.address, game.name, game.last_played or 0, conduct)
