"""An upper confidence bound on the distance from a shape, by way of a fitted member."""

import math
from collections.abc import Callable

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.identity.distance import counting_margin, quadratic_bound
from evenly.questions.identity.statistic import excess_square
from evenly.questions.shape.fits import Member
from evenly.questions.shape.histogram import Histogram
from evenly.tails.tables.noise import LOWER_TAIL

_LIGHTEST_MERGED = 0.02
"""The merged cell may hold values that the fit never saw, so it is scored as at least this."""
_GRADES = 4
"""Chances are sorted into so many grades for each doubling."""


def through_member(
    histogram: Histogram,
    fit: Callable[[Histogram], Member],
    effort: float,
    level: float,
    rng: np.random.Generator,
) -> float:
    """Fits on some samples, and bounds the distance from that fit on the others. It may pass 1."""
    fitted = min(histogram.samples // 2, round(effort * histogram.samples**0.75))
    if fitted < 8:
        return math.inf
    part, rest = histogram.split(fitted, rng)
    member, spare = fit(part), rest.samples
    # A Poisson number of samples has independent counts, and seldom exceeds those to spare.
    mean = spare - min(2.5 + math.sqrt(spare) / 100, 7) * math.sqrt(spare)
    cutoff, predicted = _merging(member.chances, mean, level)
    noise = np.sqrt(member.chances * (1 - member.chances).clip(0)).sum() / math.sqrt(2 * math.pi)
    margin = counting_margin(spare, level)
    if noise * math.sqrt(1 / spare + 0.2 / fitted) + margin < predicted:
        counts = _counts(rest, member)
        beyond = 2 - counts.sum() / spare - member.chances.sum()
        return float(np.abs(counts / spare - member.chances).sum() + beyond) / 2 + margin
    if (size := int(rng.poisson(mean))) > spare:
        return math.inf
    kept = member.chances >= cutoff
    counts, chances = _counts(rest.split(size, rng)[0], member)[kept], member.chances[kept]
    merged = max(1 - float(chances.sum()), 0.0)
    counts, chances = np.append(counts, size - counts.sum()), np.append(chances, merged)
    return _quadratic(counts, chances, mean, level) + merged


def _counts(histogram: Histogram, member: Member) -> IntArray:
    counts, places = np.zeros(len(member.chances), np.int64), histogram.places - member.start
    inside = (places >= 0) & (places < len(counts))
    counts[places[inside]] = histogram.counts[inside]
    return counts


def _merging(chances: FloatArray, samples: float, level: float) -> tuple[float, float]:
    """Below what chance to merge values into one cell, and the bound to expect."""
    grades = np.floor(-_GRADES * np.log2(np.clip(chances, 1e-30, 1))).astype(np.intp)
    values, masses = np.bincount(grades), np.bincount(grades, chances)
    powers = np.cumsum(np.cbrt(masses**2 * values)) + _LIGHTEST_MERGED ** (2 / 3)
    surprise = -math.log(level)
    cost = powers**1.5 * samples * math.sqrt(LOWER_TAIL / surprise) + 2 * values.cumsum()
    bounds = [quadratic_bound(2.2 * surprise, each, samples) for each in cost.tolist()]
    expected = np.array(bounds) + 1 - masses.cumsum()
    best = int(expected.argmin())
    return 2 ** (-(best + 1) / _GRADES), float(expected[best])


def _quadratic(counts: IntArray, chances: FloatArray, samples: float, level: float) -> float:
    """The bound of `identity`, for independent Poisson counts. The last is the merged cell's."""
    surprise, expected = -math.log(level), samples * chances
    scored = np.append(expected[:-1], samples * max(chances[-1], _LIGHTEST_MERGED))
    powers = np.cbrt(scored) ** 2
    stakes = math.sqrt(surprise / (LOWER_TAIL * powers.sum())) / powers
    stakes = np.minimum(stakes, 1 / (2 * LOWER_TAIL))
    # A freakishly even sample counts as one standard deviation below the mean.
    spread = math.sqrt(2 * np.sum((stakes * expected) ** 2))
    square = max(float(np.sum(stakes * excess_square(counts, expected))), -spread)
    cross = float(np.sum(stakes**2 * expected * (2.0 * counts - expected)))
    cost = float(np.sum(1 / (stakes * (1 - LOWER_TAIL * stakes))))
    return quadratic_bound(square + LOWER_TAIL * cross + surprise, cost, samples)
