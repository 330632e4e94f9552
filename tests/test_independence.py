"""Whether two columns are independent."""

import itertools
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evenly
from evenly.core.batch import Batch
from evenly.inputs.coerce import as_source
from evenly.inputs.source import BatchSource
from evenly.questions.independence import reading
from evenly.questions.independence.chain import chained_deviates
from evenly.questions.independence.distance import gap_in_views
from evenly.questions.independence.fourfolds import Fourfolds


def of_table(table, **options):
    counts = {(f"r{i}", f"c{j}"): int(count) for (i, j), count in np.ndenumerate(table)}
    return evenly.independence(counts, **options)


def tables_with(rows, columns):
    for top in itertools.product(*(range(total + 1) for total in columns)):
        if sum(top) == rows[0]:
            below = tables_with(rows[1:], np.subtract(columns, top)) if rows[1:] else [[]]
            yield from ([top, *rest] for rest in below)


def zipf(rng, values, size):
    weights = 1 / np.arange(1, values + 1)
    return rng.choice(values, size, p=weights / weights.sum())


@pytest.mark.parametrize(
    "margins", [((9, 14), (12, 11)), ((5, 4, 3), (6, 4, 2)), ((7, 6), (5, 4, 3, 1))]
)
def test_small_tables_match_enumeration(margins):
    tables = np.array(list(tables_with(*margins)))
    chances = stats.random_table(*margins).pmf(tables)
    means = np.outer(*margins) / sum(margins[0])
    scores = ((tables - means) ** 2 / means).sum(axis=(1, 2))
    for table, score in zip(tables, scores, strict=True):
        assert of_table(table).pvalue == pytest.approx(chances[scores >= score - 1e-9].sum())


def test_false_alarms_of_ordered_values_sum_to_at_most_delta():
    margins = (5, 5, 4), (6, 4, 4)
    tables = np.array(list(tables_with(*margins)))
    pvalues = np.array([evenly.independence(dict(np.ndenumerate(t))).pvalue for t in tables])
    chances = stats.random_table(*margins).pmf(tables)
    assert pvalues.min() < 0.001
    for delta in np.unique(pvalues):
        assert chances[pvalues <= delta].sum() <= delta + 1e-12


@given(st.lists(st.integers(0, 30) | st.integers(3000, 3400), min_size=4, max_size=4))
@settings(deadline=None, derandomize=True, max_examples=60)
def test_tails_match_scipy(cells):
    a, b, c, _ = cells
    law = stats.hypergeom(sum(cells) + 1, a + b, a + c)
    ours = Fourfolds(*np.array([[a], [a + b], [a + c]]), sum(cells) + 1)
    theirs = law.cdf(a) if ours.excess[0] < 0 else law.sf(a - 1)
    assert math.exp(ours.log_tails()[0]) == pytest.approx(theirs, rel=1e-4, abs=1e-30)


@pytest.mark.parametrize("rows", [60, 10**5, 10**17])
def test_chained_deviates_are_standard_normal(rows):
    rng = np.random.default_rng(0)
    chances = np.outer(*rng.dirichlet([3] * 8, 2)).ravel()
    tables = rng.multinomial(rows, chances, 40).reshape(-1, 8, 8)
    deviates = np.ravel([chained_deviates(table, rng) for table in tables])
    assert stats.kstest(deviates, "norm").pvalue > 0.001


def test_sparse_independent_columns_seldom_fail():
    rng = np.random.default_rng(0)
    draws = ((zipf(rng, 200, 1000), zipf(rng, 200, 1000)) for _ in range(40))
    assert sum(evenly.independence(*each, delta=0.05).verdict == "fail" for each in draws) <= 6


def test_flags_that_share_a_hash_go_together():
    hashes, salted = np.random.default_rng(0).random((2, 10_000))
    result = evenly.independence(hashes < 0.1, hashes < 0.1)
    assert result.verdict == "fail"
    assert "go together" in result.findings[0].text
    assert result.findings[0].labels == (True, True)
    assert 0.05 < result.distance_at_least < 0.18
    assert evenly.independence(hashes < 0.1, salted < 0.11).passed


def test_independent_columns_pass():
    rng = np.random.default_rng(0)
    for columns, scope in [
        (rng.integers(10, size=(2, 10_000)), "whole"),
        (rng.integers(100, size=(2, 160_000)), "whole"),
        (rng.normal(size=(2, 10_000)), "views"),
        ((rng.choice(list("abc"), 10_000), rng.normal(size=10_000)), "views"),
    ]:
        result = evenly.independence(*columns)
        assert (result.verdict, result.scope) == ("pass", scope)
        assert ("covers" in str(result)) == (scope == "views")


def test_many_whole_numbers_pass_on_views_only_if_asked():
    columns = np.random.default_rng(0).integers(10**6, size=(2, 10_000))
    assert "--scope views" in " ".join(str(evenly.independence(*columns)).split())
    assert evenly.independence(*columns, scope="views").passed


def test_a_few_equal_rows_among_many_values_fail():
    rng = np.random.default_rng(0)
    first, second = rng.integers(1000, size=(2, 5000))
    second[:500] = first[:500]
    result = evenly.independence([f"a{x}" for x in first], [f"b{x}" for x in second], delta=1e-9)
    assert result.findings[0].check == "repeats"


def test_a_trend_shows():
    draws = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], (20, 400))
    results = [evenly.independence(each) for each in draws]
    assert sum(result.verdict == "fail" for result in results) >= 18
    assert results[0].correlation == pytest.approx(stats.spearmanr(draws[0]).statistic)
    days = np.datetime64("2024-01-01") + np.arange(300)
    assert (
        "falls"
        in evenly.independence(days, draws[0, :300, 0] - np.arange(300) / 99).findings[0].text
    )


def test_a_curve_without_correlation_fails():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    assert evenly.independence(x, x**2 + 2 * noise).verdict == "fail"


@pytest.mark.parametrize(("values", "rows"), [(2, 3000), (10, 10_000)])
def test_bounds_hold_for_a_far_source(values, rows):
    rng = np.random.default_rng(0)
    chances = (1 + 0.2 * (-1) ** np.indices((values, values)).sum(axis=0)) / values**2
    for table in rng.multinomial(rows, chances.ravel(), 20):
        result = of_table(table.reshape(values, values), tolerance=0.1)
        assert result.distance_at_least <= 0.1 <= result.distance_at_most
        assert result.verdict == "inconclusive"


@given(st.integers(0, 1000), st.integers(20, 60))
@settings(deadline=None, derandomize=True, max_examples=15)
def test_the_gap_in_views_covers_every_pair_of_intervals(seed, rows):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows))
    joint = reading.joint_of(as_source(np.column_stack([x, x + seed % 3 * noise])))
    gaps = joint.binned(*[np.arange(rows + 1)] * 2) / rows - 1 / rows**2
    sums = np.pad(gaps.cumsum(axis=0).cumsum(axis=1), (1, 0))
    assert np.ptp(sums[:, None] - sums, axis=2).max() <= gap_in_views(joint, 0.1) + 1e-12


@pytest.mark.parametrize("missing", ["value", "drop"])
@pytest.mark.parametrize("kind", ["labels", "floats", "dates"])
def test_every_route_gives_one_result(kind, missing, tmp_path, monkeypatch):
    import duckdb

    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    arms = np.array(["a", "bb", "7", None])[(x > 0) + rng.integers(3, size=600)]
    values = {
        "labels": [f"v{int(each * 3)}" for each in x],
        "floats": x.round(2) + 0,  # As text, -0.0 is another label than 0.0.
        "dates": np.datetime64("2024-01-01") + (x * 30).astype(int),
    }
    frame = pl.DataFrame({"arm": arms.tolist(), "value": values[kind]})
    options = {"column": ["arm", "value"], "missing": missing}
    expected = evenly.independence(frame, **options).to_dict()
    assert expected["findings"]
    frame.write_csv(tmp_path / "rows.csv")
    frame[:200].write_parquet(tmp_path / "a.parquet")
    frame[200:].write_parquet(tmp_path / "b.parquet")
    monkeypatch.setattr(reading, "_WAITING_ROWS", -1000)
    files = evenly.read(tmp_path / "rows.csv"), evenly.read(sorted(tmp_path.glob("*.parquet")))
    for route in (frame.reverse(), frame.lazy(), duckdb.from_arrow(frame.to_arrow()), *files):
        assert evenly.independence(route, **options).to_dict() == expected
    if missing == "value":
        batches = BatchSource([Batch(tuple(map(list, part))) for part in frame.iter_slices(100)])
        assert evenly.independence(batches).to_dict() == expected
    counts = frame.group_by("arm", "value").len()
    assert evenly.independence(counts, count_column="len", **options).to_dict() == expected
    assert evenly.independence(frame, missing=missing).to_dict() == expected
    swapped = evenly.independence(frame["value"], frame["arm"], missing=missing)
    assert swapped.pvalue == expected["pvalue"]


def test_each_unit_counts_once():
    frame = pd.DataFrame(
        {"user": [1, 2, 3, 4] * 50, "a": list("xxyy") * 50, "b": list("ppqq") * 50}
    )
    result = evenly.independence(frame, column=["a", "b"], unit="user")
    assert (result.samples, result.pvalue) == (4, pytest.approx(1 / 3))


def test_a_constant_column_shows_nothing():
    result = evenly.independence(["a"] * 3000, range(3000))
    assert (result.verdict, result.pvalue) == ("pass", 1)
    assert "always 'a'" in str(result)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (([1, 2, 3], [1, 2]), {}, "differ in length: 3, 2"),
        (([1, 2, 3],), {}, "needs two columns"),
        (({"a": [1], "b": [2]},), {"column": "a"}, "needs two columns"),
        (([1, None], [1, 2]), {}, "missing"),
        (([], []), {}, "no samples|empty"),
    ],
)
def test_bad_input_is_refused(columns, options, message):
    with pytest.raises(evenly.InputError, match=message):
        evenly.independence(*columns, **options)


def test_the_command_reports_and_draws(tmp_path):
    from click.testing import CliRunner

    from evenly.cli.main import main

    (tmp_path / "rows.csv").write_text("arm,country,n\na,US,90\na,FR,10\nb,US,10\nb,FR,90\n")
    arguments = ["--column", "arm", "--column", "country", "--count-column", "n"]
    page = tmp_path / "page.html"
    run = CliRunner().invoke(
        main, ["independence", str(tmp_path / "rows.csv"), *arguments, "--report", str(page)]
    )
    assert run.exit_code == 1
    assert "column 'arm' and column 'country' are not independent" in run.output
    assert "Which values go together" in page.read_text()


def test_a_ring_is_not_called_a_trend():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 5000)
    findings = evenly.independence(np.cos(angles), np.sin(angles)).findings
    assert findings
    assert "trend" not in [finding.check for finding in findings]


def test_a_fail_on_distinct_labels_has_a_finding():
    names = [f"user{number}" for number in range(5000)]
    result = evenly.independence(names, names)
    assert (result.verdict, len(result.findings)) == ("fail", 1)


def test_a_crosstab_is_not_taken_for_two_columns():
    table = pd.crosstab(pd.Series(list("ab") * 50), pd.Series(list("xy") * 50))
    with pytest.raises(evenly.InputError, match="stack"):
        evenly.independence(table)
    assert evenly.independence(evenly.Counts(table.stack())).samples == 100


def test_one_odd_cell_among_many_is_named():
    rng = np.random.default_rng(0)
    first, second = rng.integers(300, size=(2, 500_000))
    first[:40], second[:40] = 7, 211
    assert evenly.independence(first, second).findings[0].labels == (7, 211)


def test_too_many_distinct_pairs_for_the_memory_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_FEW_PAIRS", 100)
    pairs = np.random.default_rng(0).random((10_001, 2))
    np.save(tmp_path / "pairs.npy", pairs)
    with pytest.raises(evenly.InputError, match=r"over 10,000 distinct pairs.*--memory"):
        evenly.independence(evenly.read(tmp_path / "pairs.npy", memory="1MB"))
    roomy = evenly.independence(evenly.read(tmp_path / "pairs.npy", memory="2MB"))
    assert roomy.to_dict() == evenly.independence(pairs).to_dict()


def test_swapping_two_columns_of_floats_changes_no_figure():
    first, second = np.random.default_rng(0).random((2, 500))
    assert evenly.independence(first, second).pvalue == evenly.independence(second, first).pvalue


def test_a_lazy_frame_of_two_columns_needs_no_names():
    frame = pl.DataFrame({"a": list("xxyy") * 9, "b": list("ppqq") * 9})
    assert evenly.independence(frame.lazy()).to_dict() == evenly.independence(frame).to_dict()


def test_columns_whose_pairing_is_in_doubt_are_refused():
    series = pd.Series(np.arange(3000) % 7)
    with pytest.raises(evenly.InputError, match="one index in different orders"):
        evenly.independence(series, series.sample(frac=1, random_state=0))
    assert evenly.independence(series, series.set_axis(series.index + 5)).verdict == "fail"
    for column in ("ab", {1, 2}, {1: 2, 3: 4}):
        with pytest.raises(evenly.InputError, match="cannot be paired"):
            evenly.independence([1, 2], column)
