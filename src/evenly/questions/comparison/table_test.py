"""The p-value of a comparison: one check of the whole table, and one of each single value."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.survey import EXTREME_VALUES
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

    def _suspects(self) -> tuple[Array, Array]:
        """The counts and sizes of the cells that might be outliers."""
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
        if self._quick_single_pvalue <= level or self._single_pvalue <= level:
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

    def value_pvalue(self, count: int, size: float) -> float:
        """The two-sided p-value of one cell, allowing for the number of cells."""
        tail = math.exp(-self.law.deviance(np.array(count), np.array(size)))
        if (others := self.law.size - size) > 1e-9 * self.law.size:
            tail = min(tail, self.law.tail(count, size, others, self.law.total))
        return max(SMALLEST_PVALUE, min(1.0, 2 * self.values * tail))

    @property
    def _single_share(self) -> float:
        """The part of the false-alarm chance that single values get.

        Among few values the whole statistic sees them as well, so theirs is only a short cut.
        """
        return 1e-7 if self.few else 0.1

    @cached_property
    def _outlying(self) -> float:
        """A cell with less deviance than this is not worth an exact tail."""
        return math.log(2 * self.values / self._single_share) - 2

    @cached_property
    def _outliers(self) -> list[tuple[float, int, float]]:
        """The deviance, count and size of the cells that might reject alone, the worst first."""
        if self.few and self.statistic < self._outlying:  # No deviance exceeds the statistic.
            return []
        counts, sizes = self._suspects()
        deviances = self.law.deviance(counts, sizes)
        rows = np.flatnonzero(deviances >= self._outlying)
        if not len(rows):
            return []
        if len(rows) > EXTREME_VALUES:
            least = np.partition(deviances[rows], -EXTREME_VALUES)[-EXTREME_VALUES]
            rows = rows[deviances[rows] >= least]
        rows = rows[np.lexsort((counts[rows], sizes[rows], -deviances[rows]))][:EXTREME_VALUES]
        return [(float(deviances[row]), int(counts[row]), sizes[row].item()) for row in rows]

    @property
    def _quick_single_pvalue(self) -> float:
        if not self._outliers:
            return 1.0
        return 2 * self.values * math.exp(-self._outliers[0][0]) / self._single_share

    @cached_property
    def _single_pvalue(self) -> float:
        exact = [self.value_pvalue(count, size) for _, count, size in self._outliers]
        return min([self._quick_single_pvalue, *(each / self._single_share for each in exact)])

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
