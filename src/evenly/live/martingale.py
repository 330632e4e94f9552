"""The evidence against given chances: a martingale that starts at 1 if the chances are right."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray, histogram
from evenly.core.profile import Profile
from evenly.order.signs import best_fit_gain
from evenly.tails import dirichlet

LARGEST_DOMAIN = 10**100
"""A larger one is tested as if it had this size, which only lowers the evidence."""

_MOST_POOLS = 128
_FEW = 16
"""With more values than this, the best fit nearly always gains too much to be a useful bound."""
_IMPOSSIBLE = 100.0
"""The log evidence once a value of weight 0 is seen: finite for JSON, and past any threshold."""
_ROUNDING = 2e-13
"""Nats a sample: more than rounding can add."""

# Each prior expects a chi-square distance of 2^octave times that of a source at distance epsilon.
_OCTAVES = np.concatenate([np.arange(-40, -4, 2), np.arange(-4, 6), np.geomspace(6, 380, 20)])
_WEIGHTS = np.gradient(_OCTAVES) * np.where(
    _OCTAVES < 0, (1 + np.abs(_OCTAVES)) ** -3, (1 + np.abs(_OCTAVES) / 2) ** -2
)


class LogEvidence:
    """The log of a martingale at one time. A quick bound often spares a verdict from reading it."""

    def __init__(self, work_out: Callable[[], float], at_most: float = math.inf) -> None:
        self._work_out, self._at_most = work_out, at_most

    @classmethod
    def known(cls, nats: float) -> "LogEvidence":
        return cls(partial(float, nats))

    @cached_property
    def nats(self) -> float:
        return self._work_out()

    def reaches(self, threshold: float) -> bool:
        return self._at_most >= threshold and self.nats >= threshold


class Martingale:
    """An average of Bayes factors, each for a Dirichlet prior centred on the given chances.

    None is above the likelihood ratio of the chances that fit the counts best.
    """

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

    def at(self, profile: Profile) -> LogEvidence:
        best_fit = math.inf
        if self._size <= _FEW:
            due, seen = profile.samples / self._size, profile.as_mapping().items()
            best_fit = sum(values * count * math.log(count / due) for count, values in seen)
        return LogEvidence(partial(self.of_profile, profile), best_fit)

    def of_profile(self, profile: Profile) -> float:
        counts, values = np.array([profile.counts, profile.values], float)
        unseen = (self._size - profile.distinct) / self._size
        factors = self._prior.log_factor(counts, profile.samples, values, unseen)
        return self._log_mean(factors, profile.samples)


class WeightedMartingale(Martingale):
    """Many values are pooled by weight, so that a reading takes no longer."""

    def __init__(self, probabilities: FloatArray, epsilon: float) -> None:
        possible = np.flatnonzero(probabilities)
        pools = np.arange(len(possible))
        if len(possible) > _MOST_POOLS:
            possible = possible[np.argsort(probabilities[possible], kind="stable")]
            parts = (probabilities[possible].cumsum() * _MOST_POOLS).astype(np.int64)
            pools = np.unique(parts, return_inverse=True)[1]
        chances = np.bincount(pools, probabilities[possible])
        super().__init__(len(chances), epsilon)
        self._chances = np.maximum(chances, 1 / LARGEST_DOMAIN)
        self._prior = dirichlet.Prior(self._chances, self._concentrations)
        # The last pool is for the values of weight 0.
        self._pools = np.full(len(probabilities), len(chances), np.int16)
        self._pools[possible] = pools
        self._counts = np.zeros(len(chances) + 1, np.int64)

    def add(self, positions: Array, counts: IntArray | None) -> None:
        # Not in place, since an earlier reading may have yet to be worked out.
        self._counts = self._counts + histogram(
            self._pools.take(positions), len(self._counts), counts
        )

    def now(self) -> LogEvidence:
        counts, impossible = self._counts[:-1], self._counts[-1]
        if impossible:
            return LogEvidence.known(_IMPOSSIBLE)
        return LogEvidence(partial(self._of_counts, counts), best_fit_gain(counts, self._chances))

    def _of_counts(self, counts: IntArray) -> float:
        samples = int(counts.sum())
        return self._log_mean(self._prior.log_factor(counts, samples), samples)
