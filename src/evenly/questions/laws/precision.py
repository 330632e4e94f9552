"""How many digits a sample's values have. Text, counts and lists do not keep a float's type."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch

ENOUGH_TO_TELL = 10
"""Fewer distinct values may all be short by chance."""
_MOST_DECIMALS = 10
_DIGITS_OF_A_SINGLE = 9
_PROBE = 32


@dataclass(frozen=True)
class Precision:
    """What is true of every value so far."""

    bits: int = 0
    """Of the widest array of floats. Any other column counts as 64."""
    singles: bool = True
    """Whether each is exactly a float32."""
    short: bool = True
    """Whether each has no more digits than it takes to print a float32."""
    decimals: int = 0
    """The most that any has, up to one more than is looked for."""

    def with_bits(self, bits: int) -> Self:
        return replace(self, bits=max(self.bits, bits))

    def with_values(self, values: Array) -> Self:
        decimals = self.decimals
        while decimals <= _MOST_DECIMALS and not _all(partial(_is_rounded, decimals), values):
            decimals += 1
        singles = self.singles and _all(_is_single, values)
        short = self.short and _all(_is_short, values)
        return replace(self, singles=singles, short=short, decimals=decimals)

    def __or__(self, other: Self) -> Self:
        return type(self)(
            max(self.bits, other.bits),
            self.singles and other.singles,
            self.short and other.short,
            max(self.decimals, other.decimals),
        )

    @property
    def rounding(self) -> str:
        """Such as "rounded to 2 decimals", if they are."""
        if self.decimals > _MOST_DECIMALS:
            return ""
        places = words.counted(self.decimals, "decimal") if self.decimals else "whole numbers"
        return f"rounded to {places}"


def bits_of(batch: Batch) -> int:
    column = batch.columns[0]
    return (
        8 * column.itemsize if isinstance(column, np.ndarray) and column.dtype.kind == "f" else 64
    )


def _all(holds: Callable[[Array], Array], values: Array) -> bool:
    with np.errstate(all="ignore"):
        return bool(holds(values[:_PROBE]).all() and holds(values).all())


def _is_single(values: Array) -> Array:
    return np.asarray(values.astype(np.float32) == values)


def _is_short(values: Array) -> Array:
    scaled = values * 10 ** (_DIGITS_OF_A_SINGLE - 1 - np.floor(np.log10(np.abs(values))))
    return np.asarray((np.abs(scaled - np.rint(scaled)) < 1e-5) | (values == 0))


def _is_rounded(decimals: int, values: Array) -> Array:
    """A float counts only if it has digits to spare. A double may have been shifted since."""
    steps = np.rint(values * 10.0**decimals)
    rounded, size = steps / 10.0**decimals, np.abs(steps)
    as_single = (rounded.astype(np.float32) == values) & (size < 2**20)
    as_double = (np.abs(rounded - values) <= 2**-44 * np.abs(values)) & (size < 2**37)
    return np.asarray(as_double | as_single)
