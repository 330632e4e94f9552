"""The p-values against enumeration, and against simulations made with NumPy alone."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

import evenly
from evenly import Counts
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.identity.statistic import IdentityTest, Reference
from evenly.tails.tables.chain import chained_tail
from evenly.tails.tables.chernoff import chernoff_tail
from tests.support.comparison_sources import alternatives, references, zipf


def tables_of(total, limits):
    tables = np.array(list(product(*(range(limit + 1) for limit in limits[1:]))))
    tables = np.column_stack([total - tables.sum(axis=1), tables])
    return tables[(tables[:, 0] >= 0) & (tables[:, 0] <= limits[0])]


def tails(statistics, masses):
    return [masses[statistics >= each - 1e-9].sum() for each in statistics]


def assert_valid(pvalues, masses):
    pvalues = np.array(pvalues)
    assert all(masses[pvalues <= level].sum() <= level * (1 + 1e-9) for level in pvalues)


@pytest.mark.parametrize(("chances", "power"), [([0.4, 0.32, 0.28], 1), ([0.9, 0.099, 0.001], 0)])
def test_small_tables_against_weights_are_exact(chances, power):
    tables = tables_of(18, [18] * 3)
    masses = stats.multinomial.pmf(tables, 18, chances)
    statistics = stats.power_divergence(tables, 18 * np.array(chances), axis=1, lambda_=power)[0]
    evidence = [IdentityTest(table, Reference(np.array(chances))) for table in tables]
    pvalues, exact = (
        np.array([each.pvalue for each in evidence]),
        np.array(tails(statistics, masses)),
    )
    assert pvalues[exact > 1e-25] == pytest.approx(exact[exact > 1e-25], rel=1e-5)
    assert_valid(pvalues, masses)
    assert_valid([chained_tail(each.table) for each in evidence], masses)


def test_small_pairs_of_samples_are_exact():
    pooled = np.array([12, 7, 4, 1])
    tables = tables_of(9, pooled)
    masses = stats.multivariate_hypergeom.pmf(tables, pooled, 9)
    statistics = [stats.chi2_contingency([table, pooled - table])[0] for table in tables]
    evidence = [ClosenessTest(JointProfile.of_rows(table, pooled - table)) for table in tables]
    exact = tails(np.array(statistics), masses)
    assert [each.pvalue for each in evidence] == pytest.approx(exact, rel=1e-5)
    assert_valid([chained_tail(each.table) for each in evidence], masses)


def test_many_equal_weights_cost_large_counts_little():
    chances = np.array([1, 1, 1, 1, 1, 1, 2]) / 8
    counts = 8 * 10**6 * chances + [2500, -1500, 900, -2000, 100, 0, 0]
    expected = stats.chisquare(counts, 8 * 10**6 * chances).pvalue
    test = IdentityTest(counts.astype(int), Reference(chances))
    assert test.pvalue == pytest.approx(expected, rel=0.03)


def test_large_counts_agree_with_the_asymptotic_pvalue():
    counts, chances = np.array([5_004_000, 2_998_000, 1_998_000]), np.array([0.5, 0.3, 0.2])
    expected = stats.chisquare(counts, 10**7 * chances).pvalue
    assert evenly.identity(Counts(counts), chances).pvalue == pytest.approx(expected, rel=0.03)
    other = np.array([5_000_000, 3_000_000, 2_000_000])
    expected = stats.chi2_contingency([counts, other]).pvalue
    assert evenly.closeness(Counts(counts), Counts(other)).pvalue == pytest.approx(
        expected, rel=0.03
    )


@pytest.mark.parametrize("shape", references(2))
@pytest.mark.parametrize("samples", [30, 10**5])
def test_chernoffs_bound_is_above_the_simulated_tail(shape, samples):
    rng, chances = np.random.default_rng(0), references(60)[shape]
    pooled = rng.multinomial(10 * samples, chances)
    pooled = np.append(pooled[pooled > 0], [2] * 41)
    against_weights = rng.multinomial(samples, chances, 5000)
    against_sample = rng.multivariate_hypergeometric(pooled, 2 * samples, 5000)
    for tables, sizes, build in [
        (against_weights, samples * chances, lambda t: IdentityTest(t, Reference(chances))),
        (against_sample, pooled, lambda t: ClosenessTest(JointProfile.of_rows(t, pooled - t))),
    ]:
        statistics = build(tables[0]).score(tables, sizes).sum(axis=1)
        evidence = build(tables[np.argsort(statistics)[-25]])
        # The 25th of 5,000: its true tail is above 0.0025 in all but 1 run in 1,000.
        assert chernoff_tail(evidence.table, evidence.score, evidence.spread) > 0.0025


@pytest.mark.parametrize("shape", references(2))
def test_false_alarms_stay_within_delta(shape):
    rng, chances = np.random.default_rng(0), references(48)[shape]
    weights, alarms = evenly.Weights(chances), np.zeros(2)
    for samples in [10, 1000, 10**5, 10**7] * 15:
        first, second = (Counts(rng.multinomial(size, chances)) for size in (samples, 2 * samples))
        results = (
            evenly.identity(first, weights, delta=0.05),
            evenly.closeness(first, second, delta=0.05),
        )
        alarms += [result.verdict == "fail" for result in results]
    assert alarms.max() <= stats.binom.isf(1e-3, 60, 0.05)


@pytest.mark.parametrize("name", alternatives(zipf(2), 0.1))
def test_far_long_tailed_sources_fail(name):
    rng, chances = np.random.default_rng(0), zipf(10**4)
    far = alternatives(chances, 0.1)[name]
    assert evenly.identity(Counts(rng.multinomial(14_000, far)), chances).verdict == "fail"
    first, second = Counts(rng.multinomial(20_000, far)), Counts(rng.multinomial(10**5, chances))
    assert evenly.closeness(first, second).verdict == "fail"


@pytest.mark.parametrize("values", [12, 60])
@pytest.mark.parametrize("swing", [4, 8, 11, 15])
def test_a_verdict_agrees_with_the_pvalue(values, swing):
    reference = Reference(np.full(values, 1 / values))
    counts = 20 + np.resize([swing, -swing, swing // 2, -(swing // 2), 0, 0], values)
    pvalue = IdentityTest(counts, reference).pvalue
    assert IdentityTest(counts, reference).rejects(pvalue)
    assert not IdentityTest(counts, reference).rejects(0.999 * pvalue)
