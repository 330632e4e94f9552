"""All that a run has shown so far. Nothing shown is ever taken back."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from evenly.core import words
from evenly.core.evidence import Evidence, decide
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.live.change import Change
from evenly.live.hypothesis import Checkpoint
from evenly.order.check import Dependence


@dataclass(frozen=True)
class RunningEvidence(Evidence):
    """So `decide` keeps to a fail for ever, and to a pass until a rejection.

    It holds no reference to the counts, so it never changes.
    """

    settings: Settings
    martingale_share: float
    profile: Profile = field(default_factory=lambda: Profile((), ()))
    log_evidence: float = 0.0
    history: tuple[tuple[int, float], ...] = ()
    least_pvalue: float = 1.0
    biased: bool = False
    too_even: bool = False
    distance_at_least: float = 0.0
    """The bound last set against the tolerance. After a fail, it is the one that exceeded it."""
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    """The latest."""
    passed_by: Checkpoint | None = None
    decided_at: int | None = None
    findings: tuple[Finding, ...] = ()
    found_at: int = 0
    described_at: int = 0
    """When findings were last sought, whether or not there were any."""
    change: Change | None = None
    """What the sample's course showed when it failed, if the fault began late."""
    dependence: Dependence | None = None
    """What the order checks found, even if the tolerance excuses it."""

    def but(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, which would take a tenth of a small update's time."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        vars(changed).pop("distance_at_most", None)
        return changed

    @property
    def dependent(self) -> bool:  # type: ignore[override]
        return self.dependence is not None and not self.dependence.excused

    @property
    def rules_out_epsilon(self) -> bool:
        return self.passed_by is not None

    @property
    def martingale_pvalue(self) -> float:
        return min(1.0, math.exp(-max(self.log_evidence, 0)) / self.martingale_share)

    @property
    def uneven(self) -> bool:
        """Whether the martingale is past its threshold now."""
        return self.martingale_pvalue <= self.settings.delta

    @property
    def pvalue(self) -> float:
        return max(min(self.least_pvalue, self.martingale_pvalue), words.SMALLEST_PVALUE)

    @cached_property
    def distance_at_most(self) -> float:
        latest, passed_by = self.checkpoint, self.passed_by
        if not passed_by or decide(self) is not Verdict.PASS:
            return latest.distance_at_most()
        alike = [each for each in {latest, passed_by} if each.covered == passed_by.covered]
        return min(self.settings.epsilon, *(each.distance_at_most() for each in alike))
