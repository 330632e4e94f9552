"""Three equal intervals, of which the middle holds less than the others' geometric mean."""

import math

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.questions.shape.cuts import crowded_cuts, doublings, phases, scales, thinned
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness, named, span

_STEPS = np.arange(-8, 9)[:, None]
"""Where the weights are read, about their peak, to bound their total from below."""


def sag(histogram: Histogram, level: float) -> Witness | None:
    steps, best = doublings(histogram), (math.log(level), 0, 0)
    for cuts, widths in crowded_cuts(histogram, np.concatenate([[1], 2 * steps, 3 * steps])):
        edges = cuts + np.arange(-1, 3)[:, None] * widths
        left, middle, right = counts = histogram.between(edges).astype(float)
        # The roots of counts all vary alike, and a depth has a standard deviation near 0.6.
        depths = np.sqrt(np.sqrt(left * right)) - np.sqrt(middle)
        at = np.flatnonzero(depths > 1.5)
        tilings = 2 * scales(histogram) * 3 * phases(widths[at])
        log_tests = np.log(tilings * (histogram.samples / counts[:, at].sum(axis=0)))
        if not len(deep := np.flatnonzero(depths[at] ** 2 > log_tests / 2)):
            continue
        deep = deep[thinned(depths[at[deep]])]
        at, log_pvalues = at[deep], log_sag_tail(*counts[:, at[deep]]) + log_tests[deep]
        if log_pvalues.min() <= best[0]:
            deepest = at[log_pvalues.argmin()]
            best = float(log_pvalues.min()), int(cuts[deepest]), int(widths[deepest])
    return _witness(histogram, *best) if best[-1] else None


def _witness(histogram: Histogram, log_pvalue: float, start: int, width: int) -> Witness:
    edges = range(start - width, start + 3 * width, width)
    before, seen, after = histogram.between(edges).tolist()
    stretches = tuple(histogram.values(edge, edge + width) for edge in edges[:3])
    needed = math.sqrt(before * after)
    text = (
        f"{named(stretches[1])} had {words.counted(seen, 'sample')}, between "
        f"{words.number(before)} at {span(stretches[0])} and {words.number(after)} at "
        f"{span(stretches[2])}; a log-concave law would give at least {words.number(needed)}"
    )
    gap = (before * after - seen**2) / (before + 2 * seen + after) / histogram.samples
    return Witness("sag", log_pvalue, text, seen, needed, stretches, gap)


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
        counts = np.array([left - moved, middle + 2 * moved, right - moved])
        return np.where(counts.min(axis=0) < 0, -np.inf, -gammaln(abs(counts) + 1).sum(axis=0))

    heights = log_weight(mode + step * _STEPS)
    peak = heights.max(axis=0)
    whole = 1 + step * (np.exp(heights - peak).sum(axis=0) - 1)
    ratio = middle * np.maximum(middle - 1, 0) / ((left + 1) * (right + 1))
    rounding = 2e-15 * abs(peak)
    log_tails[far] = log_weight(0) - peak - np.log(whole * (1 - ratio)) + rounding
    return log_tails
