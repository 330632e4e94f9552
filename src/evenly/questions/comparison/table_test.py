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
from evenly.tails.tables.fourier import FARTHEST_EXCESS, FOURIER_ERROR, fourier_tail
from evenly.tails.tables.laws import Law, Table
from evenly.tails.tables.simulation import Simulation, affordable_draws

FEW_VALUES = 40
"""Up to here the statistic is a classical one. Beyond, it is built for long tails."""
WELL_FILLED = 5

_CAP = 8
"""The most that one value adds to a long table's statistic, in standard deviations."""
_PLAINLY_LIKELY = 1e-3
_BEYOND_THE_BOUND = 0.004
"""Above this floor, Chernoff's bound is far looser than a simulation, and not worth its time."""


class TableTest(ABC):
    """`rejects(level)` always equals `pvalue <= level`, and is far quicker when that is plain."""

    law: Law
    values: int
    """The number of cells."""
    simulates = True
    """If not, a p-value that cannot be enumerated is a bound: larger, but far quicker."""
    _known_pvalue: float | None = None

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
        return self._long_statistic[1]

    def score(self, counts: Array, sizes: Array) -> FloatArray:
        scores = self._uncapped_score(counts, sizes)
        return scores if self.few else np.minimum(scores, _CAP * self.spread)

    @cached_property
    def statistic(self) -> float:
        return self.table.statistic(self.score)

    def rejects(self, level: float) -> bool:
        if self._quick_single_pvalue <= level or self._single_pvalue <= level:
            return level >= SMALLEST_PVALUE
        return self._floor <= level and self._pvalue_up_to(level) <= level

    @property
    def pvalue(self) -> float:
        return self._pvalue_up_to(1.0)

    def _pvalue_up_to(self, level: float) -> float:
        """The p-value, or if it is above the level, any figure that is so too."""
        pvalue = self._known_pvalue or self._worked_out_pvalue(level)
        if pvalue <= level:
            self._known_pvalue = pvalue
        return pvalue

    def _worked_out_pvalue(self, level: float) -> float:
        if self._single_pvalue <= SMALLEST_PVALUE:
            return SMALLEST_PVALUE
        whole = max(self._floor, self._whole_tail(level) / (1 - self._single_share))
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

    def _inverted_tail(self) -> float | None:
        excess, spread = self._long_statistic
        tail = fourier_tail(self.table, self.score, excess, spread)
        if tail is None or (tail > 10 * FOURIER_ERROR and excess <= FARTHEST_EXCESS * spread):
            return tail
        return min(tail, chernoff_tail(self.table, self.score, self.spread))

    def _whole_tail(self, level: float) -> float:
        if self._floor == 1:
            return 1.0
        table = self.table
        if self.few and (exact := exact_tail(table, self.score)) is not None:
            return exact
        if not self.few and self.simulates and (tail := self._inverted_tail()) is not None:
            return tail
        draws = affordable_draws(table) if self.simulates else 0
        if self.few:
            bound = chained_tail(table)
        elif draws and self._floor > _BEYOND_THE_BOUND:
            bound = 1.0
        else:
            bound = chernoff_tail(table, self.score, self.spread)
        if not draws or bound <= 1 / draws or (self.few and is_tight(table)):
            return bound
        simulation = Simulation(table, self.score, level)
        if simulation.is_lumpy and not self.few:
            return min(bound, simulation.upper_limit())  # Both lie above the same tail.
        # The bound has had 1 / draws of the false-alarm chance already.
        return 1 / draws + (
            simulation.upper_limit() if simulation.is_lumpy else simulation.pvalue()
        )
