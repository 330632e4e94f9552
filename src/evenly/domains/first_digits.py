"""Numbers by their first digit, for Benford's law."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Rational
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.columns import bytes_of, distinct, first_row, single_column, value_at
from evenly.core.errors import OutsideDomainError
from evenly.domains.integers import Integers

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_LEADING = "+-0."


@dataclass(frozen=True)
class FirstDigits(Integers):
    """A number's code is its first significant digit, less one. Its sign is ignored."""

    values: range = range(1, 10)
    takes_rounded = True

    @property
    def is_interval(self) -> bool:
        return False

    def __str__(self) -> str:
        return "first digits"

    def encode(self, batch: Batch) -> Array:
        if not len(batch):
            return np.empty(0, np.uint8)
        column = single_column(batch, self)
        digits = _digits(column)
        if not digits.all():
            row = first_row(digits == 0)
            raise OutsideDomainError(
                f"{words.label(value_at(column, row))} at {batch.place(row)} has no first digit: "
                "Benford's law is for finite numbers other than 0, so leave out the rest"
            )
        return digits - 1


def _digits(column: Column) -> Array:
    """With 0 for a value that has none."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        sizes = np.abs(column)
        if column.dtype.kind != "f":
            sizes = sizes.view(f"u{sizes.itemsize}")  # The least integer is its own negative.
        starts, digits = _decades(sizes.dtype)
        return np.asarray(digits[starts.searchsorted(sizes, "right") - 1])
    if not isinstance(column, list | np.ndarray) and (read := _digits_of_text(column)) is not None:
        return read
    values, rows = distinct(column)
    return np.asarray(np.array(list(map(_digit, values)), np.uint8)[rows])


@cache
def _decades(dtype: np.dtype[Any]) -> tuple[Array, Array]:
    """Where each run of one first digit starts. The float nearest 0.3 starts with 3, as printed."""
    if dtype.kind == "u":
        wholes = [digit * 10**power for power in range(20) for digit in range(1, 10)]
        starts = np.array([0, *(n for n in wholes if n <= np.iinfo(dtype).max)], dtype)
    else:
        floats = [float(f"{digit}e{power}") for power in range(-324, 309) for digit in range(1, 10)]
        with np.errstate(over="ignore"):
            starts = np.unique(np.array(floats).astype(dtype))
    return starts, np.array([_digit(str(start)) for start in starts], np.uint8)


def _digits_of_text(column: Any) -> Array | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    if column.type not in (pa.string(), pa.large_string()):
        return None
    if pc.match_substring_regex(column, f"^{_NUMBER}$").false_count:
        return None
    data, offsets = bytes_of(pc.ascii_ltrim(column, _LEADING))
    if not np.diff(offsets).all():
        return None
    digits = data[offsets[:-1]] - ord("0")
    return np.where(digits > 9, 0, digits)


def _digit(value: object) -> int:
    if isinstance(value, Rational) and value:
        size = abs(Fraction(value))
        size /= Fraction(10) ** (Decimal(size.numerator) / size.denominator).adjusted()
        return int(size) or 9  # The quotient was rounded up to a power of ten.
    text = str(value).strip()
    first = text.lstrip(_LEADING)[:1]
    return int(first) if re.fullmatch(_NUMBER, text) and first.isdecimal() else 0
