"""Two columns counted together. Nothing in it depends on the order or the route of the rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from evenly.core.arrays import FloatArray, IntArray, histogram
from evenly.counting.numbering import GOLDEN, hash_columns
from evenly.questions.independence.fourfolds import stirling
from evenly.questions.independence.margin import Margin
from evenly.tails.seeds import generator
from evenly.tails.subsample import random_share

Indexed = tuple[Margin, IntArray]
"""A column's values, and each row's index into them."""


@dataclass(frozen=True, eq=False)
class Joint:
    """The cells that hold a row, in order: an index into each margin, and a count."""

    margins: tuple[Margin, Margin]
    cells: tuple[IntArray, IntArray]
    counts: IntArray
    is_swapped: bool = False

    @classmethod
    def of(cls, first: Indexed, second: Indexed, counts: IntArray) -> Self:
        """From rows that may repeat. Swapping the two columns changes nothing but `is_swapped`."""
        if is_swapped := _goes_before(second, first, counts):
            first, second = second, first
        width = len(second[0])
        keys, cells = np.unique(first[1] * width + second[1], return_inverse=True)
        counts = histogram(cells, len(keys), counts)
        return cls((first[0], second[0]), np.divmod(keys, width), counts, is_swapped)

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
    def chance(self) -> float:
        """Of this very table, given its margins."""
        logs = sum(stirling(margin.totals).sum() for margin in self.margins)
        logs -= stirling(np.append(self.counts, self.samples)).sum()
        return math.exp(min(0, logs - np.sum(self.counts * np.log(self.counts / self.expected))))

    @property
    def as_given(self) -> "Joint":
        """With the user's first column first, and so with its cells in no order."""
        return Joint(self.margins[::-1], self.cells[::-1], self.counts) if self.is_swapped else self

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
        """The rows in a random order, or `most` of them."""
        counts, width = random_share(self.counts, most, rng), len(self.margins[1])
        keys = (self.cells[0] * width + self.cells[1]).repeat(counts)
        rng.shuffle(keys)
        return np.divmod(keys, width)


def expected_in(table: IntArray) -> FloatArray:
    return np.outer(table.sum(axis=1) / table.sum(), table.sum(axis=0))


def _goes_before(one: Indexed, other: Indexed, counts: IntArray) -> bool:
    """The column with more values goes first. If the margins are alike, a hash decides."""
    (first, rows), (second, columns) = one, other
    if (len(first), first.placed) != (len(second), second.placed):
        return (len(first), first.placed) > (len(second), second.placed)
    if (differ := first.totals != second.totals).any():
        return bool(first.totals[differ.argmax()] > second.totals[differ.argmax()])
    ours, theirs = (
        hash_columns([(x * len(first) + y).view(np.uint64)], GOLDEN).view(np.int64) @ counts
        for x, y in ((rows, columns), (columns, rows))
    )
    return bool(ours > theirs)
