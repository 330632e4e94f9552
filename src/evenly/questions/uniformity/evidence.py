"""The verdict on uniformity, from a profile and what the views made of the sample."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.uniformity.budget import Budget
from evenly.questions.uniformity.methods import Evenness, Tester, tester_for
from evenly.tails import distance_bounds
from evenly.tails.scores import Pairs


class ViewEvidence(Protocol):
    @property
    def rejected(self) -> bool: ...

    @property
    def pvalue(self) -> float: ...

    def distance_at_least(self, level: float) -> float: ...

    def distance_at_most(self, miss: float) -> float: ...


@dataclass(frozen=True)
class Rule:
    """All that a verdict depends on but the sample itself."""

    domain_size: int
    settings: Settings
    tester: Tester
    evenness: Evenness
    budget: Budget
    by_views: bool
    """Whether a pass speaks for the views alone."""

    @classmethod
    def of(
        cls,
        method: str,
        size: int,
        samples: int,
        settings: Settings,
        budget: Budget,
        by_views: bool,
    ) -> "Rule":
        evenness = Evenness(Pairs(size, samples), budget.too_even)
        # Nothing is set aside for an evenness that no sample of this size could show.
        budget = budget if evenness.can_reject else replace(budget, too_even=0.0)
        tester = tester_for(method, size, samples, settings.epsilon)
        return cls(size, settings, tester, evenness, budget, by_views)


class Decision:
    def __init__(self, rule: Rule, profile: Profile, views: ViewEvidence | None) -> None:
        self._rule, self._profile, self._views = rule, profile, views
        self.whole_rejected = rule.tester.rejects(profile, rule.budget.whole)
        self.biased = self.whole_rejected or (views is not None and views.rejected)
        """Whether the sample shows any bias at all, however small."""
        self.verdict = self._verdict()

    def _verdict(self) -> Verdict:
        rule, settings = self._rule, self._rule.settings
        if self.biased and (not settings.tolerance or self.distance_at_least > settings.tolerance):
            return Verdict.FAIL
        if rule.evenness.rejects(self._profile):
            return Verdict.TOO_EVEN
        return Verdict.PASS if self._rules_out_epsilon() else Verdict.INCONCLUSIVE

    def _rules_out_epsilon(self) -> bool:
        rule, settings = self._rule, self._rule.settings
        if rule.by_views:
            return self.distance_at_most < settings.epsilon
        return rule.tester.rules_out(self._profile, settings.epsilon, settings.miss)

    @cached_property
    def pvalue(self) -> float:
        rule, profile, views = self._rule, self._profile, self._views
        whole = rule.tester.tail(profile)
        return rule.budget.pvalue(
            whole,
            views.pvalue if views and whole > SMALLEST_PVALUE and views.rejected else 1.0,
            rule.evenness.tail(profile) if rule.evenness.rejects(profile) else 1.0,
        )

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        rule = self._rule
        level = rule.budget.delta - rule.budget.too_even
        if self._views is None:
            return distance_bounds.at_least(self._profile, rule.domain_size, level)
        whole = distance_bounds.at_least(self._profile, rule.domain_size, level / 2)
        return max(whole, self._views.distance_at_least(level / 2))

    @cached_property
    def distance_at_most(self) -> float:
        rule, settings = self._rule, self._rule.settings
        if self._views and rule.by_views:
            return self._views.distance_at_most(settings.miss)
        bound = rule.tester.distance_at_most(self._profile, settings.miss)
        # The search is coarser than the test of epsilon itself.
        return settings.epsilon if bound > settings.epsilon and self._rules_out_epsilon() else bound
