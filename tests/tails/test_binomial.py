import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln
from scipy.stats import binom

from evenly.tails import binomial

trials = st.integers(1, 120)
chances = st.fractions(Fraction(1, 1000), Fraction(999, 1000), max_denominator=1000)


def exact(outcomes, n, p):
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in outcomes)


def log_of(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator)


@given(st.integers(-2, 122), trials, chances)
def test_tails_match_exact_sums(k, n, p):
    above, below = exact(range(max(k, 0), n + 1), n, p), exact(range(min(k, n) + 1), n, p)
    assert binomial.at_least(k, n, float(p)) == pytest.approx(above, rel=1e-9, abs=1e-290)
    assert binomial.at_most(k, n, float(p)) == pytest.approx(below, rel=1e-9, abs=1e-290)


@given(st.data(), trials, chances)
def test_the_outward_tail_is_exact_and_lies_between_its_bounds(data, n, p):
    k = data.draw(st.integers(0, n).filter(lambda k: k != n * p))
    log_tail = log_of(exact(range(k, n + 1) if k > n * p else range(k + 1), n, p))
    deviance = float(binomial.deviance(k, n, float(p)))
    assert binomial.log_tail(k, n, float(p)) == pytest.approx(log_tail, abs=1e-8)
    assert log_tail <= -deviance + 1e-9
    assert binomial.least_tail(deviance) <= math.exp(log_tail) * (1 + 1e-9)


@pytest.mark.parametrize(("n", "slack"), [(10**4, 1e-7), (10**7, 1e-7), (10**13, 0.12)])
@pytest.mark.parametrize("p", [0.01, 0.5])
@pytest.mark.parametrize("deviations", [-8, -3, 3, 20])
def test_the_outward_tail_of_many_trials_errs_only_upward(n, slack, p, deviations):
    k = round(n * p + deviations * math.sqrt(n * p * (1 - p)))
    reference = binom.logsf(k - 1, n, p) if deviations > 0 else binom.logcdf(k, n, p)
    assert -1e-6 <= binomial.log_tail(k, n, p) - reference <= slack


def test_the_outward_tail_does_not_underflow():
    expected = math.log(math.comb(1000, 20)) - 20 * 122 * math.log(2)
    assert binomial.log_tail(20, 1000, 2.0**-122) == pytest.approx(expected)


@pytest.mark.parametrize("n", [10**6, 10**16, 2**63 - 1])
def test_tails_at_the_mean_are_large(n):
    assert binomial.at_least(n // 2, n, 0.5) >= 0.49
    assert binomial.log_tail(n // 2, n, 0.5) >= math.log(0.49)


def test_stirling_error_matches_log_gamma():
    x = np.geomspace(1e-90, 1000, 2000)
    expected = gammaln(x) - (x - 0.5) * np.log(x) + x - math.log(2 * math.pi) / 2
    assert binomial.stirling_error(x) == pytest.approx(expected, abs=1e-10)


@given(trials, st.floats(0.001, 0.999), st.sampled_from([0.3, 0.01]))
def test_confidence_bounds_cover(n, p, level):
    k = np.arange(n + 1)
    weights = binom.pmf(k, n, p)
    assert weights[binomial.chance_at_least(k, n, level) > p].sum() <= level
    assert weights[binomial.chance_at_most(k, n, level) < p].sum() <= level


def test_confidence_bounds_are_close():
    assert binomial.chance_at_most(0, 1000, 0.01) == pytest.approx(1 - 0.01**0.001)
    assert binomial.chance_at_least(1000, 1000, 0.01) == pytest.approx(0.01**0.001)
