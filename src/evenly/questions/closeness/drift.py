"""Upper bounds on the distance from the values' scores. docs/proofs/comparisons.md proves them.

With r the first sample's share of both, and rho a value's own such share in the long run, they
limit the drift: the sum of |rho - r| over the pooled samples. Its mean is 2 M r (1 - r) times the
distance.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.tables.noise import LOWER_TAIL, fixed_size_cost

# Each claim's share of the level. They add up to 1.
COUNTING = 0.6
_REPEATED, _RARE, _POOLING = 0.25, 0.025, 0.025
_STATED_DOMAIN = 0.1

_RARE_LIMITS = np.repeat([1, 2, 4, 8, 16, 64, 256], 3)
_SCALES = np.tile([0.5, 0.7, 1.0], 7)
"""Each limit is tried with each scale of the weights."""
_DOMAIN_WEIGHTS = 4


class SampleSizes:
    def __init__(self, first: int, second: int) -> None:
        """The smaller comes first."""
        self.both, self.total = (first, second), first + second
        self.share = first / self.total
        self.variance, self.skew = self.share * (1 - self.share), 1 - 2 * self.share
        self.fixed_cost = fixed_size_cost(first) + fixed_size_cost(second)

    def distance(self, drift: Any) -> Any:
        return drift / (2 * self.total * self.variance)

    def surprise(self, level: float) -> float:
        """-ln(level), and what it costs that the split of the pooled samples is fixed."""
        return self.fixed_cost - math.log(2 * math.pi * self.total) / 2 - math.log(level)


class PooledBound:
    """It needs no domain. Its terms are those that would give equal sources the lowest bound."""

    def __init__(
        self, pooled: FloatArray, values: Array, sizes: SampleSizes, level: float, luck: float = 0
    ) -> None:
        """`values[i]` values were seen `pooled[i]` times. Luck is in standard deviations."""
        self._sizes, self._level = sizes, level
        rare, tails = pooled <= _RARE_LIMITS[:, None], lower_tail(pooled)
        shapes = np.where(rare, 0, np.cbrt(pooled))
        norms = (shapes**2 * (values * tails)).sum(axis=1)
        units = np.sqrt(sizes.surprise(_REPEATED * level) / np.where(norms > 0, norms, 1))
        heaviest = sizes.variance * (pooled - 1) / (2 * tails * max(sizes.skew**2, 1e-9))
        weights = np.minimum((_SCALES * units)[:, None] * shapes, heaviest)

        # What a value adds to the exponent for each unit of (rho - r)^2.
        scaled = weights / sizes.variance
        gains = np.where(rare, 1, scaled * (pooled - 1 - tails * sizes.skew**2 * scaled))
        costs = (values * (pooled**2 / gains + 2 * sizes.variance * pooled)).sum(1, where=~rare)
        rare_samples, squares = (rare * (values * pooled)).sum(axis=1), values * weights**2
        exponents = (squares * tails).sum(axis=1)
        exponents += luck * np.sqrt((squares * (2 - 2 / pooled)).sum(axis=1))
        bounds = self._bound(costs, rare_samples, exponents, 2 * sizes.variance * rare_samples)

        best = bounds.argmin()
        self.expected, self.weights = float(bounds[best]), weights[best]
        self.rare_limit = int(_RARE_LIMITS[best])
        """Values seen no more often are charged for each sample, as their scores say too little."""
        self._cost, self._rare_samples = costs[best], rare_samples[best]

    def distance(self, exponent: float, charge: float) -> float:
        return float(self._bound(self._cost, self._rare_samples, exponent, charge))

    def _bound(self, cost: Any, rare_samples: Any, exponent: Any, charge: Any) -> Any:
        sizes, level, most = self._sizes, self._level, 1 - self._sizes.share
        allowance = np.maximum(exponent + sizes.surprise(_REPEATED * level), 0)
        lean = sizes.skew * allowance
        drift = np.where(cost > 0, lean + np.sqrt(lean**2 + allowance * cost), 0)
        charge = _mean_at_most(charge, most, sizes.surprise(_RARE * level))
        drift = drift + np.minimum(charge, most * rare_samples)
        return sizes.distance(_mean_at_most(drift, most, -math.log(_POOLING * level)))


def domain_bound(
    domain_size: int, sizes: SampleSizes, level: float, exponent: Callable[[float], float]
) -> float:
    """The best of a few weights, each of which is given to all the repeated values."""
    if domain_size > sizes.total**2:
        return 1.0
    surprise = sizes.fixed_cost - math.log(_STATED_DOMAIN * level / _DOMAIN_WEIGHTS)
    # From the best for as many repeated values as there can be, to the best for a flat source.
    most = float(min(domain_size, sizes.total / 4))
    fewest = max(1.0, min(most / 8, sizes.total**2 / (4 * domain_size)))
    drifts = []
    for step in range(_DOMAIN_WEIGHTS):
        repeated = most * (fewest / most) ** (step / (_DOMAIN_WEIGHTS - 1))
        weight = min(math.sqrt(surprise / repeated), sizes.variance / (2 * LOWER_TAIL))
        scaled = weight / sizes.variance
        gain = scaled / (1 / (1 - LOWER_TAIL * sizes.skew**2 * scaled) + scaled / 2)
        gain *= math.exp(-gain * (1 - sizes.share) ** 2)
        allowance = max(0.0, exponent(weight) + surprise)
        drifts.append(math.sqrt(allowance * (sizes.total + 2 * domain_size) / gain))
    return float(sizes.distance(min(drifts)))


def lower_tail(pooled: FloatArray) -> FloatArray:
    """LOWER_TAIL for a binomial count of so many trials."""
    return (3 - 2 / pooled) ** 2 / 8


def _mean_at_most(total: Any, most: float, surprise: float) -> Any:
    """For a sum of independent terms between 0 and `most`, by Chernoff's bound."""
    reach = most * surprise
    return total + reach + (reach**2 + 2 * reach * total) ** 0.5
