"""The scores of one value that both comparisons use."""

import numpy as np

from evenly.core.arrays import Array, FloatArray

RAREST = 1e-60
"""A smaller chance is taken for this, which no count can tell from it."""
LOWER_TAIL = 9 / 8
"""A Poisson count's excess square, over its mean, has ln E exp(-s x) <= LOWER_TAIL s^2."""


def likelihood_ratio(counts: Array, expected: Array) -> FloatArray:
    """A value's part in the G statistic."""
    excess = counts - expected
    ratio: FloatArray = 2 * (counts * np.log1p(np.maximum(excess / expected, 2**-53 - 1)) - excess)
    return ratio


def movement(counts: Array, expected: Array) -> FloatArray:
    """How far a count is from its expectation, in a way that a rare value seen once cannot top."""
    return likelihood_ratio(counts, np.maximum(expected, RAREST))
