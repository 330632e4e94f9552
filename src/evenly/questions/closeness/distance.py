"""Confidence bounds on the distance between two sources. docs/proofs/comparisons.md proves them."""

import math
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.closeness.drift import (
    COUNTING,
    PooledBound,
    SampleSizes,
    domain_bound,
    lower_tail,
)
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import centred_pearson
from evenly.tails import binomial
from evenly.tails.distance_bounds import usual_distance
from evenly.tails.seeds import generator
from evenly.tails.set_gaps import any_set_margin, expected_gap, greatest_gap
from evenly.tails.tables.noise import mean_deviation

_PICKING_SHARE = 1 / 3


class ClosenessDistance:
    def __init__(self, profile: JointProfile, domain_size: int | None) -> None:
        """The profile has the smaller sample first."""
        self._profile, self._domain_size = profile, domain_size
        self._sizes = SampleSizes(*profile.samples)

    @cached_property
    def empirical(self) -> float:
        first, second = self._profile.shares
        return min(1.0, float((self._profile.values * np.abs(first - second)).sum()) / 2)

    @cached_property
    def noise(self) -> float:
        pooled = self._profile.by_pooled_count
        return _noise(pooled.counts.astype(float), pooled.values, self._sizes)

    def margin(self, level: float) -> float:
        """What counting adds to the gap seen on any one set."""
        return any_set_margin(self._sizes.both, COUNTING * level)

    def is_below(self, epsilon: float, level: float) -> bool:
        """Counts that agree are taken at their word here, so that a sample passes as its copy."""
        return (
            self.empirical + self.margin(level) < epsilon
            or self._by_counting(level) < epsilon
            or self.at_most(level) < epsilon
        )

    def at_most(self, level: float) -> float:
        size, sizes = self._domain_size, self._sizes
        if size == 1:
            return 0.0
        usual = usual_distance(self.noise, sizes.total * sizes.variance)
        by_counting = self._by_counting(level) + max(usual - self.empirical, 0)
        bound = min(1.0, by_counting, self._given_pooled_counts(level))
        if not size or self._lacks_repeats(size):
            return bound
        repeated = self._profile.pooled > 1
        return min(
            bound,
            domain_bound(size, sizes, level, lambda w: self._exponent(np.where(repeated, w, 0))),
        )

    def at_least(self, level: float) -> float:
        """Pick the values that are commoner in the first sample on a part, and test on the rest."""
        picking, held, values = _split(self._profile)
        picked_sizes, held_sizes = picking @ values, held @ values
        if not held_sizes.all():
            return 0.0
        lead = picking[0] * float(picked_sizes[1]) - picking[1] * float(picked_sizes[0])
        hits = np.sum(held * values * (1 + np.sign(lead)) / 2, axis=1)
        shares = hits / held_sizes
        by_gap = shares[0] - shares[1] - math.sqrt(math.log(2 / level) * (1 / held_sizes).sum() / 2)
        # That is Hoeffding's bound. Chernoff's is the tighter for a rare set.
        least = binomial.chance_at_least(hits[0], held_sizes[0], level / 4)
        most = binomial.chance_at_most(hits[1], held_sizes[1], level / 4)
        return max(0.0, float(by_gap), float(least - most))

    def _by_counting(self, level: float) -> float:
        profile, sizes = self._profile, self._sizes
        bound = self.empirical + self.margin(level)
        if profile.pooled.max() <= sizes.total // 2:
            return bound
        return min(
            bound, greatest_gap(*profile.shares, profile.values, sizes.both, COUNTING * level)
        )

    def _given_pooled_counts(self, level: float) -> float:
        profile, share = self._profile, self._sizes.share
        pooled = profile.by_pooled_count
        bound = PooledBound(pooled.counts.astype(float), pooled.values, self._sizes, level)
        charges = profile.values * ((1 - share) * profile.first + share * profile.second)
        charge = float(charges[profile.pooled <= bound.rare_limit].sum())
        return bound.distance(self._exponent(bound.weights[pooled.places]), charge)

    def _lacks_repeats(self, domain_size: int) -> bool:
        """De-duplicated samples hide a difference from the bound that counts on their repeats."""
        profile = self._profile
        for counts, samples in zip((profile.first, profile.second), profile.samples, strict=True):
            repeats = samples - int(profile.values[counts > 0].sum())
            if domain_size < samples**2:
                fewest_expected = samples + domain_size * math.expm1(-samples / domain_size)
                if repeats < fewest_expected - 8 * math.sqrt(fewest_expected):
                    return True
        return False

    def _exponent(self, weights: FloatArray) -> float:
        profile, sizes = self._profile, self._sizes
        first, pooled = profile.first, profile.pooled.astype(float)
        slope = 1 + 2 * sizes.skew * (first / pooled - sizes.share) / sizes.variance
        squares = profile.values * weights**2
        score = (profile.values * weights * centred_pearson(first, pooled, sizes.share)).sum()
        # Freakishly alike samples count as one standard deviation below the mean.
        usual = -math.sqrt((squares * (2 - 2 / pooled)).sum())
        return float(max(score, usual) + (squares * lower_tail(pooled) * slope).sum())


def expected_bound(
    pooled: FloatArray, values: FloatArray, sizes: SampleSizes, level: float, luck: float
) -> float:
    """About what `at_most` gives two equal sources with these pooled counts, and no domain.

    Their luck is so many standard deviations bad.
    """
    heaviest = float(pooled.max(where=values >= 1, initial=0)) / sizes.total
    noise = _noise(pooled, values, sizes)
    by_counting = expected_gap(heaviest, noise, sizes.both, COUNTING * level, luck)
    return min(1.0, by_counting, PooledBound(pooled, values, sizes, level, luck).expected)


def _noise(pooled: FloatArray, values: Array, sizes: SampleSizes) -> float:
    """About the mean empirical distance, were the pooled samples dealt out at random."""
    deviations = mean_deviation(pooled, sizes.share)
    deviations *= np.sqrt((sizes.total - pooled) / (sizes.total - 1))
    return float(sizes.distance((values * deviations).sum()))


def _split(profile: JointProfile) -> tuple[IntArray, IntArray, IntArray]:
    """Deal each sample at random to one of two parts.

    Gives each part's counts, with a row for each side, and how many values a column stands for.
    """
    rng = generator(profile.first, profile.second, profile.values)
    counts = np.stack([profile.first, profile.second])
    crowded = profile.values > np.prod(counts + 1.0, axis=0) + 100
    whole = np.repeat(counts[:, ~crowded], profile.values[~crowded], axis=1)
    parts = [(rng.binomial(whole, _PICKING_SHARE), whole, np.ones(whole.shape[1], np.int64))]
    for pair, values in zip(counts.T[crowded], profile.values[crowded], strict=True):
        outcomes = np.indices(pair + 1).reshape(2, -1)
        chances = np.outer(*map(_picking_chances, pair)).ravel()
        whole = np.broadcast_to(pair[:, None], outcomes.shape)
        parts.append((outcomes, whole, rng.multinomial(values, chances / chances.sum())))
    picking, whole, values = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    return picking, whole - picking, values


def _picking_chances(count: int) -> FloatArray:
    return np.diff(binomial.at_most(np.arange(-1, count + 1), count, _PICKING_SHARE)).clip(0)
