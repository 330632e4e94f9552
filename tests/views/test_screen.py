"""The screen reads what the checks read, and never clears a sample that they reject."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import Floats
from evenly.domains.integers import Integers
from evenly.views import screen
from evenly.views.catalogue import views_of
from evenly.views.check import Check, spread_of, usual_pearson
from evenly.views.family import ViewFamily

SIZES = st.integers(17, 5000) | st.integers(5, 64).flatmap(
    lambda bits: st.just(2**bits) | st.integers(2 ** (bits - 1) + 1, 2**bits)
)


@settings(max_examples=40)
@given(SIZES.map(lambda size: Integers(range(size))) | st.integers(5, 53).map(Floats))
def test_the_quick_cells_are_those_of_the_checks(domain):
    views = views_of(domain)
    tables = views.count(np.random.default_rng(0).integers(domain.size, size=999, dtype=np.uint64))
    family = views.families[0]
    np.testing.assert_equal(family.cells(tables), ViewFamily.cells(family, tables))


@pytest.mark.parametrize("size", [3, 16, 17, 61, 62, 63, 124, 256, 1000])
def test_cells_summed_from_the_values_are_those_of_the_checks(examine, size):
    seen = examine(np.random.default_rng(0).integers(size, size=9999), range(size))
    cells = seen.views.families[0].cells(seen.survey.view_counts)
    summed = screen._screen(seen.views)._observed(seen.survey)[:-2]
    np.testing.assert_array_equal(summed, np.concatenate([*cells.values()]))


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
