"""Confidence bounds on the distance from uniform that need no calibration."""

import math

import numpy as np

from evenly.core.profile import Profile
from evenly.tails import binomial, poisson
from evenly.tails.scores import observed_distance

_SPREAD = 0.3
"""The standard deviation of a uniform source's observed distance, times sqrt(samples)."""


def usual_distance(noise: float, samples: float) -> float:
    """Two standard deviations below a correct source's mean observed distance.

    Upper bounds take a lower one for this, so that a freakishly even sample gains nothing.
    """
    return noise - 2 * _SPREAD / math.sqrt(samples)


def hoeffding_margin(samples: int, chance: float) -> float:
    """How far an observed distance can lie to one side of its mean, but for this chance."""
    return math.sqrt(-math.log(chance) * (1 / (2 * samples)))


def at_most(profile: Profile, domain_size: int, miss: float) -> float:
    """On average, a sample looks at least as far from uniform as its source is."""
    return raised_distance(profile, domain_size) + hoeffding_margin(profile.samples, miss)


def raised_distance(profile: Profile, domain_size: int) -> float:
    usual = usual_distance(noise(domain_size, profile.samples), profile.samples)
    return max(observed_distance(profile, domain_size), usual)


def at_least(profile: Profile, domain_size: int, level: float) -> float:
    """A source at distance d is a uniform one with each sample changed with chance d."""
    samples = profile.samples
    if 4 * samples > domain_size:
        excess = observed_distance(profile, domain_size) - noise(domain_size, samples)
        return max(excess - hoeffding_margin(samples, level), 0.0)
    pairs, surprise = samples * (samples - 1) / (2 * domain_size), -math.log(level / 2)
    chance_repeats = math.floor(pairs + math.sqrt(2 * pairs * surprise) + 2 * surprise / 3)
    changed = samples - profile.distinct - chance_repeats
    return float(binomial.chance_at_least(changed, samples, level / 2)) if changed > 0 else 0.0


def noise(domain_size: int, samples: int) -> float:
    """An upper bound on the mean observed distance of a uniform source."""
    rate = samples / domain_size
    poisson_deviation = math.exp(poisson.log_pmf(np.array([rate // 1]), rate)[0])
    return min(poisson_deviation, math.sqrt(min(domain_size - 1, 4 * samples) / samples) / 2)
