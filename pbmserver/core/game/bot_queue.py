"""Which games have work for the strong bot, and how soon each needs it."""

from datetime import datetime

from pbmserver.core.game import timetable
from pbmserver.core.game.record import Game
from pbmserver.store import Store

_META_KEY = "awaiting bots"


def seats(game: Game) -> list[str]:
    """Return the seats for which the strong bot has yet to think, the most pressing first."""
    turn = game.open_turn
    if turn is None or (game.pause and not turn.forced):
        return []
    awaited = timetable.awaited_bots(game, turn)
    if game.practice is None:
        return awaited
    if game.practice == "offered" or not (game.voters and game.has_strong_bots):
        return []
    # The player's own seat is worked out too, so that the receipt for a HINT can show it.
    own = [seat for seat in timetable.owing(game, turn) if seat not in turn.bot_orders]
    if turn.hint_wanted:
        return [seat for seat in game.voters if seat not in turn.bot_orders] + awaited
    return awaited + own


def queued(store: Store) -> dict[str, float]:
    """Return when each queued game needs its orders, as a timestamp."""
    return store.meta(_META_KEY) or {}


def note(store: Store, game: Game) -> None:
    """Queue a game that is being saved, if it has work."""
    if game.turn is None or not seats(game):
        return
    turn, step = game.turn, timetable.next_step(game, reminders=False, bots=False)
    needed = turn.changed if turn.hint_wanted else min(step[0] if step else turn.deadline, turn.deadline)
    queue = queued(store)
    if queue.get(game.name) != needed.timestamp():
        store.set_meta(_META_KEY, queue | {game.name: needed.timestamp()})


def remove(store: Store, name: str) -> None:
    store.set_meta(_META_KEY, {game: at for game, at in queued(store).items() if game != name})


def games(store: Store, needed_by: datetime | None = None) -> list[str]:
    """Return the queued games, the soonest needed first. Some may turn out to have no work left."""
    queue = queued(store)
    names = [name for name, at in queue.items() if needed_by is None or at <= needed_by.timestamp()]
    return sorted(names, key=queue.__getitem__)
