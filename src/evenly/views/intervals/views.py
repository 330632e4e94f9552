"""What the interval views make of one sample's counts in ordered cells."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, running_totals
from evenly.core.evidence import pvalue_from_log
from evenly.tails import binomial
from evenly.tails.distance_bounds import hoeffding_margin
from evenly.tails.search import deviate
from evenly.views import distance
from evenly.views.check import Check, Subject
from evenly.views.intervals import tails
from evenly.views.intervals.cells import ROUNDING, Cells
from evenly.views.intervals.grid import SCORE_SHARE

NAMES = ("intervals", "tails", "location", "spread")
COVERED = "the share of every interval"
FEW_ORDERED = 10
"""Up to this many values, the test of the whole table sees a trend nearly as well."""
_SCORE_CORRECTION = math.log(2 / SCORE_SHARE)


class IntervalViews:
    """`rejects(level)` equals `pvalue <= level`, and is far quicker on a clean sample.

    With pooled cells, `counts` are those of the sample that findings describe: the later one.
    Every sample must hold something.
    """

    def __init__(self, cells: Cells, counts: Array, samples: int | None = None) -> None:
        self.cells, self.counts = cells, counts
        self.samples = samples or int(counts.sum())
        self.others = int(cells.sizes.sum()) - self.samples if cells.pooled else 0
        """The size of the other sample, if there is one."""
        self.layout = cells.layout(min(self.samples, self.others or self.samples))
        self.binned = np.add.reduceat(counts, self.layout.cuts[:-1], dtype=np.int64)
        self.below = running_totals(self.binned)
        self._seen = self.below[self.layout.stops] - self.below[self.layout.starts]
        self._noise = float(self.samples)
        """The variance of a sum over the sample, where that of one draw is 1."""
        if cells.pooled:
            self._noise *= self.others / (self.samples + self.others)

    def rejects(self, level: float) -> bool:
        return not self._is_clean(level) and self.pvalue <= level

    @cached_property
    def pvalue(self) -> float:
        """Allows for all the views."""
        least = min(0.0, *self.score_log_pvalues)
        for check in self.checks():
            least = min(least, log_pvalue(check, least))
        return pvalue_from_log(least)

    @cached_property
    def largest_gap(self) -> float:
        """Between the shares seen and the reference's, over all runs of whole cells."""
        return float(np.ptp(running_totals(self.counts / self.samples - self.reference)))

    def gap_at_most(self, miss: float) -> float:
        """Bounds one source's largest gap over all intervals, but with probability `miss`."""
        assert not self.cells.pooled
        blur = float(self.cells.sizes.max(where=self.cells.coarse, initial=0))
        return min(1.0, self.largest_gap + 2 * blur + hoeffding_margin(1, miss) / self._noise**0.5)

    def distance_at_least(self, level: float) -> float:
        """Bounds one source's total variation distance from below, but with probability `level`."""
        assert not self.cells.pooled
        return distance.at_least([self._check("", 1, slice(None))], self.samples, level)

    @property
    def reference(self) -> FloatArray:
        """Each cell's chance, or its share of the other sample."""
        sizes = self.cells.sizes
        shares: FloatArray = (sizes - self.counts) / self.others if self.others else sizes
        return shares

    def checks(self) -> Iterator[Check]:
        return (self._check(*group) for group in self.layout.grid.groups)

    @cached_property
    def score_deviates(self) -> list[float]:
        """How far the scores for location and for spread are from 0, in standard deviations."""
        totals = (self.layout.scores @ self.binned).tolist()
        return [
            total / math.sqrt(self._noise * variance) if variance > ROUNDING else 0.0
            for total, variance in zip(totals, self.layout.score_variances, strict=True)
        ]

    @cached_property
    def score_log_pvalues(self) -> list[float]:
        """Of location and of spread, allowing for all the views."""
        return [self._score_log_pvalue(*each) for each in enumerate(self.score_deviates)]

    def _score_log_pvalue(self, row: int, size: float) -> float:
        floor = _SCORE_CORRECTION - size**2 / 2
        if floor >= 0:
            return 0.0
        layout = self.layout
        variance = self._noise * layout.score_variances[row]
        bound = tails.pooled_log_tail if self.cells.pooled else tails.log_tail
        sizes = layout.sizes if self.cells.pooled else layout.masses
        tail = bound(size * math.sqrt(variance), variance, layout.scores[row], sizes, self.samples)
        return max(_SCORE_CORRECTION + tail, floor)

    def _is_clean(self, level: float) -> bool:
        """No tail is below the normal one at its deviance, and no deviance is above Pearson's."""
        layout, nats = self.layout, -math.log(level)
        if max(map(abs, self.score_deviates)) ** 2 / 2 >= nats + _SCORE_CORRECTION:
            return False
        excess = self._seen - float(self.samples) * layout.chances
        least = deviate(level * layout.grid.greatest_share) ** 2 / 2
        suspects = (excess * excess >= least * self._noise * layout.variances).nonzero()[0]
        if not len(suspects):
            return True
        seen, total = self._seen[suspects], self.samples + self.others
        if self.cells.pooled:
            deviances = binomial.pooled_deviance(seen, self.samples, layout.held[suspects], total)
        else:
            deviances = binomial.deviance(seen, self.samples, layout.chances[suspects])
        # The normal tail at a deviance d is at least exp(-d) / sqrt(4 pi (d + 1)).
        surprise = deviances + np.log(4 * math.pi * (deviances + 1)) / 2
        return bool((surprise < nats + layout.grid.corrections[suspects]).all())

    def _check(self, name: str, share: float, part: slice) -> Check:
        layout, samples = self.layout, self.samples
        seen, chances = self._seen[None, part], layout.chances[part]

        def subject(_: int, index: int) -> Subject:
            start, stop = layout.cuts[[layout.starts[part][index], layout.stops[part][index]]]
            return self.cells.axis.span(int(start), int(stop), len(self.cells)), ()

        if self.cells.pooled:
            held, total = layout.held[part], samples + self.others
            return tails.Pooled(
                name, seen, samples, chances, subject, share, sizes=held, total=total
            )
        chances = chances + np.minimum(np.maximum(seen[0] / samples - chances, -ROUNDING), ROUNDING)
        return Check(name, seen, samples, chances, subject, share)


def least_pvalue(others: float, shared: Iterable[tuple[IntervalViews, float]]) -> float:
    """Of the other checks and of these views, each over its share. Most are never worked out."""
    least = min(1.0, others)
    for views, share in shared:
        if views.rejects(least * share):
            least = views.pvalue / share
    return least


def log_pvalue(check: Check, cutoff: float = 0.0) -> float:
    """Allows for all the views. It may be above the true one where that is above the cutoff."""
    correction = -math.log(check.share)
    return correction + check.log_pvalue(cutoff - correction)


def samples_needed(epsilon: float, miss: float, *, paired: bool = False) -> int:
    """With this many, a side if paired, a correct source passes but with probability `miss`."""
    # Kuiper's limit for the largest gap, by fixed-point steps.
    gap = 2.0
    for _ in range(4):
        gap = math.sqrt(math.log(8 * gap**2 / miss) / 2)
    room = epsilon * (1 - 1 / 16)  # The rest is for intervals that end inside a cell.
    size = math.ceil(((gap + hoeffding_margin(1, miss)) / room) ** 2)
    return 2 * size if paired else size
