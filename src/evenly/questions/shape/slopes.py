"""Rises, falls, valleys and sags among adjacent intervals. docs/proofs/shapes.md has the proofs."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.shape.histogram import MOST_SPAN, Histogram
from evenly.questions.shape.witness import Witness, named, span
from evenly.tails import binomial

_SIDES = np.array([(1, 1), (1, 4), (4, 1), (1, 16), (16, 1)])
"""The lengths of two adjacent intervals, in units of the shorter."""
_CHUNK, _KEPT = 2**15, 2**11
"""Of so many cuts, only so many windows are looked at closely. Leaving any out is valid."""
_PAST_EXACT = 100.0
"""Beyond this deviance, Chernoff's bound stands for the exact tail."""
_WINDOW = np.dtype([("log_pvalue", float), ("start", int), ("cut", int), ("stop", int)])
_LATTICE = np.arange(-8, 9)[:, None]


class Slopes:
    def __init__(self, histogram: Histogram) -> None:
        self._histogram = histogram
        self._scales = min(histogram.size, 2 * MOST_SPAN).bit_length()

    def rise(self) -> Witness | None:
        return self._strongest(self._windows[0])

    def fall(self) -> Witness | None:
        return self._strongest(self._windows[1])

    def rise_and_fall(self) -> Witness | None:
        """One of the two is false of any monotone source, so each may have the whole level."""
        rise, fall = self.rise(), self.fall()
        return _both("rise and fall", rise, fall) if rise and fall else None

    def valley(self) -> Witness | None:
        rises, falls = self._windows
        falls = falls[np.argsort(falls["cut"], kind="stable")]

        def pair(level: float) -> tuple[Array, Array] | None:
            up, down = (found[found["log_pvalue"] <= level] for found in (rises, falls))
            earlier = np.searchsorted(down["cut"], up["start"], "right")
            first_stop = np.minimum.accumulate(np.append(self._histogram.size + 1, down["stop"]))
            if not len(up := up[first_stop[earlier] <= up["cut"]]):
                return None
            rise = up[up["log_pvalue"].argmin()]
            down = down[(down["cut"] <= rise["start"]) & (down["stop"] <= rise["cut"])]
            return down[down["log_pvalue"].argmin()], rise

        levels = np.unique(np.append(rises["log_pvalue"], falls["log_pvalue"])).tolist()
        least = bisect_left(levels, True, key=lambda level: pair(level) is not None)
        if least == len(levels) or (found := pair(levels[least])) is None:
            return None
        return _both("valley", *map(self._witness, found)).with_share(0.5)

    def sag(self) -> Witness | None:
        """Three equal intervals, of which the middle holds less than the others' geometric mean."""
        histogram, best = self._histogram, (0.0, 0, 0)
        for width, step in self._thirds():
            stride = width // step
            for cuts, sums in self._sums(step, stride, 2):
                left, middle, right = sums[: -2 * stride], sums[stride:-stride], sums[2 * stride :]
                sagging = (np.maximum(left, right) > middle + 4) & (np.minimum(left, right) > 0)
                if not len(at := np.flatnonzero(sagging)):
                    continue
                counts = np.stack([left[at], middle[at], right[at]]).astype(float)
                tilings = 2 * self._scales * 3 * stride
                tests = tilings * (histogram.samples / counts.sum(axis=0))
                log_pvalues = log_sag_tail(*counts) + np.log(tests)
                if log_pvalues.min() < best[0]:
                    best = float(log_pvalues.min()), int(cuts[at[log_pvalues.argmin()]]), width
        log_pvalue, start, width = best
        if not width:
            return None
        edges = start + width * np.arange(-1, 3)
        before, seen, after = np.diff(histogram.below(edges)).tolist()
        stretches = tuple(histogram.values(edge, edge + width) for edge in edges[:3].tolist())
        needed = math.sqrt(before * after)
        text = (
            f"{named(stretches[1])} had {words.counted(seen, 'sample')}, between "
            f"{words.number(before)} at {span(stretches[0])} and {words.number(after)} at "
            f"{span(stretches[2])}; a log-concave law would give at least {words.number(needed)}"
        )
        gap = (before * after - seen**2) / (before + 2 * seen + after) / histogram.samples
        return Witness("sag", log_pvalue, text, seen, needed, stretches, gap)

    def _sums(self, step: int, stride: int, ahead: int) -> Iterator[tuple[IntArray, IntArray]]:
        """Some cuts at a time, with the counts in intervals of `stride` steps.

        The first interval ends at the first cut, and `ahead` intervals follow the last.
        """
        histogram = self._histogram
        last = -(-histogram.stop // step)
        for first in range(histogram.start // step, last + 1, _CHUNK):
            stop = min(first + _CHUNK, last + 1)
            edges = np.arange(first - stride, stop + ahead * stride) * step
            running = histogram.below(edges)
            yield edges[stride : -ahead * stride], running[stride:] - running[:-stride]

    def _thirds(self) -> Iterator[tuple[int, int]]:
        yield 1, 1
        for step in self._lengths():
            yield from ((2 * step, step), (3 * step, step))

    def _lengths(self) -> list[int]:
        """Intervals much longer than the samples' span show nothing more."""
        spanned = (self._histogram.stop - self._histogram.start).bit_length() + 1
        return [2**scale for scale in range(min(self._scales - 1, spanned))]

    @cached_property
    def _windows(self) -> tuple[Array, Array]:
        """The rises and the falls whose p-value, allowing for all windows, is below 1."""
        histogram, rises, falls = self._histogram, [np.zeros(0, _WINDOW)], [np.zeros(0, _WINDOW)]
        fewest = math.log(histogram.samples * self._scales) / math.log(_SIDES.sum(axis=1).max())
        for short in self._lengths():
            stride = min(short, 2)
            for cuts, sums in self._sums(short // stride, stride, 1):
                crowded = np.maximum(sums[stride:], sums[:-stride]) > fewest + 1
                if len(cuts := cuts[crowded & (cuts > 0) & (cuts < histogram.size)]):
                    windows, rising = self._uneven(cuts, short, stride)
                    rises.append(windows[rising])
                    falls.append(windows[~rising])
        return np.concatenate(rises), np.concatenate(falls)

    def _uneven(self, cuts: IntArray, short: int, stride: int) -> tuple[Array, Array]:
        histogram = self._histogram
        starts = np.maximum(cuts - short * _SIDES[:, :1], 0)
        stops = np.minimum(cuts + short * _SIDES[:, 1:], histogram.size)
        ends = histogram.below(stops)
        later, total = ends - histogram.below(cuts), ends - histogram.below(starts)
        chance = (stops - cuts) / (stops - starts)
        square = (later - total * chance) ** 2 / (np.maximum(total, 1) * chance * (1 - chance))
        at = np.flatnonzero(square > 6)
        at = at[np.argsort(-square.flat[at], kind="stable")[:_KEPT]]
        later, total, chance = later.flat[at], total.flat[at], chance.flat[at]
        rising = later > total * chance
        denser, share = np.where(rising, later, total - later), np.where(rising, chance, 1 - chance)
        log_tail = -binomial.deviance(denser, total, share)
        near = log_tail > -_PAST_EXACT
        log_tail[near] = np.log(binomial.at_least(denser[near], total[near], share[near]))
        side, cut = np.divmod(at, len(cuts))
        tilings = self._scales * len(_SIDES) * stride * _SIDES.sum(axis=1)[side]
        windows = np.zeros(len(at), _WINDOW)
        windows["log_pvalue"] = log_tail + np.log(tilings * (histogram.samples / total))
        windows["start"], windows["cut"] = starts.flat[at], cuts[cut]
        windows["stop"] = stops.flat[at]
        telling = windows["log_pvalue"] < 0
        return windows[telling], rising[telling]

    def _strongest(self, windows: Array) -> Witness | None:
        return self._witness(windows[windows["log_pvalue"].argmin()]) if len(windows) else None

    def _witness(self, window: Array) -> Witness:
        histogram, (log_pvalue, start, cut, stop) = self._histogram, window.item()
        counts = np.diff(histogram.below([start, cut, stop])).tolist()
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
        check = "rise" if rising else "fall"
        return Witness(check, log_pvalue, text, many, expected, stretches, gap)


def _both(check: str, first: Witness, second: Witness) -> Witness:
    return replace(
        max(first, second, key=lambda witness: witness.log_pvalue),
        check=check,
        text=f"a {first.check} and a {second.check}: {first.text}; {second.text}",
        stretches=first.stretches + second.stretches,
        gap=min(first.gap, second.gap),
    )


def log_sag_tail(left: FloatArray, middle: FloatArray, right: FloatArray) -> FloatArray:
    """Bounds the chance of so few in the middle, given the total and left - right.

    At the edge of log-concavity, moving j samples in from each side has weight 1 / (a! b! c!).
    """
    from scipy.special import gammaln

    linear, excess = left + 4 * middle + right, np.maximum(left * right - middle**2, 0)
    mode = np.round(2 * excess / (linear + np.sqrt(linear**2 + 12 * excess)))
    precision = 1 / (left - mode + 0.5) + 4 / (middle + 2 * mode + 0.5) + 1 / (right - mode + 0.5)
    log_tails, far = np.zeros(len(left)), mode**2 * precision > 6
    left, middle, right, mode = left[far], middle[far], right[far], mode[far]
    step = np.ceil(0.4 / np.sqrt(precision[far]))

    def log_weight(moved: FloatArray | int) -> FloatArray:
        counts = np.stack([left - moved, middle + 2 * moved, right - moved])
        return np.where(counts.min(axis=0) < 0, -np.inf, -gammaln(abs(counts) + 1).sum(axis=0))

    lattice = log_weight(mode + step * _LATTICE)
    peak = lattice.max(axis=0)
    whole = 1 + step * (np.exp(lattice - peak).sum(axis=0) - 1)
    ratio = middle * np.maximum(middle - 1, 0) / ((left + 1) * (right + 1))
    rounding = 2e-15 * abs(peak)
    log_tails[far] = log_weight(0) - peak - np.log(whole * (1 - ratio)) + rounding
    return log_tails
