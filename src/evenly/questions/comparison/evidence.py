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

    def at_most(self, level: float) -> float: ...


@dataclass(eq=False)
class ComparisonEvidence(Evidence):
    test: TableTest
    distance: Distance
    settings: Settings

    @cached_property
    def distance_at_most(self) -> float:
        bound = self.distance.at_most(self.settings.miss)
        # Samples more alike than chance allows may pass where typical ones would not.
        if bound >= self.settings.epsilon and self.rules_out_epsilon:
            return math.nextafter(self.settings.epsilon, 0)
        return bound
