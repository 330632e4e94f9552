"""Draws without replacement from counted samples."""

import numpy as np

from evenly.core.arrays import IntArray


def random_share(counts: IntArray, size: int, rng: np.random.Generator) -> IntArray:
    """The counts of `size` of the samples. NumPy's own method stops at 10^9 of them."""
    # Each step treats all samples alike, so every subset of the final size is as likely.
    taken, pool = np.zeros_like(counts), counts
    while 0 < size < (available := int(pool.sum())):
        drawn = rng.binomial(pool, min(size / available, 1 - 2**-53))
        if (got := int(drawn.sum())) > size:
            pool = drawn
        else:
            taken, pool, size = taken + drawn, pool - drawn, size - got
    return taken + pool if size else taken
