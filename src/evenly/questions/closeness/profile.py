"""What one pass over two samples leaves for the test of closeness."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, FloatArray, IntArray, histogram
from evenly.summaries.ranks import RankCells

_SMALL = 128
_WORTH_A_TABLE, _STEP = 512, 1 << 16


class PooledCounts(NamedTuple):
    """`values[i]` values were seen `counts[i]` times in both samples together."""

    counts: IntArray
    values: IntArray
    places: IntArray
    """Of each row of the joint profile."""


@dataclass(frozen=True, eq=False)
class JointProfile:
    """`values[i]` values were seen `first[i]` times in one sample and `second[i]` in the other.

    Rows are distinct, in ascending order, and never (0, 0).
    """

    first: IntArray
    second: IntArray
    values: IntArray

    @classmethod
    def of_rows(cls, first: Array, second: Array, values: IntArray | None = None) -> Self:
        """From rows in any order, which may repeat. By default each is one value."""
        if values is None and len(first) > _WORTH_A_TABLE:
            steps = [slice(start, start + _STEP) for start in range(0, len(first), _STEP)]
            parts = in_parallel(lambda step: _tabulated(first[step], second[step]), steps)
            tables, large_first, large_second = zip(*parts, strict=True)
            table = sum(tables[1:], tables[0])
            rows = np.flatnonzero(table != 0)
            first = np.concatenate([*large_first, rows // _SMALL])
            second = np.concatenate([*large_second, rows % _SMALL])
            values = np.concatenate([np.ones(len(first) - len(rows), np.int64), table[rows]])
        order = np.lexsort((second, first))
        first, second = first[order].astype(np.int64), second[order].astype(np.int64)
        # Starting from (0, 0) leaves such rows out.
        changes = first | second
        changes[1:] = (first[1:] ^ first[:-1]) | (second[1:] ^ second[:-1])
        starts = changes.nonzero()[0]
        values = np.ones(len(order), np.int64) if values is None else values[order]
        return cls(first[starts], second[starts], np.add.reduceat(values, starts))

    def swapped(self) -> "JointProfile":
        order = np.lexsort((self.first, self.second))
        return JointProfile(self.second[order], self.first[order], self.values[order])

    @cached_property
    def samples(self) -> tuple[int, int]:
        return int(self.values @ self.first), int(self.values @ self.second)

    @cached_property
    def pooled(self) -> IntArray:
        return self.first + self.second

    @cached_property
    def shares(self) -> tuple[FloatArray, FloatArray]:
        return self.first / self.samples[0], self.second / self.samples[1]

    @cached_property
    def by_pooled_count(self) -> PooledCounts:
        counts, places = np.unique(self.pooled, return_inverse=True)
        return PooledCounts(counts, histogram(places, len(counts), self.values), places)

    @cached_property
    def distinct(self) -> int:
        return int(self.values.sum())


def _tabulated(first: Array, second: Array) -> tuple[IntArray, Array, Array]:
    """Nearly all values have small counts, which need a table and no sort. The rest are listed."""
    large = np.flatnonzero((first | second) >= _SMALL)
    cells = first * _SMALL + second
    cells[large] = 0
    return np.bincount(cells, minlength=_SMALL**2), first[large], second[large]


@dataclass(frozen=True)
class JointSurvey:
    """It is small, and holds no reference to the samples. Only `in_step` reads their order."""

    profile: JointProfile
    moved: tuple[tuple[Hashable, int, int], ...]
    """Labels with their two counts, in any order: up to MOVED_VALUES from each most moved row."""
    cells: RankCells | None = None
    """For values that have an order."""
    in_step: bool = False
    """Whether the samples agree place by place."""
