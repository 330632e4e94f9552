"""The statistics for uniformity, each a whole-number score summed over all values' counts.

The counts add up to a known total, so adding a linear term to a score changes no test. Each score
uses that freedom to be 0 at the two counts nearest the mean, which keeps its sum small.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import mul
from typing import Any, ClassVar

import numpy as np

from evenly.core.profile import Profile


@dataclass(frozen=True)
class Score(ABC):
    domain_size: int
    samples: int

    convex: ClassVar[bool] = True
    fades: ClassVar[bool] = False
    """Whether it loses its power once samples far outnumber values."""

    @abstractmethod
    def of_excess(self, excess: Any) -> Any:
        """The score of a count of `centre + excess`, for an int or an array of floats.

        Floats need not be whole: calibration integrates over wide ranges of counts.
        """

    @abstractmethod
    def statistic(self, profile: Profile) -> float:
        """The statistic as the literature defines it."""

    @property
    def centre(self) -> int:
        return self.samples // self.domain_size

    @property
    def grain(self) -> int:
        """The spacing of the clumps in which the sum's values may fall."""
        return 1

    def total(self, profile: Profile) -> int:
        centre = self.centre
        unseen = (self.domain_size - profile.distinct) * self.of_excess(-centre)
        return int(unseen + profile.total(lambda count: self.of_excess(count - centre)))


@lru_cache(maxsize=16)
def counts_within(score: Score, ceiling: int) -> tuple[int, int]:
    """A range that holds every count whose convex score is at most the ceiling."""
    ends = []
    for direction, room in ((-1, score.centre), (1, score.samples - score.centre)):
        step = 1
        while step < room and score.of_excess(direction * step) <= ceiling:
            step += step // 2 + 1
        ends.append(score.centre + direction * step)
    return ends[0], ends[1]


def _positive_part(number: Any) -> Any:
    return number * (number > 0)


def _triangle(number: Any) -> Any:
    product = number * (number - 1)
    return product // 2 if isinstance(number, int) else product / 2


@dataclass(frozen=True)
class Pairs(Score):
    def of_excess(self, excess: Any) -> Any:
        return _triangle(excess)

    def statistic(self, profile: Profile) -> float:
        return profile.pairs

    def total(self, profile: Profile) -> int:
        return profile.pairs - self.fewest

    @cached_property
    def fewest(self) -> int:
        """The pairs in the most even sample, where the score is 0."""
        centre, spare = divmod(self.samples, self.domain_size)
        return int(self.domain_size * _triangle(centre) + centre * spare)


@dataclass(frozen=True)
class Repeats(Score):
    """Samples minus distinct values; in a sample larger than the domain, the values not seen."""

    fades = True

    def of_excess(self, excess: Any) -> Any:
        return _positive_part(1 - self.centre - excess if self.centre else excess - 1)

    def statistic(self, profile: Profile) -> float:
        return profile.distinct


@dataclass(frozen=True)
class NonSingletons(Score):
    """The samples whose value was seen more than once: all but the singletons."""

    convex = False
    fades = True

    def of_excess(self, excess: Any) -> Any:
        count = excess + self.centre
        return count * (count > 1) if self.centre == 0 else 1 * (count != 1)

    def statistic(self, profile: Profile) -> float:
        return profile.as_mapping().get(1, 0)

    @property
    def grain(self) -> int:
        return 1 if self.centre else 2


@dataclass(frozen=True)
class Deviation(Score):
    """The absolute difference between a count and the mean count."""

    def of_excess(self, excess: Any) -> Any:
        spare = self.samples % self.domain_size * self.grain // self.domain_size
        if self.centre == 0:
            return _positive_part(excess - 1)
        return (self.grain - spare) * _positive_part(-excess) + spare * _positive_part(excess - 1)

    def statistic(self, profile: Profile) -> float:
        return observed_distance(profile, self.domain_size)

    @property
    def grain(self) -> int:
        """The denominator of the mean count."""
        return self.domain_size // math.gcd(self.domain_size, self.samples) if self.centre else 1


@dataclass(frozen=True)
class Huber(Score):
    """Pairs near the mean count and linear far from it, so no one value weighs too much."""

    @cached_property
    def knee(self) -> int:
        return math.ceil(1.5 * math.sqrt(self.samples / self.domain_size) + 1)

    @property
    def grain(self) -> int:
        """Among few values, all the counts may be on the linear parts at once."""
        return 2 * self.knee if self.domain_size <= 12 else 1

    def of_excess(self, excess: Any) -> Any:
        least, most = (min, max) if isinstance(excess, int) else (np.minimum, np.maximum)
        near = least(most(excess, 1 - self.knee), self.knee)
        return _triangle(near) + self.knee * abs(excess - near)

    def statistic(self, profile: Profile) -> float:
        return self.total(profile)

    def total(self, profile: Profile) -> int:
        """The pairs, less a triangle for each count that lies past a knee."""
        low, high = self.centre + 1 - self.knee, self.centre + self.knee
        counts, values = profile.counts, profile.values
        total = profile.pairs - self._fewest_pairs
        total -= (self.domain_size - profile.distinct) * math.comb(max(low, 0), 2)
        for place in range(bisect_right(counts, low - 2)):
            total -= values[place] * math.comb(low - counts[place], 2)
        for place in range(bisect_right(counts, high + 1), len(counts)):
            total -= values[place] * math.comb(counts[place] - high, 2)
        return total

    @cached_property
    def _fewest_pairs(self) -> int:
        return Pairs(self.domain_size, self.samples).fewest


def observed_distance(profile: Profile, domain_size: int) -> float:
    """The total variation distance between the sample's frequencies and the uniform ones."""
    samples = profile.samples
    first = bisect_right(profile.counts, samples // domain_size)
    counts, values = profile.counts[first:], profile.values[first:]
    surplus: int = sum(map(mul, counts, values)) * domain_size - sum(values) * samples
    return surplus / (samples * domain_size)
