"""How many samples two equal sources take to pass, given how they spread their weight."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.questions.closeness.distance import expected_bound
from evenly.questions.closeness.drift import SampleSizes, domain_bound
from evenly.questions.comparison.sizes import luck, samples_to_pass
from evenly.tails import poisson
from evenly.tails.tables.noise import LOWER_TAIL

LARGEST_COMPARED = 2**200
_BINS_PER_E = 20
_COUNTS = np.arange(1.0, 61)
_STEADY = 25
"""A count that is expected to be this large, or was, stands for its mean."""
_HORIZON = 8
"""A pilot hints at values up to this many times rarer than a flat tail would have."""
_RATES = 40
_ROUNDS = 500


@dataclass(frozen=True)
class ChanceProfile:
    """`values[i]` values, perhaps a fraction, each have the chance `chances[i]`."""

    chances: FloatArray
    values: FloatArray

    @classmethod
    def flat(cls, values: int) -> Self:
        return cls(np.array([1 / values]), np.array([float(values)]))

    @classmethod
    def of_weights(cls, weights: Array, values: Array | None = None) -> Self:
        """Weights within about 5% of each other share a row."""
        values = np.ones(len(weights)) if values is None else values
        weights, values = weights[weights > 0], values[weights > 0]
        bins = (_BINS_PER_E * (np.log(weights.max()) - np.log(weights))).astype(np.intp)
        masses, totals = np.bincount(bins, weights * values), np.bincount(bins, values)
        filled = masses > 0
        return cls(masses[filled] / totals[filled] / masses.sum(), totals[filled].astype(float))

    @classmethod
    def of_pilot(cls, counts: Array, values: Array) -> Self:
        """From `values[i]` values seen `counts[i]` times each, with the unseen ones estimated.

        The small counts are fitted by EM as a mixture of Poisson laws, none of whose zeros is seen.
        """
        small = counts < _STEADY
        seen = np.bincount(counts[small] - 1, values[small], len(_COUNTS))
        if not seen[0]:
            return cls.of_weights(counts.astype(float), values)
        flat_rate = min(2 * (seen[1] + 1) / seen[0], 1)  # Chao's
        # On a flat tail, the values seen twice and three times give the same rate.
        unevenness = 3 * seen[2] / (seen[1] + 1) / flat_rate
        rates = np.geomspace(flat_rate / np.clip(unevenness**2, 1, _HORIZON), _STEADY, _RATES)
        visible = -np.expm1(-rates)
        laws = _poisson(rates)[:, seen > 0] / visible[:, None]
        found = np.ones(_RATES)
        for _ in range(_ROUNDS):
            found *= laws @ (seen[seen > 0] / (found @ laws))
        return cls.of_weights(
            np.concatenate([rates, counts[~small]]),
            np.concatenate([found / visible, values[~small]]),
        )

    def counts(self, samples: int) -> tuple[FloatArray, FloatArray]:
        """The counts in a sample of this size, and how many values are expected to have each."""
        rates = self.chances * float(samples)
        small = rates < _STEADY
        counts = np.concatenate([_COUNTS, rates[~small].round()])
        values = np.concatenate([self.values[small] @ _poisson(rates[small]), self.values[~small]])
        likely = values > 1e-6
        return np.minimum(counts[likely], float(samples)), values[likely]


def _poisson(rates: FloatArray) -> FloatArray:
    """The chance of each of _COUNTS, with a row for each rate."""
    return np.exp(poisson.log_pmf(_COUNTS, rates[:, None]))


@dataclass(frozen=True)
class EqualSources:
    """Two equal sources, for which a test of closeness is planned."""

    chances: ChanceProfile | None
    """None stands for the hardest source on the domain."""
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
    def of_weights(cls, chances: FloatArray, lumped: float) -> Self:
        return cls(ChanceProfile.of_weights(chances), None if lumped else len(chances), lumped)

    def epsilon(self, first: int, second: int, settings: Settings) -> float:
        """The least at which they are inconclusive about as rarely as far ones may pass."""
        if (size := self.domain_size) == 1:
            return 0.0
        sizes, deviate = SampleSizes(*sorted((first, second))), luck(settings)
        pooled, values = (self.chances or ChanceProfile.flat(size or 1)).counts(sizes.total)
        bound = expected_bound(pooled, values, sizes, settings.miss, deviate) + self.lumped
        if not size:
            return bound
        repeated = float(values[pooled > 1].sum()) if self.chances else min(size, sizes.total / 4)

        def exponent(weight: float) -> float:
            return LOWER_TAIL * weight**2 * repeated + deviate * weight * math.sqrt(2 * repeated)

        return min(bound, domain_bound(size, sizes, settings.miss, exponent))

    def samples(self, settings: Settings, held: tuple[int, ...] = (0, 0)) -> int:
        """The size to which each side must grow, unless it holds more already."""
        return samples_to_pass(
            lambda size: self.epsilon(max(size, held[0]), max(size, held[1]), settings),
            self.lumped,
            settings,
        )
