"""Roughly where half of all correct sources can pass. It only places the looks."""

import math
from fractions import Fraction

from evenly.live.schedule import FIRST_MISS_SHARE, LONGEST_RUN
from evenly.questions.comparison.sizes import least
from evenly.questions.identity.distance import expected_bound
from evenly.questions.identity.statistic import Reference
from evenly.tails.distance_bounds import hoeffding_margin
from evenly.tails.search import deviate


def by_pairs(domain_size: int, epsilon: float, miss: float) -> int:
    z = max(deviate(miss * FIRST_MISS_SHARE), 1)
    chi_square = 4 * epsilon**2 if epsilon <= 0.5 else epsilon / (1 - epsilon)
    spread = Fraction(math.isqrt(2 * (domain_size - 1) << 20), 1 << 10)
    rate = z * (math.sqrt(1 + chi_square) + 1) / (2 * chi_square)
    return math.ceil(spread * Fraction(rate) + Fraction(1.2 * z**2 / chi_square))


def by_observed_distance(cells: int, distributions: int, epsilon: float, miss: float) -> int:
    """For the largest observed distance among several distributions, plus Hoeffding's margin."""
    noise = math.sqrt((cells - 1) / (2 * math.pi)) + 0.3 * math.sqrt(2 * math.log(distributions))
    margin = hoeffding_margin(1, miss * FIRST_MISS_SHARE)
    return math.ceil(((noise + margin) / epsilon) ** 2)


def by_weights(reference: Reference, epsilon: float, miss: float) -> int:
    def bound(samples: int) -> float:
        if samples > LONGEST_RUN:
            return 0.0
        return expected_bound(reference, samples, miss * FIRST_MISS_SHARE, 0)

    return least(bound, epsilon)
