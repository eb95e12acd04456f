"""Plays one phase: reveals the orders and answers each call, seat by seat and line by line."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import cast

from pbmserver.dice import sha256, take
from pbmserver.games.referee import charts, now, turns, views, write_ups
from pbmserver.games.referee.calls import Call, CardCall, DealCall, ShuffleCall, VerdictCall
from pbmserver.games.referee.reading import call_on_file
from pbmserver.games.referee.rolls import RollCall
from pbmserver.games.referee.state import RefereeState, RefereeView, RollAnswer
from pbmserver.ruleset import GM, Dice, Event, Json, Outcome, Problem

_LONGEST_WHY = 56


def deal(state: RefereeState, deck: str, count: int, seat: str, dice: Dice) -> list[str]:
    """Move cards from a deck to a hand. A deck that runs out takes its discards back."""
    why = f"a card from {deck} for {seat}"
    cards, state["piles"][deck] = take(state["piles"][deck], count, dice.secret, why)
    if len(cards) < count:
        more, state["piles"][deck] = take(state["discards"][deck], count - len(cards), dice.secret, why)
        cards, state["discards"][deck] = cards + more, []
    state["hands"][seat] += [[deck, card] for card in cards]
    return cards


class RefereedPhase:
    def __init__(self, state: RefereeState, dice: Dice) -> None:
        self._before = state
        self._state = deepcopy(state)
        self._dice = dice
        self._blind = state["double_blind"]
        self._later_events: list[Event] = []

    def outcome(self, orders: Mapping[str, Sequence[str]]) -> Outcome:
        state, phase = self._state, turns.phase(self._before)
        events = [self._reveal(seat, orders.get(seat, ())) for seat in phase.waiting]
        view, lines = views.view(self._before, GM), orders.get(GM, ())
        if asked := [line for line in lines if not write_ups.is_addressed(view, line)]:
            events.append(self._reveal(GM, asked))
        sections: dict[tuple[str, ...] | None, list[str]] = {}
        for readers, text in (write_ups.parts(view, line) for line in lines if line not in asked):
            sections.setdefault(readers, []).append(text)
        for readers, texts in sections.items():
            data = {"to": list(readers or ()), "lines": texts}
            events.append(Event("write_up", data, None if readers is None else (*readers, GM)))
        left = [seat for seat in state["seats"] if seat not in state["out"]]
        if state["winners"] is None and state["out"] and len(left) < 2:
            state["winners"] = left
        state["version"] = views.VERSION
        return Outcome(dict(turns.following(state)), (*events, *self._later_events))

    def at_once(self, seat: str, line: str) -> Outcome | Problem:
        # `verify` gives the public view in place of the state, for a roll that needs no more.
        is_view = "piles" not in self._before
        view = (
            cast(RefereeView, {**self._before, "seat": seat}) if is_view else views.view(self._before, seat)
        )
        call = now.call(view, line) or Problem(line, "No call can be read here.")
        if isinstance(call, Problem):
            return call
        if seat in view["out"]:
            return Problem(line, f"{seat} is out of the game.")
        if isinstance(call, CardCall) and call.card not in view["hands"][seat]:
            return Problem(line, f"You have no {call.card} in your hand.")
        data = {"seat": seat, "lines": [self._shown(seat, line, call)]}
        event = Event("at_once", data, (seat, GM) if self._blind else None)
        return Outcome(dict(self._state), (event, *self._later_events))

    def _reveal(self, seat: str, lines: Sequence[str]) -> Event:
        view = views.view(self._before, seat)
        shown = [self._shown(seat, line, call_on_file(view, line)) for line in lines]
        return Event("orders", {"seat": seat, "lines": shown}, (seat, GM) if self._blind else None)

    def _shown(self, seat: str, line: str, call: Call | None) -> Json:
        if isinstance(call, CardCall) and call.how != "play":
            line = f"{call.how.upper()} a card" + (f" to {call.to}" if call.to else "")
        return {"text": line, "answer": call and self._answer(seat, line, call)}

    def _answer(self, seat: str, line: str, call: Call) -> Json | None:
        state = self._state
        match call:
            case RollCall():
                return dict(self._roll(seat, line, call))
            case DealCall(deck, count, seats):
                dealt = {to: deal(state, deck, count, to, self._dice) for to in seats}
                for to, cards in dealt.items():
                    self._tell(to, "drew", deck=deck, cards=cards)
                return {"kind": "dealt", "deck": deck, "counts": {to: len(dealt[to]) for to in seats}}
            case CardCall():
                return self._move_card(seat, call)
            case ShuffleCall(deck):
                state["piles"][deck] += state["discards"][deck]
                state["discards"][deck] = []
            case VerdictCall("winner", seats):
                state["winners"] = list(seats)
                self._later_events.append(Event("won", {"seats": list(seats)}, None))
            case VerdictCall(_, seats):
                state["out"] = [one for one in state["seats"] if one in (*state["out"], *seats)]
                self._later_events.append(Event("out", {"seats": list(seats)}, None))
        return None

    def _roll(self, seat: str, line: str, call: RollCall) -> RollAnswer:
        answer: RollAnswer = {
            "kind": "rolled",
            "table": call.table,
            "column": "",
            "faces": [],
            "result": None,
        }
        if call.column:
            answer["column"], answer["result"] = call.column["name"], call.column.get("result")
        if answer["result"]:
            return answer
        why = self._why(seat, line)
        dice = self._dice.secret if self._blind else self._dice
        if call.dice == charts.DIGIT:
            faces = [dice.digit(why, seat)]
        else:
            count, sides = charts.dice_of(call.dice) or (0, 0)
            faces = [dice.roll(sides, why) for _ in range(count)]
        total = sum(faces) + call.modifier
        result = charts.result(call.column, total) if call.column else None
        return {**answer, "faces": faces, "modifier": call.modifier, "total": total, "result": result}

    def _why(self, seat: str, line: str) -> str:
        """After a rollback, a roll stands for the same `why`. So a line that is cut ends with its hash."""
        why = f"{seat}: {line.strip()}"
        if len(why) <= _LONGEST_WHY or self._before["version"] == 1:
            return why[:_LONGEST_WHY]
        return f"{why[: _LONGEST_WHY - 16]}... {sha256(why.casefold().rstrip('.!'))[:12]}"

    def _move_card(self, seat: str, call: CardCall) -> Json | None:
        hands = self._state["hands"]
        held = next((held for held in hands[seat] if held[1] == call.card), None)
        if held is None:
            return {"kind": "not_held"}
        hands[seat].remove(held)
        if call.to:
            hands[call.to].append(held)
            self._tell(call.to, "got", card=call.card, giver=seat)
        else:
            self._state["discards"][held[0]].append(call.card)
        if call.how != "play":
            self._tell(seat, "parted", card=call.card, to=call.to)
        return None if call.to else {"kind": "spent", "deck": held[0]}

    def _tell(self, seat: str, kind: str, **data: object) -> None:
        self._later_events.append(Event(kind, {"seat": seat, **data}, (seat, GM) if self._blind else (seat,)))
