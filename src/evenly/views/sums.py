"""Many sums over one table, in a few calls of NumPy."""

import numpy as np

from evenly.core.arrays import Array, IntArray, running_totals


class Sums:
    """Sum `owners[i]` takes entry `entries[i]`. The owners ascend from 0, and none is skipped."""

    def __init__(self, owners: Array, entries: Array) -> None:
        self._entries, self._edges = entries, running_totals(np.bincount(owners))

    def __call__(self, table: IntArray) -> IntArray:
        # The totals may wrap round, which leaves their differences right.
        below = running_totals(table.take(self._entries)).take(self._edges)
        sums: IntArray = below[1:] - below[:-1]
        return sums
