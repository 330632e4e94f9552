"""Goldreich and Ron's collision tester, and the sample sizes that Chebyshev's inequality gives it.

docs/theory.md has the proofs.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.errors import InputError
from evenly.core.profile import Profile
from evenly.core.settings import whole
from evenly.textbook.arguments import check_distinct, check_error, checked, counts_of, probabilities
from evenly.textbook.instances import Paninski

_LARGEST = 2**256
"""Of a domain or a sample, so that the moments fit a float."""


def pairs(samples: Any) -> int:
    """How many pairs of samples are equal."""
    return Profile.of_counts(counts_of(samples)).pairs


def midpoint(n: int, epsilon: float, m: int) -> Fraction:
    """Halfway between the uniform mean of the pairs and the least mean at distance epsilon."""
    n, epsilon = checked(n, epsilon)
    return (1 + 2 * Fraction(epsilon) ** 2) * math.comb(whole("the sample size", m, 2), 2) / n


def collision_tester(samples: Any, n: int, epsilon: float) -> bool:
    """Accept when there are fewer pairs than the midpoint.

    >>> collision_tester([1, 2, 3, 4], 4, 0.5), collision_tester([1, 1, 1, 2], 4, 0.5)
    (True, False)
    """
    profile = Profile.of_counts(counts_of(samples))
    threshold = midpoint(n, epsilon, profile.samples)
    check_distinct(profile.distinct, n)
    return profile.pairs < threshold


def pair_mean(p: ArrayLike | Paninski, m: int) -> float:
    """The expected pairs among m samples of p: C(m,2) a, where a is the sum of p^2."""
    return math.comb(whole("m", m, 0, _LARGEST), 2) * _collision_moments(p)[0]


def pair_variance(p: ArrayLike | Paninski, m: int) -> float:
    """Their variance: C(m,2) (a - a^2) + 6 C(m,3) (b - a^2), where b is the sum of p^3."""
    m = whole("m", m, 0, _LARGEST)
    a, spread = _collision_moments(p)
    return math.comb(m, 2) * (a - a * a) + 6 * math.comb(m, 3) * spread


def chebyshev_samples(n: int, epsilon: float, error: float = 0.25) -> int:
    """The size that the classic proof needs, of order sqrt(n) / epsilon^4.

    It bounds b - a^2 by a^1.5.
    """
    return _samples(n, epsilon, error, lambda excess: ((1 + excess) / n) ** 1.5)


def tight_samples(n: int, epsilon: float, error: float = 0.25) -> int:
    """The size that the tight analysis needs, of order sqrt(n) / epsilon^2.

    As Diakonikolas, Gouleakis, Peebles and Price (2016) do, it uses that b - a^2 vanishes at the
    uniform distribution. The constants are those of docs/theory.md, not the paper's.
    """
    return _samples(n, epsilon, error, lambda excess: excess / n / n + (excess / n) ** 1.5)


def _samples(n: int, epsilon: float, error: float, spread: Callable[[float], float]) -> int:
    """The least m with variance <= error * gap^2 at the worst p, where n a = 1 + 4 epsilon^2."""
    n, epsilon = checked(n, epsilon)
    check_error(error)
    if n > _LARGEST:
        raise InputError("n must be at most 2^256")
    excess = 4 * epsilon**2
    # Divided by C(m,2), that is a + 2 (m - 2) spread <= room * m (m - 1): a quadratic in m.
    room = Fraction(float(error)) * (Fraction(excess) / 2 / n) ** 2 / 2
    linear = 1 + 2 * Fraction(spread(excess)) / room
    constant = Fraction((1 + excess) / n - 4 * spread(excess)) / room
    return math.ceil((linear + square_root(linear**2 + 4 * constant)) / 2)


def square_root(number: Fraction | int) -> Fraction:
    """Of a number that may not fit a float, rounded down to a multiple of 2^-64."""
    return Fraction(math.isqrt(math.floor(number * 2**128)), 2**64)


def _collision_moments(p: ArrayLike | Paninski) -> tuple[float, float]:
    """a and b - a^2: the mean and the variance of the probability of a sample."""
    if isinstance(p, Paninski):
        chances = np.array(p.levels)
        masses = chances * (p.n / 2)
    else:
        chances = masses = probabilities("p", p)
    a = float(masses @ chances)
    return a, float(masses @ (chances - a) ** 2)
