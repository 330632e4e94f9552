"""Confidence bounds on the distance from the weights. docs/comparisons.md has the proofs."""

import math
from functools import cached_property, partial

from evenly.core.settings import Settings
from evenly.questions.comparison.sizes import luck, samples_to_pass
from evenly.questions.identity.statistic import IdentityTest, Reference
from evenly.questions.identity.weights import Weights
from evenly.tails import binomial
from evenly.tails.distance_bounds import hoeffding_margin, usual_distance
from evenly.tails.tables.noise import LOWER_TAIL, fixed_size_cost, mean_deviation

_FAVOURITE_SHARE = 0.95
_EMPIRICAL_SPREAD = 0.4
"""The empirical distance's standard deviation in plans, in units of 1 / sqrt(samples)."""


class IdentityDistance:
    def __init__(self, evidence: IdentityTest) -> None:
        self._evidence, self._reference = evidence, evidence.reference
        self._samples = evidence.samples

    @property
    def empirical(self) -> float:
        return min(1.0, self._evidence.sums.deviation / (2 * self._samples))

    @cached_property
    def noise(self) -> float:
        """The mean empirical distance of a correct source."""
        deviations = mean_deviation(self._samples, self._reference.probabilities)
        return float(deviations.sum()) / (2 * self._samples)

    def is_below(self, epsilon: float, level: float) -> bool:
        """Counts that match are taken at their word here, so that weighted round robin passes."""
        margin = hoeffding_margin(self._samples, _levels(self._reference, self._samples, level)[0])
        by_counting = self.empirical + margin + self._reference.lumped
        return by_counting < epsilon or self.at_most(level) < epsilon

    def at_most(self, level: float) -> float:
        reference, samples, sums = self._reference, self._samples, self._evidence.sums
        empirical_level, quadratic_level = _levels(reference, samples, level)
        bound, margin = 1.0, hoeffding_margin(samples, empirical_level)
        if quadratic_level:
            # A freakishly even sample counts as one standard deviation below the mean.
            square = max(sums.square, -samples * (reference.drift + reference.spread))
            bound = _quadratic(reference, samples, quadratic_level, square, sums.cross)
        if self.empirical + margin < bound:
            bound = min(bound, self._raised_empirical() + margin)
        return min(bound + reference.lumped, reference.farthest)

    def _raised_empirical(self) -> float:
        # The exact noise takes a pass over the weights, and the normal one seldom falls short.
        normal_noise = self._reference.cell_spreads / math.sqrt(2 * math.pi * self._samples)
        if self.empirical >= usual_distance(normal_noise, self._samples):
            return self.empirical
        return max(self.empirical, usual_distance(self.noise, self._samples))

    def at_least(self, level: float) -> float:
        counts, chances = self._evidence.counts, self._reference.probabilities
        samples, level = self._samples, level / 3
        excess = counts - samples * chances
        bounds = [0.0, self.empirical - self.noise - hoeffding_margin(samples, level)]
        for single in (excess.argmax(), excess.argmin()):
            each = level / (2 * len(counts))
            bounds.append(binomial.chance_at_least(counts[single], samples, each) - chances[single])
            bounds.append(chances[single] - binomial.chance_at_most(counts[single], samples, each))
        if each := level * 0.5 ** len(counts):
            common = binomial.chance_at_least(counts[excess > 0].sum(), samples, each)
            bounds.append(common - chances[excess > 0].sum())
        return float(max(bounds))


def expected_bound(reference: Reference, samples: int, level: float, deviate: float) -> float:
    """About what `at_most` gives a correct source whose luck is `deviate` deviations bad."""
    levels = _levels(reference, samples, level)
    bound = min(_expected_bounds(reference, samples, *levels, deviate))
    return min(bound + reference.lumped, reference.farthest)


def _levels(reference: Reference, samples: int, level: float) -> tuple[float, float]:
    """The bound that should be the tighter gets most of the level. No count has a say."""
    empirical, quadratic = _expected_bounds(reference, samples, level, level, 0)
    if 2 * empirical < quadratic:
        return level, 0.0
    share = _FAVOURITE_SHARE if empirical < quadratic else 1 - _FAVOURITE_SHARE
    return share * level, (1 - share) * level


def _expected_bounds(
    reference: Reference, samples: int, empirical_level: float, level: float, deviate: float
) -> tuple[float, float]:
    noise = reference.cell_spreads / math.sqrt(2 * math.pi) + deviate * _EMPIRICAL_SPREAD
    empirical = noise / math.sqrt(samples) + hoeffding_margin(samples, empirical_level)
    if not level:
        return empirical, 1.0
    half_variance = samples**2 * reference.weighted_squares
    square = deviate * math.sqrt(2 * half_variance)
    return empirical, _quadratic(reference, samples, level, square, half_variance)


def _quadratic(
    reference: Reference, samples: int, level: float, square: float, cross: float
) -> float:
    surprise = fixed_size_cost(samples) - math.log(level)
    scale = math.sqrt(surprise / (LOWER_TAIL * reference.weighted_squares)) / samples
    scale = min(scale, 1 / (2 * LOWER_TAIL * reference.greatest_emphasis))
    allowance = max(0.0, scale * square + LOWER_TAIL * scale**2 * cross + surprise)
    damping = 1 - LOWER_TAIL * scale * reference.greatest_emphasis
    cost = reference.inverse_emphasis / scale + len(reference.probabilities) * LOWER_TAIL / damping
    root = math.sqrt(allowance**2 + 4 * allowance * (cost + 2 * samples))
    return (allowance + root) / (4 * samples)


def identity_epsilon(weights: Weights, samples: int, settings: Settings) -> float:
    """With this epsilon, a correct source is inconclusive about as rarely as a far one may pass."""
    return expected_bound(weights.reference, samples, settings.miss, luck(settings))


def identity_samples(weights: Weights, settings: Settings) -> int:
    bound = partial(identity_epsilon, weights, settings=settings)
    return samples_to_pass(bound, weights.reference.lumped, settings)
