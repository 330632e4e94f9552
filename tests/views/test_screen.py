"""The screen reads what the checks read, and never clears a sample that they reject."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import Floats
from evenly.domains.integers import Integers
from evenly.views import distance, screen
from evenly.views.catalogue import views_of
from evenly.views.check import Check, spread_of, usual_pearson

SIZES = st.integers(17, 5000) | st.integers(5, 64).flatmap(
    lambda bits: st.just(2**bits) | st.integers(2 ** (bits - 1) + 1, 2**bits)
)


@settings(max_examples=40)
@given(SIZES.map(lambda size: Integers(range(size))) | st.integers(5, 53).map(Floats))
def test_the_quick_cells_are_those_of_the_checks(domain):
    views = views_of(domain)
    tables = views.count(np.random.default_rng(0).integers(domain.size, size=999, dtype=np.uint64))
    observed = screen._by_view(views.checks(tables, 999), lambda check: check.observed)
    np.testing.assert_equal(views.families[0].cells(tables), observed)


@pytest.mark.parametrize("size", [3, 16, 17, 55, 56, 57, 112, 256, 1000])
def test_cells_summed_from_the_values_are_those_of_the_checks(examine, size):
    seen = examine(np.random.default_rng(0).integers(size, size=9999), range(size))
    checks = seen.views.checks(seen.survey.view_counts, 9999)
    cells = screen._by_view(checks, lambda check: check.observed)
    quick = screen._screen(seen.views)
    in_order = [cells[name] for name in quick._cells(seen.survey.view_counts)]
    np.testing.assert_array_equal(quick._observed(seen.survey)[:-2], np.concatenate(in_order))


@pytest.mark.parametrize("size", [6, 16, 20, 100, 1000, 5000, 2**32, 10**15, "labels", "bare"])
def test_it_clears_most_fair_samples_and_none_that_a_check_rejects(examine, size):
    rng, outcomes = np.random.default_rng(0), []
    domain = [f"arm {number}" for number in range(40)] if isinstance(size, str) else range(size)
    stated, size = len(domain) if size == "bare" else domain, len(domain)
    for trial in range(60):
        codes = rng.integers(size, size=rng.integers(100, 3000))
        # From nothing to a plain fault, so that many samples lie near the limits.
        some = codes[: int(max(trial - 15, 0) / 9 * np.sqrt(len(codes)))]
        faults = some // 2, some - some % 3, some & ~2, np.append(0 * some[::6], some)[: len(some)]
        some[:] = faults[trial % 4]
        seen = examine([domain[code] for code in codes.tolist()], stated, 0.05)
        cleared = screen.clears(seen.views, seen.survey, seen.level)
        outcomes.append((cleared, seen.pvalue <= seen.level))
    assert (True, True) not in outcomes
    assert (False, True) in outcomes
    assert outcomes[:15].count((True, False)) >= 12


@pytest.mark.parametrize(("cells", "samples"), [(10, 60), (16, 5000), (256, 300), (256, 10**5)])
def test_a_row_with_a_usual_pearson_statistic_is_far_from_failing(cells, samples):
    """The default delta asks 8 nats or more of one row."""
    rng, weight = np.random.default_rng(0), samples * np.sqrt(cells) / 7
    rows = rng.multinomial(samples, rng.dirichlet(np.full(cells, weight / cells), 2000))
    spread = spread_of(Check("rows", rows, samples, 1 / cells, None))
    is_usual = spread._pearson <= usual_pearson(cells - 1)
    assert 0.1 < is_usual.mean() < 0.9
    assert np.mean(spread.log_factors(weight)[is_usual] > 8) < 0.005


@settings(max_examples=30)
@given(SIZES | st.integers(3, 16), st.sampled_from([0.9, 0.01, 1e-12]), st.integers(1, 10**6))
def test_what_it_clears_cannot_fail_a_covered_view(size, level, samples):
    views = views_of(Integers(range(size)))
    allowed = samples * distance.unrejected(views.coverage, samples, level)
    if size <= 16:
        assert np.sqrt(usual_pearson(size - 1) * samples) / 2 < allowed
        return
    quick = screen._screen(views)
    cells = quick._cells(views.count(np.zeros(1, np.uint64)))
    names = np.repeat([*cells], [*map(len, cells.values())])
    deviance = quick._deviances(level)[:-2][names == "single bits"].max()
    assert np.sqrt(deviance * samples / 2) < allowed
