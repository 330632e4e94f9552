"""Poisson counts, accurate for any rate from 1e-80 to 1e18."""

import math

import numpy as np

from evenly.core.arrays import FloatArray

_SMALL_LOG_FACTORIALS = np.array([math.lgamma(count + 1) for count in range(32)])
_MOST_BINS = 400


def log_pmf(counts: FloatArray, rate: float) -> FloatArray:
    """Counts from 32 up need not be whole."""
    if rate == 0:
        return np.where(counts == 0, 0.0, -np.inf)
    small = np.minimum(counts, 31)
    direct = small * math.log(rate) - rate - _SMALL_LOG_FACTORIALS[small.astype(np.intp)]
    if counts.max(initial=0) < 32:
        return np.asarray(direct)
    large = np.maximum(counts, 32)
    # Stirling's series, arranged so that nothing large cancels.
    surprise = large * np.log1p(np.maximum((large - rate) / rate, 2**-53 - 1)) - (large - rate)
    series = -surprise - np.log(2 * math.pi * large) / 2 - (1 - 1 / (30 * large**2)) / (12 * large)
    return np.asarray(np.where(counts < 32, direct, series))


def log_pmf_at_mean(rate: int) -> float:
    if rate < 32:
        return float(log_pmf(np.array([float(rate)]), rate)[0])
    return -math.log(2 * math.pi * rate) / 2 - (1 - 1 / (30 * rate**2)) / (12 * rate)


def likely_range(rate: float, log_chance: float) -> tuple[int, int]:
    """The least and greatest count to keep, if each side may lose exp(log_chance)."""
    if rate == 0:
        return 0, 0
    spread = math.sqrt(-2 * log_chance * rate)
    high = rate + spread - log_chance
    for _ in range(5):  # Newton's method on Chernoff's bound, which stays on the safe side.
        slope = math.log1p((high - rate) / rate)
        high -= (high * slope - (high - rate) + log_chance) / slope
    return max(0, math.floor(rate - spread)), max(math.floor(high), 1)


def summation_rule(low: int, high: int, corner: int) -> tuple[FloatArray, FloatArray]:
    """Nodes and weights that sum a function over the whole numbers low..high.

    A long range is cut into bins, each with the two nodes that sum a cubic exactly. The function
    must be smooth but for a corner between `corner` and the next count.
    """
    if high - low < 2 * _MOST_BINS:
        nodes = low + np.arange(high - low + 1.0)
        return nodes, np.ones_like(nodes)
    width = -((low - high) // _MOST_BINS)
    starts = np.arange((low - corner - 1) // width, (high - corner - 1) // width + 1)
    middles = corner + 1 + starts * float(width) + (width - 1) / 2
    offset = math.sqrt((width**2 - 1) / 12)
    nodes = np.concatenate([middles - offset, middles + offset])
    return nodes, np.full_like(nodes, width / 2)
