"""Draws without replacement from counted samples."""

import numpy as np

from evenly.core.arrays import IntArray, histogram

_FEW, _VAST = 10_000, 10**12


def random_share(counts: IntArray, size: int, rng: np.random.Generator) -> IntArray:
    """The counts of `size` of the samples. NumPy's own method stops at 10^9 of them."""
    # Each step treats all samples alike, so every subset of the final size is as likely.
    taken, pool = np.zeros_like(counts), counts
    while 0 < size < (available := int(pool.sum())):
        # Older NumPy takes a chance below 1e-16 for 0, and so would never draw the last few.
        if available > _VAST and available - size <= _FEW:
            return taken + pool - _one_by_one(pool, available - size, rng)
        if available > _VAST and size <= _FEW:
            return taken + _one_by_one(pool, size, rng)
        drawn = rng.binomial(pool, size / available)
        if (got := int(drawn.sum())) > size:
            pool = drawn
        else:
            taken, pool, size = taken + drawn, pool - drawn, size - got
    return taken + pool if size else taken


def _one_by_one(counts: IntArray, size: int, rng: np.random.Generator) -> IntArray:
    ends = counts.cumsum()
    picks = rng.choice(int(ends[-1]), size, replace=False)
    return histogram(ends.searchsorted(picks, "right"), len(counts))
