"""Each step of the proofs on a grid, and the bounds themselves by simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from evenly import Weights, plan
from evenly.core.settings import Settings
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest, centred_pearson
from evenly.questions.identity.distance import IdentityDistance, identity_samples
from evenly.questions.identity.statistic import IdentityTest, Reference, excess_square
from evenly.tails.tables.noise import LOWER_TAIL, fixed_size_cost, mean_deviation
from tests.support.comparison_sources import alternatives, references, zipf


def to_weights(counts, chances):
    return IdentityDistance(IdentityTest(counts, Reference(chances)))


def between(first, second, domain_size=None):
    return ClosenessDistance(
        ClosenessTest(JointProfile.of_rows(first, second)).profile, domain_size
    )


def test_the_inequality_for_one_poisson_count():
    counts = np.arange(400.0)
    true = np.geomspace(1e-3, 100, 60)[:, None]
    masses = stats.poisson.logpmf(counts, true)
    for mean in [0, *np.geomspace(1e-3, 100, 20)]:
        for weight in np.geomspace(1e-3, 0.5 / LOWER_TAIL, 8):
            cross = LOWER_TAIL * weight**2 * mean * (2 * counts - mean)
            growth = logsumexp(masses - weight * excess_square(counts, mean) - cross, axis=1)
            cost = 1 / (weight * (1 - LOWER_TAIL * weight)) + 2 * np.maximum(true, mean)
            assert (growth <= -((true - mean) ** 2 / cost).ravel() + 1e-12).all()


@pytest.mark.parametrize("share", [0.5, 0.3, 1 / 11, 0.001])
def test_the_inequality_for_one_binomial_count(share):
    true, variance, skew = np.linspace(0, 1, 101), share * (1 - share), 1 - 2 * share
    for pooled in (2, 3, 5, 20, 200):
        counts, tail = np.arange(pooled + 1.0), (3 - 2 / pooled) ** 2 / 8
        masses = stats.binom.logpmf(counts, pooled, true[:, None])
        slope = 1 + 2 * skew * (counts / pooled - share) / variance
        for scaled in np.geomspace(1e-3, (pooled - 1) / (2 * tail * max(skew**2, 0.01)), 12):
            weight = scaled * variance
            exponents = weight * centred_pearson(counts, pooled, share) + tail * weight**2 * slope
            gain, drift = scaled * (pooled - 1 - tail * skew**2 * scaled), abs(true - share)
            bound = -(drift**2) / (1 / gain + 2 * (variance + skew * drift) / pooled)
            assert (logsumexp(masses - exponents, axis=1) <= bound + 1e-12).all()


def test_the_inequality_for_a_poisson_number_of_trials():
    counts, rate = np.arange(400), np.geomspace(1e-3, 100, 60)
    for x in np.geomspace(1e-3, 5, 20):
        terms = stats.poisson.logpmf(counts, rate[:, None]) - x * np.maximum(counts - 1, 0)
        assert (logsumexp(terms, axis=1) <= -x * np.exp(-x) * rate**2 / (rate + 2) + 1e-13).all()


@pytest.mark.parametrize("trials", [1, 2, 33, 5000])
def test_noise_is_the_binomial_mean_deviation(trials):
    counts, chances = np.arange(trials + 1)[:, None], np.array([0, 1e-9, 0.01, 0.5, 0.77, 1])
    exact = np.sum(
        stats.binom.pmf(counts, trials, chances) * abs(counts - trials * chances), axis=0
    )
    assert mean_deviation(trials, chances) == pytest.approx(exact, rel=1e-8, abs=1e-15)
    assert fixed_size_cost(trials) >= -stats.poisson.logpmf(trials, trials) - 1e-9


@pytest.mark.parametrize("shape", references(2))
@pytest.mark.parametrize(("values", "samples"), [(2, 10), (2, 10**7), (400, 300), (400, 10**4)])
def test_the_bounds_hold_the_true_distance(shape, values, samples):
    rng, chances, runs, level = np.random.default_rng(0), references(values)[shape], 8, 0.1
    misses = np.zeros(4)
    for far in alternatives(chances, 0.1).values():
        far = far / far.sum()
        distance = abs(far - chances).sum() / 2
        for run, counts in enumerate(rng.multinomial(samples, far, runs)):
            other = rng.multinomial(samples * (10 if run % 2 else 1), chances)
            one, two = to_weights(counts, chances), between(counts, other, values)
            highs, lows = (
                [d.at_most(level) for d in (one, two)],
                [d.at_least(level) for d in (one, two)],
            )
            misses += [*np.less(highs, distance - 1e-12), *np.greater(lows, distance + 1e-12)]
    assert misses.max() <= stats.binom.isf(1e-3, 3 * runs, level)


def test_correct_long_tailed_sources_pass_early():
    rng, chances = np.random.default_rng(0), zipf(10**4)
    one = [to_weights(c, chances).at_most(0.05) for c in rng.multinomial(14_000, chances, 50)]
    two = [between(*pair).at_most(0.05) for pair in rng.multinomial(50_000, chances, (50, 2))]
    assert np.quantile(one, 0.9) < 0.1
    assert np.quantile(two, 0.9) < 0.1


@pytest.mark.parametrize("shape", references(2))
@pytest.mark.parametrize("values", [2, 10, 2000])
def test_the_plans_are_enough(shape, values):
    rng, chances, settings = np.random.default_rng(0), references(values)[shape], Settings()
    tables = rng.multinomial(identity_samples(Weights(chances), settings), chances, 100)
    assert sum(not to_weights(table, chances).is_below(0.1, 0.01) for table in tables) <= 5
    pairs = rng.multinomial(plan(values, compare=True).samples, chances, (25, 2))
    assert sum(not between(*pair, values).is_below(0.1, 0.01) for pair in pairs) <= 3
