"""How often one method errs at one sample size: computed, and measured by simulation."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenly.core import progress
from evenly.core.profile import Profile
from evenly.core.words import SMALLEST_PVALUE
from evenly.counting.dispatch import profile_of
from evenly.questions.uniformity.methods import SCORES, LearningMethod, method_named
from evenly.tails import binomial, critical_values, score_tails
from evenly.tails.cells import Level, Levels
from evenly.tails.scores import Score
from evenly.tails.search import deviate, least_reaching
from evenly.tails.worst_case import even_split, worst_miss, worst_source


class Measured(NamedTuple):
    """A rate in simulation, with its 95% interval."""

    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class ErrorRates:
    """For singletons the miss rate is an upper bound, and for learning both are."""

    method: str
    domain_size: int
    samples: int
    epsilon: float
    level: float

    @property
    def false_alarm(self) -> float:
        """The chance that a uniform source fails."""
        if self.method == "learning":
            return max(min(self._learner_strays(self.epsilon / 2), self.level), SMALLEST_PVALUE)
        return score_tails.at_least(self._score, self._accepted + 1)

    @property
    def miss(self) -> float:
        """The chance that the worst source at distance epsilon does not fail."""
        if self.method == "learning":
            cut = max(self.epsilon / 2, self._learner.error(self.level))
            return max(self._learner_strays(self.epsilon - cut), SMALLEST_PVALUE)
        return worst_miss(self._score, self._accepted, self.epsilon)

    @property
    def balanced(self) -> float:
        """The mean of the two errors, at the threshold where they are closest."""
        if self.method == "learning":
            return max(self._learner_strays(self.epsilon / 2), SMALLEST_PVALUE)
        score = self._score

        def errors(total: int) -> tuple[float, float]:
            return score_tails.at_least(score, total + 1), worst_miss(score, total, self.epsilon)

        def imbalance(total: int) -> float:
            false_alarm, miss = errors(total)
            return deviate(false_alarm) - deviate(miss)

        spread = max(score_tails.moments(score)[1], 1)
        total = least_reaching(imbalance, self._accepted, spread / 2, slack=spread / 2000) or 0
        # A threshold that rejects nothing already has a mean of one half.
        return min(sum(min(errors(total), errors(total - 1), key=max)) / 2, 0.5)

    def measure(self, runs: int, rng: np.random.Generator) -> tuple[Measured, Measured]:
        """The false alarms and the misses of the tester that `uniformity` runs."""
        tester = method_named(self.method, self.domain_size, self.samples, self.epsilon)
        uniform, alarms, misses = (Level(self.domain_size, 1 / self.domain_size),), 0, 0
        if self.method == "learning":
            far = even_split(self.domain_size, self.epsilon)
        else:
            far = worst_source(self._score, self._accepted, self.epsilon)
        for run in range(runs):
            alarms += tester.rejects(random_profile(uniform, self.samples, rng), self.level)
            misses += not tester.rejects(random_profile(far, self.samples, rng), self.level)
            progress.report(f"Simulating {self.method}", run + 1, runs)
        return _measured(alarms, runs), _measured(misses, runs)

    @property
    def _score(self) -> Score:
        return SCORES[self.method](self.domain_size, self.samples)

    @property
    def _accepted(self) -> int:
        return critical_values.highest_accepted(self._score, self.level)

    @property
    def _learner(self) -> LearningMethod:
        return LearningMethod(self.domain_size, self.samples, self.epsilon)

    def _learner_strays(self, distance: float) -> float:
        return math.exp(-2 * self.samples * max(distance - self._learner.mean_error, 0) ** 2)


def random_profile(levels: Levels, samples: int, rng: np.random.Generator) -> Profile:
    """Its cost follows the smaller of the domain and the sample."""
    masses = np.array([level.values * level.probability for level in levels])
    shares = rng.multinomial(samples, masses / masses.sum()).tolist()
    profile = Profile((), ())
    for (values, _), share in zip(levels, shares, strict=True):
        if share > 8 * values:
            profile += Profile.of_counts(rng.multinomial(share, np.full(values, 1 / values)))
        elif share:
            profile += profile_of(rng.integers(values, size=share, dtype=np.uint64))
    return profile


def _measured(errors: int, runs: int) -> Measured:
    low = binomial.chance_at_least(errors, runs, 0.025)
    high = binomial.chance_at_most(errors, runs, 0.025)
    return Measured(errors / runs, float(low), float(high))


def fewest_possible(domain_size: int, epsilon: float, delta: float, miss: float) -> int | None:
    """Paninski's bound: no test has both errors so low with fewer samples.

    It is None past distance 1/2, where his family ends.
    """
    twos, errors = domain_size // 2, delta + miss
    if not twos or epsilon > twos / domain_size:
        return None
    tilt = epsilon * (domain_size / twos)
    # The log of 1 + chi-square between the sample's two laws must reach this.
    divergence = max(math.log1p(4 * max(1 - errors, 0) ** 2), -math.log(2 * errors))
    return math.floor(math.sqrt(divergence / (2 * twos)) * domain_size / tilt**2)
