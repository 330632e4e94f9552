"""Exact tails of many 2 by 2 tables at once."""

import math
from functools import cache

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.binomial import stirling_error

_WIDE = 400
"""From this variance on, a tail is summed by quadrature."""
_TABLED = 4096
_SIGNS = np.array([[1.0], [-1.0], [-1.0], [1.0]])


class Fourfolds:
    """Each count is of the rows in both of two sets, whose sizes are given, among `total` rows."""

    def __init__(self, counts: Array, first: Array, second: Array, total: Array | int) -> None:
        cells = [counts, first - counts, second - counts, (total - first) - (second - counts)]
        a, b, c, d = self._cells = np.array(cells, float).reshape(4, -1)
        self._margins, self._total = np.array([a + b, c + d, a + c, b + d]), a + b + c + d
        total = np.maximum(self._total, 1)
        self.means = np.maximum(self._margins[[0, 0, 1, 1]] * self._margins[[2, 3, 2, 3]], 1e-99)
        self.means /= total
        self.excess = (a * d - b * c) / total

    def deviances(self) -> FloatArray:
        """Each tail, from the count outward, is at most exp(-deviance)."""
        return _deviances(self._cells, self.means, self.excess)

    def log_tails(self, own_part: Array | float = 1.0) -> FloatArray:
        """From the count outward, with this part of the count's own chance."""
        cells, means, excess = self._cells, self.means, self.excess
        own = -self.deviances() - stirling(cells).sum(axis=0)
        variances, beyond = 1 / (1 / means).sum(axis=0), np.empty(len(excess))
        wide, outward = variances >= _WIDE, np.where(excess < 0, cells[[1, 0, 3, 2]], cells)
        beyond[~wide] = _summed(outward.compress(~wide, axis=1))
        if wide.any():
            beyond[wide] = self._integrated(wide, variances[wide], own[wide])
        own += stirling(self._margins).sum(axis=0) - stirling(self._total)
        tails: FloatArray = np.minimum(own + np.log(beyond + own_part), -1e-16)
        return tails

    def _integrated(self, chosen: Array, variances: Array, own: Array) -> FloatArray:
        """As `_summed`, by Gauss's quadrature with Euler and Maclaurin's correction."""
        cells, means, excess = self._cells[:, chosen], self.means[:, chosen], self.excess[chosen]
        nodes, weights = _quadrature()
        half = (np.sqrt(excess**2 + 60 * variances) - abs(excess)) / 2
        steps = np.vstack([0.5 + np.outer(1 + nodes, half), np.ones(len(half))])
        steps *= np.where(excess < 0, -1, 1)
        moved = np.maximum(cells + _SIGNS * steps[:, None], 0)
        logs = _deviances(moved, means, (excess + steps)[:, None])
        logs += _real_stirling(moved).sum(axis=1)
        ratios = np.exp(np.minimum(-logs - own, 0.1))
        areas: FloatArray = np.maximum(half * (weights @ ratios[:-1]) + (ratios[-1] - 1) / 24, 0)
        return areas


def stirling(counts: Array) -> FloatArray:
    """ln m! - m ln m + m of whole numbers, which keeps its digits where ln m! would not."""
    terms: FloatArray = _table().take(np.minimum(counts, _TABLED).astype(np.intp))
    if (is_large := counts >= _TABLED).any():
        large = counts[is_large].astype(float)
        terms[is_large] = np.log(2 * math.pi * large) / 2 + 1 / (12 * large)
    return terms


def _real_stirling(counts: Array) -> FloatArray:
    some = np.maximum(counts, 1e-300)
    return np.where(counts > 0, stirling_error(some) + np.log(2 * math.pi * some) / 2, 0)


@cache
def _table() -> FloatArray:
    return _real_stirling(np.arange(_TABLED + 1.0))


@cache
def _quadrature() -> tuple[FloatArray, FloatArray]:
    return np.polynomial.legendre.leggauss(16)


def _deviances(cells: Array, means: Array, excess: Array) -> FloatArray:
    logs = np.log1p(np.maximum(_SIGNS * excess / means, 2**-53 - 1))
    deviances: FloatArray = np.maximum((cells * logs).sum(axis=-2), 0)
    return deviances


def _summed(cells: Array) -> FloatArray:
    """The chance of a greater first cell, over that of this one."""
    places, done = np.arange(cells.shape[1]), 0
    sums, last = np.zeros(len(places)), np.ones(len(places))
    while len(places):
        steps = done + np.arange(min(max(2**15 // len(places), 8), 24), dtype=float)[:, None]
        a, b, c, d = cells
        terms = np.maximum(b - steps, 0) * (c - steps) / ((a + 1 + steps) * (d + 1 + steps))
        for term in terms:  # Several times quicker than cumprod down the columns.
            last = np.multiply(term, last, out=term)
        sums[places] += terms.sum(axis=0)
        going, done = last > 1e-12, done + len(steps)
        cells, places, last = cells.compress(going, axis=1), places[going], last[going]
    return sums
