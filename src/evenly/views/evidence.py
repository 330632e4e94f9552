"""What a domain's views make of one survey: their checks, under one level."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from evenly.core.evidence import pvalue_from_log
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.verdict import Finding
from evenly.domains.base import CodedDomain
from evenly.tails import binomial
from evenly.views import distance
from evenly.views.builtin.extremes import single_values
from evenly.views.catalogue import Views
from evenly.views.check import Check, Spread
from evenly.views.findings import findings
from evenly.views.screen import Screen

_OTHER_SHARES = 20
"""However many the other views are, single values are weighed against no more than this."""


@dataclass
class ViewEvidence:
    views: Views
    survey: Survey
    level: float
    """The chance of a false alarm that all the views share."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the cached checks, which hold closures."""
        return ViewEvidence, (self.views, self.survey, self.level)

    @cached_property
    def rejected(self) -> bool:
        profile, size = self.survey.profile, self.views.domain.size
        if self.views.only_subsets:
            # No set of values has a larger deviance than the whole table, or over 1/6 of the level.
            deviance = _whole_deviance(profile, size)
            if binomial.least_tail(deviance) > self.level / 6:
                return False
        if not profile.samples or _dealt_in_turn(profile, size):
            return False
        if (screen := screen_of(self.views)) and screen.clears(self.survey, self.level):
            return False
        return bool(self._failed)

    @cached_property
    def pvalue(self) -> float:
        """Corrected for all the views."""
        least = min((self._log_pvalue(check, 1.0) for check in self.checks), default=0.0)
        return pvalue_from_log(least)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return findings(self._failed, self._samples, self.level) if self.rejected else ()

    def distance_at_least(self, level: float) -> float:
        """A lower bound on the source's distance that errs with probability at most `level`."""
        checks = [check for check in self.checks if not isinstance(check, Spread)]
        return distance.at_least(checks, self._samples, level)

    def distance_at_most(self, miss: float) -> float:
        """An upper bound on the largest distance among the covered views; 1 if there are none."""
        seen = [distance.at_least_usual(check) for check in self.checks if check.covers]
        if not seen:
            return 1.0
        largest, samples = max(seen), self._samples
        profile, size = self.survey.profile, self.views.domain.size
        allowed = miss * distance.ROUND_ROBIN_SHARE
        if _dealt_in_turn(profile, size) and _chance_of_turns(samples, size) <= allowed:
            # What excuses an unfinished round from failing must not keep it from passing.
            largest = min(largest, distance.unrejected(self.views.coverage, samples, self.level))
        return min(1.0, largest + distance.margin(samples, miss))

    @property
    def _samples(self) -> int:
        return self.survey.profile.samples

    @cached_property
    def checks(self) -> list[Check]:
        if not self._samples:
            return []
        tables = self.survey.view_counts
        checks = [c for family in self.views.families for c in family.checks(tables, self._samples)]
        # A table that pools positions may overflow. A covered cell counts a sample at most once.
        checks = [check for check in checks if check.covers or check.trials < 2**63]
        if self.views.single_values:
            scale = max(1, sum(check.share for check in checks) / _OTHER_SHARES)
            extremes, *together = single_values(self.views.domain, self.survey, scale)
            checks = [extremes, *checks, *together]
        return checks

    @cached_property
    def _failed(self) -> dict[Check, float]:
        tested = {check: self._log_pvalue(check, self.level) for check in self.checks}
        return {check: log_p for check, log_p in tested.items() if math.exp(log_p) <= self.level}

    @cached_property
    def _all_shares(self) -> float:
        # Had its labels all been in 0..n-1, a bare size would have had more views to pay for.
        unspent = 0 if isinstance(self.views.domain, CodedDomain) else _OTHER_SHARES
        return (unspent + sum(check.share for check in self.checks)) / (1 - distance.COVER_SHARE)

    def _log_pvalue(self, check: Check, level: float) -> float:
        """Corrected for all the views, and exact if at most `level`."""
        log_p = 0.0
        if check.share:
            correction = math.log(self._all_shares / check.share)
            log_p = correction + check.log_pvalue(math.log(level) - correction)
        if check.covers:
            log_p = min(log_p, distance.log_pvalue(check, self.views.coverage, self._samples))
        return min(log_p, 0.0)


@lru_cache(64)
def screen_of(views: Views) -> Screen | None:
    """None unless the domain has its own views alone, and their cells are fixed."""
    if not views.single_values or not all(family.has_fixed_cells for family in views.families):
        return None
    tables = views.count(np.zeros(1, np.uint64))
    example = ViewEvidence(views, Survey(Profile((1,), (1,)), view_counts=tables), 1.0)
    return Screen(views, tables, example.checks)


def _dealt_in_turn(profile: Profile, size: int) -> bool:
    """Whether all counts are far closer than chance leaves them. An unfinished round is no bias."""
    if profile.distinct < size:
        return False
    return profile.counts[-1] - profile.counts[0] <= 1 + math.sqrt(profile.counts[0]) / 2


def _chance_of_turns(samples: int, size: int) -> float:
    """Bounds the chance that independent draws, from any source at all, look dealt in turn."""
    return 9 * samples * 0.6**size


def _whole_deviance(profile: Profile, size: int) -> float:
    cells = zip(profile.counts, profile.values, strict=True)
    samples = profile.samples
    terms = [
        n * count * math.log1p(max((count * size - samples) / samples, 2**-53 - 1))
        for count, n in cells
    ]
    return max(0.0, sum(terms))
