"""The result of a test against a law, whose distribution function makes its samples uniform."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.domains.reals import Interval
from evenly.inputs.source import Source
from evenly.order.result import WithOrder
from evenly.order.stored import OrderReader
from evenly.questions.laws.evidence import LawEvidence, samples_to_pass
from evenly.questions.laws.law import uniform_law
from evenly.questions.laws.precision import ENOUGH_TO_TELL
from evenly.questions.laws.summary import binned
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import Result, finding_rows, json_value, reading_row
from evenly.views.intervals.views import COVERED, NAMES


class _OfValues(Result):
    method = "intervals"
    _evidence: LawEvidence

    def __init__(self, evidence: LawEvidence, reading: Reading) -> None:
        super().__init__(evidence)
        self.reading, self.domain = reading, evidence.law.domain
        self.samples = evidence.views.samples

    @property
    def scope(self) -> str:
        return "views"

    @property
    def profile(self) -> Profile:
        return self._evidence.found.profile

    @property
    def statistic(self) -> float:
        """The largest gap in an interval's share: Kuiper's statistic, on the cells."""
        return self._evidence.views.largest_gap

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return EffectiveSize.of(self.profile, self.domain.size, self.settings.delta)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return self._evidence.findings(self.settings.delta) if self.verdict is Verdict.FAIL else ()

    @cached_property
    def samples_needed(self) -> int | None:
        if self.verdict is not Verdict.INCONCLUSIVE:
            return None
        settings, room = self.settings, self.settings.epsilon
        if self._evidence.biased:
            room = max(room - self.statistic, self.statistic - settings.tolerance)
        needed = samples_to_pass(self._evidence.law, room, settings.miss)
        return needed and max(needed, self.samples * 5 // 4 + 1)

    def headline(self) -> str:
        name, law, settings = self.reading.name, self._evidence.name, self.settings
        if self.passed:
            said = f"{name} matches {law} to within {settings.epsilon:g}, in {COVERED}"
        elif self.verdict is Verdict.FAIL:
            said = f"{name} does not match {law}"
        else:
            said = f"too few samples to show that {name} matches {law}"
        return f"{said} ({words.pvalue(self.pvalue)})"

    def rows(self) -> Iterator[Row]:
        evidence, settings = self._evidence, self.settings
        notes = (*self.reading.notes, *self._precision_notes())
        yield reading_row(replace(self.reading, notes=notes), self.samples)
        yield from finding_rows(self.findings)
        if self.verdict is Verdict.FAIL:
            if self.distance_at_least:
                yield "distance", f"at least {words.rounded_down(self.distance_at_least)}"
            return
        if evidence.biased:
            yield from phrases.tolerated_rows(settings, evidence.findings(settings.delta))
        if self.distance_at_most < 1:
            yield "rules out", f"a gap above {words.rounded_up(self.distance_at_most)} in {COVERED}"
        if self.passed:
            yield phrases.untested_row()
        elif self.samples_needed:
            yield "needs", f"about {words.number(self.samples_needed)} samples in all"
        elif evidence.biased:
            yield "needs", phrases.larger_epsilon(settings)
        else:
            yield "needs", f"an epsilon above {words.rounded_up(evidence.partition.blur)}"

    def to_dict(self) -> dict[str, Any]:
        partition = self._evidence.partition
        chance = float((partition.chances[partition.points] ** 2).sum())
        return super().to_dict() | {
            "domain_size": json_value(self.domain.size),
            "repeats": self.repeats,
            "expected_pairs": math.comb(self.samples, 2) * chance,
            **self.effective_size.to_dict(),
            "views": list(NAMES),
        }

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.intervals import intervals_panel

        return [intervals_panel(self._evidence.views, self.settings.delta)]

    def _precision_notes(self) -> Iterator[str]:
        evidence = self._evidence
        if evidence.rounding and self.distinct >= ENOUGH_TO_TELL:
            yield f"they are {evidence.rounding}"
        elif evidence.type in ("float16", "float32"):
            yield f"tested as {evidence.type}"


class LawResult(WithOrder, _OfValues):
    """It has the fields of any test of uniformity."""


def on_interval(
    source: Source, interval: Interval, settings: Settings, order: bool | None, by_default: bool
) -> LawResult:
    law = uniform_law(interval).resolving(settings.epsilon)
    reader = OrderReader(source, law.shared, order, by_default, law.shared.chances)
    result = LawResult(LawEvidence(law, binned(reader, law), settings), source.reading)
    return result.with_order(reader.outcome(settings))
