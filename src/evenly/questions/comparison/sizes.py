"""The sample sizes that a bound on the distance needs."""

from collections.abc import Callable

from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.tails.search import deviate


def samples_to_pass(bound: Callable[[int], float], lumped: float, settings: Settings) -> int:
    if lumped >= settings.epsilon:
        raise InputError(
            f"the distribution has {lumped:.2g} of its weight in a tail too long to list, "
            "so epsilon must be above that"
        )
    return least(bound, settings.epsilon)


def luck(settings: Settings) -> float:
    """The statistics lean to the right, hence a little more than the normal deviate."""
    normal = max(deviate(settings.miss), 1.0)
    return normal + normal**2 / 20


def least(bound: Callable[[int], float], epsilon: float) -> int:
    """The size, to a thousandth, from which a falling bound is below epsilon."""
    enough = 1
    while bound(enough) >= epsilon:
        enough *= 4
    too_few = enough // 4
    while enough - too_few > max(1, enough // 1000):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if bound(middle) < epsilon else (middle, enough)
    return enough
