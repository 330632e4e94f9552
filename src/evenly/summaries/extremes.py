"""The values seen most and least often, and the first that were never seen."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Counted, Extremes, Survey
from evenly.counting.coding import Coding, ranks_of, stretch_length
from evenly.counting.kinds import INTEGERS, Kind
from evenly.counting.summary import CountBlock, Summary
from evenly.domains.base import Domain
from evenly.summaries.view_tables import ViewTables

_Entries = list[tuple[Hashable, int]]
_MOST_FIRST, _LEAST_FIRST = -1, 1
_MOST_WAITING_BYTES = 2**21
_PROBE = 2048


class NamedValues(Summary):
    """Ties go to the least label. In a sample smaller than its domain, only repeats matter.

    Small blocks wait unread until the names are asked for, which a verdict seldom does.
    """

    def __init__(self, domain: Domain) -> None:
        self._domain_size, self._crowded = domain.size, True
        self._fullest: _Entries = []
        self._emptiest: _Entries = []
        self._unseen = _Unseen(ranks_of(domain))
        self._waiting: list[CountBlock] = []
        self._bytes = 0

    def expect(self, samples: int) -> None:
        self._crowded = self._domain_size <= samples

    def needs_singles(self, kind: Kind) -> bool:
        return self._crowded

    def add(self, block: CountBlock) -> None:
        self._bytes += block.keys.nbytes + block.counts.nbytes
        if self._bytes <= _MOST_WAITING_BYTES:
            # The arrays may be the caller's own.
            self._waiting.append(replace(block, keys=block.keys.copy(), counts=block.counts.copy()))
        else:
            self._waiting.append(block)
            self._catch_up()

    def shrink(self) -> None:
        self._catch_up()
        self._unseen.shrink()

    def merge(self, other: Self) -> None:
        other.shrink()
        self._fullest = _first(self._fullest + other._fullest, _MOST_FIRST)
        self._emptiest = _first(self._emptiest + other._emptiest, _LEAST_FIRST)
        self._unseen.runs += other._unseen.runs

    def survey(self, domain: Domain, profile: Profile, tables: ViewTables) -> Survey:
        name = partial(self._named, domain, profile, tables.are_codes)
        return Survey(profile, Extremes(name if self._waiting else name()), tables.tables)

    def _catch_up(self) -> None:
        while self._waiting:
            block = self._waiting.pop()
            fullest = _candidates(block, _MOST_FIRST, least=1 if self._crowded else 2)
            self._fullest = _first(self._fullest + fullest, _MOST_FIRST)
            if self._crowded:
                emptiest = _candidates(block, _LEAST_FIRST, least=1)
                self._emptiest = _first(self._emptiest + emptiest, _LEAST_FIRST)
                self._unseen.add(block)

    def _named(self, domain: Domain, profile: Profile, are_codes: bool) -> tuple[Counted, Counted]:
        def named(entries: _Entries) -> Counted:
            return tuple((label(found), count) for found, count in entries)

        self._catch_up()
        label = Coding(domain).label
        if domain.size > profile.samples:  # An engine's workers could not know it.
            return named([entry for entry in self._fullest if entry[1] > 1]), ()
        has_gaps = are_codes and profile.distinct < domain.size
        unseen: _Entries = [(rank, 0) for rank in self._unseen.first()] if has_gaps else []
        return named(self._fullest), named(_first(unseen + self._emptiest, _LEAST_FIRST))


class _Unseen:
    """Finds the first ranks that never occur, though no machine may hold all those that do."""

    def __init__(self, ranks: int) -> None:
        self._ranks = ranks
        self._seen: list[Array] = []
        self.runs: list[Array] = []
        """The first and the last of consecutive ranks that were seen, a pair in each row."""

    def add(self, block: CountBlock) -> None:
        if block.kind == INTEGERS and (inside := block.keys < self._ranks).any():
            ranks = block.keys if inside.all() else block.keys[inside]
            # A large block is the caller's to hold anyway; of many, a narrow copy is kept.
            self._seen.append(ranks.astype(np.uint32) if self._seen else ranks)

    def shrink(self) -> None:
        """An engine keeps each stretch of ranks in one partition, so a gap within one is real."""
        if not self._seen:
            return
        seen, self._seen = np.concatenate(self._seen, dtype=np.uint32, casting="unsafe"), []
        seen.sort()
        lasts = np.append(np.flatnonzero(np.diff(seen) != 1), len(seen) - 1)
        real = np.flatnonzero((seen[lasts] + np.int64(1)) % stretch_length(self._ranks))
        if len(real) >= EXTREME_VALUES:
            lasts = lasts[: real[EXTREME_VALUES - 1] + 1]
        self.runs.append(np.column_stack([seen[np.append(0, lasts[:-1] + 1)], seen[lasts]]))

    def first(self) -> list[int]:
        self.shrink()
        edges = np.sort(np.concatenate([[[-1, self._ranks]], *self.runs], axis=None))
        gaps = (range(last + 1, first) for last, first in edges.reshape(-1, 2))
        return list(islice(chain.from_iterable(gaps), EXTREME_VALUES))


def first_rows(block: CountBlock, rows: IntArray) -> IntArray:
    """The few of these rows that have the least labels, in any order."""
    if len(rows) <= EXTREME_VALUES:
        return rows
    labels = block.keyer.sortable(block.kind, block.keys.take(rows, axis=0))
    # Text is slow to sort, so a probe first rules out most of it.
    limit = np.sort(labels[:: len(labels) // _PROBE + 1])[EXTREME_VALUES]
    early = np.flatnonzero(labels <= limit)
    return rows[early[labels[early].argsort()[:EXTREME_VALUES]]]


def _first(entries: _Entries, direction: int) -> _Entries:
    return sorted(entries, key=lambda e: (direction * e[1], sort_key(e[0])))[:EXTREME_VALUES]


def _candidates(block: CountBlock, direction: int, least: int) -> _Entries:
    """The rows past the count at which the list fills up, and the first of those that have it."""
    listed, cutoff = 0, least
    for count, values in list(block.profile.as_mapping().items())[::direction]:
        if count >= least and listed < EXTREME_VALUES:
            listed, cutoff = listed + values, count
    counts = block.counts
    rows = np.flatnonzero(counts >= cutoff if direction == _MOST_FIRST else counts <= cutoff)
    tied = counts[rows] == cutoff
    rows = np.append(rows[~tied], first_rows(block, rows[tied]))
    return list(zip(block.labels(rows), counts[rows].tolist(), strict=True))
