"""Binomial tails and confidence bounds. Functions of arrays broadcast over them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import Array, FloatArray

_RAREST = 1e-200
_BELOW_ONE = 1 - 2**-53
_MOST_TERMS = 2**14


def at_least(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> FloatArray:
    """P(X >= k) for X ~ Binomial(n, p)."""
    from scipy.special import betainc

    k, n = np.asarray(k, float), np.asarray(n, float)
    tail = betainc(np.maximum(k, 1), np.maximum(n - k + 1, 1), p)
    return np.where(k <= 0, 1.0, np.where(k > n, 0.0, _or_chernoff(tail, k, n, p)))


def at_most(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> FloatArray:
    """P(X <= k) for X ~ Binomial(n, p)."""
    from scipy.special import betaincc

    k, n = np.asarray(k, float), np.asarray(n, float)
    tail = betaincc(np.maximum(k + 1, 1), np.maximum(n - k, 1), p)
    return np.where(k >= n, 1.0, np.where(k < 0, 0.0, _or_chernoff(tail, k, n, p)))


def deviance(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> FloatArray:
    """n times the Kullback-Leibler divergence of k/n from p.

    The tail from k outward is at most exp(-deviance), and at least `least_tail(deviance)`.
    """
    k, n = np.asarray(k, float), np.asarray(n, float)
    p = np.minimum(np.maximum(p, _RAREST), _BELOW_ONE)
    excess = k - n * p
    hits = k * np.log1p(np.maximum(excess / (n * p), -_BELOW_ONE))
    misses = (n - k) * np.log1p(np.maximum(-excess / (n * (1 - p)), -_BELOW_ONE))
    total: FloatArray = np.maximum(hits + misses, 0.0)
    return total


def pooled_deviance(k: Array, n: int | Array, hits: int | Array, total: int) -> FloatArray:
    """Half the likelihood-ratio statistic of a two-by-two table: k of n, within hits of total."""
    chance = hits / total
    return deviance(k, n, chance) + deviance(hits - k, total - n, chance)


def least_tail(deviance: float) -> float:
    """Zubkov and Serov's lower bound on a tail. It shows cheaply that one is not small."""
    return math.erfc(math.sqrt(deviance)) / 2


def log_tail(k: int, n: int, p: float) -> float:
    """The log of the tail from k away from the mean, without SciPy and without underflow.

    It is exact up to a standard deviation of 2,000. Past that it is a close upper bound.
    """
    p = min(max(p, _RAREST), _BELOW_ONE)
    log_first = -float(deviance(k, n, p))
    if k in (0, n):
        return log_first
    whole, hits, misses = stirling_error(np.array([n, k, n - k], float))
    log_first += whole - hits - misses + math.log(n / (2 * math.pi * k * (n - k))) / 2
    start, odds = (k, p / (1 - p)) if k >= n * p else (n - k, (1 - p) / p)
    steps = np.arange(
        min(n - start + 1, 40 + 8 * math.isqrt(min(k, n - k)), _MOST_TERMS), dtype=float
    )
    ratios = (float(n - start) - steps) / (float(start + 1) + steps) * odds
    terms = ratios.cumprod()
    # The ratios fall, so a geometric series bounds the terms that are left.
    rest = terms[-1] * ratios[-1] / (1 - ratios[-1])
    return min(0.0, float(log_first) + math.log1p(terms.sum() + rest))


def stirling_error(x: ArrayLike) -> FloatArray:
    """log(Gamma(x)) less Stirling's formula for it."""
    x = np.asarray(x, float)
    is_small = x < 16
    inverse = 1 / np.where(is_small, x + 16, x)
    square = inverse * inverse
    error = np.asarray(
        inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    )
    if len(small := x[is_small]):  # The series needs 16 or more, so step down from there.
        rising = (np.arange(16.0)[:, None] + small).prod(axis=0)
        steps = (small + 15.5) * np.log(small + 16) - (small - 0.5) * np.log(small)
        error[is_small] += steps - np.log(rising) - 16
    return error


def chance_at_least(k: ArrayLike, n: ArrayLike, level: float) -> FloatArray:
    """A lower confidence bound on p that errs with probability at most `level`.

    It inverts Hoeffding's bound, so it also holds for the mean of any n independent variables
    between 0 and 1 that sum to k.
    """
    return _furthest_plausible(k, n, level, 0.0)


def chance_at_most(k: ArrayLike, n: ArrayLike, level: float) -> FloatArray:
    """The upper bound that matches `chance_at_least`."""
    return _furthest_plausible(k, n, level, 1.0)


def _furthest_plausible(k: ArrayLike, n: ArrayLike, level: float, end: float) -> FloatArray:
    inside: FloatArray = np.asarray(k, float) / np.asarray(n, float)
    outside = np.full_like(inside, end)
    for _ in range(50):
        middle = (inside + outside) / 2
        plausible = deviance(k, n, middle) <= -math.log(level)
        inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
    return outside


def _or_chernoff(tail: FloatArray, k: FloatArray, n: FloatArray, p: ArrayLike) -> FloatArray:
    """SciPy gives NaN close to the mean of some 10^16 trials, where the bound is near 1."""
    lost = np.isnan(tail)
    return np.where(lost, np.exp(-deviance(k, np.maximum(n, 1), p)), tail) if lost.any() else tail
