"""Counts each user or key once, since the rows of an event log are not independent."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.counting.kinds import Keyer
from evenly.counting.labels import labels_in, number_labels
from evenly.counting.rows import select
from evenly.inputs.source import Source


class OncePerUnit(Source):
    """The first row of each unit. The source's last column is the unit, and is left out."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._notes: tuple[str, ...] = ()
        self.memory, self.rows = source.memory, source.rows

    @property
    def implied_domain(self) -> int | None:
        return self._source.implied_domain

    @property
    def reading(self) -> Reading:
        reading = self._source.reading
        return replace(reading, notes=reading.notes + self._notes)

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        """Rows wait until they outnumber the units known, which bounds both memory and time."""
        known: list[Batch] = []
        waiting: list[Batch] = []
        rows = settled = units = 0
        # Never numeric: the units 07 and 7 differ, whatever the values are.
        for batch in chain(self._source.checked_batches(), [None]):
            if batch:
                waiting.append(batch)
                rows += len(batch)
            if waiting and (not batch or rows - settled >= 2 * units):
                new = _new_units(known, waiting)
                known, waiting, settled = known + new, [], rows
                units += sum(map(len, new))
                seen, kept = words.counted(rows, "row"), words.counted(units, "unit")
                self._notes = (f"counted each unit once: {seen} gave {kept}",)
                yield from (Batch(first.columns[:-1], place=first.place) for first in new)


def _new_units(known: list[Batch], waiting: list[Batch]) -> list[Batch]:
    """The first row of each unit that is not known yet."""
    batches = known + waiting
    starts = np.cumsum([0, *map(len, batches)])
    units, _ = number_labels(Keyer(), [batch.columns[-1:] for batch in batches])
    values, _ = number_labels(Keyer(), [batch.columns[:-1] for batch in batches])
    firsts = np.full(units.max() + 1, len(units))
    np.minimum.at(firsts, units, np.arange(len(units)))
    clashes = values[firsts][units] != values
    if clashes.any():
        row = int(clashes.argmax())
        raise _clash(batches, starts, int(firsts[units[row]]), row)
    firsts.sort()
    shares = np.split(firsts, firsts.searchsorted(starts[1:-1]))
    parts = list(zip(batches, starts, shares, strict=False))[len(known) :]
    return [select(batch, share - start) for batch, start, share in parts if len(share)]


def _clash(batches: list[Batch], starts: IntArray, *rows: int) -> InputError:
    sightings = []
    for row in rows:
        index = int(starts.searchsorted(row, "right")) - 1
        one = select(batches[index], np.array([row - starts[index]]))
        [unit], [value] = labels_in(one.columns[-1:]), labels_in(one.columns[:-1])
        sightings.append(f"{words.label(value)} at {one.place(0)}")
    return InputError(
        f"the unit {words.label(unit)} has two values: {' and '.join(sightings)}. "
        "Each unit must keep one value"
    )
