"""Counts the rows of several columns together, by indices into each column's values."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.columns import distinct
from evenly.counting.dictionaries import dictionary_encoded
from evenly.counting.dispatch import count_keys, joined
from evenly.counting.lookup import Listed, Lookup
from evenly.counting.numbering import number_keys
from evenly.counting.rows import take

_NARROW_SPAN = 1 << 16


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
    if isinstance(column, Listed) and column.lookup.indices.min() >= 0:
        column = column.lookup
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


def _signed(indices: Array) -> Array:
    """NumPy would add uint64 to a signed integer as floats."""
    return indices.view(np.int64) if indices.dtype == np.uint64 else indices
