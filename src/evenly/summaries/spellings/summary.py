"""A bounded choice of labels in which both spellings of a value are likely to be kept."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from heapq import nsmallest
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.labels import sort_key
from evenly.counting.kinds import IN_ARRAYS, Family, Keyer, Kind
from evenly.counting.summary import CountBlock, KeyedRows, Summary
from evenly.summaries.spellings import clashes
from evenly.summaries.spellings.forms import cells_of, text_of
from evenly.summaries.spellings.least import as_strings, least_rows
from evenly.summaries.spellings.markers import is_marker, marker_rows, refuse_markers

ONLY_INTEGERS = frozenset({Family.INTEGER, Family.LONG, Family.TUPLE})
"""Labels of these families alone have one spelling each, and need no check."""

_LABELS = 1024
# Enough to reach past 1,000, where separators begin.
_NUMBERS = 2048
_TEXT_BYTES = 8192
_WIDEST = 256
_COMMON = 5
_DASH = ord("-")

Sides = tuple[int, ...]


def are_integers(columns: tuple[Column, ...]) -> bool:
    return all(isinstance(column, np.ndarray) and column.dtype.kind in "iu" for column in columns)


class _Shelf:
    """The labels of least rank."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.entries: dict[Hashable, tuple[Any, Sides]] = {}
        self.limit: Any = None
        """Once it is full, the greatest rank that it holds."""

    def update(self, entries: dict[Hashable, tuple[Any, Sides]]) -> None:
        if entries.keys() <= self.entries.keys():
            return
        self.entries.update(entries)
        if len(self.entries) >= self.most:
            kept = nsmallest(self.most, self.entries.items(), key=lambda entry: entry[1][0])
            self.entries, self.limit = dict(kept), kept[-1][1][0]


class Spellings(Summary):
    """Looks for one value in two spellings, and for text that marks a missing value.

    It keeps the least labels of each kind and width, since a change of spelling leaves small
    values small, and of two samples also the commonest. What it keeps does not depend on the
    order or the partition of the rows.
    """

    def __init__(self) -> None:
        self._shelves: dict[Hashable, _Shelf] = {}
        self._families: set[Family] = set()
        self._passed: object = None
        self._may_be_mixed = True

    def add_rows(self, rows: KeyedRows) -> None:
        """Integers wait until they are counted, so that they cost nothing if nothing else comes."""
        self._families.add(rows.kind.family)
        is_one_sample = rows.counts is None or rows.counts.ndim == 1
        if is_one_sample and rows.kind.family not in ONLY_INTEGERS:
            self.keep(rows)

    def expect(self, samples: int) -> None:
        self._may_be_mixed = not self._families <= ONLY_INTEGERS

    def needs_singles(self, kind: Kind) -> bool:
        return self._may_be_mixed and kind.family in ONLY_INTEGERS

    def add(self, block: CountBlock) -> None:
        is_due = block.kind.family in ONLY_INTEGERS or block.counts.ndim == 2
        if self._may_be_mixed and is_due and len(block.keys):
            self.keep(block)

    def keep(self, found: KeyedRows) -> None:
        """Of two samples, each label must come once. Of one, the counts play no part."""
        keyer, kind, keys = found.keyer, found.kind, found.keys
        counts = () if found.counts is None or found.counts.ndim == 1 else tuple(found.counts)

        def shelve(name: Hashable, most: int, rows: IntArray, ranks: list[Any]) -> None:
            sides = (
                np.array([side[rows] for side in counts]).reshape(len(counts), len(rows)).T.tolist()
            )
            entries = zip(ranks, map(tuple, sides), strict=True)
            shelf = self._shelves.setdefault(name, _Shelf(most))
            shelf.update(dict(zip(keyer.labels(kind, keys[rows]), entries, strict=True)))

        self._families.add(kind.family)
        for name, most, rows, ranks in self._least(keyer, kind, keys):
            if len(rows):
                shelve(name, most, rows, ranks)
        for name, rows, seen in _commonest(*counts):
            shelve(name, _LABELS, *_most_frequent(keyer, kind, keys, rows, seen))

    def merge(self, other: Self) -> None:
        self._families |= other._families
        for name, shelf in other._shelves.items():
            self._shelves.setdefault(name, _Shelf(shelf.most)).update(shelf.entries)

    def kept(self) -> dict[Hashable, Sides]:
        entries = (entry for shelf in self._shelves.values() for entry in shelf.entries.items())
        return {label: sides for label, (_, sides) in entries}

    def check(self, size: int | None, distinct: int = 0, *, early: bool = False) -> None:
        """`size` is the domain's, if stated, and `distinct` counts the labels of two samples.

        It is `early` if so few samples have come that an honest source may have given one label.
        """
        if self._families <= ONLY_INTEGERS:
            return
        if (kept := self.kept()) == self._passed:
            return
        for seen in _by_column(kept):
            refuse_markers(seen, early)
            if not distinct:
                clashes.refuse_in_one(seen, size or 0)
            elif distinct != size:  # A size that counts every spelling says that they differ.
                clashes.refuse_between(seen)
                clashes.refuse_two_styles(seen, whole=len(kept) == distinct)
        self._passed = None if distinct or early else kept

    def _least(
        self, keyer: Keyer, kind: Kind, keys: Array
    ) -> Iterator[tuple[Hashable, int, IntArray, list[Any]]]:
        """For each shelf: its name, its size, and the rows that may belong there, with ranks."""

        def least(name: Hashable, most: int, order: Array) -> tuple[IntArray, list[Any]]:
            limit = self._shelves[name].limit if name in self._shelves else None
            rows, ranks = least_rows(order, most, limit)
            return rows, ranks.tolist()

        if kind.family is Family.TUPLE:
            order = keys.astype(">u8").view(np.uint8)
            yield kind, _LABELS, *least(kind, _LABELS, order)
        elif kind.family in IN_ARRAYS:
            for negative, among, sizes in _by_sign(keyer.values(kind, keys)):
                rows, ranks = least((kind, negative), _NUMBERS, sizes)
                yield (kind, negative), _NUMBERS, rows if among is None else among[rows], ranks
        elif keys.ndim == 1 or not kind.width:
            rows = np.unique(keys, return_index=True)[1] if keys.ndim == 1 else np.arange(1)
            yield from _least_objects(rows, keyer.labels(kind, keys[rows]))
        elif kind.width <= _WIDEST:
            most = min(_LABELS, _TEXT_BYTES // kind.width)
            yield kind, most, *least(kind, most, keys)
            # ISO dates have a shelf of their own, or others of their width could crowd them out.
            if kind.width >= len("2024-01-01") and len(
                dated := np.flatnonzero(keys[:, 4] == _DASH)
            ):
                rows, ranks = least((kind, "dates"), most, keys[dated])
                yield (kind, "dates"), most, dated[rows], ranks
            if kind.family is Family.TEXT and len(rows := marker_rows(keys)):
                rows = rows[least_rows(keys[rows], len(rows))[0]]
                yield _markers(rows, keyer.labels(kind, keys[rows]))


def _by_sign(values: Array) -> Iterator[tuple[bool, IntArray | None, Array]]:
    """The rows of each sign (None for all), with unsigned keys that rank as their sizes do."""
    if values.dtype.kind in "iu" and values.itemsize < 8:
        values = values.astype(np.int64)
    values = values.view(np.int64) if values.dtype.kind in "mM" else values
    if values.min() >= 0:
        yield False, None, values.view(np.uint64)
        return
    for negative in (False, True):
        rows = np.flatnonzero((values < 0) == negative)
        yield negative, rows, np.abs(values[rows]).view(np.uint64)


def _least_objects(
    rows: IntArray, labels: list[Hashable]
) -> Iterator[tuple[Hashable, int, IntArray, list[Any]]]:
    texts = [" ".join(map(_brief, cells_of(label))).casefold() for label in labels]
    last = nsmallest(_LABELS, texts)[-1]
    chosen = [row for row, text in enumerate(texts) if text <= last]
    yield "objects", _LABELS, rows[chosen], [(texts[row], sort_key(labels[row])) for row in chosen]
    yield _markers(rows, labels)


def _brief(cell: Hashable) -> str:
    """Python refuses to write out a very long integer."""
    return "" if isinstance(cell, int) and cell.bit_length() > 4096 else text_of(cell)


def _markers(rows: IntArray, labels: list[Hashable]) -> tuple[Hashable, int, IntArray, list[Any]]:
    chosen = [row for row, label in enumerate(labels) if any(map(is_marker, cells_of(label)))]
    return "markers", _LABELS, rows[chosen], [sort_key(labels[row]) for row in chosen]


def _commonest(*counts: IntArray) -> Iterator[tuple[Hashable, IntArray, IntArray]]:
    """Of each sample: its commonest labels, and the commonest of those that the other lacks."""
    for side, (ours, theirs) in enumerate(zip(counts, counts[::-1], strict=True)):
        common = np.flatnonzero(ours >= _COMMON)
        for alone, rows in enumerate((common, common[theirs[common] == 0])):
            if len(rows):
                yield (side, alone), rows, ours


def _most_frequent(
    keyer: Keyer, kind: Kind, keys: Array, rows: IntArray, counts: IntArray
) -> tuple[IntArray, list[Any]]:
    """The commonest of these rows, with ranks that settle ties in the same way in any block."""
    if len(rows) > _LABELS:
        rows = rows[counts[rows] >= np.partition(counts[rows], -_LABELS)[-_LABELS]]
    if kind.family is Family.OBJECT:
        order: list[Any] = list(map(sort_key, keyer.labels(kind, keys[rows])))
    else:
        sortable = keyer.sortable(kind, keys[rows])
        if kind.family not in IN_ARRAYS:
            sortable = as_strings(sortable) if kind.width else rows * 0
        columns = np.atleast_2d(sortable.T)[::-1]
        chosen = np.lexsort([*columns, -counts[rows]])[:_LABELS]
        rows, order = rows[chosen], sortable[chosen].tolist()
    return rows, [
        (-count, kind, tie) for count, tie in zip(counts[rows].tolist(), order, strict=True)
    ]


def _by_column(kept: dict[Hashable, Sides]) -> list[dict[Hashable, Sides]]:
    columns: dict[int, dict[Hashable, Sides]] = defaultdict(dict)
    for label, sides in kept.items():
        for position, cell in enumerate(cells_of(label)):
            before = columns[position].get(cell)
            columns[position][cell] = (
                tuple(map(sum, zip(before, sides, strict=True))) if before else sides
            )
    return [columns[position] for position in sorted(columns)]
