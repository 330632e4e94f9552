"""Confidence bounds on the distance from the joint law to the product of its margins."""

import math

import numpy as np

from evenly.core.arrays import IntArray
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.independence.table import Joint, expected_in, totals_of

COUNTING_SHARE = 0.9
_MOST_PAIRED = 3 << 21
_MOST_BINS = 2048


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
    _, cells, pooled = np.unique(keys, return_inverse=True, return_counts=True)
    ours = np.bincount(cells[:third], minlength=len(pooled))
    return ClosenessDistance(JointProfile.of_rows(ours, pooled - ours), None).at_most(level)


def gap_in_views(joint: Joint) -> float:
    """At least the sample's gap on any interval, taken with any interval or set of labels."""
    n, bins = joint.samples, min(4 * math.isqrt(joint.samples), _MOST_BINS)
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


def at_least(
    cells: tuple[IntArray, ...], counts: IntArray, level: float, rng: np.random.Generator
) -> float:
    """A third of the rows pick the cells that are too full, and the rest measure their gap."""

    def excess(part: IntArray) -> np.ndarray:
        rows, columns = (totals_of(each, part, each.max() + 1)[each] for each in cells)
        return np.asarray(part - rows / max(part.sum(), 1) * columns)

    picking = rng.binomial(counts, 1 / 3)
    if (rest := int((counts - picking).sum())) < 2:
        return 0.0
    gap = excess(counts - picking)[excess(picking) > 0].sum() / (rest - 1)
    return max(0.0, float(gap) - _margin(rest, level))
