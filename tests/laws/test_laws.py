import math
from collections import Counter
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evenly
from evenly import InputError, Interval, Monitor, Weights, identity, uniformity
from evenly.cli.main import main
from evenly.cli.options import parse_weights
from evenly.testing import assert_matches, assert_uniform
from tests.support.law_sources import CORRECT, FAULTY_NORMALS, off_by

NORMAL, UNIT = Weights(stats.norm()), Interval(0, 1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", CORRECT)
def test_numpys_samplers_pass(name, rng):
    law, draw = CORRECT[name]
    weights = Weights(law)
    assert identity(draw(rng, 2000), weights, delta=1e-4, power=0.99).passed
    assert identity(draw(rng, 100_000), weights, delta=1e-4).passed


@pytest.mark.parametrize(
    "name", ["normal, float64", "beta with poles, float32", "gamma with a pole, float64"]
)
def test_a_sampler_is_asserted_within_a_million_draws(name, rng):
    law, draw = CORRECT[name]
    result = assert_matches(evenly.batched(partial(draw, rng)), law)
    assert (result.scope, result.samples < 10**6) == ("views", True)


def test_false_alarms_and_false_passes_stay_within_delta(rng):
    alarms = sum(
        identity(rng.normal(size=300), NORMAL, delta=0.1).pvalue <= 0.1 for _ in range(300)
    )
    far = (off_by(rng, 400, 0.1, 0.2, 0.7) for _ in range(300))
    passes = sum(identity(x, UNIT, delta=0.1).distance_at_most < 0.1 for x in far)
    assert max(alarms, passes) <= 30 + 3 * math.sqrt(27)


@pytest.mark.parametrize("name", FAULTY_NORMALS)
def test_faulty_normal_samplers_fail(name, rng):
    size, draw = FAULTY_NORMALS[name]
    assert sum(identity(draw(rng, size), NORMAL).verdict == "fail" for _ in range(20)) >= 17


@pytest.mark.parametrize("mean", [10**8, 10**11, 10**15])
def test_a_wide_poisson_sampler_with_too_much_variance(mean, rng):
    noise, weights = rng.normal(0, mean**0.5, 10_000), Weights(stats.poisson(mean))
    assert identity(mean + np.rint(noise).astype(int), weights).verdict != "fail"
    result = identity(mean + np.rint(noise * 1.4**0.5).astype(int), weights)
    assert "too wide" in result.findings[0].text


def test_a_wide_poisson_laws_tails_match_sums_of_its_chances():
    mean, cells = 4 * 10**9, Weights(stats.poisson(4e9)).law.finest
    values = np.arange(mean - 600_000, mean + 600_000)
    logs = np.log1p((mean - values) / values).cumsum()
    chances = np.exp(logs - logs.max())
    summed = np.bincount(cells.cuts.searchsorted(values), chances / chances.sum())
    assert cells.chances == pytest.approx(summed, rel=1e-4, abs=0)


def test_integers_never_pass_through_floats(rng):
    law = stats.randint(2**62, 2**62 + 2**21)
    values = rng.integers(2**62, 2**62 + 2**21, 50_000)
    assert identity(values, law).passed
    assert identity(values & ~1023, law).verdict == "fail"


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.floats(0.02, 5), st.floats(0.02, 5), st.sampled_from(["float16", "float32", "float64"]))
def test_cells_are_light_and_have_the_laws_chances(a, b, kind):
    law = stats.beta(a, b)
    cells = Weights(law).law.by_type[kind]
    assert cells.chances.cumsum()[:-1] == pytest.approx(law.cdf(cells.cuts), abs=1e-12)
    assert cells.blur < 0.004


def test_the_law_is_rounded_to_the_samples_type(rng):
    law, values = stats.beta(0.1, 0.1), rng.beta(0.1, 0.1, 20_000)
    singles = values.astype(np.float32)
    assert 0.08 < (singles == 1).mean() < 0.1
    for form in (values.astype(np.float16), singles, singles.tolist(), list(map(str, singles))):
        assert identity(form, law).passed
    assert identity(np.minimum(singles, np.float32(0.99999994)), law).verdict == "fail"
    assert identity(np.full(3000, 1e9), stats.norm(1e9, 1)).verdict == "fail"


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("decimals", [0, 2, 3])
def test_rounded_values_are_told_so(decimals, kind, rng):
    result = identity(rng.normal(size=5000).round(decimals).astype(kind), NORMAL)
    assert result.findings[0].check == "rounding"
    assert f"rounded to {decimals or 'whole'}" in result.findings[0].text


def test_slight_rounding_is_only_noted(rng):
    result = identity(rng.normal(size=100_000).round(6), NORMAL)
    assert (result.passed, "rounded to 6 decimals" in str(result)) == (True, True)


def test_ties_fail(rng):
    values = rng.normal(size=5000)
    assert identity(np.r_[values, values[:10]], NORMAL).findings[0].check == "ties"


def test_an_intervals_ends_are_included_and_its_order_is_checked(rng):
    assert uniformity(np.r_[0, rng.random(2000), 1], "real:0..1").order == "clean"
    assert uniformity(np.repeat(rng.random(2000), 2), UNIT).order == "dependent"
    assert uniformity(np.float32([0.1, 0.3, 0.2]), Interval(0.1, 0.3)).samples == 3


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.nan, "index 1 has a missing value"),
        (np.inf, "inf at index 1 is infinite"),
        (-1e-300, "index 1 is outside the support"),
        ("x", "'x' at index 1 is not a number"),
    ],
)
def test_bad_values(value, message):
    with pytest.raises(InputError, match=message):
        identity([0.5, value], stats.expon())


@pytest.mark.parametrize("ends", [(1, 1), (2, 1), (0, math.inf), (0, math.nan), ("0", 1)])
def test_bad_intervals(ends):
    with pytest.raises(InputError, match="interval"):
        Interval(*ends)


def test_every_route_gives_one_result(rng, tmp_path):
    values = np.r_[rng.normal(size=140_000), [0.25] * 9]
    np.save(tmp_path / "x.npy", values)
    (tmp_path / "x.txt").write_text("\n".join(map(repr, values.tolist())))
    pl.DataFrame({"x": values}).write_csv(tmp_path / "x.csv")
    routes = [
        evenly.read(tmp_path / "x.npy", memory="1MB"),
        evenly.read(tmp_path / "x.txt"),
        evenly.read(tmp_path / "x.csv"),
        evenly.count(values),
        pl.LazyFrame({"x": values}),
    ]
    expected = identity(values, NORMAL).to_dict()
    assert all(identity(route, NORMAL).to_dict() == expected for route in routes)


def test_the_fields_do_not_depend_on_the_weights(rng):
    rolls, floats = rng.integers(0, 3, 100), rng.random(100)
    keys = identity(rolls, [1, 2, 3]).to_dict().keys()
    for samples, weights in [(floats, UNIT), (rolls, np.ones((100, 3))), (floats, evenly.Benford)]:
        assert identity(samples, weights).to_dict().keys() == keys
    assert uniformity(floats, UNIT).to_dict().keys() == uniformity(rolls, 3).to_dict().keys()


def test_scipys_newer_objects(rng):
    values = rng.normal(2, 3, 3000)
    assert identity(values, stats.Normal(mu=2, sigma=3)).passed
    assert identity(values, stats.Normal()).verdict == "fail"


def test_a_remembered_law_is_never_taken_for_another(rng):
    values = rng.random(3000)
    flat, tilted = (
        stats.rv_histogram((heights, [0, 0.5, 1]), name="uniform")() for heights in ([1, 1], [1, 2])
    )
    laws = [stats.uniform(), stats.uniform(0, 2), stats.uniform(scale=2), flat, tilted]
    assert [identity(values, law).passed for law in 2 * laws] == 2 * [
        True,
        False,
        False,
        True,
        False,
    ]


def test_a_plan_is_enough(rng):
    size = evenly.plan(weights=stats.norm(), epsilon=0.05).samples
    assert evenly.plan(UNIT, samples=size).epsilon == pytest.approx(0.05, rel=1e-3)
    assert sum(identity(rng.normal(size=size), NORMAL, epsilon=0.05).passed for _ in range(30)) > 27


def test_live_tests(rng):
    assert assert_uniform(rng.random, UNIT, epsilon=0.1).scope == "views"
    assert evenly.watch(lambda: np.float32(rng.beta(0.1, 0.1)), weights=stats.beta(0.1, 0.1)).passed
    assert "too high" in str(evenly.watch(lambda: rng.normal(0.5), stats.norm()))
    assert "rounded to 1 decimal" in str(evenly.watch(lambda: round(rng.normal(), 1), NORMAL))


def test_a_monitor_notices_a_late_change(rng):
    monitor = Monitor(weights=NORMAL)
    assert monitor.update(rng.normal(size=300_000)).passed
    result = monitor.update(np.abs(rng.normal(size=300)))
    assert "a change began" in result.findings[0].text


@pytest.mark.parametrize("law", [stats.norm(5), UNIT, stats.poisson(1e11), evenly.Benford])
def test_a_saved_monitor_goes_on_alike(law, rng, tmp_path):
    draw = partial(law.rvs, random_state=rng) if hasattr(law, "rvs") else rng.random
    monitor = Monitor(weights=law, epsilon=0.005)
    monitor.update(draw(size=700))
    monitor.save(tmp_path / "monitor")
    loaded, more = Monitor.load(tmp_path / "monitor", weights=law), draw(size=3000)
    assert loaded.update(more).to_dict() == monitor.update(more).to_dict()
    with pytest.raises(InputError, match="not what was given"):
        Monitor.load(tmp_path / "monitor", weights=stats.norm(10))


def test_a_law_is_looked_up_by_name():
    assert repr(parse_weights("norm(-1.5, scale=2)")) == "Weights(norm(-1.5, scale=2))"
    assert parse_weights("poisson(10^15)").law.name == f"poisson({10**15})"
    assert parse_weights("binom(12,1/3)").probabilities[0] == pytest.approx((2 / 3) ** 12)
    for text in ("exit(0)", "kstest(1)", "norm(x)", "norm(1,2,3)", "beta()", "norm(loc=1,2)"):
        with pytest.raises(InputError):
            parse_weights(text)


def test_the_command(rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("u.txt", rng.random(3000))
    np.savetxt("tokens.txt", rng.integers(0, 4, 3000), "%d")
    np.save("rows.npy", np.ones((3000, 4)))
    for arguments, code in {
        "test u.txt --domain real:0..1": 0,
        "watch u.txt --weights uniform(0,1)": 0,
        "test u.txt --weights norm(0,1)": 1,
        "test u.txt --weights benford": 1,
        "test tokens.txt --weights @rows.npy --seed 1": 0,
        "watch tokens.txt --weights @rows.npy": 2,
        "plan --weights norm(0,1)": 0,
    }.items():
        assert CliRunner().invoke(main, arguments.split()).exit_code == code, arguments


def drawn_from(rows, rng):
    return (rows.cumsum(axis=1) < rng.random((len(rows), 1))).sum(axis=1)


def test_a_sampler_that_takes_the_likeliest_token_fails(rng):
    rows = rng.dirichlet(np.ones(50), 2000)
    assert identity(drawn_from(rows, rng), rows).passed
    result = identity(rows[:1000].argmax(axis=1), rows[:1000])
    assert result.findings[0].text == "the likeliest values are drawn too often"


def test_each_draws_weights_keep_delta_over_all_small_samples():
    rows = np.array([[0.9, 0.1], [0.5, 0.5], [0.02, 0.98], [0.7, 0.3], [0.2, 0.8], [0.05, 0.95]])
    rejected = sum(
        rows[range(6), draws].prod()
        for draws in np.ndindex(*[2] * 6)
        if identity(draws, rows, delta=0.1).verdict == "fail"
    )
    assert 0 < rejected <= 0.1


def test_each_draws_weights_are_seeded(rng):
    rows = rng.dirichlet(np.ones(3), 500)
    test = partial(identity, drawn_from(rows, rng))
    assert test(rows).statistic == test(rows.tolist()).statistic
    assert test(rows, rng=1).statistic == test(rows, rng=1).statistic != test(rows).statistic


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, -1], "index 1 is negative"),
        ([0, 0], "index 1 is all 0"),
        ([1, np.nan], "index 1 is not a number"),
        ([1, np.inf], "index 1 is infinite"),
        ([1], "differ in length"),
    ],
)
def test_bad_rows_of_weights(row, message):
    with pytest.raises(InputError, match=message):
        identity([0, 0], [[1, 1], row])


def test_draws_must_fit_their_rows():
    assert identity([0, 1], [[1, 1], [1, 0]]).findings[0].check == "weight 0"
    for draws, message in [([0], "1 draw and 2 rows"), ([0, 2], "outside"), ({0: 2}, "counts")]:
        with pytest.raises(InputError, match=message):
            identity(draws, np.ones((2, 2)))


@pytest.mark.parametrize(
    ("values", "digits"),
    [
        (np.array([0.3, -0.07, 1e23, 999.9999999999999, 1e-300]), [3, 7, 1, 9, 1]),
        (np.float32([0.7, 0.9, 1e-5]), [7, 9, 1]),
        (np.array([-(2**63), 10**18 - 1, 10**18]), [9, 9, 1]),
        ([10**40 - 1, Decimal("0.0042"), "-0.50", "7e-3"], [9, 4, 5, 7]),
        (pl.Series(["0.02", "-31", "19999999999999999999"]), [2, 3, 1]),
    ],
)
def test_first_digits(values, digits):
    moved = identity(values, evenly.Benford).moved
    assert {move.label: move.count for move in moved if move.count} == Counter(digits)


def test_benfords_law(rng):
    assert identity(10 ** rng.uniform(-3, 5, 3000), evenly.Benford).passed
    assert identity(rng.integers(1, 1000, 3000), evenly.Benford).verdict == "fail"
    for value in (0, np.inf, "0.00", "abc"):
        with pytest.raises(InputError, match="at index 1 has no first digit"):
            identity([1, value], evenly.Benford)


def test_an_interval_is_refused_where_whole_values_are_counted():
    with pytest.raises(InputError, match="with no domain"):
        evenly.closeness([0.1], [0.2], UNIT)
    with pytest.raises(InputError, match="do not go with an interval"):
        uniformity([0.1, 0.2], UNIT, tuples=2)
