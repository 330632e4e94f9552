"""The values seen most and least often."""

from collections.abc import Hashable
from typing import Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES
from evenly.counting.kinds import Kind
from evenly.counting.summary import CountBlock, Summary

Entries = list[tuple[Hashable, int]]
MOST_FIRST, LEAST_FIRST = -1, 1
_FEW_ROWS = 4 * EXTREME_VALUES
_MOST_COLUMNS = 1024
"""np.lexsort takes hundreds of bytes for each column, however few the rows."""


class Extremes(Summary):
    """Ties go to the least label. In a sample smaller than its domain, only repeats matter."""

    def __init__(self, domain_size: int) -> None:
        self._domain_size, self._crowded = domain_size, True
        self.fullest: Entries = []
        self.emptiest: Entries = []

    def expect(self, samples: int) -> None:
        self._crowded = self._domain_size <= samples

    def needs_singles(self, kind: Kind) -> bool:
        return self._crowded

    def add(self, block: CountBlock) -> None:
        top = max(_cutoff(block.profile, MOST_FIRST), 1 if self._crowded else 2)
        fullest = _entries(block, block.counts >= top, MOST_FIRST)
        self.fullest = first_entries(self.fullest + fullest, MOST_FIRST)
        if self._crowded:
            bottom = _cutoff(block.profile, LEAST_FIRST)
            emptiest = _entries(block, block.counts <= bottom, LEAST_FIRST)
            self.emptiest = first_entries(self.emptiest + emptiest, LEAST_FIRST)

    def merge(self, other: Self) -> None:
        self.fullest = first_entries(self.fullest + other.fullest, MOST_FIRST)
        self.emptiest = first_entries(self.emptiest + other.emptiest, LEAST_FIRST)


def first_entries(entries: Entries, direction: int) -> Entries:
    return sorted(entries, key=lambda e: (direction * e[1], sort_key(e[0])))[:EXTREME_VALUES]


def first_rows(block: CountBlock, rows: IntArray, *leading: Array) -> IntArray:
    """The first few of these rows, by the leading columns and then by label, in any order."""
    if len(rows) <= EXTREME_VALUES:
        return rows
    labels = block.keyer.sortable(block.kind, block.keys.take(rows, axis=0))
    if labels.ndim == 2 and labels.shape[1] > _MOST_COLUMNS and labels.dtype.kind == "u":
        labels = _ranks(labels)
    columns = [*leading, *labels.reshape(len(rows), -1).T]
    settled, tied = np.empty(0, np.int64), np.arange(len(rows))
    for column in columns:
        if len(tied) <= _FEW_ROWS:
            break
        values, wanted = column[tied], EXTREME_VALUES - len(settled)
        cutoff = np.partition(values, wanted - 1)[wanted - 1]
        settled, tied = np.append(settled, tied[values < cutoff]), tied[values == cutoff]
    left = np.append(settled, tied)
    return rows[left[np.lexsort([column[left] for column in columns[::-1]])[:EXTREME_VALUES]]]


def _ranks(rows: Array) -> IntArray:
    """Each row's place in dictionary order."""
    texts = [row.tobytes() for row in rows.astype(rows.dtype.newbyteorder(">"), copy=False)]
    return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))


def _cutoff(profile: Profile, direction: int) -> int:
    """The count at which the list of extremes fills up."""
    listed = count = 0
    for count, values in list(profile.as_mapping().items())[::direction]:  # noqa: B007
        if (listed := listed + values) >= EXTREME_VALUES:
            break
    return count


def _entries(block: CountBlock, wanted: Array, direction: int) -> Entries:
    rows = wanted.nonzero()[0]
    rows = first_rows(block, rows, direction * block.counts[rows])
    return list(zip(block.labels(rows), block.counts[rows].tolist(), strict=True))
