import math
from fractions import Fraction

import numpy as np
import pytest

from evenly.tails.dirichlet import log_factor


def by_urn(counts, chance, weight):
    """Polya's urn, in exact fractions."""
    chance, weight = Fraction(chance), Fraction(weight)
    gains = math.prod(weight + k / chance for count in counts for k in range(count))
    factor = Fraction(gains) / math.prod(weight + k for k in range(sum(counts)))
    return math.log(factor.numerator) - math.log(factor.denominator)


@pytest.mark.parametrize("size", [4, 1000, 2**64, 10**100])
def test_the_factor_is_that_of_an_urn_for_each_weight(size):
    weights = np.array([0.1, 7, 1e4, float(size), 1e12 * size])
    found = log_factor(np.array([1, 40]), 1 / size, 43, weights, np.array([3, 1]), 1 - 4 / size)
    exact = [by_urn([1, 1, 1, 40], 1 / size, weight) for weight in weights]
    assert found == pytest.approx(exact, abs=1e-10)


def test_each_row_may_have_its_own_trials():
    rows = np.array([[5, 0], [2, 30], [0, 0]])
    exact = [by_urn(row, 0.5, 3) for row in rows.tolist()]
    assert log_factor(rows, 0.5, rows.sum(axis=1), 3) == pytest.approx(exact, abs=1e-12)
