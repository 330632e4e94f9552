"""How many samples a comparison takes for a correct source to pass."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.questions.closeness import distance as closeness_distance
from evenly.questions.closeness.chance_profile import ChanceProfile
from evenly.questions.closeness.distance import SampleSizes
from evenly.questions.identity import distance as identity_distance
from evenly.questions.identity.statistic import Reference
from evenly.tails.search import deviate

LARGEST_COMPARED = 2**200


class Prepared(Protocol):
    @property
    def reference(self) -> Reference: ...


def identity_epsilon(weights: Prepared, samples: int, settings: Settings) -> float:
    """With this epsilon, a correct source is inconclusive about as rarely as a far one may pass."""
    luck = _luck(settings)
    return identity_distance.expected_bound(weights.reference, samples, settings.miss, luck)


def identity_samples(weights: Prepared, settings: Settings) -> int:
    _check_tail(weights.reference.lumped, settings)
    return least(lambda samples: identity_epsilon(weights, samples, settings), settings.epsilon)


@dataclass(frozen=True)
class Twins:
    """Two equal sources, for which a test of closeness is planned."""

    shape: ChanceProfile | None
    """None stands for the hardest shape on the domain."""
    domain_size: int | None
    """As the test will be told it."""
    lumped: float = 0.0
    """The chance of a tail whose values are too rare to repeat."""

    @classmethod
    def on_domain(cls, size: int) -> Self:
        if size >= LARGEST_COMPARED:
            raise InputError(f"no feasible samples can be compared on {words.size(size)} values")
        return cls(None, size)

    @classmethod
    def of_weights(cls, weights: Prepared) -> Self:
        chances, lumped = weights.reference.probabilities, weights.reference.lumped
        return cls(ChanceProfile.of_weights(chances), None if lumped else len(chances), lumped)

    def epsilon(self, first: int, second: int, settings: Settings) -> float:
        """As `identity_epsilon`, for samples of these two sizes."""
        if (size := self.domain_size) == 1:
            return 0.0
        sizes, terms = SampleSizes(*sorted((first, second))), (settings.miss, _luck(settings))
        pooled, values = (self.shape or ChanceProfile.flat(size or 1)).counts(sizes.total)
        bound = closeness_distance.expected_bound(pooled, values, sizes, *terms) + self.lumped
        if not size:
            return bound
        repeated = float(values[pooled > 1].sum()) if self.shape else min(size, sizes.total / 4)
        return min(bound, closeness_distance.expected_domain_bound(size, repeated, sizes, *terms))

    def samples(self, settings: Settings, held: tuple[int, ...] = (0, 0)) -> int:
        """The size to which each side must grow, unless it holds more already."""
        _check_tail(self.lumped, settings)
        return least(
            lambda size: self.epsilon(max(size, held[0]), max(size, held[1]), settings),
            settings.epsilon,
        )


def _check_tail(lumped: float, settings: Settings) -> None:
    if lumped >= settings.epsilon:
        raise InputError(
            f"the distribution has {lumped:.2g} of its weight in a tail too long to list, "
            "so epsilon must be above that"
        )


def _luck(settings: Settings) -> float:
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
