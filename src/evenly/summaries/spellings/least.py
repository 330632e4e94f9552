"""The least few keys of an array, in an order that changing a label's spelling hardly disturbs."""

from typing import Any

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.counting.numbering import number_keys

_THINNING = 8
_LOWER_CASE = np.uint8(0x20)


def least_rows(keys: Array, most: int, limit: Any = None) -> tuple[IntArray, Array]:
    """A row for each of the least distinct keys, and its rank. Those past `limit` may be left out.

    Keys are unsigned numbers, or rows of bytes, which rank by their lower case first.
    """
    rows = None if limit is None else _up_to(keys, limit)
    if rows is not None:
        keys = keys[rows]
    some = np.arange(len(keys)) if len(keys) <= _THINNING * most else _candidates(keys, most)
    ranks, firsts = np.unique(_ranks(keys[some]), return_index=True)
    some = some[firsts[:most]]
    return some if rows is None else rows[some], ranks[:most]


def _candidates(keys: Array, most: int) -> IntArray:
    _, ranks = least_rows(keys[::_THINNING], most)
    if len(ranks) < most:
        return number_keys(np.ascontiguousarray(keys)).examples
    rows = _up_to(keys, ranks[-1])
    return rows if len(rows) <= 2 * _THINNING * most else rows[number_keys(keys[rows]).examples]


def _ranks(keys: Array) -> Array:
    return keys if keys.ndim == 1 else _as_strings(np.hstack([keys | _LOWER_CASE, keys]))


def _up_to(keys: Array, limit: Any) -> IntArray:
    if keys.ndim == 1:
        return np.flatnonzero(keys <= limit)
    # Most rows are settled by their first few bytes, which are compared as one number.
    size = 1 << min(keys.shape[1], 8).bit_length() - 1
    heads = np.ascontiguousarray(keys)[:, :size].view(f">u{size}")[:, 0]
    lower = int.from_bytes(bytes([_LOWER_CASE]) * size)
    rows: IntArray = np.flatnonzero(heads | lower <= int.from_bytes(limit[:size]))
    return rows.compress(
        _as_strings(keys.take(rows, axis=0) | _LOWER_CASE) <= limit[: keys.shape[1]]
    )


def _as_strings(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(f"S{rows.shape[1]}")[:, 0]
