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
    # Ranks are slow to sort. If enough heads differ, those of the least will do.
    heads = np.sort(own := _heads(keys[some]))
    if len(steps := np.flatnonzero(heads[1:] != heads[:-1])) >= most:
        some = some[own <= heads[steps[most - 1]]]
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
    bound = np.frombuffer(limit[: keys.shape[1]], np.uint8)[None]
    rows: IntArray = np.flatnonzero(_heads(keys) <= _heads(bound))
    return rows.compress(
        _as_strings(keys.take(rows, axis=0) | _LOWER_CASE) <= limit[: keys.shape[1]]
    )


def _heads(keys: Array) -> Array:
    """The first few bytes as one number, which is quick to compare and settles most rows."""
    if keys.ndim == 1:
        return keys
    size = 1 << min(keys.shape[1], 8).bit_length() - 1
    heads: Array = np.ascontiguousarray(keys)[:, :size].view(f">u{size}")[:, 0]
    return heads | int.from_bytes(bytes([_LOWER_CASE]) * size)


def _as_strings(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(f"S{rows.shape[1]}")[:, 0]
