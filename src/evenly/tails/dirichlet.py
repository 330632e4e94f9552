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

    >>> float(np.exp(log_factor(np.array([3, 0]), 0.5, 3, weight=2)).round(9))
    2.0
    """
    return Prior(chances, weight).log_factor(counts, trials, copies, unlisted)


class Prior:
    """Holds what does not depend on the counts, for a caller that reads the factor often."""

    def __init__(self, chances: float | FloatArray, weight: float | FloatArray) -> None:
        self._chances, self._weight = chances, np.asarray(weight, float)
        self._cells = self._weight[..., None] * chances
        self._errors = stirling_error(self._cells), stirling_error(self._weight)

    def log_factor(
        self, counts: Array, trials: float | Array, copies: float | Array = 1.0, unlisted: float = 0
    ) -> FloatArray:
        """Stirling's formula splits the gamma functions, so that the large terms cancel first."""
        chances, weight, prior = self._chances, self._weight, self._cells
        trials = np.asarray(trials, float)
        total, posterior = weight + trials, prior + counts
        errors = stirling_error(np.concatenate([posterior.ravel(), total.ravel()]))
        ratio = (counts - trials[..., None] * chances) / (total[..., None] * chances)
        cells = posterior * np.log1p(np.maximum(ratio, 2**-53 - 1)) - np.log1p(counts / prior) / 2
        cells += errors[: cells.size].reshape(cells.shape) - self._errors[0]
        whole = (0.5 - weight * unlisted) * np.log1p(trials / weight)
        whole += self._errors[1] - errors[cells.size :].reshape(total.shape)
        # Along a row NumPy sums pairwise. A dot product's rounding grows with the number of terms.
        factors: FloatArray = (cells * copies).sum(axis=-1) + whole
        return factors
