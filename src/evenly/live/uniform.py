"""The hypothesis of a uniform distribution on a domain."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.survey import EXTREME_VALUES
from evenly.core.verdict import Finding
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock
from evenly.domains.base import CodedDomain, Domain
from evenly.live.domain_sets import sets_of
from evenly.live.hypothesis import Checkpoint, Hypothesis, PassPlan, ValueCounts
from evenly.live.martingale import LogEvidence, UniformMartingale
from evenly.live.running_survey import RunningSurvey, counts_in
from evenly.live.schedule import FIRST_MISS_SHARE, PlannedLook
from evenly.live.sets import Sets
from evenly.questions.uniformity import count_findings
from evenly.questions.uniformity.methods import Evenness, ScoreMethod
from evenly.tails import distance_bounds
from evenly.tails.scores import Pairs
from evenly.tails.search import deviate
from evenly.views.catalogue import views_of
from evenly.views.custom import View
from evenly.views.evidence import ViewEvidence

_VIEWS_SHARE = {"whole": 0.17, "views": 0.8}
_TOO_EVEN_SHARE = 0.08
_DESCRIBING_SHARE = 0.1
"""Of delta: more than any checkpoint's views get, so that whatever they rejected is named."""
_WORTH_CALIBRATING = 1.15
"""Pairs decide a pass only where the observed distance would take this many times the samples."""
_SHORT_ROUND = 4096


class Uniform(Hypothesis):
    counts: RunningSurvey

    def __init__(
        self,
        domain: Domain,
        settings: Settings,
        scope: str,
        allow_even: bool,
        views: tuple[View, ...],
    ) -> None:
        self.values, self._settings = domain, settings
        self.scope, self.allow_even, self.own_views = scope, allow_even, views
        self.counts = RunningSurvey(domain, partial(views_of, extra=views))
        self._martingale = UniformMartingale(domain.size, settings.epsilon)
        self._whole_anchor, self._by_pairs = _whole_anchor(domain.size, settings)
        self.plan = self._pass_plan()
        longest_round = self._whole_anchor if allow_even else min(self.plan.samples, _SHORT_ROUND)
        if domain.size <= longest_round:
            # Part of the way through a round, round robin would look biased and not just even.
            self.stride = domain.size
        views_share = _VIEWS_SHARE["views" if self.plan.covered else "whole"]
        if not self.counts.views:
            views_share = 0
        self._too_even_share = 0 if allow_even else _TOO_EVEN_SHARE
        self.martingale_share = 1 - views_share - self._too_even_share
        # A bare size has one set of views until a value is outside 0..n-1, and then another.
        sets = 1 if isinstance(domain, CodedDomain) else 2
        self._views_share = views_share / sets
        self._miss = settings.miss / (sets if self.plan.covered else 1)

    @property
    def profile(self) -> Profile:
        return self.counts.profile

    def encode(self, batch: Batch) -> Batch:
        return self.counts.encode(batch)

    def add(self, batch: Batch) -> None:
        views = self.counts.views
        self.counts.add(batch)
        if self.counts.views is not views:
            self.plan = self._pass_plan()

    def watched_sets(self) -> list[Sets]:
        return list(sets_of(self.values, self.counts))

    def log_evidence(self) -> LogEvidence:
        return self._martingale.at(self.profile)

    def checkpoint(self, look: PlannedLook) -> Checkpoint:
        delta, size = self._settings.delta, self.values.size
        views_share = self._views_share * look.alarm_share
        self.examination = views = ViewEvidence(
            self.counts.views, self.counts.survey(), delta * views_share
        )
        level = delta * look.alarm_share * (1 - self._too_even_share)
        checkpoint = self.bounds(views, self._miss * look.miss_share, level, self.plan.covered)
        if views_share and views.rejected:
            checkpoint.pvalue = min(views.pvalue / views_share, delta)
        share, profile = self._too_even_share * look.alarm_share, self.profile
        if size > 1 and profile.pairs * size < math.comb(profile.samples, 2):
            evenness = Evenness(Pairs(size, profile.samples), delta * share)
            if evenness.rejects(profile):
                check, pvalue = count_findings.TOO_FEW_PAIRS, evenness.tail(profile) / share
                checkpoint.too_even = count_findings.of_pairs(profile, size, check, pvalue)
        return checkpoint

    def bounds(self, views: ViewEvidence, miss: float, level: float, covered: str) -> Checkpoint:
        """A checkpoint that bounds the distance, and raises no alarm."""
        profile, size = views.survey.profile, self.values.size
        at_least = partial(_distance_at_least, views, size, level)
        if covered:
            return Checkpoint(at_least, partial(views.distance_at_most, miss), covered)
        if not self._by_pairs:
            return Checkpoint(at_least, partial(_observed_at_most, profile, size, miss))
        pairs = ScoreMethod(Pairs(size, profile.samples))
        rules_out = partial(pairs.rules_out, profile, self._settings.epsilon, miss)
        return Checkpoint(at_least, partial(pairs.distance_at_most, profile, miss), "", rules_out)

    def examine(self) -> ViewEvidence:
        """The views of all the samples so far, with values named."""
        level = self._settings.delta * _DESCRIBING_SHARE
        self.examination = ViewEvidence(self.counts.views, self.counts.named_survey(), level)
        return self.examination

    def findings(self, uneven: bool) -> tuple[Finding, ...]:
        examination = self.examine()
        found, survey, level = examination.findings, examination.survey, examination.level
        # Where values repeat anyway, the counts as a whole only echo what the views have named.
        if not uneven or (found and self.profile.samples >= self.values.size):
            return found
        return (*found, count_findings.of_unevenness(self.values, survey, level, 1.0))

    def own_view_counts(self) -> list[IntArray | None]:
        tables = self.counts.survey().view_counts
        return [tables.get(f"view {number}") for number in range(len(self.own_views))]

    def few_counts(self) -> Callable[[], ValueCounts]:
        few = self.values.size <= min(EXTREME_VALUES, self.profile.samples)
        return partial(_by_label, self.counts.coding, list(self.counts.blocks()) if few else [])

    def missed_first(self, label: Hashable) -> bool:
        return self.counts.named_survey().missed(label)

    def _pass_plan(self) -> PassPlan:
        views, settings = self.counts.views, self._settings
        plan = PassPlan(self.values, self._whole_anchor, views.names)
        if len(views) and views.domain != self.values:
            plan = replace(plan, notes=(f"the values were viewed as {views.domain}",))
        if self.scope == "views" and (cover := views.coverage).words:
            samples = _anchor_by_distance(cover.cells, cover.distributions, settings)
            # Where whole values take no more samples, they are settled instead: that covers more.
            if samples < plan.samples:
                return replace(plan, samples=samples, covered=cover.words, cells=cover.cells)
        return plan


def _whole_anchor(size: int, settings: Settings) -> tuple[int, bool]:
    """About where half of all correct sources pass on whole values, and whether pairs decide it."""
    epsilon, z = settings.epsilon, max(deviate(settings.miss * FIRST_MISS_SHARE), 1)
    chi_square = 4 * epsilon**2 if epsilon <= 0.5 else epsilon / (1 - epsilon)
    spread = Fraction(math.isqrt(2 * (size - 1) << 20), 1 << 10)
    rate = z * (math.sqrt(1 + chi_square) + 1) / (2 * chi_square)
    by_pairs = math.ceil(spread * Fraction(rate) + Fraction(1.2 * z**2 / chi_square))
    if size < by_pairs < 2**64:
        by_distance = _anchor_by_distance(size, 1, settings)
        if by_distance <= _WORTH_CALIBRATING * by_pairs:
            return by_distance, False
    return by_pairs, True


def _anchor_by_distance(cells: int, distributions: int, settings: Settings) -> int:
    """For the largest observed distance among several distributions, plus Hoeffding's margin."""
    noise = math.sqrt((cells - 1) / (2 * math.pi)) + 0.3 * math.sqrt(2 * math.log(distributions))
    margin = distance_bounds.hoeffding_margin(1, settings.miss * FIRST_MISS_SHARE)
    return math.ceil(((noise + margin) / settings.epsilon) ** 2)


def _distance_at_least(views: ViewEvidence, size: int, level: float) -> float:
    by_values = distance_bounds.at_least(views.survey.profile, size, level / 2)
    return max(by_values, views.distance_at_least(level / 2))


def _observed_at_most(profile: Profile, size: int, miss: float) -> float:
    return min(distance_bounds.at_most(profile, size, miss), 1 - 1 / size)


def _by_label(coding: Coding, blocks: list[CountBlock]) -> ValueCounts:
    counts = counts_in(blocks).items()
    return count_findings.by_label([(coding.label(found), count) for found, count in counts])
