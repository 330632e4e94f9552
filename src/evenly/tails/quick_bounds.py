"""Bounds that settle a clear case without an inversion. docs/proofs/shortcuts.md has the proofs."""

import math
from itertools import pairwise

import numpy as np

from evenly.core.evidence import pvalue_from_log
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import poisson, score_tails
from evenly.tails.cells import Cells, Level, Tilted, saddle_point
from evenly.tails.scores import Pairs, Score
from evenly.tails.worst_case import even_split, most_heavy_values, two_levels

_MOST_SAMPLES = 10**11
"""Up to here, rounding errors in an exponent are far below 1."""
_LEAST_DEVIATIONS, _AMPLE_DEVIATIONS = 2.3, 7
_DROPPED = 1e-20
_WIDEST_SPREAD = 250
"""Of the levels' mean counts. Within it they share their nodes, which keeps the bound cheap."""
_ENDS = (0, 120, 220, 300, 360, 400, 430, 455, 475, 495, 520, 555, 610, 700, 820, 1000)
"""Of the ranges of the heavy values' number, in thousandths of the domain."""


def least_pairs_tail(score: Pairs, total: int, side: int) -> float:
    """A lower bound on a uniform source's tail, from the first four moments of its pairs."""
    size, samples = score.domain_size, score.samples
    edges, triples, quadruples = (math.comb(samples, members) for members in (2, 3, 4))
    if size < 2 or edges < 8 * size or samples < 32 or samples > _MOST_SAMPLES:
        return 0.0
    chance = 1 / size
    each, triangles = chance * (1 - chance), triples * chance
    variance = edges * each
    third = each * (edges * (1 - 2 * chance) + 6 * triangles)
    fourth = edges * (1 - 6 * each) + 36 * triangles * (1 - 2 * chance)
    fourth = each * (fourth + 72 * quadruples * chance**2)
    deviate = ((total + score.fewest) * size - edges) / size / math.sqrt(variance)
    return _least_beyond(side * deviate, side * third / variance**1.5, 3 + fourth / variance**2)


def _least_beyond(deviate: float, skewness: float, kurtosis: float) -> float:
    """The mass above the deviate in the law on three points that has these moments."""
    point = max(deviate, 0.0)
    if (room := 1 + point * (skewness - point)) <= 0:
        return 0.0
    product = ((skewness - point) ** 2 + point * skewness - kurtosis) / room
    middle = (skewness - point - point * product) / 2
    reach = math.sqrt(middle**2 - product)
    low, high = middle - reach, middle + reach
    return (1 + point * low) / ((high - point) * (high - low))


def most_chance_of_evenest(score: Pairs) -> float:
    """An upper bound on the chance that a uniform source gives the fewest pairs possible."""
    size, samples = score.domain_size, score.samples
    if samples <= size:
        return max(math.exp(-min(math.comb(samples, 2), 99 * size) / size), SMALLEST_PVALUE)
    if samples > _MOST_SAMPLES:
        return 1.0
    each, spare = divmod(samples, size)
    ways = math.lgamma(size + 1) - math.lgamma(spare + 1) - math.lgamma(size - spare + 1)
    ways += math.lgamma(samples + 1) - size * math.lgamma(each + 1) - spare * math.log(each + 1)
    return max(1.01 * math.exp(ways - samples * math.log(size)), SMALLEST_PVALUE)


def most_miss(score: Score, total: int, distance: float) -> float:
    """An upper bound on P(sum <= total) for every source at this distance or more."""
    size, samples = score.domain_size, score.samples
    if not (score.convex and 2 < size <= score_tails.LARGEST_DOMAIN):
        return 1.0
    if distance > 0.45 or not 2 <= samples <= _MOST_SAMPLES:
        return 1.0
    middle = score_tails.untilted(score, even_split(size, distance))
    mean, spread = float(middle.mean[0]), math.sqrt(middle.variance)
    if spread < 1 or total > mean - _LEAST_DEVIATIONS * spread:
        return 1.0
    ample = mean - _AMPLE_DEVIATIONS * spread
    cells = _covering_cells(score, distance, _ENDS if total > ample else _ENDS[::3])
    if cells is None:
        return 1.0
    # Any tilt gives a bound, and a very rare sum needs no more than a fairly rare one.
    target = score_tails.target_of(score, total)
    aim = np.maximum(target, [ample, 0])
    tilt = saddle_point(middle, aim, score_tails.BELOW, slack=0.2).tilt
    point = Tilted(cells, tilt)
    log_bounds = (cells.numbers * point.log_means).reshape(-1, 2).sum(axis=1) - tilt @ target
    variances = (cells.numbers * point.covariances[:, 1, 1]).reshape(-1, 2).sum(axis=1)
    log_bound = (log_bounds - np.log(variances + 0.25) / 2).max()
    return pvalue_from_log(log_bound - poisson.log_pmf_at_mean(samples)) + _DROPPED


def _covering_cells(score: Score, distance: float, cuts: tuple[int, ...]) -> Cells | None:
    """Pairs of levels, such that every source at the distance is less even than one pair."""
    size, most = score.domain_size, most_heavy_values(score.domain_size, distance)
    ends = sorted({min(size * cut // 1000, most) for cut in cuts})
    levels: list[Level] = []
    for before, last in pairwise(ends):
        heavy = last * size // (size + last - before - 1)
        levels += two_levels(size, heavy, distance * heavy / last)
    if score.samples * (levels[0].probability - levels[-1].probability) > _WIDEST_SPREAD:
        return None
    return Cells.of(score, tuple(levels), _DROPPED)
