"""Counts against probabilities, position by position."""

import math
from collections.abc import Hashable
from functools import cached_property

import numpy as np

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


def _factors(probabilities: Array, values: int) -> FloatArray:
    """Valiant and Valiant's factor for each value."""
    return np.cbrt(np.maximum(probabilities, _LIGHTEST / values)) ** -2


def excess_square(counts: Array, expected: Array) -> FloatArray:
    """The squared deviation, less what a Poisson count would give on average."""
    square: FloatArray = (counts - expected) ** 2 - counts
    return square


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

    def __init__(self, chances: FloatArray, values: int) -> None:
        self.factors = _factors(chances, values)
        self.weighted = self.factors * chances
        self.greatest = float(self.factors.max())
        self.inverse_sum = float((1 / self.factors).sum())
        self.weighted_sum = float(self.weighted.sum())
        self.weighted_squares = squares = _dot(self.weighted, self.weighted)
        self.drift = _dot(self.weighted, chances)
        """The statistic's mean is minus this for each sample, as their number is fixed."""
        variance = squares - 2 * _dot(self.weighted, self.weighted, chances) + self.drift**2
        self.spread = math.sqrt(2 * max(variance, 1e-12 * squares))
        """Its standard deviation, for each sample."""


def _dot(*arrays: Array) -> float:
    """The sum of their products. Unlike BLAS, it gives the same digits on any number of threads."""
    return float(np.einsum(",".join("i" * len(arrays)), *arrays))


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

    @cached_property
    def excess(self) -> FloatArray:
        """Each count X less its expectation E."""
        excess = -self.samples * self.reference.probabilities
        excess += self.counts
        return excess

    @cached_property
    def square_sum(self) -> float:
        """The sum of w ((X - E)^2 - X), with w the emphasis."""
        emphasis, excess = self.reference.emphasis, self.excess
        counted = _dot(emphasis.factors, excess) + self.samples * emphasis.weighted_sum
        return _dot(emphasis.factors, excess, excess) - counted

    @cached_property
    def cross_sum(self) -> float:
        """The sum of w^2 E (2 X - E)."""
        emphasis, samples = self.reference.emphasis, self.samples
        linear = _dot(emphasis.factors, emphasis.weighted, self.excess)
        return samples * (2 * linear + samples * emphasis.weighted_squares)

    def move(self, label: Hashable, count: int, chance: float) -> Move:
        expected = self.samples * max(chance, RAREST)
        pvalue = self.value_pvalue(count, expected) if chance else SMALLEST_PVALUE
        return Move(label, count, count / self.samples, chance, pvalue)

    def _suspects(self, least_deviance: float) -> tuple[Array, Array]:
        # A deviance is at most excess^2 / expected, but for a value with most of the weight.
        chances = self.reference.probabilities
        far = np.flatnonzero(self.excess**2 > chances * (self.samples * least_deviance / 2))
        return self.counts[far], self.samples * np.maximum(chances[far], RAREST)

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
        return self.square_sum + self.samples * emphasis.drift, self.samples * emphasis.spread

    @cached_property
    def _single_pvalue(self) -> float:
        return SMALLEST_PVALUE if len(self.impossible_seen) else super()._single_pvalue
