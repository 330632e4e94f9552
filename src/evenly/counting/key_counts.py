"""What every way of counting returns."""

from typing import NamedTuple

from evenly.core.arrays import Array, IntArray


class KeyCounts(NamedTuple):
    """Distinct keys, in no set order, with how often each was seen.

    Keys are a 1-D array of integers, or a C-contiguous 2-D one with a key in each row.
    """

    keys: Array
    counts: IntArray
    singles: int = 0
    """How many more keys were seen once each, if the caller had no use for them."""


def as_unsigned(keys: Array) -> Array:
    """The same bits, read-only. Each other type that reached a kernel would be compiled anew."""
    view = keys.view(f"u{keys.itemsize}")
    view.flags.writeable = False
    return view


def as_span(keys: Array) -> slice | None:
    """The keys as a slice, if they are consecutive integers in order, as a histogram's are."""
    if keys.ndim == 1 and len(keys) and int(keys[-1]) - int(keys[0]) == len(keys) - 1:
        return slice(int(keys[0]), int(keys[-1]) + 1) if (keys[1:] > keys[:-1]).all() else None
    return None
