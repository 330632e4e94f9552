"""Making any tester as sure as wanted, by a majority vote."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.tails import binomial
from evenly.textbook.arguments import check_error


@dataclass(frozen=True)
class Majority:
    """A tester that runs another on consecutive parts of the samples, which share none."""

    tester: Callable[..., object]
    runs: int

    def __call__(self, samples: Iterable[Any], *arguments: Any, **options: Any) -> bool:
        """Further arguments go to the tester. The parts' sizes differ by at most one."""
        if isinstance(samples, Mapping):
            raise InputError("a vote needs the samples in the order drawn, not their counts")
        drawn = samples if isinstance(samples, np.ndarray | range) else list(samples)
        if len(drawn) < self.runs:
            raise InputError(f"{len(drawn):,} samples cannot be split over {self.runs:,} runs")
        cuts = pairwise(len(drawn) * run // self.runs for run in range(self.runs + 1))
        votes = sum(bool(self.tester(drawn[a:b], *arguments, **options)) for a, b in cuts)
        return 2 * votes > self.runs


def boost(tester: Callable[..., object], error: float, delta: float) -> Majority:
    """From a tester that errs with chance `error`, one that errs with chance at most delta.

    It makes the least odd number of runs that suffices, and so needs that many times the samples.

    >>> boost(lambda samples: True, 1 / 4, 1e-6).runs
    79
    """
    check_error(error)
    delta = Settings.checked(delta=delta).delta

    def suffices(runs: int) -> bool:
        return bool(binomial.at_least(runs // 2 + 1, runs, error) <= delta)

    odd = range(1, 2**53, 2)
    return Majority(tester, 2 * bisect_left(odd, True, key=suffices) + 1)
