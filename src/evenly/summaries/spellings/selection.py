"""A bounded choice of labels in which both spellings of a value are likely to be kept."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.counting.kinds import IN_ARRAYS, Family
from evenly.counting.summary import KeyedRows
from evenly.counting.text import as_strings
from evenly.summaries.spellings.forms import cells_of, text_of
from evenly.summaries.spellings.markers import is_marker, marker_rows

_LABELS = 1024
_NUMBERS = 2048  # Enough to reach past 1,000, where separators begin.
_TEXT_BYTES = 8192
_WIDEST = 256
_COMMON = 5
_THINNING = 8
_LOWER_CASE = np.uint8(0x20)

Sides = tuple[int, ...]
Entry = tuple[Hashable, tuple[Any, Sides]]
"""A label, with its rank and its count in each of two samples."""


class _Shelf:
    """The labels of least rank."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.entries: dict[Hashable, tuple[Any, Sides]] = {}
        self.limit: Any = None
        """Once it is full, its greatest rank. Which labels of that rank it holds is chance."""

    def update(self, entries: Iterable[Entry]) -> None:
        self.entries.update(entries)
        if len(self.entries) > self.most:
            least = sorted(self.entries.items(), key=lambda entry: entry[1][0])[: self.most + 1]
            self.entries, self.limit = dict(least), least[-1][1][0]


class Selection:
    """The least labels of each kind, since a change of spelling leaves small values small.

    Of two samples it also keeps the commonest.
    """

    def __init__(self) -> None:
        self._shelves: dict[Hashable, _Shelf] = {}

    def __bool__(self) -> bool:
        return bool(self._shelves)

    def add(self, found: KeyedRows) -> None:
        """Of two samples, each label must come once. Of one, the counts play no part."""
        kind, keys = found.kind, found.keys
        counts = found.counts if found.counts is not None and found.counts.ndim == 2 else None

        def shelve(name: Hashable, most: int, rows: IntArray, ranks: list[Any]) -> None:
            sides = [()] * len(rows) if counts is None else map(tuple, counts[:, rows].T.tolist())
            entries = zip(found.labels(rows), zip(ranks, sides, strict=True), strict=True)
            self._shelves.setdefault(name, _Shelf(most)).update(entries)

        for name, most, among, order in _orders(found):
            limit = self._shelves.setdefault((kind, name), _Shelf(most)).limit
            rows, ranks = least_rows(order, most + 1, limit)
            shelve((kind, name), most, rows if among is None else among[rows], ranks.tolist())
        if kind.family is Family.OBJECT or not keys.size:
            rows = np.unique(keys, return_index=True)[1] if keys.size else np.arange(1)
            cells = list(map(cells_of, found.labels(rows)))
            texts = [" ".join(map(text_of, each)).casefold() for each in cells]
            least = sorted(range(len(rows)), key=texts.__getitem__)[: _LABELS + 1]
            marked = [row for row, each in enumerate(cells) if any(map(is_marker, each))]
            for name, chosen in ("objects", least), ("markers", marked):
                shelve(name, _LABELS, rows[chosen], [texts[row] for row in chosen])
        for name, rows, seen in () if counts is None else _commonest(counts):
            shelve(name, _LABELS, rows, (-seen).tolist())

    def merge(self, other: Self) -> None:
        for name, shelf in other._shelves.items():
            self._shelves.setdefault(name, _Shelf(shelf.most)).update(shelf.entries.items())

    def kept(self) -> dict[Hashable, Sides]:
        return {
            label: sides
            for shelf in self._shelves.values()
            for label, (rank, sides) in shelf.entries.items()
            if rank != shelf.limit
        }


def _orders(found: KeyedRows) -> Iterator[tuple[Hashable, int, IntArray | None, Array]]:
    """For each shelf of a kind: its name, its size, its rows (None for all), and their order."""
    (family, width), keys = found.kind, found.keys
    if family is Family.TUPLE:
        yield "all", _LABELS, None, keys.astype(">u8").view(np.uint8)
    elif family in IN_ARRAYS:
        bits = keys.astype(np.uint64, copy=False)
        yield "all", _NUMBERS, None, bits
        if bits.max() >> 63:  # Negative numbers come last among those.
            rows = np.flatnonzero(bits.view(np.int64) < 0)
            yield "minus", _NUMBERS, rows, bits[rows] if family is Family.FRACTION else ~bits[rows]
    elif family is Family.ZONED_MOMENT:
        yield "all", _NUMBERS, None, keys.view(">u8")[:, 0].astype(np.uint64)
    elif 0 < width <= _WIDEST:
        most = min(_LABELS, _TEXT_BYTES // width)
        yield "all", most, None, keys
        # Other text of their width could crowd out ISO dates.
        if width >= len("2024-01-01") and len(rows := np.flatnonzero(keys[:, 4] == ord("-"))):
            yield "dates", most, rows, keys[rows]
        if family is Family.TEXT and len(rows := marker_rows(keys)):
            yield "markers", most, rows, keys[rows]


def _commonest(counts: IntArray) -> Iterator[tuple[Hashable, IntArray, IntArray]]:
    """Of each sample: its commonest labels, and the commonest of those that the other lacks."""
    for side, (ours, theirs) in enumerate((counts, counts[::-1])):
        common = np.flatnonzero(ours >= _COMMON)
        for alone, rows in enumerate((common, common[theirs[common] == 0])):
            if len(rows) > _LABELS:
                rows = rows[np.argpartition(-ours[rows], _LABELS)[: _LABELS + 1]]
            yield (side, alone), rows, ours[rows]


def least_rows(keys: Array, most: int, limit: Any = None) -> tuple[IntArray, Array]:
    """A row for each of the least distinct keys, and its rank. Those past `limit` may be left out.

    Keys are unsigned numbers, or rows of bytes, which rank by their lower case first.
    """
    rows = np.arange(len(keys)) if limit is None else _up_to(keys, limit)
    if len(rows) > _THINNING * most:  # The least of some of them give a limit.
        _, ranks = least_rows(keys[rows[::_THINNING]], most)
        if len(ranks) == most:
            rows = _up_to(keys, ranks[-1])
    some = keys[rows]
    ranks = some if some.ndim == 1 else as_strings(np.hstack([some | _LOWER_CASE, some]))
    ranks, firsts = np.unique(ranks, return_index=True)
    return rows[firsts[:most]], ranks[:most]


def _up_to(keys: Array, limit: Any) -> IntArray:
    if keys.ndim == 1:
        return np.flatnonzero(keys <= limit)
    return np.flatnonzero(as_strings(keys | _LOWER_CASE) <= limit[: keys.shape[1]])
