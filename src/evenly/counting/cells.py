"""Counts the rows of several columns together, with no Python object for a row."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.counting.dispatch import count_keys, joined
from evenly.counting.labels import labels_in
from evenly.counting.lookup import Lookup
from evenly.counting.numbering import number_keys
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import plain, select, take
from evenly.counting.short_text import dictionary_encoded
from evenly.domains.columns import distinct

_NARROW_SPAN = 1 << 16


class Grouping(NamedTuple):
    """What splits a source's rows into parts. It is false if nothing does."""

    by: int = 0
    """How many of a batch's first columns make the key of a group."""
    apart: bool = False
    """Whether each column is a part by itself, whose key is its index."""
    drops_missing: bool = False
    """Whether such a column then loses its missing cells, while the others keep their rows."""

    def __bool__(self) -> bool:
        return bool(self.by or self.apart)


class Cells(NamedTuple):
    """Rows of values, each in a group."""

    groups: list[Hashable]
    """Canonical labels, each of which has a row."""
    numbers: Array
    """Each row's index into them."""
    rows: Batch


def cells_of(batch: Batch, grouping: Grouping) -> Iterator[Cells]:
    if grouping.apart:
        for index, column in enumerate(batch.columns):
            for rows in _without_lookup(Batch((column,), batch.counts)):
                yield Cells([index], np.zeros(len(rows), np.uint8), rows)
        return
    columns, counts = joint_counts(batch.columns, batch.counts)
    values = Batch(tuple(map(plain, columns[grouping.by :])), counts)
    yield Cells(*numbered_groups(columns[: grouping.by]), values)


def joint_counts(
    columns: Sequence[Column | Lookup], counts: IntArray | None
) -> tuple[list[Lookup], IntArray]:
    """The distinct rows, and how often each came. Two spellings of a label may stay apart."""
    lookups = list(map(as_lookup, columns))
    # Each index is raised by one, so that 0 stands for the missing cells.
    sizes = [len(lookup.values) + 1 for lookup in lookups]
    if (cells := math.prod(sizes)) < 2**63:
        keys: Array = lookups[0].indices.astype(np.int32 if cells < 2**31 else np.int64)
        for lookup, size in zip(lookups[1:], sizes[1:], strict=True):
            keys *= size
            keys += lookup.indices
        keys += sum(math.prod(sizes[at + 1 :]) for at in range(len(sizes)))
        keys, seen, _ = joined(count_keys(keys.view(f"u{keys.itemsize}"), counts))
        indices = [each - 1 for each in np.unravel_index(keys.astype(np.int64), sizes)]
    else:
        rows = np.stack([lookup.indices for lookup in lookups], axis=1, dtype=np.int64)
        keys, seen, _ = joined(count_keys(rows, counts))
        indices = list(keys.T)
    return [Lookup(each.values, at) for each, at in zip(lookups, indices, strict=True)], seen


def as_lookup(column: Any) -> Lookup:
    """With each value listed once."""
    if isinstance(column, Lookup):
        if not len(column.values):
            return column
        inner = as_lookup(column.values)
        return Lookup(inner.values, np.append(inner.indices, -1)[column.indices])
    if isinstance(column, list):
        return Lookup(*distinct(column))
    if not isinstance(column, np.ndarray):
        encoded = dictionary_encoded(column)
        return Lookup(encoded.dictionary, _signed(np.from_dlpack(encoded.indices)))
    if column.dtype.kind in "iu" and column.ndim == 1:
        low, high = int(column.min()), int(column.max())
        if low >= 0 and high < min(_NARROW_SPAN, 4 * len(column)):
            return Lookup(np.arange(high + 1), _signed(column))
    numbers, examples = number_keys(column.view(f"u{column.itemsize}"))
    return Lookup(take(column, examples), numbers)


def numbered_groups(columns: Sequence[Column | Lookup]) -> tuple[list[Hashable], IntArray]:
    """The labels that several columns make together, and each row's index into them."""
    lookups = list(map(as_lookup, columns))
    indices = np.stack([each.indices for each in lookups], axis=1, dtype=np.int64)
    numbers, examples = number_keys(indices if len(lookups) > 1 else indices[:, 0])
    return labels_in(tuple(plain(each[examples]) for each in lookups)), numbers


def _signed(indices: Array) -> Array:
    """NumPy would add uint64 to a signed integer as floats."""
    return indices.view(np.int64) if indices.dtype == np.uint64 else indices


def _without_lookup(batch: Batch) -> Iterator[Batch]:
    """Of one column: its values, and then the missing cells as one row."""
    [column] = batch.columns
    if isinstance(column, Lookup) and (missing := column.indices < 0).any():
        seen = missing.sum() if batch.counts is None else batch.counts[missing].sum()
        yield Batch(([None],), np.array([seen], np.int64))
        batch = select(batch, np.flatnonzero(~missing))
    if len(batch):
        yield merge_repeats(Batch((plain(batch.columns[0]),), batch.counts))
