"""Splits a batch into the values of its groups, with no Python object for a row."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.counting.joint import as_lookup, joint_counts
from evenly.counting.labels import labels_in
from evenly.counting.lookup import Lookup
from evenly.counting.numbering import number_keys
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import plain, select


class Grouping(NamedTuple):
    """What splits a source's rows into parts. It is false if nothing does."""

    by: int = 0
    """How many of a batch's first columns make the key of a group."""
    apart: bool = False
    """Whether each column is a part by itself, whose key is its index."""
    drops_missing: bool = False
    """Whether such a column then loses its missing cells, while the others keep their rows."""

    def __bool__(self) -> bool:
        return bool(self.by or self.apart)


class Cells(NamedTuple):
    """Rows of values, each in a group."""

    groups: list[Hashable]
    """Canonical labels, each of which has a row."""
    numbers: Array
    """Each row's index into them."""
    rows: Batch


def cells_of(batch: Batch, grouping: Grouping) -> Iterator[Cells]:
    if grouping.apart:
        for index, column in enumerate(batch.columns):
            for rows in _without_lookup(Batch((column,), batch.counts)):
                yield Cells([index], np.zeros(len(rows), np.uint8), rows)
        return
    columns, counts = joint_counts(batch.columns, batch.counts)
    values = Batch(tuple(map(plain, columns[grouping.by :])), counts)
    yield Cells(*numbered_groups(columns[: grouping.by]), values)


def numbered_groups(columns: Sequence[Column | Lookup]) -> tuple[list[Hashable], IntArray]:
    """The labels that several columns make together, and each row's index into them."""
    lookups = list(map(as_lookup, columns))
    indices = np.stack([each.indices for each in lookups], axis=1, dtype=np.int64)
    numbers, examples = number_keys(indices if len(lookups) > 1 else indices[:, 0])
    return labels_in(tuple(plain(each[examples]) for each in lookups)), numbers


def _without_lookup(batch: Batch) -> Iterator[Batch]:
    """Of one column: its values, and then the missing cells as one row."""
    [column] = batch.columns
    if isinstance(column, Lookup) and (missing := column.indices < 0).any():
        seen = missing.sum() if batch.counts is None else batch.counts[missing].sum()
        yield Batch(([None],), np.array([seen], np.int64))
        batch = select(batch, np.flatnonzero(~missing))
    if len(batch):
        yield merge_repeats(Batch((plain(batch.columns[0]),), batch.counts))
