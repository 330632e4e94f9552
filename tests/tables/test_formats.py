"""One table gives one result, however it is stored."""

from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenly
from evenly import InputError


def stored(frame, path):
    if path.suffix == ".pandas":
        return frame
    if path.suffix == ".polars":
        return pl.from_pandas(frame)
    frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_parquet(path)
    return evenly.read(path)


def outcome(result):
    return result.verdict, result.pvalue, result.samples, result.scope, result.findings


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "csv"])
@pytest.mark.parametrize("marker", ["N/A", "NA", "#DIV/0!"])
@pytest.mark.parametrize("labels", [["free", "paid"], ["1.5", "7"]])
@pytest.mark.parametrize("missing", [None, "drop"])
def test_markers_are_missing_in_whole_tables(tmp_path, form, marker, labels, missing):
    def table(gap, counts):
        return pd.DataFrame({"plan": np.repeat([gap, *labels], counts), "x": np.arange(2000) % 2})

    sides = [1100, 800, 100], [1100, 100, 800]
    marked = [stored(table(marker, n), tmp_path / f"{n[1]}.{form}") for n in sides]
    result = evenly.closeness(*marked, missing=missing)
    expected = evenly.closeness(*(table(None, n) for n in sides), missing=missing)
    assert result.verdict == "fail"
    assert outcome(result.parts["plan"]) == outcome(expected.parts["plan"])


def test_namibia_is_not_dropped():
    table = pd.DataFrame({"country": ["NA", "FR"] * 500, "x": [0, 1] * 500})
    assert evenly.closeness(table, table[::-1], missing="drop").parts["country"].samples == 2000


@pytest.mark.parametrize("gaps", [2000, 400_000])
def test_leading_markers_are_never_labels_in_independence(tmp_path, gaps):
    path = tmp_path / "late.csv"
    path.write_text("day,score\n" + "0,NA\n" * gaps + "1,3\n1,4\n2,3\n2,4\n" * gaps)
    with pytest.raises(InputError, match="starts with missing values"):
        evenly.independence(evenly.read(path), column=["day", "score"], missing="drop")


def days(rng, n):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30, n), "D")


COLUMNS = {
    "prices": lambda rng, n: rng.integers(0, 40, n) / 20,
    "floats": lambda rng, n: rng.normal(size=n),
    "narrow": lambda rng, n: (rng.integers(0, 40, n) / 10).astype("f4"),
    "flags": lambda rng, n: rng.random(n) < 0.3,
    "dates": lambda rng, n: days(rng, n).date,
    "moments": lambda rng, n: days(rng, n) + pd.to_timedelta(rng.integers(0, 3, n), "h"),
    "zoned": lambda rng, n: days(rng, n).tz_localize("Europe/Paris"),
    "ids": lambda rng, n: 2**60 + rng.integers(0, 9, n),
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("options", [{}, {"by": "g"}, {"missing": "value"}, {"missing": "drop"}])
def test_a_column_is_the_same_in_two_formats(tmp_path, name, options):
    rng = np.random.default_rng(0)
    one, other = (
        pd.DataFrame({"v": COLUMNS[name](rng, n), "g": np.arange(n) % 2}) for n in (900, 25_000)
    )
    if "missing" in options and name != "ids":
        one["v"], other["v"] = (table.v.where(table.index % 7 > 0) for table in (one, other))

    def compared(first, second):
        sides = stored(one, tmp_path / f"a.{first}"), stored(other, tmp_path / f"b.{second}")
        return outcome(evenly.closeness(*sides, column="v", **options))

    expected = compared("parquet", "parquet")
    assert compared("parquet", "csv") == expected
    assert compared("csv", "pandas") == expected


def test_long_integers_beside_fractions_stay_exact(tmp_path):
    (path := tmp_path / "a.txt").write_text(f"0.5\n{2**60}\n" * 500)
    assert evenly.closeness(evenly.read(path), [0.5, 2**60] * 500).verdict != "fail"
    assert evenly.closeness(evenly.read(path), [0.5, 2**60 + 1] * 500).verdict == "fail"


def test_decimals_match_their_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("19.99\n5.00\n" * 5000)
    assert evenly.closeness(evenly.read(path), [Decimal(5), Decimal("19.99")] * 4000).pvalue > 0.5


def test_a_shared_seed_shows_across_formats(tmp_path):
    table = pd.DataFrame({"value": np.random.default_rng(0).integers(0, 40, 2000) / 20})
    typed, text = (stored(table, tmp_path / name) for name in ("a.parquet", "a.csv"))
    assert outcome(evenly.closeness(typed, text)) == outcome(evenly.closeness(typed, typed))


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "csv", "duckdb"])
def test_unused_counts_are_named(tmp_path, form):
    def table(frame):
        return duckdb.from_df(frame) if form == "duckdb" else stored(frame, tmp_path / f"a.{form}")

    daily = pd.DataFrame({"day": range(99), "arm": ["a", "b", None] * 33, "count": [9, 1, 1] * 33})
    weights, options = {"a": 1, "b": 1}, {"missing": "drop"}
    report = " ".join(str(evenly.identity(table(daily), weights, column="arm", **options)).split())
    assert "if column 'count' holds counts, pass count_column=" in report
    bare = table(daily[["arm", "count"]])
    with pytest.raises(InputError, match=r"looks like counts.*column=1"):
        evenly.identity(bare, weights, column="arm", **options)
    assert evenly.identity(bare, weights, column=1, **options).samples == 66
    counted = evenly.identity(bare, weights, column="arm", count_column="count", **options)
    assert counted.verdict == "fail"
    assert "count_column=" not in str(counted)


def test_dicts_are_read_as_in_a_file(tmp_path):
    def table(*cells):
        return pd.DataFrame({"meta": [*cells, None] * 400, "x": [0, 1, 2] * 400})

    one = table({"b": 2.0, "a": [np.int64(1)]}, {"a": None})
    one.to_json(path := tmp_path / "a.jsonl", orient="records", lines=True)
    assert evenly.closeness(one[::-1], evenly.read(path)).parts["meta"].pvalue > 0.5
    assert evenly.closeness(one, table({"b": 2}, {"a": None})).parts["meta"].verdict == "fail"
