"""Long columns take short cuts, which must agree with the plain way."""

from collections import Counter
from datetime import UTC, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.core.batch import Batch
from evenly.core.columns import as_list
from evenly.core.labels import canonical
from evenly.core.times import FineTime
from evenly.counting.blocks import count_by_kind, join_blocks
from evenly.counting.coding import Coding
from evenly.counting.dispatch import count_few
from evenly.inputs.coerce import as_source
from evenly.inputs.files import fast_rows
from evenly.inputs.files.ahead import read_ahead
from evenly.inputs.files.lines import Block
from evenly.inputs.source import BatchSource

ROWS = 30_000
CODES = np.random.default_rng(0).integers(40, size=ROWS)


def test_few_keys_are_counted_across_steps(either_path):
    keys = np.random.default_rng(1).integers(500, size=400_000, dtype=np.uint64) << 55
    found, (distinct, counts) = count_few(keys), np.unique(keys, return_counts=True)
    order = found.keys.argsort()
    assert np.array_equal(found.keys[order], distinct)
    assert np.array_equal(found.counts[order], counts)


def test_zoned_times_are_counted_in_utc():
    times = pd.Series(pd.to_datetime(CODES, unit="h", utc=True)).dt.tz_convert("Asia/Tokyo")
    assert evenly.count(times) == Counter(time.to_pydatetime().astimezone(UTC) for time in times)


@pytest.mark.parametrize("order", "<>")
def test_nat_is_found_in_either_byte_order(order):
    days = np.array(["2020-01-01", "NaT"], f"{order}M8[s]")
    with pytest.raises(evenly.InputError, match="index 1 has a missing value"):
        evenly.count(days)


@pytest.mark.parametrize("last", ["k1", b"k1", 7, 0.5, "\ud800", ("k1", "k2")])
def test_an_object_column_keeps_each_type(last):
    values = [*(f"k{code}" for code in CODES), last]
    assert evenly.count(pd.Series(values, dtype=object)) == Counter(values)


@pytest.mark.parametrize("last", [("k1", 1), ["k1", 1], ("k1", 1.0), ("k1", "1")])
def test_tuples_are_equal_in_any_spelling(last):
    rows = [(f"k{code}", code % 3) for code in CODES.tolist()]
    assert evenly.count([*rows, last]) == Counter([*rows, ("k1", 1)])


@pytest.mark.parametrize("gap", [None, float("nan")])
def test_a_late_missing_value_is_placed(gap):
    names = [f"k{code}" for code in CODES]
    for values in (
        pd.Series([*names, gap], dtype=object),
        [(name, "x") for name in (*names, gap)],
    ):
        with pytest.raises(evenly.InputError, match=f"index {ROWS} has a missing value"):
            evenly.count(values)


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(['"', '""', ",", " ", "a", '"a"', '","']), max_size=8))
def test_the_quick_check_of_quotes_accepts_nothing_more(pieces):
    block = Block("".join(pieces).encode() + b"\n", 1, 1)
    assert fast_rows._is_plainly_quoted(block, ",") or not fast_rows._quotes_fill_cells(block, ",")


@pytest.mark.parametrize("length", [0, 1, 6])
def test_reading_ahead_keeps_the_order_of_batches_and_faults(length):
    def batches():
        yield from (Batch(([number],)) for number in range(length))
        raise evenly.InputError("cut short")

    seen = []
    with pytest.raises(evenly.InputError, match="cut short"):
        seen.extend(read_ahead(batches()))
    assert [batch.columns[0][0] for batch in seen] == list(range(length))


def test_long_json_lines_keep_every_row_and_its_number(tmp_path):
    lines = [f'{{"v": "k{code}"}}\n' for code in CODES]
    (path := tmp_path / "rows.jsonl").write_text("".join(lines))
    assert evenly.count(evenly.read(path)) == Counter(f"k{code}" for code in CODES)
    path.write_text("".join([*lines[:9000], '{"v": null}\n', *lines]))
    with pytest.raises(evenly.InputError, match="line 9001 "):
        evenly.count(evenly.read(path))


@pytest.mark.parametrize("spread", [10, 3 * ROWS, 30 * ROWS, 2**40])
@pytest.mark.parametrize("form", [int, "name-{:05}".format, "a long name, {}, and its end".format])
def test_two_samples_are_joined_however_often_their_values_repeat(either_path, form, spread):
    codes = np.random.default_rng(2).integers(spread, size=(2, ROWS)) * 12_345
    sides, coding = [list(map(form, side)) for side in codes.tolist()], Coding(None)
    counted = [count_by_kind(as_source(side).batches(), coding, None) for side in sides]
    found = [
        entry
        for block in join_blocks(counted, coding)
        for entry in zip(as_list(block.column()), *block.counts.tolist(), strict=True)
    ]
    first, second = map(Counter, sides)
    assert sorted(found) == sorted((key, first[key], second[key]) for key in first | second)


@pytest.mark.parametrize("form", [np.array, list, pa.array])
def test_a_stray_among_a_few_wide_values_is_placed(either_path, form):
    values = CODES * 2**40
    values[[777, 9000]] = -5
    with pytest.raises(evenly.InputError, match="-5 at index 777 is outside"):
        evenly.uniformity(form(values.tolist()), range(2**48))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.datetimes(timezones=st.none() | st.timezones()), min_size=1, max_size=6))
def test_datetimes_read_together_are_keyed_as_they_are_one_by_one(moments):
    for some in moments, *([m for m in moments if bool(m.tzinfo) == zoned] for zoned in (0, 1)):
        # A label of another type keeps the list from being read as a whole.
        batches = [Batch((some,)), Batch((["x", *some],))]
        together = evenly.count(BatchSource(batches))
        assert together == Counter(["x", *map(canonical, some * 2)])


def test_a_long_interval_with_nanoseconds_does_not_wrap_round():
    intervals = pa.array([pa.MonthDayNano([0, 200_000, 5])])
    assert list(evenly.count(intervals)) == [FineTime(timedelta(200_000), 5)]


@pytest.mark.parametrize("large", [2**53 + 1, 2**64 - 1, -(2**62) - 1])
@pytest.mark.parametrize("is_first", [True, False])
def test_no_integer_in_long_json_lines_is_rounded(tmp_path, large, is_first):
    values = [large] * is_first + [7] * ROWS + [large]
    (path := tmp_path / "rows.jsonl").write_text("".join(f'{{"v": {v}}}\n' for v in values))
    assert evenly.count(evenly.read(path)) == Counter(values)


def test_a_long_file_from_savetxt_holds_integers(tmp_path):
    np.savetxt(path := tmp_path / "codes.txt", CODES)
    [batch] = evenly.read(path).batches(numeric=True)
    assert list(map(int, as_list(batch.columns[0]))) == CODES.tolist()


def test_long_json_lines_may_hold_nulls_and_be_joined(tmp_path):
    part = '\ufeff{"v": true}\n' + '{"v": false}\n{"v": null}\n{}\n' * 20_000
    (path := tmp_path / "rows.jsonl").write_text(part * 2, "utf-8")
    assert evenly.count(evenly.read(path, missing="value")) == {1: 2, 0: 40_000, None: 80_000}
