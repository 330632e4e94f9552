"""Two columns counted together. Nothing in it depends on the order or the route of the rows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from evenly.core.arrays import FloatArray, IntArray, histogram, running_totals
from evenly.tails.tables.laws import generator


@dataclass(frozen=True, eq=False)
class Margin:
    """One column's values: rising if they have an order, and otherwise the commonest first."""

    totals: IntArray
    label: Callable[[int], Hashable]
    placed: int = 0
    """How many have an order: none, or all but a missing value, which is last."""
    is_continuous: bool = False

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def is_ordered(self) -> bool:
        return self.placed > 2

    @cached_property
    def below(self) -> IntArray:
        """The rows before each value, and then all of them."""
        return running_totals(self.totals)

    def edges(self, bins: int) -> IntArray:
        """Cuts the values into runs of about equal weight. A heavy value is a run by itself."""
        if len(self) <= bins:
            return np.arange(len(self) + 1)
        weight = self.below[-1] / bins
        cuts = self.below.searchsorted(np.arange(bins) * weight).clip(max=len(self))
        heavy = np.flatnonzero(self.totals >= weight)
        return np.unique(np.concatenate([cuts, heavy, heavy + 1, [self.placed, len(self)]]))

    def ranks(self, edges: IntArray | None = None) -> FloatArray:
        """The middle rank of each value or run, from -1 to 1. A missing value's is 0."""
        below = self.below if edges is None else self.below[edges]
        ranked = self.below[self.placed]
        return np.where(below[:-1] < ranked, below[:-1] / ranked + below[1:] / ranked - 1, 0)


@dataclass(frozen=True, eq=False)
class Joint:
    """The cells that hold a row, in order: an index into each margin, and a count."""

    margins: tuple[Margin, Margin]
    cells: tuple[IntArray, IntArray]
    counts: IntArray

    @cached_property
    def samples(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def expected(self) -> FloatArray:
        (first, second), (rows, columns) = self.margins, self.cells
        return (first.totals / self.samples)[rows] * second.totals[columns]

    @cached_property
    def distance(self) -> float:
        """From the product of its own margins."""
        return float(np.maximum(self.counts - self.expected, 0).sum() / self.samples)

    @cached_property
    def transposed(self) -> Self:
        rows, columns = self.cells
        order = np.argsort(columns * len(self.margins[0]) + rows)
        return type(self)(self.margins[::-1], (columns[order], rows[order]), self.counts[order])

    def binned(self, row_edges: IntArray, column_edges: IntArray) -> IntArray:
        rows, columns = (
            np.arange(len(edges) - 1).repeat(np.diff(edges))[indices]
            for edges, indices in zip((row_edges, column_edges), self.cells, strict=True)
        )
        height, width = len(row_edges) - 1, len(column_edges) - 1
        return histogram(rows * width + columns, height * width, self.counts).reshape(height, width)

    def generator(self, purpose: int) -> np.random.Generator:
        return generator(self._seed, np.array([purpose]))

    @cached_property
    def _seed(self) -> IntArray:
        return generator(*self.cells, self.counts).integers(2**63, size=4)

    def shuffled(self, most: int, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        """The rows in a random order, or the first `most` of them."""
        if self.samples <= 4 * most:
            cells = rng.permutation(np.arange(len(self.counts)).repeat(self.counts))[:most]
        else:
            places = np.sort(rng.choice(self.samples, most, replace=False))
            cells = rng.permutation(self.counts.cumsum().searchsorted(places, "right"))
        return self.cells[0][cells], self.cells[1][cells]


def expected_in(table: IntArray) -> FloatArray:
    return np.outer(table.sum(axis=1) / table.sum(), table.sum(axis=0))
