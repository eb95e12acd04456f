"""From longitudes and latitudes to a first division of the frame into provinces."""

import json
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

WASTE, LAKE, FIRST = 0, 1, 2
"""Region numbers: land and water that are out of play, and then the provinces."""
FINE = 2
"""The Earth is first drawn this much larger than the chart, because parts of it will be magnified."""


def read_countries(path):
    """Return the rings of each country in a TopoJSON file, with longitudes unwrapped."""
    data = json.loads(path.read_text(encoding="utf-8"))
    transform = data["transform"]
    arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in data["arcs"]]
    countries = {}
    for shape in data["objects"]["countries"]["geometries"]:
        for polygon in shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]:
            rings = [np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in r]) for r in polygon]
            ring = max(rings, key=lambda ring: np.ptp(ring[:, 1]))
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            ring[:, 0] -= 360 * round(ring[:, 0].mean() / 360)
            if np.ptp(ring[:, 0]) > 350:  # Antarctica is closed through the pole.
                ring = np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
            countries.setdefault(shape["properties"]["name"], []).append(ring)
    return countries


def lines_of(text):
    """Read "1,50 2,51; 7,48": lines of points, of which a dot is the shortest."""
    parts = [part.split() for part in text.split(";") if part.strip() and "@" not in part]
    return [np.array([point.split(",") for point in part], float) for part in parts]


def claims_of(text):
    """Read the whole countries in "@Portugal; 1,50"."""
    return [part.strip()[1:] for part in text.split(";") if "@" in part]


@dataclass
class Frame:
    """A Lambert conic projection, or a cylindrical one whose axes are stretched by tables."""

    settings: dict

    @property
    def size(self):
        return tuple(FINE * side for side in self.settings["size"])

    def project(self, points):
        if "conic" not in self.settings:
            axes = [np.array(self.settings[key]).T for key in ("longitudes", "latitudes")]
            return FINE * np.stack([np.interp(points[:, n], *axes[n]) for n in (0, 1)], axis=1)
        west, north, east, south = self._conic(lines_of(self.settings["edges"])[0])
        corner = np.array([west[0], north[1]])
        return (self._conic(points) - corner) / (np.array([east[0], south[1]]) - corner) * self.size

    def _conic(self, points):
        lon, lat = np.radians(self.settings["conic"])
        turn = np.sin(lat) * np.clip(np.radians(points[:, 0]) - lon, -2, 2)
        tangents = np.tan(np.pi / 4 + lat / 2) / np.tan(
            np.pi / 4 + np.radians(points[:, 1].clip(-60, 89)) / 2
        )
        radius = tangents ** np.sin(lat) / np.tan(lat)
        flat = np.stack([radius * np.sin(turn), radius * np.cos(turn) - 1 / np.tan(lat)], axis=1)
        focus = self.settings.get("focus", 10)
        return focus * np.arcsinh(flat / focus)

    def fill(self, pen, rings, value):
        conic = "conic" in self.settings
        for ring in (ring for ring in rings if not conic or ring[:, 1].max() > 0):
            for shift in (0,) if conic else (-360, 0, 360):
                pen.polygon(self.project(ring + np.array([shift, 0])).ravel().tolist(), value)

    def stroke(self, pen, text, value, width):
        for line in map(self.project, lines_of(text)):
            pen.line(line.ravel().tolist(), value, round(width))
            for point in line:
                pen.circle(point.tolist(), width / 2, value)


def land_of(frame, countries):
    image = Image.new("L", frame.size)
    pen = ImageDraw.Draw(image)
    for rings in countries.values():
        frame.fill(pen, rings, 1)
    for kind, width, text in frame.settings.get("reshape", ()):
        frame.stroke(pen, text, int(kind == "land"), FINE * width)
    return np.array(image) > 0


def divide(frame, countries, numbers, wet):
    """Give land to the nearest land seed, and water to the nearest sea seed. Return regions and seeds."""
    land = land_of(frame, countries)
    seeds, claims = [Image.new("L", frame.size, 255) for _ in range(2)], Image.new("L", frame.size, 255)
    for code, text in frame.settings["seeds"].items():
        number = numbers[code]
        frame.stroke(ImageDraw.Draw(seeds[int(wet[number])]), text, number, 3)
        for country in claims_of(text):
            frame.fill(ImageDraw.Draw(claims), countries[country], number)
    dry, sea, claims = np.array(seeds[0]), np.array(seeds[1]), np.array(claims)
    ashore = np.where(claims < 255, claims, _roughen(_nearest(dry), frame.settings.get("rough", 1)))
    # Land that `reshape` adds goes to the country beside it.
    real = land_of(Frame({**frame.settings, "reshape": ()}), countries)
    ashore = np.where(real | (dry < 255), ashore, _nearest(np.where(real, ashore, dry)))
    return np.where(land, ashore, _nearest(sea)), np.where(land, dry, sea)


def _nearest(marks):
    return marks[
        tuple(ndimage.distance_transform_edt(marks == 255, return_distances=False, return_indices=True))
    ]


def _roughen(regions, amount):
    """Make straight borders wander, as rivers and ridges do."""
    noise, where = np.random.default_rng(1), np.indices(regions.shape, dtype=np.float32)
    for axis in where:
        for length, height in ((22, 2.0), (70, 5.0)):
            knots = noise.normal(size=[side // (FINE * length) + 2 for side in regions.shape])
            wave = Image.fromarray(knots.astype(np.float32)).resize(regions.shape[::-1], Image.BICUBIC)
            axis += amount * FINE * height * np.array(wave)
    return ndimage.map_coordinates(regions, where, order=0, mode="nearest")
