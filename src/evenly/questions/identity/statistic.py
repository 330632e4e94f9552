"""Counts against probabilities, position by position."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.comparison.moves import RAREST, Move, likelihood_ratio
from evenly.questions.comparison.table_test import WELL_FILLED, TableTest
from evenly.tails.tables.laws import Multinomial, Table

_LIGHTEST = 0.1
"""Weights below this share of the average are scored as if they were not."""
_AMPLY_FILLED = 20
"""Below this expected count, G is much quicker than Pearson's statistic to see a value missing."""
_RARE = 0.6
"""A rare value has less than this share of the average weight."""
_CHUNK = 1 << 15
"""Short enough to stay in cache. It is fixed, so the number of threads changes no digit."""


def _factors(probabilities: Array, values: int) -> FloatArray:
    """Valiant and Valiant's factor for each value."""
    return np.cbrt(np.maximum(probabilities, _LIGHTEST / values)) ** -2


def excess_square(counts: Array, expected: Array) -> FloatArray:
    """The squared deviation, less what a Poisson count would give on average."""
    square: FloatArray = (counts - expected) ** 2 - counts
    return square


class Sums(NamedTuple):
    """Sums over the values, of terms in the count X, its expectation and the emphasis w."""

    deviation: float
    """|X - expected|"""
    square: float
    """w ((X - expected)^2 - X)"""
    cross: float
    """w^2 expected (2 X - expected)"""


class Reference:
    """Probabilities that sum to 1, and all that can be worked out before a sample is seen."""

    def __init__(self, probabilities: FloatArray, lumped: float = 0.0) -> None:
        self.probabilities = probabilities
        self.lumped = lumped
        """The chance of the values that share one position, and so cannot be told apart."""
        self.impossible: IntArray = (probabilities == 0).nonzero()[0]
        self.values = len(probabilities) - len(self.impossible)
        possible = probabilities[probabilities > 0] if len(self.impossible) else probabilities
        self.rarest = float(possible.min())
        self.farthest = 1.0 if lumped or len(self.impossible) else 1 - self.rarest
        """No source is at a greater distance."""

    @cached_property
    def heaviest(self) -> float:
        return float(self.probabilities.max())

    @cached_property
    def emphasis(self) -> "Emphasis":
        return Emphasis(self.probabilities, self.values)

    @cached_property
    def cell_spreads(self) -> float:
        """The sum of the standard deviations of one draw's counts."""
        return float(np.sqrt(self.probabilities * (1 - self.probabilities)).sum())

    @cached_property
    def unevenness(self) -> float:
        """The distance from equal weights."""
        return float(np.abs(self.probabilities - 1 / len(self.probabilities)).sum()) / 2

    @cached_property
    def excess_pairs(self) -> float:
        """How much likelier two samples are to agree than under equal weights, as a share."""
        return float(self.probabilities.var()) * len(self.probabilities) ** 2


class Emphasis:
    """The factor w of each probability p in the statistic of a long table, and sums over them."""

    def __init__(self, probabilities: FloatArray, values: int) -> None:
        self._probabilities, self._values = probabilities, values
        self.factors, self.weighted = np.empty((2, len(probabilities)))
        """w and w p"""
        parts = zip(*in_parallel(self._fill, range(0, len(probabilities), _CHUNK)), strict=True)
        inverse, weighted, squares, drift, variance = map(math.fsum, parts)
        self.greatest = float(self.factors.max())
        self.inverse_sum, self.weighted_sum, self.weighted_squares = inverse, weighted, squares
        self.drift = drift
        """The statistic's mean is minus this for each sample, as their number is fixed."""
        self.spread = math.sqrt(2 * max(variance + drift**2, 1e-12 * squares))
        """Its standard deviation, for each sample."""

    def _fill(self, start: int) -> tuple[float, ...]:
        """One chunk of the arrays. It gives that chunk's part of each sum."""
        rows = slice(start, start + _CHUNK)
        chances = self._probabilities[rows]
        self.factors[rows] = factors = _factors(chances, self._values)
        self.weighted[rows] = weighted = factors * chances
        squares = weighted**2
        return (
            (1 / factors).sum(),
            weighted.sum(),
            squares.sum(),
            (weighted * chances).sum(),
            (squares * (1 - 2 * chances)).sum(),
        )


class IdentityTest(TableTest):
    def __init__(self, counts: IntArray, reference: Reference) -> None:
        self.counts, self.reference = counts, reference
        self.samples = int(counts.sum())
        self.values = reference.values
        self.law = Multinomial(self.samples, self.samples)

    @cached_property
    def table(self) -> Table:
        counts, probabilities = self.counts, self.reference.probabilities
        if len(self.reference.impossible):
            counts, probabilities = counts[probabilities > 0], probabilities[probabilities > 0]
        expected = self.samples * np.maximum(probabilities, RAREST)
        return Table(self.law, expected, counts, np.ones(len(counts), np.int64))

    @cached_property
    def impossible_seen(self) -> IntArray:
        """The positions that have no weight and yet were seen."""
        impossible = self.reference.impossible
        seen: IntArray = impossible[self.counts[impossible] > 0]
        return seen

    @cached_property
    def method(self) -> str:
        if not self.few:
            return "valiant"
        fewest = self.samples * self.reference.rarest
        if fewest < WELL_FILLED:  # A rare value seen once would swamp Pearson's statistic.
            return "likelihood_ratio"
        has_rare_value = fewest < min(_AMPLY_FILLED, _RARE * self.samples / self.values)
        return "pearson_or_g" if has_rare_value else "pearson"

    @property
    def sums(self) -> Sums:
        return self._scan[0]

    def move(self, label: Hashable, count: int, chance: float) -> Move:
        expected = self.samples * max(chance, RAREST)
        pvalue = self.value_pvalue(count, expected) if chance else SMALLEST_PVALUE
        return Move(label, count, count / self.samples, chance, pvalue)

    @cached_property
    def _scan(self) -> tuple[Sums, IntArray]:
        """One pass for the sums, and for the positions that might be outliers."""
        reference, emphasis, samples = self.reference, self.reference.emphasis, self.samples
        limit = self._outlying / 2

        def scan(start: int) -> tuple[float, float, float, float, IntArray]:
            chunk = slice(start, start + _CHUNK)
            expected = reference.probabilities[chunk] * samples
            excess = self.counts[chunk] - expected
            emphasised = emphasis.factors[chunk] * excess
            square = np.einsum("i,i", emphasised, excess)
            cross = np.einsum("i,i", emphasised, emphasis.weighted[chunk])
            deviation = np.abs(excess, out=excess).sum()
            # A deviance is at most excess^2 / expected, but for a value with most of the weight.
            excess *= excess
            expected *= limit
            suspects = start + (excess > expected).nonzero()[0]
            return deviation, square, emphasised.sum(), cross, suspects

        *parts, suspects = zip(*in_parallel(scan, range(0, len(self.counts), _CHUNK)), strict=True)
        deviation, square, linear, cross = map(math.fsum, parts)
        square -= linear + samples * emphasis.weighted_sum
        cross = samples * (2 * cross + samples * emphasis.weighted_squares)
        return Sums(deviation, square, cross), np.concatenate(suspects)

    def _suspects(self) -> tuple[Array, Array]:
        if self.few:
            return super()._suspects()
        positions = self._scan[1]
        probabilities = np.maximum(self.reference.probabilities[positions], RAREST)
        return self.counts[positions], self.samples * probabilities

    def _uncapped_score(self, counts: Array, sizes: Array) -> FloatArray:
        if self.method == "pearson":
            return np.asarray((counts - sizes) ** 2 / sizes)
        if self.method == "pearson_or_g":
            return likelihood_ratio(counts, sizes).clip((counts - sizes) ** 2 / sizes)
        if self.method == "likelihood_ratio":
            return likelihood_ratio(counts, sizes)
        return _factors(sizes / self.samples, self.values) * excess_square(counts, sizes)

    @property
    def _long_statistic(self) -> tuple[float, float]:
        emphasis = self.reference.emphasis
        return self.sums.square + self.samples * emphasis.drift, self.samples * emphasis.spread

    @property
    def _quick_single_pvalue(self) -> float:
        return SMALLEST_PVALUE if len(self.impossible_seen) else super()._quick_single_pvalue
