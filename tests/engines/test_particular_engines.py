"""What is particular to one engine."""

import pickle
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenly
from evenly import InputError
from evenly.engines.engine import BLOCK_ROWS
from evenly.engines.on_dask import Dask


@pytest.mark.xdist_group("dask")
def test_dask_series_arrays_and_bags(dask_client):
    import dask.array as da
    import dask.bag as db
    import dask.dataframe as dd

    values = np.random.default_rng(0).integers(2**64 - 50, 2**64, 999, np.uint64)
    series = dd.from_pandas(pd.Series(values), npartitions=3)
    expected = evenly.count(values)
    for samples in (series, da.from_array(values, 400), db.from_sequence(values.tolist(), 400)):
        assert evenly.count(samples) == expected
    rows = values.reshape(-1, 3)
    assert evenly.count(da.from_array(rows, (200, 2))) == evenly.count(rows)
    with pytest.raises(InputError, match="need a frame"):
        evenly.count(series, column="x")


@pytest.mark.xdist_group("dask")
def test_only_summaries_reach_the_driver(dask_client, monkeypatch):
    import dask.array as da

    returned, gather = [], Dask.gather

    def recording(*arguments):
        returned.append(list(gather(*arguments)))
        return returned[-1]

    monkeypatch.setattr(Dask, "gather", recording)
    for samples in (2_000, 200_000):
        values = np.random.default_rng(0).integers(0, 2**64, samples, np.uint64)
        found = evenly.uniformity(da.from_array(values, samples // 4), range(2**64))
        assert found.samples == samples
    few, many = (len(pickle.dumps(partitions)) for partitions in returned)
    assert len(returned[1]) == 4, "the keys were gathered into fewer partitions"
    assert many < 1.05 * few


@pytest.mark.xdist_group("spark")
@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_spark_decimals_stay_exact(spark):
    frame = spark.sql(
        f"SELECT CAST(x AS DECIMAL(38, 0)) FROM VALUES ({2**100}), ({2**100 + 1}), ({2**100}) t(x)"
    )
    assert dict(evenly.count(frame)) == {2**100: 2, 2**100 + 1: 1}


@pytest.mark.parametrize("kind", ["HUGEINT", "UHUGEINT", "BIGNUM"])
def test_duckdb_wide_integers_stay_exact(kind):
    top = 2**127 - 1 if kind == "HUGEINT" else 2**128 - 1
    rows = f"VALUES ('{top}'), ('{top - 1}'), ('{top}')"
    relation = duckdb.connect().sql(f"SELECT x::{kind} FROM ({rows}) t(x)")
    assert dict(evenly.count(relation)) == {top: 2, top - 1: 1}


def test_duckdb_collations_and_sums_change_nothing():
    rows = "VALUES ('a', 2::HUGEINT), ('A', 3), ('a', 1)"
    relation = duckdb.connect().sql(f"SELECT x COLLATE NOCASE AS x, n FROM ({rows}) t(x, n)")
    assert dict(evenly.count(relation, count_column="n")) == {"a": 3, "A": 3}


def test_an_error_in_the_users_query_is_raised_as_it_is():
    with pytest.raises(duckdb.ConversionException, match="Could not convert string 'x'"):
        evenly.count(duckdb.connect().sql("SELECT x::INT FROM (VALUES ('1'), ('x')) t(x)"))


def test_two_engines_compare():
    relation = duckdb.connect().sql("SELECT range % 7 FROM range(700)")
    found = evenly.closeness(pl.LazyFrame({"x": [1, 2, 3] * 99}), relation)
    assert found.to_dict() == evenly.closeness([1, 2, 3] * 99, [*range(7)] * 100).to_dict()


def test_two_spellings_are_refused():
    with pytest.raises(InputError, match="has the text '07' where the second has 7"):
        evenly.closeness(pl.LazyFrame({"x": ["07", "a"] * 9}), pl.LazyFrame({"x": [7] * 9}))
    with pytest.raises(InputError, match="has the text '07' where the second has 7"):
        evenly.closeness(pl.LazyFrame({"x": ["07", "7"] * 9}), pl.LazyFrame({"x": [7] * 9}))


@pytest.mark.parametrize("as_frame", [lambda frame: frame.lazy(), duckdb.connect().from_arrow])
def test_more_values_than_a_block_holds(as_frame):
    values = np.random.default_rng(0).integers(0, 2 * BLOCK_ROWS, 3 * BLOCK_ROWS)
    found = evenly.uniformity(as_frame(pl.DataFrame({"x": values})), 2 * BLOCK_ROWS)
    expected = evenly.uniformity(values, 2 * BLOCK_ROWS, order=False)
    assert found.survey.profile.distinct > BLOCK_ROWS
    assert (found.to_dict(), found.survey.emptiest) == (
        expected.to_dict(),
        expected.survey.emptiest,
    )


def test_what_is_not_a_frame_is_refused():
    with pytest.raises(InputError, match="pass a relation"):
        evenly.count(duckdb.connect())


def test_a_missing_package_gives_the_install_command(monkeypatch):
    for name in ("engine", "on_polars"):
        monkeypatch.delitem(sys.modules, f"evenly.engines.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "narwhals.stable.v2", None)
    with pytest.raises(ImportError, match=r"needs narwhals: pip install 'evenly\[polars\]'"):
        evenly.count(pl.LazyFrame({"x": [1]}))
