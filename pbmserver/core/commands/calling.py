"""Answers a letter's calls at once, and mails each declaration with its result to all who may see it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pbmserver.config.schedule import DAY
from pbmserver.core.commands.request import Answer, Request
from pbmserver.core.context import Context
from pbmserver.core.game import at_once, dice_sources, orders, teams
from pbmserver.core.game.at_once import Answered, Declaration
from pbmserver.core.game.record import Member
from pbmserver.core.notify.budget import daily_share
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import results
from pbmserver.dice import sha256
from pbmserver.ruleset import GM, Problem

MAX_A_PHASE = 200
RESENT_WITHIN = timedelta(days=3)


def hold_above(request: Request, stop: str, below: str) -> None:
    """Make the calls above a command such as UNDO wait for YES. `below` is the order text under it."""
    phrase = Phrase("at_once.waits", line=request.blank(stop)[:80])
    for seat, reading in request.readings.items():
        if waiting := [line for line in reading.at_once if _plain(line) not in _plain(below)]:
            reason = " ".join(request.session.mailer.say(phrase, request.member).split())
            request.readings[seat] = replace(
                reading,
                at_once=tuple(line for line in reading.at_once if line not in waiting),
                queried=(*reading.queried, *waiting),
                problems=(*(Problem(line, reason) for line in waiting), *reading.problems),
            )


def carry_out(request: Request, text: str) -> None:
    """Answer the calls in the letter's readings. `text` is what was read."""
    wanted = {seat: reading.at_once for seat, reading in request.readings.items() if reading.at_once}
    if not wanted:
        return
    caller, before = _Caller(request, text), request.game.snapshot
    for seat, lines in wanted.items():
        others = {line for other in wanted if other != seat for line in wanted[other]}
        problems = caller.answer(seat, lines, others)
        reading = request.readings[seat]
        request.readings[seat] = replace(reading, at_once=(), problems=(*reading.problems, *problems))
    caller.report()
    for seat in wanted if request.game.snapshot != before else ():
        _drop_lapsed(request, seat, before)


def repeats(request: Request, text: str, read_as: str, lines: Sequence[str]) -> list[str]:
    """Return those of a held letter's calls that would only be shown their first result."""
    if not lines:
        return []
    caller = _Caller(request, text)
    return [line for line in lines if caller.made_before(_seat(request, read_as), line)]


def _seat(request: Request, read_as: str) -> str:
    """Out of turn, the letter of a GM who plays is read as the GM's. The roll is still the seat's."""
    return request.member.order_seats[0] if read_as == GM and request.member.order_seats else read_as


def _drop_lapsed(request: Request, seat: str, before: int) -> None:
    """Take off the file what the calls have made illegal, such as playing a card that is now spent."""
    session = request.session
    filed = orders.on_file(session, seat)
    was, now = (
        Counter(session.read(seat, "\n".join(filed), (), snapshot=at).orders) for at in (before, None)
    )
    lapsed = [order for order in (was - now).elements() if order in filed]
    if lapsed:
        kept = filed[::-1]
        for order in lapsed:
            kept.remove(order)
        left = session.read(seat, "", kept[::-1])
        orders.record(session, seat, left, request.arrived)
        request.readings[seat] = replace(
            request.readings[seat], orders=left.orders, spelt=left.spelt, missing=left.missing
        )
        request.note(Phrase("at_once.lapsed", orders=lapsed))


def note_that_calls_stand(request: Request) -> None:
    """Say so if a letter has withdrawn orders, as its writer may think that it took back a roll."""
    code, own = request.session.turn.phase.code, request.member.id
    cancels = any(orders.cleared(reading, ()) for reading in request.readings.values())
    if (cancels or request.has_said("doubts.undone")) and any(
        call.phase == code and call.member == own for call in at_once.answered(request.session)
    ):
        request.note(Phrase("at_once.stand"))


def _plain(text: str) -> str:
    """Leave out what may differ when the same words are typed or wrapped again."""
    return "".join(re.findall(r"\w|[-+](?= ?[0-9])", text.casefold().replace("−", "-")))


class _Caller:
    def __init__(self, request: Request, text: str) -> None:
        self._request, self._session, self._letter = request, request.session, sha256(_plain(text))[:16]
        self._phase = request.session.turn.phase
        self._earlier = at_once.answered(request.session)
        self._share = f"calls {request.game.name} {request.member.id}"
        self._new: list[Answered] = []
        self._repeated: list[Answered] = []

    def answer(self, read_as: str, lines: Sequence[str], for_other_seats: set[str]) -> list[Problem]:
        request, problems = self._request, []
        seat = _seat(request, read_as)
        seen: Counter[str] = Counter()
        for line in map(request.blank, lines):
            made = self.made_before(seat, line)[seen[_plain(line)] :]
            seen[_plain(line)] += 1
            if made:
                self._repeated.append(made[0])
                why = self._why_only_shown(made[0])
            elif not (why := self._why_not(seat, line, for_other_seats)):
                problems += self._roll(seat, line)
            if why:
                problems.append(
                    Problem(line, " ".join(self._session.mailer.say(why, request.member).split()))
                )
        return problems

    def _why_only_shown(self, call: Answered) -> Phrase | None:
        """As a problem, this keeps READY from ending a turn whose writer may want a new roll."""
        if call.phase != self._phase.code:
            return Phrase("at_once.earlier_phase", code=call.phase)
        return None if call.letter == self._letter else Phrase("at_once.same_words")

    def _roll(self, seat: str, line: str) -> list[Problem]:
        who = {"seat": seat, "member": self._request.member.id, "letter": self._letter}
        declared = Declaration.model_validate(
            who | {"phase": self._phase.code, "line": line, "at": self._request.at}
        )
        call = at_once.answer(self._session, declared, self._earlier)
        if isinstance(call, Problem):
            return [call]
        self._earlier.append(call)
        self._new.append(call)
        return []

    def made_before(self, seat: str, line: str) -> list[Answered]:
        """Return the calls that this one may repeat. A letter may also come again after its phase has run."""
        request, plain = self._request, _plain(line)
        own = [call for call in self._earlier if call.seat == seat and not call.is_void]
        same = [call for call in own if _plain(call.line) == plain]
        resent = [
            call
            for call in same
            if call.letter == self._letter and request.at - call.at < RESENT_WITHIN and not request.is_current
        ]
        return [call for call in same if call.phase == self._phase.code] or resent

    def _why_not(self, seat: str, line: str, for_other_seats: set[str]) -> Phrase | None:
        request, session, context = self._request, self._session, self._request.context
        if line in for_other_seats:
            return Phrase("at_once.which_seat", seat=seat)
        if request.member.team:
            who, pieces = teams.commanders(session, seat), session.rules.moves(session.view(seat), line)
            if not pieces or any(who.get(piece) is not request.member for piece in pieces):
                return Phrase("at_once.not_yours")
        if sum(call.seat == seat and call.phase == self._phase.code for call in self._earlier) >= MAX_A_PHASE:
            return Phrase("at_once.too_many", most=MAX_A_PHASE)
        # Past a share, other mail waits. A result must not, so the roll is not made.
        most = daily_share(context.limits)
        if context.store.outbox.count(self._share, context.now - DAY, context.now, most) >= most:
            return Phrase("at_once.over_share")
        return None

    def report(self) -> None:
        request, session = self._request, self._session
        request.calls += self._new + self._repeated
        for key, calls in (("at_once.repeated", self._repeated), ("at_once.answered", self._new)):
            if calls:
                account = self._account(calls, request.member)
                request.answers.append(Answer("", Phrase(key, phase=self._phase), account))
        seats = list(dict.fromkeys(call.seat for call in self._new))
        phrase = Phrase("at_once.made", seats=seats, phase=self._phase, by_gm=request.by_gm)
        # A letter that is read again after a restore sends no mail, but a roll must never be silent.
        aloud = Context(**vars(request.context))
        for reader in session.mailer.audience:
            if reader is not request.member and (account := self._account(self._new, reader)):
                envelope = session.mailer.envelope(reader, Rank.NOTICE, called=True)
                if envelope.rank is Rank.NOTICE:
                    envelope = replace(envelope, share=self._share)
                aloud.post(envelope, session.mailer.notice(reader, phrase, account))

    def _account(self, calls: list[Answered], reader: Member) -> str:
        session = self._session
        seats = session.game.visible_seats(reader)
        events = results.visible((event for call in calls for event in call.events), seats)
        if not events:
            return ""
        return session.mailer.render(
            "calls.txt",
            report=session.mailer.report("events", events=events),
            calls=[call for call in calls if call.chain is not None],
            next_hash=dice_sources.next_seed_hash(session),
            source=session.game.policy.dice,
        )
