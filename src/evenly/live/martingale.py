"""The evidence against given chances: a martingale that starts at 1 if the chances are right."""

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.profile import Profile
from evenly.tails import dirichlet

LARGEST_DOMAIN = 10**100
"""A larger one is tested as if it had this size, which only lowers the evidence."""

_MOST_POOLS = 128
_IMPOSSIBLE = 100.0
"""The log evidence once a value of weight 0 is seen: finite for JSON, and past any threshold."""
_ROUNDING = 2e-13
"""Nats a sample: more than rounding can add."""

# Each prior expects a chi-square distance of 2^octave times that of a source at distance epsilon.
_OCTAVES = np.concatenate([np.arange(-40, -4, 2), np.arange(-4, 6), np.geomspace(6, 380, 20)])
_WEIGHTS = np.gradient(_OCTAVES) * np.where(
    _OCTAVES < 0, (1 + np.abs(_OCTAVES)) ** -3, (1 + np.abs(_OCTAVES) / 2) ** -2
)


class Martingale:
    """An average of Bayes factors, each for a Dirichlet prior centred on the given chances."""

    def __init__(self, values: int, epsilon: float) -> None:
        concentrations = max(values - 1, 1) / (4 * epsilon**2 * 2**_OCTAVES)
        useful = concentrations > 0.1
        self._concentrations = concentrations[useful]
        self._weights = _WEIGHTS[useful] / _WEIGHTS[useful].sum()

    def _log_mean(self, log_factors: FloatArray, samples: int) -> float:
        largest = log_factors.max()
        mean = self._weights @ np.exp(log_factors - largest)
        return float(largest + np.log(mean) - _ROUNDING * samples)


class UniformMartingale(Martingale):
    def __init__(self, domain_size: int, epsilon: float) -> None:
        self._size = min(domain_size, LARGEST_DOMAIN)
        super().__init__(self._size, epsilon)
        self._prior = dirichlet.Prior(1 / self._size, self._concentrations)

    def of_profile(self, profile: Profile) -> float:
        counts, values = np.array([profile.counts, profile.values], float)
        unseen = (self._size - profile.distinct) / self._size
        factors = self._prior.log_factor(counts, profile.samples, values, unseen)
        return self._log_mean(factors, profile.samples)


class WeightedMartingale(Martingale):
    """Counts for itself. Many values are pooled by weight, so that a reading takes no longer."""

    def __init__(self, probabilities: FloatArray, epsilon: float) -> None:
        possible = np.flatnonzero(probabilities)
        pools = np.arange(len(possible))
        if len(possible) > _MOST_POOLS:
            possible = possible[np.argsort(probabilities[possible], kind="stable")]
            parts = (probabilities[possible].cumsum() * _MOST_POOLS).astype(np.int64)
            pools = np.unique(parts, return_inverse=True)[1]
        chances = np.bincount(pools, probabilities[possible])
        super().__init__(len(chances), epsilon)
        self._prior = dirichlet.Prior(np.maximum(chances, 1 / LARGEST_DOMAIN), self._concentrations)
        # The last pool is for the values of weight 0.
        self._pools = np.full(len(probabilities), len(chances), np.int16)
        self._pools[possible] = pools
        self._counts = np.zeros(len(chances) + 1, np.int64)

    def add(self, positions: Array, counts: IntArray | None) -> None:
        np.add.at(self._counts, self._pools[positions], 1 if counts is None else counts)

    def now(self) -> float:
        if self._counts[-1]:
            return _IMPOSSIBLE
        counts, samples = self._counts[:-1], int(self._counts.sum())
        return self._log_mean(self._prior.log_factor(counts, samples), samples)
