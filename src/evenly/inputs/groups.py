"""One pass over a source whose rows fall into parts, each of which is then a source by itself."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from evenly.compiled.policy import announce_input
from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram, running_totals
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.counting.cells import Cells, cells_of
from evenly.counting.coding import Coding
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import Kind
from evenly.counting.labels import label_column
from evenly.counting.numbering import number_keys
from evenly.counting.rows import samples_in
from evenly.counting.spill import SpillFile, Stored
from evenly.counting.store import DEFAULT_MEMORY
from evenly.counting.summary import KeyedRows
from evenly.domains.base import Domain
from evenly.inputs.source import BatchSource, RowOrder, Source

MOST_GROUPS = 10_000

_BATCH_ROWS = 1 << 18

Rows = Callable[[], Iterable[KeyedRows]]
"""Reads some rows, afresh at each call."""


def cells_in(source: Source, numeric: bool = False) -> Iterator[Cells]:
    """Counts of each group and value, by any route. A pair may come more than once."""
    if source.frame:
        from evenly.engines import grouping

        yield from grouping.cells_in(source.frame)
        return
    announce_input(source.rows)
    for batch in source.checked_batches(numeric=numeric):
        yield from cells_of(batch, source.grouping)


@contextmanager
def parts_of(source: Source, domain: Domain | None = None) -> Iterator["Parts"]:
    """Reads the source once. What does not fit in its memory waits on disk until the block ends."""
    with closing(SpillFile()) as file:
        parts = Parts(source, file)
        for cells in cells_in(source, Coding(domain).numeric):
            parts.add(cells)
        yield parts


class _Chunk(NamedTuple):
    """Rows in order of their groups' numbers."""

    kind: Kind
    bounds: IntArray
    keys: Stored
    counts: Stored | None


class Parts:
    """The rows of each group, or of each column."""

    def __init__(self, source: Source, file: SpillFile) -> None:
        self._source, self._file = source, file
        # The other half is for counting one part.
        self._memory = self._room = (source.spills_past or DEFAULT_MEMORY) // 2
        self._keyer = Keyer()
        self._numbers: dict[Hashable, int] = {}
        self._chunks: list[_Chunk] = []
        self.samples = 0

    def add(self, cells: Cells) -> None:
        known = self._numbers
        listed = [known.setdefault(label, len(known)) for label in cells.groups]
        if len(known) > MOST_GROUPS:
            raise InputError(
                f"{self._source.reading.name} has more than {MOST_GROUPS:,} groups, which is the "
                "limit; choose a coarser column for by= (--by). For users or keys, see unit="
            )
        self.samples += samples_in(cells.rows)
        numbers, counts = np.array(listed, np.min_scalar_type(MOST_GROUPS)), cells.rows.counts
        for kind, keys, rows in self._keyer.split(cells.rows.columns):
            chosen = slice(None) if rows is None else rows
            groups = numbers[cells.numbers[chosen]]
            order = groups.argsort(kind="stable")
            keys = keys.take(order, axis=0)
            kept_counts = None if counts is None else self._kept(counts[chosen][order])
            bounds = running_totals(np.bincount(groups))
            self._chunks.append(_Chunk(kind, bounds, self._kept(keys), kept_counts))

    @property
    def labels(self) -> list[Hashable]:
        return sorted(self._numbers, key=sort_key)

    @cached_property
    def totals(self) -> list[KeyedRows]:
        """The distinct values of all the parts together, which are then held in memory."""
        return _summed(rows for label in self._numbers for rows in self.rows_of(label))

    def rows_of(self, label: Hashable) -> Iterator[KeyedRows]:
        number = self._numbers[label]
        for kind, bounds, keys, counts in self._chunks:
            if number + 1 < len(bounds) and bounds[number] < bounds[number + 1]:
                span = bounds[number], bounds[number + 1]
                yield KeyedRows(self._keyer, kind, keys(*span), counts(*span) if counts else None)

    def part(self, label: Hashable, reading: Reading, read: Rows | None = None) -> Source:
        """`read` may stand in for its rows, which have lost their order."""
        part = _Part(read or partial(self.rows_of, label), reading, self._memory)
        part.rows = sum(len(rows.keys) for rows in self.rows_of(label)) if self._room >= 0 else 0
        return part

    def whole(self) -> Source:
        """All the parts together."""
        return _Part(lambda: self.totals, self._source.reading, self._memory)

    def _kept(self, array: Array) -> Stored:
        self._room -= array.nbytes
        if self._room < 0:
            return self._file.store(np.ascontiguousarray(array))
        return lambda start, stop: array[start:stop]


class _Part(BatchSource):
    """It can be read any number of times."""

    row_order = RowOrder.NONE

    def __init__(self, read: Rows, reading: Reading, memory: int) -> None:
        self._read, self.reading, self.memory = read, reading, memory

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        def place(_: int) -> str:
            return f"a row of {words.printable(self.reading.name)}"

        for kinds in _gathered(self._read()):
            # A column for each family of kinds keeps numbers in arrays.
            for together in _grouped(kinds, lambda rows: rows.kind.family):
                keys = {rows.kind: rows.keys for rows in together}
                yield Batch((label_column(together[0].keyer, keys),), _counts_of(together), place)


def _grouped(
    pieces: Iterable[KeyedRows], key: Callable[[KeyedRows], Hashable]
) -> Iterable[list[KeyedRows]]:
    groups = defaultdict(list)
    for rows in pieces:
        groups[rows.keyer, key(rows)].append(rows)
    return groups.values()


def _gathered(pieces: Iterable[KeyedRows]) -> Iterator[list[KeyedRows]]:
    """Enough rows for a batch at a time, in one piece of each kind."""
    waiting, size = [], 0
    for rows in pieces:
        waiting.append(rows)
        if (size := size + len(rows.keys)) >= _BATCH_ROWS:
            yield _by_kind(waiting)
            waiting, size = [], 0
    yield _by_kind(waiting)


def _by_kind(pieces: Iterable[KeyedRows]) -> list[KeyedRows]:
    return [
        replace(some[0], keys=np.concatenate([rows.keys for rows in some]), counts=_counts_of(some))
        for some in _grouped(pieces, lambda rows: rows.kind)
    ]


def _summed(pieces: Iterable[KeyedRows]) -> list[KeyedRows]:
    """Each key once."""
    found = []
    for rows in _by_kind(pieces):
        numbers, examples = number_keys(rows.keys)
        counts = histogram(numbers, len(examples), _weights(rows))
        found.append(replace(rows, keys=rows.keys[examples], counts=counts))
    return found


def _counts_of(pieces: list[KeyedRows]) -> IntArray | None:
    if all(rows.counts is None for rows in pieces):
        return None
    return np.concatenate(list(map(_weights, pieces)))


def _weights(rows: KeyedRows) -> IntArray:
    return np.ones(len(rows.keys), np.int64) if rows.counts is None else rows.counts
