"""The views of a list of equally likely numbers, dates or times."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.labels import Labels
from evenly.views.builtin.values import MOST_TABULATED, ValueViews
from evenly.views.check import Check
from evenly.views.family import Tables
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.cells import Cells
from evenly.views.intervals.views import IntervalViews

_WEIGHT = 10
"""Of all the intervals together, where the view of single values has about 1."""


class ListedViews(ValueViews):
    """A short list is counted by value, and a long one in slices of its order."""

    names = ("intervals", "tails")
    has_fixed_cells = False

    def __init__(self, domain: Labels, order: list[int]) -> None:
        super().__init__(domain, covers=domain.size <= MOST_TABULATED)
        width = -(-domain.size // MOST_TABULATED)
        self._order, self._slice_of = np.array(order), np.argsort(order) // width
        sizes = np.bincount(self._slice_of)

        def labels(ranks: IntArray) -> list[Hashable]:
            return [domain.labels[code] for code in self._order[ranks].tolist()]

        ends = sizes.cumsum()
        self._cells = Cells(sizes / domain.size, Axis(labels(ends - 1), labels(ends - sizes)))

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        if self.covers:
            return super().count(codes, counts)
        return {"slices": histogram(self._slice_of[codes], len(self._cells), counts)}

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        counts = tables["values"][self._order] if self.covers else tables["slices"]
        for check in IntervalViews(self._cells, counts).checks():
            yield replace(check, share=_WEIGHT * check.share, most_named=1)
        if self.covers:
            yield from super().checks(tables, samples)
