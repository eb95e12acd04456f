"""Draws the pictures that mails describe, each once however many mails carry it."""

import asyncio
import logging
from collections.abc import Iterable

from pbmserver import rulesets
from pbmserver.ruleset import Json
from pbmserver.service.side_process import SideProcess

log = logging.getLogger(__name__)

KEPT = 64
TIMEOUT_SECONDS = 60


def draw(rules: str, picture: Json) -> bytes:
    return rulesets.find(rules).draw(picture)


class Renderer:
    def __init__(self, *, apart: bool) -> None:
        """`apart` draws in another process, which only a server that is taking mail needs."""
        self._process = SideProcess() if apart else None
        self._drawings: dict[str, asyncio.Task[bytes | None]] = {}

    def begin(self, figures: Iterable[Json]) -> None:
        """Start on these, so that they are ready by the time their mails are."""
        for figure in figures:
            name = figure["name"]
            known = self._drawings.pop(name) if name in self._drawings else None
            self._drawings[name] = known or asyncio.create_task(self._draw(figure))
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

    async def _draw(self, figure: Json) -> bytes | None:
        try:
            if self._process is None:
                return draw(figure["rules"], figure["picture"])
            return await self._process.run(TIMEOUT_SECONDS, draw, figure["rules"], figure["picture"])
        except Exception:
            log.exception("The map %r could not be drawn, so its text goes alone", figure["title"])
            return None

    def close(self) -> None:
        for drawing in self._drawings.values():
            drawing.cancel()
        self._drawings = {}
        if self._process:
            self._process.close()
