"""How a correct source fills a table. Both laws are independent cells, given their total."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.tails import binomial, poisson

CellScore = Callable[[Array, Array], FloatArray]
"""The scores of counts in cells of the given sizes. It broadcasts."""

_TAIL_TERMS = 2048
_PLAIN_COUNTS = 2**17
"""Up to here, a log chance from log-factorials keeps nine digits."""
_ROUNDING = 2.0**-47


@dataclass(frozen=True)
class Law(ABC):
    """Each cell has a size, and sizes add when cells merge."""

    total: int
    """The sum of the counts."""
    size: int
    """The sum of the sizes."""

    @property
    def rate(self) -> float:
        """The expected count for each unit of size."""
        return self.total / self.size

    @property
    def dispersion(self) -> float:
        """The variance of a free cell, as a share of its mean."""
        return 1.0

    def capacity(self, size: Any) -> Any:
        """The greatest count of a free cell."""
        return math.inf

    @abstractmethod
    def log_mass(self, counts: FloatArray, size: Any) -> FloatArray:
        """The log chance of each count in a free cell: one that ignores the total."""

    @abstractmethod
    def next_ratio(self, counts: FloatArray, sizes: Any) -> FloatArray:
        """The chance of one more than each count in a free cell, over that of the count."""

    @abstractmethod
    def _plain_log_mass(self, count: int, size: float) -> float: ...

    def deviance(self, counts: Array, sizes: Array) -> FloatArray:
        """A cell's tail, from its count outward, is at most exp(-deviance)."""
        deviances = binomial.deviance(counts, self.total, sizes / self.size)
        # Past some 10^16 samples, rounding alone would put a cell with nearly all of them far out.
        rounding = np.abs(counts - sizes * self.rate) < counts * _ROUNDING
        return np.where(rounding, 0.0, deviances)

    def likely_counts(self, sizes: Array, surprise: float) -> tuple[FloatArray, FloatArray]:
        """Each free cell's least and greatest, if either side may lose exp(-surprise)."""
        means = sizes * self.rate
        reach = np.sqrt(2 * surprise * means * self.dispersion)
        above = reach + surprise / 3
        # A step of Newton's method on Chernoff's bound stays on the safe side.
        above = np.minimum(above, (surprise + above) / np.log1p(above / means) - means)
        highs = np.minimum(np.floor(means + above), self.capacity(sizes))
        return np.floor(np.maximum(means - reach, 0)), highs

    def log_mass_at(self, count: int, size: float) -> float:
        if self.size <= _PLAIN_COUNTS and size > 0:
            return self._plain_log_mass(count, size)
        return float(self.log_mass(np.array([float(count)]), size)[0])

    def tail(self, count: int, size: float, others: float, shared: int) -> float:
        """The chance of a count this far out on its side, if the cell and others hold `shared`."""
        mean = shared * size / (size + others)
        reach = 12 * math.sqrt(min(mean, shared - mean + 1)) + 40
        # Terms shrink outward, so letting each stand for the next few errs on the safe side.
        stride = math.ceil(reach / _TAIL_TERMS)
        if count < mean:
            count, size, others = shared - count, others, size
        steps = np.arange(0.0, min(reach, min(shared, self.capacity(size)) - count + 1), stride)
        counts, rest = count + steps, (shared - count) - steps
        whole = self.log_mass_at(shared, size + others)
        if stride > 1:
            logs = self.log_mass(counts, size) + self.log_mass(rest, others)
            return stride * float(np.exp(logs - whole).sum())
        first = self.log_mass_at(count, size) + self.log_mass_at(shared - count, others)
        ratios = self.next_ratio(counts[:-1], size) / self.next_ratio(rest[1:], others)
        return math.exp(first - whole) * (1 + float(ratios.cumprod().sum()))


class Multinomial(Law):
    """A sample against weights. A cell's size is its expected count, and free it is Poisson."""

    def log_mass(self, counts: FloatArray, size: Any) -> FloatArray:
        return poisson.log_pmf(counts, size)

    def next_ratio(self, counts: FloatArray, sizes: Any) -> FloatArray:
        return np.asarray(sizes / (counts + 1))

    def _plain_log_mass(self, count: int, size: float) -> float:
        return count * math.log(size) - size - math.lgamma(count + 1)


class Hypergeometric(Law):
    """One sample's part of two. A cell's size is its count in both, and free it is binomial."""

    @property
    def dispersion(self) -> float:
        return 1 - self.rate

    def capacity(self, size: Any) -> Any:
        return size

    def log_mass(self, counts: FloatArray, size: Any) -> FloatArray:
        ours = poisson.log_pmf(counts, size * self.rate)
        theirs = poisson.log_pmf(np.maximum(size - counts, 0), size * (1 - self.rate))
        both = poisson.log_pmf(size, size) if np.ndim(size) else poisson.log_pmf_at_mean(int(size))
        return ours + theirs - both

    def next_ratio(self, counts: FloatArray, sizes: Any) -> FloatArray:
        odds = self.rate / (1 - self.rate)
        return np.asarray(np.maximum(sizes - counts, 0) / (counts + 1) * odds)

    def _plain_log_mass(self, count: int, size: float) -> float:
        ways = math.lgamma(size + 1) - math.lgamma(count + 1) - math.lgamma(size - count + 1)
        return ways + count * math.log(self.rate) + (size - count) * math.log1p(-self.rate)

    def deviance(self, counts: Array, sizes: Array) -> FloatArray:
        # Either margin can be seen as the one drawn without replacement.
        by_value = binomial.deviance(counts, sizes, self.rate)
        return np.maximum(super().deviance(counts, sizes), by_value)


@dataclass(frozen=True)
class Table:
    """Row i stands for `cells[i]` cells that share a size and a count."""

    law: Law
    sizes: Array
    counts: IntArray
    cells: IntArray

    def statistic(self, score: CellScore) -> float:
        return float((self.cells * score(self.counts, self.sizes)).sum())

    @cached_property
    def one_by_one(self) -> tuple[Array, IntArray]:
        """Each cell's size and count, in ascending order of size and then count."""
        order = np.lexsort((self.counts, self.sizes))
        order = order.repeat(self.cells[order])
        return self.sizes[order], self.counts[order]


def tie_margin(statistic: float) -> float:
    """Sums this close to the statistic differ from it only by rounding."""
    return 1e-9 * max(abs(statistic), 1)
