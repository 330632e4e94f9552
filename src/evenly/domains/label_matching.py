"""Finds a value among labels: exactly, or failing that by how a file would spell it."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import cached_property
from itertools import count, repeat
from typing import Any

from evenly.core import words
from evenly.core.column_numbers import whole_number
from evenly.core.errors import InputError
from evenly.core.labels import canonical

_TRUTHS = {"true": 1, "True": 1, "TRUE": 1, "false": 0, "False": 0, "FALSE": 0}
_SHORT_DECIMAL = re.compile(r"-?[0-9]{1,7}\.[0-9]{1,8}")
# Python would drop the digits past a microsecond.
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:]{5,8}(\.\d{1,6}0*)?(Z|[+-][\d:]+)?)?")


def are_canonical(labels: Sequence[Any]) -> bool:
    """A quick look, which clears the usual lists of labels and may doubt others."""
    types = set(map(type, labels))
    if types == {str}:
        return not any(map(str.isdecimal, map(str.lstrip, labels, repeat("-"))))
    return types <= {int, bool, bytes, date}


class Matcher:
    def __init__(self, labels: Sequence[Hashable]) -> None:
        self._labels = labels
        self.positions = _positions(labels)
        """By canonical label."""

    @cached_property
    def _others(self) -> list[Hashable]:
        """The labels that are not numbers, though they may spell one."""
        return [label for label in self.positions if type(label) not in (int, float, Decimal)]

    @cached_property
    def _numeric(self) -> set[int]:
        """Where every label has a number, so that 07 means 7: 0 for the whole, or a part from 1."""
        if all(isinstance(text, str) and _SHORT_DECIMAL.fullmatch(text) for text in self._others):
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
        if not self._others and isinstance(key, str) and _SHORT_DECIMAL.fullmatch(key):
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


def _positions(labels: Sequence[Hashable]) -> dict[Hashable, int]:
    if are_canonical(labels) and len(positions := dict(zip(labels, count()))) == len(labels):
        return positions
    positions = {}
    for position, label in enumerate(map(canonical, labels)):
        if label != label:
            raise InputError(f"label {position + 1:,} of the domain is missing ({label})")
        try:
            first = positions.setdefault(label, position)
        except TypeError:
            raise InputError(f"a label must be hashable, not {words.label(label)}") from None
        if first != position:
            raise InputError(f"the domain lists {words.label(label)} twice")
    return positions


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
        yield from _spellings(bool(_TRUTHS[label]))
