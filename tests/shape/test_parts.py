"""The pieces of `shape`, against direct sums."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from evenly.domains.integers import Integers
from evenly.questions.shape.cuts import crowded_cuts, doublings
from evenly.questions.shape.families import Binomial, Geometric, Poisson, Zipf
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.lower_bound import distances_by_mode
from evenly.questions.shape.roughness import excess_pairs, least_excess_pairs
from evenly.questions.shape.sags import log_sag_tail
from evenly.questions.shape.shapes import SHAPES
from tests.support.shapes import distance_from_mode, normalised


def histogram_of(counts):
    counts = np.asarray(counts)
    seen = np.flatnonzero(counts)
    return Histogram.of_codes(Integers(range(len(counts))), seen.astype(np.uint64), counts[seen])


@pytest.mark.parametrize("total", [0, 1, 2, 7, 40, 999])
def test_the_mean_of_excess_pairs_is_the_direct_sum(total):
    ranks, counts = np.arange(2, 17), np.arange(total + 1)[:, None]
    means = excess_pairs(np.array(total), ranks)
    above = np.maximum(counts - np.maximum(np.floor(total / ranks - 0.5), 0), 0)
    direct = (above * (above - 1) * stats.binom.pmf(counts, total, 1 / ranks)).sum(axis=0)
    assert means == pytest.approx(direct, abs=1e-9)


@pytest.mark.parametrize("first", [256, 5000, 10**6])
def test_the_quick_mean_of_excess_pairs_is_just_below_it(first):
    totals, ranks = np.meshgrid(np.arange(first, first + 40), np.arange(2, 17))
    shortfall = excess_pairs(totals, ranks) - least_excess_pairs(totals, ranks)
    assert 0 < shortfall.min() < shortfall.max() < 0.02


@pytest.mark.parametrize("size", [1, 2, 45, 9000])
def test_every_cut_among_the_samples_is_laid_once(size):
    histogram = histogram_of([0] * 7 + [50] * size + [0] * 99)
    chunks = crowded_cuts(histogram, doublings(histogram))
    found = [each for cuts, widths in chunks for each in zip(widths, cuts, strict=True)]
    assert found == [
        (width, cut)
        for width in doublings(histogram).tolist()
        for cut in range(0, histogram.size, max(width // 2, 1))
        if max(7 - width, 0) < cut < 7 + size + width
    ]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 9), min_size=2, max_size=7).filter(any))
def test_the_distances_by_mode_are_close_below_a_linear_programs(counts):
    shares = normalised(np.array(counts))
    exact = [distance_from_mode(shares, mode) for mode in range(len(shares))]
    bounds = distances_by_mode(shares)
    for bound, distance in (
        (bounds[0], exact[0]),
        (bounds[-1], exact[-1]),
        (min(bounds), min(exact)),
    ):
        assert 0.7 * distance - 1e-9 <= bound <= distance + 1e-9


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(1, 3000), st.integers(0, 600), st.integers(1, 3000))
def test_the_sag_tail_is_a_close_upper_bound(left, middle, right):
    moved = np.arange(-(middle // 2), min(left, right) + 1)
    weights = -special.gammaln(1 + np.stack([left - moved, middle + 2 * moved, right - moved]))
    weights = weights.sum(axis=0)
    exact = special.logsumexp(weights[moved <= 0]) - special.logsumexp(weights)
    bound = log_sag_tail(*np.array([[left], [middle], [right]], float))[0]
    assert bound >= exact - 1e-9
    assert exact > -8 or bound < exact + 0.5


@pytest.mark.parametrize(
    ("family", "parameter", "weights"),
    [
        (Poisson(2**53), 7.5, stats.poisson.pmf(np.arange(300), 7.5)),
        (Binomial(300), 0.2, stats.binom.pmf(np.arange(300), 299, 0.2)),
        *((Geometric(300), rate, np.exp(-rate * np.arange(300))) for rate in (0, 1e-3, 2)),
        *((Zipf(n), s, np.arange(1.0, n + 1) ** -s) for s in (0, 0.6, 1, 3) for n in (9, 5000)),
    ],
)
def test_a_familys_tails_fit_and_member(family, parameter, weights):
    chances = normalised(weights)
    tails = family.tail(parameter, np.arange(len(chances), dtype=float))
    assert tails == pytest.approx(chances[::-1].cumsum()[::-1], rel=1e-10, abs=1e-14)
    histogram = histogram_of(np.round(chances * 1e15).astype(np.int64))
    assert family.fit(histogram) == pytest.approx(parameter, abs=1e-6)
    start, fitted = family.member(histogram)
    assert fitted == pytest.approx(chances[start : start + len(fitted)], abs=1e-6)


def test_the_tail_of_a_large_poisson_count():
    mean = 4e6
    counts = np.arange(mean - 16_000, mean + 30_000)
    direct = stats.poisson.pmf(counts, mean)[::-1].cumsum()[::-1]
    assert Poisson(2**53).tail(mean, counts[:28_000]) == pytest.approx(direct[:28_000], rel=1e-4)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([0, 0, 0, 1, 2, 9, 500, 10**9]), min_size=1, max_size=60).filter(any)
)
def test_every_fit_has_its_shape(counts):
    histogram, fitted = histogram_of(counts), {}
    for name in ("decreasing", "increasing", "unimodal", "log-concave"):
        start, fitted[name] = SHAPES[name].member(histogram)
        assert start == histogram.start
    falling, rising = fitted["decreasing"], fitted["increasing"]
    assert (np.diff(falling) <= 1e-15).all()
    assert falling.sum() + start * falling[0] == pytest.approx(1)
    assert (np.diff(rising) >= -1e-15).all()
    assert rising.sum() + (len(counts) - histogram.stop) * rising[-1] == pytest.approx(1)
    peak, steps = fitted["unimodal"].argmax(), np.diff(fitted["unimodal"])
    assert (steps[:peak] >= -1e-15).all()
    assert (steps[peak:] <= 1e-15).all()
    concave = fitted["log-concave"]
    assert (concave[:-2] * concave[2:] <= concave[1:-1] ** 2 * (1 + 1e-8) + 1e-300).all()
    assert [concave.sum(), fitted["unimodal"].sum()] == pytest.approx([1, 1])


@pytest.mark.parametrize(("scale", "size"), [(10, 25), (10**5, 200_000), (10**12, 3 * 10**12)])
def test_a_split_is_hypergeometric(scale, size):
    histogram, rng = histogram_of(np.array([1, 3]) * scale), np.random.default_rng(0)
    parts = [histogram.split(size, rng)[0] for _ in range(200)]
    assert {part.samples for part in parts} == {size}
    first, total = np.array([part.below(1) for part in parts]), 4 * scale
    scores = (first - size / 4) / np.sqrt(size * 3 / 16 * (total - size) / (total - 1))
    assert abs(scores.mean()) < 0.25
    assert 0.8 < scores.std() < 1.2
