"""Make room in small provinces, and round off what is too fine to see."""

import numpy as np
from earth import FINE, FIRST, LAKE, WASTE
from PIL import Image
from scipy import fft, ndimage
from skimage import measure, segmentation

COARSE = 4
ISLET, POND = 260, 1500
"""Land or water that is out of play is dropped if it has fewer pixels."""


def even_out(regions, room, settings):
    """Return for each pixel of the chart where to look in `regions`, so that small provinces swell.

    This is a gentle cartogram: each step follows the gradient of a potential whose sources are the
    provinces that lack room.
    """
    width, height = settings["size"]
    shape = (height // COARSE, width // COARSE)
    grid = np.indices(shape, dtype=float)
    source = (grid + 0.5) * COARSE * FINE
    waves = sum(np.meshgrid(*[(np.pi * np.arange(n) / n) ** 2 for n in shape], indexing="ij"))
    waves[0, 0] = np.inf
    for _ in range(settings.get("evening", 12)):
        now = ndimage.map_coordinates(regions, source, order=0, mode="nearest")
        areas = np.bincount(now.ravel(), minlength=len(room)) * COARSE**2 + 100
        want = np.log(room / areas).clip(-0.25, 1.5)
        want[:FIRST] = settings.get("waste", 0.2), -0.2
        pressure = ndimage.gaussian_filter(want[now], settings.get("stiffness", 22) / COARSE)
        potential = fft.idctn(fft.dctn(pressure) / waves)
        back = grid + 0.12 * np.array(np.gradient(potential))
        source = np.array([ndimage.map_coordinates(axis, back, order=1, mode="nearest") for axis in source])
    return np.array(
        [Image.fromarray(a.astype(np.float32)).resize((width, height), Image.BICUBIC) for a in source]
    )


def _blurs(regions, sigma):
    """Yield each region's number, a window on it, and its blurred shape in that window."""
    margin = int(3 * sigma) + 2
    for number, box in enumerate(ndimage.find_objects(regions.astype(int) + 1)):
        if box:
            window = tuple(slice(max(0, side.start - margin), side.stop + margin) for side in box)
            yield number, window, ndimage.gaussian_filter((regions[window] == number).astype("f"), sigma)


def smooth(regions, wet, coast, ashore, afloat):
    """Smooth the coast, the borders on land and those at sea, each by its own radius."""
    water = ndimage.gaussian_filter(wet[regions].astype("f"), coast) > 0.5
    result, best = regions.copy(), np.zeros(regions.shape, "f")
    for element, sigma in ((False, ashore), (True, afloat)):
        for number, window, blur in _blurs(np.where(wet[regions] == element, regions.astype(int), -1), sigma):
            wins = (blur > best[window]) & (water[window] == element)
            best[window][wins], result[window][wins] = blur[wins], number
    return result


def enlarge(regions, times):
    """Return the regions at a larger size, with curves for their steps."""
    result = np.zeros([times * side for side in regions.shape], np.uint8)
    best = np.zeros(result.shape, "f")
    for number, window, blur in _blurs(regions, 0.9):
        large = np.array(Image.fromarray(blur).resize([times * n for n in blur.shape[::-1]], Image.BILINEAR))
        window = tuple(slice(times * side.start, times * side.stop) for side in window)
        wins = large > best[window]
        best[window][wins], result[window][wins] = large[wins], number
    return result


def tidy(regions, seeds, wet):
    """Keep the pieces that hold a seed, or else the largest. Others join a neighbour, or go out of play."""
    pieces = measure.label(regions.astype(int) + 1, connectivity=1)
    sizes, owner = np.bincount(pieces.ravel()), np.zeros(pieces.max() + 1, int)
    owner[pieces] = regions
    kept = np.zeros(len(sizes), bool)
    kept[pieces[seeds == regions]] = True
    kept = (kept & (sizes > 60)) | ((owner == WASTE) & (sizes > ISLET)) | ((owner == LAKE) & (sizes > POND))
    for number in set(np.unique(regions).tolist()) - {WASTE, LAKE, *owner[kept].tolist()}:
        kept[np.argmax(np.where(owner == number, sizes, 0))] = True
    marks, water = np.where(kept[pieces], regions.astype(int) + 1, 0), wet[regions]
    for element, spare, least in ((water, LAKE, POND), (~water, WASTE, ISLET)):
        marks = np.where(element, _flood(marks, element), marks)
        strays = ndimage.label(element & (marks == 0))[0]
        marks[(strays > 0) & (np.bincount(strays.ravel()) > least)[strays]] = spare + 1
    nearest = ndimage.distance_transform_edt(marks == 0, return_distances=False, return_indices=True)
    return (marks[tuple(nearest)] - 1).astype(np.uint8)


def _flood(marks, within):
    return segmentation.watershed(np.zeros(marks.shape, np.uint8), marks * within, mask=within)


def fatten(regions, wet, room):
    """Extend each province that is still too small into the sea, without reaching another shore."""
    areas = np.bincount(regions.ravel(), minlength=len(wet))
    water = wet[regions]
    distance, nearest = ndimage.distance_transform_edt(water, return_indices=True)
    shore = regions[tuple(nearest)]
    reach = np.where(wet, 0, 14 * (1 - areas / room)).clip(0, 9)
    reach[:FIRST] = 0
    # Where two shores face each other, the nearest shore jumps.
    jumps = np.max([np.abs(np.gradient(axis.astype("f"))).max(axis=0) for axis in nearest], axis=0)
    channel = ndimage.distance_transform_edt(~(water & (jumps > 0.7 * distance + 1)))
    gain = ndimage.gaussian_filter(reach[shore], 8)
    return np.where(water & (distance < gain) & (channel > np.minimum(7, 99 * distance)), shore, regions)
