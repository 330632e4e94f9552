"""by=: a question asked of each group, under one delta."""

import json
from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import evenly
from evenly import InputError
from evenly.cli.main import main
from evenly.counting.spill import SpillFile

SPLIT = {"a": 1, "b": 1}
BY = {"column": "arm", "by": "country"}


def countries(seed, lost=0.0, count=60, users=2000):
    """The first country loses a share of arm b."""
    rng = np.random.default_rng(seed)
    names = np.repeat([f"c{n}" for n in range(count)], users)
    frame = pl.DataFrame({"country": names, "arm": rng.choice(["a", "b"], len(names))})
    is_lost = (names == "c0") & (frame["arm"] == "b").to_numpy() & (rng.random(len(names)) < lost)
    return frame.filter(~is_lost)


def test_one_country_that_loses_a_quarter_of_an_arm_is_named():
    frame = countries(0, lost=0.25)
    assert evenly.identity(frame, SPLIT, column="arm").passed
    for result in (
        evenly.identity(frame, SPLIT, **BY),
        evenly.uniformity(frame, ["a", "b"], **BY),
        evenly.closeness(frame, **BY),
    ):
        assert result.verdict == "fail"
        assert result.samples == len(frame)
        assert next(iter(result.parts)) == result.findings[0].labels[0] == "c0"
        assert result.statistic == 1
        assert result.pvalue == pytest.approx(60 * result.parts["c0"].pvalue)
        assert "1 of 60 groups: 'c0'" in result.title()
        assert len(str(result).splitlines()) < 24


def test_a_part_is_the_test_of_its_own_rows():
    frame = countries(1, lost=0.5, count=4)
    ours, rest = (frame.filter((pl.col("country") == "c0") == own)["arm"] for own in (True, False))
    options = {"delta": 0.0625, "power": 0.75}
    part = evenly.identity(frame, {"a": 4, "b": 3}, delta=0.25, **BY).parts["c0"]
    assert part.to_dict() == evenly.identity(ours, {"a": 4, "b": 3}, **options).to_dict()
    part = evenly.closeness(frame, delta=0.25, **BY).parts["c0"]
    assert part.to_dict() == evenly.closeness(rest, ours, **options).to_dict()


def test_a_thousand_correct_groups_fail_at_most_delta_of_the_time():
    rng, fails = np.random.default_rng(0), 0
    table = {"group": np.repeat(np.arange(1000), 3), "arm": np.tile([0, 1, 2], 1000)}
    for _ in range(8):
        table["n"] = rng.multinomial(3000, [0.5, 0.3, 0.2], 1000).ravel()
        result = evenly.identity(table, [5, 3, 2], column="arm", count_column="n", by="group")
        fails += not result.passed
    # Two or more have a chance below 0.003. With delta for each group, all eight would fail.
    assert fails <= 1


def test_two_tables_are_compared_within_each_group():
    first, second = countries(2, count=3), countries(3, lost=0.6, count=4)
    result = evenly.closeness(first, second, **BY)
    assert [part.verdict for part in result.parts.values()] == ["fail", "pass", "pass"]
    assert result.to_dict()["untested"] == [{"part": "c3", "reason": "not in the first table"}]
    result = evenly.closeness(first, countries(3, count=4), **BY)
    assert (result.verdict, result.scope) == ("pass", "views")


def test_several_columns_make_one_key_and_a_missing_one_is_a_group():
    frame = pd.DataFrame({"os": ["x", "x", None] * 50, "v": [1, 2, 2] * 50, "arm": ["a", "b"] * 75})
    options = {"column": "arm", "by": ["os", "v"]}
    assert set(evenly.identity(frame, SPLIT, **options).parts) == {("x", 1), ("x", 2), (None, 2)}
    assert evenly.identity(frame, SPLIT, missing="drop", **options).samples == 100
    with pytest.raises(InputError, match="index 2 of column 'os' has a missing value"):
        evenly.identity(frame, SPLIT, missing="refuse", **options)


def test_the_worst_verdict_is_the_whole_one():
    counts = {"g": [1, 1, 2, 2], "arm": ["a", "b"] * 2, "n": [5020, 4980, 3, 4]}
    options = {"column": "arm", "count_column": "n", "by": "g"}
    result = evenly.identity(counts, SPLIT, **options)
    assert (result.verdict, list(result.parts)) == ("inconclusive", [2, 1])
    assert result.parts["1"].passed
    assert result.samples_needed > result.samples
    counts["n"] = [10**6, 10**6, 52_000, 48_000]
    assert evenly.identity(counts, SPLIT, **options).verdict == "fail"
    assert evenly.identity(counts, SPLIT, tolerance=0.05, **options).passed
    assert (
        evenly.uniformity(counts | {"n": [10**12] * 4}, ["a", "b"], **options).verdict == "too_even"
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_and_the_command_give_what_a_frame_gives(tmp_path, suffix):
    frame, path = countries(4, lost=0.5, count=6), tmp_path / f"t.{suffix}"
    frame = frame.with_columns(pl.col("country").replace("c5", None))
    getattr(frame, f"write_{suffix}")(path)
    expected = evenly.closeness(frame, **BY).to_dict()
    assert evenly.closeness(evenly.read(path), **BY).to_dict() == expected
    assert evenly.closeness(evenly.read(path, **BY)).to_dict() == expected
    page = tmp_path / "page.html"
    flags = ["--column", "arm", "--by", "country", "--json", "--report", str(page)]
    done = CliRunner().invoke(main, ["compare", str(path), *flags])
    assert (done.exit_code, json.loads(done.stdout)) == (1, expected)
    assert page.read_text().count("<figure>") == 1 + expected["statistic"]


def test_groups_past_the_memory_wait_on_disk(tmp_path, monkeypatch):
    rng, stored, store = np.random.default_rng(5), [], SpillFile.store
    monkeypatch.setattr(SpillFile, "store", lambda *given: stored.append(1) or store(*given))
    frame = pl.DataFrame(
        {"g": rng.integers(3, size=100_000), "id": rng.integers(2**30, size=100_000)}
    )
    frame.write_parquet(tmp_path / "t.parquet")
    expected = evenly.uniformity(frame, 2**30, column="id", by="g").to_dict()
    assert not stored
    file = evenly.read(tmp_path / "t.parquet", column="id", by="g", memory="1MB")
    assert evenly.uniformity(file, 2**30).to_dict() == expected
    assert stored


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"arm": [0, 1], "g": [1, 2, 3]}, {}, "columns 'arm', 'g' differ in length: 2, 3"),
        ({"arm": [0, 1], "h": [1, 2]}, {}, "has no column 'g'; its columns are 'arm'"),
        ({"arm": [0, 1], "g": ["x", "x"]}, {}, "only one group, 'x'"),
        ({"arm": np.zeros(10_001, int), "g": np.arange(10_001)}, {}, "more than 10,000 groups"),
        ({"arm": [0, 7], "g": [1, 2]}, {}, "7 at a row of group 2 is outside"),
        ({"arm": [0, 1], "g": [1, 2]}, {"order": True}, "cannot test order"),
        ({"arm": [0, 1], "g": [1, 2]}, {"delta": 1e-18}, "must be at least 2e-18"),
        ({"arm": [], "g": []}, {}, "is empty"),
    ],
)
def test_bad_tables_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        evenly.uniformity(table, range(2), column="arm", by="g", **options)


def test_look_alike_labels_in_the_last_groups_are_refused():
    frame = {"group": list("abc") * 200, "plan": ["free", "paid", "paid "] * 200}
    with pytest.raises(evenly.InputError, match="paid"):
        evenly.closeness(frame, column="plan", by="group")


def test_no_size_is_promised_if_a_group_lies_at_the_tolerance():
    frame = {"group": list("aabb"), "arm": list("xyxy"), "n": [7000, 3000] * 2}
    options = {"column": "arm", "count_column": "n", "by": "group", "tolerance": 0.2}
    result = evenly.identity(frame, {"x": 1, "y": 1}, **options)
    assert (result.verdict, result.samples_needed) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("keys", "is_refused"),
    [
        (["34", "34.0"], True),
        (["True", "true"], True),
        (["2024-01-31", "01/31/2024"], True),
        (["NY", "ny"], False),
        (["7", "007"], False),
        (["0.0", "-0.0"], False),
        (["3.1", "3.9", "3.10"], False),
    ],
)
@pytest.mark.parametrize(
    "ask",
    [
        lambda frame: evenly.uniformity(frame, 2, column="arm", by="key"),
        lambda frame: evenly.closeness(frame, frame, column="arm", by="key"),
        evenly.independence,
    ],
)
def test_a_figure_in_two_spellings_is_not_two_keys(ask, keys, is_refused):
    frame = pd.DataFrame({"key": np.repeat(keys, 40), "arm": [0, 1] * 20 * len(keys)})
    with pytest.raises(evenly.InputError, match="alike") if is_refused else nullcontext():
        ask(frame)
