import math
from decimal import Decimal
from fractions import Fraction

import pytest

import evenly
from evenly.tails.search import least_reaching


@pytest.mark.parametrize("samples", [20_000, 10**6, 10**18])
def test_power_on_far_more_samples_than_needed(samples):
    methods = evenly.power(1000, samples=samples).methods
    assert methods["collisions"].balanced < 1e-11
    assert methods["collisions"].miss < 1e-27
    # By now every value has come up several times, so these two can do no better than a coin.
    assert methods["singletons"].balanced == pytest.approx(0.5, abs=0.01)
    assert methods["distinct"].balanced == pytest.approx(0.5, abs=0.01)


def test_a_search_crosses_a_flat_stretch_in_few_steps():
    tried = []

    def height(point):
        tried.append(point)
        return -1 if point < 1234 else 0

    assert least_reaching(height, 10**12, 10) == 1234
    assert len(tried) < 150


def test_learning_samples_past_the_range_of_floats():
    samples = evenly.textbook.learning_samples(2**4096, 1e-6)
    assert math.isclose(Fraction(samples, 2**4096), 1e12)


@pytest.mark.parametrize("size", [5, 17])
def test_no_sample_has_more_pairs_than_a_constant_one(size):
    law, most = evenly.pair_distribution(size, 200_000), math.comb(200_000, 2)
    assert (law.at_most(most), law.at_least(most + 1)) == (1, 0)


@pytest.mark.parametrize("name", ["epsilon", "delta", "power"])
def test_a_setting_is_checked_as_the_float_that_it_becomes(name):
    with pytest.raises(evenly.InputError, match=f"{name} must be"):
        evenly.plan(1000, **{name: 1 - Fraction(1, 10**30)})
    assert evenly.plan(1000, **{name: Decimal("0.25")}) == evenly.plan(1000, **{name: 0.25})
