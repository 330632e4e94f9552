"""Many sums over one table, in a few calls of NumPy."""

from collections.abc import Callable

import numpy as np

from evenly.core.arrays import Array, IntArray, running_totals

Sums = Callable[[IntArray], IntArray]
_MASK_BITS = 62


def listed_sums(owners: Array, entries: Array) -> Sums:
    """Sum `owners[i]` takes entry `entries[i]`. The owners ascend from 0, and none is skipped."""
    edges = running_totals(np.bincount(owners))

    def sums(table: IntArray) -> IntArray:
        # The totals may wrap round, which leaves their differences right.
        below = running_totals(table.take(entries)).take(edges)
        return np.asarray(below[1:] - below[:-1])

    return sums


def quicker(slow: Sums, size: int) -> Sums:
    """The same sums of a table of this size, each from its entries or from the ends of its runs."""
    # With entries of 1, 2, 4... in a few places at a time, a sum is a mask of those that it takes.
    masks, powers = [], 1 << np.arange(_MASK_BITS)
    for first in range(0, size + 1, _MASK_BITS):
        table = np.zeros(size + _MASK_BITS, np.int64)
        table[first : first + _MASK_BITS] = powers
        masks.append(slow(table[:size]))
    takes = np.stack(masks, axis=1)
    took_last = takes << 1 & powers.sum()
    took_last[:, 1:] |= takes[:, :-1] >> _MASK_BITS - 1
    stops, starts = took_last & ~takes, takes & ~took_last
    by_runs = np.bitwise_count(starts | stops).sum(1) < np.bitwise_count(takes).sum(1)
    terms = np.stack([stops, starts, takes], axis=1)
    terms[by_runs, 2], terms[~by_runs, :2] = 0, 0
    owner, kind, word = terms.nonzero()
    mask, bit = np.nonzero(terms[owner, kind, word, None] & powers != 0)
    of_terms = listed_sums(owner[mask], (kind * (size + 1) + word * _MASK_BITS)[mask] + bit)

    def sums(table: IntArray) -> IntArray:
        below = running_totals(table)
        return of_terms(np.concatenate([below, -below, table]))

    return sums
