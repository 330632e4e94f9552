"""How far counts stray by chance alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import FloatArray
from evenly.tails import binomial

LOWER_TAIL = 9 / 8
"""A Poisson count's excess square, over its mean, has ln E exp(-s x) <= LOWER_TAIL s^2."""
_SMALL_TERMS = np.array([0, *(math.lgamma(m + 1) - m * math.log(m) + m for m in range(1, 33))])


def fixed_size_cost(samples: int) -> float:
    """At least -ln P(Poisson(m) = m): what a bound for Poisson sample sizes loses at exactly m."""
    return math.log(2 * math.pi * samples) / 2 + 1 / (12 * samples)


def _stirling(samples: FloatArray) -> FloatArray:
    """ln m! - m ln m + m"""
    large = np.maximum(samples, 32)
    series = np.log(2 * math.pi * large) / 2 + (1 - 1 / (30 * large**2)) / (12 * large)
    return np.where(large > 32, series, _SMALL_TERMS[np.minimum(samples, 32).astype(np.intp)])


def mean_deviation(trials: ArrayLike, chance: ArrayLike) -> FloatArray:
    """E |X - trials * chance| for a binomial count, by de Moivre's formula."""
    trials, chance = np.asarray(trials, float), np.asarray(chance)
    above = np.minimum(np.floor(trials * chance) + 1, trials)
    costs = _stirling(trials) - _stirling(above) - _stirling(trials - above)
    mass = np.exp(costs - binomial.deviance(above, trials, chance))
    deviation: FloatArray = 2 * above * (1 - chance) * mass
    return deviation
