"""Tails from the characteristic function, against enumeration and random tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.identity.statistic import IdentityTest, Reference
from evenly.tails.tables import fourier
from evenly.tails.tables.enumeration import exact_tail
from evenly.tails.tables.laws import Table
from tests.support.comparison_sources import zipf
from tests.support.outcomes import identity_outcomes

DRAWS = 20_000


def inverted(test, table=None):
    return fourier.fourier_tail(table or test.table, test.score, test.spread, few=test.few)


@pytest.mark.parametrize("depth", [7, 9.3, 15])
def test_the_waves_lie_above_the_step(depth):
    weights, places = fourier._weights(depth, 16), np.linspace(0, 1, 20_001)
    waves = np.polyval(weights[::-1], np.exp(2j * np.pi * places)).real
    step = np.exp(-depth * places) / -np.expm1(-depth)
    assert (waves >= step - 1e-12).all()
    assert waves.mean() < 1.04 * step.mean()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 40)), min_size=3, max_size=5),
    st.sampled_from([1, 30]),
    st.booleans(),
)
def test_the_tail_is_never_below_the_exact_one(cells, dominance, paired):
    counts, others = np.array([(1, 1), *cells]).T
    counts[1], others[1] = counts[1] * dominance, others[1] * dominance
    test = IdentityTest(counts, Reference(others / others.sum()))
    if paired:
        test = ClosenessTest(JointProfile.of_rows(counts, others))
    assert inverted(test) >= (exact_tail(test.table, test.score) or 0) - 1e-9


def test_a_statistic_on_a_lattice_gets_the_whole_of_its_atom():
    outcomes = list(identity_outcomes([(60, 1)], 14))
    tests = [IdentityTest(counts, weights.reference) for _, _, (counts, weights) in outcomes]
    chances = np.array([chance for chance, _, _ in outcomes])
    statistics = np.array([test.statistic for test in tests])
    for test in tests[-25:]:
        exact = chances[statistics >= test.statistic - 1e-6].sum()
        assert exact - 1e-9 <= inverted(test) <= 1.1 * exact + 1e-5


@pytest.mark.parametrize(
    ("chances", "samples", "other"),
    [
        (zipf(60), 3000, 0),
        (zipf(60), 10**6, 0),
        (zipf(60), 3000, 3000),
        (zipf(60), 3000, 30_000),
        (zipf(12), 3000, 0),
        (np.full(300, 1 / 300), 200, 200),
        (np.append(1 - 1e-4, 1e-4 * zipf(50)), 10**7, 0),
        (np.append([0.6, 0.399], 1e-3 * zipf(42)), 10**4, 0),
    ],
)
def test_the_tail_is_that_of_random_tables(chances, samples, other):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(samples, chances)
    test = IdentityTest(counts, Reference(chances))
    if other:
        test = ClosenessTest(JointProfile.of_rows(counts, rng.multinomial(other, chances)))
    sizes, _ = test.table.one_by_one
    if other:
        drawn = rng.multivariate_hypergeometric(sizes, samples, DRAWS)
    else:
        drawn = rng.multinomial(samples, sizes / samples, DRAWS)
    drawn = drawn[np.argsort(-test.score(drawn, sizes).sum(axis=1))]
    for share in [0.001, 0.01, 0.1, 0.5, 0.9]:
        tail = inverted(test, Table(test.law, sizes, drawn[int(share * DRAWS)], sizes * 0 + 1))
        error = 4 * np.sqrt(share / DRAWS)
        assert share - error < tail < 1.15 * share + error


@pytest.mark.parametrize("values", [12, 60, 500])
def test_the_short_cut_lies_just_above_a_much_sharper_proved_tail(values, monkeypatch):
    rng, chances = np.random.default_rng(0), zipf(values)
    tests = [IdentityTest(row, Reference(chances)) for row in rng.multinomial(5000, chances, 2)]
    monkeypatch.setattr(fourier, "_CHECKED_UP_TO", 0)
    quick, weights = np.array(list(map(inverted, tests))), fourier._weights
    monkeypatch.setattr(fourier, "_is_smooth", lambda free: False)
    monkeypatch.setattr(fourier, "_weights", lambda depth, sharpness: weights(depth, 128))
    proved = np.array(list(map(inverted, tests)))
    assert (proved != quick).all()
    assert (proved < 1.001 * quick).all()
    assert (quick < 1.03 * proved).all()


@pytest.mark.parametrize("pairs", [8, 9])
def test_the_short_cut_allows_for_a_lattice_of_rare_pairs(pairs):
    """The same table with its rare weights exactly equal is short enough for the proof."""
    counts = np.zeros(200_005, int)
    counts[:5], counts[5 : 1150 - pairs] = 31, 1
    counts[5 : 5 + pairs] = 2
    tails = []
    for spread in (1e-6, 0):
        rare = np.linspace(1, 1 + spread, 200_000)
        chances = np.append([31] * 5, 1145 * rare / rare.sum()) / 1300
        tails.append(inverted(IdentityTest(counts, Reference(chances))))
    assert 0.95 * tails[1] < tails[0] < 2 * tails[1]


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
    monkeypatch.setattr(fourier, "_CHECKED_UP_TO", 0)
    on_grid = inverted(test)
    monkeypatch.setattr(fourier, "_GRID_COUNTS", 1000)
    assert on_grid == pytest.approx(inverted(test), abs=1e-6)


@pytest.mark.parametrize("unevenness", [0.05, 1])
def test_bands_of_many_rare_weights_give_the_tail_of_the_weights(unevenness, monkeypatch):
    weights = np.arange(1.0, 10_001) ** -unevenness
    weights /= weights.sum()
    rng = np.random.default_rng(0)
    tests = [IdentityTest(rng.multinomial(300, weights), Reference(weights)) for _ in range(3)]
    banded = list(map(inverted, tests))
    monkeypatch.setattr(fourier, "_banded", lambda table: table)
    proved = list(map(inverted, tests))
    assert banded != proved
    assert banded == pytest.approx(proved, rel=1e-4)
