"""Counts in runs of consecutive cells, as checks. Every view of a range is built here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evenly.core.arrays import FloatArray, IntArray
from evenly.tails import binomial
from evenly.tails.tables.laws import Hypergeometric
from evenly.views.check import Check, Subject


def interval_check(
    name: str,
    below: IntArray,
    starts: IntArray,
    stops: IntArray,
    chances: FloatArray,
    span: Callable[[int, int], Subject],
    kind: type[Check] = Check,
    **rest: Any,
) -> Check:
    """One row, of cells `starts[i]` to `stops[i] - 1`. `below` is the count before each cut."""

    def subject(_: int, index: int) -> Subject:
        return span(int(starts[index]), int(stops[index]))

    observed = (below[stops] - below[starts])[None]
    return kind(name, observed, int(below[-1]), chances, subject, **rest)


@dataclass(eq=False, kw_only=True)
class Pooled(Check):
    """One sample's counts, given those of two together. They are hypergeometric."""

    sizes: IntArray
    """Each cell's count in both samples."""
    total: int

    def log_pvalue(self, cutoff: float) -> float:
        (_, index), deviance = self.worst
        correction = math.log(2 * self.cells)
        # No theorem puts this below the tail, so it is a floor: raising a p-value is always safe.
        floor = binomial.least_tail(deviance)
        if not deviance or floor > math.exp(cutoff - correction):
            return 0.0
        seen, size = int(self.observed[0, index]), int(self.sizes[index])
        law = Hypergeometric(self.trials, self.total)
        tail = law.tail(seen, size, self.total - size, self.trials)
        return correction + math.log(max(tail, floor, 1e-300))

    @cached_property
    def deviances(self) -> FloatArray:
        return binomial.pooled_deviance(self.observed, self.trials, self.sizes, self.total)
