"""The bounds that allow for variance: against every set, and summed over every outcome."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import gammaln

import evenly
from evenly import Counts
from evenly.questions.identity.distance import _levels
from evenly.questions.identity.statistic import Reference
from evenly.tails.set_gaps import _radius, any_set_margin, greatest_gap
from evenly.testing import assert_matches
from tests.comparisons.test_distance_bounds import between, to_weights
from tests.support.outcomes import classes

COUNTS = st.lists(st.integers(0, 30), min_size=3, max_size=3)


def sets_of(values):
    return np.array(list(product((0, 1), repeat=values)))


def rare_outcomes(samples, chances):
    """The tables that are not freakish, if all values but the last are rare, and their chances."""
    most = stats.binom.isf(1e-7, samples, chances[:-1]).astype(int)
    rare = np.array([each for each in np.ndindex(*most + 1) if sum(each) <= samples])
    tables = np.column_stack([rare, samples - rare.sum(axis=1)])
    return tables, stats.multinomial.pmf(tables, samples, chances)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(COUNTS, COUNTS, st.integers(1, 5000), st.sampled_from([0.7, 0.05, 1e-9]))
def test_no_set_has_a_higher_exact_limit(rare, weights, common, level):
    counts, chances = np.array([*rare, common]), np.array([*weights, 900]) / (sum(weights) + 900)
    samples, hits = int(counts.sum()), sets_of(4) @ counts
    limits = np.where(hits < samples, stats.beta.isf(level, hits + 1, samples - hits), 1)
    exact = np.max(limits - sets_of(4) @ chances)
    assert exact <= greatest_gap(counts / samples, chances, np.ones(4), [samples], level) + 1e-12
    empirical = abs(counts / samples - chances).sum() / 2
    assert exact <= empirical + any_set_margin([samples], level) + 1e-12


@settings(derandomize=True, max_examples=30, deadline=None)
@given(COUNTS, COUNTS, st.integers(1, 5000), st.integers(1, 5000))
def test_no_set_has_a_higher_limit_between_samples(rare, other_rare, common, other_common):
    first, second = np.array([*rare, common]), np.array([*other_rare, other_common])
    sizes, grid = [int(first.sum()), int(second.sum())], np.linspace(1e-6, 1 - 1e-6, 400)

    def cost(hits, size):
        share = min((hits + 1) / size, 1)
        divergence = stats.entropy([[share], [1 - share]], [grid, 1 - grid])
        return np.where(grid > share, 2 * size * divergence, 0)

    bound = greatest_gap(first / sizes[0], second / sizes[1], np.ones(4), sizes, 0.01)
    for chosen in sets_of(4):
        costs = np.add.outer(cost(chosen @ first, sizes[0]), cost((1 - chosen) @ second, sizes[1]))
        assert np.add.outer(grid, grid - 1)[costs <= _radius(0.01, 2) ** 2].max() <= bound


@pytest.mark.parametrize(
    ("weights", "source", "samples"),
    [
        ([0.01, 0.99], [0.015, 0.985], 8000),
        ([0.01, 0.99], [0.005, 0.995], 8000),
        ([0.1, 0.9], [0.12, 0.88], 3000),
        ([0.0, 1.0], [0.01, 0.99], 900),
        ([0.4, 0.6], [0.6, 0.4], 80),
        ([0.01, 0.02, 0.97], [0.04, 0.04, 0.92], 200),
        ([0.05, 0.01, 0.94], [0.02, 0.04, 0.94], 500),
    ],
)
def test_a_source_at_epsilon_seldom_passes_against_weights(weights, source, samples):
    weights, source, level = np.array(weights), np.array(source), 0.05
    epsilon, (tables, chances) = abs(weights - source).sum() / 2, rare_outcomes(samples, source)
    passes = [to_weights(table, weights).is_below(epsilon, level) for table in tables]
    assert 1e-5 < 1 - chances.sum(where=np.logical_not(passes)) <= level


@pytest.mark.parametrize(
    ("rates", "sizes"),
    [((0.03, 0.002), (500, 500)), ((0.002, 0.04), (300, 900)), ((0.6, 0.2), (20, 30))],
)
def test_two_sources_at_epsilon_seldom_pass(rates, sizes):
    sides = (
        zip(*rare_outcomes(size, [rate, 1 - rate]), strict=True)
        for rate, size in zip(rates, sizes, strict=True)
    )
    epsilon, level = abs(rates[0] - rates[1]), 0.1
    refused = sum(
        chance * other
        for (first, chance), (second, other) in product(*sides)
        if chance * other > 1e-5 and not between(first, second).is_below(epsilon, level)
    )
    assert 1 - refused <= level


@pytest.mark.parametrize("heavy", [3, 10])
def test_a_source_at_epsilon_seldom_passes_against_nearly_equal_weights(heavy):
    values, samples, epsilon, level = 20, 16, 0.5, 0.3
    light = values - heavy
    weights = np.repeat([1, 1.01], [heavy, light]) / (heavy + 1.01 * light)
    assert _levels(Reference(weights), samples, level).pairs
    # The source lies beyond uniform, where the triangle inequality has no slack.
    source = weights + np.repeat([epsilon / heavy, -epsilon / light], [heavy, light])
    passed = 0.0
    for counts, log_size in classes(samples, [(heavy, samples), (light, samples)]):
        counts = np.array(counts)
        orders = gammaln(samples + 1) - gammaln(counts + 1).sum()
        chance = np.exp(log_size + orders + counts @ np.log(source))
        if chance < 1e-5 or to_weights(counts, weights).is_below(epsilon, level):
            passed += chance
    assert 0.01 < passed <= level


@pytest.mark.parametrize(("rate", "epsilon", "samples"), [(0.01, 0.005, 8000), (0.1, 0.02, 4200)])
def test_a_rare_arm_passes_early(rate, epsilon, samples):
    weights = evenly.Weights([rate, 1 - rate])
    passed = sum(
        chance
        for table, chance in zip(*rare_outcomes(samples, weights.probabilities), strict=True)
        if chance > 1e-4 and evenly.identity(Counts(table), weights, epsilon=epsilon).passed
    )
    assert passed > 0.9


def test_two_rare_rates_pass_early():
    pairs = np.random.default_rng(0).multinomial(27_000, [0.01, 0.99], (60, 2))
    assert sum(evenly.closeness(*map(Counts, pair), epsilon=0.005).passed for pair in pairs) >= 54


def test_a_dead_arm_fails_early():
    results = [evenly.identity(Counts([k, 58 - k, 0]), [45, 45, 10]) for k in range(30)]
    assert {result.verdict for result in results} == {"fail"}


def test_a_live_test_of_a_rare_arm_passes_early():
    rng = np.random.default_rng(0)
    sampler = evenly.batched(lambda size: (rng.random(size) > 0.01).astype(int))
    runs = [assert_matches(sampler, [1, 99], epsilon=0.005, delta=0.01) for _ in range(5)]
    assert np.median([run.samples for run in runs]) < 15_000


def test_nearly_equal_weights_pass_like_equal_ones():
    weights = evenly.Weights(1 + 1e-9 * np.arange(100))
    samples = evenly.plan(weights=weights).samples
    assert samples <= 2400
    tables = np.random.default_rng(0).multinomial(samples, weights.probabilities, 100)
    assert sum(evenly.identity(Counts(table), weights).passed for table in tables) >= 94
