"""How far counts stray by chance alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import FloatArray
from evenly.tails import poisson

LOWER_TAIL = 9 / 8
"""A Poisson count's excess square, over its mean, has ln E exp(-s x) <= LOWER_TAIL s^2."""


def fixed_size_cost(samples: int) -> float:
    """At least -ln P(Poisson(m) = m): what a bound for Poisson sample sizes loses at exactly m."""
    return math.log(2 * math.pi * samples) / 2 + 1 / (12 * samples)


def mean_deviation(trials: ArrayLike, chance: ArrayLike) -> FloatArray:
    """E |X - trials * chance| for a binomial count, by de Moivre's formula."""
    trials, chance = np.asarray(trials, float), np.asarray(chance)
    above = np.minimum(np.floor(trials * chance) + 1, trials)
    hits = poisson.log_pmf(above, trials * chance)
    misses = poisson.log_pmf(trials - above, trials * (1 - chance))
    mass = np.exp(hits + misses - poisson.log_pmf(trials, trials))
    deviation: FloatArray = 2 * above * (1 - chance) * mass
    return deviation
