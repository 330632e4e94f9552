"""An upper confidence bound on the distance from a shape, by way of a fitted member."""

import math
from collections.abc import Callable

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.comparison.sizes import least
from evenly.questions.identity.distance import quadratic_bound
from evenly.questions.identity.statistic import excess_square
from evenly.questions.shape.fits import Member
from evenly.questions.shape.histogram import Histogram
from evenly.tails.set_gaps import any_set_margin
from evenly.tails.tables.noise import LOWER_TAIL

_LIGHTEST_MERGED = 0.02
"""The merged cell may hold values that the fit never saw, so it is scored as at least this."""
_HEADROOM = 1.5
"""For luck, and for the error of a fit."""
_OVERFLOW = 0.01
"""The Poisson number exceeds the samples to spare less often than this."""
_STEADIER = 1.2
"""Counting varies less from sample to sample, so it is chosen even if a little wider."""
_FEWEST_FITTED = 8
_CHUNK = 2**15
_GRADES = 4
"""Chances are sorted into so many grades for each doubling."""


def through_member(
    histogram: Histogram,
    fit: Callable[[Histogram], Member],
    effort: float,
    level: float,
    rng: np.random.Generator,
) -> float:
    """Fits on some samples, and bounds the distance from that fit on the others."""
    fitted, mean = _sizes(histogram.samples, effort)
    if fitted < _FEWEST_FITTED:
        return math.inf
    part, rest = histogram.split(fitted, rng)
    member, spare = fit(part), rest.samples
    grades = _Grades(member.chances)
    cutoff, predicted = grades.best_merge(mean, level)
    margin = any_set_margin([spare], level)
    size = int(rng.poisson(mean))
    by_counting = grades.noise * math.sqrt(1 / spare + 0.2 / fitted) + margin
    if size > spare or by_counting < _STEADIER * predicted:
        counts = _counts(rest, member)
        beyond = 2 - counts.sum() / spare - member.chances.sum()
        return float(np.abs(counts / spare - member.chances).sum() + beyond) / 2 + margin
    kept = member.chances >= cutoff
    counts, chances = _counts(rest.split(size, rng)[0], member)[kept], member.chances[kept]
    merged = max(1 - float(chances.sum()), 0.0)
    counts, chances = np.append(counts, size - counts.sum()), np.append(chances, merged)
    return _quadratic(counts, chances, mean, (1 - _OVERFLOW) * level) + merged


def samples_for(member: Member, effort: float, epsilon: float, level: float) -> int:
    """About how many samples this law needs, to pass nearly always."""
    grades = _Grades(member.chances / max(member.chances.sum(), 1e-300))

    def bound(samples: int) -> float:
        return _HEADROOM * grades.best_merge(max(_sizes(samples, effort)[1], 1), level)[1]

    return least(bound, epsilon)


def _sizes(samples: int, effort: float) -> tuple[int, float]:
    """How many to fit on, and the mean of a Poisson number that seldom exceeds the rest."""
    fitted = min(samples // 2, round(effort * samples**0.75))
    spread = math.sqrt(samples - fitted)
    return fitted, samples - fitted - min(2.5 + spread / 100, 7) * spread


def _counts(histogram: Histogram, member: Member) -> IntArray:
    counts, places = np.zeros(len(member.chances), np.int64), histogram.places - member.start
    inside = (places >= 0) & (places < len(counts))
    counts[places[inside]] = histogram.counts[inside]
    return counts


class _Grades:
    """A law's values, grouped by their chances, to foresee how each bound would do."""

    def __init__(self, chances: FloatArray) -> None:
        grades = np.floor(-_GRADES * np.log2(np.clip(chances, 1e-30, 1))).astype(np.intp)
        values, masses = np.bincount(grades), np.bincount(grades, chances)
        variances = values * masses - masses**2
        self.noise = np.sqrt(variances.clip(0) / (2 * math.pi)).sum()
        """The mean distance of a sample from its law, times the root of its size."""
        self._values, self._merged = values.cumsum(), masses[::-1].cumsum()[::-1] - masses
        self._powers = np.cumsum(np.cbrt(masses**2 * values)) + _LIGHTEST_MERGED ** (2 / 3)

    def best_merge(self, samples: float, level: float) -> tuple[float, float]:
        """Below what chance values cost more than they tell, and the bound if those are merged."""
        surprise = -math.log(level)
        costs = self._powers**1.5 * samples * math.sqrt(LOWER_TAIL / surprise) + 2 * self._values
        bounds = [quadratic_bound(2.2 * surprise, cost, samples) for cost in costs.tolist()]
        expected = self._merged + bounds
        best = int(expected.argmin())
        return 2 ** (-(best + 1) / _GRADES), float(expected[best])


def _quadratic(counts: IntArray, chances: FloatArray, samples: float, level: float) -> float:
    """The bound of `identity`, for independent Poisson counts. The last is the merged cell's."""
    surprise = -math.log(level)
    powers = np.cbrt(np.append(chances[:-1], max(chances[-1], _LIGHTEST_MERGED))) ** 2
    scale = math.sqrt(surprise / (LOWER_TAIL * powers.sum())) / samples
    sums = np.zeros(4)
    for first in range(0, len(counts), _CHUNK):
        some = slice(first, first + _CHUNK)
        seen, expected = counts[some], samples * chances[some]
        stakes = np.minimum(scale / powers[some], 1 / (2 * LOWER_TAIL))
        sums += [
            np.sum(stakes * excess_square(seen, expected)),
            np.sum((stakes * expected) ** 2),
            np.sum(stakes**2 * expected * (2.0 * seen - expected)),
            np.sum(1 / (stakes * (1 - LOWER_TAIL * stakes))),
        ]
    square, half_variance, cross, cost = sums.tolist()
    # A freakishly even sample counts as one standard deviation below the mean.
    square = max(square, -math.sqrt(2 * half_variance))
    return quadratic_bound(square + LOWER_TAIL * cross + surprise, cost, samples)
