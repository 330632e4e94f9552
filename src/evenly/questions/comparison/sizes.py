"""What the sizes of the samples allow, and the sizes that are needed."""

import math
from collections.abc import Callable, Sequence

from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.tails.search import deviate
from evenly.tails.set_gaps import any_set_margin


def gap_margin(sizes: Sequence[int], level: float) -> float:
    """Hoeffding's, for the gap on one set of values, in one sample or between two."""
    return math.sqrt(-math.log(level) * sum(1 / size for size in sizes) / 2)


def counting_margin(sizes: Sequence[int], level: float) -> float:
    """The sizes alone say which of the two is the narrower, so they need no level each."""
    return min(gap_margin(sizes, level), any_set_margin(sizes, level))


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
