"""Poisson counts, accurate for any rate from 1e-80 to 1e18."""

import math
from operator import sub

import numpy as np

from evenly.core.arrays import FloatArray

_SMALL_REMAINDERS = np.array([math.lgamma(k + 1) - k * math.log(k or 1) + k for k in range(32)])
_MOST_BINS = 400
_MOST_NODES = 2 * _MOST_BINS


def log_pmf(counts: FloatArray, rate: float | FloatArray) -> FloatArray:
    """Stirling's formula, arranged so that nothing large cancels. Counts past 31 may be real."""
    excess = counts - rate
    ratios = np.maximum(excess / np.maximum(rate, 1e-200), 2**-53 - 1)
    remainders = _SMALL_REMAINDERS[np.minimum(counts, 31).astype(np.intp)]
    if counts.max(initial=0) >= 32:
        large = np.maximum(counts, 32)
        series = np.log(math.tau * large) / 2 + (1 - 1 / (30 * large * large)) / (12 * large)
        remainders = np.where(counts < 32, remainders, series)
    return np.asarray(excess - counts * np.log1p(ratios) - remainders)


def log_pmf_at_mean(rate: int) -> float:
    if rate < 32:
        return -float(_SMALL_REMAINDERS[rate])
    return -math.log(math.tau * rate) / 2 - (1 - 1 / (30 * rate**2)) / (12 * rate)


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


def summation_rule(ranges: list[tuple[int, int]], corner: int) -> tuple[FloatArray, FloatArray]:
    """Nodes, and for each range a row of weights that sums a function over its whole numbers.

    The function must be smooth but for a corner between `corner` and the next count.
    """
    lows, highs = zip(*ranges, strict=True)
    if max(highs) - min(lows) < max(_MOST_NODES, 1.5 * min(map(sub, highs, lows))):
        (nodes, weight), ends = _binned(min(lows), max(highs), corner), np.array(ranges, float)
        return nodes, np.where((ends[:, :1] <= nodes) & (nodes <= ends[:, 1:]), weight, 0.0)
    rules = [_binned(low, high, corner) for low, high in ranges]
    weights = np.diag([weight for _, weight in rules])
    sizes = [len(nodes) for nodes, _ in rules]
    return np.concatenate([nodes for nodes, _ in rules]), weights.repeat(sizes, axis=1)


def _binned(low: int, high: int, corner: int) -> tuple[FloatArray, float]:
    """A long range is cut into bins, each with the two nodes that sum a cubic exactly."""
    if high - low < _MOST_NODES:
        return low + np.arange(high - low + 1.0), 1.0
    width = -((low - high) // _MOST_BINS)
    starts = np.arange((low - corner - 1) // width, (high - corner - 1) // width + 1)
    middles = corner + 1 + starts * float(width) + (width - 1) / 2
    offset = math.sqrt((width**2 - 1) / 12)
    return np.concatenate([middles - offset, middles + offset]), width / 2
