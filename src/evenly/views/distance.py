"""What a view says about the size of a bias. Samples are the only trials taken as independent."""

import math

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import binomial
from evenly.tails.distance_bounds import hoeffding_margin, noise, usual_distance
from evenly.views.check import Check
from evenly.views.family import Coverage

COVER_SHARE = 0.02
"""The part of the views' level spent on failing what scope="views" could otherwise never pass."""
ROUND_ROBIN_SHARE = 1e-6
"""The part of the miss rate spent on passing round robin, whose views are never rejected."""


def at_least(checks: list[Check], samples: int, level: float) -> float:
    """A map of a sample never increases the distance, so any view's distance is a lower bound."""
    bound = 0.0
    for check in checks:
        bound = max(bound, _by_rows(check, samples, level / len(checks) / 2))
        bound = _by_cells(check, samples, level / len(checks) / 2, bound)
    return bound


def _by_rows(check: Check, samples: int, level: float) -> float:
    """Hoeffding's bound for every set of cells in a row."""
    rows = len(check.observed)
    if not check.partition or check.cells > samples * rows:
        return 0.0
    log_sets = check.cells / rows * math.log(2) + math.log(rows)
    return observed(check) - math.sqrt((log_sets - math.log(level)) / (2 * samples))


def _by_cells(check: Check, samples: int, level: float, best: float) -> float:
    """Improve on the best bound so far by a confidence interval for every cell."""

    def distance(gaps: FloatArray) -> float:
        return float(((gaps * check.copies).sum(axis=1) if check.partition else gaps).max())

    level = level / 2 / check.cells
    shares, chances = check.observed / check.trials, check.chance_table
    for sign, nearest in ((1, binomial.chance_at_least), (-1, binomial.chance_at_most)):
        gaps = np.maximum(sign * (shares - chances), 0) * (check.deviances > -math.log(level))
        if distance(gaps) > best:
            cells = gaps > (0 if check.partition else best)
            gaps[cells] = sign * (nearest(shares[cells] * samples, samples, level) - chances[cells])
            best = max(best, distance(np.maximum(gaps, 0)))
    return best


def observed(check: Check) -> float:
    """The largest distance between a row and what is expected of it."""
    gaps = np.abs(check.observed - check.expected) / check.trials
    return float((gaps * check.copies).sum(axis=1).max() / 2 if check.partition else gaps.max())


def at_least_usual(check: Check) -> float:
    """The observed distance, but a freakishly even table counts as a usual one."""
    if not check.partition:
        return observed(check)
    usual = usual_distance(noise(check.observed.shape[1], check.trials), check.trials)
    return max(observed(check), usual)


def log_pvalue(check: Check, coverage: Coverage, samples: int) -> float:
    """McDiarmid's bound for the observed distance, corrected for all that is covered."""
    excess = max(0.0, observed(check) - math.sqrt((coverage.cells - 1) / samples) / 2)
    return math.log(coverage.distributions / COVER_SHARE) - 2 * samples * excess**2


def unrejected(coverage: Coverage, samples: int, level: float) -> float:
    """The largest observed distance that does not fail a covered view."""
    mean = math.sqrt((coverage.cells - 1) / samples) / 2
    return mean + hoeffding_margin(samples, level * COVER_SHARE / coverage.distributions)


def margin(samples: int, miss: float) -> float:
    """What turns the largest observed distance into a bound on every covered view."""
    return hoeffding_margin(samples, miss * (1 - ROUND_ROBIN_SHARE))
