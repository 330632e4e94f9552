"""Names for the array types, and exact totals of counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]


def running_totals(counts: Array) -> Array:
    """What lies before each cut, from the first, which is 0, to the last."""
    totals = np.zeros(len(counts) + 1, counts.dtype)
    counts.cumsum(out=totals[1:])
    return totals


def histogram(cells: Array, size: int, counts: IntArray | None = None) -> IntArray:
    """The total count of each cell, from 0 to `size - 1`."""
    if cells.dtype == np.uint64:
        cells = cells.view(np.int64)
    if counts is None:
        return np.bincount(cells.astype(np.intp, copy=False).ravel(), minlength=size)
    table = np.zeros(size, np.int64)
    # bincount would pass the counts through floats.
    np.add.at(table, cells, counts)
    return table
