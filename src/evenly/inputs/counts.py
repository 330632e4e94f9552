"""Counts by label: the one thing that users store and merge."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch, Column, Reading, index_place
from evenly.core.errors import InputError
from evenly.core.labels import canonical, sort_key
from evenly.core.times import FineTime
from evenly.counting.blocks import count_labels
from evenly.counting.labels import labels_in
from evenly.inputs import counts_file, frames
from evenly.inputs.coerce import as_source, of_mapping
from evenly.inputs.missing import Rules
from evenly.inputs.roles import Roles
from evenly.inputs.source import BatchSource, Source
from evenly.inputs.value_counts import counts_batch, labelled_numbers
from evenly.inputs.values import count_column_of

_SHOWN = 8


class Counts(Mapping[Hashable, int], Source):
    """How often each value was seen: a read-only mapping that any test takes as its samples.

    Give it a mapping, or an array of the counts of 0..n-1. The text "7" is the integer 7, and
    values with a count of 0 are left out.

    >>> Counts({"a": 2, "b": 1}) + Counts({"b": 4})
    Counts({'a': 2, 'b': 5})
    """

    reading = Reading(how="given as counts")
    implied_domain: int | None = None
    """The number of values that the counted file's format can hold, if it is raw."""

    def __init__(self, counts: Mapping[Any, Any] | Iterable[Any] = ()) -> None:
        self._labels, self._counts = _counted(_source_of(counts))

    @classmethod
    def _of(cls, labels: Column, seen: IntArray, implied_domain: int | None) -> Self:
        counts = cls.__new__(cls)
        counts._labels, counts._counts, counts.implied_domain = labels, seen, implied_domain
        return counts

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. A damaged file, or one from a later version, is refused."""
        counts = cls._of(*counts_file.load(Path(path)))
        counts.reading = Reading(Path(path).name, "saved as counts")
        return counts

    def save(self, path: str | PathLike[str]) -> None:
        """Write a Parquet file. An earlier file at the path stays whole until this one is."""
        counts_file.save(Path(path), self._labels, self._counts, self.implied_domain)

    @property
    def samples(self) -> int:
        return int(self._counts.sum())

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        name = "the counts" if self.reading is Counts.reading else self.reading.name
        if len(self):
            yield Batch((self._labels,), self._counts, lambda _: f"an entry of {name}")

    def choosing(self, wanted: Roles[Any], rules: Rules) -> Source:
        has_missing = isinstance(self._labels, list) and None in self._labels
        if has_missing and rules.missing in ("refuse", "drop"):
            return of_mapping(self, rules).choosing(wanted, rules)
        return super().choosing(wanted, rules)

    def __add__(self, other: "Counts") -> "Counts":
        if not isinstance(other, Counts):
            return NotImplemented
        if not self or not other:
            return self or other
        self.check_mergeable(other)
        both = _counted(BatchSource([*self.batches(), *other.batches()]))
        same_format = self.implied_domain == other.implied_domain
        return self._of(*both, self.implied_domain if same_format else None)

    def __radd__(self, other: int) -> "Counts":
        """Lets sum() start from 0."""
        return self if other == 0 else NotImplemented

    def __len__(self) -> int:
        return len(self._counts)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._by_label)

    def __getitem__(self, label: Hashable) -> int:
        return self._by_label[canonical(label)]

    def __repr__(self) -> str:
        entries = [f"{label!r}: {count}" for label, count in islice(self.items(), _SHOWN)]
        more = ", ..." if len(self) > _SHOWN else ""
        return f"Counts({{{', '.join(entries)}{more}}})"

    @cached_property
    def _by_label(self) -> dict[Hashable, int]:
        entries = zip(labels_in((self._labels,)), self._counts.tolist(), strict=True)
        return dict(sorted(entries, key=lambda entry: sort_key(entry[0])))

    def check_mergeable(self, other: "Counts") -> None:
        """Raise the InputError that adding these counts would, without adding them."""
        if not self or not other:
            return
        sizes = self.implied_domain, other.implied_domain
        if sizes[0] and sizes[1] and sizes[0] != sizes[1]:
            mine, theirs = (f"a raw format of {words.size(size or 0)} values" for size in sizes)
        elif _kinds(self._labels[:1]) == _kinds(other._labels[:1]):
            return
        else:
            kinds = _kinds(self._labels), _kinds(other._labels)
            if kinds[0] & kinds[1]:
                return
            mine, theirs = (" and ".join(sorted(names)) for names in kinds)
        raise InputError(f"cannot merge counts of {mine} with counts of {theirs}")


def count(
    samples: Any,
    *,
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
) -> Counts:
    """Count samples in any form that the tests take.

    >>> count([3, 1, 3])
    Counts({1: 1, 3: 2})
    """
    source = as_source(samples, column, count_column, unit, missing=missing, mixed=mixed)
    return Counts._of(*_counted(source), source.implied_domain)


def _counted(source: Source) -> tuple[Column, IntArray]:
    return count_labels(source.checked_batches(may_be_empty=True), source.spills_past)


def _source_of(counts: Any) -> Source:
    if isinstance(counts, Counts):
        return counts
    if labelled := labelled_numbers(counts):
        return BatchSource([counts_batch(*labelled)])
    if isinstance(counts, Mapping):
        return of_mapping(counts)
    if frames.column_names(counts) is not None:
        raise InputError("for counts in a frame, use evenly.count(frame, count_column=...)")
    if hasattr(counts, "__array__") and frames.library_of(counts) not in frames.LIBRARIES:
        counts = np.asanyarray(counts)
    if isinstance(counts, str | set) or not isinstance(counts, Iterable):
        raise InputError(f"Counts takes a mapping or an array, not {words.label(counts)}")
    seen = count_column_of(frames.column_of(counts, index_place), index_place)
    return BatchSource([Batch((np.arange(len(seen)),), seen)])


def _kinds(labels: Column) -> set[str]:
    return set(map(_kind, labels_in((labels[:1] if isinstance(labels, np.ndarray) else labels,))))


def _kind(label: Hashable) -> str:
    if isinstance(label, tuple):
        return f"rows of {len(label)}"
    # "007" is text, but comes from the same column as 107.
    if isinstance(label, int | float) or (isinstance(label, str) and label.isdigit()):
        return "numbers"
    if isinstance(label, date | FineTime):
        return "times"
    return "text" if isinstance(label, str) else type(label).__name__
