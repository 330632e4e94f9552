"""The result of a test against weights that are all equal."""

from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.labels import sort_key
from evenly.questions.closeness.profile import MOVED_VALUES
from evenly.questions.comparison.moves import Move, from_both_sides
from evenly.questions.comparison.statistics import NO_MOVEMENT, movement
from evenly.questions.identity.distance import IdentityDistance
from evenly.questions.identity.result import json_total
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.result import UniformityResult
from evenly.report.result import json_value


class EqualWeightsResult(UniformityResult):
    """The test of uniformity, which has more power, with the fields that any weights give."""

    def __init__(self, uniform: UniformityResult, weights: Weights) -> None:
        vars(self).update(vars(uniform))
        self.weights = weights

    @property
    def empirical_distance(self) -> float:
        return IdentityDistance(self._test).empirical

    @cached_property
    def noise_distance(self) -> float:
        return IdentityDistance(self._test).noise

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        """With fewer samples than values, only those that repeat."""
        counts, share = dict(self.survey.fullest + self.survey.emptiest), 1 / len(self.weights)
        expected = self.samples * share
        scores = {
            label: float(movement(np.array(count), np.array(expected)))
            for label, count in counts.items()
        }
        moves = []
        for label in sorted(scores, key=lambda label: (-scores[label], sort_key(label))):
            if scores[label] >= NO_MOVEMENT:
                pvalue = self._test.value_pvalue(counts[label], expected)
                moves.append(
                    Move(label, counts[label], counts[label] / self.samples, share, pvalue)
                )
        return from_both_sides(moves, MOVED_VALUES)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "empirical_distance": self.empirical_distance,
            "noise_distance": self.noise_distance,
            "moved": [json_value(vars(move)) for move in self.moved],
            "weights_total": json_total(self.weights),
        }

    @cached_property
    def _test(self) -> IdentityTest:
        """Among equal weights, it does not matter which value has which count."""
        profile, unseen = self.survey.profile, len(self.weights) - self.distinct
        counts = np.repeat([0, *profile.counts], [unseen, *profile.values])
        return IdentityTest(counts, self.weights.reference)
