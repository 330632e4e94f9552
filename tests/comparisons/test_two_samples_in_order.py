"""Interval views of two samples, and the pass that rests on them."""

import json
from decimal import Decimal

import numpy as np
import pytest
from click.testing import CliRunner

from evenly import InputError, batched, closeness
from evenly.cli.main import main
from evenly.core.batch import Batch
from evenly.inputs.source import BatchSource
from evenly.testing import assert_same


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def salaries(rng, size, rise=1.0):
    return (rise * rng.lognormal(11, 0.5, size)).round().astype(int)


def test_floats_that_moved_up(rng):
    result = closeness(rng.normal(0, 1, 10_000), rng.normal(10, 1, 10_000))
    assert result.verdict == "fail"
    assert result.findings[0].text == "the values moved up by 10 on average"
    assert result.distance_at_least > 0.9
    assert result.panels()[0].alarming


@pytest.mark.parametrize("domain", [None, range(10**7), range(10**7, 0, -1)])
def test_whole_numbers_that_moved_up(rng, domain):
    result = closeness(salaries(rng, 2000), salaries(rng, 2000, 1.22), domain)
    assert "moved up" in result.findings[0].text


def test_a_listed_domain_keeps_the_order_of_its_values(rng):
    domain = rng.permutation(200) / 4
    result = closeness(rng.integers(150, size=500) / 4, rng.integers(30, 180, 500) / 4, domain)
    assert "moved up" in str(result)


def test_labels_that_lost_their_tail(rng):
    first, second = (rng.zipf(1.5, 3000) for _ in range(2))
    result = closeness([f"w{x}" for x in first], [f"w{x}" for x in second[second < 300]])
    assert result.verdict == "fail"
    assert "values seen" in str(result)


def test_floats_and_timestamps_pass_on_intervals(rng):
    floats = rng.normal(size=(2, 4000))
    moments = np.datetime64("2024-01-01", "ms") + (floats * 1e9).astype(int)
    for first, second in (floats, moments, moments.astype(str), floats.round(3)):
        result = closeness(first, second)
        assert (result.verdict, result.scope) == ("pass", "views")
        assert "every interval" in result.headline()
        assert result.panels()[0].title.startswith("The samples by")
        assert closeness(first, second, scope="whole").verdict == "inconclusive"


def test_few_floats_pass_whole(rng):
    result = closeness(*rng.integers(20, size=(2, 10_000)) / 8)
    assert (result.verdict, result.scope) == ("pass", "whole")


def test_other_numbers_pass_on_intervals_when_asked(rng):
    whole = salaries(rng, (2, 4000))
    for first, second in (whole, whole.astype(float), np.datetime64("1900-01-01") + whole):
        result = closeness(first, second)
        assert (result.verdict, result.scope) == ("inconclusive", "whole")
        assert 'scope="views"' in str(result)
        result = closeness(first, second, scope="views")
        assert (result.verdict, result.scope) == ("pass", "views")


def test_labels_never_pass_on_intervals(rng):
    first, second = ([f"w{x}" for x in side] for side in salaries(rng, (2, 4000)))
    result = closeness(first, second, scope="views")
    assert (result.verdict, result.scope) == ("inconclusive", "whole")
    with pytest.raises(InputError, match="scope must be"):
        closeness(first, second, scope="all")


def test_the_command_and_the_assertion(rng, tmp_path):
    paths = [str(tmp_path / name) for name in "ab"]
    for path in paths:
        np.savetxt(path, salaries(rng, 4000), "%d")
    assert CliRunner().invoke(main, ["compare", *paths]).output.startswith("INCONCLUSIVE")
    assert (
        CliRunner().invoke(main, ["compare", *paths, "--scope", "views"]).output.startswith("PASS")
    )
    assert assert_same(batched(rng.random), batched(rng.random), epsilon=0.1).scope == "views"
    wide = batched(lambda size: salaries(rng, size))
    assert assert_same(wide, wide, epsilon=0.1, scope="views").scope == "views"


def test_the_planned_size_passes(rng):
    size, _ = closeness(*rng.random((2, 300))).sizes_needed
    assert sum(closeness(*rng.random((2, size))).passed for _ in range(20)) >= 18


def test_infinities_are_the_outermost_values(rng):
    first, second = rng.normal(size=(2, 4000))
    first[:40], second[:40] = np.inf, np.inf
    assert closeness(first, second).passed
    second[:400] = -np.inf
    result = closeness(first, second)
    assert result.verdict == "fail"
    assert "inf" in str(result)
    assert "nan" not in str(result)
    assert '"-inf"' in json.dumps(result.to_dict(), allow_nan=False)
    assert result.panels()


def test_a_missing_value_is_set_aside_but_bounded(rng):
    def with_missing(times):
        labels = [*rng.random(4000).tolist(), None]
        return BatchSource([Batch((labels,), np.array([1] * 4000 + [times]))])

    assert closeness(with_missing(400), with_missing(400)).passed
    result = closeness(with_missing(400), with_missing(2000), tolerance=0.5)
    assert result.distance_at_most > 2000 / 6000 - 400 / 4400


def test_swapping_changes_no_figure(rng):
    for sizes in ((500, 500), (300, 900)):
        first, second = rng.normal(0, 1, sizes[0]), rng.normal(0.3, 1, sizes[1])
        one, other = closeness(first, second), closeness(second, first)
        assert one.pvalue == other.pvalue < 0.5
        assert one.distance_at_most == pytest.approx(other.distance_at_most)


def test_equal_sources_keep_to_delta(rng):
    """At delta 0.2, 40 of 200 are allowed; 52 is two standard deviations more."""
    draws = [rng.standard_cauchy, lambda n: rng.zipf(1.3, n), lambda n: rng.poisson(30, n)]
    sizes = [(20, 20), (30, 600), (300, 300), (8, 200)]
    results = (closeness(*map(draws[run % 3], sizes[run % 4]), delta=0.2) for run in range(200))
    assert sum(result.verdict == "fail" for result in results) <= 52


def test_one_interval_off_by_epsilon_rarely_passes(rng):
    """The tolerance keeps such a source from failing, so only the bound stands in its way."""

    def off(size):
        inside = rng.random(size) < 0.55
        return np.where(inside, rng.uniform(0.3, 0.75, size), rng.uniform(0.75, 1.3, size) % 1)

    options = {"delta": 0.2, "tolerance": 0.9}
    assert sum(closeness(rng.random(3000), off(3000), **options).passed for _ in range(60)) <= 12


@pytest.mark.parametrize(
    ("label", "amount"),
    [
        (lambda codes: 2**60 + codes, "10"),
        (lambda codes: np.datetime64("2024-01-01") + codes, "10 days"),
        (lambda codes: (60 * codes).astype("m8[s]"), "10 minutes"),
    ],
)
def test_a_shift_is_measured_without_rounding_and_in_its_own_unit(label, amount):
    first, second = np.random.default_rng(0).integers(100, size=(2, 100_000))
    result = closeness(label(first), label(second + 10))
    assert result.findings[0].text == f"the values moved up by {amount} on average"


def test_values_that_round_to_one_float_do_not_pass_as_one_value():
    first, second = (
        [Decimal("0.5") + Decimal(i).scaleb(-24) for i in range(start, start + 3000)]
        for start in (0, 3000)
    )
    assert closeness(first, second).verdict == "inconclusive"


def test_a_finding_holds_for_the_edge_that_it_prints():
    prices = np.arange(1, 21) * 10 + 0.01
    first = np.repeat(prices, 100)
    second = np.repeat(prices, [80] * 10 + [120] * 10)
    texts = [finding.text for finding in closeness(first, second).findings]
    assert any("0.01 went from" in text for text in texts), texts
