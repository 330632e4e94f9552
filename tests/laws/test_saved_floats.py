"""Correct floats, as programs print them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evenly
from evenly import identity
from evenly.questions.laws.precision import Precision
from evenly.questions.laws.rounding import Grid, Rounding, possible_roundings
from tests.support.saved_floats import FORMS, saved


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("law", "form"),
    [
        (stats.norm(), ".4f"),
        (stats.uniform(), ".4f"),
        (stats.gamma(0.3), ".6f"),
        (stats.beta(0.3, 0.3), ".8f"),
        (stats.beta(0.2, 0.2), ".6g"),
        (stats.beta(0.2, 3), ".4f"),
        (stats.beta(0.2, 3, 10, 5), ".14g"),
        (stats.norm(100, 15), ".6g"),
        (stats.cauchy(), ".10g"),
        (stats.uniform(0, 2**30), ".0f"),
        (stats.norm(1000, 5), ".6f"),
        (stats.norm(50_000, 10_000), ".0f"),
        (stats.pareto(2, scale=1 / 3), ".5f"),
    ],
)
def test_slightly_rounded_values_pass_and_are_told_so(law, form, rng):
    result = identity(saved(law.rvs(40_000, random_state=rng), form), law, delta=0.001)
    assert (result.passed, "they are rounded to" in str(result)) == (True, True)


@pytest.fixture(scope="module")
def poles():
    return evenly.Weights(stats.beta(0.1, 0.1))


@pytest.mark.parametrize(("kind", "form"), [(k, form) for k in FORMS for form in FORMS[k]])
def test_a_law_with_poles_passes_however_it_was_saved(kind, form, poles, rng):
    values = rng.beta(0.1, 0.1, 20_000)
    assert identity(saved(values.astype(kind), form), poles, delta=1e-4).passed
    clipped = values.clip(0.001, 0.999).astype(kind)
    assert identity(saved(clipped[:2000], form), poles, delta=1e-4).verdict == "fail"


def test_twelve_decimals_in_a_file(rng, tmp_path):
    path, values = tmp_path / "shares.txt", rng.beta(0.3, 0.3, 150_000)
    np.savetxt(path, values, "%.12f")
    result = identity(evenly.read(path), stats.beta(0.3, 0.3))
    assert (result.passed, "rounded to 12 decimals" in str(result)) == (True, True)
    flushed = np.where(values < 1e-9, 0, values).round(12)
    assert identity(flushed, stats.beta(0.3, 0.3)).verdict == "fail"


def test_digits_are_counted_down_to_the_least_doubles(rng):
    assert identity(saved(rng.gamma(0.005, size=50_000), ".6g"), stats.gamma(0.005)).passed


@pytest.mark.parametrize("form", [".3f", ".4f", ".6f", ".4g"])
def test_printed_float16_cells_have_the_chances_of_their_floats(form, poles):
    floats = np.arange(np.float16(1).view(np.uint16) + 1, dtype=np.uint16).view(np.float16)
    middles = (floats[:-1].astype(float) + floats[1:]) / 2
    chances = np.diff(stats.beta(0.1, 0.1).cdf(middles), prepend=0, append=1)
    values = saved(floats, form)
    grid = Grid(poles.law, Precision().with_values(values))
    cells = Rounding(poles.law, "float16", "float16", grid).partition(10**6)
    assert cells.chances == pytest.approx(np.bincount(cells.cuts.searchsorted(values), chances))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_power_of_ten_has_one_digit(kind):
    for decimals in range(-20, 38):
        found = Precision().with_values(np.array([f"1e{-decimals}"]).astype(kind).astype(float))
        assert (found.decimals, found.digits) == (decimals, 1)


@pytest.mark.parametrize("form", ["shortest", ".2f", ".5f", ".9f", ".3g", ".7g", ".14g"])
def test_printed_floats_are_known_for_their_type(form, rng):
    halves = np.arange(0x7BFF, dtype=np.uint16).view(np.float16)
    assert Precision().with_values(saved(halves, form)).printed_bits == 16
    singles = np.r_[2.0 ** np.arange(-90, 80), rng.lognormal(0, 15, 20_000)].astype(np.float32)
    assert Precision().with_values(saved(singles, form)).printed_bits == 32


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(list(FORMS)), st.integers(1, 25), st.sampled_from("fg"), st.integers(0, 80))
def test_precision_does_not_depend_on_order_or_batches(kind, length, letter, split):
    values = np.random.default_rng(length).gamma(0.2, size=80).astype(kind)
    values = saved(values, f".{length}{letter}")
    whole = Precision().with_values(values)
    assert whole == Precision().with_values(values[::-1])
    assert whole == Precision().with_values(values[:split]) | Precision().with_values(
        values[split:]
    )
    assert whole.printed_bits <= 8 * np.dtype(kind).itemsize
    assert (whole.decimals if letter == "f" else whole.digits) <= length


@pytest.mark.parametrize("form", [".4f", ".4g"])
def test_rounded_cells_have_the_chances_of_their_values(form):
    law, values = stats.beta(0.5, 2), np.unique(saved(np.geomspace(1e-5, 1, 200_000), form))
    if form == ".4g":
        values = values[values >= 1e-4]
    precision = Precision(64).with_values(values)
    cells = possible_roundings(evenly.Weights(law).law, precision, 10**6)[-1].partition(10**6)
    inside = (cells.cuts > values[0]) & (cells.cuts < 1)
    above = values.searchsorted(cells.cuts[inside], "right")
    reached = law.cdf((values[above - 1] + values[above]) / 2)
    assert cells.chances.cumsum()[:-1][inside] == pytest.approx(reached, abs=1e-12)


@pytest.mark.parametrize("law", [stats.cauchy(), stats.norm(150, 0.3)])
def test_rounded_values_may_be_kept_as_float32(law, rng):
    values = law.rvs(200_000, random_state=rng).round(4).astype(np.float32)
    assert identity(values, law, delta=0.001).passed


def test_float16_is_known_where_its_type_is_lost(rng):
    values = rng.normal(size=6000).astype(np.float16)
    table = {"value": values, "group": np.arange(6000) % 2}
    assert identity(values.tolist(), stats.norm()).passed
    assert identity(table, stats.norm(), column="value", by="group").passed
    assert identity(values.astype(np.float32), stats.norm()).verdict == "fail"


def test_a_coarse_grid_is_not_taken_for_float16(rng):
    result = identity(rng.integers(1, 1024, 3000) / 1024, stats.uniform())
    assert (result.verdict, "float16" in str(result)) == ("fail", False)


@pytest.mark.parametrize(("law", "decimals"), [(stats.gamma(0.1), 4), (stats.lognorm(3), 1)])
@pytest.mark.parametrize("size", [5, 30, 100])
def test_a_small_sample_need_not_show_all_its_digits(law, decimals, size, rng):
    samples = law.rvs((50, size), random_state=rng).round(decimals)
    assert sum(identity(each, law).verdict == "fail" for each in samples) <= 3


def test_a_wide_support_excuses_no_coarse_rounding(rng):
    assert identity(rng.random(5000).round(4), stats.beta(1, 1e6)).verdict == "fail"
    assert identity(rng.normal(size=5000).round(), stats.truncnorm(-1e4, 1e4)).verdict == "fail"


def test_a_pass_names_a_rounding_that_moves_much_of_the_law(rng):
    result = identity(rng.lognormal(0, 4, 5000).round(), stats.lognorm(4))
    assert "matches lognorm(4) rounded to whole numbers" in result.headline()


def test_a_decimal_comma_is_named():
    with pytest.raises(evenly.InputError, match="index 1 has a comma"):
        identity(["0", "0,5"], stats.norm())


def test_rounding_hides_no_fault(rng):
    values = rng.normal(size=5000).round(4)
    assert "too high" in identity((values + 0.2).round(4), stats.norm()).findings[0].text
    assert identity(np.r_[values, [0.1234] * 12], stats.norm()).verdict == "fail"


def test_a_live_test_takes_rounded_values_and_names_its_law(rng):
    result = evenly.watch(lambda: round(rng.random(), 4), weights=stats.uniform())
    assert result.passed
    assert "of uniform()" in result.headline()
    assert "collisions" not in str(result)


@pytest.mark.parametrize("rows", [3000, 40_000])
@pytest.mark.parametrize(("form", "scale"), [("%g", 1e6), ("%.18e", 1e16), ("%.5E", 1e9)])
def test_amounts_are_read_with_any_exponent(form, scale, rows, rng, tmp_path):
    path, law = tmp_path / "amounts.csv", stats.loguniform(scale, 100 * scale)
    np.savetxt(path, law.rvs(rows, random_state=rng), form, header="amount", comments="")
    assert identity(evenly.read(path), law, delta=0.001).passed
    assert identity(evenly.read(path), evenly.Benford, delta=0.001).verdict != "fail"
    assert evenly.uniformity(evenly.read(path), evenly.Interval(0, 1e19)).verdict == "fail"
    with pytest.raises(evenly.InputError, match="has been rounded"):
        evenly.uniformity(evenly.read(path), range(2**63))


def test_whole_tables_may_hold_rounded_amounts(rng, tmp_path):
    paths = tmp_path / "january.csv", tmp_path / "july.csv"
    for path in paths:
        table = rng.lognormal([0, 15], 1, (6000, 2))
        np.savetxt(path, table, "%g", ",", header="rate,amount", comments="")
    result = evenly.closeness(*map(evenly.read, paths))
    assert (result.passed, set(result.parts)) == (True, {"rate", "amount"})


def test_two_files_of_amounts_may_hold_large_rounded_ones(tmp_path):
    rng = np.random.default_rng(0)
    for name in "ab":
        np.savetxt(tmp_path / name, rng.lognormal(11, 2, 6000), "%.6g")
    first, second = (evenly.read(tmp_path / name, format="lines") for name in "ab")
    assert "e+06" in (tmp_path / "a").read_text()
    assert evenly.closeness(first, second).passed
