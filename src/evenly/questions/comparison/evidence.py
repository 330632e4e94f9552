"""The evidence of a comparison: a test of its table, and bounds on its distance."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.questions.comparison.table_test import TableTest


class Distance(Protocol):
    @property
    def empirical(self) -> float: ...

    @property
    def noise(self) -> float: ...

    def is_below(self, epsilon: float, level: float) -> bool: ...

    def at_most(self, level: float) -> float: ...

    def at_least(self, level: float) -> float: ...


@dataclass(eq=False)
class ComparisonEvidence(Evidence):
    test: TableTest
    distance: Distance
    settings: Settings

    @cached_property
    def biased(self) -> bool:
        return self.test.rejects(self._level)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.distance.is_below(self.settings.epsilon, self.settings.miss)

    @property
    def pvalue(self) -> float:
        return self.test.pvalue

    @cached_property
    def distance_at_most(self) -> float:
        bound = self.distance.at_most(self.settings.miss)
        # Samples more alike than chance allows may pass where typical ones would not.
        if bound >= self.settings.epsilon and self.rules_out_epsilon:
            return math.nextafter(self.settings.epsilon, 0)
        return bound

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        return min(self.distance.at_least(self._level), self.distance_at_most)

    @property
    def _level(self) -> float:
        """The part of delta that is for the values, with or without a tolerance."""
        return self.settings.delta
