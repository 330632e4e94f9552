import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import evenly
from evenly import Counts, InputError, Monitor, closeness, identity, uniformity
from evenly.testing import assert_same, assert_uniform

ROLLS = np.random.default_rng(0).integers(1, 7, 6000)
FRAME = pd.DataFrame({"face": ROLLS, "n": 1})
DIE = range(1, 7)
COUNTED = {
    "pandas": lambda values: pd.Series(values).value_counts(),
    "sorted": lambda values: pd.Series(values, name="x").value_counts().sort_index(),
    "text": lambda values: pd.Series(values).astype(str).value_counts(sort=False),
    "categories": lambda values: pd.Series(values, dtype="category").value_counts(),
    "one column": lambda values: pd.DataFrame({"x": values}).value_counts(),
    "reset": lambda values: pd.Series(values).value_counts().reset_index(),
    "polars": lambda values: pl.Series("x", values).value_counts(),
    "struct": lambda values: pl.DataFrame({"x": values}).select(pl.col("x").value_counts())["x"],
    "arrow": lambda values: pa.array(values).value_counts(),
}


@pytest.mark.parametrize("counted", COUNTED.values(), ids=COUNTED)
def test_value_counts_are_counts(counted):
    counts = counted(ROLLS)
    assert Counts(counts) == evenly.count(counts) == evenly.count(ROLLS)
    assert uniformity(counts, 6).pvalue == uniformity(ROLLS, 6).pvalue
    assert Monitor(DIE).update(counts).samples == 6000
    assert identity(counts, counts).passed
    assert identity(ROLLS, counts).passed
    low = np.random.default_rng(1).integers(0, 2000, 6000)
    assert closeness(counted(low), counted(low + 2000)).verdict == "fail"


@pytest.mark.parametrize(
    "series",
    [
        FRAME.groupby("face").n.sum(),
        FRAME.groupby("face").size(),
        FRAME.groupby("face").n.sum().astype(float),
        pd.Series(ROLLS).value_counts().sort_index(),
    ],
)
def test_sums_by_group_are_refused_unless_the_domain_settles_them(series):
    for domain in (None, 6, range(2000)):
        with pytest.raises(InputError, match=r"Counts\(series\).*series.to_numpy\(\)"):
            closeness(series, series, domain)
    assert uniformity(series, DIE).samples == uniformity(Counts(series), 6).samples == 6000
    assert uniformity(series.to_numpy(), 6).samples == 6
    assert Monitor(DIE).update(series).samples == 6000
    weights = dict(zip(DIE, DIE, strict=True))
    assert identity(series, weights).samples == 6000
    assert Monitor(weights=weights).update(series).samples == 6000


def test_assertions_read_counts():
    counts = FRAME.face.value_counts()
    assert_uniform(counts, DIE)
    with pytest.raises(AssertionError):
        assert_same(counts, (FRAME.face + 6).value_counts())
    with pytest.raises(AssertionError):
        assert_same(FRAME.groupby("face").size(), ROLLS // 2 + 1, DIE)


def test_a_frame_of_one_column_is_read_as_its_series():
    assert evenly.count(FRAME.face.value_counts().to_frame()) == evenly.count(ROLLS)
    with pytest.raises(InputError, match="counts or samples"):
        evenly.count(FRAME.groupby("face").sum())


def test_a_value_for_each_user_is_settled_by_the_domain():
    by_user = pd.Series(ROLLS, [f"user {number}" for number in range(6000)])
    assert uniformity(by_user, DIE).samples == uniformity(by_user, 6).samples == 6000
    assert uniformity(by_user[:5], DIE).samples == 5
    with pytest.raises(InputError, match="counts or samples"):
        closeness(by_user, by_user)


def test_row_numbers_are_no_labels():
    column = FRAME.face
    for series in (column[column > 1], column.sample(frac=1), column.sort_values(ascending=False)):
        assert evenly.count(series) == evenly.count(series.to_numpy())
    assert evenly.count(column.rename("count")) == evenly.count(ROLLS)


@pytest.mark.parametrize(
    "shares",
    [
        pd.Series(ROLLS).value_counts(normalize=True),
        FRAME.groupby("face").size() / 6000,
        pl.Series("x", ROLLS).value_counts(normalize=True),
    ],
)
def test_shares_are_weights_and_no_sample(shares):
    with pytest.raises(InputError, match="leave out normalize=True"):
        closeness(shares, ROLLS)
    assert identity(ROLLS, shares).passed


def test_an_array_of_another_library_holds_counts():
    class Foreign:
        def __array__(self, dtype=None, copy=None):
            return np.array([3, 0, 2])

        def __iter__(self):
            return iter([self] * 3)

    assert Counts(Foreign()) == {0: 3, 2: 2}


def test_the_pair_that_numpy_counts_is_not_two_samples():
    pair = np.unique(ROLLS, return_counts=True)
    with pytest.raises(InputError, match=r"dict\(zip\(values, counts\)\)"):
        closeness(pair, pair)
    assert evenly.count(dict(zip(*pair, strict=True))) == evenly.count(ROLLS)
    assert evenly.count(np.stack(pair)).samples == 2


def test_counts_on_dask_are_not_samples():
    frames = pytest.importorskip("dask.dataframe")
    counts = frames.from_pandas(FRAME, npartitions=2).face.value_counts()
    with pytest.raises(InputError, match="counts or samples"):
        uniformity(counts, 6)
    assert uniformity(counts.reset_index(drop=True), 6).samples == 6


@pytest.mark.parametrize("values", [6, 400, 3000, 10**9])
def test_sizes_of_groups_with_no_name_are_not_samples(values):
    keys = np.random.default_rng(0).integers(0, values, 6000)
    for labels in (keys, 10 * keys if values == 6 else keys + 5):
        sizes = FRAME.groupby(labels).size()
        with pytest.raises(InputError, match="counts or samples"):
            closeness(sizes, sizes)
    assert uniformity(FRAME.groupby(ROLLS).size(), DIE).samples == 6000


def test_renamed_value_counts_are_not_samples():
    counts = pd.Series(np.random.default_rng(0).integers(0, 3000, 6000)).value_counts().rename("n")
    with pytest.raises(InputError, match="counts or samples"):
        closeness(counts, counts)


@pytest.mark.parametrize("values", [6, 50, 1000, 10**9])
def test_a_filtered_series_with_no_name_is_samples(values):
    rng = np.random.default_rng(0)
    column = pd.Series(rng.integers(1, values + 1, 6000))
    for series in (column[rng.random(6000) < 0.5], column[column > 0], column.sample(frac=1)):
        assert evenly.count(series) == evenly.count(series.to_numpy())
