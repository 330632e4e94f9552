"""A law rounded to the digits that a sample has. docs/proofs/laws.md has the argument."""

from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray
from evenly.questions.laws.law import Law, not_too_deep
from evenly.questions.laws.partition import Partition
from evenly.questions.laws.precision import MOST_DECIMALS, MOST_DIGITS, Precision, exponents

_SLIGHT = 2.0**-12
"""If the usual rounded value is heavier than this, rounding is a fault of the sample."""
_DIGITS_KEPT_BY_A_SINGLE = 7


class Rounding:
    def __init__(self, law: Law, precision: Precision) -> None:
        self._law, self._precision, self._cuts = law, precision, law.finest.cuts
        decimals = precision.decimals
        self._decimal_step = 10.0**-decimals if decimals <= MOST_DECIMALS else 0.0

    @classmethod
    def of(cls, law: Law, precision: Precision) -> "Rounding | None":
        """None if the values are as fine as their type."""
        kind = law.type_of(precision)
        if kind == "int64" or not precision.is_rounded:
            return None
        rounding = cls(law, precision)
        if kind == "float64" or (
            precision.digits <= _DIGITS_KEPT_BY_A_SINGLE and not precision.singles
        ):
            return rounding
        small = np.quantile(np.abs(law.finest.cuts), [0.1])
        with np.errstate(over="ignore"):
            is_coarser = rounding.steps(small) > 2 * np.spacing(small.astype(kind))
        return rounding if is_coarser.all() else None

    def __str__(self) -> str:
        precision, chances = self._precision, self._law.finest.chances[1:]
        if chances[self.steps(self._cuts) > 2 * self._decimal_step].sum() > 0.05:
            return f"rounded to {words.counted(precision.digits, 'significant digit')}"
        if not precision.decimals:
            return "rounded to whole numbers"
        return f"rounded to {words.counted(precision.decimals, 'decimal')}"

    def steps(self, values: Array) -> Array:
        """How far apart the rounded values are, near these."""
        if (digits := self._precision.digits) > MOST_DIGITS:
            return np.full(len(values), self._decimal_step)
        return np.asarray(np.maximum(10.0 ** (exponents(values) - digits + 1), self._decimal_step))

    @cached_property
    def step_chances(self) -> FloatArray:
        """About the chance of one rounded value, at each cut."""
        cuts, reached = self._cuts, self._law.finest.chances.cumsum()[:-1]
        half = self.steps(cuts) / 2
        low, high = np.interp([cuts - half, cuts + half], cuts, reached)
        return np.asarray(high - low)

    @cached_property
    def usual_chance(self) -> float:
        return float(np.median(self.step_chances))

    @property
    def is_slight(self) -> bool:
        return self.usual_chance <= _SLIGHT

    def partition(self) -> Partition:
        """A rounded value is up to a cut if it was below the turning point nearest to that cut."""
        cuts, steps = self._cuts, self.steps(self._cuts)
        with np.errstate(all="ignore"):
            nearest = np.rint(cuts / steps)
            kept_as = (nearest * steps).astype(np.float32 if self._precision.singles else float)
        # Many cuts are rounded values themselves, which that product may miss by a little.
        is_up_to = kept_as <= cuts + 2.0**-50 * np.abs(cuts)
        turns, first = np.unique((nearest + is_up_to - 0.5) * steps, return_index=True)
        support, tails = self._law.domain, self._law.tails(turns)
        kept = not_too_deep(self._law.ends, tails)
        turns, cuts = turns[kept], cuts[first][kept]
        steps = np.r_[np.inf, self.steps(turns), np.inf]
        widths = np.diff(np.r_[self._law.ends[0], turns, self._law.ends[1]])
        points = widths < 1.001 * np.minimum(steps[:-1], steps[1:])
        return Partition.between(support, cuts, tails[:, kept], points & (len(cuts) > 0))
