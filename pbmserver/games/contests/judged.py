"""The two phases of a contest or a pool: the entries, and then the GM's answer."""

from collections.abc import Mapping, Sequence

from pbmserver.dice import take
from pbmserver.games.contests import captions, placing, quiz, rankings, sealed, tiebreak
from pbmserver.games.contests.names import Roll, roll_of
from pbmserver.games.contests.sheet import Sheet, listed, parts
from pbmserver.ruleset import GM, Dice, Event, Finished, Json, Outcome, Phase, Problem, Reading, State, View


class Judged(sealed.Sealed):
    def phase(self, state: State) -> Phase | Finished:
        entries, judging = self.kinds
        if state["stage"] == "entries":
            waiting = tuple(state["seats"])
            return Phase("ENTRIES", "Entries", "the entry round", entries, 1, 0, waiting, optional=True)
        if state["stage"] == "over":
            return Finished(tuple(row["name"] for row in state["table"] if row["won"]))
        code = f"FINAL{state['tries'] + 1}" if state["tries"] else "FINAL"
        return Phase(
            code, "Final", "the judging round", judging, 1, state["tries"] + 1, gm="must", runs="ready"
        )

    def view(self, state: State, seat: str | None) -> View:
        terms, entries = state["terms"], state.get("entries", {})
        view: View = terms | {"stage": state["stage"], "seat": seat, "count": len(entries)}
        view |= {"table": state.get("table", []), "answer": _shown(terms, state.get("answer", {}))}
        if terms["kind"] == "text":
            return view | {"captions": captions.by_number(entries)}
        if terms["kind"] == "quiz" and seat == GM:
            view["given"] = [quiz.given(entries.values(), label) for label in quiz.labels(terms)]
        return view

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        sheet, is_gm = Sheet.of(on_file), view["seat"] == GM
        spelt = _read(sheet, view, sheet.within_limit(text), is_gm)
        if view["stage"] != "entries" and not is_gm:
            late = Problem("Your entry", "Entries have closed, so this letter changes nothing.")
            return Reading((), problems=(late,) * bool(sheet.taken and view["kind"] != "text"), chat=True)
        labels = placing.owed(view) if is_gm else placing.wanted(view)
        sheet.missing = [_lack(view, label, is_gm) for label in labels if label not in sheet.parts]
        return sheet.reading(labels, spelt)

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        terms = state["terms"]
        if state["stage"] == "entries":
            entries = sealed.unsealed(state, orders)
            after: Json = {
                "stage": "judging" if entries else "over",
                "entries": entries,
                "tries": 0,
                "table": [],
            }
            return Outcome(state | after, (Event("closed", _published(terms, entries), None),))
        answer = parts(orders.get(GM, ()))
        if any(label not in answer for label in placing.owed(terms)):
            # PROCESS can bring us here, and half an answer must not name a winner.
            return Outcome(state | {"tries": state["tries"] + 1}, (Event("unjudged", {}, None),))
        table = placing.table(terms, state["entries"], answer)
        news = {"answer": _shown(terms, answer), "places": [[row["place"], row["name"]] for row in table]}
        after = {"stage": "over", "answer": answer, "table": table}
        return Outcome(state | after, (Event("judged", news | {"kind": terms["kind"]}, None),))

    def standings(self, state: State) -> Mapping[str, int]:
        table = state.get("table", [])
        return dict.fromkeys(state["seats"], 0) | {
            row["name"]: len(table) + 1 - row["place"] for row in table
        }

    def claims(self, view: View, line: str) -> bool:
        if roll := _roll(view):
            return sealed.starts_a_list(line, roll, list(view["lists"]))
        # "Draw me like one of your French hens" is a caption.
        entering = view["stage"] == "entries" and view["kind"] == "text"
        return entering and len(line.split()) > 3 and not sealed.is_for_the_judge(line) and "@" not in line

    def bot(self, view: View, dice: Dice) -> str:
        if view["kind"] == "text":
            return captions.bot(view["captions"], view["seat"] == GM, dice)
        lines = [f"{label}: {'; '.join(_shuffled(names, dice))}" for label, names in view["lists"].items()]
        lines += [f"{label}. {dice.roll(3)}" for label in quiz.labels(view)]
        return "\n".join(lines + [f"{tiebreak.LABEL}: {dice.roll(900) + 99}"] * bool(view["tiebreak"]))


def _read(sheet: Sheet, view: View, text: str, is_gm: bool) -> dict[str, str]:
    """Fill the sheet, and return the parts that a receipt spells in a way of its own."""
    if view["kind"] == "text":
        if is_gm:
            return captions.read_verdict(sheet, view["captions"], text)
        return captions.read_entry(sheet, view, text, view["seat"] or "")
    text = tiebreak.take_guess(sheet, text, view["tiebreak"], _roll(view))
    if view["kind"] != "quiz":
        return rankings.read(sheet, view, text, real=is_gm)
    quiz.read(sheet, view, text)
    sheet.remarks += quiz.marked_wrong(view["given"], sheet.parts) if is_gm else []
    return {}


def _roll(terms: Json) -> Roll | None:
    names = [name for names in terms["lists"].values() for name in names]
    return roll_of(names, terms["nicknames"]) if names else None


def _lack(view: View, label: str, is_gm: bool) -> str:
    if label == tiebreak.LABEL:
        return f"{label}: {view['tiebreak']}" + " (without a guess, you lose ties)" * (not is_gm)
    if view["kind"] == "quiz":
        return f"Question {label}"
    if is_gm or len(view["lists"]) < 2:
        return label
    return f"{label} (if left out, it scores {rankings.worst(view['lists'][label])}, the worst possible)"


def _published(terms: Json, entries: placing.Entries) -> Json:
    """Everybody sees the entries once they close, so that none can be changed when the answer is known."""
    facts = {"kind": terms["kind"], "count": len(entries)}
    if terms["kind"] == "text":
        return facts | {"captions": captions.by_number(entries)}
    return facts | {"entries": {seat: _shown(terms, entry) for seat, entry in entries.items()}}


def _shown(terms: Json, entry: Mapping[str, str]) -> dict[str, str]:
    return {
        label: ", ".join(listed(value)) if label in terms["lists"] else value
        for label, value in entry.items()
    }


def _shuffled(names: Sequence[str], dice: Dice) -> list[str]:
    return take(names, len(names), dice)[0]
