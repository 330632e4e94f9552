"""A bounded choice of labels in which both spellings of a value are likely to be kept."""

import string
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.counting.kinds import IN_ARRAYS, SCALARS, Family, Kind
from evenly.counting.summary import CountBlock, KeyedRows, Summary
from evenly.summaries.spellings import clashes
from evenly.summaries.spellings.forms import cells_of, is_plain, text_of
from evenly.summaries.spellings.least import least_rows
from evenly.summaries.spellings.markers import is_marker, marker_rows, refuse_markers

ONLY_INTEGERS = frozenset({Family.INTEGER, Family.LONG, Family.TUPLE})
_ONE_SPELLING = ONLY_INTEGERS | (SCALARS.keys() - {Family.FRACTION})
"""Integers and times need no check unless labels of another family come."""

_LABELS = 1024
_NUMBERS = 2048  # Enough to reach past 1,000, where separators begin.
_TEXT_BYTES = 8192
_WIDEST = 256
_COMMON = 5
_WAITING_BYTES, _LEAST_BYTES = 1 << 22, 1 << 14
_SHAPES = bytes.maketrans(
    (string.ascii_letters + string.digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10
)

Sides = tuple[int, ...]
Entry = tuple[Hashable, tuple[Any, Sides]]
"""A label, with its rank and its count in each of two samples."""


def are_integers(columns: tuple[Column, ...]) -> bool:
    return all(isinstance(column, np.ndarray) and column.dtype.kind in "iu" for column in columns)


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


class Spellings(Summary):
    """Looks for one value in two spellings, and for text that marks a missing value.

    It keeps the least labels of each kind, since a change of spelling leaves small values small,
    and of two samples also the commonest.
    """

    def __init__(self) -> None:
        self._shelves: dict[Hashable, _Shelf] = {}
        self._families: set[Family] = set()
        self._passed: object = None
        self._may_be_mixed = True
        self._shapes: dict[Kind, bytes] = {}
        self._waiting: list[KeyedRows] = []
        self._room = _WAITING_BYTES

    def add_rows(self, rows: KeyedRows) -> None:
        """Integers and times wait until they are counted, and so cost nothing by themselves."""
        self._families.add(rows.kind.family)
        is_one_sample = rows.counts is None or rows.counts.ndim == 1
        if is_one_sample and rows.kind.family not in _ONE_SPELLING:
            self.keep(rows)

    def expect(self, samples: int) -> None:
        self._may_be_mixed = not self._families <= _ONE_SPELLING

    def needs_singles(self, kind: Kind) -> bool:
        return self._may_be_mixed and kind.family in _ONE_SPELLING

    def add(self, block: CountBlock) -> None:
        is_due = block.kind.family in _ONE_SPELLING or block.counts.ndim == 2
        if self._may_be_mixed and is_due and len(block.keys):
            self.keep(block)

    def keep(self, found: KeyedRows) -> None:
        """Of two samples, each label must come once. Of one, the counts play no part.

        Words cannot clash while those of each length have one shape, so they wait unsorted.
        """
        self._families.add(found.kind.family)
        self._waiting.append(found)
        self._room -= max(found.keys.nbytes, _LEAST_BYTES)
        may_wait = not self._shelves and self._room >= 0 and found.kind.family is Family.TEXT
        shape = may_wait and _shape_of_words(found.keys)
        if not shape or self._shapes.setdefault(found.kind, shape) != shape:
            self.shrink()

    def shrink(self) -> None:
        while self._waiting:
            self._shelve(self._waiting.pop())

    def _shelve(self, found: KeyedRows) -> None:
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
        self.shrink()
        other.shrink()
        self._families |= other._families
        for name, shelf in other._shelves.items():
            self._shelves.setdefault(name, _Shelf(shelf.most)).update(shelf.entries.items())

    def kept(self) -> dict[Hashable, Sides]:
        self.shrink()
        return {
            label: sides
            for shelf in self._shelves.values()
            for label, (rank, sides) in shelf.entries.items()
            if rank != shelf.limit
        }

    def check(self, size: int | None, distinct: int = 0, *, early: bool = False) -> None:
        """`size` is the domain's, if stated, and `distinct` counts the labels of two samples.

        It is `early` if so few samples have come that an honest source may have given one label.
        """
        if self._families <= _ONE_SPELLING or not self._shelves:
            return
        if (kept := self.kept()) == self._passed:
            return
        has_tuples = self._families & {Family.TUPLE, Family.OBJECT}
        for seen in _by_column(kept) if has_tuples else [kept]:
            refuse_markers(seen, early)
            if not distinct:
                clashes.refuse_in_one(seen, size or 0)
            elif distinct != size:  # A size that counts every spelling says that they differ.
                clashes.refuse_between(seen)
                clashes.refuse_two_styles(seen, whole=len(kept) == distinct)
        self._passed = None if distinct or early else kept


def _shape_of_words(text: Array) -> bytes | None:
    """Such as Aaa-000, if all these rows of bytes have it, and mean nothing but themselves."""
    shape = text[:1].tobytes().translate(_SHAPES)
    if not is_plain(shape.decode("latin-1")) or len(marker_rows(text)):
        return None
    return shape if text.tobytes().translate(_SHAPES) == shape * len(text) else None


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


def _by_column(kept: dict[Hashable, Sides]) -> list[dict[Hashable, Sides]]:
    columns: dict[int, dict[Hashable, Sides]] = defaultdict(dict)
    for label, sides in kept.items():
        for position, cell in enumerate(cells_of(label)):
            before = columns[position].get(cell, (0, 0))
            columns[position][cell] = tuple(map(sum, zip(before, sides, strict=False)))
    return list(columns.values())
