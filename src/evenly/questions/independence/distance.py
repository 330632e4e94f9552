"""Confidence bounds on the distance from the joint law to the product of its margins."""

import math

import numpy as np

from evenly.core.arrays import FloatArray, IntArray, histogram
from evenly.counting.numbering import number_keys
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.independence.table import Joint, expected_in

COUNTING_SHARE = 0.9
_MOST_PAIRED = 3 << 21


def by_counting(gap: float, samples: int, level: float) -> float:
    """From a bound on the sample's own gap on any of the sets in question."""
    if samples < 2:
        return 1.0
    return min(1.0, gap * samples / (samples - 1) + _margin(samples, level))


def _margin(samples: int, level: float) -> float:
    return math.sqrt(-2 * math.log(level) / (samples // 2))


def by_pairing(joint: Joint, level: float) -> float:
    """A third of the rows sample the joint law, and the rest, crossed, sample the product."""
    rows, columns = joint.shuffled(_MOST_PAIRED, joint.generator(3))
    third, width = len(rows) // 3, len(joint.margins[1])
    keys = rows[: 2 * third] * width + np.append(columns[:third], columns[-third:])
    cells, examples = number_keys(keys)
    counts = (np.bincount(half, minlength=len(examples)) for half in (cells[:third], cells[third:]))
    return ClosenessDistance(JointProfile.of_rows(*counts), None).at_most(level)


def gap_in_views(joint: Joint, epsilon: float) -> float:
    """At least the sample's gap on any interval, taken with any interval or set of labels."""
    # Each column's runs add about 1 / bins, which should be small beside epsilon.
    n = joint.samples
    bins = min(4 * math.isqrt(n), math.ceil(40 / epsilon), 2048)
    edges = [margin.edges(bins) for margin in joint.margins]
    table = joint.binned(*edges)
    gaps, slack = (table - expected_in(table)) / n, 0.0
    for axis, (margin, cuts) in enumerate(zip(joint.margins, edges, strict=True)):
        joined = np.diff(margin.below[cuts])[np.diff(cuts) > 1] / n
        slack += joined.max(initial=0) if margin.is_ordered else joined.sum()
        if margin.is_ordered:
            gaps = gaps.cumsum(axis=axis)
    first, second = (margin.is_ordered for margin in joint.margins)
    if first and second:
        return float(2 * min(np.ptp(gaps, axis=axis).max() for axis in (0, 1)) + slack)
    return float(abs(gaps).sum(axis=1 if first else 0).max() + slack)


def at_least(joint: Joint, level: float) -> float:
    """A third of the rows pick the cells that are too full, and the rest measure their gap."""
    picking = joint.generator(4).binomial(joint.counts, 1 / 3)
    measuring = joint.counts - picking
    if (rest := int(measuring.sum())) < 2:
        return 0.0
    gaps = []
    for runs in (None, 4, 16):
        rows, columns = (
            _runs(indices, picking, runs) if runs and margin.is_ordered else indices
            for margin, indices in zip(joint.margins, joint.cells, strict=True)
        )
        picked, measured = (_excess(rows, columns, part) for part in (picking, measuring))
        gaps.append(float(measured[picked > 0].sum()) / (rest - 1))
    return max(0.0, max(gaps) - _margin(rest, level / len(gaps)))


def _runs(indices: IntArray, counts: IntArray, runs: int) -> IntArray:
    totals = histogram(indices, indices.max() + 1, counts)
    places: IntArray = (totals.cumsum() / (totals.sum() + 1) * runs).astype(np.int64)
    return places[indices]


def _excess(rows: IntArray, columns: IntArray, counts: IntArray) -> FloatArray:
    """Of each distinct cell, over what its margins imply."""
    cells, examples = number_keys(rows * (columns.max() + 1) + columns)
    first, second = (histogram(at, at.max() + 1, counts)[at[examples]] for at in (rows, columns))
    return histogram(cells, len(examples), counts) - first / max(counts.sum(), 1) * second
