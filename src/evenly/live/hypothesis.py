"""What a running test asks of the distribution that it tests against."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

from evenly.core.arrays import FloatArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.verdict import Finding
from evenly.domains.base import Domain
from evenly.live.martingale import LogEvidence
from evenly.live.running_survey import RunningSurvey
from evenly.live.schedule import PlannedLook
from evenly.live.sets import Sets
from evenly.views.custom import View
from evenly.views.evidence import ViewEvidence
from evenly.views.intervals.views import IntervalViews

ValueCounts = tuple[tuple[Hashable, int], ...]


@dataclass(frozen=True)
class PassPlan:
    """When a pass may come, and what it would say."""

    domain: Domain | None
    """What the source is uniform on, or None for weights."""
    samples: int
    """About the size at which half of all correct sources pass."""
    views: tuple[str, ...] = ()
    covered: str = ""
    """The views that a pass vouches for, or "" if it is about whole values."""
    cells: int = 0
    """The most that a covered view has."""
    notes: tuple[str, ...] = ()
    law: str = ""
    """The name of a law whose values are too many to list."""


@dataclass(eq=False)
class Checkpoint:
    """The fixed-size tests at one look. Each bound is costly, and is worked out only if it is read.

    The p-values allow for all checks and all looks, and are 1 in place of any value above delta.
    """

    distance_at_least: Callable[[], float]
    distance_at_most: Callable[[], float]
    covered: str = ""
    rules_out_epsilon: Callable[[], bool] | None = None
    """If there is a quicker way to tell than by the upper bound."""
    pvalue: float = 1.0
    too_even: Finding | None = None

    @classmethod
    def known(cls, at_least: float = 0.0, at_most: float = 1.0, covered: str = "") -> "Checkpoint":
        """With bounds that were stored, or by default with none."""
        return cls(partial(float, at_least), partial(float, at_most), covered)

    def is_within(self, epsilon: float) -> bool:
        if self.rules_out_epsilon:
            return self.rules_out_epsilon()
        return self.distance_at_most() < epsilon


class Hypothesis(ABC):
    """A distribution, with the counts so far and the tests of one against the other."""

    values: Domain
    """What may be seen."""
    martingale_share: float
    """Its part of delta. The checkpoints have the rest."""
    plan: PassPlan
    counts: RunningSurvey | None = None
    """Set against a domain, where the counts may outgrow the memory."""
    examination: ViewEvidence | None = None
    """The views as last examined, for a plot."""
    intervals: tuple[int, list[IntervalViews]] | None = None
    """Likewise against weights: the number of samples, and their views."""
    own_views: tuple[View, ...] = ()
    stride = 1
    """Checkpoints fall on multiples of this."""

    @property
    @abstractmethod
    def profile(self) -> Profile: ...

    @abstractmethod
    def encode(self, batch: Batch) -> Batch:
        """The rows as `add` takes them. It changes nothing, and refuses a value that is wrong."""

    @abstractmethod
    def add(self, batch: Batch) -> None: ...

    @abstractmethod
    def watched_sets(self) -> list[Sets]:
        """The sets of values in whose shares a late change is sought."""

    def order_codes(self) -> tuple[Domain, FloatArray | None]:
        """For the order checks: the domain of the encoded rows, and its chances if unequal."""
        return self.values, None

    @abstractmethod
    def log_evidence(self) -> LogEvidence: ...

    @abstractmethod
    def checkpoint(self, look: PlannedLook) -> Checkpoint: ...

    @abstractmethod
    def few_counts(self) -> Callable[[], ValueCounts]:
        """Gives every value's count as it is now, if they are few enough for a report to list."""

    @abstractmethod
    def findings(self, uneven: bool) -> tuple[Finding, ...]:
        """What stands out now. If `uneven`, the counts as a whole do, so there is a finding."""

    @abstractmethod
    def missed_first(self, label: Hashable) -> bool:
        """Whether the domain's first value, which has this label, was expected and never seen."""
