"""The result of a test of two samples against each other."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.shares import percent
from evenly.core.verdict import Finding
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.plan import LARGEST_COMPARED, ChanceProfile, EqualSources
from evenly.questions.closeness.profile import JointProfile, JointSurvey
from evenly.questions.closeness.statistic import ClosenessTest, joint_movement
from evenly.questions.comparison.moves import Move, most_moved
from evenly.questions.comparison.result import ComparisonResult
from evenly.report import phrases
from evenly.report.base import Row
from evenly.report.result import json_value, reading_row

_SIDES = ("first", "second")
_TELLING_PAIRS = 10
"""With fewer values seen twice, a sample says less of its source's shape than a domain does."""


class ClosenessResult(ComparisonResult):
    """`samples`, `distinct`, `pairs` and `samples_needed` are for the two samples together."""

    sizes: tuple[int, int]
    _directions = ("rose", "fell")
    _origin = "the first sample to the second"
    _share = "share in the other source"

    def __init__(
        self,
        survey: JointSurvey,
        domain_size: int | None,
        settings: Settings,
        readings: tuple[Reading, Reading],
    ) -> None:
        self._survey, self._domain_size, self.readings = survey, domain_size, readings
        self.sizes, self.samples = survey.profile.samples, sum(survey.profile.samples)
        test = ClosenessTest(survey.profile)
        self._tested_side = int(test.is_swapped)
        super().__init__(test, ClosenessDistance(test.profile, domain_size), settings)

    @cached_property
    def profile(self) -> Profile:
        joint = self._survey.profile
        pooled = JointProfile.of_rows(joint.pooled, np.zeros_like(joint.pooled), joint.values)
        return Profile(tuple(pooled.first.tolist()), tuple(pooled.values.tolist()))

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        scores = {
            label: float(joint_movement(np.array(first), np.array(second), self.sizes))
            for label, (first, second) in self._named.items()
        }
        return tuple(map(self._move, most_moved(scores, self._rose)))

    def _claims(self) -> tuple[str, str]:
        first, second = (reading.name for reading in self.readings)
        names = "the two samples" if first == second else f"{first} and {second}"
        return f"{names} match", f"{names} differ"

    def rows(self) -> Iterator[Row]:
        for side, heading in enumerate(_SIDES):
            yield reading_row(self.readings[side], self.sizes[side], heading)
        profile = self._survey.profile
        alone = [int(profile.values[other == 0].sum()) for other in (profile.second, profile.first)]
        distinct = f"{words.number(self.distinct)} distinct"
        if any(alone):
            distinct += f"; {alone[0]:,} only in the first, {alone[1]:,} only in the second"
        yield "values", distinct
        # Values that hardly repeat may be secrets, and their counts say nothing.
        if self.distinct <= min(phrases.FEW_VALUES, self.samples / 3):
            labels = sorted(self._named, key=sort_key)
            for side, heading in enumerate(_SIDES):
                counts = [(label, self._named[label][side]) for label in labels]
                yield phrases.counts_row(counts, self.sizes[side], f"in {heading}")
        yield from self._conclusion_rows()

    def to_dict(self) -> dict[str, Any]:
        needed = json_value(self.sizes_needed)
        return super().to_dict() | {"sizes": list(self.sizes), "sizes_needed": needed}

    @cached_property
    def _named(self) -> dict[Hashable, tuple[int, int]]:
        return {label: (first, second) for label, first, second in self._survey.moved}

    @property
    def _guarded(self) -> dict[Hashable, int]:
        told = {label for finding in self.findings for label in finding.labels}
        return {label: sum(counts) for label, counts in self._named.items() if label not in told}

    def _seen(self, times: int) -> int:
        profile = self._survey.profile
        return int(profile.values[profile.pooled == times].sum())

    def _rose(self, label: Hashable) -> bool:
        first, second = self._named[label]
        return second / self.sizes[1] > first / self.sizes[0]

    def _move(self, label: Hashable) -> Move:
        counts = self._named[label]
        pvalue = self._test.value_pvalue(counts[self._tested_side], sum(counts))
        return Move(label, counts[1], counts[1] / self.sizes[1], counts[0] / self.sizes[0], pvalue)

    def _finding(self, move: Move, pvalue: float) -> Finding:
        before, after = move.expected_share, move.observed_share
        text = (
            f"{words.label(move.label)} went from {words.number(self._named[move.label][0])} "
            f"({percent(before, after)}) to {words.number(move.count)} ({percent(after, before)})"
        )
        expected = before * self.sizes[1]
        return Finding("single value", text, pvalue, move.count, expected, (move.label,))

    @property
    def _plans_for_domain(self) -> bool:
        """Whether the samples repeat too little to show their shape, and a domain stands in."""
        few_repeats = 2 * self._seen(1) >= self.samples and self._seen(2) < _TELLING_PAIRS
        return few_repeats and self._domain_size is not None

    def _planned_size(self, settings: Settings) -> int | None:
        size, profile = self._domain_size, self._survey.profile
        size = size if size and size < LARGEST_COMPARED else None
        plans = [EqualSources.on_domain(size)] if size else []
        if not self._plans_for_domain:
            plans.append(EqualSources(ChanceProfile.of_pilot(profile.pooled, profile.values), size))
        return min((plan.samples(settings, self.sizes) for plan in plans), default=None)

    def _needed_in_words(self, goal: str) -> str:
        if not self.sizes_needed:
            return f"more than any feasible number of samples {goal}"
        size = min(self.sizes_needed)
        short = [side for side, held in zip(_SIDES, self.sizes, strict=True) if held < size]
        where = "a side" if len(short) == 2 else f"on the {short[0]} side"
        needed = f"{words.number(size)} samples {where} {goal}"
        # Values seen once have about the weight of those unseen, which may be spread however thin.
        if self._plans_for_domain or 4 * self._seen(1) <= self.samples * self._room:
            return f"about {needed}"
        needed = f"at least {needed}, and more if there are many values too rare to have been seen"
        if self._domain_size is None and 10 * self._seen(1) > self.samples:
            needed += "; stating the domain may save samples"
        return needed
