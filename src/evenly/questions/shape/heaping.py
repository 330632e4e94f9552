"""Every second value, or fifth, or tenth, is more common than those between."""

import math

import numpy as np

from evenly.core.arrays import IntArray
from evenly.core.shares import percent
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness

PERIODS = (2, 3, 5, 7, 10)
_GROWTHS = np.array([[1.1], [1.3], [1.7], [3.0]])
"""Each sample at a marked value multiplies the e-value by one of these."""
_CYCLE = math.lcm(*PERIODS)
_ROUNDING = 1e-13


def heaping(histogram: Histogram, level: float) -> Witness | None:
    remainders = np.bincount(histogram.places % _CYCLE, histogram.counts, _CYCLE)
    best = -math.log(level), 0, 0
    for period in (period for period in PERIODS if period < histogram.span):
        totals = remainders.reshape(-1, period).sum(axis=0)
        residue, tests = int(totals.argmax()), len(PERIODS) * len(_GROWTHS) * period
        gains, costs = np.log(_GROWTHS), np.log1p((_GROWTHS - 1) / period)
        scores = totals[residue] * gains - histogram.samples * (costs + _ROUNDING) - math.log(tests)
        if scores.max() > best[0]:
            # The mode may lie in the stretch that wins most, which must then be left out.
            marked, held = _stretches(histogram, period, residue)
            scores -= (marked * gains - held * costs).max(axis=1, keepdims=True, initial=0)
            best = max(best, (float(scores.max()), period, residue))
    return _witness(histogram, *best) if best[1] else None


def _stretches(histogram: Histogram, period: int, residue: int) -> tuple[IntArray, IntArray]:
    """From each marked value to the next: the samples at those two, and all the samples."""
    marks = (
        np.arange(histogram.start // period - 1, histogram.stop // period + 2) * period + residue
    )
    before, through = histogram.below(marks), histogram.below(marks + 1)
    marked = through - before
    return marked[1:] + marked[:-1], through[1:] - before[:-1]


def _witness(histogram: Histogram, log_evalue: float, period: int, residue: int) -> Witness:
    counts, samples = histogram.counts, histogram.samples
    modulus = period * histogram.domain.values.step
    rest = histogram.values(residue, residue + 1)[0] % modulus
    if modulus == 2:
        which = "odd values" if rest else "even values"
    elif rest:
        which = f"values that leave {rest} when divided by {modulus}"
    else:
        which = f"multiples of {modulus}"
    heaped = int(counts[histogram.places % period == residue].sum())
    share = heaped / samples
    text = (
        f"{which} are heaped: they hold {percent(share, 1 / period)} of the samples, against "
        f"{percent(1 / period, share)} of the values"
    )
    gap = share - 1 / period - 2 * int(counts.max()) / samples
    return Witness("heaping", -log_evalue, text, heaped, samples / period, gap=gap, period=period)
