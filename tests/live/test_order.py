import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import evenly
from evenly import InputError, Monitor, watch
from evenly.testing import assert_matches, assert_uniform
from tests.support.changes import DEPENDENT, sampler

DIE = range(6)
WEIGHTS = dict.fromkeys(DIE, 1)


@pytest.fixture
def rolls(rng):
    """Odd and even in turn."""
    return 2 * rng.integers(3, size=3000) + np.arange(3000) % 2


@pytest.mark.parametrize("name", DEPENDENT)
def test_the_assertions_catch_a_dependent_sampler(name, rng):
    size, stream = DEPENDENT[name]
    with pytest.raises(AssertionError, match="is not independent") as caught:
        assert_uniform(sampler(stream(rng)), range(size))
    result = caught.value.result
    assert (result.verdict, result.order, result.distance_at_least) == ("fail", "dependent", 0)
    assert result.findings[0].check.startswith("order")


@pytest.mark.parametrize("period", [40, 150, 380])
def test_watch_finds_a_period_that_ends_before_its_pass(period, rng):
    rolls = itertools.cycle(rng.integers(6, size=period).tolist())
    assert not watch(rolls.__next__, DIE).passed


def test_a_pass_names_the_periods_that_it_could_not_see(rng):
    result = watch(lambda: int(rng.integers(6)), DIE)
    assert f"periods of more than {result.samples:,} samples" in str(result)


def test_a_sampler_is_checked_against_weights_too(rng):
    draws = itertools.cycle(rng.choice(3, 2000, p=[0.5, 0.3, 0.2]).tolist())
    with pytest.raises(AssertionError, match="is not independent"):
        assert_matches(draws.__next__, [5, 3, 2], tolerance=0.05)


@pytest.mark.parametrize(
    ("form", "options", "order"),
    [
        (np.array, {"domain": DIE}, "dependent"),
        (iter, {"domain": 6}, "dependent"),
        (lambda rolls: iter(rolls).__next__, {"weights": WEIGHTS}, "dependent"),
        (lambda rolls: sampler(iter(rolls)), {"weights": WEIGHTS}, "dependent"),
        (list, {"weights": WEIGHTS}, "untested"),
        (iter, {"weights": WEIGHTS}, "untested"),
        (list, {"weights": WEIGHTS, "order": True}, "dependent"),
        (pd.Series, {"domain": DIE}, "untested"),
        (pd.Series, {"domain": DIE, "order": True}, "dependent"),
        (lambda rolls: iter(rolls).__next__, {"domain": DIE, "allow_even": True}, "untested"),
        (np.array, {"domain": DIE, "order": False}, "untested"),
    ],
)
def test_what_is_checked_by_default(rolls, form, options, order):
    result = watch(form(rolls.tolist()), **options)
    assert (result.order, result.to_dict()["order"]) == (order, order)
    assert result.verdict == ("fail" if order == "dependent" else "pass")
    if hasattr(batch := form(rolls.tolist()), "__len__"):
        assert Monitor(**options).update(batch).order == order


def test_the_report_names_the_fault_and_claims_no_bias(rolls):
    result = watch(rolls, DIE)
    assert "odd and even values alternate" in result.findings[0].text
    assert "order=False" in str(result) and "order=False" in result.findings[0].text
    assert (result.distance_at_least, result.distance_at_most, result.changed_at) == (0, 1, None)
    assert len(result.panels()) == 1


def test_numbers_are_checked_against_their_law(rng):
    numbers = rng.random(2000)
    numbers[1::2] = (numbers[::2] + 0.5) % 1
    assert watch(numbers, evenly.Interval(0, 1)).order == "dependent"


def test_a_fair_source_is_clean_unless_some_batches_have_no_order(rng):
    monitor = Monitor(DIE)
    result = monitor.update(rng.integers(6, size=2000))
    assert (result.verdict, result.order) == ("pass", "clean")
    assert "not tested" not in str(result)
    assert monitor.update({0: 1}).order == "untested"


def test_sorted_rows_are_untested_unless_asked(rng):
    rows = np.sort(rng.integers(10**6, size=500))
    result = Monitor(range(10**6)).update(rows)
    assert result.order == "untested" and "the rows are sorted" in str(result)
    assert Monitor(range(10**6), order=True).update(rows).order == "dependent"


def test_counts_are_refused_where_order_is_asked_for():
    monitor = Monitor(DIE, order=True)
    with pytest.raises(InputError, match="which counts lack"):
        monitor.update({0: 3})
    assert monitor.result.samples == 0
    with pytest.raises(InputError, match="order must be"):
        Monitor(DIE, order="no")


@pytest.mark.parametrize("domain", [DIE, 6])
def test_single_updates_are_checked_across_a_store(rolls, domain, tmp_path):
    monitor = Monitor(domain)
    for start in range(0, 300, 20):
        for roll in rolls[start : start + 20].tolist():
            result = monitor.update([roll])
        monitor.save(tmp_path / "monitor")
        (tmp_path / "pickle").write_bytes(pickle.dumps(Monitor.load(tmp_path / "monitor")))
        monitor = Monitor.load(tmp_path / "pickle")
        assert (str(monitor.result), monitor.result.to_dict()) == (str(result), result.to_dict())
    assert result.order == "dependent"
    assert evenly.plot(monitor.result).axes


def test_a_tolerance_excuses_a_drift_within_it(rng):
    flips = (rng.random(30_000) < np.repeat([0.54, 0.46], 15_000)).astype(int)
    result = Monitor(range(2), tolerance=0.05).update(flips)
    assert (result.verdict, result.order) == ("pass", "clean")
    assert "along the sample" in dict(result.rows())["tolerated"]


@pytest.mark.parametrize("size", [100, 1000])
def test_a_tolerance_excuses_a_drift_between_values_of_one_slice(rng, size):
    draws, heavy = rng.integers(size, size=60_000), np.repeat([0, 1], 30_000)
    draws = np.where(rng.random(60_000) < 0.19, heavy, draws)
    assert evenly.uniformity(draws, range(size), tolerance=0.2).order == "clean"
    assert evenly.uniformity(draws, range(size), tolerance=0.02).order == "dependent"


def test_a_biased_source_is_seldom_called_dependent(rng):
    draws = rng.choice(6, (30, 400), p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
    called = sum(Monitor(DIE, delta=0.2).update(row).order == "dependent" for row in draws)
    assert binom.sf(called - 1, 30, 0.01) > 1e-3
