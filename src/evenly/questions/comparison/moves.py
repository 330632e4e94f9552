"""The values whose shares moved, and which of them a report names."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.labels import sort_key

T = TypeVar("T")
MOVED_VALUES = 12
MOVED_EACH_WAY = MOVED_VALUES // 3
"""So many of those places are kept for values that rose, and so many for values that fell."""
NO_MOVEMENT = 1e-9
"""Any less is rounding."""
RAREST = 1e-60
"""A smaller chance is taken for this, which no count can tell from it."""


@dataclass(frozen=True)
class Move:
    """One value's share of the sample, beside its share of the weights or of the first sample."""

    label: Hashable
    count: int
    observed_share: float
    expected_share: float
    pvalue: float
    """For this value alone, allowing for the number of values."""

    @property
    def rose(self) -> bool:
        return self.observed_share > self.expected_share


def likelihood_ratio(counts: Array, expected: Array) -> FloatArray:
    """A value's part in the G statistic."""
    excess = counts - expected
    ratio: FloatArray = 2 * (counts * np.log1p(np.maximum(excess / expected, 2**-53 - 1)) - excess)
    return ratio


def movement(counts: Array, expected: Array) -> FloatArray:
    """How far a count is from its expectation, in a way that a rare value seen once cannot top."""
    return likelihood_ratio(counts, np.maximum(expected, RAREST))


def most_moved(
    scores: Mapping[Hashable, float], rose: Callable[[Hashable], bool]
) -> tuple[Hashable, ...]:
    moving = [label for label, score in scores.items() if score >= NO_MOVEMENT]
    moving.sort(key=lambda label: (-scores[label], sort_key(label)))
    return from_both_sides(moving, MOVED_VALUES, rose)


def from_both_sides(
    ranked: Sequence[T], most: int, rose: Callable[[T], bool] = attrgetter("rose")
) -> tuple[T, ...]:
    """The first `most`, in their order, but with a third of the places kept for each direction."""
    kept: set[int] = set()
    for direction in (True, False):
        places = [place for place, each in enumerate(ranked) if rose(each) == direction]
        kept.update(places[: math.ceil(most / 3)])
    chosen = sorted(range(len(ranked)), key=lambda place: place not in kept)[:most]
    return tuple(ranked[place] for place in sorted(chosen))
