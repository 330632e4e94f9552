"""Exact tails of many 2 by 2 tables at once, and a whole table as independent normal deviates."""

import math

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray

_WIDE = 400
"""From this variance on, a tail is summed by quadrature."""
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
        sides, variances = np.where(excess < 0, -1, 1), 1 / (1 / means).sum(axis=0)
        wide, beyond = variances >= _WIDE, np.empty(len(excess))
        outward = np.where(excess < 0, cells[[1, 0, 3, 2]], cells)
        beyond[~wide] = _summed(outward[:, ~wide])
        if wide.any():
            cells, means, excess, sides = cells[:, wide], means[:, wide], excess[wide], sides[wide]

            def ratio(steps: Array | float) -> Array:
                moved = np.maximum(cells + _SIGNS * sides * steps, 0)
                logs = _deviances(moved, means, excess + sides * steps) + stirling(moved).sum(
                    axis=0
                )
                return np.asarray(np.exp(np.minimum(-logs - own[wide], 0.1)))

            half = (np.sqrt(excess**2 + 60 * variances[wide]) - abs(excess)) / 2
            nodes = zip(*np.polynomial.legendre.leggauss(16), strict=True)
            area = half * sum(weight * ratio(0.5 + half * (1 + node)) for node, weight in nodes)
            beyond[wide] = np.maximum(area + (ratio(1.0) - 1) / 24, 0)  # Euler and Maclaurin
        own += stirling(self._margins).sum(axis=0) - stirling(self._total)
        tails: FloatArray = np.minimum(own + np.log(beyond + own_part), -1e-16)
        return tails


def stirling(counts: Array) -> FloatArray:
    """ln m! - m ln m + m, which keeps its digits where ln m! would not."""
    from scipy.special import gammaln, xlogy

    large = np.maximum(counts, 100.0)
    terms: FloatArray = np.log(2 * math.pi * large) / 2 + (1 - 1 / (30 * large**2)) / (12 * large)
    small = counts[counts < 100]
    terms[counts < 100] = gammaln(small + 1) - xlogy(small, small) + small
    return terms


def _deviances(cells: Array, means: Array, excess: Array) -> FloatArray:
    logs = np.log1p(np.maximum(_SIGNS * excess / means, 2**-53 - 1))
    deviances: FloatArray = np.maximum((cells * logs).sum(axis=0), 0)
    return deviances


def _summed(cells: Array) -> FloatArray:
    """The chance of a greater first cell, over that of this one."""
    sums, places, last = np.zeros(cells.shape[1]), np.arange(cells.shape[1]), 1.0
    done = 0
    while len(places):
        steps = done + np.arange(min(max(2**16 // len(places), 2), 48))[:, None]
        a, b, c, d = cells
        ratios = np.maximum(b - steps, 0) * (c - steps) / ((a + steps + 1) * (d + steps + 1))
        terms = last * ratios.cumprod(axis=0)
        sums[places] += terms.sum(axis=0)
        going, done = terms[-1] > 1e-12, done + len(steps)
        cells, places, last = cells[:, going], places[going], terms[-1, going]
    return sums


def chained_deviates(table: IntArray, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
    """For each free cell, given those before it: a standard normal deviate, and its least size."""
    from scipy.special import ndtri_exp

    across = table[:, ::-1].cumsum(axis=1)[:, ::-1]
    down, corner = (each[::-1].cumsum(axis=0)[::-1] for each in (table, across))
    free = Fourfolds(*(each[:-1, :-1] for each in (table, across, down, corner)))
    parts = np.stack([1 - rng.random(len(free.excess)), np.ones(len(free.excess))])
    spread, least = -ndtri_exp(free.log_tails(parts))
    signed = np.where(free.excess < 0, -spread, spread)
    return signed.reshape(len(table) - 1, -1), np.maximum(least, 0)
