from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import evenly
from evenly.testing import assert_matches, assert_uniform
from tests.support.dependent_sources import DEPENDENT, drifting, echoing, tokens

FLIPS = [0, 1] * 500


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def written(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


@pytest.mark.parametrize("form", [list, tuple, np.array, iter, bytes])
def test_samples_as_drawn_are_checked(form):
    assert evenly.uniformity(form(FLIPS), range(2)).order == "dependent"
    assert evenly.uniformity(form(FLIPS), range(2), order=False).order == "untested"


@pytest.mark.parametrize("form", [pd.Series, pl.Series, pa.array, pd.DataFrame])
def test_columns_are_checked_only_when_asked(form):
    assert evenly.uniformity(form(FLIPS), range(2)).order == "untested"
    assert evenly.uniformity(form(FLIPS), range(2), order=True).order == "dependent"


@pytest.mark.parametrize("option", [{"allow_even": True}, {"method": "collisions"}, {"tuples": 2}])
def test_some_options_leave_order_untested(option):
    assert evenly.uniformity(FLIPS, range(2), **option).order == "untested"
    assert evenly.uniformity(FLIPS, range(2), order=True, **option).order == "dependent"


@pytest.mark.parametrize("weights", [[1, 1], [50, 51]])
def test_weights_are_checked_only_when_asked(weights):
    assert evenly.identity(FLIPS, weights).to_dict()["order"] == "untested"
    result = evenly.identity(FLIPS, weights, order=True)
    assert (result.verdict, result.order) == ("fail", "dependent")


def test_uneven_weights_are_checked(rng):
    weights = 1 / np.arange(1, 201)
    draws = rng.choice(200, 5000, p=weights / weights.sum())
    assert evenly.identity(draws, weights, order=True).order == "clean"
    assert (
        evenly.identity(draws[echoing(rng, 5000, 5000, 0.05)], weights, order=True).order
        == "dependent"
    )


@pytest.mark.parametrize("samples", [Counter(FLIPS), pl.LazyFrame({"flip": FLIPS})])
def test_counts_and_engines_have_no_order(samples):
    assert evenly.uniformity(samples, range(2)).order == "untested"
    with pytest.raises(evenly.InputError, match="order drawn"):
        evenly.uniformity(samples, range(2), order=True)


def test_a_set_is_untested():
    assert evenly.uniformity({5, 900, 33, 64, 7}, range(1000)).order == "untested"


def test_order_is_a_truth_value():
    with pytest.raises(evenly.InputError, match="order must be"):
        evenly.uniformity(FLIPS, 2, order="no")


def test_a_file_is_checked_unless_it_is_a_table(tmp_path):
    alone = written(tmp_path / "alone.csv", ["flip", *FLIPS])
    table = written(tmp_path / "table.csv", ["user,flip", *(f"u,{flip}" for flip in FLIPS)])
    assert evenly.uniformity(evenly.read(alone), range(2)).order == "dependent"
    assert evenly.uniformity(evenly.read(table, column="flip"), range(2)).order == "untested"
    assert evenly.uniformity(evenly.read(table, column="flip"), 2, order=True).order == "dependent"


@pytest.mark.parametrize(
    "arrange",
    [
        sorted,
        lambda values: sorted(values, reverse=True),
        lambda values: sorted(values, key=str),
        lambda values: list(Counter(values).elements()),
    ],
)
@pytest.mark.parametrize(("size", "count"), [(6, 50_000), (10**5, 2000)])
def test_a_sorted_sample_keeps_its_verdict(arrange, size, count, rng):
    values = rng.integers(0, size, count).tolist()
    drawn, result = (evenly.uniformity(v, range(size)) for v in (values, arrange(values)))
    assert (drawn.order, result.order) == ("clean", "untested")
    assert result.to_dict() == drawn.to_dict() | {"order": "untested"}
    assert "sorted" in str(result)
    assert evenly.uniformity(arrange(values), range(size), order=True).order == "dependent"


def test_files_may_each_be_sorted(tmp_path, rng):
    parts = [sorted(tokens(rng, 500), reverse=part == 1) for part in range(3)]
    paths = [written(tmp_path / f"{at}.txt", part) for at, part in enumerate(parts)]
    assert evenly.uniformity(evenly.read(paths), 26**8).order == "untested"
    written(paths[1], tokens(rng, 100) * 2)
    assert evenly.uniformity(evenly.read(paths), 26**8).order == "dependent"


def test_too_even_comes_first():
    assert evenly.uniformity(list(range(1000)) * 20, range(1000)).verdict == "too_even"


def test_a_tolerance_excuses_only_a_small_drift(rng):
    small, large = drifting(rng, 40_000), drifting(rng, 40_000, 0.7, 0.3)
    assert evenly.uniformity(small, 2).verdict == "fail"
    assert evenly.uniformity(small, 2, tolerance=0.05).passed
    assert evenly.uniformity(large, 2, tolerance=0.05).order == "dependent"
    assert evenly.uniformity(large, 2, tolerance=0.25).passed
    assert evenly.uniformity(echoing(rng, 40_000, 2, 0.1), 2, tolerance=0.25).order == "dependent"


def test_the_assertions_check_stored_samples():
    with pytest.raises(AssertionError, match="not independent"):
        assert_uniform(FLIPS * 10, range(2))
    assert assert_uniform(FLIPS * 10, range(2), order=False).passed
    with pytest.raises(AssertionError, match="not independent"):
        assert_matches(FLIPS * 10, [1, 1], order=True)


@pytest.mark.parametrize(
    "name", ["RANDU", "a die that sticks", "a coin that drifts", "workers end to end"]
)
def test_a_dependence_is_drawn(name, rng):
    draw, domain, count = DEPENDENT[name]
    [axes, *_] = evenly.plot(evenly.uniformity(draw(rng, count), domain)).axes
    assert axes.lines or axes.images
