"""The result of a test against weights."""

import math
from collections.abc import Iterator
from functools import cached_property
from heapq import nsmallest
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.batch import Reading
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.shares import came_up
from evenly.core.verdict import Finding, Verdict
from evenly.domains.integers import Integers
from evenly.questions.closeness.profile import MOVED_VALUES
from evenly.questions.comparison.moves import Move, from_both_sides
from evenly.questions.comparison.result import ComparisonResult
from evenly.questions.comparison.sizes import identity_samples
from evenly.questions.comparison.statistics import NO_MOVEMENT, RAREST, movement
from evenly.questions.identity.distance import IdentityDistance
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import reading_row


class IdentityResult(ComparisonResult):
    _directions = ("came up too often", "came up too seldom")

    def __init__(
        self, counts: IntArray, weights: Weights, settings: Settings, reading: Reading
    ) -> None:
        self._counts, self.weights, self.reading = counts, weights, reading
        test = IdentityTest(counts, weights.reference)
        self.domain, self.samples = weights.domain, test.samples
        self._sizes = (self.samples,)
        super().__init__(test, IdentityDistance(test), settings)

    @cached_property
    def distinct(self) -> int:
        return int(np.count_nonzero(self._counts))

    @property
    def repeats(self) -> int:
        return self.samples - self.distinct

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return EffectiveSize.of(self.profile, len(self.weights), self.settings.delta)

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        chances = self.weights.probabilities
        scores = movement(self._counts, self.samples * chances)
        impossible = chances == 0
        scores[impossible] = np.where(self._counts[impossible], scores.max(), 0)
        scores[impossible] += self._counts[impossible]
        rose = self._counts / self.samples > chances

        def rank(position: int) -> tuple[float, object]:
            return -scores[position], sort_key(self.weights.label(position))

        ranked = []
        for side in (rose, ~rose):
            ranked += nsmallest(MOVED_VALUES, self._foremost(np.where(side, scores, 0)), key=rank)
        chosen = from_both_sides(sorted(ranked, key=rank), MOVED_VALUES, rose.item)
        return tuple(map(self._move, chosen))

    def headline(self) -> str:
        name, pvalue = self.reading.name, words.pvalue(self.pvalue)
        if self.verdict is Verdict.FAIL:
            return f"{name} does not match the weights ({pvalue})"
        if self.passed:
            return f"{name} matches the weights to within {self.settings.epsilon:g} ({pvalue})"
        doubt = self._doubt(f"{name} matches the weights", f"{name} differs from the weights")
        return f"{doubt} ({pvalue})"

    def rows(self) -> Iterator[Row]:
        yield reading_row(self.reading, self.samples)
        weights = self.weights
        listed = f"for {words.counted(len(weights), 'value')}"
        if weights.reference.lumped:
            listed += f", of which one stands for all {weights.label(len(weights) - 1)}"
        if not math.isclose(weights.total, 1, rel_tol=1e-9):
            listed += f"; they sum to {weights.total:,.10g} and were normalised"
        yield "weights", listed
        if len(weights) <= phrases.FEW_VALUES:
            counts = zip(weights.labels, self._counts.tolist(), strict=True)
            yield phrases.counts_row(counts, self.samples)
        yield from self._conclusion_rows()

    def panels(self) -> list[Panel]:
        from evenly.questions.comparison.panels import moves_panels
        from evenly.report.pictures.distance import distance_panel
        from evenly.report.pictures.style import name_of

        delta = self.settings.delta
        moves = moves_panels(self.moved, lambda move: name_of(move.label), "its weight", delta)
        return [*moves, distance_panel(self)]

    def to_dict(self) -> dict[str, Any]:
        chances, size = self.weights.probabilities, self.effective_size
        return super().to_dict() | {
            "domain_size": len(self.weights),
            "repeats": self.repeats,
            "expected_pairs": math.comb(self.samples, 2) * float(np.sum(chances**2)),
            "effective_size": float(size),
            "effective_size_interval": [size.low, size.high],
            "views": [],
            "weights_total": json_total(self.weights),
        }

    @cached_property
    def profile(self) -> Profile:
        return Profile.of_counts(self._counts)

    def _foremost(self, scores: FloatArray) -> list[int]:
        """The positions of the highest scores, with the ties that only labels can break."""
        last = max(0, len(scores) - MOVED_VALUES)
        positions = np.flatnonzero(scores >= max(np.partition(scores, last)[last], NO_MOVEMENT))
        if isinstance(self.domain, Integers):  # already in the labels' order
            positions = positions[np.argsort(-scores[positions], kind="stable")[:MOVED_VALUES]]
        return list(positions.tolist())

    def _move(self, position: int) -> Move:
        count, chance = int(self._counts[position]), float(self.weights.probabilities[position])
        pvalue = words.SMALLEST_PVALUE
        if chance:
            pvalue = self._test.value_pvalue(count, self.samples * max(chance, RAREST))
        return Move(self.weights.label(position), count, count / self.samples, chance, pvalue)

    def _risen(self) -> Array:
        table = self._test.table
        risen: Array = table.counts > table.sizes
        return risen

    def _finding(self, move: Move, pvalue: float) -> Finding:
        name, expected = words.label(move.label), move.expected_share * self.samples
        if expected:
            check = "single value"
            text = f"{name} {came_up(move.count, self.samples, move.expected_share)}"
        else:
            check = "weight 0"
            text = f"{name} has weight 0, but came up {words.counted(move.count, 'time')}"
        return Finding(check, text, pvalue, move.count, expected, (move.label,))

    def _planned_size(self, settings: Settings) -> int | None:
        if self.weights.reference.lumped >= settings.epsilon:
            return None
        return identity_samples(self.weights, settings)

    def _needed_in_words(self, goal: str) -> str:
        if self.samples_needed:
            return f"about {words.number(self.samples_needed)} samples in all {goal}"
        return f"a larger epsilon: the distribution's tail is too long {goal}"

    def _bound_in_words(self, points: str) -> str:
        return f"each value, and each group of values, is within {points} of its weight"


def json_total(weights: Weights) -> float | None:
    return weights.total if math.isfinite(weights.total) else None
