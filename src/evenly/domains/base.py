"""What every domain offers."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from evenly.core.arrays import Array
from evenly.core.batch import Batch


class Domain(ABC):
    """A set of equally likely values. Domains are immutable and hashable."""

    takes_rounded = False
    """Whether the values are amounts, which may have lost digits, and cannot be IDs."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def __str__(self) -> str:
        """Follows "uniform on", as in "2^32 values" or "1..6"."""


class CodedDomain(Domain):
    """A domain that knows its values, and so can give each a compact code."""

    numeric = False
    """Whether the values are integers, so that 07 and 7.0 mean 7."""

    @property
    def is_interval(self) -> bool:
        """Whether it holds every integer between any two that it holds."""
        return False

    @abstractmethod
    def encode(self, batch: Batch) -> Array:
        """The rows' codes, which are equal exactly when the values are.

        Codes are either a 1-D unsigned array of 0..size-1, or a C-contiguous 2-D unsigned array
        with one row a sample. They may share the batch's memory. A value outside the domain is
        an InputError that names its place.
        """

    @abstractmethod
    def decode(self, code: int | Array) -> Hashable:
        """The user's own label for one code."""

    def rank(self, codes: Array) -> Array:
        """Codes as a 1-D unsigned array of 0..size-1. The size must be at most 2^64."""
        return codes

    def unrank(self, ranks: int | Array) -> int | Array:
        """The code that has a rank, or the codes of an array of them."""
        return ranks
