"""Both promises of `shape`, and its power, by enumeration and seeded simulation."""

import numpy as np
import pytest
from scipy import stats

import evenly
from tests.support import shapes
from tests.support.shapes import draw

DELTA = 0.2
"""Large, so that a few runs say something."""
RUNS = 16
ALLOWED = int(stats.binom.isf(0.005, RUNS, DELTA))


def verdicts(chances, shape, samples, runs, **options):
    rng = np.random.default_rng(0)
    domain = range(len(chances))
    return [
        evenly.shape(draw(chances, samples, rng), shape, domain, **options).verdict
        for _ in range(runs)
    ]


@pytest.mark.parametrize(("shape", "chances"), shapes.edge_members(200))
def test_members_on_the_edge_are_seldom_rejected(shape, chances):
    found = verdicts(chances, shape, 3000, RUNS // 2, delta=DELTA)
    assert found.count("fail") <= stats.binom.isf(0.005, RUNS // 2, DELTA)


@pytest.mark.parametrize("shape", ["decreasing", "increasing", "unimodal", "log-concave"])
def test_sources_just_at_epsilon_seldom_pass(shape):
    flat = shapes.uniform(12)
    chances = shapes.at_distance(flat, shapes.normalised(np.arange(12) % 2), shape, 0.1)
    rng = np.random.default_rng(0)
    results = [evenly.shape(draw(chances, 4000, rng), shape, 12, delta=DELTA) for _ in range(RUNS)]
    # These also fail, which would hide a bound that is too low.
    assert sum(result.distance_at_most < 0.1 for result in results) <= ALLOWED
    assert sum(result.distance_at_least > 0.1002 for result in results) <= ALLOWED
    assert max(result.distance_at_most for result in results) < 0.2


@pytest.mark.parametrize("source", [shapes.bump, shapes.two_modes, shapes.sawtooth, shapes.pairs])
@pytest.mark.parametrize("shape", ["decreasing", "unimodal"])
def test_the_lower_bound_nears_the_distance(source, shape):
    chances = source(40)
    result = evenly.shape(draw(chances, 10**7, np.random.default_rng(0)), shape, 40)
    distance = shapes.distance_from(chances, shape)
    assert 0.85 * distance < result.distance_at_least <= distance


def test_a_small_rise_is_found_among_many_steep_falls():
    counts = np.round(1e12 * np.exp(-np.arange(5000) / 1000)).astype(int)
    counts[4000] = counts[3999] + 2 * 10**6
    for shape in "decreasing", "unimodal":
        result = evenly.shape(evenly.Counts(counts), shape, 5000)
        assert result.verdict == "fail"
        assert 4000 in result.findings[0].labels


def _binomial_distance(laws):
    members = stats.binom.pmf(np.arange(3), 2, np.linspace(0, 1, 501)[:, None])
    return np.abs(laws[:, None] - members).sum(axis=2).min(axis=1) / 2


@pytest.mark.parametrize("shape", ["decreasing", "log-concave", "binomial"])
def test_error_rates_summed_over_every_sample_with_the_default_seed(shape):
    samples, epsilon = 24, 0.3
    grid = np.array([(a, b, samples - a - b) for a in range(25) for b in range(25 - a)])
    results = [
        evenly.shape(evenly.Counts(counts), shape, 3, epsilon=epsilon, delta=DELTA)
        for counts in grid
    ]
    laws = grid / samples
    a, b, c = laws.T
    if shape == "decreasing":
        members = laws[(a >= b) & (b >= c)]
        far = laws[np.maximum.reduce([(b - a) / 2, (c - b) / 2, 2 / 3 - a - b, 1 / 3 - a]) >= 0.3]
    elif shape == "log-concave":
        members, far = laws[b * b >= a * c], laws[(a * c - b * b) / (1 + b) >= 0.2]
        epsilon = 0.2
    else:
        members = stats.binom.pmf(np.arange(3), 2, np.linspace(0.02, 0.98, 25)[:, None])
        far = laws[_binomial_distance(laws) >= epsilon]

    def worst(laws, outcomes):
        return max(stats.multinomial.pmf(grid[outcomes], samples, law).sum() for law in laws)

    failed = np.array([result.verdict == "fail" for result in results])
    below = np.array([result.distance_at_most < epsilon for result in results])
    assert failed.any()
    assert worst(members, failed) <= DELTA
    assert not below.any() or worst(far, below) <= DELTA


def test_the_samples_promised_suffice():
    """At 9 runs in 10, a source gets under 3 of 5 less than once in 100."""
    right = {
        (name, shape): verdicts(chances, shape, samples, 5, delta=0.05).count(verdict)
        for name, shape, chances, verdict, samples in shapes.targets(100)
    }
    assert min(right.values()) >= 3, right
    assert np.mean(list(right.values())) >= 4.5


@pytest.mark.parametrize(("chances", "verdict"), [(shapes.uniform, "pass"), (shapes.pairs, "fail")])
def test_far_fewer_samples_than_values_suffice(chances, verdict):
    assert verdicts(chances(10**6), "unimodal", 300_000, 1, delta=0.05) == [verdict]


def test_a_sparse_rough_source_is_not_taken_for_flat():
    chances = shapes.normalised(np.random.default_rng(1).random(50_000) < 0.5)
    assert "pass" not in verdicts(chances, "log-concave", 1500, 10, epsilon=0.45, delta=0.01)
