"""Floats in [0, 1) as random generators make them: a finite set, unlike an interval of reals."""

from dataclasses import dataclass

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.column_numbers import as_floats
from evenly.core.columns import first_row, single_column, value_at
from evenly.core.errors import OutsideDomainError
from evenly.core.settings import whole
from evenly.domains.base import CodedDomain

_DOUBLE_BITS = 53
_SINGLE_BITS = 24


@dataclass(frozen=True)
class Floats(CodedDomain):
    """The multiples of 2^-bits in [0, 1): 53 bits for most doubles, 24 for float32.

    >>> Floats(bits=24).size
    16777216
    """

    bits: int = _DOUBLE_BITS

    def __post_init__(self) -> None:
        object.__setattr__(self, "bits", whole("bits", self.bits, 1, _DOUBLE_BITS))

    @property
    def size(self) -> int:
        return 1 << self.bits

    def __str__(self) -> str:
        return f"{self.bits}-bit floats in [0, 1)"

    def encode(self, batch: Batch) -> Array:
        if not len(batch):
            return np.empty(0, np.uint64)
        column = single_column(batch, self)
        values = as_floats(column)
        if not (values.min() >= 0 and values.max() < 1):
            row = first_row(~((values >= 0) & (values < 1)))
            value = words.label(value_at(column, row))
            raise OutsideDomainError(f"{value} at {batch.place(row)} is not a number in [0, 1)")
        codes, misfits = self._scaled(values)
        if misfits.any() and self.bits <= _SINGLE_BITS:
            codes, misfits = self._scaled(_printed_singles(values))
        if misfits.any():
            row = first_row(misfits)
            raise OutsideDomainError(
                f"{words.label(value_at(column, row))} at {batch.place(row)} is no multiple of "
                f"2^-{self.bits}; {_advice(values)}"
            )
        return codes

    def decode(self, code: int | Array) -> float:
        return int(code) / self.size

    def _scaled(self, values: Array) -> tuple[Array, Array]:
        scaled = np.multiply(values, self.size, dtype=np.result_type(values, np.float64))
        codes = scaled.astype(np.int64)
        return codes.view(np.uint64), codes != scaled


def _printed_singles(values: Array) -> Array:
    """Restore each float32 that was written with just enough digits to identify it."""
    singles = values.astype(np.float32)
    return np.where(singles.astype(str).astype(np.float64) == values, singles, values)


def _advice(values: Array) -> str:
    scaled = np.multiply(values, 2**_DOUBLE_BITS, dtype=np.result_type(values, np.float64))
    if (scaled != np.floor(scaled)).any():
        return (
            f"no number of bits up to {_DOUBLE_BITS} fits, so the values were rounded or rescaled: "
            "write them with all their digits, or test int(x * n) on range(n)"
        )
    used = int(np.bitwise_or.reduce(scaled.astype(np.int64)))
    bits = _DOUBLE_BITS + 1 - (used & -used).bit_length()
    return f"the values fit bits={bits} (floats:{bits})"
