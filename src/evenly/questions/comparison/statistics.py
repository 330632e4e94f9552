"""The scores of one value, against its expected count or against another sample."""

import numpy as np

from evenly.core.arrays import Array, FloatArray

RAREST = 1e-60
"""A smaller chance is taken for this, which no count can tell from it."""
NO_MOVEMENT = 1e-9
"""Any less is rounding."""

_LIGHTEST = 0.1
"""Weights below this share of the average are scored as if they were not."""


def likelihood_ratio(counts: Array, expected: Array) -> FloatArray:
    """A value's part in the G statistic."""
    excess = counts - expected
    ratio: FloatArray = 2 * (counts * np.log1p(np.maximum(excess / expected, 2**-53 - 1)) - excess)
    return ratio


def emphasis(probabilities: Array, values: int) -> FloatArray:
    """Valiant and Valiant's factor for each value."""
    return np.cbrt(np.maximum(probabilities, _LIGHTEST / values)) ** -2


def excess_square(counts: Array, expected: Array) -> FloatArray:
    """The squared deviation, less what a Poisson count would give on average."""
    square: FloatArray = (counts - expected) ** 2 - counts
    return square


def pearson(counts: Array, pooled: Array, share: float) -> FloatArray:
    """A value's part in Pearson's statistic, if the counted sample is this share of the two."""
    part: FloatArray = (counts - share * pooled) ** 2 / (share * (1 - share) * pooled)
    return part


def centred_pearson(counts: Array, pooled: Array, share: float) -> FloatArray:
    """Chan, Diakonikolas, Valiant and Valiant's score. It is 0 for a value seen once."""
    noise = (1 - share) / share * counts + share / (1 - share) * (pooled - counts)
    part: FloatArray = pearson(counts, pooled, share) - noise / pooled
    return part


def movement(counts: Array, expected: Array) -> FloatArray:
    """How far a count is from its expectation, in a way that a rare value seen once cannot top."""
    return likelihood_ratio(counts, np.maximum(expected, RAREST))


def joint_movement(first: Array, second: Array, samples: tuple[int, int]) -> FloatArray:
    """The same for a value's counts in two samples of these sizes."""
    share = (first + second) / sum(samples)
    return movement(first, share * samples[0]) + movement(second, share * samples[1])
