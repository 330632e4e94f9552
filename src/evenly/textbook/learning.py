"""Testing by learning: estimate the whole distribution, then measure how far the estimate is."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.textbook.arguments import check_distinct, check_error, checked, counts_of, probabilities
from evenly.textbook.collisions import square_root

Estimator = Callable[[Any, int], Any]
"""From the samples and n to probabilities, as an array or a mapping. Those of 0 may be left out."""


def empirical(samples: Any, n: int) -> FloatArray:
    """The share of the samples that each seen value has, in no set order."""
    counts = counts_of(samples)
    return np.asarray(counts / counts.sum())


def learning_tester(samples: Any, n: int, epsilon: float, estimator: Estimator = empirical) -> bool:
    """Accept when the estimate is within epsilon / 2 of uniform.

    By the triangle inequality, this is right whenever the estimate errs by less than epsilon / 2.
    """
    n, epsilon = checked(n, epsilon)
    estimate = estimator(samples, n)
    listed = list(estimate.values()) if isinstance(estimate, Mapping) else estimate
    chances = probabilities("the estimate", listed)
    check_distinct(len(chances), n)
    return bool(np.maximum(chances - 1 / n, 0).sum() < epsilon / 2)


def learning_samples(n: int, epsilon: float, error: float = 0.25) -> int:
    """A size at which the empirical estimate is that close, of order n / epsilon^2.

    But for a chance of `error`, it errs by at most sqrt(n / m) / 2 + sqrt(ln(1 / error) / 2m).
    """
    n, epsilon = checked(n, epsilon)
    check_error(error)
    margin = Fraction(math.sqrt(-2 * math.log(error)))
    return math.floor(((square_root(n) + margin) / Fraction(epsilon)) ** 2) + 1
