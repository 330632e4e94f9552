"""Keyed rows: the table that an engine groups."""

import pickle
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evenly.core.arrays import Array, IntArray
from evenly.core.columns import arrow_numbers, distinct, numbers_of
from evenly.core.errors import InputError, OutsideDomainError
from evenly.counting.rows import take
from evenly.counting.text import Text
from evenly.engines.keys import Piece, Tag, tagged

ROUTE, KEY, GROUP = "route", "key", "part"
LEAST, MOST = "least", "most"
"""Where the key is a unit: its smallest and its largest value, which must be the same."""
DROPPED = (Tag.DROPPED_ROWS, Tag.DROPPED_UNITS)

# Counts are summed in halves, since an engine's 64-bit sum wraps round or stops the job.
_HALF = 32
_LOW_BITS = (1 << _HALF) - 1


@dataclass(frozen=True)
class RowFormat:
    """A key has a count in each of one or two samples, and rows are made for one of them."""

    sides: int = 1
    side: int = 0
    by_unit: bool = False
    by_group: bool = False

    @property
    def schema(self) -> pa.Schema:
        halves = [f"{half}{side}" for side in range(self.sides) for half in ("low", "high")]
        keys = [KEY, LEAST, MOST] if self.by_unit else [KEY]
        keys += [GROUP] if self.by_group else []
        numbers = dict.fromkeys([ROUTE, *halves], pa.int64())
        return pa.schema(numbers | dict.fromkeys(keys, pa.large_binary()))

    def table(self, routes: IntArray, counts: IntArray, *keys: pa.Array) -> pa.Table:
        halves = [np.zeros(len(counts), np.int64)] * (2 * self.sides)
        halves[2 * self.side : 2 * self.side + 2] = counts & _LOW_BITS, counts >> _HALF
        return pa.table([*map(arrow_numbers, [routes, *halves]), *keys], schema=self.schema)

    def joined(self, tables: Iterable[pa.Table]) -> pa.Table:
        return pa.concat_tables([*tables] or [self.schema.empty_table()])

    def guarded(self, tables: Iterable[pa.Table]) -> pa.Table:
        """The same, or an error as a row. Raised, it would be retried, logged, and wrapped."""
        try:
            return self.joined(tables)
        except InputError as error:
            message = np.frombuffer(str(error).encode(errors="replace"), np.uint8)
            tag = Tag.OUTSIDE if isinstance(error, OutsideDomainError) else Tag.FAULT
            return self._aside(tagged(tag, message[None]), 0)

    def dropped(self, tag: Tag, count: int) -> pa.Table:
        return self._aside(np.array([[tag]], np.uint8), count)

    def _aside(self, key: Array, count: int) -> pa.Table:
        keys = [to_arrow(key)] * self.schema.types.count(pa.large_binary())
        return self.table(np.zeros(1, np.int64), np.array([count], np.int64), *keys)


def narrowed(schema: pa.Schema) -> pa.Schema:
    """With 32-bit offsets for the keys."""
    wide = pa.large_binary()
    return pa.schema((f.name, pa.binary() if f.type == wide else f.type) for f in schema)


def to_arrow(keys: Array) -> pa.Array:
    lengths = np.full(len(keys), keys.shape[1])
    return Text.of_lengths(keys.ravel(), lengths).to_arrow(binary=True)


def in_order(pieces: Sequence[Piece]) -> pa.Array:
    """The keys of the pieces, each in the place of its row."""
    keys = pa.concat_arrays([to_arrow(some) for some, _ in pieces])
    if pieces[0][1] is None:
        return keys
    return keys.take(arrow_numbers(np.concatenate([rows for _, rows in pieces]).argsort()))


def pieces_of(column: pa.ChunkedArray) -> Iterator[tuple[Array, IntArray]]:
    """Raises the error that a row carries, if one does."""
    if not len(column):
        return
    for some, data in Text.of_arrow(column.combine_chunks()).by_length():
        rows = np.arange(len(data)) if some is None else some
        tags = np.flatnonzero(np.bincount(data[:, 0]))
        for tag in tags:
            chosen = slice(None) if len(tags) == 1 else data[:, 0] == tag
            if tag in (Tag.FAULT, Tag.OUTSIDE):
                error = OutsideDomainError if tag == Tag.OUTSIDE else InputError
                raise error(min(key[1:].tobytes() for key in data[chosen]).decode())
            yield data[chosen], rows[chosen]


def groups_of(block: pa.Table, some: IntArray) -> tuple[list[Hashable], Array]:
    """The groups of some rows, and each row's index into them."""
    names, numbers = distinct(take(block[GROUP].combine_chunks(), some))
    return list(map(pickle.loads, names)), numbers


def counted(block: pa.Table) -> Iterator[tuple[Array, IntArray, IntArray]]:
    """Pieces of keys, their counts with a row for each sample, and their rows in the block."""
    counts = counts_in(block)
    return ((keys, counts[:, rows], rows) for keys, rows in pieces_of(block[KEY]))


def counts_in(block: pa.Table) -> IntArray:
    names = [name for name in block.column_names if name.startswith(("low", "high"))]
    halves = np.array([numbers_of(block[name].combine_chunks(), np.int64) for name in names])
    low, high = halves[::2] & _LOW_BITS, halves[1::2] + (halves[::2] >> _HALF)
    if (high >> _HALF - 1).any():
        raise InputError("the counts of the sample add up to 2^63 or more")
    counts: IntArray = high << _HALF | low
    return counts
