"""The p-value of a comparison: one check of the whole table, and one of each single value."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails.tables.chain import chained_tail, chi_square_tail, is_tight
from evenly.tails.tables.chernoff import chernoff_tail
from evenly.tails.tables.enumeration import exact_tail
from evenly.tails.tables.fourier import fourier_tail
from evenly.tails.tables.free_cells import LEFT_OUT
from evenly.tails.tables.laws import Law, Table

FEW_VALUES = 40
"""Up to here the statistic is a classical one. Beyond, it is built for long tails."""
WELL_FILLED = 5

_CAP = 8
"""The most that one value adds to a long table's statistic, in standard deviations."""
_PLAINLY_LIKELY = 1e-3


class TableTest(ABC):
    """`rejects(level)` always equals `pvalue <= level`, and is far quicker when that is plain."""

    law: Law
    values: int
    """The number of cells."""
    is_hasty = False
    """If so, a p-value that cannot be enumerated is a plain bound: larger, but quicker."""

    @property
    @abstractmethod
    def table(self) -> Table: ...

    @property
    @abstractmethod
    def method(self) -> str:
        """The name of the statistic."""

    @abstractmethod
    def _uncapped_score(self, counts: Array, sizes: Array) -> FloatArray: ...

    @property
    @abstractmethod
    def _long_statistic(self) -> tuple[float, float]:
        """A long table's uncapped statistic less its mean, and about its standard deviation."""

    def _suspects(self, least_deviance: float) -> tuple[Array, Array]:
        """The counts and sizes of the cells that might be so far out."""
        return self.table.counts, self.table.sizes

    @property
    def few(self) -> bool:
        return self.values <= FEW_VALUES

    @property
    def spread(self) -> float:
        """About the statistic's standard deviation."""
        return math.sqrt(2 * self.values) if self.few else self._long_statistic[1]

    def score(self, counts: Array, sizes: Array) -> FloatArray:
        scores = self._uncapped_score(counts, sizes)
        return scores if self.few else np.minimum(scores, _CAP * self.spread)

    @cached_property
    def statistic(self) -> float:
        return self.table.statistic(self.score)

    def rejects(self, level: float) -> bool:
        if self._single_pvalue <= level:
            return level >= SMALLEST_PVALUE
        if self._floor > level:
            return False
        if not (self.few or self._floor) and self._bound / (1 - self._single_share) <= level:
            return level >= SMALLEST_PVALUE
        return self.pvalue <= level

    @cached_property
    def pvalue(self) -> float:
        if self._single_pvalue <= SMALLEST_PVALUE:
            return SMALLEST_PVALUE
        whole = max(self._floor, self._whole_tail() / (1 - self._single_share))
        return max(SMALLEST_PVALUE, min(1.0, whole, self._single_pvalue))

    def value_pvalue(self, count: int, size: float, share: float = 1.0) -> float:
        """The two-sided p-value of one cell, allowing for their number and their share of delta."""
        tail = math.exp(-self.law.deviance(np.array(count), np.array(size)))
        if (others := self.law.size - size) > 1e-9 * self.law.size:
            tail = min(tail, self.law.tail(count, size, others, self.law.total))
        return max(SMALLEST_PVALUE, min(1.0, 2 * self.values * tail / share))

    @property
    def _single_share(self) -> float:
        """The part of the false-alarm chance that single values get.

        Among few values the whole statistic sees them as well, so theirs is only a short cut.
        """
        return 1e-7 if self.few else 0.1

    @cached_property
    def _single_pvalue(self) -> float:
        """That of the cell with the greatest deviance, if it is far enough out to matter."""
        least = math.log(2 * self.values / self._single_share) - 2
        if self.few and self.statistic < least:  # No deviance exceeds the statistic.
            return 1.0
        counts, sizes = self._suspects(least)
        deviances = self.law.deviance(counts, sizes)
        if deviances.max(initial=0) < least:
            return 1.0
        worst = deviances.argmax()
        return self.value_pvalue(int(counts[worst]), sizes[worst].item(), self._single_share)

    @cached_property
    def _floor(self) -> float:
        """A part of the asymptotic p-value. Raising a p-value never makes it invalid."""
        if self.values < 2:
            return 1.0
        if self.few:
            filled = int(self.table.cells @ (self.table.sizes * self.law.rate >= WELL_FILLED))
            rough = chi_square_tail(self.statistic, max(1, filled - 1)) / 3
        else:
            excess, spread = self._long_statistic
            rough = 0.4 * math.erfc(excess / spread / math.sqrt(2)) if spread else 1.0
        return rough if rough >= _PLAINLY_LIKELY else 0.0

    @cached_property
    def _bound(self) -> float:
        """It holds for any table, and however far out."""
        table = self.table
        return chained_tail(table) if self.few else chernoff_tail(table, self.score, self.spread)

    def _whole_tail(self) -> float:
        if self._floor == 1:
            return 1.0
        if self.few and (exact := exact_tail(self.table, self.score)) is not None:
            return exact
        is_far_out = not self._floor
        if self.is_hasty or (self.few and is_tight(self.table)):
            return self._bound
        if is_far_out and self._bound <= LEFT_OUT:
            return self._bound
        tail = fourier_tail(self.table, self.score, self.spread, few=self.few)
        if tail is None:
            return self._bound
        if self.few:
            return tail + LEFT_OUT  # The chain is another statistic, and has had that much already.
        return min(tail, self._bound) if is_far_out else tail
