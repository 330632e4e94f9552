"""What every way of counting returns, and the forms that keys take on the way."""

from typing import Any, NamedTuple

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.profile import Profile


class KeyCounts(NamedTuple):
    """Distinct keys, in no set order, with how often each was seen.

    Keys are a 1-D array of integers, or a C-contiguous 2-D one with a key in each row.
    """

    keys: Array
    counts: IntArray
    singles: int = 0
    """How many more keys were seen once each, if the caller had no use for them."""

    @property
    def profile(self) -> Profile:
        profile = Profile.of_counts(self.counts)
        return profile + Profile((1,), (self.singles,)) if self.singles else profile


def as_unsigned(keys: Array) -> Array:
    """The same bits, read-only. Each other type that reached a kernel would be compiled anew."""
    view = keys.view(f"u{keys.itemsize}")
    view.flags.writeable = False
    return view


def narrowed(column: Any) -> Any:
    """Integers in 32 bits if they fit, which halves the memory that counting takes."""
    is_wide = isinstance(column, np.ndarray) and column.dtype in (np.int64, np.uint64)
    if is_wide and (unsigned := np.asarray(column).view(np.uint64)).max(initial=0) < 2**32:
        return unsigned.astype(np.uint32)
    return column


def as_span(keys: Array) -> slice | None:
    """The keys as a slice, if they are consecutive integers in order, as a histogram's are."""
    if keys.ndim == 1 and len(keys) and int(keys[-1]) - int(keys[0]) == len(keys) - 1:
        return slice(int(keys[0]), int(keys[-1]) + 1) if (keys[1:] > keys[:-1]).all() else None
    return None
