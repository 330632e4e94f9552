"""Shuffles, and draws without replacement."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.errors import OutsideDomainError
from evenly.core.settings import whole
from evenly.domains import limits
from evenly.domains.base import CodedDomain
from evenly.domains.columns import cells_of, first_row
from evenly.domains.integers import Integers
from evenly.domains.item_rows import Splitter
from evenly.domains.labels import Labels
from evenly.domains.listed import listed
from evenly.domains.text_forms import CELLS_A_ROW


@dataclass(frozen=True, init=False)
class _ItemRows(CodedDomain):
    """A value is a row of different items, and its code is their indices."""

    pool: Integers | Labels

    @property
    def items(self) -> range | tuple[Hashable, ...]:
        return self.pool.values if isinstance(self.pool, Integers) else self.pool.labels

    @property
    @abstractmethod
    def _per_row(self) -> int: ...

    @cached_property
    def _dtype(self) -> np.dtype[np.generic]:
        return np.min_scalar_type(self.pool.size - 1)

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self.items, self._per_row)

    def decode(self, code: int | Array) -> tuple[Hashable, ...]:
        return tuple(self.items[index] for index in np.ravel(code).tolist())

    def _indices(self, batch: Batch) -> Array:
        """Each row's items as indices, in the order given."""
        per_row, column = self._per_row, batch.columns[0]
        if not len(batch):
            return np.empty((0, per_row), self._dtype)
        if len(batch.columns) > 1:
            cells = cells_of(batch)
            self._check_lengths(np.array([len(cells)]), batch)
            indices = np.empty((per_row, len(batch)), self._dtype)
            for place, cell in enumerate(cells):
                indices[place] = self.pool.encode(Batch((cell,), place=batch.place))
            return indices.T
        items: Column
        if isinstance(column, np.ndarray) and column.ndim == 2:
            items, lengths = column.ravel(), np.array(column.shape[1:])
        else:
            items, lengths = self._splitter.split(column)
        self._check_lengths(lengths, batch)
        flat = Batch((items,), place=lambda index: batch.place(index // per_row))
        return self.pool.encode(flat).reshape(-1, per_row)

    def _check_lengths(self, lengths: Array, batch: Batch) -> None:
        if (wrong := lengths != self._per_row).any():
            row = first_row(wrong)
            raise OutsideDomainError(
                f"{batch.place(row)} has {words.counted(int(lengths[row]), 'item')}, "
                f"but {self} have {self._per_row:,}"
            )

    def _sorted_without_repeats(self, indices: Array, batch: Batch) -> Array:
        # NumPy sorts short rows fastest as 32-bit numbers.
        ascending = indices.astype(np.uint32, order="C")
        ascending.sort(axis=1)
        if (repeats := ascending[:, 1:] == ascending[:, :-1]).any():
            row, place = divmod(first_row(repeats), self._per_row - 1)
            item = words.label(self.items[ascending[row, place]])
            raise OutsideDomainError(
                f"{batch.place(row)} has {item} twice, but {self} repeat no item"
            )
        return ascending


@dataclass(frozen=True, init=False)
class Permutations(_ItemRows):
    """The orderings of 0..n-1, or of the given items.

    >>> Permutations("ABCD").size
    24
    """

    def __init__(self, items: int | Iterable[Hashable]) -> None:
        vars(self)["pool"] = _pool(items, limits.ORDERED_ITEMS)

    @cached_property
    def size(self) -> int:
        return math.factorial(self.pool.size)

    def __str__(self) -> str:
        return f"orderings of {self.pool}"

    @property
    def _per_row(self) -> int:
        return self.pool.size

    def encode(self, batch: Batch) -> Array:
        indices = self._indices(batch)
        if worth_compiling(indices.size // CELLS_A_ROW):
            from evenly.domains.kernels import by_rows, copy_orderings

            as_they_are = indices.dtype == self._dtype and indices.flags.c_contiguous
            codes = np.empty((len(indices), 0 if as_they_are else self._per_row), self._dtype)
            if by_rows(copy_orderings, indices, codes):
                return indices if as_they_are else codes
        self._sorted_without_repeats(indices, batch)
        return np.ascontiguousarray(indices, self._dtype)

    def rank(self, codes: Array) -> Array:
        """Lexicographic order."""
        ranks = np.zeros(len(codes), np.uint64)
        for place in range(self._per_row):
            smaller_later = (codes[:, place:] < codes[:, [place]]).sum(axis=1, dtype=np.uint64)
            ranks = ranks * np.uint64(self._per_row - place) + smaller_later
        return ranks

    def unrank(self, index: int) -> Array:
        left, code = list(range(self._per_row)), []
        while left:
            choice, index = divmod(index, math.factorial(len(left) - 1))
            code.append(left.pop(choice))
        return np.array(code, self._dtype)


@dataclass(frozen=True, init=False)
class Draws(_ItemRows):
    """The ways to draw k of 0..n-1, or of the given items, without replacement. Order is ignored.

    >>> Draws(6, range(1, 50)).size
    13983816
    """

    drawn: int

    def __init__(self, k: int, items: int | Iterable[Hashable]) -> None:
        pool = _pool(items, limits.DRAWN_FROM_ITEMS)
        most = min(pool.size, limits.ORDERED_ITEMS)
        vars(self).update(pool=pool, drawn=whole("the number drawn", k, 1, most))
        limits.check_bits(math.log2(self.size))

    @cached_property
    def size(self) -> int:
        return math.comb(self.pool.size, self.drawn)

    def __str__(self) -> str:
        return f"draws of {self.drawn:,} from {self.pool}"

    @property
    def _per_row(self) -> int:
        return self.drawn

    def encode(self, batch: Batch) -> Array:
        return self._sorted_without_repeats(self._indices(batch), batch).astype(self._dtype)

    def rank(self, codes: Array) -> Array:
        """The combinatorial number system: the sum of C(item, place), with places from 1."""
        ranks = np.zeros(len(codes), np.uint64)
        for place, binomials in enumerate(self._binomials):
            ranks += binomials[codes[:, place] - place]
        return ranks

    def unrank(self, index: int) -> Array:
        code = np.empty(self.drawn, self._dtype)
        for place in reversed(range(self.drawn)):
            skipped = int(self._binomials[place].searchsorted(np.uint64(index), "right")) - 1
            code[place] = place + skipped
            index -= int(self._binomials[place, skipped])
        return code

    @cached_property
    def _binomials(self) -> Array:
        """C(place + skipped, place + 1), for each number of items skipped before a place."""
        table = np.empty((self.drawn, self.pool.size - self.drawn + 1), np.uint64)
        table[0] = np.arange(table.shape[1])
        for place in range(1, self.drawn):
            table[place] = table[place - 1].cumsum()
        return table


def _pool(items: int | Iterable[Hashable], most: int) -> Integers | Labels:
    if isinstance(items, Integral) or not isinstance(items, Iterable):
        items = range(whole("the number of items", items, 1, most))
    pool = listed(items)
    whole("the number of items", pool.size, 1, most)
    return pool
