"""One pass over a source whose rows fall into parts, each of which is then a source by itself."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evenly.compiled.policy import announce_input
from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram, running_totals
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.counting.cells import Cells, cells_of
from evenly.counting.kinds import Family, Keyer, Kind
from evenly.counting.labels import label_column
from evenly.counting.numbering import number_keys
from evenly.counting.rows import samples_in
from evenly.counting.spill import SpillFile, Stored
from evenly.counting.store import DEFAULT_MEMORY
from evenly.counting.summary import KeyedRows
from evenly.inputs.row_order import RowOrder
from evenly.inputs.source import BatchSource, Source

MOST_GROUPS = 10_000

_FEW_ROWS = 64
_BATCH_ROWS = 1 << 18


class Piece(NamedTuple):
    kind: Kind
    keys: Array
    counts: IntArray | None
    """None if each key came once."""

    @property
    def weights(self) -> IntArray:
        return np.ones(len(self.keys), np.int64) if self.counts is None else self.counts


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
def parts_of(source: Source, numeric: bool = False) -> Iterator["Parts"]:
    """Reads the source once. What does not fit in its memory waits on disk until the block ends."""
    with closing(SpillFile()) as file:
        parts = Parts(source, file)
        for cells in cells_in(source, numeric):
            parts.add(cells)
        yield parts


class _Chunk(NamedTuple):
    """Rows in order of their groups' numbers."""

    kind: Kind
    bounds: IntArray
    keys: Stored
    counts: Stored | None


class Parts:
    def __init__(self, source: Source, file: SpillFile) -> None:
        self._source, self._file = source, file
        # The other half is for counting one part.
        self.memory = self._room = (source.spills_past or DEFAULT_MEMORY) // 2
        self._keyer = Keyer()
        self._numbers: dict[Hashable, int] = {}
        self._chunks: list[_Chunk] = []
        self.samples = 0

    @property
    def labels(self) -> list[Hashable]:
        return sorted(self._numbers, key=sort_key)

    @property
    def distinct(self) -> int:
        """The values of all the parts together, which this holds in memory."""
        return sum(len(keys) for _, keys, _ in self._totals)

    @cached_property
    def _totals(self) -> list[Piece]:
        return _summed(piece for label in self._numbers for piece in self._pieces(label))

    def part(self, label: Hashable, reading: Reading) -> Source:
        """It can be read any number of times. Its rows have lost their order."""
        return _Part(self, label, reading, is_rest=False)

    def rest(self, label: Hashable, reading: Reading) -> Source:
        """All the other parts together. Their distinct values are held in memory."""
        return _Part(self, label, reading, is_rest=True)

    def rows_in_memory(self, label: Hashable) -> int:
        return sum(len(keys) for _, keys, _ in self._pieces(label)) if self._room >= 0 else 0

    def present(self, label: Hashable) -> Iterator[KeyedRows]:
        """A part's rows, but for its missing values."""
        for piece in self._pieces(label):
            kind, keys, counts = piece
            if kind.family is Family.OBJECT:
                there = np.array([found is not None for found in self._keyer.labels(kind, keys)])
                keys, counts = keys[there], piece.weights[there]
            if len(keys):
                yield KeyedRows(self._keyer, kind, keys, counts)

    def add(self, cells: Cells) -> None:
        known = self._numbers
        numbers = [known.setdefault(label, len(known)) for label in cells.groups]
        if len(known) > MOST_GROUPS:
            raise InputError(
                f"{self._source.reading.name} has more than {MOST_GROUPS:,} groups, which is the "
                "limit; choose a coarser column for by= (--by). For users or keys, see unit="
            )
        self.samples += samples_in(cells.rows)
        for kind, keys, rows in self._keyer.split(cells.rows.columns):
            chosen = slice(None) if rows is None else rows
            counts = None if cells.rows.counts is None else cells.rows.counts[chosen]
            if len(numbers) == 1:
                bounds = np.append(np.zeros(numbers[0] + 1, np.int64), len(keys))
            else:
                own = np.array(numbers, np.min_scalar_type(MOST_GROUPS))[cells.numbers[chosen]]
                order = own.argsort(kind="stable")
                keys, counts = keys.take(order, axis=0), None if counts is None else counts[order]
                bounds = running_totals(np.bincount(own))
            kept_counts = None if counts is None else self._kept(counts)
            self._chunks.append(_Chunk(kind, bounds, self._kept(keys), kept_counts))

    def batches(self, label: Hashable, is_rest: bool, name: str) -> Iterator[Batch]:
        pieces = self._without(label) if is_rest else self._pieces(label)
        if self._source.grouping.drops_missing:
            pieces = (Piece(rows.kind, rows.keys, rows.counts) for rows in self.present(label))
        for some in _gathered(pieces):
            # A batch of each kind keeps numbers in arrays, but a few rows are quicker as one.
            is_short = sum(len(keys) for _, keys, _ in some) <= _FEW_ROWS
            for together in [some] if is_short else [[piece] for piece in some]:
                column = label_column(self._keyer, {kind: keys for kind, keys, _ in together})
                counts = _counts_of(together)
                yield Batch((column,), counts, lambda _: f"a row of {words.printable(name)}")

    def _kept(self, array: Array) -> Stored:
        self._room -= array.nbytes
        if self._room < 0:
            return self._file.store(np.ascontiguousarray(array))
        return lambda start, stop: array[start:stop]

    def _pieces(self, label: Hashable) -> Iterator[Piece]:
        number = self._numbers[label]
        for kind, bounds, keys, counts in self._chunks:
            if number + 1 < len(bounds) and bounds[number] < bounds[number + 1]:
                start, stop = bounds[number], bounds[number + 1]
                yield Piece(kind, keys(start, stop), counts(start, stop) if counts else None)

    def _without(self, label: Hashable) -> Iterator[Piece]:
        own = [piece._replace(counts=-piece.weights) for piece in self._pieces(label)]
        return iter(_summed([*self._totals, *own]))


class _Part(BatchSource):
    row_order = RowOrder.NONE

    def __init__(self, parts: Parts, label: Hashable, reading: Reading, is_rest: bool) -> None:
        self._parts, self._label, self._is_rest = parts, label, is_rest
        self.reading, self.memory = reading, parts.memory
        self.rows = 0 if is_rest else parts.rows_in_memory(label)

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        return self._parts.batches(self._label, self._is_rest, self.reading.name)


def _gathered(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Enough rows for a batch at a time, in one piece of each kind."""
    waiting, rows = [], 0
    for piece in pieces:
        waiting.append(piece)
        if (rows := rows + len(piece.keys)) >= _BATCH_ROWS:
            yield _by_kind(waiting)
            waiting, rows = [], 0
    if waiting:
        yield _by_kind(waiting)


def _by_kind(pieces: Iterable[Piece]) -> list[Piece]:
    kinds: dict[Kind, list[Piece]] = defaultdict(list)
    for piece in pieces:
        kinds[piece.kind].append(piece)
    return [
        Piece(kind, np.concatenate([keys for _, keys, _ in some]), _counts_of(some))
        if len(some) > 1
        else some[0]
        for kind, some in kinds.items()
    ]


def _summed(pieces: Iterable[Piece]) -> list[Piece]:
    """Each key once, unless its counts cancel."""
    found: list[Piece] = []
    for piece in _by_kind(pieces):
        numbers, examples = number_keys(piece.keys)
        counts = histogram(numbers, len(examples), piece.weights)
        if counts.any():
            found.append(Piece(piece.kind, piece.keys[examples[counts != 0]], counts[counts != 0]))
    return found


def _counts_of(pieces: list[Piece]) -> IntArray | None:
    if len(pieces) == 1:
        return pieces[0].counts
    return np.concatenate([piece.weights for piece in pieces])
