"""Causes that a finding might name, and whether the counts bear them out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.tails import binomial

_MISFIT_NATS = 6
"""A true cause is refused by each test below with a chance of less than exp(-this)."""
_LEAST_EXPECTED = 5
_USUAL_WIDTHS = (8, 16, 32, 64, 15, 31, 63, 24, 48, 53)


@dataclass(frozen=True)
class Reduction:
    """A random word brought into a range whose size does not divide it.

    Some values get an extra word: the first ones by a modulo, scattered ones by scaling.
    """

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
        if_fair = binomial.deviance(seen, trials, values / self.size)
        return bool(misfit <= _MISFIT_NATS and 4 * misfit <= if_fair)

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


def cells_fit(observed: IntArray, trials: int, chances: FloatArray) -> bool:
    """Whether no cell is plainly off these chances."""
    deviances = binomial.deviance(observed, trials, chances)
    return bool(deviances.max() <= _MISFIT_NATS + math.log(2 * observed.size))


def row_fits(observed: IntArray, chances: FloatArray) -> bool:
    """Whether these chances leave only noise, in single cells and in coarse and fine groups."""
    trials = int(observed.sum())
    finest = max(1, min(len(observed), trials // _LEAST_EXPECTED))
    for groups in {min(most, finest) for most in (4, 16, 256, finest)}:
        starts = np.arange(groups) * len(observed) // groups
        expected = np.add.reduceat(chances, starts) * float(trials)
        pearson = (np.square(np.add.reduceat(observed, starts) - expected) / expected).sum()
        # Laurent and Massart's bound on the tail of chi-square.
        if pearson > groups - 1 + 2 * math.sqrt((groups - 1) * _MISFIT_NATS) + 2 * _MISFIT_NATS:
            return False
    return cells_fit(observed, trials, chances)


def beats_plainer_shapes(observed: IntArray, chances: FloatArray, fair: FloatArray) -> bool:
    """Whether these chances explain a row as well as a slope does, or a step at any place.

    A sample too small to refute a cause may still favour another.
    """
    trials, below = int(observed.sum()), fair.cumsum()
    gained = observed @ np.log(chances / fair)
    place = 2 * below - fair - 1
    slope = np.clip(observed @ place / (fair @ np.square(place) * float(trials)), -0.999, 0.999)
    by_slope = observed @ np.log1p(slope * place)
    by_step = binomial.deviance(observed.cumsum()[:-1], trials, below[:-1]).max()
    return bool(gained >= max(by_slope, by_step - _MISFIT_NATS))
