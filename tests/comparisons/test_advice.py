"""Advice on sample sizes is tested by following it."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evenly import Counts, closeness, identity, plan

NO_FALSE_ALARMS = {"delta": 1e-9, "power": 0.99}
SHAPES = {
    "zipf 1.3": np.arange(1, 30_001) ** -1.3,
    "zipf 1": 1 / np.arange(1, 30_001),
    "zipf 0.7": np.arange(1, 10_001) ** -0.7,
    "flat": np.ones(2000),
}


def report(result):
    return " ".join(str(result).split())


def compared(rng, sizes, first, second=None, domain=None, **options):
    sources = first, first if second is None else second
    samples = (
        Counts(rng.multinomial(size, np.divide(weights, np.sum(weights))))
        for size, weights in zip(sizes, sources, strict=True)
    )
    return closeness(*samples, domain, **NO_FALSE_ALARMS | options)


@pytest.mark.parametrize("tolerance", [0.13, 0.2])
def test_a_distance_from_epsilon_to_the_tolerance_needs_a_larger_epsilon(tolerance):
    for test in (
        lambda **options: closeness({"a": 50000, "b": 50000}, {"a": 62000, "b": 38000}, **options),
        lambda **options: identity({"a": 72000, "b": 28000}, {"a": 6, "b": 4}, **options),
    ):
        result = test(tolerance=tolerance)
        assert (result.verdict, result.samples_needed) == ("inconclusive", None)
        assert "too few" not in result.headline()
        epsilon = float(re.search(r"raise epsilon.* passes above ([\d.]+)", report(result))[1])
        assert test(tolerance=tolerance, epsilon=epsilon + 1e-9).passed


def test_a_distance_of_just_epsilon_is_not_chased():
    result = closeness({"a": 50000, "b": 50000}, {"a": 59990, "b": 40010}, tolerance=0.2)
    assert (result.verdict, result.samples_needed) == ("inconclusive", None)


@pytest.mark.parametrize("sides", [1, 2])
@pytest.mark.parametrize(("gap", "tolerance"), [(0.085, 0.2), (0.215, 0.2), (0.09, 0.08)])
def test_advice_under_a_tolerance_settles_the_test(sides, gap, tolerance):
    rng, first, second = np.random.default_rng(0), [0.4, 0.6], [0.4 + gap, 0.6 - gap]

    def test(draw, samples):
        observed = Counts(draw(samples // sides, second))
        if sides == 1:
            return identity(observed, first, tolerance=tolerance)
        return closeness(Counts(draw(samples // 2, first)), observed, tolerance=tolerance)

    pilot = test(lambda size, shares: [round(size * share) for share in shares], 5000 * sides)
    assert pilot.verdict == "inconclusive"
    verdicts = [test(rng.multinomial, pilot.samples_needed).verdict for _ in range(30)]
    assert verdicts.count("inconclusive") <= 2


@pytest.mark.parametrize(("distance", "tolerance"), [(0.04, 0.05), (0.08, 0.03), (0.15, 0.12)])
def test_advice_under_a_tolerance_settles_a_long_tail(distance, tolerance):
    rng, first = np.random.default_rng(0), 1 / np.arange(1, 2001)
    second = first * (1 + 2 * distance * (-1) ** np.arange(2000))
    options = {"tolerance": tolerance, "delta": 0.01}
    sizes = compared(rng, (8000, 8000), first, second, **options).sizes_needed
    verdicts = [compared(rng, sizes, first, second, **options).verdict for _ in range(5)]
    assert verdicts.count("inconclusive") <= 1


def test_only_the_small_side_is_asked_to_grow():
    small, large = Counts([52, 48]), Counts([500_000, 500_000])
    result = closeness(small, large)
    needed, kept = result.sizes_needed
    assert 700 < needed < 1300
    assert (kept, result.samples_needed) == (10**6, 10**6 + needed)
    assert f"about {needed:,} samples on the first side" in report(result)
    assert "on the second side" in report(closeness(large, small))
    rng = np.random.default_rng(0)
    assert sum(compared(rng, result.sizes_needed, [1, 1]).passed for _ in range(50)) >= 48


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plan_for_a_shape_is_enough_and_under_twice_too_many(shape):
    rng, weights = np.random.default_rng(0), SHAPES[shape]
    size = plan(weights=weights, compare=True).samples
    passes = [
        sum(compared(rng, (each, each), weights, domain=len(weights)).passed for _ in range(10))
        for each in (size, size // 2)
    ]
    assert passes[0] >= 9
    assert passes[1] <= 7
    found = plan(weights=weights, compare=True, samples=size).epsilon
    assert found == pytest.approx(0.1, rel=0.01)


def test_a_plan_for_an_endless_tail_needs_no_domain():
    rng, law = np.random.default_rng(0), stats.zipf(1.3)
    size = plan(weights=law, compare=True).samples
    assert closeness(*rng.zipf(1.3, (2, size)), **NO_FALSE_ALARMS).passed
    assert not closeness(*rng.zipf(1.3, (2, size // 3)), **NO_FALSE_ALARMS).passed


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pilot", [(1000, 1000), (500, 200_000)])
def test_advice_from_a_pilot_is_enough_or_says_at_least(shape, pilot):
    rng, weights = np.random.default_rng(0), SHAPES[shape]
    result = compared(rng, pilot, weights)
    for _ in range(3):
        said, result = report(result), compared(rng, result.sizes_needed, weights)
        if result.passed:
            break
        assert "needs at least" in said
    assert result.passed
    fewer = [max(held, size // 3) for held, size in zip(pilot, result.sizes, strict=True)]
    assert not compared(rng, fewer, weights).passed


COUNTS = st.sampled_from([0, 1, 1, 2, 30, 400, 10**6, 10**15])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(COUNTS, COUNTS), min_size=1, max_size=20),
    st.sampled_from([None, 30, 2**100, 2**300]),
    st.sampled_from([1e-6, 0.1, 0.9]),
    st.sampled_from([0, 0.05, 0.1, 0.99]),
)
def test_advice_never_asks_for_fewer_samples(rows, domain, epsilon, tolerance):
    first, second = map(Counts, zip((1, 1), *rows, strict=True))
    result = closeness(first, second, domain, epsilon=epsilon, tolerance=tolerance)
    if result.samples_needed:
        assert result.samples_needed == sum(result.sizes_needed) > result.samples
        assert all(map(int.__ge__, result.sizes_needed, result.sizes))
    assert ("needs" in str(result)) == (result.verdict == "inconclusive")
    assert "nan" not in str(result) + json.dumps(result.to_dict(), allow_nan=False)
