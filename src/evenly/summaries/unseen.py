"""Finds the first values that never occur, though no machine holds all those that do.

The domain is cut into stretches, and a stretch is a route. So a partition knows every gap in its
own stretches, and the driver knows which stretches no partition holds.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.survey import EXTREME_VALUES
from evenly.counting.kinds import Family
from evenly.engines import keys
from evenly.engines.rows import hashed

_STRETCHES = 2**16

Gaps = tuple[Array, list[int]]
"""The stretches that a partition holds, and the first ranks that are missing from them."""


@dataclass(frozen=True)
class Stretches:
    size: int
    """Ranks below this are followed. At most 2^32."""
    rank: Callable[[Array], Array] | None
    """Of a domain's codes. Without it, the labels 0, 1, 2... are their own ranks."""

    @property
    def _width(self) -> int:
        return -(-self.size // _STRETCHES)

    def route(self, piece: Array) -> IntArray:
        ranks = self._ranks(piece)
        routes = (ranks // self._width).view(np.int64)
        return (
            routes
            if ranks.max() < self.size
            else np.where(ranks < self.size, routes, hashed(piece))
        )

    def followed(self, piece: Array) -> Array:
        ranks = self._ranks(piece)
        return ranks[ranks < self.size].astype(np.uint32)

    def gaps(self, followed: list[Array]) -> Gaps:
        filled = np.zeros(_STRETCHES, np.int64)
        for ranks in followed:
            filled += np.bincount(ranks // self._width, minlength=_STRETCHES)
        held = np.flatnonzero(filled)
        incomplete = held[filled[held] < self._width][:EXTREME_VALUES]
        end = (int(incomplete.max(initial=-1)) + 1) * self._width
        seen = {rank for ranks in followed for rank in self._in(incomplete, ranks[ranks < end])}
        missing = (rank for rank in self._members(incomplete) if rank not in seen)
        return held.astype(np.uint16), list(islice(missing, EXTREME_VALUES))

    def unseen(self, partitions: Iterable[Gaps]) -> list[int]:
        empty, missing = np.ones(_STRETCHES, bool), []
        for held, ranks in partitions:
            empty[held] = False
            missing += ranks
        missing += islice(self._members(np.flatnonzero(empty)[:EXTREME_VALUES]), EXTREME_VALUES)
        return sorted(missing)[:EXTREME_VALUES]

    def _ranks(self, piece: Array) -> Array:
        if self.rank is None and piece[0, 0] != Family.INTEGER:
            return np.full(len(piece), self.size, np.uint64)
        values = np.asarray(keys.column_of(piece))
        return (self.rank(values) if self.rank else values).astype(np.uint64, copy=False)

    def _in(self, stretches: Array, ranks: Array) -> list[int]:
        found: list[int] = ranks[np.isin(ranks // self._width, stretches)].tolist()
        return found

    def _members(self, stretches: Array) -> Iterable[int]:
        starts = (stretches * self._width).tolist()
        return chain.from_iterable(range(s, min(s + self._width, self.size)) for s in starts)
