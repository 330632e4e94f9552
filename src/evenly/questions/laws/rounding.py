"""The ways in which a law's values may have been rounded. docs/proofs/laws.md has the argument."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.laws.law import UNDERFLOW, Law, not_too_deep, turn_above
from evenly.questions.laws.partition import Partition, chances_between
from evenly.questions.laws.precision import (
    ALL_DIGITS,
    ENOUGH_TO_TELL,
    NOISE,
    Precision,
    exponents,
    powers_of_ten,
)

SLIGHT_CHANCE = 2.0**-12
_MANY_STEPS = 2**13
_FEW = 64
"""Fewer samples may lack the finest floats of their type, or all be 0, by chance."""
_MORE_DECIMALS = 32
_UNNOTICED = 0.01
"""Rounding that moves fewer samples than this across any cut leaves the cells as they are."""


class Grid:
    """The numbers that have no more decimals and no more digits than a sample's values."""

    def __init__(self, law: Law, precision: Precision) -> None:
        self._cells, self._ends = law.finest, law.ends
        self._decimals, self._digits = precision.decimals, precision.digits

    def __str__(self) -> str:
        by_digits = self.steps(self._cells.cuts) > 2 * 10.0**-self._decimals
        if self._cells.chances[1:][by_digits].sum() > 0.05:
            return f"rounded to {words.counted(self._digits, 'significant digit')}"
        if self._decimals > 0:
            return f"rounded to {words.counted(self._decimals, 'decimal')}"
        return "rounded to whole numbers"

    def steps(self, values: Array) -> Array:
        """How far apart its numbers are just above these, or 0 where doubles are no finer."""
        steps = powers_of_ten(self._powers(values))
        return np.where(steps > 2 * NOISE * np.abs(values) + UNDERFLOW, steps, 0)

    def around(self, values: Array) -> tuple[Array, Array, Array]:
        """Its last number up to each value, its next, and whether a tie rounds to the next."""
        powers, steps = self._powers(values), self.steps(values)
        with np.errstate(all="ignore"):
            index = np.rint(values / steps)
            # A cut may be next to a number of the grid, so that is worked out as a parser would.
            index -= np.where(powers < 0, index / powers_of_ten(-powers), index * steps) > values
            below = np.where(steps > 0, index * steps, values)
            return below, below + steps, index % 2 == 1

    def _powers(self, values: Array) -> Array:
        # Just above -1, the steps are those of -0.9.
        first = exponents(np.where(values < 0, values * (1 - 4 * NOISE), values))
        return np.asarray(np.maximum(first + 1 - self._digits, -self._decimals))

    @cached_property
    def step_chances(self) -> FloatArray:
        """About the chance of one of its numbers, at each cut."""
        cuts, reached = self._cells.cuts, self._cells.chances.cumsum()[:-1]
        half = self.steps(cuts) / 2
        low, high = np.interp([cuts - half, cuts + half], cuts, reached)
        return np.asarray(high - low)

    @cached_property
    def usual_chance(self) -> float:
        return float(np.median(self.step_chances))

    @cached_property
    def is_slight(self) -> bool:
        """If not, rounding is a fault of the sample. At a pole, even a fine grid is heavy."""
        if self.usual_chance <= SLIGHT_CHANCE:
            return True
        bulk = self._cells.quantiles(np.array([0.002, 0.998]))
        span, support = bulk[1] - bulk[0], self._ends[1] - self._ends[0]
        if support <= 4 * span:
            span = support
        return bool(span / _MANY_STEPS >= self.steps(bulk).max())

    def moves(self, samples: int) -> bool:
        return bool(self.step_chances.max() * samples > _UNNOTICED)

    def shows_in(self, counts: IntArray, edges: Array, kind: str) -> bool:
        """Whether many values between these edges would be off it, were they any such floats."""
        with np.errstate(all="ignore"):
            sizes = np.maximum(np.abs(edges[:-1]), np.abs(edges[1:]))
            finest = np.maximum(np.spacing(sizes.astype(kind)), 2 * NOISE * sizes)
            off = np.fmax(1 - finest / self.steps(sizes * (1 - 4 * NOISE)), 0)
        return bool(counts @ off >= min(ENOUGH_TO_TELL, counts.sum() / 2))


@dataclass(frozen=True)
class Rounding:
    """Values were made in one type, perhaps rounded to a grid, and then kept in another."""

    law: Law
    made_as: str
    kept_as: str
    grid: Grid | None = None

    @property
    def type(self) -> str:
        """The narrower of the two, as their names sort."""
        return min(self.made_as, self.kept_as)

    def turns(self, cuts: Array) -> Array:
        """A rounded value is up to a cut if the law's own value was up to that cut's turn."""
        turns = turn_above(cuts, self.kept_as)
        if self.grid:
            below, above, tie_rises = self.grid.around(turns)
            turns = below + (above - below) / 2
            if self.made_as != "float64":
                turns += np.where(tie_rises, -NOISE, NOISE) * np.abs(turns)
        return turn_above(turns, self.made_as)

    def chances(self, cuts: Array) -> FloatArray:
        """Of the rounded values between any cuts."""
        return chances_between(self.law.tails(self.turns(cuts)))

    def partition(self, samples: int) -> Partition:
        """The cells of its type, of which those that no rounded value lies in are left out."""
        cells = self.law.by_type[self.type]
        if not (self.grid and self.grid.moves(samples) and len(cells.cuts)):
            return cells
        turns, first = np.unique(self.turns(cells.cuts), return_index=True)
        tails = self.law.tails(turns)
        kept = np.flatnonzero(not_too_deep(self.law.ends, tails))
        points = (cells.points | self._hold_one_number(cells.cuts))[np.append(first, -1)]
        points = points[kept[0] : kept[-1] + 2] if len(kept) else np.zeros(1, bool)
        return Partition.between(cells.support, cells.cuts[first[kept]], tails[:, kept], points)

    def _hold_one_number(self, cuts: Array) -> Array:
        assert self.grid
        (below, above, _), (low, high) = self.grid.around(cuts), self.law.ends
        steps = np.r_[np.inf, above - below, np.inf]
        widths = np.append(below, high) - np.append(low, above)
        return np.asarray(widths < np.minimum(steps[:-1], steps[1:]) / 2)


def possible_roundings(law: Law, precision: Precision, samples: int) -> list[Rounding]:
    """Those that could have left these values and are no fault, the narrowest type first."""
    if "int64" in law.by_type:
        return [Rounding(law, "int64", "int64")]
    grid = Grid(law, precision)
    if precision.bits in (16, 32):
        widths = [bits for bits in (16, 32, 64) if bits >= precision.bits]
    else:
        widths = [bits for bits in (16, 32) if _may_be_of(bits, law, precision, grid, samples)]
        widths.append(64)
    kept = precision.bits if precision.bits in (16, 32) else max(precision.exact_bits, widths[0])
    allowed = grid if grid.is_slight else _finer_grid(law, precision, samples)
    if not (allowed and allowed.moves(samples)):
        del widths[1:]  # Wider floats fill the cells of narrower ones with the same chances.
    return [Rounding(law, f"float{bits}", f"float{kept}", allowed) for bits in widths]


def _finer_grid(law: Law, precision: Precision, samples: int) -> Grid | None:
    """The coarsest slight one that chance may hide: the largest values have the most digits."""
    grids = (
        Grid(law, replace(precision, digits=ALL_DIGITS, decimals=precision.decimals + more))
        for more in range(_MORE_DECIMALS if samples < _FEW else 1)
    )
    return next((grid for grid in grids if grid.is_slight), None)


def _may_be_of(bits: int, law: Law, precision: Precision, grid: Grid, samples: int) -> bool:
    """Short decimals and multiples of 1/256 are like narrow floats, but lack those near 0."""
    if precision.printed_bits > bits or not law.suits(kind := f"float{bits}"):
        return False
    if samples < _FEW:
        return grid.is_slight or precision.decimals > 0
    # A quarter of the law is nearer to 0 than this.
    small = np.sort(np.abs(law.finest.quantiles(np.arange(1, 64) / 64)))[[16]]
    spacing = float(np.spacing(small.astype(kind))[0])
    if bits == 16 and 2.0**-precision.binary_places > spacing:
        return False
    # The few floats that take one more digit to print may not have come up.
    return grid.is_slight or (precision.decimals > 0 and grid.steps(small)[0] <= 1.3 * spacing)
