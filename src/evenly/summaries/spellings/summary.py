"""Looks for one value in two spellings, and for text that marks a missing value."""

import string
from collections import defaultdict
from collections.abc import Hashable
from typing import Self

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.counting.kinds import SCALARS, Family, Kind
from evenly.counting.summary import CountBlock, KeyedRows, Summary
from evenly.summaries.spellings import clashes
from evenly.summaries.spellings.forms import cells_of, is_plain
from evenly.summaries.spellings.markers import marker_rows, refuse_markers
from evenly.summaries.spellings.selection import Selection, Sides

ONLY_INTEGERS = frozenset({Family.INTEGER, Family.LONG, Family.TUPLE})
_ONE_SPELLING = ONLY_INTEGERS | (SCALARS.keys() - {Family.FRACTION})
"""Integers and times need no check unless labels of another family come."""

_WAITING_BYTES, _LEAST_BYTES = 1 << 22, 1 << 14
_SHAPES = bytes.maketrans(
    (string.ascii_letters + string.digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10
)


def are_integers(columns: tuple[Column, ...]) -> bool:
    return all(isinstance(column, np.ndarray) and column.dtype.kind in "iu" for column in columns)


class Spellings(Summary):
    def __init__(self) -> None:
        self._selection = Selection()
        self._families: set[Family] = set()
        self._may_be_mixed = True
        self._shapes: dict[Kind, bytes] = {}
        self._waiting: list[KeyedRows] = []
        self._room = _WAITING_BYTES

    def add_rows(self, rows: KeyedRows) -> None:
        self._families.add(rows.kind.family)

    def expect(self, samples: int) -> None:
        self._may_be_mixed = not has_one_spelling(self._families)

    def needs_singles(self, kind: Kind) -> bool:
        return self._may_be_mixed

    def add(self, block: CountBlock) -> None:
        if self._may_be_mixed and len(block.keys):
            self.keep(block)

    def keep(self, found: KeyedRows) -> None:
        """Words cannot clash while those of each length have one shape, so they wait unread."""
        self._families.add(found.kind.family)
        self._waiting.append(found)
        self._room -= max(found.keys.nbytes, _LEAST_BYTES)
        may_wait = not self._selection and self._room >= 0 and found.kind.family is Family.TEXT
        shape = may_wait and _shape_of_words(found.keys)
        if not shape or self._shapes.setdefault(found.kind, shape) != shape:
            self.shrink()

    def shrink(self) -> None:
        while self._waiting:
            self._selection.add(self._waiting.pop())

    def merge(self, other: Self) -> None:
        self.shrink()
        other.shrink()
        self._families |= other._families
        self._selection.merge(other._selection)

    @property
    def are_numbers(self) -> bool:
        return self._families <= {Family.INTEGER, Family.FRACTION}

    def kept(self) -> dict[Hashable, Sides]:
        self.shrink()
        return self._selection.kept()

    def check(self, size: int | None, distinct: int = 0, *, early: bool = False) -> None:
        """`size` is the domain's, if stated, and `distinct` counts the labels of two samples.

        It is `early` if so few samples have come that an honest source may have given one label.
        """
        if has_one_spelling(self._families) or not self._selection:
            return
        kept = self.kept()
        has_tuples = self._families & {Family.TUPLE, Family.OBJECT}
        for seen in _by_column(kept) if has_tuples else [kept]:
            refuse_markers(seen, early)
            if not distinct:
                clashes.refuse_in_one(seen, size or 0)
            elif distinct != size:  # A size that counts every spelling says that they differ.
                clashes.refuse_between(seen)
                clashes.refuse_two_styles(seen, whole=len(kept) == distinct)


def has_one_spelling(families: set[Family]) -> bool:
    return families <= _ONE_SPELLING or families == {Family.ZONED_MOMENT}


def _shape_of_words(text: Array) -> bytes | None:
    """Such as Aaa-000, if all these rows of bytes have it, and mean nothing but themselves."""
    shape = text[:1].tobytes().translate(_SHAPES)
    if not is_plain(shape.decode(errors="replace")) or len(marker_rows(text)):
        return None
    return shape if text.tobytes().translate(_SHAPES) == shape * len(text) else None


def _by_column(kept: dict[Hashable, Sides]) -> list[dict[Hashable, Sides]]:
    columns: dict[int, dict[Hashable, Sides]] = defaultdict(dict)
    for label, sides in kept.items():
        for position, cell in enumerate(cells_of(label)):
            before = columns[position].get(cell, (0, 0))
            columns[position][cell] = tuple(map(sum, zip(before, sides, strict=False)))
    return list(columns.values())
