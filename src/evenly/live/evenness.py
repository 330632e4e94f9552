"""The test for too few pairs, made cheap enough to run at every checkpoint."""

import math

from evenly.core.profile import Profile
from evenly.questions.uniformity.methods import Evenness
from evenly.tails.score_tails import LARGEST_DOMAIN
from evenly.tails.scores import Pairs


def evenness_or_one(profile: Profile, domain_size: int, level: float) -> float:
    """The chance of so few pairs, or 1 where it is plainly above the level."""
    samples, surprise = profile.samples, -math.log(level)
    expected = math.comb(samples, 2) / min(domain_size, LARGEST_DOMAIN)
    if domain_size == 1 or profile.pairs >= expected or expected < surprise / 2:
        return 1.0
    # Pearson's statistic is this part below its mean. The exponent is Chernoff's for chi-square,
    # which is at least half of the true one.
    shortfall = 2 * (expected - profile.pairs) / samples * (domain_size / (domain_size - 1))
    if shortfall < 0.99:
        exponent = -(domain_size - 1) * (shortfall + math.log1p(-shortfall)) / 2
        if 2 * exponent + 3 < surprise:
            return 1.0
    return Evenness(Pairs(domain_size, samples), level).tail(profile)
