"""Shrinks a batch of few distinct values to those values and their counts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column, Source
from evenly.core.errors import InputError
from evenly.counting.dense import count_dense
from evenly.counting.keys import count_keys, is_repetitive, joined
from evenly.counting.numbering import number_keys
from evenly.counting.repetitive import count_repetitive_text
from evenly.domains.columns import as_list, distinct, holds_times, numbers_of

if TYPE_CHECKING:
    import pyarrow as pa

MOST_SAMPLES = 2**63 - 1

_SHORT = 256
_PROBE = 4096


def counted_batches(
    source: Source, *, numeric: bool = False, may_be_empty: bool = False
) -> Iterator[Batch]:
    """The batches without their rows of count 0."""
    samples = 0
    for batch in source.batches(numeric=numeric):
        if batch.counts is None:
            samples += len(batch)
        else:
            samples += total(batch.counts)
            if not batch.counts.all():
                batch = select(batch, np.flatnonzero(batch.counts))
        if samples > MOST_SAMPLES:
            raise InputError(f"the counts of {source.reading.name} add up to 2^63 or more")
        if len(batch):
            yield batch
    if not samples and not may_be_empty:
        raise InputError(f"{words.printable(source.reading.name)} is empty: it holds no samples")


def total(counts: IntArray) -> int:
    """The exact sum of counts, which NumPy's own would wrap round."""
    if len(counts) * int(counts.max(initial=0)) <= MOST_SAMPLES:
        return int(counts.sum())
    return sum(counts.tolist())


def select(batch: Batch, rows: IntArray) -> Batch:
    columns = tuple(_take(column, rows) for column in batch.columns)
    counts = None if batch.counts is None else batch.counts[rows]
    place = batch.place  # The rows left out are not kept alive.
    return Batch(columns, counts, lambda row: place(int(rows[row])))


def condense(batch: Batch) -> Batch:
    """The same samples in fewer rows, if that is cheap. A row's place is its first in the batch."""
    if batch.counts is not None or len(batch) < _SHORT:
        return batch
    if len(batch.columns) > 1:
        return _condense_rows(batch)
    column = batch.columns[0]
    if isinstance(column, np.ndarray):
        if not (counted := _count_array(column)):
            return batch
        keys, counts = counted
        return Batch((keys,), counts, lambda row: batch.place(int((column == keys[row]).argmax())))
    if isinstance(column, list):
        found = _count_list(column)
    else:
        found = _count_categories(column) if hasattr(column, "dictionary") else _count_text(column)
    return Batch(found[:1], found[1], _first_place(batch, found[0])) if found else batch


def _count_array(column: Array) -> tuple[Array, IntArray] | None:
    if holds_times(column) and is_repetitive(ticks := column.view(np.uint64)):
        keys, counts, _ = joined(count_keys(ticks))
        return keys.astype(np.uint64).view(column.dtype), counts
    integers = _as_integers(column)
    dense = None if integers is None else count_dense(integers)
    return (dense.keys.astype(column.dtype, copy=False), dense.counts) if dense else None


def _as_integers(column: Array) -> Array | None:
    """Frames often hold small whole numbers as floats."""
    if column.dtype.kind in "iu":
        return column
    if column.dtype.kind != "f" or column.ndim > 1:
        return None
    with np.errstate(invalid="ignore"):
        if (column[:_SHORT].astype(np.int32) != column[:_SHORT]).any():
            return None
        integers = column.astype(np.int32)
    return integers if (integers == column).all() else None


def _condense_rows(batch: Batch) -> Batch:
    """Columns of numbers alone are quick to count as they are."""
    arrays = [column for column in batch.columns if isinstance(column, np.ndarray)]
    arrays = [array for array in arrays if not holds_times(array)]
    if len(arrays) == len(batch.columns) or any(array.ndim > 1 for array in arrays):
        return batch
    if not _repeats_often(*batch.columns):
        return batch
    numbers = np.zeros(len(batch), np.int64)
    for column in batch.columns:
        values, indices = distinct(column)
        numbers, examples = number_keys(numbers * len(values) + indices)
    firsts = np.full(len(examples), len(batch))
    np.minimum.at(firsts, numbers, np.arange(len(batch)))
    return replace(select(batch, firsts), counts=np.bincount(numbers))


def _first_place(batch: Batch, labels: Column) -> Callable[[int], str]:
    return lambda row: batch.place(as_list(batch.columns[0]).index(as_list(labels)[row]))


def _repeats_often(*columns: Column) -> bool:
    probe = list(zip(*(as_list(column[:_PROBE]) for column in columns), strict=True))
    return len(set(probe)) <= 0.9 * len(probe)


def _count_list(column: list[Hashable]) -> tuple[Column, IntArray] | None:
    if not _repeats_often(column):
        return None
    counter = Counter(column)
    return list(counter), np.fromiter(counter.values(), np.int64, len(counter))


def _count_categories(column: "pa.Array") -> tuple[Column, IntArray]:
    indices, counts, _ = joined(count_keys(np.from_dlpack(column.indices)))
    return _take(column.dictionary, indices), counts


def _count_text(column: "pa.Array") -> tuple[Column, IntArray] | None:
    if not _repeats_often(column):
        return None
    if counted := count_repetitive_text(column):
        return _take(column, counted.keys), counted.counts
    found = column.value_counts()
    return found.field("values"), numbers_of(found.field("counts"), np.int64)


def _take(column: Column, rows: IntArray) -> Column:
    if isinstance(column, list):
        return [column[row] for row in rows.tolist()]
    if isinstance(column, np.ndarray):
        return column.take(rows, axis=0)
    return column.take(arrow_numbers(rows))


def arrow_numbers(numbers: Array) -> "pa.Array":
    """pa.array would import pandas."""
    import pyarrow as pa

    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)
