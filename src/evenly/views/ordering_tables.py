"""The tables from which every view of orderings is derived."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray
from evenly.views.lens import Tables, histogram, in_blocks, on_threads

MOST_FIXED = 12
_MOST_CELLS = 2**20
_NAMES = ("positions", "neighbours", "cycles", "fixed", "rises")


@dataclass(frozen=True)
class OrderingCounter:
    """Counts orderings as these tables:

    positions   position by item, or by group of consecutive items if that would be too large
    neighbours  item by the item that follows it; empty if that would be too large
    cycles      orderings by their number of cycles
    fixed       orderings by their number of fixed points, up to MOST_FIXED
    rises       positions followed by a later item, and items that precede the next item
    """

    items: int

    @cached_property
    def groups(self) -> Array:
        """The group of each item."""
        count = min(self.items, max(4, _MOST_CELLS // self.items))
        return (np.arange(self.items) * count // self.items).astype(np.uint32)

    @property
    def followed(self) -> int:
        return self.items if self.items**2 <= _MOST_CELLS else 0

    def count(self, codes: Array) -> Tables:
        # The kernel's time for a row grows as the square of its length.
        if self.followed and worth_compiling(codes.size):
            from evenly.views.kernels import count_orderings

            tables = on_threads(
                lambda rows: count_orderings(codes[rows], MOST_FIXED),
                *codes.shape,
            )
        else:
            tables = in_blocks(lambda rows: self._count(codes[rows].astype(np.intp)), *codes.shape)
        return dict(zip(_NAMES, tables, strict=True))

    def _count(self, codes: IntArray) -> tuple[Array, ...]:
        places, width = np.arange(self.items), int(self.groups[-1]) + 1
        inverse = np.empty_like(codes)
        np.put_along_axis(inverse, codes, places, axis=1)
        pairs = (codes[:, :-1] * self.items + codes[:, 1:])[:, : self.followed]
        return (
            histogram(places * width + self.groups[codes], self.items * width).reshape(-1, width),
            histogram(pairs, self.followed**2).reshape(self.followed, self.followed),
            histogram(_cycles(codes), self.items + 1),
            histogram(np.minimum((codes == places).sum(axis=1), MOST_FIXED), MOST_FIXED + 1),
            np.array([(order[:, :-1] < order[:, 1:]).sum() for order in (codes, inverse)]),
        )


def _cycles(codes: IntArray) -> IntArray:
    """Count the items that are the least of their cycle, looking twice as far round each time."""
    rows, items = codes.shape
    ahead = (codes + np.arange(rows)[:, None] * items).ravel()
    least = own = np.arange(codes.size)
    for _ in range((items - 1).bit_length()):
        least, ahead = np.minimum(least, least[ahead]), ahead[ahead]
    cycles: IntArray = (least == own).reshape(rows, items).sum(axis=1)
    return cycles
