"""Draws the pictures that mails describe, each once however many mails carry it."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from pbmserver import rulesets
from pbmserver.ruleset import Json

log = logging.getLogger(__name__)

KEPT = 64


def draw(rules: str, picture: Json) -> bytes:
    return rulesets.find(rules).draw(picture)


class Renderer:
    """Draws on a thread, so that mail goes on while a map is drawn."""

    def __init__(self, on_drawing: Callable[[str | None], None] = lambda name: None) -> None:
        """`on_drawing` is given each figure's name before it is drawn, and None afterwards."""
        self._on_drawing = on_drawing
        self._thread = ThreadPoolExecutor(1, "renderer")
        self._drawings: dict[str, asyncio.Future[bytes | None]] = {}

    def begin(self, figures: Iterable[Json]) -> None:
        """Start on these, so that they are ready by the time their mails are."""
        for figure in figures:
            known = self._drawings.pop(figure["name"], None)  # Put back last, as the most recently used.
            self._drawings[figure["name"]] = known or asyncio.wrap_future(
                self._thread.submit(self._draw, figure)
            )
        for name in list(self._drawings)[:-KEPT]:
            if self._drawings[name].done():
                del self._drawings[name]

    async def finished(self, figures: Iterable[Json]) -> dict[str, bytes]:
        """Return the PNGs by name, less any that failed."""
        drawn = {}
        for figure in figures:
            self.begin([figure])
            if png := await asyncio.shield(self._drawings[figure["name"]]):
                drawn[figure["name"]] = png
        return drawn

    def _draw(self, figure: Json) -> bytes | None:
        self._on_drawing(figure["name"])
        try:
            return draw(figure["rules"], figure["picture"])
        except Exception:
            log.exception("The map %r could not be drawn, so its text goes alone", figure["title"])
            return None
        finally:
            self._on_drawing(None)

    def close(self) -> None:
        for drawing in self._drawings.values():
            drawing.cancel()
        self._drawings = {}
        self._thread.shutdown(wait=False, cancel_futures=True)
