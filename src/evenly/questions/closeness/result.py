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
from evenly.core.verdict import Finding, Verdict
from evenly.questions.closeness import coupling
from evenly.questions.closeness.evidence import ClosenessEvidence
from evenly.questions.closeness.plan import LARGEST_COMPARED, ChanceProfile, EqualSources
from evenly.questions.closeness.profile import JointSurvey
from evenly.questions.closeness.statistic import joint_movement
from evenly.questions.closeness.views import hardly_repeat
from evenly.questions.comparison.moves import Move, most_moved
from evenly.questions.comparison.result import ComparisonResult
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import json_value, reading_row
from evenly.views.intervals.views import COVERED, samples_needed

_SIDES = ("first", "second")
_MORE_TELLING = 1.2
"""An interval that is little more than one value explains about as much as that value does."""
_TELLING_PAIRS = 10
"""With fewer values seen twice, a sample says less of its source's shape than a domain does."""


class ClosenessResult(ComparisonResult):
    """`samples`, `distinct`, `pairs` and `samples_needed` are for the two samples together."""

    _evidence: ClosenessEvidence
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
        scope: str | None = None,
    ) -> None:
        self._survey, self._domain_size, self.readings = survey, domain_size, readings
        self.sizes, self.samples = survey.profile.samples, sum(survey.profile.samples)
        evidence = ClosenessEvidence(survey, domain_size, settings, scope)
        self._tested_side = int(evidence.test.is_swapped)
        super().__init__(evidence)

    @property
    def scope(self) -> str:
        return "views" if self._evidence.by_views else "whole"

    @property
    def coupled(self) -> bool:
        """Whether the samples are far more alike than independent ones, as if they share a seed."""
        return self._evidence.coupled

    @cached_property
    def profile(self) -> Profile:
        counts, values, _ = self._survey.profile.by_pooled_count
        return Profile(tuple(counts.tolist()), tuple(values.tolist()))

    @cached_property
    def moved(self) -> tuple[Move, ...]:
        counts = np.array(list(self._named.values()), np.int64).reshape(-1, 2)
        scores = joint_movement(counts[:, 0], counts[:, 1], self.sizes).tolist()
        labels = most_moved(dict(zip(self._named, scores, strict=True)), self._rose)
        return tuple(map(self._move, labels))

    def _claims(self) -> tuple[str, str]:
        first, second = (reading.name for reading in self.readings)
        names = "the two samples" if first == second else f"{first} and {second}"
        where = f" in {COVERED}" if self._evidence.by_views else ""
        return f"{names} match{where}", f"{names} differ"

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
        if self.coupled:
            yield "seed", self._seed_question()

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.intervals import intervals_panel

        evidence, panels = self._evidence, super().panels()
        views = evidence.by_value or (evidence.by_count if self._patterns else None)
        if not views:
            return panels
        shown = intervals_panel(views.pictured(), self.settings.delta)
        if hardly_repeat(self._survey.profile) and not self._plain_moves:
            return [shown, panels[-1]]
        if self._plain_moves and not self._patterns:
            return [panels[0], shown, *panels[1:]]
        return [shown, *panels]

    def to_dict(self) -> dict[str, Any]:
        needed = json_value(self.sizes_needed)
        return super().to_dict() | {"sizes": list(self.sizes), "sizes_needed": needed}

    def _seed_question(self) -> str:
        if not self.empirical_distance:
            return "the samples hold the same values: is one a copy, or do they share a seed?"
        sign = "are more alike than noise allows"
        if self._survey.in_step:
            sign = "agree place by place"
        return (
            f"the samples {sign}: do they share a seed? They are held to a wider bound, "
            "which does not need them to be independent"
        )

    @cached_property
    def _patterns(self) -> tuple[Finding, ...]:
        """Those that tell more than the value that moved most. The order of values comes first."""
        orders = (views.patterns(self.settings.delta) for views in self._evidence.views)
        found = next(filter(None, orders), [])
        if self._plain_moves:
            first, second = np.array(self._named[self.moved[0].label])
            single = float(joint_movement(first, second, self.sizes)) / 2
            found = [pattern for pattern in found if pattern.explains > _MORE_TELLING * single]
        return tuple(pattern.finding for pattern in found)

    def _distance_rows(self) -> Iterator[Row]:
        evidence = self._evidence
        # Among values that hardly repeat, the distance between the counts is all noise.
        sparse = self.verdict is Verdict.FAIL and hardly_repeat(self._survey.profile)
        if not evidence.gaps or not (evidence.by_views or (sparse and evidence.by_value)):
            yield from super()._distance_rows()
            return
        seen = f"the samples' shares of an interval differ by up to {evidence.gaps.seen:.2g}"
        least = words.rounded_down(self.distance_at_least)
        yield "distance", f"at least {least}; {seen}" if self.distance_at_least else seen
        if evidence.by_views:
            yield "covers", f"{COVERED}, but no finer pattern among single values"
            most = self.distance_at_most
            gap = f"a gap above {words.rounded_up(most)} in the share of any interval"
            yield "rules out", gap if most < 1 else "no distance yet"

    @property
    def _likely_distance(self) -> float:
        if self._evidence.by_views and self._evidence.gaps:
            return max(self._evidence.gaps.seen, self.distance_at_least)
        return super()._likely_distance

    def _advice(self) -> str:
        evidence, settings = self._evidence, self.settings
        advice = super()._advice()
        if evidence.is_held_to_coupled_bound:
            seeds = "samples drawn with different seeds"
            advice = f"{seeds}, or {advice}" if self.sizes_needed else seeds
        if not evidence.by_value or evidence.by_views:
            return advice
        size = samples_needed(settings.epsilon, settings.miss, paired=True)
        if not evidence.passes_by_views and size <= min(self.sizes):
            return advice
        when = "these samples" if evidence.passes_by_views else f"about {words.number(size)} a side"
        return f'{advice}; with scope="views" (--scope views), {when} pass on {COVERED}'

    @cached_property
    def _named(self) -> dict[Hashable, tuple[int, int]]:
        return {label: (first, second) for label, first, second in self._survey.moved}

    @property
    def _guarded(self) -> dict[Hashable, int]:
        told = {label for finding in self.findings for label in finding.labels}
        return {label: sum(counts) for label, counts in self._named.items() if label not in told}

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
        seen = self.profile.as_mapping()
        few_repeats = 2 * seen.get(1, 0) >= self.samples and seen.get(2, 0) < _TELLING_PAIRS
        return few_repeats and self._domain_size is not None

    def _planned_size(self, settings: Settings) -> int | None:
        evidence = self._evidence
        if evidence.is_held_to_coupled_bound:
            gaps = evidence.gaps if evidence.by_views else None
            seen = gaps.seen if gaps else self.empirical_distance
            return coupling.samples_needed(self.settings.epsilon - seen, settings.miss)
        if evidence.by_views:
            return samples_needed(settings.epsilon, settings.miss, paired=True)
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
        once = self.profile.as_mapping().get(1, 0)
        counts_unseen = not (self._plans_for_domain or self._evidence.by_views)
        if not counts_unseen or 4 * once <= self.samples * self._room:
            return f"about {needed}"
        needed = f"at least {needed}, and more if there are many values too rare to have been seen"
        if self._domain_size is None and 10 * once > self.samples:
            needed += "; stating the domain may save samples"
        return needed
