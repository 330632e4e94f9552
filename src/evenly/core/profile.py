"""How many values share each count: all that a test of uniformity reads."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import mul
from typing import Self

import numpy as np

from evenly.core.arrays import Array


@dataclass(frozen=True)
class Profile:
    """`values[i]` values were each seen `counts[i]` times.

    Counts are positive and ascending. They are Python ints, so no sum can overflow.
    """

    counts: tuple[int, ...]
    values: tuple[int, ...]
    samples: int = field(init=False, repr=False, compare=False)
    distinct: int = field(init=False, repr=False, compare=False)
    pairs: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        masses = list(map(mul, self.counts, self.values))
        samples, squares = sum(masses), sum(map(mul, self.counts, masses))
        vars(self).update(
            samples=samples, distinct=sum(self.values), pairs=(squares - samples) // 2
        )

    @classmethod
    def of_mapping(cls, values_by_count: Mapping[int, int]) -> Self:
        counts = sorted([count for count, values in values_by_count.items() if count and values])
        return cls(tuple(counts), tuple(map(values_by_count.__getitem__, counts)))

    @classmethod
    def of_counts(cls, counts: Array) -> Self:
        """The profile of an array with one count for each value."""
        if len(counts) <= 64:
            return cls.of_mapping(Counter(counts.tolist()))
        if counts.max() <= 4 * len(counts) + 1024:
            values = np.bincount(counts.astype(np.intp, copy=False))
            shared = values.nonzero()[0]
            values = values[shared]
        else:
            shared, values = np.unique(counts, return_counts=True)
        first = 0 if shared[0] else 1
        return cls(tuple(shared[first:].tolist()), tuple(values[first:].tolist()))

    def __add__(self, other: "Profile") -> "Profile":
        """The profile of two samples that have no value in common."""
        return Profile.of_mapping(Counter(self.as_mapping()) + Counter(other.as_mapping()))

    def as_mapping(self) -> dict[int, int]:
        return dict(zip(self.counts, self.values, strict=True))

    def total(self, score: Callable[[int], int]) -> int:
        """The sum of a score over the values seen."""
        return sum(map(mul, map(score, self.counts), self.values))
