"""Calls that are answered at once, while a phase stays open. See docs/player/dice.md.

They are kept in the log and not with the orders, so that nothing which withdraws orders or reopens a phase
can take one back, and no seed is used twice.
"""

import secrets
from datetime import datetime

from pydantic import BaseModel, Field

from pbmserver.core.game import dice_sources
from pbmserver.core.game.record import Chain, Game
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import KeyedDice, chain, orders_hash, sha256
from pbmserver.ruleset import Event, Json, Outcome, Problem
from pbmserver.store.games import LogEntry

LOG_KIND = "at_once"
_VOID_LOG_KIND = "at_once_void"


class Declaration(BaseModel):
    phase: str
    seat: str
    line: str
    member: int
    letter: str
    """A hash of the order text in which it came."""
    at: datetime


class Answered(Declaration):
    chain: int | None
    """Its place in `Game.chains`. A call that is wholly secret has none, and is counted by seat."""
    number: int
    seed: str
    orders_hash: str
    era: int
    is_open: bool
    """It has no secret, so it can be checked in full while the game goes on."""
    before: int
    events: list[Event]
    rolls: list[Json]
    secret_rolls: list[Json]
    is_void: bool = Field(False, exclude=True)
    """Its phase has come again, in a position that does not allow it."""


def answered(session: GameSession) -> list[Answered]:
    entries = session.entries(LOG_KIND) if session.rules.acts_at_once else []
    void = _void_seeds(session) if entries else {}
    return [
        Answered.model_validate(data | {"is_void": data["seed"] in void.get(data["phase"], ())})
        for data in (entry.data for entry in entries)
    ]


def _void_seeds(session: GameSession) -> dict[str, list[str]]:
    """By phase. Its latest entry stands, as another rollback may make a call possible again."""
    return {entry.data["phase"]: entry.data["seeds"] for entry in session.entries(_VOID_LOG_KIND)}


def standing(session: GameSession) -> list[Answered]:
    return [call for call in answered(session) if not call.is_void]


def events(session: GameSession, phase: str) -> list[Event]:
    return [event for call in standing(session) if call.phase == phase for event in call.events]


def answer(session: GameSession, declared: Declaration, earlier: list[Answered]) -> Answered | Problem:
    """Roll for a declaration, and log it. `earlier` are all the game's calls so far."""
    game, state, seat, line = session.game, session.state(), declared.seat, declared.line
    # Whether a call is legal, and who sees it, cannot depend on a roll, so a trial with any dice finds out.
    trial_dice = KeyedDice("trial", "secret trial")
    trial = session.rules.act(state, seat, line, trial_dice)
    if isinstance(trial, Problem):
        return trial
    public = [event for event in trial.events if event.audience is None]
    has_secret = trial.state != state or trial_dice.secret.rolls or len(public) < len(trial.events)
    is_open = not (game.setup.secrets and has_secret)
    if public or trial_dice.rolls:
        place, number, seed = _next_seed(session, declared.at)
    else:
        # A gap in the chain would show the other side how often this one has rolled.
        place, number = None, 1 + sum(call.chain is None and call.seat == seat for call in earlier)
        seed = hidden_seed(seat, number, game.chains[_chain_at(game, declared.at)].name)
    secret = dice_sources.secret(session, game.era)
    digest = orders_hash({seat: [line]}, "" if is_open else dice_sources.salt(secret, seed))
    dice = dice_sources.dice_from({"seed": seed, "orders_hash": digest}, secret)
    outcome = session.rules.act(state, seat, line, dice)
    assert isinstance(outcome, Outcome), "whether a call is legal must not depend on its dice"
    call = Answered(
        **vars(declared),
        **dice_sources.rolls_made(dice),
        chain=place,
        number=number,
        seed=seed,
        orders_hash=digest,
        era=game.era,
        is_open=is_open,
        before=game.snapshot,
        events=list(outcome.events),
    )
    session.log(LOG_KIND, **call.model_dump(mode="json"))
    if outcome.state != state:
        session.save_state(outcome.state)
    return call


def hidden_seed(seat: str, number: int, chain_name: str) -> str:
    return f"{seat}/{number}/{chain_name}"


def _chain_at(game: Game, at: datetime) -> int:
    """A letter that is read again after a restore gets the seed that it had, and so the same result."""
    return max(place for place, each in enumerate(game.chains) if each.since is None or each.since < at)


def _next_seed(session: GameSession, at: datetime) -> tuple[int, int, str]:
    game = session.game
    place = _chain_at(game, at)
    current = game.chains[place]
    current.used += 1
    if current.used == chain.LENGTH:
        game.chains.append(Chain(name=sha256(current.name)[:16], since=current.since))
    return place, current.used, dice_sources.chain_seed(session, current, current.used)


def resume(session: GameSession, phase: str, calls: list[Answered] | None = None) -> None:
    """Bring a phase's calls into a position that lacks them, as when it comes again after a rollback.

    A call that the position does not allow, such as playing a card that was spent meanwhile, is void.
    """
    state = before = session.state()
    void = []
    for call in answered(session) if calls is None else calls:
        if call.phase == phase:
            basis = {"seed": call.seed, "orders_hash": call.orders_hash, "era": call.era}
            dice = dice_sources.dice_from(basis, dice_sources.secret(session, call.era))
            outcome = session.rules.act(state, call.seat, call.line, dice)
            if isinstance(outcome, Outcome):
                state = outcome.state
            else:
                void.append(call)
    if state != before:
        session.save_state(state)
    if calls is None and (seeds := [call.seed for call in void]) != _void_seeds(session).get(phase, []):
        session.log(_VOID_LOG_KIND, phase=phase, seeds=seeds)
        _report_void(session, phase, void)


def _report_void(session: GameSession, phase: str, calls: list[Answered]) -> None:
    """Tell each reader of the calls that they saw. A call's own line may name a secret card."""
    for reader in session.mailer.audience:
        seats = set(session.game.visible_seats(reader))
        seen = [it for call in calls for it in call.events if it.audience is None or seats & set(it.audience)]
        if seen:
            account = session.mailer.report("events", events=seen)
            session.mailer.tell([reader], Phrase("at_once.void", code=phase), account)


def carry_over(session: GameSession, later: GameSession | None) -> None:
    """After a restore, take over the calls of the replaced database. Players have seen their seeds."""
    game, store = session.game, session.context.store
    if not session.rules.acts_at_once:
        return
    if later is None or later.game.seed != game.seed:
        game.chains.append(Chain(name=secrets.token_hex(8), since=session.now))
        return
    game.chains, game.era = later.game.chains, max(game.era, later.game.era)
    present, calls = session.state() if game.turn else None, answered(later)[len(answered(session)) :]
    for call in calls:
        session.save_state(later.state(call.before))
        call.before = game.snapshot
        store.games.log(game.name, LogEntry(call.at, LOG_KIND, game.serial, call.model_dump(mode="json")))
    if calls and present:
        session.save_state(present)
        resume(session, session.turn.phase.code, calls)


def export(session: GameSession) -> Json | None:
    """Return what `verify` needs. A call's secrets are left out until the game is over."""
    game = session.game
    if not session.rules.acts_at_once or game.turn is None:
        return None
    calls = []
    for call in answered(session):
        if call.chain is None and not game.ending:
            continue
        shown = call.model_dump(mode="json", exclude={"member", "letter", "before", "events", "is_open"})
        shown["events"] = [{"kind": it.kind, **it.data} for it in call.events if it.audience is None]
        shown["open"] = call.is_open
        if game.ending or not game.setup.secrets:
            shown["state"] = session.state(call.before)
        elif call.is_open:
            shown["state"] = session.view(None, call.before)
        else:
            del shown["line"], shown["secret_rolls"]
        calls.append(shown)
    chains = [
        {"name": each.name, "hash": dice_sources.chain_seed(session, each, 0), "used": each.used}
        for each in game.chains
    ]
    return {"chains": chains, "calls": calls}
