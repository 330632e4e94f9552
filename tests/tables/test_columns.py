"""Two whole tables."""

import os
import threading
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenly
from evenly import InputError


def month(seed, rows=6000, start=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(rows) + start,
            "code": [f"x{n:x}" for n in rng.permutation(rows) + start],
            "day": np.datetime64("2024-01-01") + start // 100 + rng.integers(28, size=rows),
            "carrier": rng.choice(["AA", "DL", "UA", None], rows, p=[0.5, 0.3, 0.15, 0.05]),
            "seats": rng.poisson(9, rows),
            "delay": rng.exponential(10, rows),
        }
    )


JANUARY, JULY = month(1), month(2, start=18_000)


def verdicts(result):
    return {column: str(part.verdict) for column, part in result.parts.items()}


def test_a_pass_names_its_columns_and_lists_the_others():
    result = evenly.closeness(JANUARY.assign(old=1, zip=5), JULY.assign(new=2, zip="n5"))
    assert (result.verdict, result.scope) == ("pass", "views")
    assert verdicts(result) == dict.fromkeys(["carrier", "seats", "delay"], "pass")
    reasons = {column: why.split(",")[0] for column, why in result.untested.items()}
    assert reasons == {
        "id": "all distinct",
        "code": "all distinct",
        "day": "dates or times",
        "old": "not in the second table",
        "new": "not in the first table",
        "zip": "its type changed from numbers to text",
    }
    assert all(repr(column) in str(result) for column in [*reasons, *result.parts])


def test_a_shift_and_a_changed_share_of_nulls_are_found():
    later = JULY.assign(delay=JULY.delay + 2, seats=JULY.seats.mask(JULY.id % 10 == 0))
    result = evenly.closeness(JANUARY, later)
    assert verdicts(result) == {"delay": "fail", "seats": "fail", "carrier": "pass"}
    assert "missing" in result.parts["seats"].findings[0].text

    dropped = evenly.closeness(JANUARY, later, missing="drop")
    assert verdicts(dropped)["seats"] == "pass"
    assert dropped.parts["seats"].sizes == (6000, 5400)
    assert "dropped 600 rows" in str(dropped.parts["seats"])
    with pytest.raises(InputError, match="missing="):
        evenly.closeness(JANUARY, later, missing="refuse")


@pytest.mark.parametrize("missing", [None, "drop"])
def test_every_route_gives_the_same_result(tmp_path, missing):
    tables = [each.drop(columns="delay") for each in (JANUARY, JULY.assign(seats=JULY.seats + 1))]

    def saved(suffix, **options):
        for name, table in zip("ab", tables, strict=True):
            path = tmp_path / f"{name}.{suffix}"
            table.to_csv(path, index=False) if suffix == "csv" else table.to_parquet(path)
            yield evenly.read(path, **options)

    expected = evenly.closeness(*tables, missing=missing).to_dict()
    assert expected["verdict"] == "fail"
    for route in (
        saved("csv"),
        saved("parquet", memory="1MB"),
        (pl.from_pandas(table).lazy() for table in tables),
        map(duckdb.connect().from_df, tables),
    ):
        assert evenly.closeness(*route, missing=missing).to_dict() == expected


def test_two_pipes_are_each_read_once(tmp_path):
    for name, table in {"a.csv": JANUARY, "b.csv": JULY}.items():
        os.mkfifo(tmp_path / name)
        writing = {"target": table.to_csv, "args": [tmp_path / name], "kwargs": {"index": False}}
        threading.Thread(**writing, daemon=True).start()
    result = evenly.closeness(evenly.read(tmp_path / "a.csv"), evenly.read(tmp_path / "b.csv"))
    assert verdicts(result) == dict.fromkeys(["carrier", "seats", "delay"], "pass")


def test_fifty_correct_columns_fail_within_delta():
    def table(rng):
        draws = (rng.random, lambda n: rng.poisson(3, n), lambda n: rng.zipf(2, n) % 9)
        return pd.DataFrame({f"c{n}": draws[n % 3](200) for n in range(50)})

    rng = np.random.default_rng(0)
    runs = [evenly.closeness(table(rng), table(rng), delta=0.1) for _ in range(30)]
    # At a rate of 0.1, over 8 of 30 has a chance of 0.002.
    assert sum(result.verdict == "fail" for result in runs) <= 8


def test_tables_of_one_column_are_two_samples():
    first, second = JANUARY[["seats"]], JULY[["seats"]].rename(columns={"seats": "places"})
    expected = evenly.closeness(JANUARY.seats.to_numpy(), JULY.seats.to_numpy()).to_dict()
    assert evenly.closeness(first, second).to_dict() == expected
    assert list(evenly.closeness(first, JULY).parts) == ["seats"]


def test_what_cannot_be_compared_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no column can be compared.*'id': all distinct"):
        evenly.closeness(JANUARY[["id", "day"]], JULY[["id", "day"]])
    with pytest.raises(InputError, match="one sample is a table"):
        evenly.closeness(JANUARY, [1, 2, 3])
    (tmp_path / "a.csv").write_text("name,count\nann,3\nbob,5\ncy,3\n")
    with pytest.raises(InputError, match="could hold counts or values"):
        evenly.closeness(evenly.read(tmp_path / "a.csv"), evenly.read(tmp_path / "a.csv"))


@pytest.mark.parametrize("shift", [0, 0.1])
def test_long_columns_with_nulls_give_what_their_counts_give(shift):
    rng = np.random.default_rng(3)
    columns = [rng.normal(mean, size=40_000) for mean in (0, shift)]
    for column, share in zip(columns, (0.03, 0.03 + shift), strict=True):
        column[rng.random(len(column)) < share] = np.nan
    whole = evenly.closeness(*(pd.DataFrame({"x": column, "y": 1}) for column in columns))
    counted = [evenly.count(column, missing="value") for column in columns]
    assert (
        whole.parts["x"].to_dict() == evenly.closeness(*counted, delta=0.005, power=0.99).to_dict()
    )


def test_names_match_in_any_letter_case_unless_one_table_has_both():
    shouted = JULY.rename(columns=str.upper)
    assert evenly.closeness(JANUARY, shouted).to_dict() == evenly.closeness(JANUARY, JULY).to_dict()
    result = evenly.closeness(JANUARY, JULY.assign(SEATS=1))
    assert (result.passed, result.untested["SEATS"]) == (True, "not in the first table")


def typed(seed, rows=3000):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": (np.arange(rows) + seed * rows) * 1.0,
            "noise": rng.normal(size=rows),
            "price": (rng.integers(-50, 50, rows) + seed) / 100,
            "stars": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(1, 6, rows)),
            "flag": rng.random(rows) < 0.3,
            "zip": rng.choice(["01234", "12345", "00501"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(28, size=rows), "D"),
        }
    )


SAVERS = {
    "pandas.csv": lambda table, path: table.to_csv(path, index=False),
    "polars.csv": lambda table, path: pl.from_pandas(table).write_csv(path),
    "commas.csv": lambda table, path: table.to_csv(
        path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y"
    ),
    "digits.csv": lambda table, path: table.to_csv(
        path, index=False, float_format="%.17g", date_format="%m/%d/%Y"
    ),
    "typed.parquet": lambda table, path: table.to_parquet(path),
}


@pytest.mark.parametrize(
    "names",
    [
        ("pandas.csv", "typed.parquet"),
        ("pandas.csv", "polars.csv"),
        ("commas.csv", "commas.csv"),
        ("digits.csv", "commas.csv"),
    ],
)
def test_how_a_table_is_saved_changes_nothing(tmp_path, names):
    tables = typed(0), typed(5)
    paths = [tmp_path / f"{side}-{name}" for side, name in enumerate(names)]
    for name, table, path in zip(names, tables, paths, strict=True):
        SAVERS[name](table, path)
    expected = evenly.closeness(*tables)
    assert (set(expected.untested), expected.parts["price"].verdict) == ({"id", "day"}, "fail")
    assert evenly.closeness(*map(evenly.read, paths)).to_dict() == expected.to_dict()


def compared(first, second, **options):
    """The result of one column whose cells come equally often, or why it has none."""
    tables = ({"x": cells * 1500, "y": [1] * 1500 * len(cells)} for cells in (first, second))
    result = evenly.closeness(*(pd.DataFrame(table, dtype=object) for table in tables), **options)
    return result.untested.get("x") or result.parts["x"].verdict


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["1,500", "900"], [1500, 900]),
        (["1.500", "2.250"], ["1500.0", "2250.0"]),
        (["1,500", "2,250"], [1.5, 2.25]),
        (["1,500", "2,250"], ["1.500", "2.250"]),
        (["-1.234,5", "0,25"], ["-1,234.50", ".25"]),
        (["1\N{NO-BREAK SPACE}000", "1e-07", "1e+22"], [1000, 1e-7, 1e22]),
        (["TRUE", "FALSE", "-Inf"], [True, False, -np.inf]),
        (["0.1", "0.7"], [float(np.float32(0.1)), float(np.float32(0.7))]),
        ([Decimal("1.10"), Decimal("2.00")], ["1.1", "2"]),
    ],
)
def test_numbers_match_however_they_are_written(first, second):
    assert compared(first, second) == compared(second, first) == "pass"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["3.9", "3.10"], ["3.9", "3.1"]),
        (["007", "1.5"], ["7", "1.5"]),
        (["250.0", "250.00"], ["250.0"]),
        (["9007199254740993.0", "1.5"], ["9007199254740992.0", "1.5"]),
    ],
)
def test_versions_and_ids_are_not_read_as_floats(first, second):
    assert compared(first, second) != "pass"


@pytest.mark.parametrize(
    ("first", "second"), [(["", "a"], [None, "a"]), ([0.1000000015, 0.5], [0.1, 0.5])]
)
def test_what_saving_may_have_changed_is_not_called_a_difference(first, second):
    assert "If they are one value" in compared(first, second)


def test_what_text_cannot_hold_is_not_called_a_difference():
    assert "changed from text to lists" in compared(["[1, 2]", "[3]"], [[1, 2], [3]])
    assert "empty text" in compared(["", "a", "b"], [None, "a", "b"], missing="drop")


@pytest.mark.parametrize("by", ["flag", "stars", "day", ["flag", "stars"]])
def test_groups_match_however_they_are_written(tmp_path, by):
    first, second = typed(0), typed(1)
    first.to_csv(tmp_path / "a.csv", index=False)
    result = evenly.closeness(evenly.read(tmp_path / "a.csv"), second, column="zip", by=by)
    expected = evenly.closeness(first, second, column="zip", by=by)
    assert (result.pvalue, len(result.parts)) == (expected.pvalue, len(expected.parts))
    assert not result.untested


@pytest.mark.parametrize("name", ["size", "len", "count_star()", 0])
def test_the_counts_of_a_group_by_are_not_taken_for_samples(name):
    counts = pd.DataFrame({"page": range(2000), name: np.arange(2000) % 9 + 1})
    with pytest.raises(InputError, match="could hold counts or values"):
        evenly.closeness(counts, counts.assign(page=counts.page + 2000))


@pytest.mark.parametrize("unit", ["D", "W", "M", "Q"])
@pytest.mark.parametrize("as_text", [False, True])
def test_periods_are_untested_like_dates(unit, as_text):
    periods = (list(pd.period_range(start, periods=2, freq=unit)) for start in ("2023", "2024"))
    first, second = (list(map(str, each)) if as_text else each for each in periods)
    assert compared(first, second).startswith("dates or times")


def test_a_stray_word_among_numbers_is_no_change_of_type():
    assert compared([4, 5, 6], [40, 50, 60, "error"]) == "fail"
