"""Counts a long column of text that holds few distinct strings, where it lies."""

from typing import TYPE_CHECKING

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array
from evenly.counting.dispatch import joined
from evenly.counting.key_counts import KeyCounts, as_unsigned
from evenly.domains.columns import bytes_of

if TYPE_CHECKING:
    import pyarrow as pa

_TABLE_SIZES = (1 << 13, 1 << 16, 1 << 19)


def count_repetitive_text(column: "pa.Array") -> KeyCounts | None:
    """The keys are rows that stand for their strings. One string may have several.

    None if the kernel is not worth loading, or if too many strings differ.
    """
    data, offsets = bytes_of(column)
    if len(data) < 8 or not worth_compiling(len(column)):
        return None
    from evenly.counting import kernels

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
