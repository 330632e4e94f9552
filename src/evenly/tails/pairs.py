"""The distribution of the number of colliding pairs among uniform draws."""

import math
from dataclasses import dataclass
from fractions import Fraction

from evenly.tails import score_tails
from evenly.tails.scores import Pairs

_MOST_SAMPLES = 10**18


@dataclass(frozen=True)
class PairDistribution:
    """Probabilities are never below 1e-30, so one that equals it is an upper bound."""

    domain_size: int
    samples: int

    @property
    def mean(self) -> float:
        return float(self._mean)

    @property
    def variance(self) -> float:
        return float(self._mean * (1 - Fraction(1, self.domain_size)))

    def at_least(self, pairs: float) -> float:
        if pairs > math.comb(self.samples, 2):
            return 0.0
        return score_tails.at_least(*self._as_score(math.ceil(max(pairs, 0))))

    def at_most(self, pairs: float) -> float:
        if pairs < Pairs(self.domain_size, self.samples).fewest:
            return 0.0
        possible = min(pairs, math.comb(self.samples, 2))
        return score_tails.at_most(*self._as_score(math.floor(possible)))

    @property
    def _mean(self) -> Fraction:
        return Fraction(math.comb(self.samples, 2), self.domain_size)

    def _as_score(self, pairs: int) -> tuple[Pairs, int]:
        if self.samples <= _MOST_SAMPLES or self.domain_size == 1:
            score = Pairs(self.domain_size, self.samples)
            return score, min(pairs, math.comb(self.samples, 2)) - score.fewest
        # Floats cannot centre so many samples, but the shape has long since reached its limit:
        # Poisson with this mean, chi-square on this domain, or normal.
        if self._mean < 10**10:
            smaller = PairDistribution(round(math.comb(10**18, 2) / self._mean), 10**18)
            return smaller._as_score(pairs)
        smaller = PairDistribution(min(self.domain_size, 10**10), 10**16)
        scale = Fraction(math.sqrt(smaller.variance / self.variance))
        return smaller._as_score(round(smaller._mean + (pairs - self._mean) * scale))
