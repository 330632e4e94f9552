"""The result of a test against weights that are all equal."""

from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.settings import Settings
from evenly.inputs.source import Source
from evenly.questions.comparison.moves import Move, most_moved, movement
from evenly.questions.comparison.result import ResultWithMoves
from evenly.questions.identity.distance import IdentityDistance
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.plan import UniformitySetup
from evenly.questions.uniformity.result import UniformityResult
from evenly.questions.uniformity.summary import survey
from evenly.views.catalogue import views_of


class EqualWeightsResult(ResultWithMoves, UniformityResult):
    """The test of uniformity, which has more power, with the fields that any weights give."""

    def __init__(self, source: Source, weights: Weights, settings: Settings) -> None:
        found, views = survey(source, weights.domain, views_of)
        setup = UniformitySetup(views, settings)
        super().__init__(found, setup, weights.domain, source.reading, allow_even=True)
        self.weights = weights

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        """With fewer samples than values, only those that repeat."""
        counts, share = dict(self.survey.fullest + self.survey.emptiest), 1 / len(self.weights)
        expected = np.array(self.samples * share)
        scores = {label: float(movement(np.array(counts[label]), expected)) for label in counts}
        return tuple(
            self._test.move(label, counts[label], share)
            for label in most_moved(scores, lambda label: counts[label] / self.samples > share)
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"weights_total": self.weights.finite_total}

    @cached_property
    def _distance(self) -> IdentityDistance:  # type: ignore[override]
        return IdentityDistance(self._test)

    @cached_property
    def _test(self) -> IdentityTest:
        """Among equal weights, it does not matter which value has which count."""
        profile, unseen = self.survey.profile, len(self.weights) - self.distinct
        counts = np.repeat([0, *profile.counts], [unseen, *profile.values])
        return IdentityTest(counts, self.weights.reference)
