"""What many tests show together. docs/proofs/parts.md has the argument."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.evidence import Evidence
from evenly.core.settings import SMALLEST_DELTA, Settings
from evenly.core.verdict import Verdict
from evenly.report.result import Result


def share_of(settings: Settings, tests: int) -> Settings:
    """For each of the tests. A false pass needs the one far part to pass, so it is not shared."""
    if settings.delta / tests < SMALLEST_DELTA:
        raise InputError(
            f"delta is shared by {words.counted(tests, 'test')}, so it must be at least "
            f"{SMALLEST_DELTA * tests:g}"
        )
    return replace(settings, delta=settings.delta / tests)


@dataclass(eq=False)
class PartsEvidence(Evidence):
    parts: Collection[Result]
    """Each was tested with its `share_of` the settings."""
    settings: Settings

    @property
    def biased(self) -> bool:
        return any(part.verdict is Verdict.FAIL for part in self.parts)

    @property
    def too_even(self) -> bool:
        return any(part.verdict is Verdict.TOO_EVEN for part in self.parts)

    @property
    def rules_out_epsilon(self) -> bool:
        return all(part.passed for part in self.parts)

    @cached_property
    def pvalue(self) -> float:
        return min(self.corrected(part.pvalue, part) for part in self.parts)

    def corrected(self, pvalue: float, part: Result) -> float:
        """One of a part's p-values, allowing for all the parts."""
        return min(1.0, pvalue * round(self.settings.delta / part.settings.delta))

    @cached_property
    def distance_at_least(self) -> float:
        return max(part.distance_at_least for part in self.parts)

    @cached_property
    def distance_at_most(self) -> float:
        return max(part.distance_at_most for part in self.parts)
