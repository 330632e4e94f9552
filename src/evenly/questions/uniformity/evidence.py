"""What a sample shows of uniformity: by whole values, by the views and by its evenness."""

from dataclasses import replace
from functools import cached_property, lru_cache

from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.core.survey import Survey
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.uniformity.budget import Budget
from evenly.questions.uniformity.methods import Evenness, Method, method_named
from evenly.questions.uniformity.plan import UniformitySetup
from evenly.tails import distance_bounds
from evenly.tails.scores import Pairs
from evenly.views.evidence import ViewEvidence


class UniformityEvidence(Evidence):
    def __init__(self, setup: UniformitySetup, survey: Survey, allow_even: bool) -> None:
        self.settings, self._profile, self._size = setup.settings, survey.profile, setup.domain_size
        self.method, self._evenness, self.budget = _checks(
            setup.method,
            self._size,
            self._profile.samples,
            self.settings,
            bool(setup.views),
            allow_even,
        )
        level = self.budget.views
        self.examination = ViewEvidence(setup.views, survey, level) if level else None
        self.by_views = setup.by_views
        self.whole_rejected = self.method.rejects(self._profile, self.budget.whole)

    @property
    def biased(self) -> bool:
        return self.whole_rejected or (self.examination is not None and self.examination.rejected)

    @property
    def too_even(self) -> bool:
        return self._evenness.rejects(self._profile)

    @property
    def rules_out_epsilon(self) -> bool:
        if self.by_views:
            return self.distance_at_most < self.settings.epsilon
        return self.method.rules_out(self._profile, self.settings.epsilon, self.settings.miss)

    @cached_property
    def pvalue(self) -> float:
        whole, views = self.method.tail(self._profile), self.examination
        return self.budget.pvalue(
            whole,
            views.pvalue if views and whole > SMALLEST_PVALUE and views.rejected else 1.0,
            self._evenness.tail(self._profile) if self.too_even else 1.0,
        )

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        level = self.budget.delta - self.budget.too_even - self.budget.order
        if self.examination is None:
            return distance_bounds.at_least(self._profile, self._size, level)
        whole = distance_bounds.at_least(self._profile, self._size, level / 2)
        return max(whole, self.examination.distance_at_least(level / 2))

    @cached_property
    def distance_at_most(self) -> float:
        epsilon, miss = self.settings.epsilon, self.settings.miss
        if self.examination and self.by_views:
            return self.examination.distance_at_most(miss)
        bound = self.method.distance_at_most(self._profile, miss)
        # The search is coarser than the test of epsilon itself.
        return epsilon if bound > epsilon and self.rules_out_epsilon else bound


@lru_cache(maxsize=256)
def _checks(
    method: str, size: int, samples: int, settings: Settings, has_views: bool, allow_even: bool
) -> tuple[Method, Evenness, Budget]:
    budget = Budget.split(settings.delta, views=has_views, too_even=not allow_even)
    evenness = Evenness(Pairs(size, samples), budget.too_even)
    # Nothing is set aside for an evenness that no sample of this size could show.
    budget = budget if evenness.can_reject else replace(budget, too_even=0.0)
    return method_named(method, size, samples, settings.epsilon), evenness, budget
