"""Runs of consecutive samples, taken as single values."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.settings import whole
from evenly.domains import limits
from evenly.domains.base import CodedDomain


@dataclass(frozen=True)
class Tuples(CodedDomain):
    """Up to 2^64 values, a code is a number whose digits are the samples, the first one highest.

    Past that it is the samples' own codes side by side.
    """

    base: CodedDomain
    length: int

    def __post_init__(self) -> None:
        vars(self)["length"] = whole("tuples", self.length, 1, limits.TUPLE_LENGTH)
        vars(self)["numeric"] = self.base.numeric
        limits.check_bits(self.length * math.log2(self.base.size))

    @cached_property
    def size(self) -> int:
        return int(self.base.size**self.length)

    def __str__(self) -> str:
        return f"runs of {self.length} from {self.base}"

    def encode(self, batch: Batch) -> Array:
        return self.join(self.base.encode(batch))

    def join(self, base_codes: Array) -> Array:
        """The codes of consecutive runs. The number of base codes is a multiple of the length."""
        if self.size > 2**64:
            if base_codes.ndim == 1:
                # One type for every batch, so that equal runs have equal bytes.
                base_codes = base_codes.astype(np.min_scalar_type(self.base.size - 1), copy=False)
            width = self.length * math.prod(base_codes.shape[1:])
            return np.ascontiguousarray(base_codes).reshape(-1, width)
        dtype = np.min_scalar_type(self.size - 1)
        ranks = self.base.rank(base_codes)
        if self.base.size == 256 and dtype.itemsize == self.length:
            octets = np.ascontiguousarray(ranks, np.uint8)
            return octets.view(dtype.newbyteorder(">")).astype(dtype)
        first, *others = ranks.reshape(-1, self.length).T
        codes: Array = first.astype(dtype)
        for digits in others:
            codes *= dtype.type(self.base.size)
            codes += digits.astype(dtype, copy=False)
        return codes

    def decode(self, code: int | Array) -> tuple[Hashable, ...]:
        if self.size > 2**64:
            parts = np.asarray(code).reshape(self.length, -1)
            return tuple(self.base.decode(part if len(part) > 1 else part[0]) for part in parts)
        places = reversed(range(self.length))
        digits = (int(code) // self.base.size**place % self.base.size for place in places)
        return tuple(self.base.decode(self.base.unrank(digit)) for digit in digits)
