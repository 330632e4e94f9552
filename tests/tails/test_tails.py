import numpy as np
import pytest

import evenly
from evenly.questions.uniformity.methods import SCORES
from evenly.tails import critical_values, score_tails
from evenly.tails.scores import Repeats
from evenly.tails.worst_case import most_heavy_values, two_levels, worst_miss
from tests.exact import exact_distribution, expand


@pytest.mark.parametrize("method", SCORES)
@pytest.mark.parametrize(
    ("size", "samples"), [(2, 31), (3, 20), (4, 41), (6, 40), (10, 7), (20, 50), (90, 30)]
)
def test_tails_match_a_recursion_over_values(method, size, samples):
    score = SCORES[method](size, samples)
    for levels in (), two_levels(size, size // 2, 0.3):
        probabilities = expand(levels) if levels else np.full(size, 1 / size)
        chances = exact_distribution(score, probabilities, 400)
        above, below = np.cumsum(chances[::-1])[::-1], np.cumsum(chances)
        possible = np.flatnonzero(chances[:-1] > 1e-12)
        for total in possible[:: len(possible) // 5 + 1].tolist():
            assert levels or score_tails.at_least(score, total) == pytest.approx(
                above[total], rel=0.03
            )
            assert score_tails.at_most(score, total, levels) == pytest.approx(
                below[total], rel=0.03
            )


def test_knuths_collision_table():
    score = Repeats(2**20, 2**14)
    found = [score_tails.at_most(score, repeats) for repeats in (101, 108, 119, 126, 134, 145, 153)]
    assert found == pytest.approx(
        [0.0086, 0.0432, 0.2439, 0.4761, 0.7424, 0.9458, 0.9888], abs=1e-4
    )


@pytest.mark.parametrize(("method", "error"), [("collisions", 0.017), ("total_variation", 0.033)])
def test_gupta_and_prices_error_rates(method, error):
    score, far = SCORES[method](10_000, 10_000), two_levels(10_000, 5000, 1 / 8)
    mean, spread = score_tails.moments(score)
    errors = [
        (score_tails.at_least(score, total + 1), score_tails.at_most(score, total, far))
        for total in range(round(mean + 1.7 * spread), round(mean + 2.3 * spread))
    ]
    assert round(sum(min(errors, key=max)) / 2, 3) == error


@pytest.mark.parametrize("method", SCORES)
@pytest.mark.parametrize(("size", "samples", "distance"), [(5, 30, 0.3), (12, 14, 0.5)])
def test_no_far_source_beats_the_worst_case(method, size, samples, distance):
    score, rng = SCORES[method](size, samples), np.random.default_rng(0)
    total = round(score_tails.moments(score)[0])
    worst = worst_miss(score, total, distance)
    for _ in range(15):
        source = rng.dirichlet(np.full(size, 0.2))
        scale = distance / (np.abs(source - 1 / size).sum() / 2)
        source = 1 / size + (source - 1 / size) * min(scale, 1)
        if scale <= 1:
            assert exact_distribution(score, source, total + 1)[:-1].sum() <= worst * 1.001


@pytest.mark.parametrize("method", SCORES)
@pytest.mark.parametrize(("size", "samples"), [(7, 60), (40, 25), (40, 150), (300, 200)])
@pytest.mark.parametrize("distance", [0.25, 0.6])
def test_the_search_finds_the_worst_number_of_heavy_values(method, size, samples, distance):
    score = SCORES[method](size, samples)
    total, most = round(score_tails.moments(score)[0]), most_heavy_values(size, distance)
    every = max(
        score_tails.at_most(score, total, two_levels(size, heavy, distance))
        for heavy in range(most, 0, -(size // 20 + 1))
    )
    assert every <= worst_miss(score, total, distance) * 1.001 + 1e-25


@pytest.mark.parametrize(
    ("method", "size", "samples"), [("distinct", 200, 8000), ("huber", 16, 295)]
)
def test_the_search_finds_a_peak_far_from_a_vanishing_middle(method, size, samples):
    score = SCORES[method](size, samples)
    total = critical_values.highest_accepted(score, 1e-18)
    assert score_tails.at_most(score, total, two_levels(size, size // 2, 0.5)) < 1e-29
    every = max(score_tails.at_most(score, total, two_levels(size, k, 0.5)) for k in range(1, 9))
    assert 1e-20 < every <= worst_miss(score, total, 0.5) * 1.001


def test_huber_keeps_its_power_where_a_count_is_past_the_precision_of_floats():
    assert evenly.power(2**128, samples=10**30).methods["huber"].miss < 1e-20
