"""A column as indices into its values, which is also how missing cells travel."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.counting.kinds import rows_of


@dataclass(frozen=True)
class Lookup:
    """Only the grouped count takes one in place of a column. Other readers get its `tolist`."""

    values: Column
    """They may repeat, and some may be in no row."""
    indices: Array
    """-1 for a missing cell, whose label is None."""

    @classmethod
    def around(cls, present: Column, missing: Array) -> "Lookup":
        """From the cells that are there, and a mark for each row."""
        indices = np.cumsum(~missing) - 1
        indices[missing] = -1
        return cls(present, indices)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, rows: slice | Array) -> "Lookup":
        return Lookup(self.values, self.indices[rows])

    def tolist(self) -> "Listed":
        values = rows_of(self.values)
        objects = np.fromiter([*values, None], object, len(values) + 1)
        return Listed.of(objects.take(self.indices).tolist(), self)


class Listed(list[Hashable]):
    """A list that remembers the same column as a Lookup, so that each value is keyed once."""

    lookup: Lookup

    @classmethod
    def of(cls, rows: Iterable[Hashable], lookup: Lookup) -> "Listed":
        listed = cls(rows)
        listed.lookup = lookup
        return listed
