"""The counts of ordered values, from any input."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.errors import InputError
from evenly.counting.summary import AllCounts, KeyedRows
from evenly.domains.integers import Integers
from evenly.inputs.passes import summarise
from evenly.inputs.source import Source
from evenly.tails.subsample import random_share

MOST_SPAN = 2**24
_SPARSE = 32
"""With fewer samples than this to a value, it is quicker to pick them one by one."""
_LATTICE = 2**32
"""Far longer than any window, and a multiple of every step between windows."""


@dataclass(frozen=True)
class Histogram:
    """Place 0 is `domain[origin]`, which keeps places small and moves no window."""

    domain: Integers
    origin: int
    places: IntArray
    """Those that were seen, ascending."""
    counts: IntArray

    @classmethod
    def of(cls, source: Source, domain: Integers) -> Self:
        pieces = summarise(source, domain, _NarrowCounts).pieces
        codes = np.concatenate([np.asarray(codes).astype(np.uint64) for codes, _ in pieces])
        counts = np.concatenate([counts for _, counts in pieces]).astype(np.int64)
        return cls.of_codes(domain, codes, counts)

    @classmethod
    def of_codes(cls, domain: Integers, codes: Array, counts: IntArray) -> Self:
        _check_span(codes)
        order = np.argsort(codes, kind="stable")
        origin = max(int(codes[order[0]]) // _LATTICE - 1, 0) * _LATTICE
        places = (codes[order] - np.uint64(origin)).astype(np.int64)
        return cls(domain, origin, places, counts[order])

    @cached_property
    def samples(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def size(self) -> int:
        """The places that a window may cover."""
        return min(self.domain.size - self.origin, 3 * _LATTICE)

    @cached_property
    def start(self) -> int:
        return int(self.places[0])

    @cached_property
    def stop(self) -> int:
        return int(self.places[-1]) + 1

    @property
    def span(self) -> int:
        return self.stop - self.start

    @property
    def codes(self) -> FloatArray:
        """How far each place that was seen lies from the start of the domain."""
        return self.places.astype(np.float64) + float(self.origin)

    @cached_property
    def _running(self) -> IntArray:
        running = np.zeros(self.span + 1, np.int64)
        running[self.places - (self.start - 1)] = self.counts
        return running.cumsum(out=running)

    def below(self, places: ArrayLike) -> IntArray:
        """How many samples lie before each place."""
        return np.asarray(self._running.take(np.asarray(places) - self.start, mode="clip"))

    def between(self, edges: ArrayLike) -> IntArray:
        """How many lie from each edge up to the next, along the first axis."""
        below = self.below(edges)
        return below[1:] - below[:-1]

    def shortest_run(self, samples: int) -> float:
        """The fewest adjacent places that hold so many samples."""
        if self.counts.max() >= samples:
            return 1
        listed = self.places.repeat(self.counts)
        runs = listed[samples - 1 :] - listed[: 1 - samples]
        return int(runs.min()) + 1 if len(runs) else math.inf

    def quantiles(self, shares: FloatArray) -> IntArray:
        positions = np.searchsorted(self.counts.cumsum(), shares * self.samples)
        return self.places.take(positions, mode="clip")

    def values(self, start: int, stop: int) -> range:
        """The user's own values at these places, as far as the domain has them."""
        return self.domain.values[max(self.origin + int(start), 0) : self.origin + int(stop)]

    def split(self, size: int, rng: np.random.Generator) -> tuple[Self, Self]:
        """So many samples picked at random, and the rest."""
        if self.samples < _SPARSE * len(self.counts):
            picked = rng.multivariate_hypergeometric(self.counts, size, method="count")
        else:
            picked = random_share(self.counts, size, rng)
        return self._with(picked), self._with(self.counts - picked)

    def _with(self, counts: IntArray) -> Self:
        seen = np.flatnonzero(counts > 0)
        return replace(self, places=self.places[seen], counts=counts[seen])


class _NarrowCounts(AllCounts):
    """Refuses a batch that is too wide, before the rest is read."""

    def add_rows(self, rows: KeyedRows) -> None:
        _check_span(rows.keys)


def _check_span(codes: Array) -> None:
    if len(codes) and int(codes.max()) - int(codes.min()) >= MOST_SPAN:
        raise InputError(
            f"the samples span more than {MOST_SPAN:,} values, which is the most that shape "
            "takes: bin them into equal widths first, as with samples // 1000"
        )
