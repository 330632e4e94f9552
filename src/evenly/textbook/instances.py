"""The distributions that are hardest to tell from uniform."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import Array, FloatArray
from evenly.core.errors import InputError
from evenly.core.settings import whole
from evenly.counting.numbering import GOLDEN
from evenly.textbook.arguments import checked


class Paninski:
    """A random member of Paninski's family on 0..n-1, at distance exactly epsilon from uniform.

    Of each two values 2i and 2i + 1, one has probability (1 + 2 epsilon) / n and the other
    (1 - 2 epsilon) / n. A keyed hash of i says which, so nothing of size n is stored. `rng` is a
    seed or a NumPy generator; it picks the member and draws the samples.

    >>> Paninski(2**64, 0.1, rng=1).sample(3).shape
    (3,)
    """

    def __init__(self, n: int, epsilon: float, *, rng: Any = None) -> None:
        self.n, self.epsilon = checked(n, epsilon)
        if self.n % 2 or self.n > 2**64:
            raise InputError("values come in twos, so n must be even, and at most 2^64")
        if self.epsilon > 0.5:
            raise InputError(f"no member of this family is further than 0.5, so none is {epsilon}")
        self._rng = np.random.default_rng(rng)
        self._key = self._rng.integers(2**64, dtype=np.uint64)

    @property
    def levels(self) -> tuple[float, float]:
        """The probability of a light value, and of a heavy one."""
        return (1 - 2 * self.epsilon) / self.n, (1 + 2 * self.epsilon) / self.n

    def sample(self, m: int) -> Array:
        """m more independent samples."""
        twos = self._rng.integers(self.n // 2, size=whole("m", m, 0), dtype=np.uint64)
        light = self._rng.random(len(twos)) < 0.5 - self.epsilon
        return np.asarray(self._heavy_value(twos) ^ light)

    def probability(self, values: ArrayLike) -> FloatArray:
        """The probability of each of these values, which must be in 0..n-1."""
        asked = np.asarray(values, np.uint64)
        light, heavy = self.levels
        return np.where(asked == self._heavy_value(asked // 2), heavy, light)

    def _heavy_value(self, twos: Array) -> Array:
        # The mixing steps of SplitMix64, which rely on overflow.
        with np.errstate(over="ignore"):
            mixed = twos * np.uint64(GOLDEN) + self._key
            mixed = (mixed ^ mixed >> 30) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> 27) * np.uint64(0x94D049BB133111EB)
        return np.asarray(2 * twos + (mixed >> 63))


class HalfSupport(Paninski):
    """Uniform on a random half of 0..n-1, one value from each two. Its distance is 1/2."""

    def __init__(self, n: int, *, rng: Any = None) -> None:
        super().__init__(n, 0.5, rng=rng)
