"""How many digits a sample's values have. Text, counts and lists do not keep a float's type."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch

ENOUGH_TO_TELL = 10
"""Fewer distinct values may all be short by chance."""
ALL_DIGITS = 16
NOISE = 2.0**-50
"""How far parsing and scaling may leave a double from its decimal, relative to its size."""
_SHIFTED_NOISE, _SHIFTED_STEPS = 2.0**-44, 2**37
"""A value with digits to spare may be further off, as it may have been shifted since."""
_TELLING_IN_A_SINGLE, _ALL_IN_A_SINGLE = 7, 9
_PROBE, _CHUNK = 32, 2**15
_TENS = np.array([float(f"1e{power}") for power in range(-308, 309)])


@dataclass(frozen=True)
class Precision:
    """What is true of every value so far. Each field is the most that any value needs."""

    bits: int = 0
    """Of the widest array of floats. Any other column counts as 64."""
    exact_bits: int = 16
    """Of the narrowest type of float that holds the values."""
    printed_bits: int = 16
    """Of the narrowest type whose floats could have been printed as the values."""
    binary_places: int = -16
    """Of the nearest float16 values, if `printed_bits` is 16."""
    decimals: int = -20
    """It is -2 for multiples of 100."""
    digits: int = 1
    """Significant ones."""

    def __or__(self, other: Self) -> Self:
        return type(self)(*map(max, vars(self).values(), vars(other).values()))

    def with_bits(self, bits: int) -> Self:
        return replace(self, bits=max(self.bits, bits))

    def with_values(self, values: Array) -> Self:
        """The first few values settle most fields, and so spare work on the rest."""
        precision, edges = self, [0, *range(_PROBE, len(values), _CHUNK), len(values)]
        with np.errstate(all="ignore"):
            for start, stop in pairwise(edges):
                precision = precision._widened(values[start:stop])
        return precision

    def _widened(self, values: Array) -> Self:
        exact, printed, places = self.exact_bits, self.printed_bits, self.binary_places
        while exact < 64 and (values.astype(f"float{exact}") != values).any():
            exact *= 2
        decimals, digits = self.decimals, self.digits
        if len(longer := self._perhaps_longer(values, exact)):
            decimals, digits = map(max, (decimals, digits), _lengths(longer))
        while printed < exact and not _are_printed_from(f"float{printed}", values, decimals):
            printed *= 2
        places = max(places, _binary_places(values)) if printed == 16 else 24
        return type(self)(self.bits, exact, printed, places, decimals, digits)

    def _perhaps_longer(self, values: Array, bits: int) -> Array:
        """All the values that have more decimals or more digits than any so far, and few others."""
        if self.digits < ALL_DIGITS:
            decimals = np.minimum(self.digits - 1 - exponents(values), self.decimals)
            singles_count = self.digits <= _TELLING_IN_A_SINGLE
        else:
            decimals, singles_count = np.array(self.decimals), True
            most = ALL_DIGITS if bits == 64 else _ALL_IN_A_SINGLE
            values = values[np.abs(values) < 10.0 ** (most - 1 - self.decimals)]
        as_double, as_single = _are_rounded(values, decimals)
        return np.asarray(values[~(as_double | as_single if singles_count else as_double)])


UNROUNDED = Precision(64, 64, 64, 24, 323, ALL_DIGITS)


def bits_of(batch: Batch) -> int:
    column = batch.columns[0]
    return (
        8 * column.itemsize if isinstance(column, np.ndarray) and column.dtype.kind == "f" else 64
    )


def exponents(values: Array) -> Array:
    """The power of ten of each first digit."""
    return np.asarray(np.floor(np.log10(np.maximum(np.abs(values), 5e-324))))


def powers_of_ten(powers: Array) -> Array:
    return np.asarray(_TENS.take(powers.astype(np.intp) + 308, mode="clip"))


def _lengths(values: Array) -> tuple[int, int]:
    """The most decimals and the most significant digits of values other than 0."""
    # From 0 digits, as the float32 of 1e-8 lies just below it.
    powers, lengths = exponents(values), np.arange(ALL_DIGITS + 1)[:, None]
    as_double, as_single = _are_rounded(values, lengths - 1 - powers)
    decimals = (as_double | as_single).argmax(axis=0) - 1 - powers
    digits = (as_double | (as_single & (lengths <= _TELLING_IN_A_SINGLE))).argmax(axis=0)
    return int(decimals.max()), int(digits.max())


def _are_rounded(values: Array, decimals: Array) -> tuple[Array, Array]:
    """Whether each is the double of a number with so many decimals, and whether its float32."""
    steps = np.rint(values * (scale := powers_of_ten(decimals)))
    rounded = steps / scale
    noise = np.where(np.abs(steps) < _SHIFTED_STEPS, _SHIFTED_NOISE, NOISE) * np.abs(values)
    return np.abs(rounded - values) <= noise, rounded.astype(np.float32) == values


def _are_printed_from(kind: str, values: Array, decimals: int) -> bool:
    """Printing moves a float by half a step at most, so each must lie on steps twice its move."""
    least_steps = 2 * (np.abs(values.astype(kind) - values) - NOISE * np.abs(values))
    doubted = least_steps > 10.0**-decimals
    places = np.floor(-np.log10(least_steps[doubted]))
    return bool(np.isfinite(places).all() and _are_rounded(values[doubted], places)[0].all())


def _binary_places(values: Array) -> int:
    units = (values.astype(np.float16).astype(float) * 2**24).astype(np.int64)
    used = int(np.bitwise_or.reduce(units, initial=2**40))
    return 25 - (used & -used).bit_length()
