"""The result of a test against weights."""

import math
from collections.abc import Iterator
from functools import cached_property
from heapq import nsmallest
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.core.batch import Reading
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding
from evenly.domains.integers import Integers
from evenly.order.result import WithOrder
from evenly.questions.comparison.moves import (
    MOVED_VALUES,
    NO_MOVEMENT,
    Move,
    from_both_sides,
    movement,
)
from evenly.questions.comparison.result import ComparisonResult
from evenly.questions.identity.distance import identity_samples
from evenly.questions.identity.ordered import OrderedEvidence, OrderedTest
from evenly.questions.identity.phrases import value_finding
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import reading_row


class _ValuesResult(ComparisonResult):
    _test: IdentityTest
    _directions = ("came up too often", "came up too seldom")
    _origin = "its weight"
    _share = "weight"

    def __init__(
        self, counts: IntArray, weights: Weights, settings: Settings, reading: Reading
    ) -> None:
        self._counts, self.weights, self.reading = counts, weights, reading
        self._ordered = OrderedTest(counts, weights)
        self.domain, self.samples = weights.domain, self._ordered.whole.samples
        self.sizes = (self.samples,)
        super().__init__(OrderedEvidence(self._ordered, settings))

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return EffectiveSize.of(self.profile, len(self.weights), self.settings.delta)

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        chances = self.weights.probabilities
        scores = movement(self._counts, self.samples * chances)
        scores[self._test.impossible_seen] += scores.max()
        rose = self._counts / self.samples > chances
        label = self.weights.label

        def rank(position: int) -> tuple[float, object]:
            return -scores[position], sort_key(label(position))

        ranked = []
        for side in (rose, ~rose):
            ranked += nsmallest(MOVED_VALUES, self._foremost(np.where(side, scores, 0)), key=rank)
        return tuple(
            self._test.move(label(at), int(self._counts[at]), float(chances[at]))
            for at in from_both_sides(sorted(ranked, key=rank), MOVED_VALUES, rose.item)
        )

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.intervals import intervals_panel

        panels = super().panels()
        if views := list(self._ordered.views):
            panel = intervals_panel(views[0], self.settings.delta)
            panels.insert(0 if self._patterns else -1, panel)
        return panels

    @cached_property
    def _patterns(self) -> tuple[Finding, ...]:
        return self._ordered.patterns(self.settings.delta)

    def _claims(self) -> tuple[str, str]:
        name = self.reading.name
        return f"{name} matches the weights", f"{name} does not match the weights"

    def rows(self) -> Iterator[Row]:
        yield reading_row(self.reading, self.samples)
        weights = self.weights
        listed = f"for {words.counted(len(weights), 'value')}"
        if weights.reference.lumped:
            listed += f", of which one stands for all {weights.label(len(weights) - 1)}"
        if weights.scaling:
            listed += f"; they {weights.scaling}"
        yield "weights", listed
        if len(weights) <= phrases.FEW_VALUES:
            counts = zip(weights.labels, self._counts.tolist(), strict=True)
            yield phrases.counts_row(counts, self.samples)
        yield from self._conclusion_rows()

    def to_dict(self) -> dict[str, Any]:
        chances = self.weights.probabilities
        return super().to_dict() | {
            "domain_size": len(self.weights),
            "repeats": self.repeats,
            "expected_pairs": math.comb(self.samples, 2) * float(np.sum(chances**2)),
            **self.effective_size.to_dict(),
            "views": self._ordered.view_names,
            "weights_total": self.weights.finite_total,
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

    def _finding(self, move: Move, pvalue: float) -> Finding:
        return value_finding(move.label, move.count, self.samples, move.expected_share, pvalue)

    def _planned_size(self, settings: Settings) -> int | None:
        if self.weights.reference.lumped >= settings.epsilon:
            return None
        return identity_samples(self.weights, settings)

    def _needed_in_words(self, goal: str) -> str:
        if self.samples_needed:
            return f"about {words.number(self.samples_needed)} samples in all {goal}"
        return f"a larger epsilon: the distribution's tail is too long {goal}"


class IdentityResult(WithOrder, _ValuesResult):
    """The verdict on the values and on their order."""
