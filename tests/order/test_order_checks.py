import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.core.batch import Batch
from evenly.domains.coerce import as_domain
from evenly.inputs.frames import column_of
from evenly.order import drift, equal_values, signs
from evenly.order.check import OrderCheck
from tests.support.dependent_sources import (
    DEPENDENT,
    INDEPENDENT,
    drifting,
    echoing,
    shuffles,
    sliding,
    tokens,
    workers,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def checked(samples, domain, cuts=()):
    check = OrderCheck(as_domain(domain))
    for start, stop in itertools.pairwise([0, *sorted(cuts), len(samples)]):
        if stop > start:
            check.add(Batch((column_of(samples[start:stop], str),)))
    return check


@pytest.mark.parametrize("name", DEPENDENT)
def test_dependent_sources_fail(name, rng):
    draw, domain, count = DEPENDENT[name]
    results = [evenly.uniformity(draw(rng, count), domain) for _ in range(10)]
    assert sum((r.verdict, r.order) == ("fail", "dependent") for r in results) >= 9


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_sources_are_clean(name, rng):
    draw, domain, count = INDEPENDENT[name]
    # The level is 1%, so 3 alarms in 40 runs have a chance below 1%.
    alarms = [checked(draw(rng, count), domain).examine(0.2, fixed_size=True) for _ in range(40)]
    assert sum(alarm is not None for alarm in alarms) <= 2


@pytest.mark.parametrize(
    ("draw", "domain", "said"),
    [
        (lambda r: [0, 1] * 5000, 2, "0 and 1 alternate"),
        (lambda r: 2 * r.integers(0, 3, 300) + np.arange(300) % 2, 6, "odd and even values alt"),
        (lambda r: workers(r, 10_000, 6, 4, 2500), 6, "first 2,500 values repeat from index 2,500"),
        (lambda r: workers(r, 80_000, 2, 8, 10), 2, "stretches repeat"),
        (lambda r: workers(r, 4000, 2, 2, 100), 2, "stretches repeat"),
        (lambda r: np.array(["b", "a"])[drifting(r, 40_000)], ["a", "b"], "'a' falls from 5"),
        (lambda r: np.array(["b", "a"])[drifting(r, 40_000)], 2, "along the sample"),
        (lambda r: tokens(r, 200) * 2, INDEPENDENT["tokens"][1], "first 200 values repeat"),
        (lambda r: tokens(r, 200) * 2, 26**8, "first 200 values repeat"),
        (lambda r: [(w, 1.5) for w in tokens(r, 200)] * 2, 10**9, "first 200 values repeat"),
        (lambda r: np.tile(r.random(500), 2), evenly.Floats(), "first 500 values repeat"),
        (
            lambda r: shuffles(r, 300).repeat(2, axis=0)[np.r_[:600, :2]],
            evenly.Permutations(8),
            "equal the one before",
        ),
    ],
)
def test_a_finding_names_the_fault(draw, domain, said, rng):
    result = evenly.uniformity(draw(rng), domain)
    assert (result.verdict, result.order, result.distance_at_least) == ("fail", "dependent", 0)
    assert said in result.findings[0].text
    assert "order=False" in result.findings[0].text
    assert "not independent" in result.headline()
    assert result.pvalue <= 0.01
    assert result.to_dict()["order"] == "dependent"


@pytest.mark.parametrize("period", [32_769, 777_777, 2**21])
def test_a_far_repeat_is_found(period, rng):
    flips = np.resize(rng.integers(0, 2, period, np.uint8), period + 40_000)
    assert f"{period:,} places back" in checked(flips, range(2)).examine(0.01).finding.text


def test_a_repeat_is_found_that_leaves_out_the_head(rng):
    first, second, third = rng.integers(0, 6, (3, 123_457))
    assert checked(np.concatenate([first, second, second, third]), range(6)).examine(0.01)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 140_000), max_size=8), st.sampled_from([range(6), 6, 1000]))
def test_the_state_does_not_depend_on_the_batches(cuts, domain):
    rolls = echoing(np.random.default_rng(0), 140_000, 6, 0.05)
    whole, cut = checked(rolls, domain), checked(rolls, domain, cuts)
    for name in ("stretches", "stretch_blocks", "probes", "probe_blocks"):
        np.testing.assert_equal(whole.arrays()[name], cut.arrays()[name])
    assert whole.examine(0.01).finding == cut.examine(0.01).finding


def test_a_restored_check_goes_on(rng):
    arms = np.array(["b", "a"])[drifting(rng, 80_000)].tolist()
    restored = OrderCheck(as_domain(2))
    restored.restore(checked(arms[:36_870], 2).arrays())
    restored.add(Batch((arms[36_870:],)))
    assert restored.examine(0.01).finding == checked(arms, 2).examine(0.01).finding


def test_little_is_kept_of_a_long_stream(rng):
    check, rolls = OrderCheck(as_domain(range(6))), rng.integers(0, 6, 10**6, np.uint8)
    for _ in range(100):
        check.add(Batch((rolls,)))
    assert sum(array.nbytes for array in check.arrays().values()) < 400_000


@pytest.mark.parametrize("count", [80_000, 300_000, 3_000_000])
def test_a_longer_sample_still_shows_a_drift(count, rng):
    assert "along the sample" in checked(drifting(rng, count), range(2)).examine(0.01).finding.text


def test_a_tolerated_drift_excuses_no_other_dependence(rng):
    flips = drifting(rng, 60_000, 0.54, 0.46)
    sticks = np.flatnonzero(rng.random(len(flips) - 1) < 0.07) + 1
    flips[sticks] = flips[sticks - 1]
    result = evenly.uniformity(flips, range(2), tolerance=0.05)
    assert result.order == "dependent" and "drift" not in result.findings[0].check


@pytest.mark.parametrize(
    ("early", "late", "tolerance"),
    [
        ((0.25, 0.75), (0.75, 0.25), 0.3),
        ((0.46, 0.54), (0.54, 0.46), 0.05),
        ((0.5, 0.5, 0), (0.45, 0.45, 0.1), 0.1),
    ],
)
def test_the_likeness_that_a_tolerated_drift_causes_is_excused(early, late, tolerance, rng):
    weights = np.add(early, late) / 2
    for _ in range(10):
        draws = np.concatenate([rng.choice(len(p), 30_000, p=p) for p in (early, late)])
        assert evenly.identity(draws, weights, tolerance=tolerance, order=True).order == "clean"


def test_a_steady_drift_is_found(rng):
    flips = [sliding(rng, 20_000) for _ in range(40)]
    # Each is missed with a chance near 0.5%, so three misses have one near 0.1%.
    assert sum(evenly.uniformity(row, range(2)).order != "dependent" for row in flips) <= 2


@pytest.mark.parametrize("chances", [(0.5, 0.5), (0.9, 0.1), (0.4, 0.3, 0.3)])
def test_the_bound_on_a_trend_covers_independent_draws(chances, rng):
    tables = rng.multinomial(16, chances, (4000, 8)).astype(float)
    surprises = np.array([drift._trend(table) for table in tables])
    assert all((surprises >= -math.log(level)).mean() <= level for level in (0.3, 0.1, 0.02))


@pytest.mark.parametrize("chance", [0.5, 0.2, 0.03])
def test_the_evalue_has_a_mean_of_at_most_one(chance):
    mean = 0.0
    for flips in itertools.product((0, 1), repeat=8):
        table = np.zeros((2, 2))
        np.add.at(table, (flips[:-1], flips[1:]), 1)
        likelihood = chance ** sum(flips) * (1 - chance) ** (8 - sum(flips))
        mean += likelihood * math.exp(signs.log_evalue(table, np.array([0.5, 0.5])))
    assert 0 < mean <= 1


@pytest.mark.parametrize("lag", [1, 3])
def test_the_bound_on_equal_pairs_covers_random_orders(lag, rng):
    counts = np.array([6, 4, 3, 3, *[2] * 10, *[1] * 24])
    orders = rng.permuted(np.tile(np.arange(len(counts)).repeat(counts), (20_000, 1)), axis=1)
    equal = (orders[:, lag:] == orders[:, :-lag]).sum(axis=1)
    for least in range(1, 7):
        surprise = equal_values._shuffled(counts, 60 - lag, least) + signs.any_length(60)
        assert (equal >= least).mean() <= math.exp(-surprise)
    assert surprise > 1


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), min_size=4, max_size=200))
def test_equal_values_are_counted_at_each_lag(values):
    marks, lags = np.array(values, np.uint8), min(64, len(values) // 2)
    plain = [int((marks[lag:] == marks[:-lag]).sum()) for lag in range(1, lags + 1)]
    assert equal_values._equal_counts(marks, lags).tolist() == plain
