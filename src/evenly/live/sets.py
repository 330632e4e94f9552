"""Sets of values whose chances are known, and how many samples have fallen in each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray, histogram, running_totals
from evenly.core.batch import Batch
from evenly.counting.numbering import GOLDEN, hash_columns
from evenly.counting.summary import KeyedRows
from evenly.views.check import Check

MOST_SINGLES = 4096
"""Up to this many values, each is a set of its own."""

_PARTS = 64
_SOME_SAMPLES = 1009
_MOST_SLOTS = 2**14
_HASH_CLASH = 2.0**-40
"""Far above the chance that another value's 64-bit hash is among those remembered."""


class SetName(NamedTuple):
    text: str
    labels: tuple[Hashable, ...] = ()
    verb: str = "came up"


class Sets(ABC):
    chances: FloatArray
    """Known once `totals` has been called."""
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
        self,
        chances: FloatArray,
        counts: Callable[[], IntArray],
        name_of: Callable[[int, int], SetName],
    ) -> None:
        """`counts` gives each cell's so far. `name_of` names a run, from start to stop."""
        self._counts, self._name_of = counts, name_of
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

    def totals(self) -> IntArray:
        below = running_totals(self._counts())
        totals: IntArray = below[self._stops] - below[self._starts]
        return totals

    def name(self, index: int) -> SetName:
        return self._name_of(int(self._starts[index]), int(self._stops[index]))


class TalliedSlices(Slices):
    """For a range too long for its counts to be read often: they are kept again, by cell."""

    def __init__(
        self,
        chances: FloatArray,
        cells_of: Callable[[Batch], Iterable[tuple[Array, IntArray | None]]],
        name_of: Callable[[int, int], SetName],
    ) -> None:
        self._cells_of, self._tally = cells_of, np.zeros(len(chances), np.int64)
        super().__init__(chances, lambda: self._tally, name_of)

    def add(self, batch: Batch) -> None:
        for cells, counts in self._cells_of(batch):
            self._tally += histogram(cells, len(self._tally), counts)


def even_slices(
    size: int,
    ranks_of: Callable[[Batch], Iterable[tuple[Array, IntArray | None]]],
    label_of: Callable[[int], Hashable],
) -> Slices:
    """Of many equally likely ranks, at most 2^64."""
    width = -(-size // _PARTS)
    return TalliedSlices(
        np.array([min(width, size - start) / size for start in range(0, size, width)]),
        lambda batch: [(ranks // np.uint64(width), counts) for ranks, counts in ranks_of(batch)],
        lambda a, b: _span(label_of, a * width, min(b * width, size) - 1),
    )


def weighted_slices(
    chances: FloatArray, counts: Callable[[], IntArray], label_of: Callable[[int], Hashable]
) -> Slices:
    """Among many values, batches must hold positions, and a heavy one keeps a cell to itself."""
    if len(chances) <= MOST_SINGLES:
        return Slices(chances, counts, lambda a, b: _span(label_of, a, b - 1))
    parts = (chances.cumsum() * (MOST_SINGLES // 4)).astype(np.int64)
    crossing = np.flatnonzero(np.diff(parts, prepend=0))
    starts = np.union1d(0, np.append(crossing, crossing[crossing < len(chances) - 1] + 1))
    edges = np.append(starts, len(chances))
    cells = np.arange(len(starts), dtype=np.int16).repeat(np.diff(edges))
    return TalliedSlices(
        np.add.reduceat(chances, starts),
        lambda batch: [(cells.take(np.asarray(batch.columns[0])), batch.counts)],
        lambda a, b: _span(label_of, int(edges[a]), int(edges[b]) - 1),
    )


def _span(label_of: Callable[[int], Hashable], first: int, last: int) -> SetName:
    low, high = label_of(first), label_of(last)
    if first == last:
        return SetName(words.label(low), (low,))
    return SetName(f"values from {words.label(low)} to {words.label(high)}", (low, high))


class SeenLabels(Sets):
    """Each value of a bare size, whatever its label turns out to be."""

    def __init__(self, size: int, seen: Callable[[], dict[Hashable, int]]) -> None:
        self.chances, self._seen, self.memory = np.full(size, 1 / size), seen, ()

    def totals(self) -> IntArray:
        counts = dict.fromkeys(self.memory, 0) | self._seen()
        self.memory = tuple(counts)
        totals = np.zeros(len(self.chances), np.int64)
        totals[: len(counts)] = list(counts.values())
        return totals

    def name(self, index: int) -> SetName:
        if index >= len(self.memory):
            return SetName("one of the values")
        return _span(self.memory.__getitem__, index, index)


class Recent(Sets):
    """One set: some values of the batches before. It fills when a source loses any of its range."""

    may_be_rarer = True

    def __init__(self, size: int, split: Callable[[Batch], Iterable[KeyedRows]]) -> None:
        slots = min(1 << (size // 8).bit_length() - 1, _MOST_SLOTS)
        self.chances, self.warm_up = np.array([slots / size + _HASH_CLASH]), 8 * slots
        self.memory, self._split, self._hits = np.zeros(slots, np.uint64), split, 0

    def add(self, batch: Batch) -> None:
        shift, latest = np.uint64(65 - len(self.memory).bit_length()), []
        for rows in self._split(batch):
            hashes = _hashes(rows)
            slots = (hashes >> shift).view(np.int64)
            hits = self.memory.take(slots) == hashes
            self._hits += int(np.count_nonzero(hits) if rows.counts is None else rows.counts @ hits)
            latest.append((slots[-self.warm_up :], hashes[-self.warm_up :]))
        # Only now, so that the set never depends on the samples that are counted in it.
        for slots, hashes in latest:
            self.memory[slots] = hashes

    def totals(self) -> IntArray:
        return np.array([self._hits])

    def name(self, index: int) -> SetName:
        return SetName("values seen shortly before", verb="came up again")


def _hashes(rows: KeyedRows) -> Array:
    keys = rows.keys
    if keys.ndim == 2:
        data = np.ascontiguousarray(keys).view(np.uint8)
        padded = np.zeros((len(data), data.shape[1] // 8 + 1), np.uint64)
        padded.view(np.uint8)[:, : data.shape[1]] = data
        keys = hash_columns(list(padded.T), GOLDEN)
    hashes = keys.astype(np.uint64)
    hashes += np.uint64(hash(rows.kind) % 2**64)
    hashes *= np.uint64(GOLDEN)
    return hashes


class ViewCells(Sets):
    """The cells of views that count each sample once, up to a limit, the covered views first."""

    def __init__(
        self, checks: Callable[[int], Iterable[Check]], samples: Callable[[], int]
    ) -> None:
        """`checks` makes them from the tables so far and a number of samples."""
        self._make, self._samples = checks, samples
        self._chosen: list[int] | None = None

    def totals(self) -> IntArray:
        if self._chosen is None:
            # Among very few samples, pairs of them might be as many as they are.
            checks = list(self._make(_SOME_SAMPLES))
            once = [
                i for i, c in enumerate(checks) if type(c) is Check and c.trials == _SOME_SAMPLES
            ]
            self._chosen = sorted(once, key=lambda i: not checks[i].covers)
            self.chances = _joined((checks[i].chance_table for i in self._chosen), float)
        return _joined((check.observed for check in self._checks()), np.int64)

    def name(self, index: int) -> SetName:
        for check in self._checks():
            if index < check.cells:
                break
            index -= check.cells
        return SetName(*check.subject(*divmod(index, check.observed.shape[1])), check.verbs[0])

    def _checks(self) -> list[Check]:
        checks = list(self._make(self._samples()))
        return [checks[i] for i in self._chosen or ()]


def _joined(tables: Iterable[Array], dtype: type) -> Array:
    rows = [table.flat[:MOST_SINGLES] for table in tables]
    return np.concatenate([np.zeros(0, dtype), *rows], dtype=dtype)[:MOST_SINGLES]
