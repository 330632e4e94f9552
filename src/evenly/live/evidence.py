"""All that a run has shown so far. Nothing shown is ever taken back."""

import math
from dataclasses import dataclass, field

from evenly.core import words
from evenly.core.evidence import Evidence, decide
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.live.change import Change
from evenly.live.hypothesis import Checkpoint
from evenly.live.martingale import LogEvidence
from evenly.order.check import Dependence


@dataclass
class RunningEvidence(Evidence):
    """So `decide` keeps to a fail for ever, and to a pass until a rejection.

    It holds no reference to the counts, so a shallow copy never changes.
    """

    settings: Settings
    martingale_share: float
    profile: Profile = field(default_factory=lambda: Profile((), ()))
    log_evidence: LogEvidence = field(default_factory=lambda: LogEvidence.known(0))
    history: tuple[tuple[int, float], ...] = ()
    least_pvalue: float = 1.0
    biased: bool = False
    too_even: bool = False
    distance_at_least: float = 0.0
    """The bound last set against the tolerance. After a fail, it is the one that exceeded it."""
    checkpoint: Checkpoint = field(default_factory=Checkpoint.known)
    """The latest."""
    passed_by: Checkpoint | None = None
    decided_at: int | None = None
    findings: tuple[Finding, ...] = ()
    found_at: int = 0
    """How many samples the findings describe."""
    change: Change | None = None
    """What the sample's course showed when it failed, if the fault began late."""
    dependence: Dependence | None = None
    """What the order checks found, even if the tolerance excuses it."""

    def note(self, pvalue: float, shows_bias: bool) -> None:
        self.least_pvalue = min(self.least_pvalue, pvalue)
        self.biased = self.biased or shows_bias

    @property
    def dependent(self) -> bool:  # type: ignore[override]
        return self.dependence is not None and not self.dependence.excused

    @property
    def ends_order_checks(self) -> bool:
        """Too even is plainer than dependent, and a change after a pass is the better account."""
        return self.too_even or self.dependent or bool(self.change and self.passed_by)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.passed_by is not None

    @property
    def martingale_pvalue(self) -> float:
        return min(1.0, math.exp(-max(self.log_evidence.nats, 0)) / self.martingale_share)

    @property
    def threshold(self) -> float:
        return -math.log(self.settings.delta * self.martingale_share)

    @property
    def uneven(self) -> bool:
        """Whether the martingale is past its threshold now."""
        return self.log_evidence.reaches(self.threshold)

    @property
    def pvalue(self) -> float:
        return max(min(self.least_pvalue, self.martingale_pvalue), words.SMALLEST_PVALUE)

    @property
    def distance_at_most(self) -> float:
        latest, passed_by = self.checkpoint, self.passed_by
        if not passed_by or decide(self) is not Verdict.PASS:
            return latest.distance_at_most()
        alike = [each for each in {latest, passed_by} if each.covered == passed_by.covered]
        return min(self.settings.epsilon, *(each.distance_at_most() for each in alike))
