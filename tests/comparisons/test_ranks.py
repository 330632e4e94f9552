"""The cells at pooled ranks, against a plain sort and on every route."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.core.batch import Batch
from evenly.counting.blocks import count_by_kind, join_blocks
from evenly.counting.coding import Coding
from evenly.inputs.coerce import as_source
from evenly.inputs.passes import counted_together, summary_of
from evenly.questions.closeness import sorting
from evenly.summaries import ranks


def cells_of(*samples):
    with counted_together(list(map(as_source, samples)), None) as summarise:
        return ranks.rank_cells(summarise)


def table(cells):
    edges = [list(map(cells.label, each)) for each in (cells.lows, cells.highs)]
    return *edges, cells.counts.tolist()


def by_workers(samples, workers, sent):
    def summarise(new):
        whole = new()
        for worker in range(workers):
            coding = Coding(None)
            held = [side[side.astype(int) % workers == worker] for side in samples]
            counted = [count_by_kind([Batch((s,))] if len(s) else [], coding, None) for s in held]
            summary = summary_of(list(join_blocks(counted, coding)), 0, new)
            summary.shrink()
            sent.append(sum(len(part.lows) for part in summary._parts))
            whole.merge(summary)
        return whole

    return ranks.rank_cells(summarise)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 5), st.sampled_from([3, 100, 10**6]), st.booleans())
def test_cells_are_exact_however_the_values_are_split(seed, workers, spread, fractions):
    rng = np.random.default_rng(seed)
    samples = [(rng.standard_t(2, size) * spread).round(int(fractions)) for size in (700, 2000)]
    cells = cells_of(*samples)
    for side, counts in zip(samples, cells.counts, strict=True):
        inside = (side >= cells.lows[:, None]) & (side <= cells.highs[:, None])
        assert inside.sum(axis=1).tolist() == counts.tolist()
        assert counts.sum() == len(side)
    cuts = np.sort(np.concatenate(samples))[ranks.cut_ranks(2700) - 1]
    assert np.isin(cuts, cells.lows[cells.lows == cells.highs]).all()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranks, "STRETCHES", 64)
        assert table(by_workers(samples, workers, [])) == table(cells)


def test_a_worker_sends_little():
    samples, sent = np.random.default_rng(0).normal(0, 1000, (2, 200_000)), []
    assert table(by_workers(samples, 2, sent)) == table(cells_of(*samples))
    assert max(sent) <= ranks.STRETCHES + 5 * ranks.MOST_SLICES
    assert len(sent) <= 2 * 3


START = datetime(2024, 1, 1)


@pytest.mark.parametrize(
    "rising",
    [
        [-np.inf, -1, 0.5, 2**70, np.inf],
        [2**60, 2**60 + 1, 2**63 + 1, 2**63 + 2],
        [-(2**62) - 1, -(2**62), 2**62 + 1],
        [-1, Decimal("0.1"), Decimal("0.2"), 7],
        ["-inf", "-1.5", "1e-3", "02", "3", "10.0"],
        ["2023-12-31", "2024-01-01T00:00:00.000000001", "2024-01-01 09:30", "2024-01-02"],
        ["2024-01-01T12:00+05:00", "2024-01-01T08:00:00Z", "2024-01-01T07:00-02:00"],
        [date(1, 1, 1), START + timedelta(hours=1), date(9999, 1, 1)],
        [START.replace(hour=hour, tzinfo=UTC) for hour in (0, 9, 10)],
        [time(0), time(9, 30), time(10)],
        np.array([-1, 0, 1, 1000, 1001], "m8[ns]"),
    ],
    ids=lambda values: str(values[1]),
)
def test_each_kind_of_value_keeps_its_order(rising):
    times = range(1, len(rising) + 1)
    cells = cells_of(
        [value for value, n in zip(rising, times, strict=True) for _ in range(n)][::-1]
    )
    assert cells.counts.tolist() == [list(times)]
    assert len({*map(cells.label, cells.highs)}) == len(rising)


@pytest.mark.parametrize(
    "values",
    [["1.5", "n/a"], ["1.5", "nan"], ["1.5", ""], ["1-2", "3"], ["1_0", "2.5"], [1.5, START],
     ["2024-13-01", "2024-01-01"], ["2024-01-01", "7"], [(1, 2), (3, 4)], [b"1", b"2"]],
)  # fmt: skip
def test_other_values_have_no_order(values):
    assert cells_of(values) is None


def test_text_keeps_its_own_equality():
    assert evenly.closeness(["1.5", "1.50", "2.5"] * 9, ["1.5", "1.50", "2.5"] * 7).distinct == 3


@pytest.mark.parametrize("kind", ["floats", "rounded", "float32", "integers", "gaps", "apart"])
def test_every_route_gives_one_result(kind, tmp_path, monkeypatch):
    first, second = np.random.default_rng(0).normal([[0], [0.2]], 1, (2, 3000))
    first[:2] = -0.0, 0.0
    first, second = {
        "floats": (np.append(first, [np.inf, -np.inf]), second),
        "rounded": (first.round(3), second.round(3)),
        "float32": (first[1:].astype(np.float32), second[:500]),
        "integers": ((first * 1e4).astype(int), (second * 1e4).astype(int)),
        "gaps": ((first * 100).astype(int) + 500, (second * 100).astype(int) + 500),
        "apart": (first, second + 100),
    }[kind]
    compare = partial(evenly.closeness, delta=0.05)
    expected = compare(first, second).to_dict()
    assert expected["verdict"] == "fail"
    assert compare(evenly.count(first), evenly.count(second)).to_dict() == expected
    frames = [pl.LazyFrame({"x": side}) for side in (first, second)]
    assert compare(*frames).to_dict() == expected
    for name, side in zip("ab", (first, second), strict=True):
        (tmp_path / name).write_text("\n".join(map(str, side.tolist())).replace("-0.0\n", "0.0\n"))
    from_text = compare(evenly.read(tmp_path / "a"), evenly.read(tmp_path / "b"))
    assert from_text.pvalue == expected["pvalue"]
    assert from_text.findings[0].text == expected["findings"][0]["text"]
    monkeypatch.setattr(sorting, "LEAST_ROWS", 256)
    assert kind == "gaps" or sorting.sorted_together((as_source(first), as_source(second)))
    assert compare(first, second).to_dict() == expected


def test_large_samples_of_floats_that_were_rounded_differently_are_refused():
    rng = np.random.default_rng(0)
    first, second = rng.choice(rng.random(40_000), (2, 100_000))
    assert sorting.sorted_together((as_source(first), as_source(second.astype(np.float32))))
    with pytest.raises(evenly.InputError, match="float32"):
        evenly.closeness(first, second.astype(np.float32))


def test_floats_of_two_widths_do_not_fail_for_the_narrower_ones_repeats():
    first, second = np.random.default_rng(0).normal(size=(2, 200_000))
    assert evenly.closeness(first, second[:500].astype(np.float32)).verdict != "fail"
    with pytest.raises(evenly.InputError, match="written"):
        evenly.closeness(first, second.astype(np.float32))
    assert evenly.closeness(first.astype(np.float32), second.astype(np.float32)).passed
