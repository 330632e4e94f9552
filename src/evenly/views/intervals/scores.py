"""Chernoff's bound on the tail of a sum of scores whose mean is 0, as a logarithm."""

import math

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.tables.laws import Hypergeometric

_TILTS = 2 ** (np.arange(-20, 4) / 4)[:, None]
"""Multiples of the tilt that is best for a normal sum. Each gives a valid bound."""
_GREATEST_EXPONENT = 200
_PEAK = 0.47
"""No sum of coin flips has a value likelier than this over its standard deviation."""


def log_tail(total: float, variance: float, scores: FloatArray, masses: Array, draws: int) -> float:
    """Of independent draws, from `total` outward."""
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
