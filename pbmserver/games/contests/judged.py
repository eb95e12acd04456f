"""The two phases of a contest or a pool: the entries, and then the GM's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from pbmserver.dice import take
from pbmserver.games.contests import answers, captions, placing, quiz, rankings, sealed, tiebreak
from pbmserver.games.contests.state import ContestState, ContestTerms, ContestView, JudgingAids
from pbmserver.games.name_lists.sheet import listed, parts, wrapped
from pbmserver.ruleset import GM, Dice, Event, Finished, Json, Outcome, Phase, Problem, Reading, State, View


class Judged(sealed.Sealed):
    def phase(self, state: State) -> Phase | Finished:
        game = cast(ContestState, state)
        entries, judging = self.kinds
        if game["stage"] == "entries":
            waiting = tuple(game["seats"])
            return Phase("ENTRIES", "Entries", "the entry round", entries, 1, 0, waiting, optional=True)
        if game["stage"] == "over":
            return Finished(tuple(row["name"] for row in game["table"] if row["won"]))
        code = f"FINAL{game['tries'] + 1}" if game["tries"] else "FINAL"
        return Phase(
            code, "Final", "the judging round", judging, 1, game["tries"] + 1, gm="must", runs="ready"
        )

    def view(self, state: State, seat: str | None) -> View:
        game = cast(ContestState, state)
        terms, entries = game["terms"], game.get("entries", {})
        aids: JudgingAids = {}
        if terms["kind"] == "text":
            aids["captions"] = captions.by_number(entries)
        elif terms["kind"] == "quiz" and seat == GM:
            aids["given"] = [quiz.given(entries.values(), label) for label in quiz.labels(terms)]
        view: ContestView = {
            **terms,
            "stage": game["stage"],
            "seat": seat,
            "count": len(entries),
            "table": game.get("table", []),
            "answer": _shown(terms, game.get("answer", {})),
            **aids,
        }
        return dict(view)

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        seen = cast(ContestView, view)
        is_gm = seen["seat"] == GM
        if seen["kind"] == "text" and not is_gm:
            return captions.read_entry(seen, text, on_file)
        found = _read(seen, text, on_file, is_gm)
        if seen["stage"] != "entries" and not is_gm:
            late = Problem("Your entry", "Entries have closed, so this letter changes nothing.")
            return Reading((), problems=(late,) if found.taken else (), chat=True)
        filed = parts(found.orders)
        labels = placing.answer_labels(seen) if is_gm else placing.entry_labels(seen)
        missing = (wrapped(_missing(seen, label, is_gm)) for label in labels if label not in filed)
        return replace(found, missing=tuple(missing))

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        game = cast(ContestState, state)
        after, event = _close(game, orders) if game["stage"] == "entries" else _judge(game, orders)
        return Outcome(dict(after), (event,))

    def standings(self, state: State) -> Mapping[str, int]:
        game = cast(ContestState, state)
        table = game.get("table", [])
        return dict.fromkeys(game["seats"], 0) | {row["name"]: len(table) + 1 - row["place"] for row in table}

    def claims(self, view: View, line: str) -> bool:
        seen = cast(ContestView, view)
        if seen["lists"]:
            return rankings.RankingLanguage(seen, real=seen["seat"] == GM).claims(line)
        if seen["kind"] == "quiz":
            return seen["seat"] != GM and line.lower().startswith("replace ") and "@" not in line
        # "Draw me like one of your French hens" is a caption.
        entering = seen["stage"] == "entries" and seen["kind"] == "text"
        return entering and len(line.split()) > 3 and not sealed.is_for_the_judge(line) and "@" not in line

    def bot(self, view: View, dice: Dice) -> str:
        seen = cast(ContestView, view)
        if seen["kind"] == "text":
            return captions.bot(seen["captions"], seen["seat"] == GM, dice)
        lines = [f"{label}: {'; '.join(_shuffled(names, dice))}" for label, names in seen["lists"].items()]
        lines += [f"{label}. {dice.roll(3)}" for label in quiz.labels(seen)]
        guess = f"{tiebreak.LABEL}: {dice.roll(900) + 99}"
        return "\n".join([*lines, guess] if seen["tiebreak"] else lines)


def _close(game: ContestState, orders: Mapping[str, Sequence[str]]) -> tuple[ContestState, Event]:
    entries = sealed.unsealed(game["seats"], orders)
    closed = Event("closed", _published(game["terms"], entries), None)
    return {
        **game,
        "stage": "judging" if entries else "over",
        "entries": entries,
        "tries": 0,
        "table": [],
    }, closed


def _judge(game: ContestState, orders: Mapping[str, Sequence[str]]) -> tuple[ContestState, Event]:
    terms, answer = game["terms"], parts(orders.get(GM, ()))
    if any(label not in answer for label in placing.answer_labels(terms)):
        # PROCESS can run the phase before the GM's answer is complete. Then nobody is placed yet.
        return {**game, "tries": game["tries"] + 1}, Event("unjudged", {}, None)
    table = placing.table(terms, game["entries"], answer)
    places = [[row["place"], row["name"]] for row in table]
    judged = Event("judged", {"answer": _shown(terms, answer), "places": places, "kind": terms["kind"]}, None)
    return {**game, "stage": "over", "answer": answer, "table": table}, judged


def _read(view: ContestView, text: str, on_file: Sequence[str], is_gm: bool) -> Reading:
    if view["kind"] == "text":
        return captions.read_verdict(view["captions"], text, on_file)
    if view["kind"] != "quiz":
        return rankings.read(view, text, on_file, real=is_gm)
    found = answers.read(view, text, on_file)
    return replace(found, remarks=tuple(quiz.marked_wrong(view.get("given", []), parts(found.orders))))


def _missing(view: ContestView, label: str, is_gm: bool) -> str:
    if label == tiebreak.LABEL:
        return f"{label}: {view['tiebreak']}" + ("" if is_gm else " (without a guess, you lose ties)")
    if view["kind"] == "quiz":
        return f"Question {label}"
    if is_gm or len(view["lists"]) < 2:
        return label
    return f"{label} (if left out, it scores {rankings.worst(view['lists'][label])}, the worst possible)"


def _published(terms: ContestTerms, entries: placing.Entries) -> Json:
    """Everybody sees the entries once they close, so that none can be changed when the answer is known."""
    facts = {"kind": terms["kind"], "count": len(entries)}
    if terms["kind"] == "text":
        return facts | {"captions": captions.by_number(entries)}
    return facts | {"entries": {seat: _shown(terms, entry) for seat, entry in entries.items()}}


def _shown(terms: ContestTerms, entry: Mapping[str, str]) -> dict[str, str]:
    return {
        label: ", ".join(listed(value)) if label in terms["lists"] else value
        for label, value in entry.items()
    }


def _shuffled(names: Sequence[str], dice: Dice) -> list[str]:
    return take(names, len(names), dice)[0]
