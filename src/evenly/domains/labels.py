"""A list of labels."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import repeat

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import canonical
from evenly.domains.base import CodedDomain
from evenly.domains.columns import cells_of, distinct, first_row
from evenly.domains.whole_numbers import whole_number

_SHOWN = 6
_KEY_SEPARATORS = "\t,;|/- "
_TRUTHS = {"true": 1, "True": 1, "TRUE": 1, "false": 0, "False": 0, "FALSE": 0}
_SHORT_DECIMAL = re.compile(r"-?[0-9]{1,7}\.[0-9]{1,8}")
# Python would drop the digits past a microsecond.
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:]{5,8}(\.\d{1,6}0*)?(Z|[+-][\d:]+)?)?")


@dataclass(frozen=True, eq=False)
class Labels(CodedDomain):
    """A label's code is its position in the list."""

    labels: tuple[Hashable, ...]
    top_of: str = ""
    """The file that lists them, if its first label could be a header."""

    def __post_init__(self) -> None:
        if not self.labels:
            raise InputError("the domain has no labels")
        object.__setattr__(self, "labels", tuple(map(_as_given, self.labels)))
        self._matchers[1] = matcher = _Matcher(self.labels)
        object.__setattr__(self, "numeric", set(map(type, matcher.positions)) == {int})

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Labels)
            and self._matchers[1].positions == other._matchers[1].positions
        )

    def __hash__(self) -> int:
        return hash(tuple(self._matchers[1].positions))

    @property
    def size(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        if self.size <= _SHOWN:
            return f"{{{', '.join(map(words.label, self.labels))}}}"
        return f"{self.size:,} labels ({', '.join(map(words.label, self.labels[:3]))}, ...)"

    def encode(self, batch: Batch) -> Array:
        dtype = np.min_scalar_type(self.size)
        if not len(batch):
            return np.empty(0, dtype)
        cells = cells_of(batch)
        values, rows = distinct(cells[0]) if len(cells) == 1 else _distinct_keys(cells)
        found = np.fromiter(map(self._matchers[1].positions.get, values, repeat(-1)), np.int64)
        for index in np.flatnonzero(found < 0).tolist():
            found[index] = self._position(values[index])
        codes = found.astype(dtype).take(rows)
        if codes.max() == self.size:
            row = first_row(codes == self.size)
            value = words.label(values[rows[row]])
            raise OutsideDomainError(f"{value} at {batch.place(row)} is outside the domain {self}")
        return codes

    def decode(self, code: int | Array) -> Hashable:
        return self.labels[int(code)]

    def _position(self, value: object) -> int:
        """The position of a value's label, or the size if it has none."""
        key = canonical(value)
        position = self._matchers[1].find(key)
        if position is None and isinstance(key, tuple):
            position = self._split_matcher(len(key)).find(key)
        return self.size if position is None else position

    @cached_property
    def _matchers(self) -> dict[int, "_Matcher"]:
        """By the number of cells in a key."""
        return {}

    def _split_matcher(self, parts: int) -> "_Matcher":
        """Matches a key of several cells to a label written as one text, such as "12,25"."""
        if parts not in self._matchers:
            self._matchers[parts] = _Matcher([_split(label, parts) for label in self.labels])
        return self._matchers[parts]


class _Matcher:
    """Finds a value among labels: exactly, or failing that by how a file would spell it."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self._labels = labels
        self.positions: dict[Hashable, int] = {}
        for position, label in enumerate(map(canonical, labels)):
            if label != label:
                raise InputError(f"label {position + 1:,} of the domain is missing ({label})")
            try:
                first = self.positions.setdefault(label, position)
            except TypeError:
                raise InputError(f"a label must be hashable, not {words.label(label)}") from None
            if first != position:
                raise InputError(f"the domain lists {words.label(label)} twice")

    @cached_property
    def _numeric(self) -> set[int]:
        """Where every label has a number, so that 07 means 7: 0 for the whole, or a part from 1."""
        if set(map(type, self.positions)) <= {int, float, Decimal}:
            return {0}
        keys = [label for label in self.positions if isinstance(label, tuple)]
        parts = enumerate(zip(*keys, strict=False), 1)
        return {place for place, part in parts if all(type(cell) is int for cell in part)}

    @cached_property
    def _spelled(self) -> dict[Hashable, int | None]:
        """Positions by spelling. One that two labels share finds neither."""
        spelled: dict[Hashable, int | None] = {}
        for position, label in enumerate(self._labels):
            for spelling in (*_spellings(label), *_meanings(label)):
                if spelled.setdefault(spelling, position) != position:
                    spelled[spelling] = None
        return spelled

    def find(self, key: Hashable) -> int | None:
        if key in self.positions:
            return self.positions[key]
        if isinstance(key, tuple):
            key = tuple(self._tidy(cell, place) for place, cell in enumerate(key, 1))
        else:
            key = self._tidy(key, 0)
        spellings = [key, *_spellings(key)]
        # Where no label is text, "0.10" can only mean a number.
        if 0 in self._numeric and isinstance(key, str) and _SHORT_DECIMAL.fullmatch(key):
            spellings.append(float(key))
        for spelling in spellings:
            position = self.positions.get(spelling, self._spelled.get(spelling))
            if position is not None:
                return position
        return None

    def _tidy(self, cell: Hashable, place: int) -> Hashable:
        if place in self._numeric and (number := whole_number(cell)) is not None:
            return number
        return canonical(cell.strip()) if isinstance(cell, str) else cell


def _as_given(label: object) -> Hashable:
    """A label is shown as the user wrote it, though "1101" is the same value as 1101."""
    if isinstance(label, tuple | list):
        return tuple(map(_as_given, label))
    if isinstance(label, np.str_):
        return str(label)
    return label if isinstance(label, str | date | time | Decimal | Fraction) else canonical(label)


def _spellings(label: Hashable) -> Iterator[Hashable]:
    """The other forms in which a label may appear in a file."""
    if isinstance(label, Enum):
        yield label.name
        if isinstance(label.value, str | int):
            yield canonical(label.value)
    elif isinstance(label, bool):
        yield from (str(label), str(label).lower(), str(label).upper())
    elif isinstance(label, bytes):
        yield canonical(label.decode(errors="surrogateescape"))
    elif isinstance(label, tuple):
        yield tuple(next(_spellings(cell), cell) for cell in label)
    elif isinstance(label, str):
        if not unicodedata.is_normalized("NFC", label):
            yield unicodedata.normalize("NFC", label)
        if _ISO_DATE.fullmatch(label):
            with suppress(ValueError):
                yield canonical(datetime.fromisoformat(label))
    elif not isinstance(label, int):
        yield str(label)
        if isinstance(label, Decimal):
            yield float(label)


def _meanings(label: Hashable) -> Iterator[Hashable]:
    """What a label such as "0.50" or "true" stands for in a column of floats or booleans."""
    if isinstance(label, tuple):
        yield tuple(next(_meanings(cell), cell) for cell in label)
    elif isinstance(label, str) and _SHORT_DECIMAL.fullmatch(label):
        yield canonical(float(label))
    elif isinstance(label, str) and label in _TRUTHS:
        yield _TRUTHS[label]


def _split(label: Hashable, parts: int) -> Hashable:
    if isinstance(label, str):
        for separator in _KEY_SEPARATORS:
            if label.count(separator) == parts - 1:
                return tuple(canonical(cell.strip()) for cell in label.split(separator))
    return label


def _distinct_keys(cells: list[Column]) -> tuple[list[tuple[Hashable, ...]], Array]:
    """Like `distinct`, for the tuples that several columns make."""
    keys: list[tuple[Hashable, ...]] = [()]
    rows = np.zeros(len(cells[0]), np.int64)
    for column in cells:
        values, indices = distinct(column)
        pairs, rows = distinct(rows * len(values) + indices)
        keys = [(*keys[pair // len(values)], values[pair % len(values)]) for pair in pairs]
    return keys, rows
