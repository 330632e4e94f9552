"""Some of a batch's rows, and how many samples they stand for."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.columns import arrow_numbers
from evenly.core.errors import InputError
from evenly.counting.lookup import Lookup

MOST_SAMPLES = 2**63 - 1


def total(counts: IntArray) -> int:
    """The exact sum of counts, which NumPy's own would wrap round."""
    if len(counts) * int(counts.max(initial=0)) <= MOST_SAMPLES:
        return int(counts.sum())
    return sum(counts.tolist())


def samples_in(batch: Batch) -> int:
    return len(batch) if batch.counts is None else total(batch.counts)


def check_sizes(sizes: Sequence[int], name: str = "the sample") -> None:
    """Of samples that are counted together."""
    if sum(sizes) > MOST_SAMPLES:
        names = name if len(sizes) == 1 else "the two samples"
        raise InputError(f"the counts of {names} add up to 2^63 or more")
    if not all(sizes):
        raise InputError(f"{name} is empty: it holds no samples")


def mixed_unit(unit: Hashable, values: Iterable[str]) -> InputError:
    return InputError(
        f"the unit {words.label(unit)} has two values: {' and '.join(values)}. Each unit must keep "
        'one value; to leave such units out, pass mixed="drop" (--mixed drop)'
    )


def without_zeros(batch: Batch) -> Batch:
    if batch.counts is None or batch.counts.all():
        return batch
    return select(batch, np.flatnonzero(batch.counts))


def select(batch: Batch, rows: IntArray) -> Batch:
    columns = tuple(take(column, rows) for column in batch.columns)
    counts = None if batch.counts is None else batch.counts[rows]
    place = batch.place  # The rows left out are not kept alive.
    return Batch(columns, counts, lambda row: place(int(rows[row])))


def rows_between(batch: Batch, start: int, stop: int) -> Batch:
    if start == 0 and stop >= len(batch):
        return batch
    columns = tuple(column[start:stop] for column in batch.columns)
    counts = None if batch.counts is None else batch.counts[start:stop]
    return Batch(columns, counts, lambda row: batch.place(start + row))


def plain(column: Any) -> Any:
    """A Lookup as an ordinary column, unless it has missing cells. Any other as it is."""
    if isinstance(column, Lookup) and column.indices.min(initial=0) >= 0:
        return take(column.values, column.indices)
    return column


def take(column: Any, rows: IntArray) -> Any:
    if isinstance(column, Lookup):
        return column[rows]
    if isinstance(column, list):
        return [column[row] for row in rows.tolist()]
    if isinstance(column, np.ndarray):
        return column.take(rows, axis=0)
    return column.take(arrow_numbers(rows))
