"""Columns that come with their types: Arrow's, NumPy's or Python's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evenly.core.batch import Batch, Column
from evenly.inputs.files.file import File
from evenly.inputs.frames import column_of
from evenly.inputs.values import count_column_of


def typed_batch(file: File, chosen: list[Any], place: Callable[[int], str]) -> Batch:
    """From the chosen columns, of which the counts', if any, is last."""
    columns = [narrowed(column_of(column, place)) for column in chosen]
    counted = file.options.count_column is not None
    counts = count_column_of(columns.pop(), place) if counted else None
    return Batch(tuple(columns), counts, place)


def narrowed(column: Column) -> Column:
    """Integers in 32 bits if they fit, which halves the memory that counting takes."""
    is_wide = isinstance(column, np.ndarray) and column.dtype in (np.int64, np.uint64)
    if is_wide and (unsigned := np.asarray(column).view(np.uint64)).max(initial=0) < 2**32:
        return unsigned.astype(np.uint32)
    return column
