"""Which of a table's columns play which role, for frames, engines and files alike."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any, Generic, NamedTuple, TypeVar

from evenly.core import words
from evenly.core.batch import Batch, Column, Place
from evenly.core.errors import InputError
from evenly.inputs.values import count_column_of

Item = TypeVar("Item")
Other = TypeVar("Other")

_MOST_LISTED = 40
_MOST_NAMED = 8


class Roles(NamedTuple, Generic[Item]):
    """The columns in each role: first as the user's keys, then as indices, then as data."""

    values: tuple[Item, ...]
    unit: tuple[Item, ...] = ()
    counts: tuple[Item, ...] = ()

    @property
    def all(self) -> list[Item]:
        return list(chain(*self))

    def map(self, function: Callable[[Item], Other]) -> "Roles[Other]":
        return Roles(*(tuple(map(function, role)) for role in self))


def wanted_roles(column: Any, count_column: Any, unit: Any) -> Roles[Any]:
    def alone(key: Any) -> tuple[Any, ...]:
        return () if key is None else (key,)

    several = isinstance(column, Iterable) and not isinstance(column, str | bytes)
    return Roles(tuple(column) if several else alone(column), alone(unit), alone(count_column))


def as_batch(columns: Roles[Column], place: Place) -> Batch:
    """The unit follows the values, until `OncePerUnit` or an engine takes it off."""
    counts = count_column_of(columns.counts[0], place) if columns.counts else None
    return Batch(columns.values + columns.unit, counts, place)


def position(key: Hashable, width: int) -> int | None:
    """The index that a key means, if it can be a 1-based position."""
    text = str(key).strip()
    fits = text.isdecimal() and len(text) < 10 and 1 <= int(text) <= width
    return int(text) - 1 if fits else None


def matches(key: Hashable, names: Sequence[Hashable]) -> list[int]:
    """The indices of the names that equal the key, exactly or else in another letter case."""
    exact = [index for index, name in enumerate(names) if name == key]
    if exact or not isinstance(key, str):
        return exact
    return [index for index, name in enumerate(names) if _folded(name) == _folded(key)]


def _folded(name: Hashable) -> str:
    return unicodedata.normalize("NFC", str(name).strip().removeprefix("# ").casefold())


@dataclass(frozen=True)
class Chooser:
    """Finds columns, or a workbook's sheets, by name or by position."""

    table: str
    """What messages call it."""
    names: Sequence[Hashable]
    named: bool = True
    """If not, the names are only the first row's cells."""
    noun: str = "column"

    def choose(
        self, wanted: Roles[Any], unused: Sequence[int] = (), row_names: Sequence[int] = ()
    ) -> Roles[int]:
        """If no values are named, they are all the columns that are left.

        `row_names` are the columns of an index. They are the values only beside counts alone.
        """
        chosen = wanted.map(self.find)
        if chosen.values:
            return chosen
        left = set(range(len(self.names))) - {*chosen.all, *unused, *row_names}
        if not left and chosen.counts:
            left = set(row_names) - set(chosen.all)
        if not left:
            raise InputError(f"{self.table} has no column left to hold the values")
        return chosen._replace(values=tuple(sorted(left)))

    def find(self, key: Hashable) -> int:
        found = matches(key, self.names) if self.named else []
        if len(found) > 1:
            raise InputError(
                f"{self.table} has {len(found)} {self.noun}s named {words.label(key)}; "
                f"choose one by its position, such as {found[0] + 1}"
            )
        index = found[0] if found else position(key, len(self.names))
        if index is None or not (found or self._has_positions):
            raise InputError(
                f"{self.table} has no {self.noun} {words.label(key)}; "
                f"its {self.noun}s are {self.listed}"
            )
        return index

    @property
    def _has_positions(self) -> bool:
        """Beside the names 0 and 1, a 2 is far likelier a slip than a position."""
        return not any(isinstance(name, Integral) for name in self.names)

    @property
    def listed(self) -> str:
        shown = list(map(words.label, self.names[:_MOST_LISTED]))
        if self._has_positions:
            shown = [f"{name} ({place})" for place, name in enumerate(shown, 1)]
        return ", ".join(shown) + (", ..." if len(self.names) > _MOST_LISTED else "")

    def ambiguous(self, advice: str) -> InputError:
        return InputError(f"{self.table} has {len(self.names)} columns: {self.listed}; {advice}")

    def titles(self, indices: Sequence[int]) -> str:
        if len(indices) > _MOST_NAMED:
            return f"{len(indices)} columns"
        names = (words.label(self.names[i]) if self.named else str(i + 1) for i in indices)
        return f"{'column' if len(indices) == 1 else 'columns'} {', '.join(names)}"

    def how(self, chosen: Roles[int]) -> str:
        counted = f", counted by {self.titles(chosen.counts)}" if chosen.counts else ""
        return f"from {self.titles(chosen.values)}{counted}"
