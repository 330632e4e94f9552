"""What a sample shows, and the one rule that turns it into a verdict."""

import math
from abc import ABC, abstractmethod

from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.core.words import SMALLEST_PVALUE


class Evidence(ABC):
    """All the checks of one question on one sample. Each figure is worked out when it is read."""

    settings: Settings
    dependent: bool = False
    """Whether the order shows that the samples are not independent."""

    @property
    @abstractmethod
    def biased(self) -> bool:
        """Whether any check shows a difference, however small."""

    @property
    def too_even(self) -> bool:
        return False

    @property
    @abstractmethod
    def rules_out_epsilon(self) -> bool: ...

    @property
    @abstractmethod
    def pvalue(self) -> float:
        """Allows for all the checks made, and is never 0."""

    @property
    @abstractmethod
    def distance_at_least(self) -> float: ...

    @property
    @abstractmethod
    def distance_at_most(self) -> float: ...


def decide(evidence: Evidence) -> Verdict:
    tolerance = evidence.settings.tolerance
    if evidence.biased and (not tolerance or evidence.distance_at_least > tolerance):
        return Verdict.FAIL
    if evidence.too_even:
        return Verdict.TOO_EVEN
    if evidence.dependent:
        return Verdict.FAIL
    return Verdict.PASS if evidence.rules_out_epsilon else Verdict.INCONCLUSIVE


def pvalue_from_log(log_pvalue: float) -> float:
    """It is at most 1, and never 0."""
    return max(math.exp(min(log_pvalue, 0.0)), SMALLEST_PVALUE)
