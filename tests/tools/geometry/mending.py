"""Correct the regions until exactly those provinces touch that are neighbours in the rules."""

from itertools import combinations

import numpy as np
from earth import FIRST
from scipy import ndimage

SHORTEST = 9
"""A border of fewer pixels could be overlooked."""


def contacts(regions):
    """Return the length of the border between each pair of regions, in the upper triangle of a table."""
    counts = np.zeros(256 * 256, int)
    for one, other in ((regions[1:], regions[:-1]), (regions[:, 1:], regions[:, :-1])):
        differ = one != other
        a, b = one[differ].astype(int), other[differ].astype(int)
        counts += np.bincount(np.minimum(a, b) * 256 + np.maximum(a, b), minlength=len(counts))
    return counts.reshape(256, 256)


class Mender:
    """Tries small patches of paint around each fault, and keeps those that help."""

    def __init__(self, regions, wet, wanted, excused):
        self.regions, self.wet = regions.copy(), wet
        self.lengths = contacts(regions)
        self.needed, self.banned = np.zeros((256, 256), bool), np.triu(np.ones((256, 256), bool), 1)
        self.banned[:FIRST] = False
        for pair in wanted:
            self.needed[pair], self.banned[pair] = pair not in excused, False

    def faults(self):
        """Return the pairs that touch and must not, and those that must and hardly do."""
        tests = (self.banned & (self.lengths > 0), self.needed & (self.lengths < SHORTEST))
        return [[tuple(pair) for pair in np.argwhere(test).tolist()] for test in tests]

    def mend(self, reach):
        false, missing = self.faults()
        for pair in false + missing:
            if self._cost(self.lengths[pair], pair):
                self._patch(pair, reach)

    def _cost(self, lengths, pair=...):
        lack = (SHORTEST + 5 - lengths).clip(0)
        false = np.where(self.banned[pair] & (lengths > 0), 30 + lengths, 0)
        missing = lack + np.where(lack > 5, 10, 0) + np.where(lengths == 0, 15, 0)
        return np.sum(false + np.where(self.needed[pair], missing, 0))

    def _patch(self, pair, reach):
        site = self._site(pair, reach)
        if site is None:
            return
        window = tuple(slice(max(0, axis.min() - 45), axis.max() + 45) for axis in np.nonzero(site))
        before, distance = self.regions[window], ndimage.distance_transform_edt(~site[window])
        rest, trials = self.lengths - contacts(before), [(self._cost(self.lengths), before)]
        for painters in self._painters(pair, np.unique(before[distance < 4]).tolist()):
            nearest = ndimage.distance_transform_edt(
                ~np.isin(before, painters), return_distances=False, return_indices=True
            )
            paint = before[tuple(nearest)]
            for radius in (4, 7, 10, 14):
                for element in (self.wet[paint] == self.wet[before], True):
                    after = np.where((distance <= radius) & element, paint, before)
                    price = 0.004 * np.sum(after != before) + 0.02 * np.sum(
                        self.wet[after] != self.wet[before]
                    )
                    cost = self._cost(rest + contacts(after)) + price
                    if cost < trials[-1][0] and not _splits(before, after):
                        trials.append((cost, after))
        self.regions[window] = trials[-1][1]
        self.lengths = rest + contacts(self.regions[window])

    def _painters(self, pair, near):
        if self.needed[pair]:
            return [pair, pair[:1], pair[1:]]
        others = [number for number in near if number not in pair]
        return [*combinations(others, 1), *combinations(others, 2)]

    def _site(self, pair, reach):
        """Return the pixels of a border, or those on the shortest way between two regions."""
        one, other = (self.regions == number for number in pair)
        if self.lengths[pair]:
            border = one & ndimage.binary_dilation(other)
            return border if border.sum() < 2 * reach else None
        if not (one.any() and other.any()):
            return None
        window = tuple(slice(max(0, axis.min() - reach), axis.max() + reach) for axis in np.nonzero(one))
        if not other[window].any():
            return None
        gaps = [ndimage.distance_transform_edt(~side[window]) for side in (one, other)]
        way, site = sum(gaps), np.zeros_like(one)
        site[window] = way <= way.min() + 0.3
        return site if way.min() <= reach else None


def _splits(before, after):
    def pieces(regions, number):
        labels = ndimage.label(regions == number)[0]
        return np.sum(np.bincount(labels.ravel())[1:] > 30)

    losers = np.unique(before[before != after])
    return any(pieces(after, number) > pieces(before, number) for number in losers if number >= FIRST)
