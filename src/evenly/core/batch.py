"""Samples on their way in, before any domain is applied."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, Union

from evenly.core.arrays import Array, IntArray

if TYPE_CHECKING:
    import pyarrow as pa

Column: TypeAlias = Union[Array, "pa.Array", list[Hashable]]
"""One value a row. A missing one is refused, unless the user has made it the label None.

A NumPy array holds integers or floats, or, if 1-D, times in a unit from days to nanoseconds; a 2-D
one has one sample a row. An Arrow array holds text or bytes, perhaps as a dictionary. A list holds
any other hashable values. Text in plain decimal form ("7", "-3", but not "07" or "1e3") and the
integer that it spells are the same value, so a source may give either.
"""

Place: TypeAlias = Callable[[int], str]
"""Where a row came from, such as "line 12 of rolls.txt". It may be slow: only errors ask."""


def index_place(row: int) -> str:
    return f"index {row}"


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. With several columns, a row's cells together are one value."""

    columns: tuple[Column, ...]
    counts: IntArray | None = None
    """How often each row was seen, or None for once each. Rows may repeat, and a count may be 0."""
    place: Place = index_place
    dropped: int = 0
    """How many more samples the reader left out, for a missing value."""

    def __len__(self) -> int:
        return len(self.columns[0])


@dataclass(frozen=True)
class Reading:
    """What was read, for the report to echo."""

    name: str = "the sample"
    how: str = ""
    """Follows "1,000 values", as in "as little-endian u32" or "from column 'shard'"."""
    notes: tuple[str, ...] = field(default=())
    """What was skipped or assumed, a short clause each."""
    columns: tuple[Hashable, ...] = ()
    """The names of a table's columns that held the values."""
