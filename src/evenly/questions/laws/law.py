"""A law as cells fixed in advance, for each type that its samples may have."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.errors import InputError
from evenly.domains.integers import Integers
from evenly.domains.reals import Interval, Reals
from evenly.questions.laws.curve import Curve, uniform_curve
from evenly.questions.laws.cuts import CELLS, DEEPEST, checked_tails, cuts_of, ordinals
from evenly.questions.laws.partition import Partition

_SHALLOW = 2.0**-18
"""Samplers and files put values on a finite end more often than the law does. No cut is nearer."""
NARROWEST = 64
"""In doubles. A sampler's own arithmetic moves a value by a few."""
_END_WIDTH = 2**20
"""So many doubles at a finite end may count as one value."""
UNDERFLOW = 2.0**-1000
_MOST_BLUR = 0.01
_MOST_CELLS = 2**18
_SHARED_CELLS = 128


class Law:
    """Samples are counted between the cuts of every type, as theirs is known only at the end."""

    def __init__(
        self, name: str, by_type: Mapping[str, Partition], curve: Curve | None = None
    ) -> None:
        """A law that was stored has no curve."""
        self.name, self.by_type, self.curve = name, by_type, curve
        self.finest = by_type.get("float64") or by_type["int64"]
        self.domain = self.finest.support

    def resolving(self, epsilon: float) -> "Law":
        """With cells light enough to leave most of this epsilon for the noise."""
        if not self.curve or 8 * self.finest.blur <= epsilon:
            return self
        return law_of(self.curve, min(int(32 / epsilon), _MOST_CELLS))

    @cached_property
    def shared(self) -> Partition:
        """A few cells that suit every type, for the checks that begin before it is known.

        Where a narrow type's rounding changes, that of a wider one makes no difference.
        """
        if not self.suits("float32"):
            return self.finest.thinned(_SHARED_CELLS)
        halves, singles = (self.by_type[k].thinned(_SHARED_CELLS) for k in ("float16", "float32"))
        return halves if 2 * halves.size >= singles.size else singles

    @cached_property
    def cuts(self) -> Array:
        return np.unique(np.concatenate([cells.cuts for cells in self.by_type.values()]))

    def suits(self, kind: str) -> bool:
        """If not, only its type can show a sample to be of it: a constant would pass for one."""
        cells = self.by_type.get(kind)
        return bool(cells and cells.size > 3 and cells.chances[1:-1].max() <= 0.5)

    @property
    def ends(self) -> tuple[float, float]:
        assert isinstance(self.domain, Reals)
        return self.domain.low, self.domain.high

    def tails(self, points: Array) -> FloatArray:
        """As a curve gives them. A stored law has only its cells to go by."""
        if self.curve:
            return checked_tails(self.curve, points)
        cuts, chances = self.finest.cuts, self.finest.chances
        below, above = chances.cumsum()[:-1], chances[::-1].cumsum()[-2::-1]
        return np.array(
            [np.interp(points, cuts, below, 0), np.interp(points, cuts, above, right=0)]
        )


@lru_cache(8)
def law_of(curve: Curve, cells: int = CELLS) -> Law:
    cuts, tails = cuts_of(curve, cells)
    if isinstance(curve.domain, Integers):
        points = np.r_[False, cuts[:-1] + 1 == cuts[1:], False]
        by_type = {"int64": Partition.between(curve.domain, cuts, tails, points)}
    else:
        by_type = {"float64": _in_doubles(curve, cuts, tails)}
        by_type |= {kind: _in_narrower(curve, cuts, kind) for kind in ("float32", "float16")}
    return Law(curve.name, by_type, curve)


@lru_cache(16)
def uniform_law(interval: Interval) -> Law:
    low, high = interval.low, interval.high
    return law_of(uniform_curve(f"the uniform law on {interval}", Reals(low, high), low, high))


def _in_doubles(curve: Curve, cuts: Array, tails: FloatArray) -> Partition:
    """No double lies halfway between two others, so cuts are kept from where that would matter."""
    low, high = curve.ends
    keys = ordinals(np.r_[low, cuts, high])
    narrow = keys[1:] - NARROWEST < keys[:-1]
    kept = (
        ~(narrow[:-1] | narrow[1:]) & (np.abs(cuts) > UNDERFLOW) & not_too_deep(curve.ends, tails)
    )
    cuts, tails = cuts[kept], tails[:, kept]
    points = np.zeros(len(cuts) + 1, bool)
    if len(cuts):
        points[0], points[-1] = _is_at(low, cuts[0]), _is_at(high, cuts[-1])
    cells = Partition.between(curve.domain, cuts, tails, points)
    if cells.blur > _MOST_BLUR:
        raise InputError(
            f"{curve.name} is too narrow, or too wide, for floats to tell its values apart: "
            "shift or rescale both it and the samples"
        )
    return cells


def not_too_deep(ends: tuple[float, float], tails: FloatArray) -> Array:
    least = np.where(np.isfinite(ends), _SHALLOW, DEEPEST)
    return np.asarray((tails >= least[:, None]).all(axis=0))


def turn_above(values: Array, kind: str) -> Array:
    """The greatest doubles that round to floats of this type which are up to these values."""
    if kind not in ("float16", "float32"):
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        floats = values.astype(kind)
        floats = np.where(floats > values, np.nextafter(floats, -np.inf), floats)
        middles = (floats.astype(float) + np.nextafter(floats, np.inf)) / 2
        tie_rises = middles.astype(kind) > floats
    return np.asarray(np.where(tie_rises, np.nextafter(middles, -np.inf), middles))


def _is_at(end: float, cut: float) -> bool:
    return bool(abs(cut - end) <= max(_END_WIDTH * abs(np.spacing(cut)), UNDERFLOW * 2**100))


def _in_narrower(curve: Curve, cuts: Array, kind: str) -> Partition:
    """Each cut is halfway between two floats, where rounding changes, so the chances are exact."""
    low, high = curve.ends
    with np.errstate(over="ignore"):
        tops, times = np.unique(cuts.astype(kind), return_counts=True)
        # A float that swallows several cuts is heavy, and gets a cell of its own.
        heavy = np.r_[tops[times > 1], tops[:1], tops[-1:]]
        tops = np.union1d(tops, np.nextafter(heavy, -np.inf))
        nexts = np.nextafter(tops, np.inf)
        first, last = np.array([low, high]).astype(kind)
    middles = turn_above(tops.astype(float), kind)
    inside = (middles > low) & (middles < high)
    tops, nexts, middles = tops[inside], nexts[inside], middles[inside]
    tails = checked_tails(curve, middles)
    kept = not_too_deep(curve.ends, tails)
    points = np.r_[first, nexts[kept]] >= np.r_[tops[kept], last]
    if not kept.any():
        points[:] = True
    return Partition.between(curve.domain, middles[kept], tails[:, kept], points)
