"""The bias of a random word brought into a range whose size does not divide it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import binomial

_USUAL_WIDTHS = (8, 16, 32, 64, 15, 31, 63, 24, 48, 53)


@dataclass(frozen=True)
class Reduction:
    """Some values get an extra word: the first ones by a modulo, scattered ones by scaling."""

    bits: int
    size: int

    @property
    def favoured(self) -> int:
        return (1 << self.bits) % self.size

    @property
    def words_each(self) -> int:
        return (1 << self.bits) // self.size

    @property
    def scaling_test(self) -> tuple[int, int]:
        """Scaling favours x exactly if x * factor % 2^64 < bound, for sizes up to 2^32.

        That is the test -x * favoured % size < favoured, in fixed point.
        """
        factor, bound = self.size - self.favoured, self.favoured
        return -(-(factor << 64) // self.size), -(-(bound << 64) // self.size)

    def chances(self, edges: Iterable[int], *, scaled: bool) -> FloatArray:
        """Of the values between each edge and the next."""
        if scaled:
            below = [-(-(edge << self.bits) // self.size) for edge in edges]
        else:
            below = [edge * self.words_each + min(edge, self.favoured) for edge in edges]
        return np.array([(high - low) / 2**self.bits for low, high in pairwise(below)])

    def fits(self, seen: int, trials: int, values: int) -> bool:
        """Whether it accounts for how often these many values, the favoured first, were seen."""
        chance = (values * self.words_each + min(values, self.favoured)) / (1 << self.bits)
        misfit = binomial.deviance(seen, trials, chance)
        return bool(
            misfit <= 6 and 4 * misfit <= binomial.deviance(seen, trials, values / self.size)
        )

    def claim(self, how: str = "modulo") -> str:
        ratio = 1 + 1 / self.words_each
        digits = 2 + math.floor(math.log10(self.words_each))
        times = "twice" if ratio == 2 else f"{round(ratio, digits)} times"
        word = "a byte" if self.bits == 8 else f"a word of {self.bits} bits"
        return f"{times} as likely as the rest, as {word} {how} {self.size:,} would make them"


def likely_reductions(size: int) -> list[Reduction]:
    """The usual word widths, then the narrowest that reaches every value."""
    reductions = [
        Reduction(bits, size) for bits in dict.fromkeys([*_USUAL_WIDTHS, size.bit_length()])
    ]
    return [each for each in reductions if 1 <= each.words_each <= 2**16 and each.favoured]
