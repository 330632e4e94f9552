"""Finds a bias that is spread over many cells, and too slight in any one of them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import dirichlet
from evenly.views.check import Cell, Check

_TUNED_NATS = 11
"""The evidence at which the prior is most powerful: about what the default delta asks for."""
_WORTH_TESTING = 3.5
"""Standard deviations of Pearson's statistic. Below this the p-value is taken to be 1."""


@dataclass(eq=False, kw_only=True)
class Spread(Check):
    """Tests multinomial rows by a Bayes factor, whose mean is at most 1 for a uniform source."""

    rows: Literal["each", "independent", "permutation"] = "each"
    """Test the rows one at a time, or multiply their factors as their dependence allows."""

    @property
    def freedom(self) -> float:
        height = len(self.observed)
        return (self.cells - height) / (height if self.rows == "each" else 1)

    def log_pvalue(self, cutoff: float) -> float:
        height, freedom = len(self.observed), self.freedom
        pearson = self._pearson.max() if self.rows == "each" else self._pearson.sum()
        if pearson <= usual_pearson(freedom):
            return 0.0
        power = 0.5 if self.rows == "permutation" else 1
        nats_each = _TUNED_NATS / power / freedom
        factors = self.log_factors(self.trials / (2 * math.sqrt(nats_each) + 2 * nats_each))
        if self.rows == "each":
            return math.log(height) - float(factors.max())
        return -power * float(factors.sum())

    @cached_property
    def worst(self) -> tuple[Cell, float]:
        """Where one row alone is uneven, the most surprising cell of another would be noise."""
        deviances = self.deviances
        if self.rows == "each":
            deviances = deviances * (self._pearson == self._pearson.max())[:, None]
        return divmod(int(deviances.argmax()), deviances.shape[1]), float(deviances.max())

    @cached_property
    def _pearson(self) -> FloatArray:
        squares = np.square(self.observed - self.expected) / self.expected
        by_row: FloatArray = (squares * self.copies).sum(axis=1)
        return by_row

    def explains(self) -> float:
        weights = self.trials / np.geomspace(0.03, max(float(self.trials), 1), 8)
        factors = np.array([self.log_factors(weight) for weight in weights])
        by_row = factors.max(axis=0) - math.log(factors.size)
        if self.rows == "each" and not self.separate_rows:
            return float(by_row.max())
        return float(max(factors.sum(axis=1).max(), by_row[by_row > 0].sum()))

    def log_factors(self, weight: float) -> FloatArray:
        """Each row's log Bayes factor for a Dirichlet prior of this total weight on its chances."""
        return dirichlet.log_factor(self.observed, self.chances, self.trials, weight, self.copies)


def usual_pearson(freedom: float) -> float:
    return freedom + _WORTH_TESTING * math.sqrt(2 * freedom)


def spread_of(check: Check, rows: Literal["each", "independent", "permutation"] = "each") -> Spread:
    """The test of a table as a whole, to go beside the test of its cells."""
    fields = vars(replace(check, covers=False, plotted=False, share=1, most_named=2))
    return Spread(**fields, rows=rows)
