"""Multinomial counts as independent Poisson cells, and their exponential tilting.

Tilting reweights each cell by exp(tilt . (score, excess)) until the event of interest is typical.
Its probability can then be computed to a relative accuracy, however small it is.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import poisson
from evenly.tails.scores import Score, counts_within

NEGLIGIBLE = 1e-36
NO_TILT = np.zeros(2)
_MANY_CELLS = 10_000


class Level(NamedTuple):
    """Values of the domain that are equally likely."""

    values: int
    probability: float


Levels = tuple[Level, ...]


@dataclass(frozen=True)
class Cells:
    """The outcomes that a cell can have, and their chances at each level."""

    numbers: FloatArray
    """How many cells each level has."""
    outcomes: FloatArray
    """Two rows: the score, and the count's excess over the centre."""
    log_chances: FloatArray
    """A row for each level."""
    log_kept: float
    """Of the chance that no cell scores more than the ceiling."""

    @classmethod
    def of(
        cls, score: Score, levels: Levels, dropped: float, ceiling: int | None = None
    ) -> Self | None:
        """Leaves out the counts that all the cells together reach with chance `dropped`.

        It is None if some level then has no count that scores as low as the ceiling.
        """
        rates = [score.samples * level.probability for level in levels]
        # Among few cells, a low sum confines each count to a narrow range that needs its own nodes.
        ranges, confined = [], []
        for level, rate in zip(levels, rates, strict=True):
            low, high = poisson.likely_range(rate, math.log(dropped / 8) - math.log(level.values))
            confined.append(ceiling is not None and level.values <= _MANY_CELLS)
            least, most = counts_within(score, ceiling) if confined[-1] else (low, high)
            ranges.append((max(low, least), min(high, most)))
        if any(low > high for low, high in ranges):
            return None
        counts, widths = poisson.summation_rule(ranges, score.centre)
        chances = widths * np.exp(poisson.log_pmf(counts, np.array(rates)[:, None]))
        kept = chances.sum(axis=1)
        excesses = counts - score.centre
        with np.errstate(divide="ignore"):
            log_chances = np.log(chances / kept[:, None])
        numbers = np.array([float(level.values) for level in levels])
        log_kept = float(numbers[confined] @ np.log(kept[confined])) if any(confined) else 0.0
        return cls(numbers, np.array([score.of_excess(excesses), excesses]), log_chances, log_kept)


class Tilted:
    """Cells reweighted by a tilt. The two sums are of their scores and of their excesses."""

    def __init__(self, cells: Cells, tilt: FloatArray) -> None:
        self.cells, self.tilt = cells, tilt
        exponents = tilt @ cells.outcomes
        log_weights = cells.log_chances + exponents
        top = log_weights.max(axis=1)
        weights = np.exp(log_weights - top[:, None])
        masses = weights.sum(axis=1)
        self.chances = weights / masses[:, None]
        self.log_means: FloatArray = np.log(masses) + top
        """Of a cell's weight, at each level."""
        if max(cells.numbers.tolist()) > _MANY_CELLS:  # Then every digit near 1 matters.
            near = np.abs(self.log_means) < 0.1
            less_one = np.exp(cells.log_chances[near]) @ np.expm1(np.minimum(exponents, 500))
            self.log_means[near] = np.log1p(less_one)
        means = self.chances @ cells.outcomes.T
        self.centred = cells.outcomes - means[:, :, None]
        self.covariances = (self.centred * self.chances[:, None]) @ self.centred.mT
        """Of one cell, at each level."""
        self.mean = cells.numbers @ means
        variance, shared, _, count_variance = (
            cells.numbers @ self.covariances.reshape(-1, 4)
        ).tolist()
        self.count_variance: float = count_variance + 1e-100
        self.slope: float = shared / self.count_variance
        """Of score on count."""
        self.variance: float = max(variance - self.slope * shared, 1e-9 * variance)
        """Of the score's sum, given the total count."""

    def log_bound(self, target: FloatArray) -> float:
        """Chernoff's bound at the target."""
        return float(self.cells.numbers @ self.log_means - self.tilt @ target)

    def towards(self, target: FloatArray, side: int) -> FloatArray:
        """Newton's step. It never tilts the score away from the side (+1 above, -1 below)."""
        score_gap, count_gap = (target - self.mean).tolist()
        score_step = (score_gap - self.slope * count_gap) / (self.variance + 1e-100)
        if side * (self.tilt[0] + score_step) < 0:
            score_step = -self.tilt[0]
        return np.array([score_step, count_gap / self.count_variance - self.slope * score_step])


def saddle_point(start: Tilted, target: FloatArray, side: int, slack: float) -> Tilted:
    """A tilt whose Chernoff bound, on this side of the target, is `slack` nats from the least."""
    best, least = start, start.log_bound(target)
    for _ in range(100):
        step = best.towards(target, side)
        if step @ (target - best.mean) < 2 * slack or least < 2 * math.log(NEGLIGIBLE):
            break
        swings = np.abs(step @ best.centred)[best.cells.log_chances > -np.inf]
        step *= min(1, 40 / (swings.max() + 1e-300))
        for _ in range(30):
            trial = Tilted(best.cells, best.tilt + step)
            if (bound := trial.log_bound(target)) < least:
                break
            step /= 2
        else:
            break
        best, least = trial, bound
    return best
