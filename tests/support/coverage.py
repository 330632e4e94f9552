"""How often the interval of the effective size misses."""

import numpy as np

from evenly.core.profile import Profile
from evenly.questions.uniformity.effective_size import EffectiveSize


def miss_rate(levels, samples, delta, runs):
    chances = np.array([mean / samples for values, mean in levels for _ in range(values)])
    truth, misses = 1 / (chances @ chances), 0
    for *counts, new in np.random.default_rng(0).multinomial(samples, [*chances, 0], runs).tolist():
        profile = Profile.of_counts(np.array(counts)) + Profile.of_mapping({1: new})
        size = EffectiveSize.of(profile, 2**128, delta)
        misses += not size.low <= truth <= size.high
    return misses / runs
