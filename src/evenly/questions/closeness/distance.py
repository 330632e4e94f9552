"""Confidence bounds on the distance between two sources. docs/proofs/comparisons.md proves them.

With r the first sample's share of both, and rho a value's own such share in the long run, the
upper bounds all limit the drift: the sum of |rho - r| over the pooled samples. Its mean is
2 M r (1 - r) times the distance.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import centred_pearson
from evenly.tails import binomial
from evenly.tails.distance_bounds import usual_distance
from evenly.tails.set_gaps import any_set_margin, expected_gap, greatest_gap
from evenly.tails.tables.laws import generator
from evenly.tails.tables.noise import LOWER_TAIL, fixed_size_cost, mean_deviation

# Each claim's share of the level. They add up to 1.
_EMPIRICAL = 0.6
_REPEATED = 0.25
_RARE = 0.025
_POOLING = 0.025
_STATED_DOMAIN = 0.1

_RARE_LIMITS = (1, 2, 4, 8, 16, 64, 256)
_SCALES = (0.5, 0.7, 1.0)
_DOMAIN_SCALES = 4
_PICKING_SHARE = 1 / 3


@dataclass(frozen=True)
class SampleSizes:
    """The two sample sizes, the smaller first."""

    first: int
    second: int

    @property
    def total(self) -> int:
        return self.first + self.second

    @property
    def share(self) -> float:
        return self.first / self.total

    @property
    def variance(self) -> float:
        return self.share * (1 - self.share)

    @property
    def skew(self) -> float:
        return 1 - 2 * self.share

    @property
    def both(self) -> tuple[int, int]:
        return self.first, self.second

    def slack(self, level: float) -> float:
        return math.sqrt(-math.log(level) * (1 / self.first + 1 / self.second) / 2)


class ClosenessDistance:
    def __init__(self, profile: JointProfile, domain_size: int | None) -> None:
        """The profile has the smaller sample first."""
        self._profile, self._domain_size = profile, domain_size
        self._sizes = SampleSizes(*profile.samples)
        self._pooled = profile.pooled.astype(float)

    @cached_property
    def empirical(self) -> float:
        profile, sizes = self._profile, self._sizes
        gaps = np.abs(profile.first / sizes.first - profile.second / sizes.second)
        return min(1.0, float(np.sum(profile.values * gaps)) / 2)

    @cached_property
    def noise(self) -> float:
        return _noise(self._pooled, self._profile.values, self._sizes)

    def is_below(self, epsilon: float, level: float) -> bool:
        """Counts that agree are taken at their word here, so that a sample passes as its copy."""
        return (
            self.empirical + _margin(self._sizes, level) < epsilon
            or self._by_counting(level) < epsilon
            or self.at_most(level) < epsilon
        )

    def margin(self, level: float) -> float:
        """What counting adds to the gap seen on any one set."""
        return _margin(self._sizes, level)

    def at_most(self, level: float) -> float:
        if self._domain_size == 1:
            return 0.0
        usual = usual_distance(self.noise, self._sizes.total * self._sizes.variance)
        by_counting = self._by_counting(level) + max(usual - self.empirical, 0)
        bounds = [1.0, by_counting, self._given_pooled_counts(level)]
        if self._domain_size and not self._lacks_repeats(self._domain_size):
            bounds.append(_domain_bound(self._domain_size, self._sizes, level, self._even_exponent))
        return min(bounds)

    def at_least(self, level: float) -> float:
        """Pick the values that are commoner in the first sample on a part, and test on the rest."""
        picking, held, values = _split(self._profile)
        picked_sizes, held_sizes = picking @ values, held @ values
        if not held_sizes.all():
            return 0.0
        lead = picking[0] * float(picked_sizes[1]) - picking[1] * float(picked_sizes[0])
        hits = np.sum(held * values * (1 + np.sign(lead)) / 2, axis=1)
        shares, sizes = hits / held_sizes, SampleSizes(*held_sizes.tolist())
        # The second bound is the tighter for a rare set.
        by_gap = shares[0] - shares[1] - sizes.slack(level / 2)
        least = binomial.chance_at_least(hits[0], sizes.first, level / 4)
        most = binomial.chance_at_most(hits[1], sizes.second, level / 4)
        return max(0.0, float(by_gap), float(least - most))

    def _by_counting(self, level: float) -> float:
        profile, sizes = self._profile, self._sizes
        bound = self.empirical + _margin(sizes, level)
        if 2 * self._pooled.max() <= sizes.total or _takes_hoeffding(sizes, level):
            return bound
        shares = profile.first / sizes.first, profile.second / sizes.second
        return min(bound, greatest_gap(*shares, profile.values, sizes.both, _EMPIRICAL * level))

    def _given_pooled_counts(self, level: float) -> float:
        pooled, values, sizes = self._pooled, self._profile.values, self._sizes
        _, bound = _PooledBound.best(pooled, values, sizes, level, 0)
        first = self._profile.first
        charges = (1 - sizes.share) * first + sizes.share * (pooled - first)
        charge = float(np.sum(values * charges, where=bound.rare))
        return bound.distance(self._exponent(bound.weights), charge)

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

    def _even_exponent(self, weight: float) -> float:
        return self._exponent(np.where(self._pooled > 1, weight, 0))

    def _exponent(self, weights: FloatArray) -> float:
        first, pooled, sizes = self._profile.first, self._pooled, self._sizes
        slope = 1 + 2 * sizes.skew * (first / pooled - sizes.share) / sizes.variance
        squares = self._profile.values * weights**2
        score = np.sum(self._profile.values * weights * centred_pearson(first, pooled, sizes.share))
        # Freakishly alike samples count as one standard deviation below the mean.
        usual = -math.sqrt(np.sum(squares * (2 - 2 / pooled)))
        return float(max(score, usual) + np.sum(squares * _lower_tail(pooled) * slope))


@dataclass(frozen=True)
class _PooledBound:
    """A bound whose terms are chosen from the pooled counts. It needs no domain."""

    sizes: SampleSizes
    level: float
    rare: Array
    """The rows that are charged for each sample, as their scores say too little."""
    rare_samples: float
    weights: FloatArray
    cost: float

    @classmethod
    def best(
        cls, pooled: FloatArray, values: Array, sizes: SampleSizes, level: float, deviate: float
    ) -> tuple[float, "_PooledBound"]:
        """The terms that would give equal sources the lowest bound, after that bound."""
        surprise, tail = _surprise(sizes, _REPEATED * level), _lower_tail(pooled)
        heaviest = sizes.variance * (pooled - 1) / (2 * tail * max(sizes.skew**2, 1e-9))
        roots, choices = np.cbrt(pooled), []
        tails, variances = values * tail, values * (2 - 2 / pooled)
        for limit in _RARE_LIMITS:
            rare = pooled <= limit
            shape, kept = np.where(rare, 0, roots), pooled[~rare]
            unit = math.sqrt(surprise / (float((tails * shape**2).sum()) or 1))
            weights = np.minimum(np.outer(_SCALES, unit * shape), heaviest)
            costs = kept**2 / _gains(weights[:, ~rare], kept, sizes) + 2 * sizes.variance * kept
            costs = (values[~rare] * costs).sum(axis=1)
            rare_samples, squares = float((values * pooled)[rare].sum()), weights**2
            spreads = np.sqrt((squares * variances).sum(axis=1))
            exponents = (squares * tails).sum(axis=1) + deviate * spreads
            for row, cost, exponent in zip(
                weights, costs.tolist(), exponents.tolist(), strict=True
            ):
                bound = cls(sizes, level, rare, rare_samples, row, cost)
                choices.append((bound.distance(exponent, 2 * sizes.variance * rare_samples), bound))
        return min(choices, key=lambda choice: choice[0])

    def distance(self, exponent: float, charge: float) -> float:
        sizes, drift = self.sizes, 0.0
        if self.cost:
            allowance = max(0.0, exponent + _surprise(sizes, _REPEATED * self.level))
            lean = sizes.skew * allowance
            drift = lean + math.sqrt(lean**2 + allowance * self.cost)
        most = 1 - sizes.share
        charge = _mean_at_most(charge, most, _surprise(sizes, _RARE * self.level))
        drift += min(charge, most * self.rare_samples)
        mean = _mean_at_most(drift, most, -math.log(_POOLING * self.level))
        return mean / (2 * sizes.total * sizes.variance)


def expected_bound(
    pooled: FloatArray, values: FloatArray, sizes: SampleSizes, level: float, deviate: float
) -> float:
    """About what `at_most` gives two equal sources with these pooled counts, and no domain.

    Their luck is `deviate` standard deviations bad.
    """
    noise, heaviest = _noise(pooled, values, sizes), 0.0
    if not _takes_hoeffding(sizes, level):
        heaviest = float(pooled.max(where=values >= 1, initial=0)) / sizes.total
    by_counting = expected_gap(heaviest, noise, sizes.both, _EMPIRICAL * level, deviate)
    by_counting -= any_set_margin(sizes.both, _EMPIRICAL * level) - _margin(sizes, level)
    return min(1.0, by_counting, _PooledBound.best(pooled, values, sizes, level, deviate)[0])


def expected_domain_bound(
    domain_size: int, repeated: float, sizes: SampleSizes, level: float, deviate: float
) -> float:
    """The same for the bound that needs a domain, if so many values are seen more than once."""

    def exponent(weight: float) -> float:
        return LOWER_TAIL * weight**2 * repeated + deviate * weight * math.sqrt(2 * repeated)

    return _domain_bound(domain_size, sizes, level, exponent)


def _takes_hoeffding(sizes: SampleSizes, level: float) -> bool:
    """On a few dozen samples its margin is the narrower. The two cannot share one level."""
    return _margin(sizes, level) < any_set_margin(sizes.both, _EMPIRICAL * level)


def _margin(sizes: SampleSizes, level: float) -> float:
    return min(sizes.slack(_EMPIRICAL * level), any_set_margin(sizes.both, _EMPIRICAL * level))


def _noise(pooled: FloatArray, values: Array, sizes: SampleSizes) -> float:
    """About the mean empirical distance, were the pooled samples dealt out at random."""
    deviations = mean_deviation(pooled, sizes.share)
    deviations *= np.sqrt((sizes.total - pooled) / (sizes.total - 1))
    return float(np.sum(values * deviations)) / (2 * sizes.total * sizes.variance)


def _lower_tail(pooled: FloatArray) -> FloatArray:
    """LOWER_TAIL for a binomial count of so many trials."""
    return (3 - 2 / pooled) ** 2 / 8


def _gains(weights: FloatArray, pooled: FloatArray, sizes: SampleSizes) -> FloatArray:
    """What a value adds to the exponent for each unit of (rho - r)^2."""
    scaled = weights / sizes.variance
    gains: FloatArray = scaled * (pooled - 1 - _lower_tail(pooled) * sizes.skew**2 * scaled)
    return gains


def _surprise(sizes: SampleSizes, level: float) -> float:
    """-ln(level), and what it costs that the split of the pooled samples is fixed."""
    split = fixed_size_cost(sizes.first) + fixed_size_cost(sizes.second)
    return split - math.log(2 * math.pi * sizes.total) / 2 - math.log(level)


def _mean_at_most(total: float, most: float, surprise: float) -> float:
    """For a sum of independent terms between 0 and `most`, by Chernoff's bound."""
    reach = most * surprise
    return total + reach + math.sqrt(reach**2 + 2 * reach * total)


def _domain_bound(
    domain_size: int, sizes: SampleSizes, level: float, exponent: Callable[[float], float]
) -> float:
    """The best of a few weights, each of which is given to all the repeated values."""
    if domain_size > sizes.total**2:
        return 1.0
    fixed_sizes = fixed_size_cost(sizes.first) + fixed_size_cost(sizes.second)
    surprise = fixed_sizes - math.log(_STATED_DOMAIN * level / _DOMAIN_SCALES)
    # From the best for as many repeated values as there can be, to the best for a flat source.
    most = float(min(domain_size, sizes.total / 4))
    fewest = max(1.0, min(most / 8, sizes.total**2 / (4 * domain_size)))
    drifts = []
    for repeated in np.geomspace(most, fewest, _DOMAIN_SCALES).tolist():
        weight = min(math.sqrt(surprise / repeated), sizes.variance / (2 * LOWER_TAIL))
        scaled = weight / sizes.variance
        gain = scaled / (1 / (1 - LOWER_TAIL * sizes.skew**2 * scaled) + scaled / 2)
        gain *= math.exp(-gain * (1 - sizes.share) ** 2)
        allowance = max(0.0, exponent(weight) + surprise)
        drifts.append(math.sqrt(allowance * (sizes.total + 2 * domain_size) / gain))
    return min(drifts) / (2 * sizes.total * sizes.variance)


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
