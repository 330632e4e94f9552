"""The screen reads what the checks read, and never clears a sample that they reject."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import Floats
from evenly.domains.integers import Integers
from evenly.views.builtin import integers
from evenly.views.catalogue import views_of
from evenly.views.evidence import screen_of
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


@pytest.mark.parametrize("size", [17, 100, 256, 4096, 4097, 25_000, 2**16, 100_001, 2**17])
def test_folding_a_histogram_gives_the_tables_of_its_rows(monkeypatch, size):
    family = views_of(Integers(range(size))).families[0]
    codes = np.append(np.random.default_rng(0).integers(size, size=3000), [0, 1, size - 1])
    monkeypatch.setattr(integers, "_MOST_FOLDED", 0)
    folded = family.fold(np.bincount(codes))
    np.testing.assert_equal(folded, family.count(codes.astype(np.uint64), None))


@pytest.mark.parametrize("size", [6, 16, 20, 100, 1000, 5000, 2**32, 10**15, "labels"])
def test_it_clears_most_fair_samples_and_none_that_a_check_rejects(examine, size):
    rng, outcomes = np.random.default_rng(0), []
    domain = [f"arm {number}" for number in range(40)] if size == "labels" else range(size)
    size = len(domain)
    for trial in range(60):
        codes = rng.integers(size, size=rng.integers(100, 3000))
        # From nothing to a plain fault, so that many samples lie near the limits.
        some = codes[: int(max(trial - 15, 0) / 9 * np.sqrt(len(codes)))]
        faults = some // 2, some - some % 3, some & ~2, np.append(0 * some[::6], some)[: len(some)]
        some[:] = faults[trial % 4]
        seen = examine([domain[code] for code in codes.tolist()], domain, 0.05)
        outcomes.append((screen_of(seen.views).clears(seen.survey, seen.level), bool(seen._failed)))
    assert (True, True) not in outcomes
    assert (False, True) in outcomes
    assert outcomes[:15].count((True, False)) >= 10
