"""The bounds on the distance, and the verdicts that rest on them."""

import numpy as np
import pytest
from scipy.stats import binom

import evenly
from evenly.domains.coerce import as_domain
from evenly.views.catalogue import views_of
from tests.support.fair_sources import FAIR
from tests.support.faulty_sources import FAULTS, HEX, spelled

LEVEL, RUNS = 0.1, 20
MOST_ERRORS = binom.isf(1e-4, RUNS, LEVEL)


def mixture(rng, fair, constant, part):
    """A source that gives one value this part of the time is at about that distance."""
    fair[rng.random(len(fair)) < part] = constant
    return fair


@pytest.mark.parametrize(
    "name", ["1000..3e9", "floats", "base62 tokens", "orderings of 52", "20 of 80"]
)
def test_the_lower_bound_holds_when_cells_of_a_row_move_together(examine, name):
    (domain, draw, _), rng = FAIR[name], np.random.default_rng(0)
    samples = (mixture(rng, draw(rng, 1000), draw(rng, 1)[0], 0.3) for _ in range(RUNS))
    bounds = np.array([examine(sample, domain).distance_at_least(LEVEL) for sample in samples])
    assert (bounds > 0.3).sum() <= MOST_ERRORS
    assert bounds.min() > 0.05


def test_the_lower_bound_holds_for_a_bias_in_every_cell(examine):
    rng, chances = np.random.default_rng(0), np.tile([0.014, 0.006], 50)
    tables = rng.multinomial(10**5, rng.permutation(chances), RUNS)
    bounds = np.array([examine(evenly.Counts(t), 100).distance_at_least(LEVEL) for t in tables])
    assert (bounds > 0.2).sum() <= MOST_ERRORS
    assert bounds.min() > 0.17


@pytest.mark.parametrize(
    ("name", "least", "true"),
    [
        ("uint32 % 3e9", 0.1, 0.1714),
        ("uint16 * 25,000 >> 16", 0.085, 0.0897),
        ("top bit of 32 set 60%", 0.02, 0.1),
        ("even permutations, 52", 0.45, 0.5),
    ],
)
def test_the_lower_bound_is_near_the_distance(name, least, true):
    assert least < FAULTS[name].result(np.random.default_rng(0)).distance_at_least <= true


def test_a_tolerance_forgives_only_a_smaller_bias():
    chances = np.tile([1.004, 0.996], 32) / 64
    counts = evenly.Counts(np.random.default_rng(0).multinomial(10**9, chances))
    verdicts = [evenly.uniformity(counts, 64, tolerance=t).verdict for t in (None, 0.001, 0.003)]
    assert verdicts == ["fail", "fail", "pass"]


def tilted_bit(rng, count):
    return rng.integers(0, 2**40, count) & ~(2**9 * (rng.random(count) < 0.2))


def tilted_position(rng, count):
    indices = rng.integers(0, 16, (count, 20))
    indices[rng.random(count) < 0.2, 7] &= 14
    return spelled(indices, HEX)


@pytest.mark.parametrize(
    ("domain", "draw"), [(range(2**40), tilted_bit), ("hex:20", tilted_position)]
)
@pytest.mark.parametrize("count", [20, 2000])
def test_the_upper_bound_holds_for_a_view_at_distance_one_tenth(examine, domain, draw, count):
    rng = np.random.default_rng(0)
    bounds = [examine(draw(rng, count), domain).distance_at_most(LEVEL) for _ in range(RUNS)]
    assert sum(bound < 0.1 for bound in bounds) <= MOST_ERRORS


@pytest.mark.parametrize(
    "name", ["2^64 values", "5..10^40", "floats", "UUIDs", "orderings of 52", "20 of 80"]
)
def test_the_planned_size_settles_the_views(name):
    (domain, draw, _), rng = FAIR[name], np.random.default_rng(0)
    few = evenly.uniformity(draw(rng, 20), domain, scope="views")
    assert few.verdict == "inconclusive"
    enough = evenly.uniformity(draw(rng, few.samples_needed), domain, scope="views")
    assert enough.passed
    assert views_of(as_domain(domain)).covered in " ".join(str(enough).split())


@pytest.mark.parametrize("part", np.linspace(0, 0.3, 16))
def test_the_planned_size_leaves_no_sample_between_fail_and_pass(examine, part):
    rng, domain = np.random.default_rng(0), evenly.Tokens("hex", 20)
    indices = rng.integers(0, 16, (views_of(domain).samples_needed(0.1, 0.01, 0.01), 20))
    indices[: int(part * len(indices)), 7] &= 14
    examined = examine(spelled(indices, HEX), domain)
    assert examined.rejected or examined.distance_at_most(0.01) < 0.1


def test_repeats_still_fail_when_only_the_views_must_pass():
    (domain, draw, _), rng = FAIR["UUIDs"], np.random.default_rng(0)
    ids = draw(rng, 20_000)
    ids[0] = ids[1]
    assert evenly.uniformity(ids, domain, scope="views").verdict == "fail"


def test_a_freakishly_even_sample_bounds_its_views_as_a_usual_one_does(examine):
    labels = [f"v{value}" for value in range(256)]
    fair = np.random.default_rng(0).choice(labels, 4096)
    even, usual = (examine(each, labels).distance_at_most(0.01) for each in (labels * 16, fair))
    assert 0.8 * usual < even <= usual
