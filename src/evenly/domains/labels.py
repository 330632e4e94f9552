"""A list of labels."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from itertools import islice, repeat
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.columns import cells_of, distinct, first_row
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import canonical, sort_key
from evenly.domains import limits
from evenly.domains.base import CodedDomain
from evenly.domains.integers import Integers
from evenly.domains.label_matching import Matcher, are_canonical

_SHOWN = 6
_KEY_SEPARATORS = "\t,;|/- "
_SHOWN_AS_GIVEN = (str, date, time, Decimal, Fraction)


@dataclass(frozen=True, eq=False)
class Labels(CodedDomain):
    """A label's code is its position in the list."""

    labels: tuple[Hashable, ...]
    top_of: str = ""
    """The file that lists them, if its first label could be a header."""
    _matcher: Matcher = field(init=False, repr=False)
    _split_matchers: dict[int, Matcher] = field(init=False, repr=False)
    """They match a key of so many cells to a label written as one text, such as "12,25"."""

    def __post_init__(self) -> None:
        if not self.labels:
            raise InputError("the domain has no labels")
        labels = tuple(self.labels)
        if not set(map(type, labels)) <= {int, *_SHOWN_AS_GIVEN}:
            labels = tuple(map(_as_given, labels))
        matcher = Matcher(labels)
        numeric = all(type(label) is int for label in matcher.positions)
        vars(self).update(labels=labels, numeric=numeric, _matcher=matcher, _split_matchers={})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and self._matcher.positions == other._matcher.positions

    def __hash__(self) -> int:
        return hash(tuple(self._matcher.positions))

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
        found = np.fromiter(map(self._matcher.positions.get, values, repeat(-1)), np.int64)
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
        position = self._matcher.find(key)
        if position is None and isinstance(key, tuple):
            if (parts := len(key)) not in self._split_matchers:
                self._split_matchers[parts] = Matcher([_split(each, parts) for each in self.labels])
            position = self._split_matchers[parts].find(key)
        return self.size if position is None else position


def listed(values: Iterable[Any]) -> Integers | Labels:
    """Consecutive ascending integers are a range, and so get its views."""
    if isinstance(values, range):
        return Integers(values)
    if isinstance(values, Mapping):
        raise InputError(
            "a mapping is no domain, as its values would be ignored: give its .keys(), "
            "or test against weights with evenly.identity"
        )
    labels = list(islice(values, limits.LABELS + 1))
    if len(labels) > limits.LABELS:
        raise InputError(f"a domain may list at most {limits.LABELS:,} labels; give its size")
    # Iterating an Arrow array gives its own scalars.
    if labels and hasattr(labels[0], "as_py"):
        labels = [label.as_py() for label in labels]
    if isinstance(values, set | frozenset):
        labels.sort(key=lambda label: sort_key(canonical(label)))
    if labels and type(first := canonical(labels[0])) is int:
        plain = labels if are_canonical(labels) else list(map(canonical, labels))
        span = range(first, first + len(plain))
        if set(map(type, plain)) == {int} and plain == list(span):
            return Integers(span)
    return Labels(tuple(labels))


def _as_given(label: object) -> Hashable:
    """A label is shown as the user wrote it, though "1101" is the same value as 1101."""
    if isinstance(label, tuple | list):
        return tuple(map(_as_given, label))
    if isinstance(label, np.str_):
        return str(label)
    return label if isinstance(label, _SHOWN_AS_GIVEN) else canonical(label)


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
