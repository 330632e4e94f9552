"""Each quick bound lies on the safe side of the exact tail, and is of some use."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multinomial

from evenly.core.profile import Profile
from evenly.tails import quick_bounds, score_tails
from evenly.tails.scores import Deviation, Huber, Pairs, Repeats
from evenly.tails.worst_case import most_heavy_values, two_levels, worst_miss
from tests.exact import exact_distribution, expand

SIZES = [(2, 33), (3, 40), (6, 600), (20, 500), (365, 90), (1000, 10**4), (2**32, 10**6)]


@pytest.mark.parametrize(("size", "samples"), SIZES)
@pytest.mark.parametrize("side", [score_tails.ABOVE, score_tails.BELOW])
def test_four_moments_bound_a_tail_from_below(size, samples, side):
    score = Pairs(size, samples)
    mean, spread = score_tails.moments(score)
    for deviate in (-2, -0.5, 0, 0.3, 0.6, 0.9, 2):
        total = max(round(mean + side * deviate * spread), 0)
        least = quick_bounds.least_pairs_tail(score, total, side)
        assert least <= score_tails.tail(score, total, side, ())
        assert deviate >= 0 or least > 0.02


def test_the_four_moments_are_those_of_the_enumerated_pairs(monkeypatch):
    counts = np.array([(*c, 40 - sum(c)) for c in itertools.product(range(41), repeat=3)])
    counts = counts[counts[:, -1] >= 0]
    chances, pairs = multinomial.pmf(counts, 40, [0.25] * 4), (counts * (counts - 1) // 2).sum(1)
    mean = chances @ pairs
    spread = math.sqrt(chances @ (pairs - mean) ** 2)
    shape = [chances @ ((pairs - mean) / spread) ** power for power in (3, 4)]
    monkeypatch.setattr(quick_bounds, "_least_beyond", lambda *moments: moments)
    found = quick_bounds.least_pairs_tail(Pairs(4, 40), 0, score_tails.ABOVE)
    assert found == pytest.approx([(pairs.min() - mean) / spread, *shape])


@pytest.mark.parametrize(("size", "samples"), [*SIZES, (2, 2), (5, 5), (7, 11), (30, 12)])
def test_the_evenest_sample_is_no_likelier_than_its_bound(size, samples):
    exact = score_tails.at_most(Pairs(size, samples), 0)
    assert (
        exact <= quick_bounds.most_chance_of_evenest(Pairs(size, samples)) <= max(20 * exact, 1e-12)
    )


@pytest.mark.parametrize(
    ("score", "distance"),
    [
        (Pairs(6, 1000), 0.1),
        (Huber(20, 1500), 0.1),
        (Huber(64, 4000), 0.1),
        (Pairs(1000, 10**6), 0.01),
        (Huber(101, 900), 0.3),
        (Pairs(1000, 10**4), 0.1),
        (Pairs(1001, 700), 0.45),
        (Deviation(500, 10**4), 0.1),
        (Pairs(2**32, 10**8), 0.1),
    ],
)
def test_no_far_source_scores_low_more_often_than_the_bound(score, distance):
    mean, spread = score_tails.moments(score)
    totals = [round(mean + deviate * spread) for deviate in (0, 3)]
    bounds = [quick_bounds.most_miss(score, total, distance) for total in totals]
    assert bounds[0] < 0.01
    for total, bound in zip(totals, bounds, strict=True):
        assert worst_miss(score, total, distance) <= bound * 1.01


@pytest.mark.parametrize("score", [Pairs(3, 60), Huber(9, 60), Repeats(40, 60), Pairs(90, 50)])
def test_the_bound_on_a_miss_holds_for_every_number_of_heavy_values(score):
    size, total = score.domain_size, int(score_tails.moments(score)[0] / 2)
    misses = [
        exact_distribution(score, expand(two_levels(size, heavy, 0.4)), total + 1)[:-1].sum()
        for heavy in range(1, most_heavy_values(size, 0.4) + 1, size // 20 + 1)
    ]
    assert max(misses) <= quick_bounds.most_miss(score, total, 0.4) < 0.1


@pytest.mark.parametrize("score", [Pairs(6, 600), Huber(12, 300), Huber(20, 500), Pairs(64, 90)])
def test_chernoff_bounds_the_tail_of_one_heavy_value(score):
    levels = two_levels(score.domain_size, 1, 0.1)
    for share in (0.3, 1, 3):
        total = round(share * score_tails.moments(score)[0])
        bound = score_tails.chernoff_below(score, total, levels)
        assert score_tails.at_most(score, total, levels) <= bound * 1.02


@given(st.lists(st.integers(0, 60), min_size=2, max_size=30).filter(sum))
def test_the_quick_total_of_huber_is_the_sum_of_its_scores(counts):
    score, profile = Huber(len(counts), sum(counts)), Profile.of_counts(np.array(counts))
    assert score.total(profile) == sum(score.of_excess(count - score.centre) for count in counts)
