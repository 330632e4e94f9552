"""Rises, falls and valleys among adjacent intervals. docs/proofs/shapes.md has the proofs."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.shape.cuts import crowded_cuts, doublings, phases, scales, thinned
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness, named, span
from evenly.tails import binomial

_REACHES = np.array([-16, -4, -1, 1, 4, 16])
"""Where a window may start or stop, in widths from its cut."""
_BEFORE, _AFTER = np.array([(2, 3), (2, 4), (1, 3), (2, 5), (0, 3)]).T
"""Which of those each kind of window has. One of its two sides is a single width."""
_DEVIATIONS = np.sqrt(1 / _REACHES[_AFTER] - 1 / _REACHES[_BEFORE]) / 2
_CONTRASTS = (np.eye(6)[_AFTER] - np.eye(6)[_BEFORE]) / _DEVIATIONS[:, None]
"""For each kind, the side after the cut less the side before, in standard deviations."""
_FAINTEST = 2.5
"""In standard deviations. A fainter slope is lost among the other windows."""
_PAST_EXACT = 100.0
"""Beyond this deviance, Chernoff's bound stands for the exact tail."""
_WINDOW = np.dtype([("log_pvalue", float), ("start", int), ("cut", int), ("stop", int)])


def rise(histogram: Histogram, level: float) -> Witness | None:
    return _strongest(histogram, *_windows(histogram, level, [True]))


def fall(histogram: Histogram, level: float) -> Witness | None:
    return _strongest(histogram, *_windows(histogram, level, [False]))


def rise_and_fall(histogram: Histogram, level: float) -> Witness | None:
    """One of the two is false of any monotone source, so each may have the whole level."""
    up, down = (_strongest(histogram, found) for found in _windows(histogram, level, [True, False]))
    return _both("rise and fall", up, down) if up and down else None


def valley(histogram: Histogram, level: float) -> Witness | None:
    rises, falls = _windows(histogram, level / 2, [True, False])
    falls = falls[np.argsort(falls["cut"], kind="stable")]

    def pair(log_level: float) -> tuple[Array, Array] | None:
        """A fall and then a rise, both of which reach this level."""
        up, down = (found[found["log_pvalue"] <= log_level] for found in (rises, falls))
        earlier = np.searchsorted(down["cut"], up["start"], "right")
        first_stop = np.minimum.accumulate(np.append(histogram.size + 1, down["stop"]))
        if not len(up := up[first_stop[earlier] <= up["cut"]]):
            return None
        last = up[up["log_pvalue"].argmin()]
        down = down[(down["cut"] <= last["start"]) & (down["stop"] <= last["cut"])]
        return down[down["log_pvalue"].argmin()], last

    if not (len(rises) and len(falls) and (weakest := pair(0))):
        return None
    levels = np.unique(np.append(rises["log_pvalue"], falls["log_pvalue"])).tolist()
    least = bisect_left(levels, True, key=lambda log_level: pair(log_level) is not None)
    down, up = pair(levels[least]) or weakest
    return _both("valley", _witness(histogram, down), _witness(histogram, up)).with_share(0.5)


def _windows(histogram: Histogram, level: float, directions: list[bool]) -> list[Array]:
    """The rises (True) or the falls whose p-value, allowing for all windows, reaches the level."""
    steep: dict[bool, list[Array]] = {rising: [] for rising in directions}
    for cuts, widths in crowded_cuts(histogram, doublings(histogram)):
        slopes = _slopes(histogram, cuts, widths)
        for rising, found in steep.items():
            if len(at := np.flatnonzero(slopes > _FAINTEST if rising else slopes < -_FAINTEST)):
                kinds, at = np.divmod(at[thinned(abs(slopes.take(at)))], len(cuts))
                found.append(np.array([cuts[at], widths[at], kinds]))
    return [
        _tested(histogram, np.hstack(found), rising, level) if found else np.zeros(0, _WINDOW)
        for rising, found in steep.items()
    ]


def _slopes(histogram: Histogram, cuts: IntArray, widths: IntArray) -> FloatArray:
    """For each kind of window and each cut, roughly how many standard deviations the density rises.

    The square root of a count has a standard deviation near 1/2, whatever its mean.
    """
    ends = (cuts + _REACHES[:, None] * widths).clip(0, histogram.size)
    roots = np.sqrt((histogram.below(ends) - histogram.below(cuts)) / (ends - cuts))
    return np.asarray(_CONTRASTS @ roots * np.sqrt(widths))


def _tested(histogram: Histogram, steep: Array, rising: bool, level: float) -> Array:
    """Those of the steep windows that reach the level. Each is a column of `steep`."""
    cuts, widths, kinds = steep
    before, after = reaches = _REACHES[[_BEFORE[kinds], _AFTER[kinds]]]
    starts, stops = np.clip(cuts + reaches * widths, 0, histogram.size)
    first, middle, last = histogram.below([starts, cuts, stops])
    total, denser = last - first, last - middle if rising else middle - first
    chance = (stops - cuts if rising else cuts - starts) / (stops - starts)
    tilings = scales(histogram) * len(_BEFORE) * phases(widths) * (after - before)
    log_tests = np.log(tilings * (histogram.samples / total))
    log_tail = -binomial.deviance(denser, total, chance)
    # Chernoff's bound is at most sqrt(2 total) times the tail, so it settles most windows.
    hopeful = log_tail - np.log(2.0 * total) / 2 + log_tests <= math.log(level)
    near = hopeful & (log_tail > -_PAST_EXACT)
    log_tail[near] = np.log(binomial.at_least(denser[near], total[near], chance[near]))
    windows = np.zeros(len(cuts), _WINDOW)
    windows["log_pvalue"] = log_tail + log_tests
    windows["start"], windows["cut"], windows["stop"] = starts, cuts, stops
    return np.asarray(windows[hopeful & (windows["log_pvalue"] <= math.log(level))])


def _strongest(histogram: Histogram, windows: Array) -> Witness | None:
    return _witness(histogram, windows[windows["log_pvalue"].argmin()]) if len(windows) else None


def _witness(histogram: Histogram, window: Array) -> Witness:
    log_pvalue, start, cut, stop = window.item()
    counts = histogram.between([start, cut, stop]).tolist()
    stretches = histogram.values(start, cut), histogram.values(cut, stop)
    rising = counts[1] * (cut - start) > counts[0] * (stop - cut)
    many, few = reversed(counts) if rising else counts
    dense, sparse = reversed(stretches) if rising else stretches
    if few:
        ratio = many * len(sparse) / (few * len(dense))
        digits = max(2, 1 - math.floor(math.log10(max(ratio - 1, 1e-9))))
        text = (
            f"{named(dense)} {'is' if len(dense) == 1 else 'are'} "
            f"{float(f'{ratio:.{digits}g}'):,.12g} times as dense as {span(sparse)}"
        )
    else:
        text = f"{named(dense)} had {words.counted(many, 'sample')}, and {span(sparse)} none"
    expected = (many + few) * len(dense) / (stop - start)
    gap = (many - expected) / histogram.samples
    return Witness("rise" if rising else "fall", log_pvalue, text, many, expected, stretches, gap)


def _both(check: str, first: Witness, second: Witness) -> Witness:
    return replace(
        max(first, second, key=lambda witness: witness.log_pvalue),
        check=check,
        text=f"a {first.check} and a {second.check}: {first.text}; {second.text}",
        stretches=first.stretches + second.stretches,
        gap=min(first.gap, second.gap),
    )
