"""What a report says to do next settles the test."""

import numpy as np
import pytest
from scipy.stats import poisson

import evenly
from evenly import Counts, uniformity


def printed(result):
    return " ".join(str(result).split())


def monitored(counts, domain, **options):
    return evenly.Monitor(domain, **options).update(counts)


def drawn(rng, size, distance, samples, heavy=0.5):
    """This share of the values takes the distance from the rest."""
    count = max(1, int(size * heavy))
    chances = np.where(
        np.arange(size) < count, 1 / size + distance / count, 1 / size - distance / (size - count)
    )
    return Counts(rng.multinomial(samples, chances))


@pytest.mark.parametrize("test", [uniformity, monitored])
@pytest.mark.parametrize("tolerance", [0.12, 0.2])
def test_a_distance_between_epsilon_and_the_tolerance_needs_a_larger_epsilon(test, tolerance):
    counts = {"a": 62_000, "b": 38_000}
    result = test(counts, 2, tolerance=tolerance)
    assert (result.verdict, result.samples_needed) == ("inconclusive", None)
    assert "raise epsilon" in printed(result)
    assert test(counts, 2, tolerance=tolerance, epsilon=tolerance + 0.02).passed


@pytest.mark.parametrize("test", [uniformity, monitored])
@pytest.mark.parametrize(
    ("size", "distance", "heavy", "samples", "tolerance"),
    [
        (2, 0.085, 0.5, 5000, 0.095),
        (2, 0.22, 0.5, 6000, 0.21),
        (6, 0.09, 0.5, 2000, 0.085),
        (1000, 0.06, 0.001, 3000, 0.08),
        (1000, 0.11, 0.5, 10_000, 0.099),
        (20_000, 0.02, 0, 2000, 0.05),
    ],
)
def test_the_samples_needed_under_a_tolerance_settle_it(
    test, size, distance, heavy, samples, tolerance
):
    rng, settled = np.random.default_rng(0), []
    for _ in range(6):
        first = test(drawn(rng, size, distance, samples, heavy), range(size), tolerance=tolerance)
        if "to tell how large the bias is" in printed(first):
            more = drawn(rng, size, distance, first.samples_needed, heavy)
            settled.append(test(more, range(size), tolerance=tolerance).verdict != "inconclusive")
    # The advice rests on an estimate, so one run in the six may fall short.
    assert True in settled
    assert settled.count(False) <= 1


@pytest.mark.parametrize("test", [uniformity, monitored])
def test_what_is_tolerated_is_named(test):
    weights = np.ones(1000)
    weights[[12, 417]] = 8, 0
    counts = Counts(np.random.default_rng(0).multinomial(10**6, weights / weights.sum()))
    result = test(counts, range(1000), tolerance=0.01, allow_even=True)
    assert (result.verdict, result.findings) == ("pass", ())
    assert "12 came up" in printed(result)
    assert "417 never came up" in printed(result)


def test_a_sample_that_would_pass_by_views_is_told_so():
    balls = np.argsort(np.random.default_rng(0).random((1289, 49)))[:, :5]
    domain = evenly.Draws(5, 49)
    assert 'this sample passes with scope="views"' in printed(uniformity(balls, domain))
    assert uniformity(balls, domain, scope="views").passed
    enough = evenly.plan(domain, scope="views").samples
    assert 5824 <= enough <= 5824 * 1.02
    assert f"from {enough:,} samples" in printed(uniformity(balls[:100], domain))


@pytest.mark.parametrize("faces", [range(6), list("abcdef")])
def test_advice_on_runs_counts_the_samples_to_draw(faces):
    rng = np.random.default_rng(0)
    result = uniformity(rng.choice(faces, 20), 6, tuples=2)
    samples = 2 * result.samples_needed
    assert f"needs {samples:,} samples ({result.samples_needed:,} runs)" in printed(result)
    assert uniformity(rng.choice(faces, samples), 6, tuples=2).passed


@pytest.mark.parametrize("epsilon", [0.02, 0.1, 0.3])
@pytest.mark.parametrize("size", [64, 200, 4096, 10_000])
def test_round_robin_is_settled_by_views_from_the_plan_up(size, epsilon):
    options = {"scope": "views", "epsilon": epsilon}
    rounds = -(-evenly.plan(range(size), **options).samples // size)
    for part in (0, 0.25, 0.5, 0.75):
        counts = rounds + (np.arange(size) < part * size)
        assert uniformity(Counts(counts), range(size), allow_even=True, **options).passed


def test_a_live_test_by_views_waits_for_a_whole_round():
    monitor = evenly.Monitor(range(4096), scope="views", allow_even=True)
    assert monitor.update(np.arange(6144) % 4096).passed


def test_no_poisson_count_is_likely_to_fall_in_round_robins_window():
    least = np.arange(1, 100)[:, None]
    most, means = np.floor(least + 1 + np.sqrt(least) / 2), np.arange(0.01, 110, 0.05)
    assert (poisson.cdf(most, means) - poisson.cdf(least - 1, means)).max() < 0.6
