"""The places of a stream that the checks read. They are fixed before any sample is seen."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.rows import rows_between, select

HEAD = 1 << 15
"""So many samples are all read."""
_STRETCH = 1 << 9
_NEAREST_PROBES, _FURTHEST_PROBES = 1 << 12, 1 << 14
_NONE = np.empty(0, np.int64)


class Excerpt:
    """The marks at some places: pieces of one length, which `starts` lists for each doubling."""

    def __init__(self, head: int, length: int, starts: Callable[[int], IntArray]) -> None:
        self._head, self._length, self._starts = head, length, starts
        self._pieces: list[Array] = []

    def places(self, start: int, stop: int) -> IntArray:
        """Those from `start` up to `stop`."""
        return np.append(np.arange(start, min(stop, self._head)), self._later(start, stop))

    def parts(self, batch: Batch, start: int) -> Iterator[Batch]:
        """The rows at these places, of a batch that begins at `start`."""
        if start < self._head:
            yield rows_between(batch, 0, self._head - start)
        if len(later := self._later(start, start + len(batch))):
            yield select(batch, later - start if start else later)

    def _later(self, start: int, stop: int) -> IntArray:
        if not len(starts := self._reaching(start, stop)):
            return starts
        later = (starts[:, None] + np.arange(self._length)).ravel()
        return later[later.searchsorted(start) : later.searchsorted(stop)]

    def _reaching(self, start: int, stop: int) -> IntArray:
        """Where the pieces begin that reach into this part of the stream."""
        if stop <= HEAD:
            return _NONE
        doublings = range(max(start, HEAD).bit_length() - 1, (stop - 1).bit_length())
        starts = np.concatenate([_NONE, *map(self._starts, doublings)])
        first = starts.searchsorted(start - self._length, "right")
        return starts[first : starts.searchsorted(stop)]

    def count_before(self, places: IntArray) -> IntArray:
        """How many marks precede each of these places, which rise."""
        counts = np.minimum(places, self._head)
        if len(starts := self._reaching(0, int(places[-1]))):
            begun = starts.searchsorted(places)
            lacking = np.maximum(starts[begun - 1] + self._length - places, 0)
            counts += np.maximum(begun * self._length - lacking, 0)
        return counts

    def keep(self, marks: Array) -> None:
        self._pieces.append(marks)

    @property
    def marks(self) -> Array:
        if len(self._pieces) > 1:
            self._pieces = [np.concatenate(self._pieces)]
        return self._pieces[0] if self._pieces else np.empty(0, np.uint8)


def stretches() -> Excerpt:
    """The head and a few long pieces, which show how neighbours go together."""
    return Excerpt(HEAD, _STRETCH, _stretch_starts)


def probes(length: int) -> Excerpt:
    """Many short pieces, each closer to the next than the head is long.

    So if the head comes round again, after any period up to 2^28, a probe falls within it.
    """
    return Excerpt(0, length, _probe_starts)


@lru_cache(maxsize=64)
def _stretch_starts(doubling: int) -> IntArray:
    """They are staggered, so that between them they meet a probe at any offset."""
    first, count = 1 << doubling, 8 if doubling < 19 else 4
    return first + np.arange(count) * (first // count + _STRETCH)


@lru_cache(maxsize=64)
def _probe_starts(doubling: int) -> IntArray:
    first = 1 << doubling
    step = max(min(max(first >> 7, _NEAREST_PROBES), _FURTHEST_PROBES), first >> 13)
    starts = first + np.arange(first // step) * step
    return np.setdiff1d(starts, _stretch_starts(doubling), assume_unique=True)
