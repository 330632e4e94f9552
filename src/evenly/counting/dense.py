"""Counts integers that lie close together, with a histogram."""

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array, IntArray, histogram
from evenly.counting import kernels
from evenly.counting.key_counts import KeyCounts, as_unsigned

_PROBE = 2048
_BYTES_A_CELL = 20
_STEP = 1 << 17
_EFFORT = 0.1
_CACHE_LINE = 64


def count_dense(
    keys: Array, weights: IntArray | None = None, gaps: bool = False
) -> KeyCounts | None:
    """The keys in ascending order with their counts, or None if they are too spread out.

    With `gaps`, all from the least to the greatest are listed, and the counts may be narrow.
    """
    if keys.ndim != 1 or not len(keys) or not (table := _dense_table(keys, weights)):
        return None
    low, counts = table
    is_seen = counts != 0
    if gaps:
        first, stop = int(is_seen.argmax()), len(counts) - int(is_seen[::-1].argmax())
        dtype = np.uint32 if 0 <= low <= 2**32 - stop else keys.dtype
        return KeyCounts(np.arange(low + first, low + stop, dtype=dtype), counts[first:stop])
    seen = is_seen.nonzero()[0]
    counts = counts[seen]
    distinct = seen.astype(keys.dtype, copy=False)
    distinct += keys.dtype.type(low)
    return KeyCounts(distinct, counts.astype(np.int64, copy=False))


def _dense_table(keys: Array, weights: IntArray | None) -> tuple[int, Array] | None:
    """A first key, and the counts from it on, in some integer type. Either end may have zeros."""
    probe = keys[:: len(keys) // _PROBE or 1]
    low, high = _ends(probe)
    if not is_narrow(keys, high - low + 1):
        return None
    if weights is None and len(probe) == len(keys):
        low = 0 if 0 <= low <= _PROBE else low  # A few empty cells cost less than a subtraction.
        return low, histogram(as_unsigned(keys - low) if low else keys, 0)
    compiled = weights is None and len(keys) < 2**32 and worth_compiling(len(keys), _EFFORT)
    # A range a little wider than the probe's nearly always holds, and saves two passes.
    margin, held = (high - low) // 8 + 8, np.iinfo(keys.dtype)
    low, high = max(low - margin, 0 if low >= 0 else held.min), min(high + margin, held.max)
    counts = _histogram(keys, weights, low, high - low + 1, compiled)
    if counts is None:
        low, high = _ends(keys)
        if is_narrow(keys, high - low + 1):
            counts = _histogram(keys, weights, low, high - low + 1, compiled)
    return None if counts is None else (low, counts)


def is_narrow(keys: Array, span: int) -> bool:
    """Whether a table with `span` cells is small beside the keys."""
    return span <= max(keys.nbytes // _BYTES_A_CELL, min(4 * len(keys), 1 << 16))


def _ends(keys: Array) -> tuple[int, int]:
    return int(keys.min()), int(keys.max())


def _histogram(
    keys: Array, weights: IntArray | None, low: int, span: int, compiled: bool
) -> Array | None:
    """None if a key lies outside the span."""

    def count(rows: slice) -> Array | None:
        if compiled:
            return _by_kernel(keys[rows], low, span)
        return _by_numpy(keys[rows], None if weights is None else weights[rows], low, span)

    total, *others = in_parallel(
        count, slices(len(keys), max((2 if compiled else 8) * span, 1 << 18))
    )
    for counts in others:
        if total is None or counts is None:
            return None
        total += counts
    return total


def _by_numpy(keys: Array, weights: IntArray | None, low: int, span: int) -> Array | None:
    counts = np.zeros(span, np.int64)
    # Steps keep the copy that NumPy indexes with small.
    for start in range(0, len(keys), _STEP):
        step = slice(start, start + _STEP)
        offsets = keys[step] - keys.dtype.type(low) if low else keys[step]
        offsets = offsets.view(f"u{keys.itemsize}")
        if int(offsets.max()) >= span:
            return None
        offsets = offsets.view(np.int64) if keys.itemsize == 8 else offsets.astype(np.intp)
        if weights is None and span <= _STEP // 8:
            counts += np.bincount(offsets, minlength=span)
        else:
            np.add.at(counts, offsets, 1 if weights is None else weights[step])
    return counts


def _by_kernel(keys: Array, low: int, span: int) -> Array | None:
    mask = 256**keys.itemsize - 1
    # The spare cells keep two threads from sharing a cache line.
    counts = np.zeros(span + _CACHE_LINE, np.uint32)[:span]
    lowest = np.zeros(span + _CACHE_LINE, np.uint8)[:span]
    if kernels.histogram(as_unsigned(keys), np.uint64(low & mask), np.uint64(mask), counts, lowest):
        counts += lowest
        return counts
    return None
