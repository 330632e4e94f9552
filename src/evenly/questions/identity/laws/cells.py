"""A law rounded to one type of number, as cells with their chances."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.domains.integers import Integers
from evenly.domains.reals import Reals

_LEAST_CHANCE = 1e-18


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i holds the values above cut i - 1, up to and with cut i."""

    domain: Reals | Integers
    cuts: Array
    chances: FloatArray
    coarsest: float
    """The greatest chance of a cell in which an interval can end."""

    @classmethod
    def between(cls, domain: Reals | Integers, cuts: Array, tails: Array, points: Array) -> Self:
        """`points` marks the cells that hold one value."""
        below, above = np.r_[0, tails[0], 1], np.r_[1, tails[1], 0]
        chances = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))
        chances = np.maximum(chances, _LEAST_CHANCE)
        return cls(domain, cuts, chances / chances.sum(), float(chances[~points].max(initial=0)))

    @cached_property
    def cumulative(self) -> FloatArray:
        return self.chances.cumsum()

    def positions(self, codes: Array) -> IntArray:
        return self.cuts.searchsorted(values_of(self.domain, codes))

    def label(self, position: int) -> Hashable:
        if not len(self.cuts):
            return "any value"
        if position == len(self.cuts):
            return f"above {self._shown(position - 1)}"
        start = f"{self._shown(position - 1)} to" if position else "up to"
        return f"{start} {self._shown(position)}"

    def _shown(self, index: int) -> Any:
        """With enough digits to tell it from its neighbours."""
        near = self.cuts[max(index - 1, 0) : index + 2].tolist()
        if self.cuts.dtype.kind == "i":
            return self.cuts[index]
        digits = next(d for d in range(4, 18) if len({f"{n:.{d}g}" for n in near}) == len(near))
        return f"{self.cuts[index]:.{digits}g}"


def values_of(domain: Reals | Integers, codes: Array) -> Array:
    codes = codes.astype(np.uint64, copy=False)
    if isinstance(domain, Reals):
        return codes.view(np.float64)
    return np.asarray(codes + np.uint64(domain.values[0] % 2**64)).view(np.int64)
