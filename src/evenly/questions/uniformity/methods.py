"""The tests of whole values. Each rejects a sample, or says what distance it rules out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evenly.core.profile import Profile
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import critical_values, distance_bounds, quick_bounds, score_tails, scores
from evenly.tails.scores import Pairs, Score, observed_distance
from evenly.tails.worst_case import most_heavy_values, worst_miss

SCORES: dict[str, type[Score]] = {
    "collisions": scores.Pairs,
    "singletons": scores.NonSingletons,
    "distinct": scores.Repeats,
    "total_variation": scores.Deviation,
    "huber": scores.Huber,
}
METHODS = (*SCORES, "learning")

_OBSERVED_SHARE = 0.01
"""The part of the miss rate spent on the observed distance, which settles large samples at once."""
_CLEAR = 1.25
"""A quick bound stands in for a tail only if it is past the level by this factor."""
_UNUSUALLY_LOW = 0.16
"""The lower tail at one standard deviation."""


def score_miss(miss: float) -> float:
    """The part of the miss rate that is left for a score."""
    return min(miss * (1 - _OBSERVED_SHARE), 0.5)


class Method(ABC):
    @abstractmethod
    def statistic(self, profile: Profile) -> float: ...

    @abstractmethod
    def tail(self, profile: Profile) -> float:
        """The p-value of this test alone."""

    def rejects(self, profile: Profile, level: float) -> bool:
        return self.tail(profile) <= level

    @abstractmethod
    def distance_at_most(self, profile: Profile, miss: float) -> float: ...

    def rules_out(self, profile: Profile, distance: float, miss: float) -> bool:
        return self.distance_at_most(profile, miss) < distance


def method_named(method: str, domain_size: int, samples: int, epsilon: float) -> Method:
    if method == "learning":
        return LearningMethod(domain_size, samples, epsilon)
    return ScoreMethod(SCORES[method](domain_size, samples))


@dataclass(frozen=True)
class ScoreMethod(Method):
    score: Score

    def statistic(self, profile: Profile) -> float:
        return self.score.statistic(profile)

    def tail(self, profile: Profile) -> float:
        return score_tails.at_least(self.score, self.score.total(profile))

    def rejects(self, profile: Profile, level: float) -> bool:
        return _upper_cut(self.score, level).is_rare(self.score.total(profile))

    def rules_out(self, profile: Profile, distance: float, miss: float) -> bool:
        margin = distance_bounds.hoeffding_margin(profile.samples, miss * _OBSERVED_SHARE)
        if observed_distance(profile, self.score.domain_size) + margin < distance:
            return True
        total = self.score.total(profile)
        # Round robin may pass early, but not at a distance too fine for so few samples to show.
        if distance <= distance_bounds.hoeffding_margin(profile.samples, miss):
            total = self._raised(total, miss)
        return _far_cut(self.score, distance, score_miss(miss)).is_rare(total)

    def distance_at_most(self, profile: Profile, miss: float) -> float:
        observed = distance_bounds.at_most(profile, self.score.domain_size, miss * _OBSERVED_SHARE)
        highest = min(observed, 1 - 1 / self.score.domain_size)
        if not highest or not most_heavy_values(self.score.domain_size, highest):
            return highest
        total = self._raised(self.score.total(profile), miss)
        return critical_values.distance_ruled_out(self.score, total, score_miss(miss), highest)

    def _raised(self, total: int, miss: float) -> int:
        """A freakishly even sample is taken as a usual one, or it would rule out every distance."""
        level = min(max(_UNUSUALLY_LOW, 2 * miss), 0.5)
        if (
            total >= score_tails.moments(self.score)[0]
            or score_tails.at_most(self.score, total) > level
        ):
            return total
        return max(total, critical_values.lowest_accepted(self.score, level))


@dataclass(frozen=True)
class LearningMethod(Method):
    """Learns the frequencies, and cuts at epsilon/2."""

    domain_size: int
    samples: int
    epsilon: float

    def statistic(self, profile: Profile) -> float:
        return observed_distance(profile, self.domain_size)

    def tail(self, profile: Profile) -> float:
        distance = self.statistic(profile)
        excess = max(distance - self.mean_error, 0) if distance > self.epsilon / 2 else 0
        return max(math.exp(-2 * self.samples * excess**2), SMALLEST_PVALUE)

    def distance_at_most(self, profile: Profile, miss: float) -> float:
        distance = distance_bounds.raised_distance(profile, self.domain_size)
        return min(distance + self.error(miss), 1 - 1 / self.domain_size)

    def error(self, chance: float) -> float:
        """How far the frequencies can be from their source, but for this chance."""
        return self.mean_error + distance_bounds.hoeffding_margin(self.samples, chance)

    @property
    def mean_error(self) -> float:
        return math.sqrt(min(self.domain_size, 4 * self.samples) / self.samples) / 2


@dataclass(frozen=True)
class Evenness:
    """The test for too few pairs."""

    score: Pairs
    level: float

    def tail(self, profile: Profile) -> float:
        return score_tails.at_most(self.score, self.score.total(profile))

    def rejects(self, profile: Profile) -> bool:
        return bool(self.level) and self._cut.is_rare(self.score.total(profile))

    @cached_property
    def can_reject(self) -> bool:
        if self.level > _CLEAR * quick_bounds.most_chance_of_evenest(self.score):
            return True
        return bool(self.level) and self._cut.is_rare(0)

    @cached_property
    def _cut(self) -> "_Cut":
        return _Cut(self._tail_or_less, self.level, score_tails.BELOW)

    def _tail_or_less(self, total: int) -> float:
        least = quick_bounds.least_pairs_tail(self.score, total, score_tails.BELOW)
        if least <= _CLEAR * self.level and total:
            # The test for too many pairs has as a rule found this tail already.
            least = 0.999 - score_tails.at_least(self.score, total)
        return least if least > _CLEAR * self.level else score_tails.at_most(self.score, total)


@dataclass
class _Cut:
    """Whether a tail is at most a level. Tails are monotone, so one answer settles many sums."""

    tail: Callable[[int], float]
    level: float
    side: int
    rare_from: float = math.inf
    common_to: float = -math.inf

    def is_rare(self, total: int) -> bool:
        position = self.side * total
        if not self.common_to < position < self.rare_from:
            return position >= self.rare_from
        chance = self.tail(total)
        # Only clear answers are kept, so that rounding cannot make one call depend on another.
        if chance < self.level / 1.05:
            self.rare_from = position
        elif chance > self.level * 1.05:
            self.common_to = position
        return chance <= self.level


@lru_cache(maxsize=1024)
def _upper_cut(score: Score, level: float) -> _Cut:
    def tail_or_less(total: int) -> float:
        if isinstance(score, Pairs):
            least = quick_bounds.least_pairs_tail(score, total, score_tails.ABOVE)
            if least > _CLEAR * level:
                return least
        return score_tails.at_least(score, total)

    return _Cut(tail_or_less, level, score_tails.ABOVE)


@lru_cache(maxsize=1024)
def _far_cut(score: Score, distance: float, miss: float) -> _Cut:
    def miss_or_more(total: int) -> float:
        # Sums near 0 are slow to invert, and a higher one is the safer.
        total = max(total, int(score_tails.moments(score)[0] / 50))
        most = quick_bounds.most_miss(score, total, distance)
        return most if most * _CLEAR < miss else worst_miss(score, total, distance, 1.05 * miss)

    return _Cut(miss_or_more, miss, score_tails.BELOW)
