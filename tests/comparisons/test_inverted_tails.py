"""Tails from the characteristic function, against random tables and a finer grid."""

import numpy as np
import pytest

import evenly
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.identity.statistic import IdentityTest, Reference
from evenly.tails.tables import fourier
from evenly.tails.tables.laws import Table
from tests.support.comparison_sources import zipf

DRAWS = 20_000


@pytest.mark.parametrize(
    ("samples", "other"), [(3000, 0), (10**6, 0), (3000, 3000), (3000, 30_000)]
)
def test_the_tail_is_that_of_random_tables(samples, other, monkeypatch):
    rng, chances = np.random.default_rng(0), zipf(60)
    counts = rng.multinomial(samples, chances)
    test = IdentityTest(counts, Reference(chances))
    if other:
        test = ClosenessTest(JointProfile.of_rows(counts, rng.multinomial(other, chances)))
    sizes, _ = test.table.one_by_one()
    drawn = test.law.draw(sizes, DRAWS, rng)
    drawn = drawn[np.argsort(-test.score(drawn, sizes).sum(axis=1))]
    shares = np.array([0.001, 0.01, 0.05, 0.5, 0.9])

    def tails():
        rows = drawn[(shares * DRAWS).astype(int)]
        tables = (Table(test.law, sizes, row, np.ones(len(row), int)) for row in rows)
        return np.array([fourier.fourier_tail(each, test.score, 0, test.spread) for each in tables])

    found = tails()
    assert (abs(found - shares) < 4 * np.sqrt(shares / DRAWS)).all()
    finer = {"_GRIDS": ((64, 18),), "_PERIOD": 24, "_TOTAL_PERIOD": 8, "_MOST_COUNTS": 192}
    for name, value in (finer | {"FOURIER_ERROR": 1e-9, "_SAFETY": 1}).items():
        monkeypatch.setattr(fourier, name, value)
    exact = tails()
    assert (exact <= found).all()
    assert (found < 1.02 * exact + 1e-5).all()


def test_a_statistic_on_a_lattice_is_not_inverted():
    chances = np.full(200, 1 / 200)
    test = IdentityTest(np.random.default_rng(0).multinomial(500, chances), Reference(chances))
    assert fourier.fourier_tail(test.table, test.score, 0, test.spread) is None


@pytest.mark.parametrize("paired", [False, True])
def test_a_thinly_spread_difference_fails_however_far_out_it_lies(paired):
    """No single value shows it, and the grid of frequencies is periodic in the statistic."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.full(3000, 8))
    signs, other = rng.choice([-1, 1], 3000), rng.multinomial(10**6, chances)
    for change in np.linspace(0.08, 0.16, 5):
        source = chances * (1 + change * signs)
        counts = evenly.Counts(rng.multinomial(10**5, source / source.sum()))
        if paired:
            result = evenly.closeness(counts, evenly.Counts(other), delta=1e-6)
        else:
            result = evenly.identity(counts, chances, delta=1e-6)
        assert result.verdict == "fail"
        assert result.pvalue < (1e-6 if change < 0.12 else 1e-20)


def test_counts_on_a_grid_give_the_tail_that_all_counts_do(monkeypatch):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.full(1000, 8))
    test = IdentityTest(rng.multinomial(60_000, chances), Reference(chances))
    on_grid = fourier.fourier_tail(test.table, test.score, 0, test.spread)
    monkeypatch.setattr(fourier, "_MOST_COUNTS", 1000)
    exact = fourier.fourier_tail(test.table, test.score, 0, test.spread)
    assert on_grid == pytest.approx(exact, abs=fourier.FOURIER_ERROR / 2)
