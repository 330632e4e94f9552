"""Counts each user or key once, since the rows of an event log are not independent."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch, Column, Reading
from evenly.core.errors import InputError
from evenly.core.labels import canonical
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import INTEGERS, Family
from evenly.counting.labels import labels_in, number_labels
from evenly.counting.numbering import number_keys
from evenly.counting.rows import mixed_unit, select
from evenly.counting.text import as_strings
from evenly.domains.base import Domain
from evenly.inputs.missing import REFUSE, Rules, dropped_notes
from evenly.inputs.roles import Roles
from evenly.inputs.source import Relay, Source


class OncePerUnit(Relay):
    """The first row of each unit. The source's last column is the unit, and is left out."""

    def __init__(self, source: Source, rules: Rules = REFUSE) -> None:
        super().__init__(source)
        self._rules = rules
        self._notes: tuple[str, ...] = ()

    @property
    def reading(self) -> Reading:
        reading = self._source.reading
        return replace(reading, notes=reading.notes + self._notes)

    def within(self, domain: Domain) -> Source:
        told = self._source.within(domain)
        return self if told is self._source else OncePerUnit(told, self._rules)

    def choosing(self, wanted: Roles[Any], rules: Rules) -> Source:
        chosen = self._source.choosing(wanted, rules)
        return self if chosen is self._source else chosen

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
                new = self._new_rows(known, waiting)
                known, waiting, settled = known + new, [], rows
                units += sum(map(len, new))
                if self._rules.mixed != "drop":
                    yield from self._values(new, rows, units)
        _refuse_two_spellings([batch.columns[-1:] for batch in known])
        if self._rules.mixed == "drop":
            numbers = self._units(known)
            values = np.bincount(numbers)
            kept = _rows_at(known, np.flatnonzero(values[numbers] == 1))
            yield from self._values(kept, rows, sum(map(len, kept)), int(np.sum(values > 1)))

    def _values(self, firsts: list[Batch], rows: int, units: int, mixed: int = 0) -> list[Batch]:
        seen, kept = words.counted(rows, "row"), words.counted(units, "unit")
        self._notes = (f"counted each unit once: {seen} gave {kept}", *dropped_notes(0, mixed))
        return [Batch(first.columns[:-1], place=first.place) for first in firsts]

    def _new_rows(self, known: list[Batch], waiting: list[Batch]) -> list[Batch]:
        """The first row of each new unit; or, if units may be mixed, of each new value of one."""
        batches = known + waiting
        units = self._units(batches)
        values = _numbers(batches, range(self.grouping.by, len(batches[0].columns) - 1))
        if self._rules.mixed == "drop":
            units = _paired(units, values)
        firsts = np.full(units.max() + 1, len(units))
        np.minimum.at(firsts, units, np.arange(len(units)))
        clashes = values[firsts][units] != values
        if clashes.any():
            row = int(clashes.argmax())
            raise _clash(batches, self.grouping.by, int(firsts[units[row]]), row)
        firsts.sort()
        return _rows_at(batches, firsts[firsts >= sum(map(len, known))])

    def _units(self, batches: list[Batch]) -> IntArray:
        """A unit counts once in each group that it is in."""
        return _numbers(batches, [*range(self.grouping.by), -1])


def _refuse_two_spellings(units: list[tuple[Column, ...]]) -> None:
    """One missing cell makes pandas write 1000.0 for 1000, throughout that file and in no other."""
    found = [keys for columns in units for keys in Keyer().split(columns)]
    texts = [keys for (family, _), keys, _ in found if family is Family.TEXT]
    endings = (as_strings(keys[:, -2:]) for keys in texts if keys.shape[1] > 2)
    if any(keys.kind == INTEGERS for keys in found) and any(b".0" in some for some in endings):
        labels = dict.fromkeys(label for columns in units for label in labels_in(columns))
        for label in labels:
            if isinstance(label, str) and label.endswith(".0") and canonical(label[:-2]) in labels:
                raise InputError(
                    f"the units have both {words.printable(label[:-2])} and the text "
                    f"{words.label(label)}. Write them alike, or one unit would count twice"
                )


def _numbers(batches: list[Batch], columns: Iterable[int]) -> IntArray:
    """A number for each row, from 0, which is equal where these columns are."""
    each = (number_labels(Keyer(), [(b.columns[at],) for b in batches])[0] for at in columns)
    return reduce(_paired, each)


def _paired(first: IntArray, second: IntArray) -> IntArray:
    return number_keys(first * (second.max() + 1) + second).numbers


def _rows_at(batches: list[Batch], rows: IntArray) -> list[Batch]:
    """The rows ascend, and count through all the batches."""
    starts = np.cumsum([0, *map(len, batches)])
    shares = np.split(rows, rows.searchsorted(starts[1:-1]))
    parts = zip(batches, starts, shares, strict=False)
    return [select(batch, share - start) for batch, start, share in parts if len(share)]


def _clash(batches: list[Batch], by: int, *rows: int) -> InputError:
    sightings = []
    for row in rows:
        [one] = _rows_at(batches, np.array([row]))
        [unit], [value] = labels_in(one.columns[-1:]), labels_in(one.columns[by:-1])
        sightings.append(f"{words.label(value)} at {one.place(0)}")
    return mixed_unit(unit, sightings)
