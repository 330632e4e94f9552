"""One value in two forms is one label, and two values never become one."""

import uuid
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenly
from evenly import InputError
from evenly.core.errors import OutsideDomainError
from evenly.core.labels import as_written, canonical, sort_key
from evenly.domains.labels import Labels

DAYS = [date(2024, 1, day) for day in (1, 2, 2, 3)]
UNITS = ["s", "ms", "us", "ns"]
NEW_YORK = ZoneInfo("America/New_York")
TWO_HALF_PASTS = [datetime(2024, 11, 3, 1, 30, tzinfo=NEW_YORK, fold=fold) for fold in (0, 1)]


def counted(samples, **options):
    return dict(evenly.count(samples, **options).items())


def forms_of(array):
    series = pd.Series(array)
    yield from (array, list(array), series, series.tolist(), series.astype("category"))
    yield from (pa.array(array), pa.array(array).dictionary_encode(), pl.from_pandas(series))
    yield pl.LazyFrame({"x": pl.from_pandas(series)})


@pytest.mark.parametrize("unit", UNITS)
def test_dates_are_the_same_in_every_unit_and_form(unit):
    for form in forms_of(np.array(DAYS * 100, f"M8[{unit}]")):
        assert counted(form) == Counter(DAYS * 100)
        assert evenly.closeness(form, DAYS * 100).pvalue > 0.5


@pytest.mark.parametrize("unit", UNITS)
def test_durations_are_the_same_in_every_unit_and_form(unit):
    spans = [timedelta(seconds=seconds) for seconds in (-90, 0, 1, 1, 10**6)]
    for form in forms_of(np.array(spans, f"m8[{unit}]")):
        assert counted(form) == Counter(spans)
    assert counted(duckdb.connect().from_arrow(pa.table({"x": spans}))) == Counter(spans)


@pytest.mark.parametrize("kind", ["M8[ns]", "m8[ns]"])
@given(st.lists(st.integers(-2001, 2001) | st.integers(1 - 2**63, 2**63 - 1), min_size=1))
def test_nanoseconds_are_kept_and_sort_in_order(kind, ticks):
    array = np.array(ticks, np.int64).view(kind)
    found = counted(array)
    assert list(found.values()) == [count for _, count in sorted(Counter(ticks).items())]
    assert found == counted(pd.Series(array).tolist()) == counted(pa.array(array))
    assert found == Counter(map(canonical, array)) == counted(found)


def test_nanoseconds_are_shown():
    assert list(map(str, counted(pa.array([1, 2, 3000], pa.time64("ns"))))) == [
        "00:00:00.000000001",
        "00:00:00.000000002",
        "00:00:00.000003",
    ]
    [zoned] = counted(pa.array([1], pa.timestamp("ns", "Asia/Tokyo")))
    assert zoned == canonical(pd.Timestamp(1, tz="UTC"))
    assert str(zoned) == "1970-01-01 00:00:00.000000001+00:00"
    assert len(counted([np.timedelta64(1, "ns"), 1])) == 2


def test_the_hour_that_repeats_is_two_hours():
    expected = {datetime(2024, 11, 3, hour, 30, tzinfo=UTC): 200 for hour in (5, 6)}
    values = TWO_HALF_PASTS * 200
    column = pa.array(list(expected) * 200, pa.timestamp("us", "America/New_York"))
    series = column.to_pandas()
    for form in (values, column, series, series.tolist(), pl.LazyFrame({"x": pl.Series(column)})):
        assert counted(form) == expected
    assert len(counted([(value, "a") for value in values])) == 2
    assert evenly.uniformity(column, TWO_HALF_PASTS, allow_even=True).distinct == 2


def test_times_in_domains_weights_and_rows():
    array = np.array(DAYS * 50, "M8[ns]")
    texts = [f"{day} 00:00:00" for day in DAYS * 50]
    for labels in (np.unique(array), pd.DatetimeIndex(array).unique(), sorted(set(texts))):
        for samples in (array, DAYS * 50, texts, list(map(str, DAYS * 50))):
            assert evenly.uniformity(samples, labels).pairs == 2 * 1225 + 4950
            assert evenly.identity(samples, dict(zip(labels, [1, 2, 1], strict=True))).pvalue > 0.5
    assert counted(array.reshape(-1, 2)) == {tuple(DAYS[:2]): 50, tuple(DAYS[2:]): 50}
    frame = {"day": array[:2], "n": np.array([1, 1])}
    assert counted(frame, column=["day", "n"]) == {(DAYS[0], 1): 1, (DAYS[1], 1): 1}
    with pytest.raises(InputError, match=r"count 2024-01-01 at index 0 .* is not a number"):
        counted(frame, column="n", count_column="day")
    with pytest.raises(InputError, match="2024-01-01 at index 0 is not a whole number"):
        evenly.uniformity(array, range(2**63))
    with pytest.raises(InputError, match="cannot save the date"):
        evenly.count(array).save("never written")


def test_findings_name_dates_by_every_route():
    days = np.array(
        ["1960-01-01"] * 300 + ["2024-01-01T10:00"] * 100 + ["2024-01-02"] * 100, "M8[s]"
    )
    found = evenly.uniformity(days, 3)
    assert "1960-01-01 " in str(found)
    assert evenly.uniformity(pl.LazyFrame({"x": days.astype("M8[ms]")}), 3).survey.fullest == (
        found.survey.fullest
    )
    assert evenly.Monitor(3).update(days).distinct == 3


@pytest.mark.parametrize(
    "column",
    [
        pa.array([0, 2**31 - 1], pa.date32()),
        pa.array([0, -(2**63)], pa.timestamp("us")),
        np.array([0, 10**6], "M8[Y]"),
        np.array([0, 1], "M8[ps]"),
    ],
)
def test_unusable_dates_are_refused(column):
    with pytest.raises(InputError, match="index 1 has a date that is infinite"):
        evenly.count(column)


def test_mixed_categories_stay_exact():
    values = [2**53, 2**53 + 1, 0.5]
    categories = pd.Categorical.from_codes([0, 1, 2], pd.Index(values, dtype=object))
    assert counted(pd.Series(categories)) == Counter(values)


def test_periods_and_intervals_are_themselves():
    months = pd.Series(pd.period_range("2024-01", periods=3, freq="M"))
    bins = pd.cut(pd.Series([1, 2, 9]), [0, 5, 10])
    for series in (months, months.astype("category"), bins):
        assert counted(series) == Counter(series.tolist())
    assert counted(pa.array(months)) == Counter(months.tolist())


def test_equal_numbers_have_one_form():
    for same in (
        [Decimal("0.50"), Fraction(1, 2), np.longdouble(0.5), complex(0.5), np.float16(0.5)],
        [Decimal("0.10"), Decimal("0.1")],
        [Decimal("1E+3"), 1000],
    ):
        assert len({repr(canonical(number)) for number in same}) == 1
    assert canonical(Decimal("1e999999999")) == Decimal("1e999999999")
    prices = [Decimal("0.10"), Decimal("0.25")]
    for samples, labels in [(prices, ["0.10", "0.25"]), (["0.10", "0.25"], prices)]:
        assert evenly.uniformity(samples, labels).distinct == 2


def test_long_arrays_of_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    assert counted(np.array([0.5, 3] * 10_000, bfloat16)) == {0.5: 10_000, 3: 10_000}
    with pytest.raises(InputError, match="index 1 has a missing"):
        counted(np.array([1, np.nan], bfloat16))


@pytest.mark.parametrize("rows", [1, 300, 20_000])
def test_uuids_keep_their_closing_zero_bytes(rows):
    raw = [uuid.UUID(int=number * 64, version=4).bytes for number in range(rows)]
    assert counted(np.array(raw, "S16")) == Counter(raw)
    assert evenly.uniformity(np.array(raw * 2, "S16"), evenly.UUID4).distinct == rows
    assert counted(np.array([b"short"], "S16")) == {b"short": 1}


def test_nested_arrow_values_are_tuples():
    assert counted(pa.array([{"a": [1, 2], "b": {"c": "x"}}] * 2)) == {((1, 2), ("x",)): 2}
    maps = pa.array([[("z", [])], [("k", [1, 2])], []], pa.map_(pa.string(), pa.list_(pa.int8())))
    assert counted(maps[1:]) == {(("k", (1, 2)),): 1, (): 1}
    assert len(counted(pa.array([[1], [2]], pa.list_(pa.time64("ns"))))) == 2
    with pytest.raises(InputError, match="index 1 has a missing"):
        counted(pa.array([["a", "b"], ["c", None]]))


@pytest.mark.parametrize("make", [str, int, lambda number: b"%d" % number])
def test_chunks_with_categories_of_their_own(make):
    codes = pa.array(range(100), pa.int8())
    names = [list(map(make, range(start, start + 100))) for start in (0, 100)]
    chunks = [pa.DictionaryArray.from_arrays(codes, each) for each in names]
    assert counted(pa.chunked_array(chunks)) == counted(names[0] + names[1])


def test_a_dictionary_of_binary_views():
    names = pa.array([b"a", b"b"], pa.binary_view())
    assert counted(pa.DictionaryArray.from_arrays([0, 1, 1], names)) == {b"a": 1, b"b": 2}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (f"['{2**130}'::BIGNUM, 1]", (2**130, 1)),
        (f"{{'a b': ['{2**128 - 1}'::UHUGEINT], 'c': 0.5}}", ((2**128 - 1,), 0.5)),
        ("MAP {'k': 7::BIGNUM}", (("k", 7),)),
        ("[1, 2]::BIGNUM[2]", (1, 2)),
        ("(1::BIGNUM, 'a')", (1, "a")),
        ("'12:00:00+02'::TIMETZ", time(12, tzinfo=timezone(timedelta(hours=2)))),
    ],
)
def test_duckdb_values_that_arrow_would_lose(cell, value):
    assert counted(duckdb.connect().sql(f"SELECT {cell}")) == {value: 1}


def test_duckdb_times_at_two_offsets_differ():
    query = "SELECT unnest(['12:00:00+02', '12:00:00-05', '24:00:00+00']::TIMETZ[])"
    assert len(counted(duckdb.connect().sql(query))) == 3


def test_two_relations_of_one_connection():
    connection = duckdb.connect()
    first, second = (connection.sql(f"SELECT range % {n} FROM range(700)") for n in (7, 5))
    expected = evenly.closeness(np.arange(700) % 7, np.arange(700) % 5)
    assert evenly.closeness(first, second).to_dict() == expected.to_dict()
    assert evenly.closeness(first, first).pvalue > 0.5


def test_an_engine_says_that_a_value_is_outside_the_domain():
    with pytest.raises(OutsideDomainError, match="7 at a row"):
        evenly.uniformity(pl.LazyFrame({"x": [1, 7]}), range(1, 7))


@pytest.mark.parametrize(
    ("samples", "domain"),
    [
        ([True, False], "true,false"),
        (np.array([True, False]), "TRUE,FALSE"),
        (["\u00e9", "a"], ["e\u0301", "a"]),
        (["e\u0301", "a"], ["\u00e9", "a"]),
        (["e\u0301", "\u00e9"], ["\u00e9", "e\u0301"]),
    ],
)
def test_labels_match_their_other_spellings(samples, domain):
    assert evenly.uniformity(samples, domain).distinct == 2


@pytest.mark.parametrize(
    "labels",
    [
        ("1101", "0101"),
        (datetime(2024, 1, 1), datetime(2024, 1, 2)),
        (Fraction(1, 2), Decimal("0.10")),
    ],
)
def test_findings_hold_the_labels_as_given(labels):
    samples = [str(labels[0])] * 900 + [str(labels[1])] * 100
    found = evenly.uniformity(samples, Labels(labels))
    assert repr(found.survey.fullest) == repr(((labels[0], 900), (labels[1], 100)))


def test_digits_are_shown_as_text_beside_text():
    assert as_written([1101, "0101", 7, "a"]) == ["1101", "0101", 7, "a"]
    samples = ["1101"] * 900 + ["0101"] * 100
    for result in (
        evenly.uniformity(samples, ["1101", "0101"]),
        evenly.uniformity(samples, 2),
        evenly.identity(samples, {"1101": 1, "0101": 2}),
        evenly.closeness(samples, samples[800:]),
    ):
        assert "'1101'" in str(result)
        assert " 1101" not in str(result)


def test_times_sort_in_order_of_time():
    moments = [date(2024, 1, 1), datetime(2024, 1, 1, 9), date(2024, 1, 2)]
    spans = [timedelta(-1), timedelta(hours=9), timedelta(hours=10)]
    for ordered in (moments, spans):
        assert sorted([*ordered[1:], ordered[0]], key=sort_key) == ordered
