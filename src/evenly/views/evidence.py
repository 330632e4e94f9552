"""What a domain's views make of one survey: their checks, under one level."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evenly.core.evidence import pvalue_from_log
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.verdict import Finding
from evenly.domains.base import CodedDomain
from evenly.views import distance, screen
from evenly.views.builtin.extremes import OTHER_SHARES, with_single_values
from evenly.views.catalogue import Views
from evenly.views.check import Check, Spread
from evenly.views.findings import findings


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
        if not profile.samples or screen.clears(self.views, self.survey, self.level):
            return False
        return not _dealt_in_turn(profile, size) and any(self._failing(self._unnamed_checks))

    @cached_property
    def pvalue(self) -> float:
        """Corrected for all the views."""
        least = min((self._log_pvalue(check, 1.0) for check in self._unnamed_checks), default=0.0)
        return pvalue_from_log(least)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        failed = dict(self._failing(self.checks)) if self.rejected else {}
        return findings(failed, self._samples, self.level)

    def distance_at_least(self, level: float) -> float:
        """A lower bound on the source's distance that errs with probability at most `level`."""
        checks = [check for check in self._unnamed_checks if not isinstance(check, Spread)]
        return distance.at_least(checks, self._samples, level)

    def distance_at_most(self, miss: float) -> float:
        """An upper bound on the largest distance among the covered views; 1 if there are none."""
        seen = [distance.at_least_usual(check) for check in self._unnamed_checks if check.covers]
        if not seen:
            return 1.0
        largest, samples = max(seen), self._samples
        profile, size = self.survey.profile, self.views.domain.size
        allowed = miss * distance.ROUND_ROBIN_SHARE
        if _dealt_in_turn(profile, size) and _chance_of_turns(samples, size) <= allowed:
            # What excuses an unfinished round from failing must not keep it from passing.
            largest = min(largest, distance.unrejected(self.views.coverage, samples, self.level))
        return min(1.0, largest + distance.margin(samples, miss))

    @cached_property
    def checks(self) -> list[Check]:
        """With the fullest and emptiest values named, which takes a pass over the counts."""
        return self._checks_of(self.survey)

    @cached_property
    def _unnamed_checks(self) -> list[Check]:
        return self._checks_of(Survey(self.survey.profile))

    def _checks_of(self, survey: Survey) -> list[Check]:
        if self._samples and self.views.single_values:
            return with_single_values(self.views.domain, survey, self._family_checks)
        return self._family_checks

    @cached_property
    def _family_checks(self) -> list[Check]:
        return self.views.checks(self.survey.view_counts, self._samples) if self._samples else []

    @property
    def _samples(self) -> int:
        return self.survey.profile.samples

    def _failing(self, checks: list[Check]) -> Iterator[tuple[Check, float]]:
        """Each with its log p-value."""
        tested = ((check, self._log_pvalue(check, self.level)) for check in checks)
        return ((check, log_p) for check, log_p in tested if math.exp(log_p) <= self.level)

    @cached_property
    def _all_shares(self) -> float:
        # Had its labels all been in 0..n-1, a bare size would have had more views to pay for.
        unspent = 0 if isinstance(self.views.domain, CodedDomain) else OTHER_SHARES
        spent = sum(check.share for check in self._unnamed_checks)
        return (unspent + spent) / (1 - distance.COVER_SHARE)

    def _log_pvalue(self, check: Check, level: float) -> float:
        """Corrected for all the views, and exact if at most `level`."""
        log_p = 0.0
        if check.share:
            correction = math.log(self._all_shares / check.share)
            log_p = correction + check.log_pvalue(math.log(level) - correction)
        if check.covers:
            log_p = min(log_p, distance.log_pvalue(check, self.views.coverage, self._samples))
        return min(log_p, 0.0)


def _dealt_in_turn(profile: Profile, size: int) -> bool:
    """Whether all counts are far closer than chance leaves them. An unfinished round is no bias."""
    if profile.distinct < size:
        return False
    return profile.counts[-1] - profile.counts[0] <= 1 + math.sqrt(profile.counts[0]) / 2


def _chance_of_turns(samples: int, size: int) -> float:
    """Bounds the chance that independent draws, from any source at all, look dealt in turn."""
    return 9 * samples * 0.6**size
