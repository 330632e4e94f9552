"""Lower confidence bounds on the distance from a shape. docs/proofs/shapes.md has the proofs."""

import math

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.questions.shape.families import Family
from evenly.questions.shape.heaping import PERIODS
from evenly.questions.shape.histogram import MOST_SPAN, Histogram
from evenly.questions.shape.misfit import cumulative_gap
from evenly.questions.shape.witness import Witness
from evenly.tails.distance_bounds import hoeffding_margin

_MOST_CELLS = 2**9
_WEIGHTS = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)


def by_witnesses(
    histogram: Histogram, witnesses: list[Witness], family: Family | None, level: float
) -> float:
    # One margin covers both sides of all cumulative shares, and each remainder's share.
    margin = hoeffding_margin(histogram.samples, level / (2 + sum(PERIODS)))
    # An interval errs by two margins. Heaping reads a remainder and two single values.
    gaps = [one.gap - (5 if one.period else 2) * margin for one in witnesses]
    return max(*gaps, cumulative_gap(histogram, family, margin) if family else 0.0, 0.0)


def by_cells(histogram: Histogram, directions: tuple[bool, ...], level: float) -> float:
    """From the laws that are monotone in one of these directions or, given none, unimodal.

    Wider cells hide more of the distance, and have less noise.
    """
    samples, bound = histogram.samples, 0.0
    choices = MOST_SPAN.bit_length() * histogram.domain.size * (_MOST_CELLS + 3)
    margin = hoeffding_margin(samples, level / choices)
    for scale in range((histogram.span // _MOST_CELLS).bit_length(), histogram.span.bit_length()):
        # The last cell of the domain may be short, and is then left out.
        first = max(histogram.start // 2**scale - 1, 0)
        last = min(histogram.stop // 2**scale + 1, histogram.size // 2**scale)
        shares = histogram.between(np.arange(first, last + 1) * 2**scale) / samples
        distances = distances_by_mode(shares)
        modes = [-1 if rising else 0 for rising in directions]
        distance = float((distances[modes] if modes else distances).min())
        bound = max(bound, distance - math.sqrt(len(shares) / samples) / 2 - margin)
    return bound


def distances_by_mode(shares: FloatArray) -> FloatArray:
    """For each edge of the cells, at most the distance from all laws that rise to it and then fall.

    The distance is the mass above a law, and also the mass below it, and so any weighted mean of
    the two. At each height a law covers one run of cells about its mode, so the best run there
    bounds that height's part.
    """
    heights = np.unique(np.append(0, shares))
    covered = np.pad((shares > heights[:-1, None]).cumsum(axis=1), [(0, 0), (1, 0)])
    distances = np.zeros(len(shares) + 1)
    for weight in _WEIGHTS:
        gains = covered - (1 - weight) * np.arange(len(shares) + 1)
        after = np.maximum.accumulate(gains[:, ::-1], axis=1)[:, ::-1]
        best_runs = after - np.minimum.accumulate(gains, axis=1)
        distances = np.maximum(distances, weight * shares.sum() - np.diff(heights) @ best_runs)
    return distances
