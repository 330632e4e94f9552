"""Seeded simulation. Each rate may exceed its bound by three and a half standard errors."""

import math

import numpy as np
import pytest

import evenly
from tests.support.uniform_sources import draw, sources, verdicts

DELTA = 0.1


def most_errors(runs):
    return runs * DELTA + 3.5 * math.sqrt(runs * DELTA * (1 - DELTA))


@pytest.mark.parametrize(
    ("method", "size", "epsilon", "runs"),
    [
        ("auto", 2, 0.1, 400),
        ("auto", 6, 0.2, 400),
        ("auto", 1000, 0.3, 150),
        ("collisions", 6, 0.2, 400),
        ("collisions", 10**4, 0.3, 200),
        ("collisions", 2**32, 0.5, 40),
        ("singletons", 10**4, 0.4, 150),
        ("distinct", 1000, 0.4, 300),
        ("total_variation", 50, 0.2, 300),
        ("huber", 50, 0.2, 300),
        ("learning", 50, 0.2, 300),
    ],
)
def test_the_three_promises(method, size, epsilon, runs):
    rng, options = np.random.default_rng(0), {"epsilon": epsilon, "delta": DELTA, "method": method}
    planned = evenly.plan(size, **options).samples
    for samples in (planned // 3, planned):
        for name, blocks in sources(size, epsilon).items():
            seen = verdicts(blocks, size, samples, runs, rng, **options)
            errors = seen["fail"] + seen["too_even"] if name == "uniform" else seen["pass"]
            assert errors <= most_errors(runs), (name, samples, seen)
            assert samples < planned or not seen["inconclusive"]


@pytest.mark.parametrize(("size", "samples"), [(2, 300), (30, 400), (5000, 1000)])
@pytest.mark.parametrize("name", ["two levels", "one heavy"])
def test_the_bounds_and_the_interval_cover_the_truth(size, samples, name):
    rng, runs, blocks = np.random.default_rng(0), 60, sources(size, 0.3)[name]
    results = [
        evenly.uniformity(draw(blocks, size, samples, rng), size, delta=DELTA) for _ in range(runs)
    ]
    effective = 1 / sum(mass**2 / values for values, mass in blocks)
    intervals = [result.effective_size for result in results]
    assert sum(result.distance_at_most < 0.3 for result in results) <= most_errors(runs)
    assert sum(result.distance_at_least > 0.3 for result in results) <= most_errors(runs)
    assert sum(not size.low <= effective <= size.high for size in intervals) <= most_errors(runs)
    assert name == "two levels" or np.median([r.distance_at_least for r in results]) > 0.15


def test_a_bias_at_the_tolerance_seldom_fails():
    rng, blocks = np.random.default_rng(0), sources(20, 0.02)["two levels"]
    seen = verdicts(blocks, 20, 10**7, 200, rng, tolerance=0.02, delta=DELTA)
    assert seen["fail"] <= most_errors(200)
    assert verdicts(blocks, 20, 10**7, 20, rng, tolerance=0.018) == {"fail": 20}
