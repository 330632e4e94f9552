"""Cuts ordered values into cells at set ranks of the pooled samples.

The cuts are exact, so they are the same however the rows were split. In memory they take one sort.
A worker sends only stretches of its values, and further passes narrow those that may hold a cut.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.batch import Batch
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock, Summariser, Summary
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.summaries.positions import Line, Placed, are_continuous, common_type, of_array, placed

MOST_SLICES = 2**12
STRETCHES = 2**15
"""About as many as a worker sends in one pass."""


@dataclass(frozen=True, eq=False)
class RankCells:
    """Cells in rising order, none of them empty. The value at each cut has a cell to itself."""

    lows: Array
    highs: Array
    """The positions of the least and the greatest value in each cell."""
    counts: IntArray
    """A row for each sample. Missing values are in no cell."""
    label: Callable[[Any], Hashable]
    """The value at a position."""
    is_continuous: bool
    """Whether any value has a fraction, or a time of day."""


@lru_cache(8)
def cut_ranks(samples: int) -> IntArray:
    """From 1: the ends of equal slices, and of ever shorter ones towards each end."""
    slices = min(MOST_SLICES, 1 << (8 * math.isqrt(samples)).bit_length())
    steps, (whole, rest) = np.arange(1, slices + 1), divmod(samples, slices)
    tail = np.sqrt(2.0 ** np.arange(2 * (2 * whole + 1).bit_length())).astype(np.int64)
    ranks = [steps * whole + steps * rest // slices, tail, samples - tail, samples - tail + 1]
    return _distinct(np.sort(np.concatenate(ranks).clip(1, samples)))


def rank_cells(summarise: Summariser, domain: Domain | None = None) -> RankCells | None:
    """None unless all the values lie on one line. It serves any number of samples, even one."""
    brackets = None
    while True:
        summary = summarise(partial(_Ranks, domain, brackets))
        if not (stretches := summary.stretches()):
            return None
        brackets = stretches.brackets()
        if cells := stretches.cut_at(brackets):
            break
    [line] = summary.lines
    label = partial(_decoded, domain) if _is_range(domain) else line.label
    is_continuous = summary.is_continuous or isinstance(domain, Floats)
    return RankCells(cells.lows, cells.highs, cells.counts, label, is_continuous)


def split_cells(whole: RankCells, split: list[CountBlock], domain: Domain | None) -> RankCells:
    """The cells of one sample, divided as in these blocks. Only their second side is placed."""
    part = np.zeros(len(whole.highs), np.int64)
    for block in split:
        if len(seen := np.flatnonzero(block.counts[1])):
            own = replace(block, keys=block.keys[seen], counts=block.counts[1, seen])
            for (_, positions, rows), counts in _placed_in(domain, own):
                cells = whole.highs.searchsorted(positions.astype(whole.highs.dtype, copy=False))
                part += histogram(cells, len(part), counts[0, rows])
    return replace(whole, counts=np.stack([whole.counts[0] - part, part]))


def cells_of_sorted(pooled: Array, first: Array) -> RankCells:
    """The same from two sorted arrays of numbers: both samples together, and the first."""
    cuts = _distinct(pooled[cut_ranks(len(pooled)) - 1])
    ends, ours = (_ends(values, cuts) for values in (pooled, first))
    filled = np.diff(ends, prepend=0) > 0
    sizes, counts = (np.diff(each[filled], prepend=0) for each in (ends, ours))
    edges = of_array(pooled[np.stack([ends[filled] - sizes, ends[filled] - 1])]).positions
    counts = np.stack([counts, sizes - counts])
    return RankCells(edges[0], edges[1], counts, Line.NUMBERS.label, are_continuous(pooled))


def _ends(values: Array, cuts: Array) -> IntArray:
    """How many of the sorted values lie below the first cut, up to it, below the second..."""
    return np.column_stack([values.searchsorted(cuts), values.searchsorted(cuts, "right")]).ravel()


class _Brackets(NamedTuple):
    """The least and the greatest that each cut can be."""

    least: Array
    most: Array

    def hold(self, positions: Array) -> Array:
        opened = self.least.searchsorted(positions)
        held: Array = opened > self.most.searchsorted(positions, "right")
        return held


@dataclass(eq=False)
class _Stretches:
    """Each stands for some values from its low to its high. Those of two workers overlap."""

    lows: Array
    highs: Array
    counts: IntArray

    @classmethod
    def of_values(cls, positions: Array, counts: IntArray) -> Self:
        if not (seen := counts.any(axis=0)).all():  # A histogram has gaps.
            positions, counts = positions[seen], counts.compress(seen, axis=1)
        return cls(positions, positions, counts)

    @classmethod
    def joined(cls, parts: list[Self], dtype: np.dtype[Any]) -> Self:
        """In the order of their lows."""
        counts = _joined([part.counts for part in parts], axis=1)
        lows = highs = _joined([part.lows.astype(dtype, copy=False) for part in parts])
        if not all(part.are_single for part in parts):
            highs = _joined([part.highs.astype(dtype, copy=False) for part in parts])
        if (lows[1:] >= lows[:-1]).all():
            return cls(lows, highs, counts)
        order = _order(lows)
        rising = lows[order]
        return cls(rising, rising if highs is lows else highs[order], counts.take(order, axis=1))

    @property
    def are_single(self) -> bool:
        """Whether each is one value, as in memory. Then the highs need no work of their own."""
        return self.highs is self.lows

    def brackets(self) -> _Brackets:
        totals = self.counts.sum(axis=0, dtype=np.int64)
        ranks = cut_ranks(int(totals.cumsum(out=totals)[-1]))
        least = self.lows[totals.searchsorted(ranks)]
        if self.are_single:
            return _Brackets(least, least)
        order, weights = _order(self.highs), self.counts.sum(axis=0)
        return _Brackets(least, self.highs[order[weights[order].cumsum().searchsorted(ranks)]])

    def cut_at(self, brackets: _Brackets) -> Self | None:
        """None if a cut is not yet known, or falls within a stretch."""
        if (brackets.least != brackets.most).any():
            return None
        cuts = _distinct(brackets.least)
        ends = _ends(self.lows, cuts)
        if not self.are_single and (ends != _ends(np.sort(self.highs), cuts)).any():
            return None
        return self._grouped(ends)

    def thinned(self, brackets: _Brackets | None) -> Self:
        """From single values. Only those within a bracket need fine stretches."""
        weights, ends = self.counts.sum(axis=0, dtype=np.int64), np.empty(0, np.int64)
        if brackets:
            weights *= brackets.hold(self.lows)
            ends = _ends(self.lows, np.union1d(*brackets))
        totals = weights.cumsum()
        step = int(totals[-1]) // STRETCHES + 1
        crossing = np.flatnonzero(np.diff(totals // step, prepend=0))
        heavy = crossing[weights[crossing] >= step]
        return self._grouped(np.sort(np.concatenate([ends, heavy, crossing + 1])))

    def _grouped(self, ends: IntArray) -> Self:
        edges = _distinct(np.concatenate([[0], ends, [len(self.lows)]]))
        starts = edges[:-1]
        if self.are_single:
            highs = self.highs[edges[1:] - 1]
        else:
            highs = np.maximum.reduceat(self.highs, starts)
        counts = np.add.reduceat(self.counts, starts, axis=1, dtype=np.int64)
        return type(self)(self.lows[starts], highs, counts)


def _distinct(rising: Array) -> Array:
    distinct: Array = rising[np.append(True, rising[1:] != rising[:-1])]
    return distinct


def _joined(arrays: list[Array], axis: int = 0) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis)


def _order(positions: Array) -> IntArray:
    """NumPy sorts integers several times faster than times."""
    return np.argsort(positions.view(np.int64) if positions.dtype.kind in "Mm" else positions)


class _Ranks(Summary):
    def __init__(self, domain: Domain | None, brackets: _Brackets | None) -> None:
        self._domain, self._brackets = domain, brackets
        self._parts: list[_Stretches] = []
        self.lines: set[Line] = set()
        self.is_continuous = False

    def needs_singles(self, kind: object) -> bool:
        return True

    def add(self, block: CountBlock) -> None:
        if Line.NONE in self.lines:
            return
        for (line, positions, rows), counts in _placed_in(self._domain, block):
            self.lines.add(line)
            if not self._has_order:
                return
            self.is_continuous = self.is_continuous or are_continuous(positions)
            self._parts.append(_Stretches.of_values(positions, counts[:, rows]))

    def stretches(self) -> _Stretches | None:
        if not self._parts or not self._has_order:
            return None
        if self._brackets:
            return _Stretches.joined(self._parts, self._brackets.least.dtype)
        edges = [edge for part in self._parts for edge in (part.lows, part.highs)]
        return _Stretches.joined(self._parts, common_type(edges))

    def shrink(self) -> None:
        stretches = self.stretches()
        self._parts = [stretches.thinned(self._brackets)] if stretches else []
        self._brackets = None

    def merge(self, other: Self) -> None:
        self._parts += other._parts
        self.lines |= other.lines
        self.is_continuous |= other.is_continuous

    @property
    def _has_order(self) -> bool:
        return len(self.lines) == 1 and Line.NONE not in self.lines


def _placed_in(domain: Domain | None, block: CountBlock) -> Iterator[tuple[Placed, IntArray]]:
    """A stated domain has turned the values into codes, which need not keep their order."""
    counts = np.atleast_2d(block.counts)
    if not isinstance(domain, CodedDomain):
        yield from ((each, counts) for each in placed(block))
    elif _is_range(domain):
        codes = block.keys if _rises(domain) else np.uint64(domain.size - 1) - block.keys
        yield of_array(codes), counts
    elif isinstance(domain, Labels):
        labels: list[Hashable] = [domain.labels[code] for code in block.keys.tolist()]
        for rows in Coding(None).split(Batch((labels,), counts)):
            yield from _placed_in(None, CountBlock(**vars(rows)))
    else:
        yield Placed(Line.NONE, block.keys), counts


def _is_range(domain: Domain | None) -> bool:
    return isinstance(domain, Integers | Floats) and 1 < domain.size <= 2**64


def _rises(domain: Any) -> bool:
    return bool(domain.decode(0) < domain.decode(1))


def _decoded(domain: Any, position: Any) -> Hashable:
    label: Hashable = domain.decode(
        int(position) if _rises(domain) else domain.size - 1 - int(position)
    )
    return label
