"""Two samples that are not independent of each other."""

import numpy as np
import polars as pl
import pytest

from evenly import batched, closeness, count
from evenly.testing import assert_same


def old(rng, size):
    return rng.integers(10_000, size=size)


def new(rng, size):
    """At distance 0.12."""
    values = old(rng, size)
    return np.where(values < 2400, values & ~1, values)


def seeded(*draws, size=50_000):
    return [draw(np.random.default_rng(0), size) for draw in draws]


ROUTES = {
    "array": np.asarray,
    "sorted": np.sort,
    "iterator": lambda values: iter(values.tolist()),
    "text": lambda values: [f"w{value}" for value in values],
    "counts": count,
    "engine": lambda values: pl.LazyFrame({"x": values}),
}


@pytest.mark.parametrize("route", ROUTES)
def test_different_sources_do_not_pass_and_a_copy_does(route):
    first, second = seeded(old, new)
    result = closeness(*map(ROUTES[route], (first, second)))
    assert result.coupled
    assert not result.passed
    assert result.distance_at_most > 0.12
    assert "share a seed?" in " ".join(str(result).split())
    assert closeness(*map(ROUTES[route], (first, first))).passed


def test_the_assertion_asks_about_the_seed():
    def sampler(draw):
        rng = np.random.default_rng(0)
        return batched(lambda size: draw(rng, size))

    first, second = seeded(old, new)
    for sides in ((first, second), (sampler(old), sampler(new)), (first, sampler(new))):
        with pytest.raises(AssertionError, match=r"share\s+a\s+seed"):
            assert_same(*sides, range(10_000))
    assert assert_same(first, first).passed
    assert assert_same(sampler(old), sampler(old), epsilon=0.1).passed


def test_close_sources_pass_on_the_wider_bound():
    first, second = seeded(lambda r, n: r.random(n) < 0.5, lambda r, n: r.random(n) < 0.503)
    result = closeness(first, second)
    assert (result.coupled, result.passed) == (True, True)
    assert result.distance_at_most == pytest.approx(
        abs(first.mean() - second.mean()) + 2 * np.sqrt(np.log(200) / 100_000)
    )
    assert not closeness(first[:1000], second[:1000]).passed


def test_floats_that_rise_and_fall_together():
    draws = lambda r, n: r.normal(0, 1, n), lambda r, n: r.normal(0.01, 1, n)
    result = closeness(*seeded(*draws, size=4000))
    assert (result.coupled, result.verdict, result.scope) == (True, "pass", "views")


def test_a_part_of_a_sample_does_not_fail_against_the_whole():
    whole = np.random.default_rng(0).zipf(1.1, 20_000)
    for part in (whole[::40], whole[:5000]):
        result = closeness(part, whole)
        assert result.coupled
        assert result.verdict != "fail"


@pytest.mark.parametrize("arrange", [np.asarray, np.sort])
def test_independent_samples_are_not_taken_for_coupled(arrange):
    rng = np.random.default_rng(0)
    draws = [
        rng.random,
        lambda n: rng.random(n) < 0.01,
        lambda n: rng.integers(6, size=n),
        lambda n: rng.integers(500, size=n),
        lambda n: rng.zipf(1.2, n),
    ]
    for draw in draws:
        for sizes in [(100, 100), (80, 5000), (2000, 2000)] * 4:
            assert not closeness(*(arrange(draw(size)) for size in sizes)).coupled
