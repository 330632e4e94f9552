"""The result of a test against a law whose values are too many to list."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.batch import Reading
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.comparison.moves import MOVED_VALUES, Move, from_both_sides, movement
from evenly.questions.comparison.result import ResultWithMoves
from evenly.questions.identity.weights import Weights
from evenly.questions.laws.evidence import LawEvidence
from evenly.questions.uniformity.against_law import LawResult
from evenly.tails import binomial

_SLICES = 20


class LawIdentityResult(ResultWithMoves, LawResult):
    """It has the fields that any weights give. Its values are slices of the law."""

    def __init__(self, evidence: LawEvidence, weights: Weights, reading: Reading) -> None:
        super().__init__(evidence, reading)
        self.weights, self.sizes = weights, (self.samples,)

    @property
    def sizes_needed(self) -> tuple[int, ...] | None:
        return (self.samples_needed,) if self.samples_needed else None

    @property
    def empirical_distance(self) -> float:
        return self.statistic

    @property
    def noise_distance(self) -> float:
        """The mean of Kuiper's limit."""
        return min(1.0, math.sqrt(math.pi / (2 * self.samples)))

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        views, partition = self._evidence.views, self._evidence.partition
        slices = partition.thinned(_SLICES)
        counts, chances = slices.gather(views.counts, partition.cuts), slices.chances
        edges = [0, *(partition.cuts.searchsorted(slices.cuts) + 1).tolist(), partition.size]
        tails = 2 * slices.size * np.exp(-binomial.deviance(counts, self.samples, chances))
        moves = [
            Move(
                views.cells.axis.span(edges[at], edges[at + 1], partition.size),
                int(counts[at]),
                int(counts[at]) / self.samples,
                float(chances[at]),
                float(tails[at].clip(SMALLEST_PVALUE, 1)),
            )
            for at in np.argsort(-movement(counts, self.samples * chances), kind="stable")
            if slices.size > 1
        ]
        return from_both_sides(moves, MOVED_VALUES)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"weights_total": 1.0}
