"""The interval views, against enumeration and seeded simulation."""

import itertools
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import ndtri

from evenly.views.intervals import tails
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.cells import Cells
from evenly.views.intervals.grid import SCORE_SHARE, grid_of
from evenly.views.intervals.patterns import findings
from evenly.views.intervals.views import IntervalViews, samples_needed
from tests.support.numeric_sources import NOT_NORMAL, redrawn

LEVELS = grid_of(10).levels[1:-1]
EDGES = ndtri(LEVELS)
NORMAL = Cells(np.diff(LEVELS, prepend=0, append=1), Axis(EDGES), coarse=True)


def counted(sample):
    return np.diff(np.sort(sample).searchsorted(EDGES, "right"), prepend=0, append=len(sample))


def against_normal(sample):
    return IntervalViews(NORMAL, counted(sample))


def listed(sizes, **options):
    values = range(len(sizes))
    return Cells(np.array(sizes), Axis(values, values), **options)


def tables(total, cells):
    for cuts in itertools.combinations_with_replacement(range(total + 1), cells - 1):
        yield np.diff([0, *cuts, total])


def assert_valid(pvalues, chances):
    order = np.argsort(pvalues)
    assert (np.array(chances)[order].cumsum() <= np.array(pvalues)[order] + 1e-9).all()


@pytest.mark.parametrize("depth", [2, 6, 10])
def test_the_shares_of_the_level_sum_to_one(depth):
    assert 2 * np.exp(-grid_of(depth).corrections).sum() + 2 * SCORE_SHARE == pytest.approx(1)


def test_pvalues_are_valid_over_every_outcome_of_one_sample():
    chances, outcomes = [0.02, 0.5, 0.38, 0.1], list(tables(9, 4))
    cells = listed(chances)
    pvalues = [IntervalViews(cells, counts).pvalue for counts in outcomes]
    assert min(pvalues) < 1e-10
    assert_valid(pvalues, stats.multinomial.pmf(outcomes, 9, chances))


def test_pvalues_are_valid_over_every_split_of_two_samples():
    sizes = [3, 12, 9, 6]
    cells = listed(sizes, pooled=True)
    outcomes = [counts for counts in tables(11, 4) if (counts <= sizes).all()]
    pvalues = [IntervalViews(cells, counts).pvalue for counts in outcomes]
    assert min(pvalues) < 1e-3
    assert_valid(pvalues, stats.multivariate_hypergeom.pmf(outcomes, sizes, 11))


@pytest.mark.parametrize("pooled", [False, True])
def test_the_bound_on_a_score_lies_above_its_exact_tail(pooled):
    sizes, draws = np.array([4, 30, 26]), 20
    masses, outcomes = sizes / 60, np.array(list(tables(draws, 3)))
    score = np.array([-3.0, 0, 1]) - np.array([-3.0, 0, 1]) @ masses
    law = stats.multivariate_hypergeom(sizes, draws) if pooled else stats.multinomial(draws, masses)
    chances, totals = law.pmf(outcomes), outcomes @ score
    bound = tails.pooled_log_tail if pooled else tails.log_tail
    for total in totals[chances > 0]:
        exact = chances[np.sign(total) * (totals - total) >= -1e-9].sum()
        log_tail = bound(
            total, draws * score**2 @ masses, score, sizes if pooled else masses, draws
        )
        assert exact <= math.exp(log_tail) * (1 + 1e-9)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=1, max_size=30),
    st.booleans(),
    st.sampled_from([1, 1000, 10**12]),
)
def test_the_screen_the_pvalue_and_the_findings_agree(rows, pooled, scale):
    ours, theirs = np.array([*rows, (1, 1)]).T * scale
    cells = listed(ours + theirs, pooled=True) if pooled else listed(theirs / theirs.sum())
    views = IntervalViews(cells, ours)
    for level in (0.5, 0.01, 1e-9, min(views.pvalue * 1.001, 0.9)):
        assert views.rejects(level) == (views.pvalue <= level) == bool(findings(views, level))
    if not pooled:
        least, most = views.distance_at_least(0.01), views.gap_at_most(0.01)
        assert least <= views.largest_gap + 1e-9 <= most + 1e-9


@pytest.mark.parametrize("name", NOT_NORMAL)
def test_a_source_near_the_normal_fails_nine_times_in_ten(name):
    (source, size), rng = NOT_NORMAL[name], np.random.default_rng(0)
    assert sum(against_normal(source(rng, size)).rejects(0.009) for _ in range(50)) >= 45


def test_a_correct_source_is_seldom_rejected_and_passes_at_the_planned_size():
    rng, size = np.random.default_rng(0), samples_needed(0.1, 0.01)
    runs = [against_normal(rng.normal(size=size)) for _ in range(400)]
    assert size < 2000
    assert sum(views.rejects(0.05) for views in runs) <= 20
    assert sum(views.gap_at_most(0.01) >= 0.1 for views in runs) <= 4


def test_the_bounds_hold_for_one_interval_that_is_off():
    """The interval ends inside cells, and the margin is three standard errors."""
    rng, missed, overstated = np.random.default_rng(0), 0, 0
    for _ in range(200):
        levels = rng.random(3000)
        moved = (levels > 0.3001) & (levels < 0.4001)
        levels[moved] = rng.uniform(0.4001, 1, moved.sum())
        views = against_normal(ndtri(levels))
        missed += views.gap_at_most(0.05) < 0.1
        overstated += views.distance_at_least(0.05) > 0.1 + 1e-9
    assert max(missed, overstated) <= 19


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (lambda rng, size: rng.normal(0.5, 1, size), r"the values are 0\.(49|5|51) too high on av"),
        (lambda rng, size: rng.normal(-10, 1, size), r"the values are at least \d.* too low"),
        (lambda rng, size: rng.normal(0, 1.3, size), r"the spread .* too wide: 1\.(29|3|31) times"),
        (redrawn, r"nothing lies beyond -3\.1 and 3\.1"),
    ],
)
def test_findings_name_the_pattern(source, said):
    first, *_ = findings(against_normal(source(np.random.default_rng(0), 40_000)), 0.01)
    assert re.match(said, first.text)


def test_two_samples_are_described_as_a_change():
    before, after = np.array([460, 469, 71]) * 10, np.array([425, 430, 145]) * 10
    views = IntervalViews(Cells(before + after, Axis([30, 60]), pooled=True), after)
    said = [finding.text for finding in findings(views, 0.01)]
    assert "the share of values above 60 went from 7.1% to 14.5%" in said
