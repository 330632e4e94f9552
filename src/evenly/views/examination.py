"""A domain's views, and what they make of one survey."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.evidence import pvalue_from_log
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Survey
from evenly.core.verdict import Finding
from evenly.domains.base import CodedDomain, Domain
from evenly.tails import binomial
from evenly.views import distance
from evenly.views.builtin.extremes import single_values
from evenly.views.builtin.integers import IntegerViews
from evenly.views.builtin.listed import ListedViews
from evenly.views.builtin.values import ValueViews
from evenly.views.check import Check
from evenly.views.family import Coverage, Tables, ViewFamily
from evenly.views.findings import findings
from evenly.views.screen import Screen
from evenly.views.spread import Spread

_OTHER_SHARES = 20
"""However many the other views are, single values are weighed against no more than this."""


@dataclass(frozen=True)
class Views:
    domain: Domain
    families: tuple[ViewFamily, ...] = ()
    single_values: bool = False
    """Whether the fullest and emptiest values are tested."""
    only_subsets: bool = False
    """Whether every check counts sets of whole values, with no pooling and no test of spread."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The views in words, such as "single bits"."""
        own = ("single values",) if self.single_values else ()
        return (*own, *(name for family in self.families for name in family.names))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def names_values(self) -> bool:
        """Whether the survey must keep labels. A few values are named even with no views."""
        return bool(self.single_values or self.families) or self.domain.size <= EXTREME_VALUES

    @cached_property
    def coverage(self) -> Coverage:
        covers = [family.coverage for family in self.families if family.coverage.words]
        return Coverage(
            " and ".join(coverage.words for coverage in covers),
            sum(coverage.distributions for coverage in covers),
            max((coverage.cells for coverage in covers), default=0),
        )

    @property
    def covered(self) -> str:
        """What a pass with scope="views" vouches for, or "" if it has nothing to vouch for."""
        return self.coverage.words

    def samples_needed(self, epsilon: float, level: float, miss: float) -> int:
        """How many samples always settle scope="views". Something must be covered."""
        # With this many, a sample that the views do not reject has every bound below epsilon.
        bound = distance.unrejected(self.coverage, 1, level) + distance.margin(1, miss)
        return math.floor((bound / epsilon) ** 2) + 1

    def count(self, codes: Array, counts: IntArray | None = None) -> Mapping[str, IntArray]:
        match self.families:
            case IntegerViews() as integers, ValueViews():
                return _Folded(integers, histogram(codes, self.domain.size, counts))
        tables: Tables = {}
        for family in self.families:
            tables |= family.count(codes, counts)
        return tables

    @cached_property
    def screen(self) -> Screen | None:
        """None unless every view is one of numbers or of single values."""
        plain = all(isinstance(family, IntegerViews | ValueViews) for family in self.families)
        if not (plain and self.single_values and self.families):
            return None
        if isinstance(self.families[0], ListedViews):  # Its intervals depend on the sample size.
            return None
        tables = self.count(np.zeros(1, np.uint64))
        example = self.examine(Survey(Profile((1,), (1,)), view_counts=tables), 1.0)
        return Screen(self.domain.size, self.families[0], self.coverage, tables, example.checks)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "screen"}

    def examine(self, survey: Survey, level: float) -> "ViewEvidence":
        """`level` is the chance of a false alarm that all the views share."""
        return ViewEvidence(self, survey, level)


class _Folded(Mapping[str, IntArray]):
    """A count of each integer, and the other tables, which are made from it if they are read."""

    def __init__(self, family: IntegerViews, values: IntArray) -> None:
        self._family, self._values = family, values

    @cached_property
    def _tables(self) -> Tables:
        return self._family.fold(self._values) | {"values": self._values}

    def __getitem__(self, name: str) -> IntArray:
        return self._values if name == "values" else self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


@dataclass
class ViewEvidence:
    views: Views
    survey: Survey
    level: float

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
        if (screen := self.views.screen) and screen.clears(self.survey, self.level):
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
