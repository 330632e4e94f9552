"""Taking an ordering or a draw apart into its items."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.domains.columns import as_list, bytes_of

_SEPARATORS = " \t\r\n,;|/-+>[](){}'\""
_LONGEST_NUMBER = 18
_DIGIT_TEXT = (_SEPARATORS + "0123456789").encode()


class Splitter:
    """Splits cells such as "06 15 17", "[3, 1, 2]", "a-c-b" or "CAB"."""

    def __init__(self, items: Sequence[Hashable], per_row: int) -> None:
        self.items = items
        self.per_row = per_row

    def split(self, column: Column) -> tuple[Column, Array]:
        """All the items in one column, and how many each row has."""
        is_arrow = not isinstance(column, list | np.ndarray)
        if is_arrow and self._plain_numbers and (found := _digit_runs(column)):
            numbers, lengths = found
            if (lengths == self.per_row).all():
                return numbers, lengths
        rows = as_list(column)
        if not set(map(type, rows)) <= {tuple, list}:
            rows = [self._items_in(cell) for cell in rows]
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        with suppress(TypeError, ValueError):
            return np.frombuffer(bytes(chain.from_iterable(rows)), np.uint8), lengths
        return list(chain.from_iterable(rows)), lengths

    @cached_property
    def _plain_numbers(self) -> bool:
        return all(type(item) is int and item >= 0 for item in self.items)

    @cached_property
    def _single_characters(self) -> bool:
        return all(len(str(item)) == 1 for item in self.items)

    @cached_property
    def _piece(self) -> re.Pattern[str]:
        """A run of anything but separators. A character that an item holds separates nothing."""
        used = set(chain.from_iterable(map(str, self.items)))
        separators = "".join(mark for mark in _SEPARATORS if mark not in used)
        return re.compile(f"[^\\0{re.escape(separators)}]+")

    def _items_in(self, cell: Any) -> Sequence[Any]:
        if isinstance(cell, tuple | list | set | frozenset | range):
            return tuple(cell)
        if isinstance(cell, np.ndarray):
            return as_list(cell)
        text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
        pieces = [piece for piece in self._piece.findall(text) if not piece.isspace()]
        if len(pieces) == 1 < self.per_row and self._single_characters:
            return list(pieces[0])
        return pieces


def _digit_runs(column: Any) -> tuple[Array, Array] | None:
    """The numbers in Arrow text, or None if it holds more than digits and separators."""
    data, offsets = bytes_of(column)
    if data.tobytes().translate(None, _DIGIT_TEXT):
        return None
    digits = data - np.uint8(ord("0"))
    is_digit = digits < 10
    # A number ends at a separator or with its row.
    continues = np.zeros(len(data) + 1, bool)
    continues[1:-1] = is_digit[1:] & is_digit[:-1]
    continues[offsets] = False
    starts = np.flatnonzero(is_digit & ~continues[:-1])
    numbers, going, places = digits[starts].astype(np.int64), continues[starts + 1], starts + 1
    for _ in range(_LONGEST_NUMBER):
        if not going.any():
            return numbers, np.diff(np.searchsorted(starts, offsets))
        numbers = np.where(going, numbers * 10 + digits.take(places, mode="clip"), numbers)
        places += going
        going = continues[places]
    return None
