"""The counts that chance allows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import Array, FloatArray
from evenly.tails import binomial


@dataclass(frozen=True)
class Band:
    """Limits for binomial counts. Its edges lie half a count beyond the last that is allowed."""

    low: FloatArray
    expected: FloatArray
    high: FloatArray

    @classmethod
    def of(cls, trials: int, chances: ArrayLike, cells: int, delta: float) -> Self:
        """All `cells` counts stay inside, except with probability at most `delta`."""
        distinct, index = np.unique(chances, return_inverse=True)
        index = index.reshape(np.shape(chances))
        level = delta / 2 / float(cells)

        def last_allowed(end: float) -> FloatArray:
            tail = binomial.at_least if end > 0 else binomial.at_most
            inside, outside = np.round(distinct * float(trials)), np.full(len(distinct), end)
            for _ in range(trials.bit_length() + 1):
                middle = np.floor((inside + outside) / 2)
                allowed = tail(middle, float(trials), distinct) > level
                inside = np.where(allowed, middle, inside)
                outside = np.where(allowed, outside, middle)
            return inside[index]

        expected = distinct[index] * float(trials)
        return cls(last_allowed(-1.0) - 0.5, expected, last_allowed(trials + 1.0) + 0.5)

    def scores(self, counts: Array) -> FloatArray:
        """Departures on a scale where the band runs from -1 to 1."""
        gap = counts - self.expected
        room = np.where(gap > 0, self.high - self.expected, self.expected - self.low)
        scores: FloatArray = gap / np.maximum(room, 0.25)
        return scores
