"""Shrinks a batch of few distinct values to those values and their counts."""

from collections import Counter
from math import isqrt
from typing import Any

import numpy as np

from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.batch import Batch, Column
from evenly.core.columns import as_list, holds_times, value_at
from evenly.counting.dense import count_dense
from evenly.counting.dictionaries import dictionary_encoded
from evenly.counting.dispatch import count_few, count_keys, has_few_distinct, joined
from evenly.counting.joint import joint_counts
from evenly.counting.lookup import Listed
from evenly.counting.rows import plain, take

_SHORT = 256
_SHARE = 1 << 18
_TELLING_REPEATS = 48

_Merged = tuple[tuple[Column, ...], IntArray]


def merge_repeats(batch: Batch, gaps: bool = False) -> Batch:
    """The same samples in fewer rows, if that is cheap. A row's place is its first in the batch.

    With `gaps`, integers that never came may be listed too, with a count of 0.
    """
    if batch.counts is not None or len(batch) < _SHORT:
        return batch
    if len(batch.columns) > 1:
        merged = _merge_rows(batch.columns)
    elif isinstance(column := batch.columns[0], np.ndarray):
        merged = _merge_array(column, gaps)
    else:
        merged = _merge_list(column) if isinstance(column, list) else _merge_arrow(column)
    if not merged:
        return batch
    columns, counts = merged
    return Batch(columns, counts, lambda row: batch.place(_first_like(batch.columns, columns, row)))


def _first_like(columns: tuple[Column, ...], merged: tuple[Column, ...], row: int) -> int:
    matches = np.ones(len(columns[0]), bool)
    for column, values in zip(columns, merged, strict=True):
        if isinstance(column, np.ndarray):
            matches &= column == values[row]
        else:
            value = value_at(values, row)
            matches &= [cell == value for cell in as_list(column)]
    return int(matches.argmax())


def _merge_array(column: Array, gaps: bool) -> _Merged | None:
    if column.ndim > 1:
        return None
    integers = column if column.dtype.kind in "iu" else _as_integers(column)
    if integers is not None and (dense := count_dense(integers, gaps=gaps and integers is column)):
        keys = dense.keys if integers is column else dense.keys.astype(column.dtype)
        return (keys,), dense.counts
    bits = column.view(f"u{column.itemsize}")
    if not has_few_distinct(bits, 16 * isqrt(len(bits))):
        return None
    keys, counts, _ = count_few(bits)
    return (keys.view(column.dtype),), counts


def _as_integers(column: Array) -> Array | None:
    """Frames often hold small whole numbers as floats."""
    if column.dtype.kind != "f":
        return None
    with np.errstate(invalid="ignore"):
        if (column[:_SHORT].astype(np.int32) != column[:_SHORT]).any():
            return None
        integers = column.astype(np.int32)
    return integers if (integers == column).all() else None


def _merge_rows(columns: tuple[Column, ...]) -> _Merged | None:
    """Columns of numbers alone are quick to count as they are."""
    arrays = [each for each in columns if isinstance(each, np.ndarray) and not holds_times(each)]
    if len(arrays) == len(columns) or any(array.ndim > 1 for array in arrays):
        return None
    if not _repeats_often(*columns):
        return None
    lookups, counts = joint_counts(columns, None)
    return tuple(map(plain, lookups)), counts


def _merge_list(column: list[Any]) -> _Merged | None:
    if isinstance(column, Listed) and column.lookup.indices.min() >= 0:
        values, counts = _count_indices(column.lookup.values, column.lookup.indices)
        return (values,), counts
    if not _repeats_often(column):
        return None
    counter = Counter(column)
    return (list(counter),), np.fromiter(counter.values(), np.int64, len(counter))


def _merge_arrow(column: Any) -> _Merged | None:
    """Each thread counts a share, so a string may have several rows."""
    import pyarrow as pa

    def count(rows: slice) -> tuple[Column, IntArray]:
        encoded = dictionary_encoded(column[rows])
        return _count_indices(encoded.dictionary, np.from_dlpack(encoded.indices))

    if pa.types.is_dictionary(column.type):
        values, counts = count(slice(None))
        return (values,), counts
    if not _repeats_often(column):
        return None
    texts, seen = zip(*in_parallel(count, slices(len(column), _SHARE)), strict=True)
    return (pa.concat_arrays(texts),), np.concatenate(seen)


def _count_indices(values: Column, indices: Array) -> tuple[Column, IntArray]:
    seen, counts, _ = joined(count_keys(indices))
    if len(seen) < len(values):
        return take(values, seen), counts
    return values, histogram(seen, len(values), counts)  # Taking would load Arrow's kernels.


def _repeats_often(*columns: Column) -> bool:
    """Of 4 sqrt(n) rows, about 48 values repeat where the n rows hold each value six times."""
    probes = [as_list(column[: 4 * isqrt(len(column))]) for column in columns]
    counts = list(Counter(zip(*probes, strict=True) if len(probes) > 1 else probes[0]).values())
    singles = counts.count(1)
    return len(counts) - singles >= _TELLING_REPEATS or 2 * singles <= len(probes[0])
