"""The values whose shares moved, and which of them a report names."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

T = TypeVar("T")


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
