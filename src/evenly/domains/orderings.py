"""Shuffles, and draws without replacement."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.settings import whole
from evenly.domains import limits
from evenly.domains.integers import Integers
from evenly.domains.item_rows import ItemRows
from evenly.domains.kernels import CELLS_A_ROW, are_orderings, by_rows
from evenly.domains.labels import Labels, listed


@dataclass(frozen=True, init=False)
class Permutations(ItemRows):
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

    def encode(self, batch: Batch) -> Array:
        codes = np.ascontiguousarray(self._indices(batch), self._dtype)
        is_large = worth_compiling(codes.size // CELLS_A_ROW)
        if not (is_large and by_rows(are_orderings, codes)):
            self._sorted_without_repeats(codes, batch)
        return codes

    def rank(self, codes: Array) -> Array:
        """Lexicographic order."""
        ranks = np.zeros(len(codes), np.uint64)
        for place in range(self._per_row):
            smaller_later = (codes[:, place:] < codes[:, [place]]).sum(axis=1, dtype=np.uint64)
            ranks = ranks * np.uint64(self._per_row - place) + smaller_later
        return ranks

    def unrank(self, ranks: int | Array) -> Array:
        codes = np.empty((*np.shape(ranks), self._per_row), self._dtype)
        for place in reversed(range(self._per_row)):
            ranks, codes[..., place] = divmod(ranks, self._per_row - place)
            codes[..., place + 1 :] += codes[..., place + 1 :] >= codes[..., [place]]
        return codes


@dataclass(frozen=True, init=False)
class Draws(ItemRows):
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

    def unrank(self, ranks: int | Array) -> Array:
        left = np.array(ranks, np.uint64)
        codes = np.empty((*left.shape, self.drawn), self._dtype)
        for place in reversed(range(self.drawn)):
            skipped = self._binomials[place].searchsorted(left, "right") - 1
            codes[..., place] = place + skipped
            left -= self._binomials[place, skipped]
        return codes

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
