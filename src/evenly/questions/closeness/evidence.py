"""All the checks of two samples under one delta. docs/proofs/two-samples.md has the argument."""

from functools import cached_property

from evenly.core.settings import Settings
from evenly.questions.closeness import coupling, views
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.profile import JointSurvey
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.comparison.evidence import ComparisonEvidence
from evenly.tails.distance_bounds import hoeffding_margin
from evenly.views.intervals.views import least_pvalue


class ClosenessEvidence(ComparisonEvidence):
    test: ClosenessTest
    distance: ClosenessDistance

    def __init__(
        self, survey: JointSurvey, domain_size: int | None, settings: Settings, scope: str | None
    ) -> None:
        test = ClosenessTest(survey.profile)
        super().__init__(test, ClosenessDistance(test.profile, domain_size), settings)
        self._survey, self._sizes, self._scope = survey, survey.profile.samples, scope
        self.by_value, self.by_count = views.by_value(survey), views.by_count(survey.profile)
        self._table_share = 1 - views.share_by_value(survey)
        if self.by_count:
            self._table_share -= self.by_count.share
            # A draw in both samples is never seen once, which would look like a lost tail.
            if self.coupled:
                self.by_count = None
        self.views = [each for each in (self.by_value, self.by_count) if each]

    @cached_property
    def biased(self) -> bool:
        delta = self.settings.delta
        if any(each.tested.rejects(each.share * delta) for each in self.views):
            return True
        return self.test.rejects(self._table_share * delta)

    @cached_property
    def pvalue(self) -> float:
        by_views = [(each.tested, each.share) for each in self.views]
        return least_pvalue(self.test.pvalue / self._table_share, by_views)

    @cached_property
    def coupled(self) -> bool:
        return self._survey.in_step or coupling.is_too_alike(self.distance, self.test)

    @property
    def is_held_to_coupled_bound(self) -> bool:
        """A sample and its exact copy are taken at their word."""
        return self.distance.empirical > 0 and self.coupled

    @cached_property
    def gaps(self) -> views.IntervalGaps | None:
        cells = self._survey.cells
        return views.IntervalGaps(cells, self._survey.profile) if cells else None

    @cached_property
    def by_views(self) -> bool:
        """Whether `distance_at_most`, and so a pass, speaks of intervals alone."""
        cells, is_asked = self._survey.cells, self._scope == "views"
        if not cells or self._scope == "whole" or not (is_asked or cells.is_continuous):
            return False
        if self._passes_whole and not (is_asked and self.passes_by_views):
            return False
        tolerance = self.settings.tolerance
        return not self.biased or (tolerance > 0 and self._shown <= tolerance)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.passes_by_views if self.by_views else self._passes_whole

    @property
    def passes_by_views(self) -> bool:
        return self._interval_bound < self.settings.epsilon

    @cached_property
    def distance_at_most(self) -> float:
        if self.by_views:
            return self._interval_bound
        if self.is_held_to_coupled_bound:
            return min(1.0, self.distance.empirical + self._coupled_margin)
        return super().distance_at_most

    @cached_property
    def distance_at_least(self) -> float:
        return min(self._shown, self.distance_at_most) if self.biased else 0.0

    @cached_property
    def _passes_whole(self) -> bool:
        epsilon = self.settings.epsilon
        if self.distance.empirical + self._coupled_margin < epsilon:
            return True
        below = self.distance.is_below(epsilon, self.settings.miss)
        return below and not self.is_held_to_coupled_bound

    @property
    def _coupled_margin(self) -> float:
        return coupling.margin(self._sizes, self.settings.miss)

    @cached_property
    def _interval_bound(self) -> float:
        if not self.gaps:
            return 1.0
        coupled = self.is_held_to_coupled_bound
        margin = self._coupled_margin if coupled else self.distance.margin(self.settings.miss)
        return min(1.0, self.gaps.seen_at_most + margin)

    @cached_property
    def _shown(self) -> float:
        """A lower bound on the total variation distance."""
        delta = self.settings.delta
        if not (self.by_value and self.gaps):
            return self.distance.at_least(delta)
        share = self.by_value.share
        band = sum(hoeffding_margin(size, share * delta / 4) for size in self._sizes)
        by_intervals = max(self.gaps.seen_from_an_end - band, self.gaps.seen - 2 * band)
        return max(by_intervals, self.distance.at_least((1 - share) * delta))
