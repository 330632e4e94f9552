"""A freakishly even sample bounds the distance about as well as a typical one, and no better."""

import numpy as np
import pytest

import evenly
from evenly import Counts

SHAPES = [(2, 5000), (2, 10**9), (3, 4000), (6, 1000), (50, 2000), (1000, 500)]


def assert_typical(bound_of, even):
    """`bound_of` takes two tables, and may ignore the second."""
    pairs = np.random.default_rng(0).multinomial(even.sum(), even / even.sum(), (5, 2))
    typical = np.median([bound_of(*pair) for pair in pairs])
    assert 0.6 * typical < bound_of(even, even) < 1.1 * typical


def test_an_exact_split_is_not_known_to_be_exactly_fair():
    split, weights = {"a": 5000, "b": 5000}, {"a": 1, "b": 1}
    assert evenly.identity(split, weights).distance_at_most == pytest.approx(0.012, rel=0.05)
    assert evenly.identity(split, weights, epsilon=0.001).verdict == "inconclusive"


@pytest.mark.parametrize(("values", "each"), SHAPES)
@pytest.mark.parametrize("method", ["auto", "learning"])
def test_uniformity(values, each, method):
    def bound(counts, _):
        result = evenly.uniformity(Counts(counts), values, method=method, allow_even=True)
        return result.distance_at_most

    assert_typical(bound, np.full(values, each))


@pytest.mark.parametrize(("values", "each"), SHAPES)
def test_comparisons(values, each):
    even = each * (1 + np.arange(values) % 2)
    assert_typical(lambda counts, _: evenly.identity(Counts(counts), even).distance_at_most, even)
    assert_typical(lambda *sides: evenly.closeness(*map(Counts, sides)).distance_at_most, even)


@pytest.mark.parametrize(("values", "each"), [(2, 5000), (6, 1000), (500, 500)])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_monitor(values, each, weighted):
    even = each * (1 + np.arange(values) % 2) if weighted else np.full(values, each)

    def bound(counts, _):
        options = {"weights": even} if weighted else {"domain": values, "allow_even": True}
        monitor = evenly.Monitor(**options)
        monitor.update(Counts(counts))
        return monitor.result.distance_at_most

    assert_typical(bound, even)


@pytest.mark.parametrize("values", [2, 6, 100])
@pytest.mark.parametrize("delta", [1e-6, 0.01, 0.3])
def test_an_even_sample_still_passes_at_the_plan(values, delta):
    each = -(-evenly.plan(values, delta=delta).samples // values)
    assert evenly.uniformity(Counts([each] * values), values, delta=delta, allow_even=True).passed


def test_a_sample_passes_as_its_own_copy():
    result = evenly.closeness(np.arange(5000), np.arange(5000))
    assert result.passed
    assert 0.09 < result.distance_at_most < 0.1
