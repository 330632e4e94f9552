"""Cuts the line into cells of small, known chance, by halving. It needs no quantile function."""

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.errors import InputError
from evenly.questions.laws.curve import FARTHEST, Curve

CELLS = 2**12
"""About this many share the law's mass evenly. The tails get more."""
DEEPEST = 2.0**-44
"""No cut leaves less than this beyond it."""
_CELLS_A_HALVING = 4
_STEPS = 8


def cuts_of(curve: Curve, cells: int) -> tuple[Array, FloatArray]:
    """Ascending values and their tails. A cell is at most 2 / cells, unless it is one value."""
    if not np.isfinite([curve.centre, curve.spread]).all():
        raise _unusable(curve)
    points = np.unique(np.concatenate([_outward(curve, side) for side in (0, 1)]))
    keys, tails = ordinals(points), checked_tails(curve, points)
    while True:
        wide = np.flatnonzero((np.diff(_places(tails, cells)) > 1) & (keys[:-1] + 1 < keys[1:]))
        if not len(wide):
            break
        if len(keys) > 16 * cells:
            raise _unusable(curve)
        low, high = keys[wide], keys[wide + 1]
        middles = (low >> 1) + (high >> 1) + (low & high & 1)
        keys = np.insert(keys, wide + 1, middles)
        tails = np.insert(tails, wide + 1, checked_tails(curve, _values(middles, points)), axis=1)
    places = np.maximum.accumulate(_places(tails, cells))
    kept = np.diff(places // 1, prepend=-np.inf) > 0
    kept[:-1] |= np.diff(places) > 1
    kept &= tails.min(axis=0) >= DEEPEST
    return _values(keys[kept], points), tails[:, kept]


def checked_tails(curve: Curve, points: Array) -> FloatArray:
    if np.isnan(tails := curve.tails(points)).any():
        raise _unusable(curve)
    return tails


def ordinals(values: Array) -> IntArray:
    """Integers in the values' order, consecutive for neighbouring floats. It is its own inverse."""
    if values.dtype.kind == "i":
        return values
    bits = values.view(np.int64)
    return bits ^ ((bits >> 63) & FARTHEST)


def _values(keys: IntArray, like: Array) -> Array:
    return ordinals(keys.view(like.dtype)).view(like.dtype)


def _places(tails: FloatArray, cells: int) -> FloatArray:
    """A scale on which each cell should be one unit long."""
    logs = np.log2(np.maximum(tails, DEEPEST / 2))
    return np.asarray(tails[0] * cells + _CELLS_A_HALVING * (logs[0] - logs[1]))


def _outward(curve: Curve, side: int) -> Array:
    """Points out to where the mass ends. Far beyond that, SciPy's answers may be anything."""
    end, is_whole = curve.ends[side], isinstance(curve.ends[side], int)
    if abs(end) < (FARTHEST if is_whole else np.inf):
        return np.array([end - 1 if is_whole and not side else end])
    limit = np.nextafter(float(FARTHEST), 0) if is_whole else np.finfo(float).max
    step = (2 * side - 1) * max(curve.spread, abs(float(np.spacing(curve.centre))))
    reached: list[Array] = []
    least = 1.0
    while True:
        with np.errstate(over="ignore"):
            points = np.clip(curve.centre + step * 2.0 ** np.arange(_STEPS), -limit, limit)
        points = points.astype(np.int64) if is_whole else points
        for point, tail in zip(points, curve.tails(points)[side], strict=True):
            if not tail <= least:
                return np.array(reached, points.dtype)
            reached.append(point)
            if (least := tail) < DEEPEST or abs(point) >= limit:
                return np.array(reached)
        step *= 2.0**_STEPS


def _unusable(curve: Curve) -> InputError:
    return InputError(f"SciPy gives no usable distribution function for {curve.name}")
