"""The Bayes factor of multinomial counts, for a Dirichlet prior centred on the given chances.

If the chances are right, its mean is 1 and it is a martingale in the number of trials.
"""

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.binomial import stirling_error


def log_factor(
    counts: Array,
    chances: float | FloatArray,
    trials: float | Array,
    weight: float | FloatArray,
    copies: float | Array = 1.0,
    unlisted: float = 0.0,
) -> FloatArray:
    """Cells lie along the last axis. `trials` and the prior's `weight` broadcast over the others.

    A cell stands for `copies` alike. Empty ones may be left out, with their chance as `unlisted`.
    The gamma functions are split by Stirling's formula, so that the large terms cancel first.

    >>> float(np.exp(log_factor(np.array([3, 0]), 0.5, 3, weight=2)).round(9))
    2.0
    """
    trials, weight = np.asarray(trials, float), np.asarray(weight, float)
    total, prior = weight + trials, weight[..., None] * chances
    posterior = prior + counts
    ratio = (counts - trials[..., None] * chances) / (total[..., None] * chances)
    cells = posterior * np.log1p(np.maximum(ratio, 2**-53 - 1)) - np.log1p(counts / prior) / 2
    cells += stirling_error(posterior) - stirling_error(prior)
    whole = (0.5 - weight * unlisted) * np.log1p(trials / weight)
    whole += stirling_error(weight) - stirling_error(total)
    # Along a row NumPy sums pairwise. A dot product's rounding grows with the number of terms.
    factors: FloatArray = (cells * copies).sum(axis=-1) + whole
    return factors
