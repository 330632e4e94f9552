"""The tails that are not binomial: of a count in one of two samples, and of a sum of scores."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.tails import binomial
from evenly.tails.tables.laws import Hypergeometric
from evenly.views.check import Check

_TILTS = 2 ** (np.arange(-20, 4) / 4)[:, None]
"""Multiples of the tilt that is best for a normal sum. Each gives a valid bound."""
_GREATEST_EXPONENT = 200
_PEAK = 0.47
"""No sum of coin flips has a value likelier than this over its standard deviation."""


@dataclass(eq=False, kw_only=True)
class Pooled(Check):
    """One sample's counts, given those of two together. They are hypergeometric."""

    sizes: IntArray
    """Each cell's count in both samples."""
    total: int

    def log_pvalue(self, cutoff: float) -> float:
        (_, index), deviance = self.worst
        correction = math.log(2 * self.cells)
        # No theorem puts this below the tail, so it is a floor: raising a p-value is always safe.
        floor = binomial.least_tail(deviance)
        if not deviance or floor > math.exp(cutoff - correction):
            return 0.0
        seen, size = int(self.observed[0, index]), int(self.sizes[index])
        law = Hypergeometric(self.trials, self.total)
        tail = law.tail(seen, size, self.total - size, self.trials)
        return correction + math.log(max(tail, floor, 1e-300))

    @cached_property
    def deviances(self) -> FloatArray:
        return binomial.pooled_deviance(self.observed, self.trials, self.sizes, self.total)


def log_tail(total: float, variance: float, scores: FloatArray, masses: Array, draws: int) -> float:
    """Chernoff's bound for independent draws of a score whose mean is 0, from `total` outward."""
    tilts = _tilts(total, variance, scores)
    growth = np.log1p(np.expm1(tilts * scores) @ masses)
    return float((draws * growth - tilts[:, 0] * total).min())


def pooled_log_tail(
    total: float, variance: float, scores: FloatArray, sizes: Array, draws: int
) -> float:
    """Of draws without replacement: a coin flip for each item, given how many were taken."""
    law = Hypergeometric(draws, int(sizes.sum()))
    tilts = _tilts(total, variance, scores)
    gains = law.rate * np.expm1(tilts * scores)
    taken = (law.rate + gains) / (1 + gains)
    deviations = np.sqrt((taken * (1 - law.rate) / (1 + gains)) @ sizes)
    peaks = np.log(_PEAK / np.maximum(deviations, _PEAK))
    bounds = np.log1p(gains) @ sizes - tilts[:, 0] * total + peaks
    return float(bounds.min()) - law.log_mass_at(draws, law.size)


def _tilts(total: float, variance: float, scores: FloatArray) -> FloatArray:
    steepest = _GREATEST_EXPONENT / float(np.abs(scores).max())
    return math.copysign(min(abs(total) / variance, steepest), total) * _TILTS
