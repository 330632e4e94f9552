"""One column, written through every format and frame that can hold it, is still that column."""

import json
from collections import Counter
from itertools import combinations

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import evenly

# Rows and distinct values. The large sample is past the sizes at which the readers change their
# method, and most of its values come up only once or twice.
SIZES = {"small": (300, 12), "large": (21_000, 15_000)}
WORDS = ["red", "é", "two words", "a,b", 'say "hi"', "日本", "x"]
DAY, SECOND = np.datetime64("1990-01-01"), np.datetime64("2024-01-01T00:00:00")
COLUMNS = {
    "integers": lambda picks: picks * 1001 - 5000,
    "floats": lambda picks: picks / 10 - 0.5,
    "booleans": lambda picks: picks % 2 == 0,
    "text": lambda picks: np.array([f"{WORDS[n % 7]}{n // 7 or ''}" for n in picks.tolist()]),
    "dates": lambda picks: DAY + picks,
    "timestamps": lambda picks: SECOND + picks * 5400,
}


def in_memory(array):
    is_time = array.dtype.kind == "M"
    values, column = array.tolist(), pa.array(array)
    series = pd.Series(array.astype("M8[ns]") if is_time else array)
    return {
        "list": values,
        "NumPy": array,
        "Counter": Counter(values),
        "pandas": series,
        "pandas categories": series.astype("category"),
        "Arrow": column,
        "Arrow chunks": pa.chunked_array([column[:7], column[7:]]),
        "Polars": pl.Series(column),
        "Polars lazy": pl.LazyFrame({"value": pl.Series(column)}),
        "DuckDB": duckdb.connect().from_arrow(pa.table({"value": column})),
    }


def in_files(array, held, folder):
    frame, polars = pd.DataFrame({"value": held["pandas"]}), pl.DataFrame({"value": held["Polars"]})
    writers = {
        "pandas.csv": lambda path: frame.to_csv(path, index=False),
        "pandas.tsv.gz": lambda path: frame.to_csv(path, index=False, sep="\t"),
        "pandas.jsonl": lambda path: frame.to_json(
            path, orient="records", lines=True, date_format="iso"
        ),
        "pandas.parquet": frame.to_parquet,
        "polars.csv": polars.write_csv,
        "polars.json": polars.write_json,
        "polars.parquet": polars.write_parquet,
        "arrow.csv": lambda path: pa.csv.write_csv(pa.table({"value": held["Arrow"]}), path),
        "duckdb.csv": lambda path: held["DuckDB"].write_csv(str(path)),
        "list.json": lambda path: path.write_text(json.dumps(held["list"], default=str)),
        "array.npy": lambda path: np.save(path, array),
    }
    if array.dtype.kind != "U":
        writers["lines.txt"] = lambda path: path.write_text("\n".join(map(str, held["list"])))
    if array.dtype.kind != "M":
        writers["saved.counts"] = evenly.count(array).save
    if len(array) < 1000:  # Writing a workbook is slow, and it is read in one way at any size.
        writers["pandas.xlsx"] = lambda path: frame.to_excel(path, index=False)
    for name, write in writers.items():
        write(folder / name)
    headed = {name: {"header": True} for name in writers if "sv" in name or "xlsx" in name}
    return {name: evenly.read(folder / name, **headed.get(name, {})) for name in writers}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", COLUMNS)
def test_two_routes_are_equal_or_the_refusal_names_the_cause(kind, size, tmp_path):
    rows, distinct = SIZES[size]
    array = COLUMNS[kind](np.random.default_rng(0).integers(0, distinct, rows))
    held = in_memory(array)
    routes = held | in_files(array, held, tmp_path)

    # Routes that give the same counts compare as equal, so one of them stands for the rest.
    alike = {}
    for name, route in routes.items():
        alike.setdefault(frozenset(evenly.count(route).items()), []).append(name)
    typed, *_ = groups = list(alike.values())
    assert {*held, "pandas.parquet", "polars.parquet", "array.npy"} <= set(typed)
    if kind in ("integers", "text"):
        assert len(groups) == 1, groups
    if "pandas.xlsx" in routes and kind in ("dates", "timestamps"):
        assert any({"pandas.csv", "pandas.xlsx"} <= set(group) for group in groups)

    pairs = [(one[0], other[0]) for one, other in combinations(groups, 2)]
    engine = "DuckDB" if size == "small" else "Polars lazy"
    pairs += [(engine, group[-1]) for group in groups]
    outcomes = {pair: outcome(*map(routes.get, pair)) for pair in [("list", "pandas"), *pairs]}
    assert {
        pair: found for pair, found in outcomes.items() if found not in ("equal", "named")
    } == {}


def outcome(first, second):
    try:
        result = evenly.closeness(first, second)
    except evenly.InputError as error:
        return "named" if "one value" in str(error) else str(error)
    return "equal" if result.pvalue > 0.5 and result.empirical_distance == 0 else result.verdict
