"""Both tails of any score's sum, for a source whose values fall into a few levels."""

import math
from functools import lru_cache

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import few_cells, inversion, poisson
from evenly.tails.cells import NEGLIGIBLE, NO_TILT, Cells, Level, Levels, Tilted, saddle_point
from evenly.tails.scores import Score, counts_within

ABOVE, BELOW = 1, -1
_USUALLY_DROPPED = 1e-13

LARGEST_DOMAIN = 2**256
"""Past this, even 2^63 samples hold a pair with a chance below the smallest p-value."""


def at_least(score: Score, threshold: int) -> float:
    """P(sum >= threshold) for a uniform source."""
    return tail(score, threshold, ABOVE, ())


def at_most(score: Score, threshold: int, levels: Levels = ()) -> float:
    """P(sum <= threshold). The source is uniform unless its levels are given."""
    return tail(score, threshold, BELOW, levels)


def moments(score: Score, levels: Levels = ()) -> tuple[float, float]:
    """Roughly the sum's mean and standard deviation: where a search should start."""
    point = untilted(score, levels or _uniform(score))
    return float(point.mean[0]), math.sqrt(point.variance)


def untilted(score: Score, levels: Levels) -> Tilted:
    point = _start(score, levels, _USUALLY_DROPPED, None)
    assert point
    return point


@lru_cache(maxsize=32)
def _start(score: Score, levels: Levels, dropped: float, ceiling: int | None) -> Tilted | None:
    cells = Cells.of(score, levels, dropped, ceiling)
    return Tilted(cells, NO_TILT) if cells else None


def _uniform(score: Score) -> Levels:
    size = min(score.domain_size, LARGEST_DOMAIN)
    return (Level(size, 1 / size),)


@lru_cache(maxsize=4096)
def tail(score: Score, threshold: int, side: int, levels: Levels) -> float:
    levels = levels or _uniform(score)
    if score.domain_size == 1 or score.samples <= 1:
        chance = float(side * (_all_on_one_value(score) - threshold) >= 0)
    elif side == BELOW and score.convex and threshold >= _all_on_one_value(score):
        chance = 1.0  # No sum is higher, and so lumpy a law would take seconds to invert.
    elif threshold < (side > 0):
        chance = float(side > 0)
    elif few_cells.applies(score):
        chance = few_cells.tail(score, levels, threshold, side)
    elif side * (threshold - moments(score, levels)[0]) >= 0 or score.grain > 1:
        chance, margin = _inverted(score, levels, threshold, side)
        chance *= margin if margin < math.inf else 1
    else:
        other, margin = _inverted(score, levels, threshold - side, -side)
        chance = (1 - other) + (margin - 1) * min(other, 1 - other) if margin < math.inf else 1.0
    # Rounding hides the last digits, which may depend on the linear algebra library's threads.
    return float(f"{min(max(chance, SMALLEST_PVALUE), 1.0):.9g}")


def _all_on_one_value(score: Score) -> int:
    unseen = (score.domain_size - 1) * score.of_excess(-score.centre)
    return int(unseen + score.of_excess(score.samples - score.centre))


def chernoff_below(score: Score, threshold: int, levels: Levels) -> float:
    """An upper bound on `at_most`, which takes no inversion."""
    if few_cells.applies(score) or score.samples <= 1 or threshold < 0:
        return 1.0
    _, log_bound, dropped = _saddle(score, levels, threshold, BELOW)
    return max(math.exp(min(log_bound, 0)) + dropped, SMALLEST_PVALUE)


def _inverted(score: Score, levels: Levels, threshold: int, side: int) -> tuple[float, float]:
    """The tail, and the factor by which it may be off: infinite for a mere upper bound."""
    point, log_bound, dropped = _saddle(score, levels, threshold, side)
    if point is None or log_bound < math.log(SMALLEST_PVALUE):
        return 0.0, 1.0
    share, margin = inversion.tail_share(point, target_of(score, threshold), side, score.grain)
    return share * math.exp(min(log_bound, 50)) + dropped, margin


def target_of(score: Score, threshold: int) -> FloatArray:
    """The sums of the scores and of the excesses."""
    return np.array([float(threshold), float(score.samples % score.domain_size)])


@lru_cache(maxsize=8)
def _saddle(
    score: Score, levels: Levels, threshold: int, side: int
) -> tuple[Tilted | None, float, float]:
    """The tilted cells, the log of Chernoff's bound, and the chance of the counts left out."""
    target = target_of(score, threshold)
    # Aim half a step inside, since no finite tilt reaches the end of the range.
    aim = target - [side * score.grain / 2, 0]
    ceiling = _ceiling(score, levels, threshold) if side == BELOW and score.convex else None
    # Any tilt that comes near gives the same tail, but for clumps it gives a bound.
    dropped, slack = _USUALLY_DROPPED, 0.7 if score.grain == 1 else 5e-4
    while True:  # Keep just the counts that matter at this probability: rarer ones spoil the tilt.
        point, log_bound = _start(score, levels, dropped, ceiling), -math.inf
        if point:
            point = saddle_point(point, aim, side, slack)
            log_bound = point.log_bound(target) + point.cells.log_kept
        bound = math.exp(min(log_bound, 50))
        if dropped <= max(1e-6 * bound, NEGLIGIBLE):
            return point, log_bound - poisson.log_pmf_at_mean(score.samples), dropped
        dropped = max(1e-10 * dropped, 1e-7 * bound, NEGLIGIBLE)


def _ceiling(score: Score, levels: Levels, threshold: int) -> int | None:
    """No cell scores more than the sum. That is worth saying if it leaves out most counts."""
    ceiling = threshold + 3 * score.grain
    least, most = counts_within(score, ceiling)
    excesses = untilted(score, levels).cells.outcomes[1]
    return ceiling if 2 * (most - least) < excesses.max() - excesses.min() else None
