"""The places of a stream that the checks read. They are fixed before any sample is seen."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from evenly.core.arrays import Array, IntArray

HEAD = 1 << 15
"""So many samples are all read."""
_STRETCH, _STRETCHES = 1 << 10, 4
"""After the head, each doubling of the stream has four stretches."""
_NEAREST_PROBES, _FURTHEST_PROBES = 1 << 12, 1 << 14
_NONE = np.empty(0, np.int64)


class Excerpt:
    """The marks at some places: pieces of one length, which `starts` lists for each doubling."""

    def __init__(self, head: int, length: int, starts: Callable[[int], IntArray]) -> None:
        self._head, self._length, self._starts = head, length, starts
        self._pieces: list[Array] = []

    def places(self, start: int, stop: int) -> IntArray:
        """Those from `start` up to `stop`."""
        head = np.arange(start, min(stop, self._head))
        if stop <= HEAD:
            return head
        later = (self.pieces(start, stop)[:, None] + np.arange(self._length)).ravel()
        later = later[later.searchsorted(start) : later.searchsorted(stop)]
        return np.concatenate([head, later]) if len(head) else later

    def pieces(self, start: int, stop: int) -> IntArray:
        """Where those begin that reach into this part of the stream."""
        doublings = range(max(start, HEAD).bit_length() - 1, (stop - 1).bit_length())
        starts = np.concatenate([_NONE, *map(self._starts, doublings)])
        return starts[
            starts.searchsorted(start - self._length, "right") : starts.searchsorted(stop)
        ]

    def count_before(self, places: IntArray) -> IntArray:
        """How many marks precede each of these places, which rise."""
        counts = np.minimum(places, self._head)
        if len(starts := self.pieces(0, int(places[-1]))):
            begun = starts.searchsorted(places)
            lacking = np.clip(starts[begun - 1] + self._length - places, 0, self._length)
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
    first = 1 << doubling
    return first + np.arange(_STRETCHES) * (first // _STRETCHES + _STRETCH)


@lru_cache(maxsize=64)
def _probe_starts(doubling: int) -> IntArray:
    first = 1 << doubling
    step = max(min(max(first >> 8, _NEAREST_PROBES), _FURTHEST_PROBES), first >> 13)
    starts = first + np.arange(first // step) * step
    return np.setdiff1d(starts, _stretch_starts(doubling), assume_unique=True)
