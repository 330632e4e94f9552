"""A table of counts with its test: of each cell, of sums of coin flips, or of the whole."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.shares import CAME_UP
from evenly.tails import binomial, dirichlet

Cell = tuple[int, int]
Subject = tuple[str, tuple[Hashable, ...]]
"""A cell in words, such as "'a' in position 3", and the user's labels that the words name."""

_TUNED_NATS = 11
"""The evidence at which the prior is most powerful: about what the default delta asks for."""
_WORTH_TESTING = 3.5
"""A normal deviate. Where Pearson's statistic is less rare, the p-value is taken to be 1."""


@dataclass(eq=False)
class Check:
    """A table in which each cell is Binomial(trials, chance) if the source is uniform.

    Cells may depend on one another in any way. The first five fields define the test, and the
    rest say how to explain a failure.
    """

    name: str
    observed: IntArray
    """Always has two axes."""
    trials: int
    chances: float | FloatArray
    subject: Callable[[int, int], Subject]
    share: float = 1
    """Its weight when the views share out the chance of a false alarm; 0 leaves cells untested."""
    covers: bool = False
    """Whether scope="views" bounds the distance of each row."""
    partition: bool = False
    """Whether each trial lands in exactly one cell of each row."""
    separate_rows: bool = False
    """Whether faults in two rows are two faults, as in two bits."""
    most_named: int = 4
    verbs: tuple[str, str] = CAME_UP
    remark: Callable[[list[Cell]], Subject | None] | None = None
    """Recognises a known fault from the most extreme cells."""
    plotted: bool = False
    """Whether the table is worth plotting. Its subjects' labels then name the rows and columns."""

    @classmethod
    def of(cls, name: str, what: str, seen: int, trials: int, chance: float, **rest: Any) -> Self:
        """A table of one cell, which counts `what`."""
        return cls(name, np.array([[seen]]), trials, chance, lambda *_: (what, ()), **rest)

    def log_pvalue(self, cutoff: float) -> float:
        """Corrected for the view's cells. It may be 0 in place of any value above the cutoff."""
        cell, deviance = self.worst
        correction = math.log(2 * self.cells)
        if binomial.least_tail(deviance) > math.exp(cutoff - correction):
            return 0.0
        seen, chance = int(self.observed[cell]), float(self.chance_table[cell])
        return correction + binomial.log_tail(seen, self.trials, chance)

    @property
    def cells(self) -> int:
        return self.observed.size

    @property
    def copies(self) -> FloatArray:
        """How many cells of the view each cell of the table stands for."""
        return np.broadcast_to(1.0, self.observed.shape)

    @cached_property
    def chance_table(self) -> FloatArray:
        return np.broadcast_to(self.chances, self.observed.shape)

    @cached_property
    def expected(self) -> FloatArray:
        return self.chance_table * float(self.trials)

    @cached_property
    def deviances(self) -> FloatArray:
        return binomial.deviance(self.observed, self.trials, self.chances)

    @cached_property
    def worst(self) -> tuple[Cell, float]:
        """The most surprising cell, and its deviance."""
        if isinstance(self.chances, float) and self.observed.size > 256:
            ends = [int(self.observed.argmax()), int(self.observed.argmin())]
            deviances = binomial.deviance(self.observed.flat[ends], self.trials, self.chances)
            index = ends[deviances.argmax()]
        else:
            deviances = self.deviances
            index = int(deviances.argmax())
        return divmod(index, self.observed.shape[1]), float(deviances.max())

    def explains(self) -> float:
        """How much likelier the sample is, in nats, given the fault that this view would name."""
        by_row = self.deviances.max(axis=1) - math.log(2 * self.cells)
        return float(max(by_row.max(), by_row[by_row > 0].sum() if self.separate_rows else 0))


@dataclass(eq=False, kw_only=True)
class Totals(Check):
    """Each cell is a sum of independent coin flips with unequal chances, such as a cycle count.

    `trials` is the most that a cell can hold.
    """

    variances: float | FloatArray

    def log_pvalue(self, cutoff: float) -> float:
        return math.log(2 * self.cells) - self.worst[1]

    @cached_property
    def deviances(self) -> FloatArray:
        """The larger of the exponents in Bennett's and Hoeffding's bounds."""
        gap = np.abs(self.observed - self.expected)
        bennett = (self.variances + gap) * np.log1p(gap / self.variances) - gap
        hoeffding = binomial.deviance(self.observed, self.trials, self.chances)
        larger: FloatArray = np.maximum(bennett, hoeffding)
        return larger


@dataclass(eq=False, kw_only=True)
class Spread(Check):
    """Finds a bias that is spread over many cells, and too slight in any one of them.

    It tests multinomial rows by a Bayes factor, whose mean is at most 1 for a uniform source.
    """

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
    """Cornish and Fisher's quantile of chi-square."""
    return freedom + _WORTH_TESTING * math.sqrt(2 * freedom) + 2 / 3 * (_WORTH_TESTING**2 - 1)


def spread_of(check: Check, rows: Literal["each", "independent", "permutation"] = "each") -> Spread:
    """The test of a table as a whole, to go beside the test of its cells."""
    fields = vars(replace(check, covers=False, plotted=False, share=1, most_named=2))
    return Spread(**fields, rows=rows)
