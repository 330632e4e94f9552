"""What orderings and draws share: taking a value apart into its items."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.columns import as_list, bytes_of, cells_of, first_row
from evenly.core.errors import OutsideDomainError
from evenly.domains.base import CodedDomain
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels

_SEPARATORS = " \t\r\n,;|/-+>[](){}'\""
_SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS.encode(), b" " * len(_SEPARATORS))


@dataclass(frozen=True, init=False)
class ItemRows(CodedDomain):
    """A value is a row of different items, and its code is their indices."""

    pool: Integers | Labels

    @property
    def items(self) -> range | tuple[Hashable, ...]:
        return self.pool.values if isinstance(self.pool, Integers) else self.pool.labels

    @property
    def _per_row(self) -> int:
        return self.pool.size

    @cached_property
    def _dtype(self) -> np.dtype[np.generic]:
        return np.min_scalar_type(self.pool.size - 1)

    def decode(self, code: int | Array) -> tuple[Hashable, ...]:
        return tuple(self.items[index] for index in np.ravel(code).tolist())

    def _indices(self, batch: Batch) -> Array:
        """Each row's items as indices, in the order given."""
        per_row, column = self._per_row, batch.columns[0]
        if not len(batch):
            return np.empty((0, per_row), self._dtype)
        if len(batch.columns) > 1:
            cells = cells_of(batch)
            self._check_lengths(np.array([len(cells)]), batch)
            indices = np.empty((per_row, len(batch)), self._dtype)
            for place, cell in enumerate(cells):
                indices[place] = self.pool.encode(Batch((cell,), place=batch.place))
            return indices.T
        items: Column
        if isinstance(column, np.ndarray) and column.ndim == 2:
            items, lengths = column.ravel(), np.array(column.shape[1:])
        else:
            items, lengths = self._split(column)
        self._check_lengths(lengths, batch)
        flat = Batch((items,), place=lambda index: batch.place(index // per_row))
        return self.pool.encode(flat).reshape(-1, per_row)

    def _check_lengths(self, lengths: Array, batch: Batch) -> None:
        if (wrong := lengths != self._per_row).any():
            row = first_row(wrong)
            raise OutsideDomainError(
                f"{batch.place(row)} has {words.counted(int(lengths[row]), 'item')}, "
                f"but {self} have {self._per_row:,}"
            )

    def _sorted_without_repeats(self, indices: Array, batch: Batch) -> Array:
        # NumPy sorts short rows fastest as 32-bit numbers.
        ascending = indices.astype(np.uint32, order="C")
        ascending.sort(axis=1)
        if (repeats := ascending[:, 1:] == ascending[:, :-1]).any():
            row, place = divmod(int(repeats.argmax()), self._per_row - 1)
            item = words.label(self.items[ascending[row, place]])
            raise OutsideDomainError(
                f"{batch.place(row)} has {item} twice, but {self} repeat no item"
            )
        return ascending

    def _split(self, column: Column) -> tuple[Column, Array]:
        """The items of cells such as "06 15 17", "[3, 1, 2]" or "CAB", and how many each has."""
        is_arrow = not isinstance(column, list | np.ndarray)
        if is_arrow and self._plain_numbers and (found := _digit_runs(column)):
            numbers, lengths = found
            if (lengths == self._per_row).all():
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
        if len(pieces) == 1 < self._per_row and self._single_characters:
            return list(pieces[0])
        return pieces


def _digit_runs(column: Any) -> tuple[Array, Array] | None:
    """The numbers in Arrow text, or None if it holds more than digits and separators."""
    import pyarrow as pa
    import pyarrow.compute as pc

    data, offsets = bytes_of(column)
    spaced = data.tobytes().translate(_SEPARATORS_TO_SPACES)
    if spaced.translate(None, b" 0123456789"):
        return None
    buffers = pa.py_buffer(offsets.astype(np.int64)), pa.py_buffer(spaced)
    text = pc.ascii_trim_whitespace(pa.LargeStringArray.from_buffers(len(column), *buffers))
    pieces = pc.ascii_split_whitespace(text)
    with suppress(pa.ArrowInvalid):
        numbers = pieces.flatten().cast(pa.int64())
        return np.from_dlpack(numbers), np.diff(np.from_dlpack(pieces.offsets))
    return None
