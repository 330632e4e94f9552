"""Shrinks a batch of few distinct values to those values and their counts."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.counting import kernels
from evenly.counting.dense import count_dense
from evenly.counting.dispatch import count_few, count_keys, has_few_distinct, joined
from evenly.counting.key_counts import KeyCounts, as_span, as_unsigned
from evenly.counting.lookup import Listed
from evenly.counting.numbering import number_keys
from evenly.counting.rows import select, take
from evenly.domains.columns import as_list, bytes_of, distinct, holds_times, numbers_of

if TYPE_CHECKING:
    import pyarrow as pa


_SHORT = 256
_PROBE = 4096
_SHARE = 1 << 18
_TABLE_SIZES = (1 << 13, 1 << 16, 1 << 19)


def merge_repeats(batch: Batch, gaps: bool = False) -> Batch:
    """The same samples in fewer rows, if that is cheap. A row's place is its first in the batch."""
    if batch.counts is not None or len(batch) < _SHORT:
        return batch
    if len(batch.columns) > 1:
        return _merge_rows(batch)
    column = batch.columns[0]
    if isinstance(column, np.ndarray):
        if not (counted := _count_array(column, gaps)):
            return batch
        keys, counts = counted
        return Batch((keys,), counts, lambda row: batch.place(int((column == keys[row]).argmax())))
    found = _count_list(column) if isinstance(column, list) else _count_arrow(column)
    return Batch(found[:1], found[1], _first_place(batch, found[0])) if found else batch


def _count_array(column: Array, gaps: bool) -> tuple[Array, IntArray] | None:
    if holds_times(column) and has_few_distinct(ticks := column.view(np.uint64), share=0.75):
        keys, counts, _ = count_few(ticks)
        return keys.astype(np.uint64).view(column.dtype), counts
    if column.dtype.kind in "iu":
        dense = count_dense(column, gaps=gaps)
        return dense[:2] if dense else None
    integers = _as_integers(column)
    dense = None if integers is None else count_dense(integers)
    return (dense.keys.astype(column.dtype, copy=False), dense.counts) if dense else None


def _as_integers(column: Array) -> Array | None:
    """Frames often hold small whole numbers as floats."""
    if column.dtype.kind != "f" or column.ndim > 1:
        return None
    with np.errstate(invalid="ignore"):
        if (column[:_SHORT].astype(np.int32) != column[:_SHORT]).any():
            return None
        integers = column.astype(np.int32)
    return integers if (integers == column).all() else None


def _merge_rows(batch: Batch) -> Batch:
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
    if isinstance(column, Listed) and column.lookup.indices.min() >= 0:
        indices, counts, _ = joined(count_keys(column.lookup.indices))
        return take(column.lookup.values, indices), counts
    if not _repeats_often(column):
        return None
    counter = Counter(column)
    return list(counter), np.fromiter(counter.values(), np.int64, len(counter))


def _count_arrow(column: "pa.Array") -> tuple[Column, IntArray] | None:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        indices, counts, _ = joined(count_keys(np.from_dlpack(column.indices)))
        # Taking would load Arrow's kernels.
        is_whole = as_span(indices) == slice(0, len(column.dictionary))
        return column.dictionary if is_whole else take(column.dictionary, indices), counts
    if not _repeats_often(column):
        return None
    if counted := _count_text_by_kernel(column):
        return take(column, counted.keys), counted.counts
    shares = in_parallel(lambda rows: column[rows].value_counts(), slices(len(column), _SHARE))
    found = pa.concat_arrays(shares)
    return found.field("values"), numbers_of(found.field("counts"), np.int64)


def _count_text_by_kernel(column: "pa.Array") -> KeyCounts | None:
    """The keys are rows that stand for their strings. One string may have several.

    None if the kernel is not worth loading, or if too many strings differ.
    """
    data, offsets = bytes_of(column)
    if len(data) < 8 or not worth_compiling(len(column)):
        return None
    words = as_unsigned(np.ndarray(len(data) - 7, "<u8", data, strides=(1,)))
    # The kernel reads the 8 bytes before a string's end, so the first few count once each.
    early = int(offsets[1:].searchsorted(offsets.dtype.type(8)))

    def count(share: slice) -> KeyCounts | None:
        start, stop = early + share.start, early + share.stop
        for size in _TABLE_SIZES:
            rows, counts = np.empty((2, size // 4), np.int64)
            bounds: Array = as_unsigned(offsets[start : stop + 1])
            if (found := kernels.count_text(words, bounds, size, rows, counts)) >= 0:
                return KeyCounts(rows[:found] + start, counts[:found])
        return None

    shares = in_parallel(count, slices(len(column) - early))
    if not all(shares):
        return None
    return joined([KeyCounts(np.arange(early), np.ones(early, np.int64)), *filter(None, shares)])
