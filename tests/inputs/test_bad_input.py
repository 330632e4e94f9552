"""Bad samples in memory get one InputError that names the cause and the place."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import evenly
from evenly import InputError

NAN = float("nan")

MISSING_AT_2 = [
    [1, 2, None],
    [1, 2, NAN],
    [1.0, 2.0, NAN],
    ["a", "b", NAN],
    [1, 2, pd.NA],
    [1, 2, pd.NaT],
    [1, 2, np.ma.masked],
    [1, 2, np.float32(NAN)],
    [1, 2, np.datetime64("NaT")],
    [1, 2, Decimal(NAN)],
    [1, 2, Decimal("sNaN")],
    [(1, 2), (1, 2), (1, None)],
    [(1, 2), (1, 2), (1, NAN)],
    np.array([1, 2, NAN]),
    np.array([[1, 2], [1, 2], [1, NAN]]),
    np.array([1, 2, None]),
    np.array([1, 2, "NaT"], "m8[s]"),
    np.ma.array([1, 2, 3], mask=[0, 0, 1]),
    pd.Series([1, 2, None]),
    pd.Series([1, 2, None], dtype="Int64"),
    pd.Series(["a", "b", None]),
    pd.Series(["a", "b", None], dtype="category"),
    pl.Series([1, 2, None]),
    pl.Series([1.0, 2.0, NAN]),
    pl.Series(["a", "b", None], dtype=pl.Categorical),
    pa.array([None, "a", "b", None])[1:],
    pa.array(["a", "b", None]).dictionary_encode(null_encoding="encode"),
    pa.chunked_array([[1], [2, None]]),
    pa.array([[1, 2], [1, 2], [1, None]]),
]


@pytest.mark.parametrize("samples", MISSING_AT_2)
@pytest.mark.parametrize("domain", [10, range(10)])
def test_missing_values(samples, domain):
    with pytest.raises(InputError, match="index 2 has a missing value"):
        evenly.uniformity(samples, domain)


@pytest.mark.parametrize("method", ["auto", "collisions"])
@pytest.mark.parametrize("rows", [3, 600, 10_000])
@pytest.mark.parametrize(
    ("domain", "outside"),
    [(range(1, 7), 0), (range(1, 7), 7), (range(9), -1), (range(9), 2**40), (range(1, 9, 2), 2)],
)
def test_a_value_outside_a_range(domain, outside, rows, method):
    with pytest.raises(InputError, match=f"{outside} at index {rows} is outside"):
        evenly.uniformity(np.array([1] * rows + [outside]), domain, method=method)


@pytest.mark.parametrize("form", [list, iter])
def test_places_deep_in_the_input(form):
    with pytest.raises(InputError, match="index 70000 has a missing"):
        evenly.uniformity(form(["a"] * 70_000 + [None]), 2)
    with pytest.raises(InputError, match="7 at index 70000 is outside"):
        evenly.uniformity(form([1] * 70_000 + [7, 7]), range(1, 7))
    with pytest.raises(InputError, match="'c' at index 70000 is outside"):
        evenly.uniformity(form(["a"] * 70_000 + ["c", "c"]), ["a", "b"])


@pytest.mark.parametrize(
    ("count", "cause"),
    [
        (-1, "is negative"),
        (0.5, "is not a whole number"),
        (2**63, "is too large"),
        (float("inf"), "is too large"),
        ("many", "is not a number"),
        (NAN, "has a missing value"),
    ],
)
def test_bad_counts(count, cause):
    with pytest.raises(InputError, match=f"entry 2 of the counts {cause}"):
        evenly.uniformity({"a": 1, "b": count}, 2)
    with pytest.raises(InputError, match=f"index 1 {cause}"):
        evenly.Counts([1, count])
    with pytest.raises(InputError, match=f"index 1 of column 'n' {cause}"):
        evenly.uniformity({"x": ["a", "b"], "n": [1, count]}, 2, count_column="n")


@pytest.mark.parametrize(
    "samples",
    [
        [],
        iter([]),
        np.empty(0),
        np.empty((0, 3), int),
        {},
        {"a": 0},
        evenly.Counts(),
        pd.Series([], dtype="category"),
        pl.Series([], dtype=pl.String),
        pa.chunked_array([], pa.int64()),
    ],
)
@pytest.mark.parametrize("domain", [6, range(6), "a,b"])
def test_no_samples(samples, domain):
    with pytest.raises(InputError, match="holds no samples"):
        evenly.uniformity(samples, domain)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (["a", "b", "c"], "3 distinct values, but the domain holds only 2"),
        (np.arange(1000), "1,000 distinct values, but the domain holds only 2"),
        ({"a": 2**62, "b": 2**62}, r"add up to 2\^63"),
        ("rolls.txt", r"evenly\.read"),
        (7, "samples must be"),
        (None, "samples must be"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        ([1, {}], "the dict at index 1 is not a hashable"),
        (pd.DataFrame({"a": [1], "b": [2]}), "'a' .1., 'b' .2.; name the column"),
    ],
)
def test_other_faults(samples, cause):
    with pytest.raises(InputError, match=cause):
        evenly.uniformity(samples, 2)
