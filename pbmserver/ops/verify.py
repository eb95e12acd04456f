"""Checks every roll of an exported game, trusting nothing in it. See docs/player/dice.md."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial

from pbmserver import rulesets
from pbmserver.core.game import at_once, dice_sources
from pbmserver.core.phases.results import visible
from pbmserver.dice import beacon, face, kept, orders_hash, sha256
from pbmserver.dice.kept import KeptRolls
from pbmserver.ruleset import Dice, Json, Outcome, Problem, Ruleset

_SOURCE_KEYS = {"commit": "seed", "beacon": "round", "stock": "figures"}


@dataclass
class PhaseCheck:
    """What was found in one phase, or in the game's start."""

    phase: str
    rolls: int = 0
    basis: str = ""
    """The hash, round or figures behind the rolls, which the user must check against another source."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check_export(export: Json) -> Iterator[PhaseCheck]:
    terms = export["dice"]
    seeds = terms.get("secret_seeds")
    start = PhaseCheck("start", basis=f"secret seed's hash {', then '.join(terms['secret_hashes'])}")
    if seeds:
        if list(map(sha256, seeds)) != terms["secret_hashes"]:
            start.faults.append("the secret seed does not match its hash")
        _check_rolls(start, terms["start_rolls"], f"{seeds[0]}:start", "secret roll")
    elif export["ending"]:
        start.faults.append("the game is over, but its secret seed is missing")
    elif terms["secrets"]:
        start.notes.append("secret rolls, orders and results can be checked once the game is over")
    yield start
    for turn in export["turns"]:
        yield from _check_earlier(turn, terms, seeds)
        finding = PhaseCheck(str(turn["phase"]))
        secret = seeds[turn["dice"]["era"]] if seeds and turn["dice"] else ""
        if turn["dice"]:
            _check_phase(finding, turn, terms, secret)
        if seeds or not terms["secrets"]:
            _replay(finding, export["rules"], turn, secret, partial(_resolve, turn))
        yield finding
    if terms.get("at_once"):
        yield from _check_calls(export, terms["at_once"], seeds)


def _check_earlier(turn: Json, terms: Json, seeds: list[str] | None) -> Iterator[PhaseCheck]:
    """Check the playings that a rollback or a rerun undid, as their rolls may stand."""
    earlier = (turn["dice"] or {}).get("earlier", [])
    for number, dice in enumerate(earlier):
        finding = PhaseCheck(str(turn["phase"]), notes=["a rollback or a rerun undid this playing"])
        playing = {"dice": dice | {"earlier": earlier[:number]}, "orders": dice.get("orders")}
        _check_phase(finding, turn | playing, terms, seeds[dice["era"]] if seeds else "")
        yield finding


def _check_calls(export: Json, listed: Json, seeds: list[str] | None) -> Iterator[PhaseCheck]:
    """Check the calls that were answered at once. Each seed is the hash of the next, so a gap shows."""
    chains = listed["chains"]
    latest, counts = [chain["hash"] for chain in chains], Counter[object]()
    for call in listed["calls"]:
        place, seat = call["chain"], call["seat"]
        counts[seat if place is None else place] += 1
        number = counts[seat if place is None else place]
        finding = PhaseCheck(str(call["phase"]), basis=f"call {call['number']} at once, by {seat}")
        if place is None:
            follows = call["seed"] in (at_once.hidden_seed(seat, number, chain["name"]) for chain in chains)
        else:
            follows, latest[place] = sha256(call["seed"]) == latest[place], call["seed"]
        if not follows or call["number"] != number:
            finding.faults.append(
                "its seed does not follow from the one before: a call is missing or altered"
            )
        secret = seeds[call["era"]] if seeds else ""
        _check_rolls(finding, call["rolls"], dice_sources.key(call), "roll")
        if secret:
            _check_rolls(finding, call["secret_rolls"], f"{secret}:{dice_sources.key(call)}", "secret roll")
        if secret or call["open"] or not export["dice"]["secrets"]:
            _check_call(finding, export["rules"], call, secret)
        else:
            finding.notes.append("it has a secret, so it can be checked in full once the game is over")
        yield finding
    for place, chain in enumerate(chains):
        if chain["used"] or counts[place]:
            finding = PhaseCheck(
                "at once", basis=f"first seed's hash {chain['hash']}, last seed {latest[place]}"
            )
            if export["dice"]["source"] != "commit":
                finding.notes.append("calls at once use the server's seeds, which the operator could read")
            if counts[place] != chain["used"]:
                finding.faults.append(f"{chain['used']} calls were made, but {counts[place]} are listed")
            yield finding


def _check_call(finding: PhaseCheck, name: str, call: Json, secret: str) -> None:
    salt = "" if call["open"] else dice_sources.salt(secret, call["seed"])
    if orders_hash({call["seat"]: [call["line"]]}, salt) != call["orders_hash"]:
        finding.faults.append("the declaration does not match its hash")
    turn = {"dice": call, "events": call["events"]}
    _replay(
        finding,
        name,
        turn,
        secret,
        lambda rules, dice: rules.act(call["state"], call["seat"], call["line"], dice),
    )


def _check_phase(finding: PhaseCheck, turn: Json, terms: Json, secret: str) -> None:
    dice = turn["dice"]
    if [mark for mark in _SOURCE_KEYS.values() if mark in dice] != [_SOURCE_KEYS[terms["source"]]]:
        finding.faults.append(f"its dice are not from the game's source, {terms['source']}")
        return
    _check_source(finding, dice)
    if secret or not terms["secrets"]:
        salt = dice_sources.salt(secret, turn["phase"]) if secret and terms["secrets"] else ""
        if orders_hash(dice["orders"], salt) != dice["orders_hash"]:
            finding.faults.append("the orders do not match their hash")
        is_changed = orders_hash(dice["orders"]) != orders_hash(turn["orders"])
        if is_changed and not dice.get("earlier"):
            finding.notes.append(
                "its orders changed after the dice were drawn, as only a rollback or a rerun allows"
            )
    key, figures = dice_sources.key(dice), [quote["figure"] for quote in dice.get("figures", ())]
    _check_rolls(finding, dice["rolls"], key, "roll", figures, kept.of(dice, "rolls"))
    if secret:
        standing = kept.of(dice, "secret_rolls")
        _check_rolls(finding, dice["secret_rolls"], f"{secret}:{key}", "secret roll", figures, standing)
    if dice.get("earlier"):
        _check_played_again(finding, dice)


def _check_played_again(finding: PhaseCheck, dice: Json) -> None:
    rolls = [*dice["rolls"], *dice.get("secret_rolls", ())]
    if dice_sources.has_old_source(dice):
        if not all(roll.get("kept") for roll in rolls):
            finding.faults.append("a new roll comes from dice that were known already")
    elif dice.get("rerun"):
        finding.notes.append("its new rolls were made in a rerun, so this hash was not mailed beforehand")
    for roll in kept.of(dice, "rolls").without(dice["rolls"]):
        finding.notes.append(f"a roll of {roll['value']} ({roll['why']}) was withdrawn")


def _check_source(finding: PhaseCheck, dice: Json) -> None:
    if "seed" in dice:
        finding.basis = f"seed's hash {dice['seed_hash']}"
        if sha256(dice["seed"]) != dice["seed_hash"]:
            finding.faults.append("the seed does not match its hash")
        return
    closed = datetime.fromisoformat(dice["closed"])
    if "round" in dice:
        finding.basis = f"drand round {dice['round']}, the orders having closed at {dice['closed']}"
        if dice["round"] != beacon.round_after(closed):
            finding.faults.append(f"the first round after the orders closed is {beacon.round_after(closed)}")
        if not beacon.is_genuine(dice["round"], dice["signature"]):
            finding.faults.append("the beacon's signature is false")
        return
    finding.basis = "; ".join(f"{q['stock']} on {q['day']}: {q['figure']}" for q in dice["figures"])
    for quote in dice["figures"]:
        if date.fromisoformat(quote["day"]) <= closed.date():
            finding.faults.append(f"the figure for {quote['stock']} could be known before the orders closed")


def _check_rolls(
    finding: PhaseCheck,
    rolls: Sequence[Json],
    key: str,
    what: str,
    figures: Sequence[str] = (),
    standing: KeptRolls | None = None,
) -> None:
    for number, roll in enumerate(rolls, 1):
        old = standing and standing.take(roll["why"], roll["sides"], roll["digit"])
        if bool(roll.get("kept")) != (old is not None):
            finding.faults.append(f"{what} {number} ({roll['why']}) is wrongly given as kept, or as new")
        if old is not None:
            expected = old
        elif roll["stock"]:
            expected = int(figures[roll["stock"] - 1][-1])
        else:
            expected = face(key, number, roll["sides"]) - bool(roll["digit"])
        if roll["value"] != expected:
            finding.faults.append(
                f"{what} {number} ({roll['why']}) is given as {roll['value']}, but is {expected}"
            )
    finding.rolls += sum(not roll.get("kept") for roll in rolls)


def _resolve(turn: Json, rules: Ruleset, dice: Dice) -> Outcome:
    return rules.resolve(turn["state"], turn["orders"], dice)


def _replay(
    finding: PhaseCheck,
    name: str,
    turn: Json,
    secret: str,
    play: Callable[[Ruleset, Dice], Outcome | Problem],
) -> None:
    """Play a phase or a call again, to check that the listed results follow from the orders and the rolls."""
    if name not in rulesets.names():
        finding.notes.append(f"the ruleset {name} is not installed, so the results were not checked")
        return
    dice = turn["dice"]
    keyed = dice_sources.dice_from(dice or {"seed": "none", "orders_hash": ""}, secret)
    outcome = play(rulesets.find(name), keyed)
    if isinstance(outcome, Problem):
        finding.faults.append(f"it could not have been made: {outcome.reason}")
        return
    made = [[vars(roll) for roll in used.rolls] for used in (keyed, keyed.secret)]
    listed = [dice["rolls"], dice["secret_rolls"]] if dice else [[], []]
    events = [{"kind": event.kind, **event.data} for event in visible(outcome.events, ())]
    if [_calls(rolls) for rolls in made] != [_calls(rolls) for rolls in listed]:
        finding.faults.append("the rolls that are listed are not those that the orders call for")
    elif json.loads(json.dumps(events)) != turn["events"]:
        finding.faults.append("the results do not follow from the orders and the true rolls")


def _calls(rolls: Sequence[Json]) -> list[tuple[object, ...]]:
    return [(roll["sides"], roll["digit"], roll["stock"], bool(roll.get("kept"))) for roll in rolls]
