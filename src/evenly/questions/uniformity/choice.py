"""The method that needs fewest samples, chosen without a look at the data."""

import math
from functools import lru_cache

from evenly.core.settings import Settings
from evenly.tails.search import deviate


@lru_cache(maxsize=256)
def best_method(domain_size: int, settings: Settings) -> str:
    """Huber's score wins where one heavy count could fill the tail of the number of pairs.

    That takes a domain that is small beside log(1/delta)^2. On a dozen values or fewer it also
    moves in coarse steps, which only a large sample makes up for. benchmarks/methods.py checks
    the rule against every method's own plan.
    """
    epsilon, surprise = settings.epsilon, -math.log(min(settings.delta, settings.miss))
    if domain_size <= 12:
        shift = epsilon * rough_samples(domain_size, epsilon, settings.delta, settings.miss)
        wins = domain_size >= 8 and (shift >= 250 or surprise > 8)
    else:
        wins = domain_size <= surprise**2 * (2 + 400 * epsilon**2)
    return "huber" if wins else "collisions"


def rough_samples(domain_size: int, epsilon: float, level: float, miss: float) -> int:
    """What collisions would need if their number were normal."""
    alarm_z, miss_z = max(deviate(level), 0.3), max(deviate(miss), 0.3)
    excess = 4 * epsilon**2 if epsilon < 0.5 else epsilon / (1 - epsilon)
    root = (alarm_z + miss_z) / excess  # Of the mean number of pairs.
    for _ in range(8):
        rate = root * math.sqrt(2 / min(domain_size, 2**256))
        root = (alarm_z + miss_z * math.sqrt(1 + excess + 2 * rate * min(excess, 1))) / excess
    return math.isqrt(2 * domain_size * math.ceil(root**2)) + 1
