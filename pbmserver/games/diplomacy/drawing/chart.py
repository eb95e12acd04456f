"""The empty board, ready to be drawn on. The files in charts/ are made by tests/geometry/build.py."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops

from pbmserver.games.diplomacy.drawing import colours
from pbmserver.games.diplomacy.drawing.colours import INK, SEA, SEA_INK, Colour
from pbmserver.games.diplomacy.drawing.pen import Shape, curve, dashes, disc, paint, write

CHARTS = Path(__file__).with_name("charts")
UNIT_RADIUS = 20
CENTER_SIZE = (24, 18)
LABEL_TEXT = 21
COAST_TEXT = 16
GROUNDS = {"sea": SEA, "impassable": colours.WASTE, "land": colours.LAND, "coast": colours.LAND}


class Area(NamedTuple):
    """A province's pixels, and the ink that lies on them."""

    corner: tuple[int, int]
    mask: Image.Image
    ink: Image.Image


class Label(NamedTuple):
    at: complex
    text: str
    size: int
    colour: Colour


@dataclass(frozen=True)
class Chart:
    ground: Image.Image
    regions: Image.Image
    """The number of the province at each pixel."""
    ink: Image.Image
    numbers: Mapping[str, int]
    boxes: Mapping[str, tuple[int, int, int, int]]
    places: Mapping[str, complex]
    """Where a unit stands, for each province and each named coast."""
    centers: Mapping[str, complex]
    labels: Sequence[Label]
    canals: Sequence[Sequence[complex]] = ()
    links: Sequence[Sequence[complex]] = ()
    """The ends of borders that could not be drawn as such."""
    wraps: bool = False
    """Whether the left edge meets the right."""
    _areas: dict[str, Area] = field(default_factory=dict)

    def tint(self, image: Image.Image, province: str, colour: Colour) -> None:
        if province not in self._areas:
            self._areas[province] = self._area(province)
        corner, mask, ink = self._areas[province]
        image.paste(colour, corner, mask)
        image.paste(INK, corner, ink)

    def _area(self, province: str) -> Area:
        box = self.boxes[province]
        table = [0] * 256
        table[self.numbers[province]] = 255
        mask = self.regions.crop(box).point(table)
        ink = ImageChops.darker(mask, self.ink.crop(box))
        return Area(box[:2], mask.convert("1", dither=Image.Dither.NONE), ink)

    def holds(self, province: str, point: complex) -> bool:
        x, y = int(point.real), int(point.imag)
        inside = 0 <= x < self.regions.width and 0 <= y < self.regions.height
        return inside and self.regions.getpixel((x, y)) == self.numbers[province]

    def letter(self, image: Image.Image) -> None:
        """Add what must stay clear of the owners' colours."""
        for canal in self.canals:
            paint(image, [Shape(curve(canal), 3)], (SEA_INK, 1.2), (SEA, 0))
        for ends in self.links:
            paint(image, [*dashes(ends, 3, 0.5, 6), *(disc(end, 4) for end in ends)], (INK, 0))
        for label in self.labels:
            write(image, *label)


def label_of(code: str, kind: str) -> str:
    return code if kind == "sea" else code.capitalize()


def name_label(at: complex, code: str, kind: str) -> Label:
    return Label(at, label_of(code, kind), LABEL_TEXT, SEA_INK if kind == "sea" else INK)


@lru_cache(maxsize=3)
def chart_named(name: str) -> Chart:
    data = json.loads((CHARTS / f"{name}.json").read_text(encoding="utf-8"))
    regions, ink = (_load(CHARTS / f"{name}-{layer}.png") for layer in ("regions", "ink"))
    ground = regions.copy()
    ground.putpalette([part for kind in data["regions"].values() for part in GROUNDS[kind]])
    ground = ground.convert("RGB")
    ground.paste(INK, mask=ink)
    places, centers, labels = {}, {}, []
    for code, spot in data["spots"].items():
        places[code] = complex(*spot["unit"])
        centers[code] = complex(*spot["center"]) if "center" in spot else places[code] - 31j
        labels += [name_label(complex(*at), code, data["regions"][code]) for at in spot["labels"]]
        if note := data["notes"].get(code):
            labels.append(Label(complex(*spot["labels"][0]) + 18j, note, COAST_TEXT, INK))
        for coast, (fleet, label) in spot.get("coasts", {}).items():
            places[f"{code}/{coast}"] = complex(*fleet)
            labels.append(Label(complex(*label), coast.lower(), COAST_TEXT, INK))
    numbers = {code: number for number, code in enumerate(data["regions"])}
    boxes = {code: tuple(spot["box"]) for code, spot in data["spots"].items()}
    canals = [[complex(*point) for point in canal] for canal in data["canals"]]
    links = [[complex(*end) for end in link["ends"]] for link in data["links"]]
    return Chart(ground, regions, ink, numbers, boxes, places, centers, labels, canals, links, data["wraps"])


def _load(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.copy()
