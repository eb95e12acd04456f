"""Where a game's rolls come from, and what players are given to check them. See docs/player/dice.md."""

import hmac
from collections.abc import Mapping
from datetime import UTC, date, datetime, time

from pbmserver import dice
from pbmserver.config.schedule import DAY
from pbmserver.core.game import beacon_rounds, orders
from pbmserver.core.game.record import Chain, Draw, Quote
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import KeyedDice, beacon, chain, kept, seeded
from pbmserver.ruleset import Json, Phase, State
from pbmserver.store.games import LogEntry

_DAILY_REMINDERS = 7
_SATURDAY = 5
_SECRET_KEYS = ("secret_rolls", "orders")


def _seed(session: GameSession, purpose: str) -> str:
    # With HMAC, publishing one derived seed reveals neither the game's seed nor the other derived ones.
    return hmac.digest(session.game.seed.encode(), f"dice {purpose}".encode(), "sha256").hex()


def _phase_seed(session: GameSession, code: str, playing: int) -> str:
    return _seed(session, f"{code} again {playing}" if playing else code)


def secret(session: GameSession, era: int) -> str:
    return _seed(session, f"kept to end {era}")


def chain_seed(session: GameSession, run: Chain, number: int) -> str:
    return chain.seed(_seed(session, f"at once {run.name}"), number)


def next_seed_hash(session: GameSession) -> str:
    """Return the hash of the seed for the next call that is answered at once."""
    run = session.game.chains[-1]
    return chain_seed(session, run, run.used)


def reopen(session: GameSession) -> None:
    """Undo a game's ending, if it has one."""
    game = session.game
    if game.ending and game.setup.dice:
        game.era += 1
        if game.setup.secrets:
            session.mailer.announce(
                Phrase("dice.new_secret", secret_hash=dice.sha256(secret(session, game.era)))
            )
    game.ending = None


def secret_seed(session: GameSession) -> str | None:
    """Return the seed of the secret rolls, or None until the game has ended."""
    return secret(session, session.game.era) if session.game.setup.dice and session.game.ending else None


def starting_dice(session: GameSession) -> KeyedDice:
    return KeyedDice(f"{secret(session, 0)}:start")


def _earlier(session: GameSession) -> list[Json]:
    """Return the dice of each earlier playing of the open phase, in a game whose players call for rolls.

    There a player could spend a known roll on something else. So each stands only for its own call, and
    other calls get new dice. In other games, a phase keeps its first dice whatever is ordered.
    """
    if not session.rules.acts_at_once or not session.entries("rolled_back"):
        return []
    played, code = [entry.data for entry in session.entries("played")], session.turn.phase.code
    records = [it["dice"] for it in played if it["turn"]["phase"]["code"] == code and it.get("dice")]
    return playings(records[-1]) if records else []


def playings(rolled: Json) -> list[Json]:
    """Return the dice of each playing of a phase, up to this one."""
    return [*rolled.get("earlier", ()), {key: value for key, value in rolled.items() if key != "earlier"}]


def _only_kept(earlier: list[Json]) -> Json:
    """Return the basis for a playing that makes no new roll, and so needs no new source."""
    return earlier[-1] | {"earlier": earlier}


def close_orders(session: GameSession, due: datetime) -> bool:
    """Close the orders, and say whether the phase has its dice and can be played."""
    game, turn = session.game, session.turn
    if turn.draw or not game.setup.dice:
        return True
    drawn = [entry.data for entry in session.entries("draw") if entry.data["phase"] == turn.phase.code]
    earlier = _earlier(session)
    if drawn and not drawn[-1].get("void") and not session.rules.acts_at_once:
        turn.draw = Draw.model_validate(drawn[-1] | {"gm_told": False})
    elif game.policy.dice == "commit" or _needs_dice(session, session.state(), orders.filed(turn), earlier):
        turn.draw = _new_draw(session, due)
        session.log("draw", **turn.draw.model_dump(mode="json"))
    if turn.draw is None or turn.draw.complete:
        return True
    turn.changed, turn.reminders = max(turn.changed, due), []
    if turn.draw.round:
        beacon_rounds.schedule(session.context, game.name, beacon.published(turn.draw.round))
    else:
        last = max(quote.day for quote in turn.draw.quotes)
        morning = datetime.combine(last, time(9), game.policy.zone).astimezone(UTC)
        turn.reminders = [morning + DAY * days for days in range(1, _DAILY_REMINDERS + 1)]
        session.mailer.announce(Phrase("dice.awaiting_figures", phase=turn.phase, quotes=turn.draw.quotes))
    return False


def _needs_dice(
    session: GameSession, state: State, filed: Mapping[str, list[str]], earlier: list[Json]
) -> bool:
    # Whether there is a first new roll cannot depend on its value, so a trial with any dice finds out.
    trial = dice_from({"seed": "trial", "orders_hash": "", "earlier": earlier}, "")
    session.rules.resolve(state, filed, trial)
    return trial.has_new_rolls


def _new_draw(session: GameSession, due: datetime) -> Draw:
    turn, policy = session.turn, session.game.policy
    draw = Draw(phase=turn.phase.code, closed=due, orders=orders.filed(turn), era=session.game.era)
    if policy.dice == "beacon":
        draw.round = beacon.round_after(due)
    elif policy.dice == "stock":
        # Use no day before the next trading day, so that nobody knows the figure while orders are open.
        first = trading_day_after(session.local(due).date())
        named = turn.quotes or [Quote(seat="", stock=policy.stock, day=first)]
        draw.quotes = [quote.model_copy(update={"day": max(quote.day, first)}) for quote in named]
    return draw


def trading_day_after(day: date) -> date:
    day += DAY
    return day if day.weekday() < _SATURDAY else trading_day_after(day)


def ask_for_figures(session: GameSession) -> None:
    if draw := session.turn.draw:
        quotes = [quote for quote in draw.quotes if not quote.figure]
        session.mailer.tell(
            session.game.masters, Phrase("dice.send_figures", phase=session.turn.phase, quotes=quotes)
        )


def salt(secret: str, code: str) -> str:
    # Secret orders could otherwise be found by trying likely ones against their hash.
    return dice.sha256(f"{secret}:{code}")


def _basis(session: GameSession, draw: Draw, earlier: list[Json]) -> Json:
    """Return the public facts from which a phase's rolls follow."""
    salted = salt(secret(session, draw.era), draw.phase) if session.game.setup.secrets else ""
    basis: Json = {"orders_hash": dice.orders_hash(draw.orders, salted), "era": draw.era}
    basis |= {"orders": draw.orders} | ({"earlier": earlier} if earlier else {})
    if draw.round:
        basis |= {"closed": draw.closed.isoformat(), "round": draw.round, "signature": draw.signature}
    elif draw.quotes:
        basis["closed"] = session.local(draw.closed).isoformat()
        basis["figures"] = [quote.model_dump(mode="json") for quote in draw.quotes]
    else:
        seed = _phase_seed(session, draw.phase, len(earlier))
        basis |= {"seed": seed, "seed_hash": dice.sha256(seed)}
    return basis


def key(basis: Json) -> str:
    if "round" in basis:
        source = beacon.randomness(basis["signature"])
    else:
        source = basis.get("seed") or ",".join(quote["figure"] for quote in basis["figures"])
    return f"{source}:{basis['orders_hash']}"


def dice_from(basis: Json, secret: str) -> KeyedDice:
    figures = [(quote["seat"], quote["figure"]) for quote in basis.get("figures", ())]
    keyed = KeyedDice(key(basis), f"{secret}:{key(basis)}", figures)
    keyed.kept, keyed.secret.kept = kept.of(basis, "rolls"), kept.of(basis, "secret_rolls")
    return keyed


def closed_basis(session: GameSession) -> Json | None:
    """Return what the open phase's rolls follow from, now that its orders have closed."""
    draw, earlier = session.turn.draw, _earlier(session)
    if draw is None:
        return _only_kept(earlier) if earlier else None
    return _basis(session, draw, earlier)


def rerun_basis(
    session: GameSession, phase: Phase, state: State, filed: dict[str, list[str]], old: Json | None
) -> Json | None:
    """Return what a rerun's rolls follow from. It cannot wait, so only a seed can give it new ones."""
    if old is None or not session.rules.acts_at_once:
        return old
    earlier = playings(old)
    if not _needs_dice(session, state, filed, earlier):
        return _only_kept(earlier)
    if "seed" not in old:
        return None
    draw = Draw(phase=phase.code, closed=session.now, orders=filed, era=session.game.era)
    return _basis(session, draw, earlier) | {"rerun": True}


def phase_dice(session: GameSession, phase: Phase, basis: Json | None) -> KeyedDice:
    """Return a phase's dice, unrolled. `basis` is None if none were drawn for it."""
    if basis is None:
        return seeded(session.game.seed, f"play:{phase.code}")
    return dice_from(basis, secret(session, basis["era"]))


def has_old_source(rolled: Json) -> bool:
    """Say whether an earlier playing had the same seed, round or figures."""
    marks = ("seed", "round", "figures")
    return any(all(it.get(mark) == rolled.get(mark) for mark in marks) for it in rolled.get("earlier", ()))


def rolls_made(used: KeyedDice) -> Json:
    return {
        "rolls": [vars(roll) for roll in used.rolls],
        "secret_rolls": [vars(roll) for roll in used.secret.rolls],
    }


def rolls(session: GameSession, rolled: Json | None) -> str:
    """Render a played phase's public rolls, with what they came from."""
    if not rolled:
        return ""
    return session.mailer.render(
        "rolls.txt",
        dice=rolled,
        key=key(rolled),
        dropped=kept.of(rolled, "rolls").without(rolled["rolls"]),
        has_source=not has_old_source(rolled),
    )


def commitments(session: GameSession) -> str:
    """Render the hashes that commit the server to its seeds before any order is in."""
    game, turn = session.game, session.game.open_turn
    if turn is None or not game.setup.dice:
        return ""
    playing = len(_earlier(session))
    return session.mailer.render(
        "promise.txt",
        again=bool(playing),
        phase=turn.phase,
        source=game.policy.dice,
        stock=game.policy.stock,
        seed_hash=dice.sha256(_phase_seed(session, turn.phase.code, playing)),
        next_hash=next_seed_hash(session) if session.rules.acts_at_once else None,
        secret_hash=dice.sha256(secret(session, game.era)) if turn.number == 1 else None,
    )


def export_game(session: GameSession) -> Json | None:
    """Return an export's facts about the game's dice."""
    game = session.game
    if not game.setup.dice or game.turn is None:
        return None
    facts: Json = {"source": game.policy.dice, "secrets": game.setup.secrets}
    seeds = [secret(session, era) for era in range(game.era + 1)]
    facts["secret_hashes"] = [dice.sha256(seed) for seed in seeds]
    if game.ending:
        start = session.entries("started")[0].data
        facts |= {"secret_seeds": seeds, "start_rolls": start["rolls"]}
    return facts


def _public(rolled: Json) -> Json:
    shown = {key: value for key, value in rolled.items() if key not in _SECRET_KEYS}
    return shown | ({"earlier": list(map(_public, rolled["earlier"]))} if "earlier" in rolled else {})


def export_phase(session: GameSession, entry: LogEntry) -> Json:
    """Return one phase's dice for an export, with its position and orders unless they are still secret."""
    game, rolled = session.game, entry.data.get("dice")
    if not game.setup.dice:
        return {}
    if game.setup.secrets and not game.ending:
        return {"dice": rolled and _public(rolled)}
    played = {seat: filing["orders"] for seat, filing in entry.data["turn"]["filed"].items()}
    return {"dice": rolled, "state": session.state(entry.data["before"]), "orders": played}
