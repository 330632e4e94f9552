"""The first values of a domain that never occur, though no machine holds all those that do.

An engine keeps each stretch of ranks in one partition. So a partition knows every gap in its own
stretches, and the driver knows which stretches no partition holds.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Self

import numpy as np

from evenly.core.arrays import Array
from evenly.core.survey import EXTREME_VALUES
from evenly.counting.coding import ranks_of, stretch_length
from evenly.counting.kinds import INTEGERS, Kind
from evenly.counting.summary import CountBlock, Summary
from evenly.domains.base import Domain


class Unseen(Summary):
    def __init__(self, domain: Domain) -> None:
        self._domain_size, self._ranks = domain.size, ranks_of(domain)
        self._length = stretch_length(self._ranks)
        self._seen: list[Array] = []
        self._held: list[Array] = []
        """The stretches that `shrink` has looked through."""
        self._gaps: list[int] = []

    def expect(self, samples: int) -> None:
        if samples < self._domain_size:
            self._ranks = 0

    def needs_singles(self, kind: Kind) -> bool:
        return bool(self._ranks)

    def add(self, block: CountBlock) -> None:
        if self._ranks and block.kind == INTEGERS and len(ranks := block.keys):
            if int(ranks.max()) >= self._ranks:
                ranks = ranks[ranks < self._ranks]
            # A large block is the caller's to hold anyway; of many, a narrow copy is kept.
            self._seen.append(ranks.astype(np.uint32) if self._seen else ranks)

    def shrink(self) -> None:
        if not self._seen:
            return
        stretches = [(ranks // np.uint32(self._length)).astype(np.uint16) for ranks in self._seen]
        filled = sum(np.bincount(some, minlength=self._stretches) for some in stretches)
        held = np.flatnonzero(filled)
        gapped = held[np.take(filled, held) < self._length][:EXTREME_VALUES]
        found = zip(self._seen, stretches, strict=True)
        seen = {rank for ranks, some in found for rank in ranks[np.isin(some, gapped)].tolist()}
        gaps = (rank for rank in self._members(gapped) if rank not in seen)
        self._gaps += islice(gaps, EXTREME_VALUES)
        self._seen, self._held = [], [*self._held, held.astype(np.uint16)]

    def merge(self, other: Self) -> None:
        self._held += other._held
        self._gaps += other._gaps

    def first_ranks(self) -> list[int]:
        if not self._ranks:
            return []
        if not self._held:  # This process has seen everything, and the first gaps cannot lie far.
            unseen = np.ones(min(sum(map(len, self._seen)) + EXTREME_VALUES, self._ranks), bool)
            for ranks in self._seen:
                unseen[ranks[ranks < len(unseen)]] = False
            return list(map(int, unseen.nonzero()[0][:EXTREME_VALUES]))
        self.shrink()
        empty = np.ones(self._stretches, bool)
        for held in self._held:
            empty[held] = False
        others = islice(self._members(np.flatnonzero(empty)[:EXTREME_VALUES]), EXTREME_VALUES)
        return sorted([*self._gaps, *others])[:EXTREME_VALUES]

    @property
    def _stretches(self) -> int:
        return -(-self._ranks // self._length)

    def _members(self, stretches: Array) -> Iterator[int]:
        starts = (stretches * self._length).tolist()
        return chain.from_iterable(range(s, min(s + self._length, self._ranks)) for s in starts)
