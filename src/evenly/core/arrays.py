"""Names for the array types, and running totals."""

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
