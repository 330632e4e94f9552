"""The evidence against given chances: a martingale that starts at 1 if the chances are right."""

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.profile import Profile

LARGEST_DOMAIN = 10**100
"""A larger one is tested as if it had this size, which only lowers the evidence."""

_MOST_POOLS = 128
_IMPOSSIBLE = 100.0
"""The log evidence once a value of weight 0 is seen: finite for JSON, and past any threshold."""
_HEAD = 16
"""The factors of a count that are multiplied out. Stirling's series gives the rest."""
_ROUNDING = 2e-13
"""Nats a sample: more than rounding can add."""

# Each prior expects a chi-square distance of 2^octave times that of a source at distance epsilon.
_OCTAVES = np.concatenate([np.arange(-40, -4, 2), np.arange(-4, 6), np.geomspace(6, 380, 20)])
_WEIGHTS = np.gradient(_OCTAVES) * np.where(
    _OCTAVES < 0, (1 + np.abs(_OCTAVES)) ** -3, (1 + np.abs(_OCTAVES) / 2) ** -2
)


class Martingale:
    """An average of Bayes factors, each for a Dirichlet prior centred on the given chances."""

    def __init__(self, chances: FloatArray, values: int, epsilon: float) -> None:
        """`chances` lists each chance that any of the `values` has."""
        concentrations = max(values - 1, 1) / (4 * epsilon**2 * 2**_OCTAVES)
        useful = concentrations > 0.1
        self._weights = _WEIGHTS[useful] / _WEIGHTS[useful].sum()
        # The sample's size enters as the count of one more value, of chance 1.
        priors = np.outer(np.append(chances, 1), concentrations[useful])
        factors = np.log1p(np.arange(_HEAD + 1)[:, None, None] / priors)
        self._heads = np.concatenate([factors[:1], factors[:-1].cumsum(axis=0)])
        self._last_factors = factors[-1]
        self._starts = priors + _HEAD

    def log_evidence(self, chances: Array, counts: Array, values: Array) -> float:
        """`values[i]` values, each with the chance at index `chances[i]`, have `counts[i]`."""
        samples = float((counts * values).sum())
        rising = self._log_rising(np.append(chances, -1), np.append(counts, samples))
        # Along a row NumPy sums pairwise. A dot product's rounding grows with the number of terms.
        factors = np.multiply(rising[:-1].T, values, order="C").sum(axis=1) - rising[-1]
        largest = factors.max()
        mean = self._weights @ np.exp(factors - largest)
        return float(largest + np.log(mean) - _ROUNDING * samples)

    def _log_rising(self, chances: Array, counts: FloatArray) -> FloatArray:
        """The sum of log(1 + k / prior) over k below the count, for each row and prior."""
        head = np.minimum(counts, _HEAD)
        rest, start = (counts - head)[:, None], self._starts[chances]
        end = start + rest
        tail = (end - 0.5) * np.log1p(rest / start) - rest + (_stirling(end) - _stirling(start))
        tail += rest * self._last_factors[chances]
        total: FloatArray = self._heads[head.astype(np.intp), chances] + tail
        return total


class UniformMartingale(Martingale):
    def __init__(self, domain_size: int, epsilon: float) -> None:
        size = min(domain_size, LARGEST_DOMAIN)
        super().__init__(np.array([1 / size]), size, epsilon)

    def of_profile(self, profile: Profile) -> float:
        counts, values = np.array([profile.counts, profile.values], float)
        return self.log_evidence(np.zeros(len(counts), np.intp), counts, values)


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
        super().__init__(np.maximum(chances, 1 / LARGEST_DOMAIN), len(chances), epsilon)
        # The last pool is for the values of weight 0.
        self._pools = np.full(len(probabilities), len(chances), np.int16)
        self._pools[possible] = pools
        self._counts = np.zeros(len(chances) + 1, np.int64)

    def add(self, positions: Array, counts: IntArray | None) -> None:
        np.add.at(self._counts, self._pools[positions], 1 if counts is None else counts)

    def now(self) -> float:
        if self._counts[-1]:
            return _IMPOSSIBLE
        seen = np.flatnonzero(self._counts)
        return self.log_evidence(seen, self._counts[seen].astype(float), np.ones(len(seen)))


def _stirling(x: FloatArray) -> FloatArray:
    """What log gamma has beyond Stirling's formula, within 2e-12 from 16 up."""
    inverse = 1 / x
    square = inverse * inverse
    return inverse * (1 / 12 - square * (1 / 360 - square / 1260))
