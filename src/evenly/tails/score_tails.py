"""Both tails of any score's sum, for a source whose values fall into a few levels."""

import math
from functools import lru_cache

import numpy as np

from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import few_cells, inversion, poisson
from evenly.tails.cells import NEGLIGIBLE, Cells, Level, Tilted, saddle_point, tilted
from evenly.tails.scores import Score

Levels = tuple[Level, ...]
ABOVE, BELOW = 1, -1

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
    (variance, shared), (_, count_variance) = point.covariance
    return float(point.offset[0]), math.sqrt(max(variance - shared**2 / count_variance, 0))


@lru_cache(maxsize=64)
def untilted(score: Score, levels: Levels) -> Tilted:
    """The cells as they are. The offset is the mean of the two sums."""
    return tilted([_cells(score, level, 1e-9)[0] for level in levels], np.zeros(2), np.zeros(2))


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
    share, margin = inversion.tail_share(point, side, score.grain, threshold)
    return share * math.exp(min(log_bound, 50)) + dropped, margin


@lru_cache(maxsize=8)
def _saddle(
    score: Score, levels: Levels, threshold: int, side: int
) -> tuple[Tilted | None, float, float]:
    """The tilted cells, the log of Chernoff's bound, and the chance of the counts left out."""
    target = np.array([float(threshold), float(score.samples % score.domain_size)])
    # Aim half a step inside, since no finite tilt reaches the end of the range.
    aim = target - [side * score.grain / 2, 0]
    ceiling = threshold + 3 * score.grain if side == BELOW else None
    log_total = poisson.log_pmf_at_mean(score.samples)
    point, dropped = None, 1e-10
    while True:  # Keep just the counts that matter at this probability: rarer ones spoil the tilt.
        found = [_cells(score, level, dropped, ceiling) for level in levels]
        groups, log_bound = [cells for cells, _ in found], sum(mass for _, mass in found)
        if log_bound > -math.inf:
            point = saddle_point(groups, aim, side)
            point = tilted(groups, target, point.tilt)
            log_bound += point.log_bound
        bound = math.exp(min(log_bound, 50))
        if dropped <= max(1e-6 * bound, NEGLIGIBLE):
            break
        dropped = max(1e-10 * dropped, 1e-7 * bound, NEGLIGIBLE)
    return point, log_bound - log_total, dropped


def _cells(
    score: Score, level: Level, dropped: float, ceiling: int | None = None
) -> tuple[Cells, float]:
    """A level's cells, and the log of the chance that none scores more than the ceiling."""
    rate = score.samples * level.probability
    low, high = poisson.likely_range(rate, math.log(dropped / 8) - math.log(level.values))
    # Among few cells, a low sum confines each count to a narrow range that needs its own nodes.
    confined = ceiling is not None and score.convex and level.values <= 10_000
    if ceiling is not None and confined:
        low, high = score.counts_within(ceiling, low, high)
    counts, widths = poisson.summation_rule(low, max(high, low - 1), score.centre)
    chances = widths * np.exp(poisson.log_pmf(counts, rate))
    kept, mass = chances > 0, chances.sum()
    excesses = counts[kept] - score.centre
    outcomes = np.array([score.of_excess(excesses), excesses])
    cells = Cells(float(level.values), outcomes, chances[kept] / (mass or 1))
    if not confined:
        return cells, 0.0
    return cells, level.values * math.log(mass) if mass else -math.inf
