"""Which of a table's columns play which role, for frames, engines and files alike."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Integral
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch, Place, Reading
from evenly.core.errors import InputError
from evenly.core.headings import may_name_counts, names_only_counts
from evenly.counting.cells import Grouping
from evenly.counting.lookup import Lookup
from evenly.counting.rows import plain, samples_in, select
from evenly.inputs.missing import Rules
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
    by: tuple[Item, ...] = ()

    @property
    def all(self) -> list[Item]:
        return list(chain(*self))

    def map(self, function: Callable[[Item], Other]) -> "Roles[Other]":
        return Roles(*(tuple(map(function, role)) for role in self))

    def read(self, function: Callable[[Item, bool], Other], rules: Rules) -> "Roles[Other]":
        """Like `map`. The function is also told whether the column may have missing cells."""
        in_keys = rules.missing != "refuse"
        in_values = in_keys if rules.missing else self.is_apart(rules)
        return Roles(
            tuple([function(item, in_values) for item in self.values]),
            tuple([function(item, rules.missing == "drop") for item in self.unit]),
            tuple([function(item, False) for item in self.counts]),
            tuple([function(item, in_keys) for item in self.by]),
        )

    def is_apart(self, rules: Rules) -> bool:
        """A single column is read like any other sample."""
        return rules.apart and len(self.values) > 1

    def grouping(self, rules: Rules) -> Grouping:
        return Grouping(len(self.by), rules.apart, rules.apart and rules.missing == "drop")


def wanted_roles(column: Any, count_column: Any, unit: Any, by: Any = None) -> Roles[Any]:
    def alone(key: Any) -> tuple[Any, ...]:
        return () if key is None else (key,)

    def several(keys: Any) -> tuple[Any, ...]:
        is_one = isinstance(keys, str | bytes) or not isinstance(keys, Iterable)
        return alone(keys) if is_one else tuple(keys)

    return Roles(several(column), alone(unit), alone(count_column), several(by))


def as_batch(columns: Roles[Any], place: Place, rules: Rules) -> Batch:
    """The group's key leads. The unit follows, until `OncePerUnit` or an engine takes it off."""
    counts = count_column_of(columns.counts[0], place) if columns.counts else None
    batch = Batch(columns.by + columns.values + columns.unit, counts, place)
    lookups = [column for column in batch.columns if isinstance(column, Lookup)]
    if not lookups or columns.is_apart(rules):
        return batch
    if rules.missing == "drop":
        whole = np.logical_and.reduce([column.indices >= 0 for column in lookups])
        kept = select(batch, np.flatnonzero(whole))
        dropped = samples_in(batch) - samples_in(kept)
        return replace(kept, columns=tuple(map(plain, kept.columns)), dropped=dropped)
    if columns.by:
        return batch
    listed = (each.tolist() if isinstance(each, Lookup) else each for each in batch.columns)
    return replace(batch, columns=tuple(listed))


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
    return [index for index, name in enumerate(names) if folded(name) == folded(key)]


def folded(name: Hashable) -> str:
    """A column's name, less what may differ from one file's header to the next."""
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
        left = set(range(len(self.names))) - {*chosen.all, *unused, *row_names}
        if chosen.values:
            if all(matches(key, self.names) for key in wanted.values):
                self._refuse_bare_counts(chosen, left)
            return chosen
        if not left and chosen.counts:
            left = set(row_names) - set(chosen.all)
        if not left:
            raise InputError(f"{self.table} has no column left to hold the values")
        return chosen._replace(values=tuple(sorted(left)))

    def _unused_counts(self, chosen: Roles[int]) -> list[int]:
        if chosen.counts or chosen.unit or not self.named:
            return []
        *others, last = map(folded, self.names)
        named = [*map(names_only_counts, others), may_name_counts(last)]
        return [index for index, fits in enumerate(named) if fits and index not in chosen.all]

    def _refuse_bare_counts(self, chosen: Roles[int], left: set[int]) -> None:
        """With any other column, such as a user's ID, each row may well be one sample."""
        for index in self._unused_counts(chosen):
            if left == {index} and names_only_counts(folded(self.names[index])):
                raise InputError(
                    f"{self.table} looks like counts, in {self.titles([index])}: pass "
                    "count_column= (--count-column). If each row is one sample, choose the "
                    f"values by position, as in column={chosen.values[0] + 1}"
                )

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

    def reading(self, chosen: Roles[int]) -> Reading:
        counted = f", counted by {self.titles(chosen.counts)}" if chosen.counts else ""
        by = f", by {self.titles(chosen.by)}" if chosen.by else ""
        names = tuple(self.names[index] if self.named else index + 1 for index in chosen.values)
        notes = tuple(
            f"each row counted once; if {self.titles([index])} holds counts, pass count_column= "
            "(--count-column)"
            for index in self._unused_counts(chosen)[:1]
        )
        how = f"from {self.titles(chosen.values)}{counted}{by}"
        return Reading(how=how, notes=notes, columns=names)
