"""Sets of values whose chances are known, and how many samples have fallen in each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray, histogram, running_totals
from evenly.core.batch import Batch

MOST_SINGLES = 4096
"""Up to this many values, each is a set of its own."""

_PARTS = 64
CellsOf = Callable[[Batch], Iterable[tuple[Array, IntArray | None]]]
"""The cells of a batch's rows with their counts, perhaps in several parts."""


class SetName(NamedTuple):
    text: str
    labels: tuple[Hashable, ...] = ()
    verb: str = "came up"


class Sets(ABC):
    chances: FloatArray
    """They may not be known before the first sample."""
    may_be_rarer = False
    """Whether the chances are only upper bounds."""
    warm_up = 0
    """The samples that it takes a steady source to fill the sets at a steady rate."""
    memory: Any = None
    """What a stored monitor must keep, beyond the counts: an array, or a tuple of labels."""

    @cached_property
    def limits(self) -> tuple[FloatArray, FloatArray]:
        """The least and the most chance that a correct source may give each set."""
        return np.zeros_like(self.chances) if self.may_be_rarer else self.chances, self.chances

    def add(self, batch: Batch) -> None:
        """Take encoded rows that the hypothesis has just been given."""
        return

    @abstractmethod
    def totals(self) -> IntArray:
        """The samples in each set, since any fixed time."""

    @abstractmethod
    def name(self, index: int) -> SetName: ...


class Slices(Sets):
    """Cells that lie in a row, and runs of them: halves, quarters and so on, by chance."""

    def __init__(
        self, chances: FloatArray, cells_of: CellsOf, name_of: Callable[[int, int], SetName]
    ) -> None:
        """`name_of` names a run of cells, from start to stop."""
        self._cells_of, self._name_of = cells_of, name_of
        self._counts = np.zeros(len(chances), np.int64)
        below = running_totals(chances)
        cuts = below.searchsorted(np.arange(_PARTS + 1) / _PARTS - 1e-9).clip(max=len(chances))
        runs = {
            (cuts[start], cuts[start + step])
            for step in 2 ** np.arange(_PARTS.bit_length() - 1)
            for start in range(0, _PARTS, step)
        }
        longer = sorted((a, b) for a, b in runs if 1 < b - a < len(chances) - 1)
        self._starts, self._stops = np.array(
            [*((a, a + 1) for a in range(len(chances))), *longer]
        ).T
        self.chances = np.append(chances, [chances[a:b].sum() for a, b in longer])

    def allow(self, alternatives: list[FloatArray]) -> None:
        """From now on, a correct source may give the cells any of these chances."""
        below = np.array([running_totals(cells) for cells in alternatives])
        chances = np.clip(below[:, self._stops] - below[:, self._starts], 0, 1)
        self.limits = chances.min(axis=0), chances.max(axis=0)

    def add(self, batch: Batch) -> None:
        for cells, counts in self._cells_of(batch):
            self._counts += histogram(cells, len(self._counts), counts)

    def totals(self) -> IntArray:
        below = running_totals(self._counts)
        totals: IntArray = below[self._stops] - below[self._starts]
        return totals

    def name(self, index: int) -> SetName:
        return self._name_of(int(self._starts[index]), int(self._stops[index]))


def even_slices(size: int, ranks_of: CellsOf, label_of: Callable[[int], Hashable]) -> Slices:
    """Of equally likely ranks, at most 2^64."""
    if size <= MOST_SINGLES:
        return Slices(np.full(size, 1 / size), ranks_of, lambda a, b: span(label_of, a, b - 1))
    width = -(-size // _PARTS)
    return Slices(
        np.array([min(width, size - start) / size for start in range(0, size, width)]),
        lambda batch: [(ranks // np.uint64(width), counts) for ranks, counts in ranks_of(batch)],
        lambda a, b: span(label_of, a * width, min(b * width, size) - 1),
    )


def weighted_slices(chances: FloatArray, label_of: Callable[[int], Hashable]) -> Slices:
    """For batches of positions. Among many values, only a heavy one keeps a cell to itself."""
    starts = np.arange(len(chances))
    if len(chances) > MOST_SINGLES:
        parts = (chances.cumsum() * (MOST_SINGLES // 4)).astype(np.int64)
        crossing = np.flatnonzero(np.diff(parts, prepend=0))
        starts = np.union1d(0, np.append(crossing, crossing[crossing < len(chances) - 1] + 1))
    edges = np.append(starts, len(chances))
    cells = np.arange(len(starts), dtype=np.int16).repeat(np.diff(edges))
    return Slices(
        np.add.reduceat(chances, starts),
        lambda batch: [(cells.take(np.asarray(batch.columns[0])), batch.counts)],
        lambda a, b: span(label_of, int(edges[a]), int(edges[b]) - 1),
    )


def span(label_of: Callable[[int], Hashable], first: int, last: int) -> SetName:
    low, high = label_of(first), label_of(last)
    if first == last:
        return SetName(words.label(low), (low,))
    return SetName(f"values from {words.label(low)} to {words.label(high)}", (low, high))
