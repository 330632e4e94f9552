"""missing= and mixed=, which mean the same on every route."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly import InputError
from evenly.core.batch import Reading
from evenly.inputs.coerce import as_source
from evenly.inputs.groups import parts_of
from evenly.inputs.passes import CountedWhole

NUMBERS = [1, None, 2, 2, None, 2**60 + 1]
FLOATS = [0.5, np.nan, 2.0, 2.0, np.nan, 7.5]
TEXT = ["a", None, "bb", "bb", None, "c"]
COLUMNS = [
    (NUMBERS, NUMBERS),
    (TEXT, TEXT),
    (FLOATS, FLOATS),
    (np.array(FLOATS), FLOATS),
    (np.ma.masked_equal([1, 0, 2, 2, 0, 2**60 + 1], 0), NUMBERS),
    (pd.Series(NUMBERS, dtype="Int64"), NUMBERS),
    (pd.Series(TEXT), TEXT),
    (pd.Series(TEXT, dtype="category"), TEXT),
    (pl.Series(NUMBERS), NUMBERS),
    (pl.Series(TEXT, dtype=pl.Categorical), TEXT),
    (pl.Series([0.5, None, 2.0, 2.0, np.nan, 7.5]), FLOATS),
    (pa.chunked_array([TEXT[:2], TEXT[2:]]), TEXT),
    (pd.Series(TEXT).value_counts(dropna=False), TEXT),
    (Counter(TEXT), TEXT),
    (pl.LazyFrame({"x": TEXT}), TEXT),
]


@pytest.mark.parametrize(("column", "values"), COLUMNS)
def test_a_missing_value_is_refused_counted_or_dropped(column, values):
    present = {values[0]: 1, values[2]: 2, values[5]: 1}
    with pytest.raises(InputError, match=r'missing="drop" \(--missing drop'):
        evenly.count(column)
    assert evenly.count(column, missing="value") == present | {None: 2}
    assert evenly.count(column, missing="drop") == present
    assert "dropped 2 rows with a missing value" in str(
        evenly.uniformity(column, 3, missing="drop")
    )


@pytest.mark.parametrize("repeats", [1, 8000])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_files_short_and_long_count_their_missing_cells(tmp_path, suffix, repeats):
    path, frame = tmp_path / f"t.{suffix}", pl.DataFrame({"n": NUMBERS * repeats, "other": 1})
    getattr(frame, "write_" + suffix.replace("jsonl", "ndjson"))(path)
    assert evenly.count(evenly.read(path, column="n", missing="value"))[None] == 2 * repeats
    result = evenly.uniformity(evenly.read(path), 3, column="n", missing="drop")
    assert result.samples == 4 * repeats
    assert f"dropped {2 * repeats:,} rows" in " ".join(str(result).split())
    with pytest.raises(InputError, match="--missing drop"):
        evenly.count(evenly.read(path, column="n"))


@pytest.mark.parametrize("repeats", [1, 8000])
def test_only_unmistakable_text_is_missing_among_labels(tmp_path, repeats):
    path = tmp_path / "t.csv"
    path.write_text("land,n\n" + "NA,1\nNULL,NA\nFR,\nN/A,2\n,3\n" * repeats)
    lands, numbers = (evenly.read(path, column=name, missing="value") for name in ("land", "n"))
    assert evenly.count(lands) == {"NA": repeats, "FR": repeats, None: 3 * repeats}
    assert evenly.count(numbers) == {1: repeats, 2: repeats, 3: repeats, None: 2 * repeats}


def test_a_changed_share_of_missing_values_is_a_finding():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 3000))
    first[:30], second[:300] = np.nan, np.nan
    result = evenly.closeness(first, second, missing="value")
    assert result.verdict == "fail"
    assert "(missing) went from 30" in result.findings[0].text
    json.dumps(result.to_dict())


def test_weights_can_list_the_missing_value():
    assert evenly.identity(["a"] * 900 + [None] * 100, {"a": 9, None: 1}, missing="value").passed


def test_counts_with_a_missing_label_can_be_saved(tmp_path):
    counts = evenly.count(TEXT, missing="value")
    counts.save(tmp_path / "c.counts")
    assert evenly.Counts.load(tmp_path / "c.counts") == counts
    assert evenly.count(evenly.read(tmp_path / "c.counts", missing="drop")).samples == 4


@pytest.mark.parametrize("form", [pl.DataFrame, pl.LazyFrame])
def test_units_with_two_values_are_refused_or_dropped(form):
    frame = form({"user": [1, 1, 2, 2, 3, None, 4], "arm": ["a", "b", "a", "a", "b", "b", None]})
    options = {"column": "arm", "unit": "user", "missing": "drop"}
    with pytest.raises(InputError, match=r'mixed="drop" \(--mixed drop'):
        evenly.count(frame, **options)
    result = evenly.uniformity(frame, ["a", "b"], mixed="drop", **options)
    report = " ".join(str(result).split())
    assert result.samples == 2
    assert "dropped 2 rows with a missing value" in report
    assert "dropped 1 unit seen with two values" in report


def test_an_unknown_rule_is_refused():
    with pytest.raises(InputError, match="missing must be one of refuse, value, drop"):
        evenly.count([1], missing="skip")


CELLS = st.sampled_from([None, 0, 1, -3, 2**70, 0.5, "a", "bb"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=30))
def test_parts_hold_what_a_counter_finds(rows):
    table = dict(zip("ghv", map(list, zip(*rows, strict=True)), strict=True))
    with parts_of(as_source(table, "v", by=["g", "h"], missing="value")) as parts:
        assert set(parts.labels) == {row[:2] for row in rows}
        whole = CountedWhole(parts.whole(), None)
        for label in parts.labels:
            own = Counter(row[2] for row in rows if row[:2] == label)
            assert evenly.count(parts.part(label, Reading())) == own
            sides = Counter(), Counter()
            for block in whole.split(parts.part(label, Reading())):
                labels = block.labels(np.arange(len(block.keys)))
                for side, counts in zip(sides, block.counts.tolist(), strict=True):
                    side.update(dict(zip(labels, counts, strict=True)))
            assert sides == (Counter(table["v"]) - own, own)
    with parts_of(as_source(table, apart=True)) as parts:
        for index, cells in enumerate(table.values()):
            assert evenly.count(parts.part(index, Reading())) == Counter(cells)


def test_an_array_that_may_hold_counts_keeps_its_note_when_nothing_is_dropped():
    result = evenly.uniformity([3, 1, 2, 2, 0], 5, missing="drop")
    assert "if it holds counts" in " ".join(str(result).split())
