"""What every way of counting returns."""

from typing import NamedTuple

from evenly.core.arrays import Array, IntArray


class Counted(NamedTuple):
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
