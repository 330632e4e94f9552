"""A range of integers."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.column_numbers import exact_floats, machine_integers, whole_number
from evenly.core.columns import (
    distinct,
    end_to_end,
    first_row,
    integer_rows,
    single_column,
    value_at,
)
from evenly.core.errors import InputError, OutsideDomainError
from evenly.domains import limits
from evenly.domains.base import CodedDomain

_WORD = 2**64


@dataclass(frozen=True)
class Integers(CodedDomain):
    """A value's code is its index in the range: past 2^64 values, as a row of big-endian bytes."""

    values: range
    top_of: str = field(default="", compare=False, repr=False)
    """The file that lists them, if its first value could be a header."""
    numeric = True

    def __post_init__(self) -> None:
        if not self.values:
            raise InputError("the domain is an empty range")
        limits.check_bits(math.log2(self.size))

    @cached_property
    def size(self) -> int:
        # len() stops at 2^63.
        return self.values.index(self.values[-1]) + 1

    @property
    def is_interval(self) -> bool:
        return self.values.step == 1

    def __str__(self) -> str:
        steps = "" if self.values.step == 1 else f" in steps of {_bound(self.values.step)}"
        return f"{_bound(self.values[0])}..{_bound(self.values[-1])}{steps}"

    def encode(self, batch: Batch) -> Array:
        if not len(batch):
            return self._codes([])
        column = single_column(batch, self)
        integers = machine_integers(column)
        if integers is not None and (codes := self._encode_array(integers)) is not None:
            return codes
        if isinstance(column, list) and (codes := self._encode_wide(column)) is not None:
            return codes
        return self._encode_each(column, batch)

    def decode(self, code: int | Array) -> int:
        if isinstance(code, np.ndarray) and code.ndim:
            return self.values[int.from_bytes(code.astype(np.uint8).tobytes())]
        return self.values[int(code)]

    @property
    def width(self) -> int:
        """The bytes in a code that is a row."""
        return ((self.size - 1).bit_length() + 7) // 8

    def _encode_wide(self, values: list[Any]) -> Array | None:
        """The codes of Python ints in 0..2^bits-1, where the first byte shows whether one fits."""
        if self.size <= _WORD or self.values != range(1 << self.size.bit_length() - 1):
            return None
        codes = integer_rows(values, self.width)
        highest = (self.size - 1).to_bytes(self.width)[0]
        return codes if codes is not None and codes[:, 0].max() <= highest else None

    def _encode_array(self, integers: Array) -> Array | None:
        """The codes, or None if a value is outside the range, or must be placed one by one."""
        first, last, step = self.values[0], self.values[-1], self.values.step
        held = np.iinfo(integers.dtype)
        if step == 1 and held.min <= first and last <= held.max:
            # Values below the range wrap round to above it, so one maximum checks both ends.
            codes = integers.view(f"u{integers.itemsize}")
            if first:
                codes = codes - codes.dtype.type(first % 2**held.bits)
            return codes if self.size == 2**held.bits or int(codes.max()) < self.size else None

        ends = int(integers.min()), int(integers.max())
        if not all(end in self.values for end in ends):
            return None
        if self.size > _WORD:
            return self._padded(integers) if first == 0 and step == 1 else None
        nearest = max(ends) if step < 0 else min(ends)
        wrapped, origin = integers.astype(np.uint64), np.uint64(nearest % _WORD)
        steps = wrapped - origin if step > 0 else origin - wrapped
        if abs(step) > 1 and ends[0] != ends[1]:
            steps, rest = np.divmod(steps, np.uint64(abs(step)))
            if rest.any():
                return None
        return steps + np.uint64(self.values.index(nearest))

    def _padded(self, integers: Array) -> Array:
        octets = integers.astype(">u8").view(np.uint8).reshape(-1, 8)
        return np.pad(octets, ((0, 0), (self.width - 8, 0)))

    def _encode_each(self, column: Column, batch: Batch) -> Array:
        values, rows = distinct(column)
        exact = exact_floats(column)
        indices = [None if _rounded(value, exact) else self._index(value) for value in values]
        outside = np.array([index is None for index in indices])[rows]
        if not outside.any():
            return self._codes([index or 0 for index in indices])[rows]
        row = first_row(outside)
        value = value_at(column, row)
        named = f"{words.label(value)} at {batch.place(row)}"
        if _rounded(value, exact):
            raise InputError(
                f"{named} is a float too large to hold an integer exactly; give the values as "
                "integers or as text"
            )
        problem = "is not a whole number, so it is" if whole_number(value) is None else "is"
        raise OutsideDomainError(f"{named} {problem} outside the domain {self}")

    def _index(self, value: object) -> int | None:
        number = whole_number(value)
        return self.values.index(number) if number is not None and number in self.values else None

    def _codes(self, indices: list[int]) -> Array:
        if self.size <= _WORD:
            return np.array(indices, np.min_scalar_type(self.size - 1))
        return end_to_end(index.to_bytes(self.width) for index in indices).reshape(-1, self.width)


def _rounded(value: object, exact: int) -> bool:
    return isinstance(value, float) and exact <= abs(value) < math.inf


def _bound(value: int) -> str:
    """The end of a range as one would type it: 6, -2^31 or 2^64-1."""
    sign = "-" if value < 0 else ""
    for power, rest in ((abs(value), ""), (abs(value + 1), "-1")):
        if power >= 2**20 and power.bit_count() == 1:
            return f"{sign}2^{power.bit_length() - 1}{rest}"
    return words.label(value)
