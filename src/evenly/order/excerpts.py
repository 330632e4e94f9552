"""The places of a stream that the checks read. They depend on its length, and on no sample.

After the head, a stream is cut into blocks, and the start of some blocks is kept. Fewer are kept
each time that the stream doubles, so the excerpt stays small and evenly spread.
"""

from collections.abc import Callable, Iterator

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.numbering import GOLDEN
from evenly.counting.rows import rows_between, select

HEAD, BLOCK = 1 << 15, 1 << 9
WHOLE_BITS = 16
"""A stream of up to 2 to this power is read whole."""
_NONE = np.empty(0, np.int64)

Rule = Callable[[IntArray, int], Array]
"""Which of these blocks are kept of a stream whose length has so many bits. More bits add none."""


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


class Excerpt:
    """The marks of the first `head` samples, and of the first `length` in each block kept."""

    def __init__(self, head: int, length: int, rule: Rule) -> None:
        self._head, self.length, self._rule = head, length, rule
        self.blocks, self._samples = _NONE, 0
        self._pieces: list[Array] = []

    def take(self, batch: Batch) -> Iterator[Batch]:
        """The next rows that it wants. Their marks must be given to `keep`."""
        start, stop = self._samples, self._samples + len(batch)
        if length_bits(stop) > length_bits(start) and len(self.blocks):
            self.marks, self.blocks = self.only(self._rule(self.blocks, length_bits(stop)))
        self._samples = stop
        if start < self._head:
            yield rows_between(batch, 0, self._head - start)
        if stop > HEAD:
            blocks = np.arange(max(start, HEAD) // BLOCK, -(-stop // BLOCK))
            blocks = blocks[self._rule(blocks, length_bits(stop))]
            self.blocks = np.append(self.blocks, blocks[blocks * BLOCK >= start])
            places = self._spread(blocks)
            if len(places := places[places.searchsorted(start) : places.searchsorted(stop)]):
                yield select(batch, places - start if start else places)

    def keep(self, marks: Array) -> None:
        self._pieces.append(marks)

    @property
    def marks(self) -> Array:
        if len(self._pieces) > 1:
            self._pieces = [np.concatenate(self._pieces)]
        return self._pieces[0] if self._pieces else np.empty(0, np.uint8)

    @marks.setter
    def marks(self, marks: Array) -> None:
        self._pieces = [marks]

    def only(self, chosen: Array) -> tuple[Array, IntArray]:
        """The marks and blocks that are left when some blocks go."""
        wanted = np.append(np.ones(self._head, bool), chosen.repeat(self.length))
        return self.marks[wanted[: len(self.marks)]], self.blocks[chosen]

    def apart_from(self, other: "Excerpt") -> "Excerpt":
        """No sample may be read twice."""
        if not len(self.blocks):
            return self
        rest = Excerpt(self._head, self.length, self._rule)
        shared = other._rule(self.blocks, length_bits(self._samples))
        rest.restore(*self.only(~shared), self._samples)
        return rest

    def restore(self, marks: Array, blocks: IntArray, samples: int) -> None:
        self.marks, self.blocks, self._samples = marks, blocks, samples

    def places(self) -> IntArray:
        return np.append(np.arange(self._head), self._spread(self.blocks))[: len(self.marks)]

    def count_before(self, places: IntArray) -> IntArray:
        """How many marks precede each of these places."""
        counts = np.minimum(places, self._head)
        if len(starts := self.blocks * BLOCK):
            begun = starts.searchsorted(places)
            lacking = np.maximum(starts[begun - 1] + self.length - places, 0)
            counts += np.maximum(begun * self.length - lacking, 0)
        return counts

    def _spread(self, blocks: IntArray) -> IntArray:
        return (blocks[:, None] * BLOCK + np.arange(self.length)).ravel()
