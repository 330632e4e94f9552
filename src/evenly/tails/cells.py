"""Multinomial counts as independent Poisson cells, and their exponential tilting.

Tilting reweights each cell by exp(tilt . (score, excess)) until the event of interest is typical.
Its probability can then be computed to a relative accuracy, however small it is.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import FloatArray

NEGLIGIBLE = 1e-36


class Level(NamedTuple):
    """Values of the domain that are equally likely."""

    values: int
    probability: float


@dataclass(frozen=True)
class Cells:
    """Identical cells: the outcomes that one of them can have, and their chances."""

    number: float
    outcomes: FloatArray
    """Two rows: the score, and the count's excess over the centre."""
    chances: FloatArray

    def tilted(self, tilt: FloatArray) -> tuple["Cells", float]:
        """The reweighted cells, and the log of the mean weight of all of them together."""
        exponents = tilt @ self.outcomes
        top = exponents.max()
        weights = self.chances * np.exp(exponents - top)
        mass = weights.sum()
        log_mean = math.log(mass) + top
        if abs(log_mean) < 0.1 and top < 500:  # With 2^64 cells, every digit near 1 matters.
            log_mean = math.log1p(self.chances @ np.expm1(exponents))
        return Cells(self.number, self.outcomes, weights / mass), self.number * log_mean


@dataclass(frozen=True)
class Tilted:
    groups: list[Cells]
    tilt: FloatArray
    log_bound: float
    """Chernoff's bound at the target."""
    offset: FloatArray
    """The mean of the two sums, less the target."""
    covariance: FloatArray


def tilted(groups: list[Cells], target: FloatArray, tilt: FloatArray) -> Tilted:
    reweighted, log_bound, offset, covariance = [], -float(tilt @ target), -target, np.zeros((2, 2))
    for group in groups:
        cells, log_weight = group.tilted(tilt)
        mean = cells.outcomes @ cells.chances
        centred = cells.outcomes - mean[:, None]
        reweighted.append(cells)
        log_bound += log_weight
        offset = offset + cells.number * mean
        covariance += cells.number * (centred * cells.chances) @ centred.T
    return Tilted(reweighted, tilt, log_bound, offset, covariance)


def saddle_point(groups: list[Cells], target: FloatArray, side: int) -> Tilted:
    """The tilt with the least Chernoff bound on one side (+1 above, -1 below) of the target."""
    best = tilted(groups, target, np.zeros(2))
    extent = np.max([np.ptp(group.outcomes, axis=1) for group in groups], axis=0)
    for _ in range(100):
        step = _newton_step(best, side)
        if -step @ best.offset < 1e-3 or best.log_bound < 2 * math.log(NEGLIGIBLE):
            break
        step *= min(1, 40 / (np.abs(step) @ extent + 1e-300))
        for _ in range(30):
            trial = tilted(groups, target, best.tilt + step)
            if trial.log_bound < best.log_bound:
                break
            step /= 2
        else:
            break
        best = trial
    return best


def _newton_step(point: Tilted, side: int) -> FloatArray:
    (score_variance, shared), (_, excess_variance) = point.covariance
    score_variance = score_variance * (1 + 1e-9) + 1e-100
    excess_variance += 1e-100
    score_offset, excess_offset = point.offset
    slope = shared / excess_variance
    score_step = (slope * excess_offset - score_offset) / (score_variance - slope * shared)
    if side * (point.tilt[0] + score_step) < 0:
        score_step = -point.tilt[0]
    return np.array([score_step, -excess_offset / excess_variance - slope * score_step])
