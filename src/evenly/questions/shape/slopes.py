"""Rises, falls and valleys among adjacent intervals. docs/proofs/shapes.md has the proofs."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.lattices import Lattice, doublings, lattices, scales, thinned
from evenly.questions.shape.witness import Witness, named, span
from evenly.tails import binomial

_SIDES = np.array([(1, 1), (1, 4), (4, 1), (1, 16), (16, 1)])
"""The lengths of two adjacent intervals, in units of the shorter."""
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
    for lattice in lattices(histogram, doublings(histogram), 2):
        slopes = _slopes(lattice)
        for rising, found in steep.items():
            if len(at := np.flatnonzero(slopes > _FAINTEST if rising else slopes < -_FAINTEST)):
                side, at = np.divmod(at[thinned(abs(slopes.take(at)))], len(lattice.widths))
                cuts = lattice.at(lattice.places, 0)
                found.append(np.array([cuts[at], lattice.widths[at], side]))
    return [
        _tested(histogram, np.hstack(found), rising, level) if found else np.zeros(0, _WINDOW)
        for rising, found in steep.items()
    ]


def _slopes(lattice: Lattice) -> Array:
    """For each of the sides and each cut, roughly how many standard deviations the density rises.

    The square root of a count has a standard deviation near 1/2, whatever its mean.
    """
    places, below, roots = lattice.places.astype(float), lattice.below.astype(float), {}
    for side in (1, 4, 16):
        apart = side * lattice.stride
        # Where one width's places end and the next's begin, both differences are negative.
        counts, lengths = below[apart:] - below[:-apart], places[apart:] - places[:-apart]
        roots[side] = np.sqrt(counts / (lengths + 1e-9))
    slopes = np.empty((len(_SIDES), len(lattice.widths)))
    for row, (before, after) in zip(slopes, _SIDES.tolist(), strict=True):
        np.subtract(lattice.at(roots[after], 0), lattice.at(roots[before], -before), out=row)
        row *= 2 / math.sqrt(1 / before + 1 / after)
    slopes *= np.sqrt(np.where(lattice.crowded, lattice.widths, 0))
    return slopes


def _tested(histogram: Histogram, steep: Array, rising: bool, level: float) -> Array:
    """Those of the steep windows that reach the level. Each is a column of `steep`."""
    cuts, widths, side = steep
    before, after = _SIDES[side].T
    starts = np.maximum(cuts - before * widths, 0)
    stops = np.minimum(cuts + after * widths, histogram.size)
    first, middle, last = histogram.below([starts, cuts, stops])
    total, denser = last - first, last - middle if rising else middle - first
    chance = (stops - cuts if rising else cuts - starts) / (stops - starts)
    tilings = scales(histogram) * len(_SIDES) * np.minimum(widths, 2) * (before + after)
    log_tests = np.log(tilings * (histogram.samples / total))
    log_tail = -binomial.deviance(denser, total, chance)
    # Chernoff's bound is at most sqrt(2 total) times the tail, so it settles most windows.
    hopeful = log_tail - np.log(2.0 * total) / 2 + log_tests <= math.log(level)
    hopeful &= (chance > 0) & (denser > total * chance)
    if not hopeful.any():
        return np.zeros(0, _WINDOW)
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
