"""Seeded runs of live tests."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

import evenly

FIXED_PLAN = 167_000
"""For collisions alone on 10^6 values, with epsilon 0.1 and delta 0.01."""
DELTA = 0.05


def two_level(rng, labels, distance):
    """Half of the labels share the surplus."""
    half = len(labels) // 2
    return evenly.batched(
        lambda size: labels[
            rng.integers(half, size=size) + half * (rng.random(size) < 0.5 - distance)
        ]
    )


def stopping_times(distance, runs, rng):
    """The results of watching 10^6 values, whose labels are shuffled so that no view helps."""
    labels = rng.permutation(10**6)
    return [evenly.watch(two_level(rng, labels, distance), range(10**6)) for _ in range(runs)]


@dataclass(frozen=True)
class Setting:
    """The far source moves a chance of epsilon from the odd values to the even ones."""

    name: str
    size: int
    epsilon: float
    batch: int
    batches: int
    weights: np.ndarray | None = None

    def monitor(self, delta):
        reference = (
            {"domain": range(self.size)} if self.weights is None else {"weights": self.weights}
        )
        return evenly.Monitor(**reference, epsilon=self.epsilon, delta=delta)

    def draw(self, rng, distance):
        count = self.batch * self.batches
        if self.weights is None:
            odd = rng.random(count) < 0.5 - distance
            values = 2 * rng.integers(self.size // 2, size=count) + odd
            if self.size == 2**32:
                return scrambled(values.astype(np.uint32))
            return rng.permutation(self.size)[values]
        chances = self.weights / self.weights.sum()
        chances[::2] *= 1 + distance / chances[::2].sum()
        chances[1::2] *= 1 - distance / chances[1::2].sum()
        return rng.choice(self.size, count, p=chances)

    def chi_square_pvalue(self, result, values):
        if self.weights is None:
            pearson = self.size - result.samples + 2 * self.size * result.pairs / result.samples
        else:
            expected = self.weights / self.weights.sum() * result.samples
            counts = np.bincount(values[: result.samples], minlength=self.size)
            pearson = ((counts - expected) ** 2 / expected).sum()
        return chdtrc(self.size - 1, pearson)


def scrambled(words):
    """A bijection of 32 bits that hides a bias from the views."""
    for _ in range(3):
        words = (words ^ words >> 16) * np.uint32(0x45D9F3B)
    return words


SETTINGS = [
    Setting("a die", 6, 0.1, 20, 100),
    Setting("1,000 values", 1000, 0.1, 100, 100),
    Setting("2^32 values", 2**32, 0.5, 5000, 100),
    Setting("weights 5:3:2", 3, 0.1, 20, 100, np.array([5.0, 3, 2])),
]


def false_alarms(setting, runs, rng, delta=DELTA):
    """How often a correct source is ever rejected: by a Monitor, and by chi-square at each look."""
    ours = theirs = 0
    for _ in range(runs):
        monitor, values = setting.monitor(delta), setting.draw(rng, 0)
        results = [monitor.update(batch) for batch in np.split(values, setting.batches)]
        ours += any(result.verdict in ("fail", "too_even") for result in results)
        theirs += any(setting.chi_square_pvalue(result, values) <= delta for result in results)
    return ours / runs, theirs / runs


def misses(setting, runs, rng, delta=DELTA):
    """How often a source at distance epsilon ever passes."""
    passes = 0
    for _ in range(runs):
        monitor = setting.monitor(delta)
        batches = np.split(setting.draw(rng, setting.epsilon), setting.batches)
        verdicts = (monitor.update(batch).verdict for batch in batches)
        passes += next((each for each in verdicts if each != "inconclusive"), None) == "pass"
    return passes / runs
