"""Arrays of integers as plain histograms, which line up without matching any labels."""

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch, Source
from evenly.counting.dense import dense_table
from evenly.inputs.source import Held

_SHORT = 256


def histogram_of(batch: Batch) -> tuple[int, Array] | None:
    """The least value and the counts from there up, if the values lie close together."""
    column, *others = batch.columns
    if others or batch.counts is not None or len(batch) < _SHORT:
        return None
    is_integers = isinstance(column, np.ndarray) and column.dtype.kind in "iu"
    return dense_table(np.asarray(column)) if is_integers else None


def paired_histograms(first: Source, second: Source) -> tuple[int, Array, Array] | None:
    """The same for two arrays in memory, over one range."""
    tables = []
    for source in (first, second):
        held = source.ready if isinstance(source, Held) else None
        if not (isinstance(held, list) and len(held) == 1 and (found := histogram_of(held[0]))):
            return None
        tables.append(found)
    low = min(start for start, _ in tables)
    end = max(start + len(table) for start, table in tables)
    if end - low > 2 * sum(len(table) for _, table in tables):
        return None
    ours, theirs = (
        np.pad(table, (start - low, end - start - len(table))) for start, table in tables
    )
    return low, ours, theirs
