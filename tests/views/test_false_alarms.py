import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binom, dirichlet_multinomial, multinomial

from evenly import Counts
from evenly.views.check import Check, spread_of
from tests.support.fair_sources import FAIR


@pytest.mark.parametrize("name", FAIR)
@pytest.mark.parametrize("count", [6, 300])
def test_fair_sources_keep_the_level(examine, name, count):
    """At so high a level, a wrong chance or correction shows in a few runs."""
    (domain, draw, options), level, runs = FAIR[name], 0.1, 25
    rng = np.random.default_rng(count)
    alarms = sum(examine(draw(rng, count), domain, level, **options).rejected for _ in range(runs))
    assert alarms <= binom.isf(1e-4, runs, level)


@pytest.mark.parametrize(("size", "samples"), [(3, 2), (3, 30), (4, 12), (6, 5)])
def test_pvalues_are_valid_over_every_possible_sample(examine, size, samples):
    cuts = itertools.combinations_with_replacement(range(samples + 1), size - 1)
    tables = np.array([np.diff([0, *cut, samples]) for cut in cuts])
    examined = [examine(Counts(table), range(size), 0.05) for table in tables]
    pvalues = np.array([each.pvalue for each in examined])
    chances = multinomial.pmf(tables, samples, [1 / size] * size)
    assert all(chances[pvalues <= p].sum() <= p + 1e-12 for p in pvalues)
    assert [each.rejected for each in examined] == (pvalues <= 0.05).tolist()


@pytest.mark.parametrize("size", [3, 16, 100, 5000])
def test_a_bare_size_rejects_nothing_that_its_range_accepts(examine, size):
    by_range = examine({0: 14, 1: 1}, range(size)).pvalue
    assert by_range <= examine({"a": 14, "b": 1}, size).pvalue < 0.01


def spread(table, trials, chances, rows="each"):
    return spread_of(Check("", np.atleast_2d(table), trials, chances, None), rows)


@pytest.mark.parametrize("trials", [5, 1000, 10**6])
@pytest.mark.parametrize("weight", [0.1, 30.0, 1e5])
def test_the_bayes_factor_is_a_ratio_of_likelihoods(trials, weight):
    chances = np.array([0.5, 0.3, 0.199, 0.001])
    table = np.random.default_rng(0).multinomial(trials, [0.4, 0.4, 0.19, 0.01])
    expected = dirichlet_multinomial.logpmf(table, weight * chances, trials)
    expected -= multinomial.logpmf(table, trials, chances)
    assert spread(table, trials, chances).log_factors(weight)[0] == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("weight", [0.1, 3.0, 50.0])
def test_factors_of_dependent_cells_have_a_mean_of_at_most_one(weight):
    decks = [np.eye(3, dtype=int)[list(order)] for order in itertools.permutations(range(3))]
    roots = [
        math.exp(spread(sum(rows), 3, 1 / 3).log_factors(weight).sum() / 2)
        for rows in itertools.product(decks, repeat=3)
    ]
    assert np.mean(roots) <= 1

    hands = [np.isin(range(4), hand).astype(int) for hand in itertools.combinations(range(4), 2)]
    factors = [
        math.exp(spread(sum(rows), 6, 1 / 4).log_factors(weight)[0])
        for rows in itertools.product(hands, repeat=3)
    ]
    assert np.mean(factors) <= 1


@pytest.mark.parametrize("size", [6, 1000, 5000])
def test_a_huge_fair_count_table_is_not_rejected(examine, size):
    table = np.random.default_rng(size).multinomial(10**15, np.full(size, 1 / size))
    assert not examine(Counts(table), range(size), 0.001).rejected


def test_the_views_of_a_die_load_neither_scipy_nor_numba():
    code = """
import sys, numpy as np
from evenly.domains.coerce import as_domain
from evenly.inputs.coerce import as_source
from evenly.questions.uniformity.summary import survey
from evenly.views.catalogue import views_of
from evenly.views.evidence import ViewEvidence
for rolls in np.random.default_rng(0).integers(1, 7, (50, 600)):
    found, views = survey(as_source(rolls), as_domain(range(1, 7)), views_of)
    assert ViewEvidence(views, found, 0.002).pvalue > 0
assert not {"scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
