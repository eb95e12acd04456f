"""Pictures of a game, as descriptions that the courier draws later."""

import logging
from collections.abc import Sequence

from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.markup import figure
from pbmserver.ruleset import Event, Json

log = logging.getLogger(__name__)


def describe(
    session: GameSession,
    title: str,
    seat: str | None = None,
    events: Sequence[Event] = (),
    orders: Sequence[str] = (),
) -> list[Json]:
    """Describe a picture of the game as it stands. The courier draws it."""
    title = f"{session.game.name.capitalize()}: {title}"
    try:
        picture = session.rules.picture(session.view(seat), title, events, orders)
    except Exception:
        log.exception("%s: its picture failed, so the text goes alone", session.game.name)
        return []
    return figure(session.game.policy.rules, title, picture)
