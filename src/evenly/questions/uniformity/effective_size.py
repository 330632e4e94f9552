"""How many equally likely values would collide as often as a sample does."""

import math
import sys
from collections.abc import Iterator
from typing import Self

from evenly.core import words
from evenly.core.profile import Profile
from evenly.report.base import Row
from evenly.tails.search import deviate


class EffectiveSize(float):
    """One over the chance that two draws are equal, with a confidence interval.

    If no two were equal, the sample shows only a lower limit, and this is that limit.
    """

    low: float
    high: float

    @classmethod
    def of(cls, profile: Profile, domain_size: int, delta: float) -> Self:
        trials, largest = math.comb(profile.samples, 2), float(min(domain_size, sys.float_info.max))
        # A third of delta for each side leaves a third for the approximations.
        fewest, most = _plausible_pairs(profile, domain_size, deviate(delta / 3))
        estimate, low, high = (
            min(max(trials / pairs, 1.0), largest) if pairs else largest
            for pairs in (profile.pairs or most, most, fewest)
        )
        size = cls(estimate)
        size.low, size.high = low, high
        return size

    @property
    def bits(self) -> float:
        """The collision entropy."""
        return math.log2(self)

    def to_dict(self) -> dict[str, object]:
        return {"effective_size": float(self), "effective_size_interval": [self.low, self.high]}

    def rows(self, domain_size: int) -> Iterator[Row]:
        if self.high < 0.9 * min(domain_size, 1e308):
            estimate, low, high = map(words.size, (self, self.low, self.high))
            yield "behaves like", f"about {estimate} equally likely values ({low} to {high})"


def _plausible_pairs(profile: Profile, domain_size: int, z: float) -> tuple[float, float]:
    """The range of the mean number of pairs."""
    samples, pairs = profile.samples, profile.pairs
    if samples < 3:
        return 0.0, 1.0
    lost, gained = _commonest_value_swing(profile, z)
    if not pairs:
        return 0.0, math.hypot(z**2 + 1, gained)
    trials, triple_trials = math.comb(samples, 2), math.comb(samples, 3)
    triples = profile.total(lambda count: math.comb(count, 3))
    uneven = max(triples * trials**2 - triple_trials * pairs**2, 0) / trials**2
    variance = pairs * (1 - pairs / trials) + 6 * uneven + 1e-9
    # A source that collides more also varies more.
    growth = 1 + 2 * (samples - 2) * max(pairs / trials, 1 / domain_size)
    half = z**2 * growth / 2
    shape = pairs**2 / variance  # Wilson and Hilferty's form of the Poisson limit.
    shrink = max(1 - 1 / (9 * shape) - z / (3 * math.sqrt(shape)), 0) ** 3
    fewest = pairs * shrink if pairs < trials else pairs * max(1 - 2 * z**2 / samples, 0)
    below, above = pairs - fewest, half + math.sqrt(half**2 + z**2 * variance)
    return max(pairs - math.hypot(below, lost), 0.0), pairs + math.hypot(above, gained)


def _commonest_value_swing(profile: Profile, z: float) -> tuple[float, float]:
    """The pairs lost and gained if the commonest value's chance is at either of its limits.

    A count that is small by luck takes its part of the estimated variance with it.
    """
    count = profile.counts[-1]
    others = profile.samples - count
    if not others:
        return 0.0, 0.0
    # Wilson and Hilferty's limit again, narrowed for a binomial count.
    shape = min(count, others) + 1
    reach = 1 + shape * math.expm1(3 * math.log1p(z / (3 * math.sqrt(shape)) - 1 / (9 * shape)))
    reach *= math.sqrt(max(count, others) / profile.samples)
    own = math.comb(count, 2)

    def gain(shift: float) -> float:
        """The other values make room in proportion."""
        share = shift / others
        return shift * (count + shift / 2) - (profile.pairs - own) * share * (2 - share)

    lost, gained = -gain(-min(reach, count)), gain(min(reach, others))
    return max(lost - count / 2, 0.0), max(gained + count / 2, 0.0)
