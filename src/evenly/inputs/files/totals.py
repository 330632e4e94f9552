"""A row that sums the others is refused, as it would count every sample twice."""

import re
from collections.abc import Hashable, Iterator

import numpy as np

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.kinds import rows_of
from evenly.counting.rows import samples_in
from evenly.inputs.files.cells import Row
from evenly.inputs.files.table import Table

Part = tuple[Batch, list[Row]]
"""Some of a table's samples, with the last of their rows, if any."""

_SURE_NAMES = ("total", "totals", "grand total", "sum")
_NAMES = re.compile(r"(?i)_*((grand[ _])?totaa?l|gesamt|(all|overall|sum|summe|somme)[_:]*$)")


def may_name_totals(label: Hashable) -> bool:
    """Proof only where the row's number is the sum of the others."""
    if isinstance(label, tuple):
        return any(map(may_name_totals, label))
    return isinstance(label, str) and bool(_NAMES.match(label))


def looks_like_totals(row: Row) -> bool:
    label, *sums = [cell for cell in row.cells if cell] or [""]
    numbers = bool(sums) and all(cell.lstrip("-")[:1].isdecimal() for cell in sums)
    return numbers and label.lower().rstrip(":") in _SURE_NAMES


def totals_at(place: str) -> InputError:
    return InputError(f"{place} is a row of totals, not a sample; remove it")


def without_totals(batches: Iterator[Batch]) -> Iterator[Batch]:
    """The same batches of one file. A row of totals has the largest count, wherever it stands."""
    samples = 0
    suspects: dict[int, str] = {}
    for batch in batches:
        if batch.counts is not None and len(batch):
            samples += int(batch.counts.sum())
            largest = int(batch.counts.max())
            for row in np.flatnonzero(batch.counts == largest)[:2].tolist():
                cells = tuple(rows_of(column[row : row + 1])[0] for column in batch.columns)
                if may_name_totals(cells):
                    suspects[2 * largest] = batch.place(row)
        yield batch
    if samples and samples in suspects:
        raise totals_at(suspects[samples])


def without_total_rows(table: Table, parts: Iterator[Part]) -> Iterator[Batch]:
    """The parts' batches. The first or last row may say Total in a column that is not read."""
    samples, last = 0, list[Row]()
    for batch, end in parts:
        samples, last = samples + samples_in(batch) + batch.dropped, end or last
        yield batch
    if not table.columns.counts:
        found = list(filter(looks_like_totals, last))
    else:
        named = (row for row in [*last, table.top] if row and any(map(may_name_totals, row.cells)))
        found = [row for row in named if 2 * table.count_in(row) == samples]
    if found:
        raise totals_at(table.file.line(found[0].line))
