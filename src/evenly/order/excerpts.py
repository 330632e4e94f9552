"""The places of a stream that the checks read. They depend on its length, and on no sample.

After the head, a stream is cut into blocks, and the start of some blocks is kept. Fewer are kept
each time that the stream doubles, so the excerpt stays small and evenly spread.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.numbering import GOLDEN
from evenly.counting.rows import rows_between, select

HEAD, BLOCK = 1 << 15, 1 << 9
WHOLE_BITS = 16
"""A stream of up to 2 to this power is read whole."""


def length_bits(samples: int) -> int:
    return max((samples - 1).bit_length(), WHOLE_BITS)


def is_stretch(blocks: IntArray, bits: int) -> Array:
    """About 64 to 128 blocks, and half that of a very long stream. They fall at every offset."""
    halvings = bits - WHOLE_BITS if bits <= 22 else bits - WHOLE_BITS + 1
    return blocks.view(np.uint64) * np.uint64(GOLDEN) <= (2**64 - 1) >> halvings


def is_probe(blocks: IntArray, bits: int) -> Array:
    """Up to 2^29 samples, they are half a head apart at most. So two meet any copy of the head."""
    doublings = max(min(max(bits - 18, 1), 5), bits - 24)
    are_kept: Array = blocks & ((1 << doublings) - 1) == 0
    return are_kept


@dataclass
class Excerpt:
    """The marks of the first `head` samples, and of the first `length` in each block kept."""

    head: int
    length: int
    keeps: Callable[[IntArray, int], Array]
    """Which blocks are kept of a stream whose length has so many bits. More bits add none."""
    blocks: IntArray = field(default_factory=lambda: np.empty(0, np.int64))
    pieces: list[Array] = field(default_factory=list)
    """Of the marks."""

    def wanted_rows(self, batch: Batch, start: int) -> list[Batch]:
        """Of a batch that follows `start` samples. Their marks must be added to `pieces`."""
        stop = start + len(batch)
        wanted = [rows_between(batch, 0, self.head - start)] if start < self.head else []
        if stop <= HEAD:
            return wanted
        bits = length_bits(stop)
        if bits > length_bits(start) and len(self.blocks):
            fewer = self.only(self.keeps(self.blocks, bits))
            self.blocks, self.pieces = fewer.blocks, fewer.pieces
        blocks = np.arange(max(start, HEAD) // BLOCK, -(-stop // BLOCK))
        blocks = blocks[self.keeps(blocks, bits)]
        self.blocks = np.append(self.blocks, blocks[blocks * BLOCK >= start])
        rows = self._places_in(blocks, start)
        rows = rows[rows.searchsorted(0) : rows.searchsorted(len(batch))]
        return [*wanted, select(batch, rows)] if len(rows) else wanted

    @property
    def marks(self) -> Array:
        if len(self.pieces) > 1:
            self.pieces = [np.concatenate(self.pieces)]
        return self.pieces[0] if self.pieces else np.empty(0, np.uint8)

    def only(self, chosen: Array) -> Self:
        """With these of its blocks."""
        wanted = np.append(np.ones(self.head, bool), chosen.repeat(self.length))
        marks = self.marks[wanted[: len(self.marks)]]
        return replace(self, blocks=self.blocks[chosen], pieces=[marks])

    def places(self) -> IntArray:
        return np.append(np.arange(self.head), self._places_in(self.blocks))[: len(self.marks)]

    def count_before(self, places: IntArray) -> IntArray:
        """How many marks precede each of these places."""
        counts = np.minimum(places, self.head)
        if len(self.blocks):
            starts = self.blocks * BLOCK
            begun = starts.searchsorted(places)
            lacking = np.maximum(starts[begun - 1] + self.length - places, 0)
            counts += np.maximum(begun * self.length - lacking, 0)
        return counts

    def _places_in(self, blocks: IntArray, origin: int = 0) -> IntArray:
        return ((blocks * BLOCK - origin)[:, None] + np.arange(self.length)).ravel()
