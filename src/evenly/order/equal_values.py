"""Does a sample equal the one a few places back more often, or less, than chance allows?"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.shares import percent
from evenly.order import signs
from evenly.order.marks import Marker
from evenly.order.signs import Sign, Trace, any_length, best_fit_gain, log_mean, places_back

LAGS = 64
_SHORT = 4096
_MOST_TILTED = 2**16
"""Among more values than this, the tilted source never beats the best independent one."""
_TILTS = np.outer([-1, 1], 2.0 ** np.arange(-5, 3)).ravel()
_LAGS_TRIED = 3


def equal_values(marks: Array, marker: Marker) -> list[Sign]:
    if len(marks) < 4:
        return []
    lags = np.arange(1, min(LAGS, len(marks) // 2) + 1)
    equal, pairs = _equal_counts(marks, len(lags)), len(marks) - lags
    rate = int(equal.sum()) / int(pairs.sum())
    deviation = math.sqrt(rate * (1 - rate) * (len(marks) - len(lags)))
    if np.abs(equal - rate * pairs).max() <= signs.SCREEN * deviation + 2:
        return []
    values, counts = np.unique(marks, return_counts=True)
    chance = float(counts @ (counts - 1.0)) / (len(marks) * (len(marks) - 1))
    furthest = np.argsort(-np.abs(equal - chance * pairs), kind="stable")[:_LAGS_TRIED]

    def surprise(lag: int) -> float:
        tilted = _tilted(marks, values, counts, lag, int(equal[lag - 1]), marker)
        shuffled = _shuffled(counts, len(marks) - lag, int(equal[lag - 1]))
        return max(tilted, shuffled) - math.log(2 * lag * (lag + 1))

    strongest, lag = max((surprise(lag), lag) for lag in lags[furthest].tolist())
    share = float(equal[lag - 1] / pairs[lag - 1])
    trace = Trace(
        "Values that equal an earlier one", "places back", "share", equal / pairs, lags, chance
    )
    text = _text(marks, lag, share, chance)
    return [Sign("order: equal values", strongest, text, share, chance, trace)]


def _equal_counts(marks: Array, lags: int) -> IntArray:
    if len(marks) > _SHORT:
        return np.array(
            [np.count_nonzero(marks[lag:] == marks[:-lag]) for lag in range(1, lags + 1)]
        )
    # One comparison serves every lag. The padding is counted too, and then taken off.
    padded = np.concatenate([marks, np.zeros(lags, marks.dtype)])
    later = sliding_window_view(padded[1:], len(marks))
    equal = np.bitwise_count(np.packbits(later == marks, axis=1)).sum(axis=1, dtype=np.int64)
    counts: IntArray = equal - (marks[: -lags - 1 : -1] == 0).cumsum()
    return counts


def _tilted(
    marks: Array, values: Array, counts: IntArray, lag: int, equal: int, marker: Marker
) -> float:
    """The log e-value of the reference, tilted towards the value `lag` back or away from it."""
    if not len(values) <= marker.size <= _MOST_TILTED:
        return -math.inf
    chances: FloatArray = np.full(len(values), 1 / marker.size)
    if marker.chances is not None and not (chances := marker.chances[values]).all():
        return -math.inf
    earlier = counts - np.bincount(values.searchsorted(marks[-lag:]), minlength=len(values))
    gains = _TILTS * equal - np.log1p(np.outer(np.expm1(_TILTS), chances)) @ earlier
    return log_mean(gains) - best_fit_gain(counts, chances)


def _shuffled(counts: IntArray, pairs: int, equal: int) -> float:
    """Minus the log of a bound, by factorial moments, on so many equal pairs in a random order."""
    samples = int(counts.sum())
    orders = np.arange(1, min(equal, samples // 4) + 1)
    left = samples - 2.0 * orders
    means = pairs * float(counts @ (counts - 1.0)) / left**2 + orders * counts.max() / left
    surprises = np.log(equal + 1 - orders).cumsum() - orders * np.log(means)
    return float(surprises.max(initial=0)) - any_length(samples)


def _text(marks: Array, lag: int, share: float, chance: float) -> str:
    seen = f"{percent(share, chance)} of values equal" if share else "no value equals"
    text = f"{seen} the one {places_back(lag)}, against {percent(chance, share)} by chance"
    if lag == 1 or share < chance:
        return text
    # In a copied stretch one equal pair leads to another. Scattered copies have no such runs.
    same = marks[lag:] == marks[:-lag]
    in_runs = (same[1:] & same[:-1]).mean() / share
    if in_runs >= share + (1 - share) / 4:
        return f"stretches repeat, {signs.SHARED_SEED}: {text}"
    return text
