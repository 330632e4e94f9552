"""How many digits a sample's values have. Text, counts and lists do not keep a float's type."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch

ENOUGH_TO_TELL = 10
"""Fewer distinct values may all be short by chance."""
MOST_DECIMALS = 10
MOST_DIGITS = 11
_DIGITS_OF_A_SINGLE = 9
_SPARE_IN_A_SINGLE = 6
_PROBE = 32


@dataclass(frozen=True)
class Precision:
    """What is true of every value so far."""

    bits: int = 0
    """Of the widest array of floats. Any other column counts as 64."""
    singles: bool = True
    """Whether each is exactly a float32."""
    halves: bool = True
    """The same for float16."""
    decimals: int = 0
    """The most that any has, up to one more than is looked for."""
    digits: int = 1
    """The same for significant digits."""

    def with_bits(self, bits: int) -> Self:
        return replace(self, bits=max(self.bits, bits))

    def with_values(self, values: Array) -> Self:
        decimals = _fewest(_is_rounded, values, self.decimals, MOST_DECIMALS)
        digits = _fewest(_is_short, values, self.digits, MOST_DIGITS)
        singles = self.singles and _all(partial(_is_of_type, np.float32), values)
        halves = self.halves and singles and _all(partial(_is_of_type, np.float16), values)
        return replace(self, singles=singles, halves=halves, decimals=decimals, digits=digits)

    def __or__(self, other: Self) -> Self:
        return type(self)(
            max(self.bits, other.bits),
            self.singles and other.singles,
            self.halves and other.halves,
            max(self.decimals, other.decimals),
            max(self.digits, other.digits),
        )

    @property
    def short(self) -> bool:
        """Whether each has no more digits than it takes to print a float32."""
        return self.digits <= _DIGITS_OF_A_SINGLE

    @property
    def is_rounded(self) -> bool:
        return self.decimals <= MOST_DECIMALS or self.digits <= MOST_DIGITS


def exponents(values: Array) -> Array:
    """The power of ten of each first digit. The least values get one that is safe to scale by."""
    return np.asarray(np.floor(np.log10(np.maximum(np.abs(values), 1e-290))))


def bits_of(batch: Batch) -> int:
    column = batch.columns[0]
    return (
        8 * column.itemsize if isinstance(column, np.ndarray) and column.dtype.kind == "f" else 64
    )


def _fewest(holds: Callable[[int, Array], Array], values: Array, least: int, most: int) -> int:
    """One more than the most, if that is not enough."""
    return next((n for n in range(least, most + 1) if _all(partial(holds, n), values)), most + 1)


def _all(holds: Callable[[Array], Array], values: Array) -> bool:
    with np.errstate(all="ignore"):
        return bool(holds(values[:_PROBE]).all() and holds(values).all())


def _is_of_type(kind: type, values: Array) -> Array:
    return np.asarray(values.astype(kind) == values)


def _is_short(digits: int, values: Array) -> Array:
    """Any float32 is one of 9 digits, so it counts only if it has some to spare."""
    decimals = digits - 1 - exponents(values)
    return _is_rounded(decimals, values, digits <= _SPARE_IN_A_SINGLE) | (np.abs(values) < 1e-290)


def _is_rounded(decimals: int | Array, values: Array, singles: bool = True) -> Array:
    """A double counts only if it has digits to spare. It may have been shifted since."""
    steps = np.rint(values * (scale := 10.0**decimals))
    rounded, size = steps / scale, np.abs(steps)
    as_single = singles and rounded.astype(np.float32) == values
    as_double = (np.abs(rounded - values) <= 2**-44 * np.abs(values)) & (size < 2**37)
    return np.asarray(as_double | as_single)
