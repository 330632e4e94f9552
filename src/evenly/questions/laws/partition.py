"""A law rounded to one type of number, as cells with their chances."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.batch import Batch
from evenly.domains.base import CodedDomain
from evenly.domains.integers import Integers
from evenly.domains.reals import Reals
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.cells import Cells

_LEAST_CHANCE = 1e-18


@dataclass(frozen=True, eq=False)
class Partition(CodedDomain):
    """A value's code is its cell. Cell i holds the values above cut i - 1, up to and with cut i."""

    support: Reals | Integers
    cuts: Array
    chances: FloatArray
    points: Array
    """Whether each cell counts as one value, so that no interval ends inside it."""
    axis: type[Axis] = Axis

    @classmethod
    def between(cls, support: Reals | Integers, cuts: Array, tails: Array, points: Array) -> Self:
        return cls(support, cuts, chances_between(tails), points)

    @property
    def size(self) -> int:
        return len(self.chances)

    def __str__(self) -> str:
        return str(self.support)

    @property
    def blur(self) -> float:
        """How far an interval's chance may be from that of the cells which enclose it."""
        return 2 * float(self.chances[~self.points].max(initial=0))

    @cached_property
    def cells(self) -> Cells:
        edges, sizes = self.cuts.copy(), np.abs(self.cuts)
        # A cut that stands for 0 would be shown as 7e-46.
        edges[1:-1][sizes[1:-1] < 1e-9 * np.minimum(sizes[:-2], sizes[2:])] = 0
        return Cells(self.chances, self.axis(edges), coarse=~self.points)

    def encode(self, batch: Batch) -> Array:
        return self.positions(self.support.encode(batch)).view(np.uint64)

    def decode(self, code: int | Array) -> Any:
        return self.label(int(code))

    def positions(self, codes: Array) -> IntArray:
        """From the support's codes."""
        return self.cuts.searchsorted(values_of(self.support, codes))

    def label(self, position: int) -> Any:
        """About the greatest value of a cell."""
        if position >= len(self.cuts):
            return self.support.high if isinstance(self.support, Reals) else self.support.values[-1]
        return self.cuts.dtype.type(self.cells.axis.edge(max(position, 0) + 1)).item()

    def quantiles(self, shares: Array) -> Array:
        """The cuts that have about these shares of the law below them."""
        return self.cuts.take(self.chances.cumsum().searchsorted(shares), mode="clip")

    def thinned(self, most: int) -> "Partition":
        """At most this many cells, as nearly equal as the cuts allow."""
        reached = (self.chances.cumsum()[:-1] * most + 0.25).astype(np.int64).clip(max=most - 1)
        kept = np.flatnonzero(np.diff(reached, prepend=0))
        chances = np.add.reduceat(self.chances, np.r_[0, kept + 1])
        return Partition(self.support, self.cuts[kept], chances, np.zeros(len(chances), bool))

    def gather(self, counts: IntArray, cuts: Array) -> IntArray:
        """Its own counts, from those between finer cuts that include its own."""
        return np.add.reduceat(counts, np.r_[0, cuts.searchsorted(self.cuts) + 1])


def chances_between(tails: FloatArray) -> FloatArray:
    """Of the cells between cuts with these tails, each from the tail that keeps more digits."""
    below, above = np.r_[0, tails[0], 1], np.r_[1, tails[1], 0]
    chances = np.maximum(np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)), _LEAST_CHANCE)
    return np.asarray(chances / chances.sum())


def values_of(support: Reals | Integers, codes: Array) -> Array:
    codes = codes.astype(np.uint64, copy=False)
    if isinstance(support, Reals):
        return codes.view(np.float64)
    return np.asarray(codes + np.uint64(support.values[0] % 2**64)).view(np.int64)
