"""Confidence bounds on the distance from the weights, as docs/proofs/comparisons.md proves them."""

import math
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from evenly.core.profile import Profile
from evenly.core.settings import EPSILON, Settings
from evenly.questions.comparison.sizes import luck, samples_to_pass
from evenly.questions.identity.statistic import IdentityTest, Reference
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.methods import Method, method_named
from evenly.tails import binomial
from evenly.tails.distance_bounds import hoeffding_margin, usual_distance
from evenly.tails.search import deviate
from evenly.tails.set_gaps import any_set_margin, expected_gap, greatest_gap
from evenly.tails.tables.noise import LOWER_TAIL, fixed_size_cost, mean_deviation

_FAVOURITE_SHARE = 0.95
_FEWEST_FOR_PAIRS = 20
"""On fewer values counting does nearly as well as uniformity's rule, and far sooner."""


class _Levels(NamedTuple):
    """Each upper bound's share of the level."""

    counting: float
    quadratic: float = 0.0
    pairs: float = 0.0


class IdentityDistance:
    def __init__(self, test: IdentityTest) -> None:
        self._test, self._reference = test, test.reference
        self._samples = test.samples

    @cached_property
    def empirical(self) -> float:
        return min(1.0, float(np.abs(self._test.excess).sum()) / (2 * self._samples))

    @cached_property
    def noise(self) -> float:
        """The mean empirical distance of a correct source."""
        deviations = mean_deviation(self._samples, self._reference.probabilities)
        return float(deviations.sum()) / (2 * self._samples)

    def is_below(self, epsilon: float, level: float) -> bool:
        """Counts that match are taken at their word here, so that weighted round robin passes."""
        reference, samples = self._reference, self._samples
        room = epsilon - reference.lumped
        if self.empirical + any_set_margin([samples], (1 - _FAVOURITE_SHARE) * level) < room:
            return True
        levels = _levels(reference, samples, level)
        if self._by_counting(levels.counting) < room:
            return True
        if levels.pairs and room > reference.unevenness:
            return self._pairs.rules_out(self._profile, room - reference.unevenness, levels.pairs)
        return self._by_squares(levels.quadratic) < room or reference.farthest < epsilon

    def at_most(self, level: float) -> float:
        reference, levels = self._reference, _levels(self._reference, self._samples, level)
        bound = self._by_squares(levels.quadratic)
        if levels.pairs:
            bound = reference.unevenness + self._pairs.distance_at_most(self._profile, levels.pairs)
        if (by_counting := self._by_counting(levels.counting)) < bound:
            freakish = max(usual_distance(self.noise, self._samples) - self.empirical, 0)
            bound = min(bound, by_counting + freakish)
        return min(bound + reference.lumped, reference.farthest)

    def _by_squares(self, level: float) -> float:
        if not level:
            return 1.0
        test, emphasis = self._test, self._reference.emphasis
        # A freakishly even sample counts as one standard deviation below the mean.
        square = max(test.square_sum, -self._samples * (emphasis.drift + emphasis.spread))
        return _quadratic(self._reference, self._samples, level, square, test.cross_sum)

    def _by_counting(self, level: float) -> float:
        chances = self._reference.probabilities
        bound = self.empirical + any_set_margin([self._samples], level)
        if self._reference.heaviest <= 0.5:
            return bound
        shares, values = self._test.counts / self._samples, np.ones(len(chances))
        return min(bound, greatest_gap(shares, chances, values, [self._samples], level))

    @cached_property
    def _pairs(self) -> Method:
        return method_named("collisions", len(self._test.counts), self._samples, EPSILON)

    @cached_property
    def _profile(self) -> Profile:
        return Profile.of_counts(self._test.counts)

    def at_least(self, level: float) -> float:
        counts, chances = self._test.counts, self._reference.probabilities
        samples, excess, level = self._samples, self._test.excess, level / 3
        bounds = [0.0, self.empirical - self.noise - hoeffding_margin(samples, level)]
        for single in (excess.argmax(), excess.argmin()):
            each = level / (2 * len(counts))
            bounds.append(binomial.chance_at_least(counts[single], samples, each) - chances[single])
            bounds.append(chances[single] - binomial.chance_at_most(counts[single], samples, each))
        if each := level * 0.5 ** len(counts):
            common = binomial.chance_at_least(counts[excess > 0].sum(), samples, each)
            bounds.append(common - chances[excess > 0].sum())
        return float(max(bounds))


def expected_bound(reference: Reference, samples: int, level: float, luck: float) -> float:
    """About what `at_most` gives a correct source whose luck is so many deviations bad."""
    levels = _levels(reference, samples, level)
    bound = min(
        _expected_by_counting(reference, samples, levels.counting, luck),
        _expected_quadratic(reference, samples, levels.quadratic, luck),
        _expected_by_pairs(reference, samples, levels.pairs, luck),
    )
    return min(bound + reference.lumped, reference.farthest)


def _levels(reference: Reference, samples: int, level: float) -> _Levels:
    """The bound that should be the tightest gets most of the level. No count has a say."""
    most, rest = _FAVOURITE_SHARE * level, (1 - _FAVOURITE_SHARE) * level
    counting = _expected_by_counting(reference, samples, level, 0)
    quadratic = _expected_quadratic(reference, samples, level, 0)
    if _expected_by_pairs(reference, samples, level, 0) < min(counting, quadratic, 1):
        return _Levels(rest, pairs=most)
    if 2 * counting < quadratic:
        return _Levels(level)
    return _Levels(most, rest) if counting < quadratic else _Levels(rest, most)


def _expected_by_counting(reference: Reference, samples: int, level: float, luck: float) -> float:
    noise = reference.cell_spreads / math.sqrt(2 * math.pi * samples)
    return expected_gap(reference.heaviest, noise, [samples], level, luck)


def _expected_quadratic(reference: Reference, samples: int, level: float, luck: float) -> float:
    if not level:
        return 1.0
    half_variance = samples**2 * reference.emphasis.weighted_squares
    return _quadratic(reference, samples, level, luck * math.sqrt(2 * half_variance), half_variance)


def _expected_by_pairs(reference: Reference, samples: int, level: float, luck: float) -> float:
    """By the normal law of Pearson's statistic against equal weights, which counts the pairs."""
    values = len(reference.probabilities)
    if not level or values < _FEWEST_FOR_PAIRS:
        return 1.0
    # A source raises its mean by some shift, and its variance by `growth` times that.
    variance, growth = 2 * (values - 1), 4 + 2 * values / samples
    shift = samples * reference.excess_pairs
    seen = shift + luck * math.sqrt(variance + growth * shift)
    square = max(deviate(level), 1) ** 2
    lean = square * growth / 2
    far = seen + lean + math.sqrt(lean**2 + square * (variance + growth * seen))
    return reference.unevenness + math.sqrt(far / samples) / 2


def _quadratic(
    reference: Reference, samples: int, level: float, square: float, cross: float
) -> float:
    emphasis, surprise = reference.emphasis, fixed_size_cost(samples) - math.log(level)
    scale = math.sqrt(surprise / (LOWER_TAIL * emphasis.weighted_squares)) / samples
    scale = min(scale, 1 / (2 * LOWER_TAIL * emphasis.greatest))
    allowance = scale * square + LOWER_TAIL * scale**2 * cross + surprise
    damping = 1 - LOWER_TAIL * scale * emphasis.greatest
    cost = emphasis.inverse_sum / scale + len(reference.probabilities) * LOWER_TAIL / damping
    return quadratic_bound(allowance, cost, samples)


def quadratic_bound(allowance: float, cost: float, samples: float) -> float:
    """The distance that the proof's K and sum of h allow."""
    allowance = max(allowance, 0.0)
    root = math.sqrt(allowance**2 + 4 * allowance * (cost + 2 * samples))
    return (allowance + root) / (4 * samples)


def identity_epsilon(weights: Weights, samples: int, settings: Settings) -> float:
    """With this epsilon, a correct source is inconclusive about as rarely as a far one may pass."""
    return expected_bound(weights.reference, samples, settings.miss, luck(settings))


def identity_samples(weights: Weights, settings: Settings) -> int:
    bound = partial(identity_epsilon, weights, settings=settings)
    return samples_to_pass(bound, weights.reference.lumped, settings)
