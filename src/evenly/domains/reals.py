"""The real numbers between two ends: the support of a continuous law."""

import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.column_numbers import as_floats
from evenly.core.columns import first_row, single_column, value_at
from evenly.core.errors import InputError, OutsideDomainError
from evenly.domains.base import CodedDomain

_FORMATS = [*(f".{n}f" for n in range(4, 17)), *(f".{n}g" for n in range(6, 17))]


@dataclass(frozen=True)
class Reals(CodedDomain):
    """The finite floats from `low` to `high`. A value's code is its bits as a double."""

    low: float
    high: float
    numeric = takes_rounded = True

    @property
    def size(self) -> int:
        return 2**64

    def __str__(self) -> str:
        return f"[{self.low:.15g}, {self.high:.15g}]"

    def encode(self, batch: Batch) -> Array:
        if not len(batch):
            return np.empty(0, np.uint64)
        column = single_column(batch, self)
        given = as_floats(column)
        values: Array = np.add(given, 0.0, dtype=np.float64)  # -0.0 is 0.0.
        if not self._holds(np.array([values.min(), values.max()])).all():
            outside = ~(self._holds(values) | np.isin(values, self._rounded_ends(given)))
            if outside.any():
                row = first_row(outside)
                named = f"{words.label(cell := value_at(column, row))} at {batch.place(row)}"
                if isinstance(cell, str) and "," in cell:
                    raise OutsideDomainError(
                        f"{named} has a comma; write numbers with a decimal point and no separators"
                    )
                raise OutsideDomainError(f"{named} {self._fault(values[row])}")
        return values.view(np.uint64)

    def decode(self, code: int | Array) -> float:
        return float(np.uint64(code).view(np.float64))

    def _holds(self, values: Array) -> Array:
        return np.asarray(np.isfinite(values) & (values >= self.low) & (values <= self.high))

    def _rounded_ends(self, given: Array) -> list[float]:
        """A narrower float may round an end outward, and so may printing."""
        kind: Any = np.float16 if given.dtype == np.float16 else np.float32
        with np.errstate(over="ignore"):
            ends = [end for end in map(kind, (self.low, self.high)) if np.isfinite(end)]
        printed = [
            float(format(end, form))
            for end in (self.low, self.high, *map(float, ends))
            for form in _FORMATS
            if math.isfinite(end)
        ]
        # An end that is printed as 0 has lost all its digits.
        return [*map(float, ends), *(float(str(end)) for end in ends), *filter(None, printed)]

    def _fault(self, value: float) -> str:
        if math.isnan(value):
            return "is not a number"
        if math.isinf(value):
            return "is infinite, and a continuous law gives only finite values"
        return f"is outside the support, {self}"


@dataclass(frozen=True)
class Interval(Reals):
    """The real numbers from `low` to `high`, ends included, with the uniform law on them.

    >>> print(Interval(0, 1))
    [0, 1]
    """

    def __post_init__(self) -> None:
        for name, end in (("low", self.low), ("high", self.high)):
            if not isinstance(end, Real | Decimal) or end != end or abs(end) > 1e307:
                raise InputError(f"an interval's ends must be finite, not {words.label(end)}")
            object.__setattr__(self, name, float(end))
        if self.low >= self.high:
            raise InputError(f"an interval must ascend, and {self} does not")
