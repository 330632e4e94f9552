"""One view's counts, tested a cell at a time."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.shares import CAME_UP
from evenly.tails import binomial

Cell = tuple[int, int]
Subject = tuple[str, tuple[Hashable, ...]]
"""A cell in words, such as "'a' in position 3", and the user's labels that the words name."""


@dataclass(eq=False)
class Check:
    """A table in which each cell is Binomial(trials, chance) if the source is uniform.

    Cells may depend on one another in any way. The first five fields define the test, and the
    rest say how to explain a failure.
    """

    name: str
    observed: IntArray
    """Always has two axes."""
    trials: int
    chances: float | FloatArray
    subject: Callable[[int, int], Subject]
    share: float = 1
    """Its weight when the views share out the chance of a false alarm; 0 leaves cells untested."""
    covers: bool = False
    """Whether scope="views" bounds the distance of each row."""
    partition: bool = False
    """Whether each trial lands in exactly one cell of each row."""
    separate_rows: bool = False
    """Whether faults in two rows are two faults, as in two bits."""
    most_named: int = 4
    verbs: tuple[str, str] = CAME_UP
    remark: Callable[[list[Cell]], Subject | None] | None = None
    """Recognises a known fault from the most extreme cells."""
    plotted: bool = False
    """Whether the table is worth plotting. Its subjects' labels then name the rows and columns."""

    @classmethod
    def of(cls, name: str, what: str, seen: int, trials: int, chance: float, **rest: Any) -> Self:
        """A table of one cell, which counts `what`."""
        return cls(name, np.array([[seen]]), trials, chance, lambda *_: (what, ()), **rest)

    def log_pvalue(self, cutoff: float) -> float:
        """Corrected for the view's cells. It may be 0 in place of any value above the cutoff."""
        cell, deviance = self.worst
        correction = math.log(2 * self.cells)
        if binomial.least_tail(deviance) > math.exp(cutoff - correction):
            return 0.0
        seen, chance = int(self.observed[cell]), float(self.chance_table[cell])
        return correction + binomial.log_tail(seen, self.trials, chance)

    @property
    def cells(self) -> int:
        return self.observed.size

    @property
    def copies(self) -> FloatArray:
        """How many cells of the view each cell of the table stands for."""
        return np.broadcast_to(1.0, self.observed.shape)

    @cached_property
    def chance_table(self) -> FloatArray:
        return np.broadcast_to(self.chances, self.observed.shape)

    @cached_property
    def expected(self) -> FloatArray:
        return self.chance_table * float(self.trials)

    @cached_property
    def deviances(self) -> FloatArray:
        return binomial.deviance(self.observed, self.trials, self.chances)

    @cached_property
    def worst(self) -> tuple[Cell, float]:
        """The most surprising cell, and its deviance."""
        if isinstance(self.chances, float) and self.observed.size > 256:
            ends = [int(self.observed.argmax()), int(self.observed.argmin())]
            deviances = binomial.deviance(self.observed.flat[ends], self.trials, self.chances)
            index = ends[deviances.argmax()]
        else:
            deviances = self.deviances
            index = int(deviances.argmax())
        return divmod(index, self.observed.shape[1]), float(deviances.max())

    def explains(self) -> float:
        """How much likelier the sample is, in nats, given the fault that this view would name."""
        by_row = self.deviances.max(axis=1) - math.log(2 * self.cells)
        return float(max(by_row.max(), by_row[by_row > 0].sum() if self.separate_rows else 0))


@dataclass(eq=False, kw_only=True)
class Totals(Check):
    """Each cell is a sum of independent coin flips with unequal chances, such as a cycle count.

    `trials` is the most that a cell can hold.
    """

    variances: float | FloatArray

    def log_pvalue(self, cutoff: float) -> float:
        return math.log(2 * self.cells) - self.worst[1]

    @cached_property
    def deviances(self) -> FloatArray:
        """The larger of the exponents in Bennett's and Hoeffding's bounds."""
        gap = np.abs(self.observed - self.expected)
        bennett = (self.variances + gap) * np.log1p(gap / self.variances) - gap
        hoeffding = binomial.deviance(self.observed, self.trials, self.chances)
        larger: FloatArray = np.maximum(bennett, hoeffding)
        return larger
