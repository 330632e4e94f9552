"""What `watch` and `Monitor` return."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.verdict import Finding, Verdict
from evenly.live.evidence import RunningEvidence
from evenly.live.run import SequentialRun
from evenly.order.result import WithOrder
from evenly.order.stored import OrderOutcome
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.questions.uniformity.phrases import collisions_row
from evenly.questions.uniformity.plan import FEASIBLE_SAMPLES
from evenly.questions.uniformity.tolerance import Bias
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import Result, json_value, reading_row

_ENDINGS = {
    "limit": "at the limit on samples (max_samples, --max-samples)",
    "end": "at the end of the input",
    "interrupt": "by Ctrl-C",
}


class _ValuesResult(Result):
    method = "sequential"
    _evidence: RunningEvidence

    def __init__(self, run: SequentialRun, reading: Reading, stopped: str | None) -> None:
        super().__init__(copy(run.evidence))
        self._plan = run.hypothesis.plan
        self.domain = self._plan.domain
        """None for weights."""
        self._size = self.domain.size if self.domain else None
        self.reading, self.samples = reading, self.profile.samples
        self.examination = run.hypothesis.examination
        self._intervals = run.hypothesis.intervals
        self.decided_at = run.evidence.decided_at
        """The number of samples at which the verdict was reached, or None."""
        is_due_to_order = run.evidence.dependent and self.verdict is Verdict.FAIL
        self._change = None if is_due_to_order else run.evidence.change
        self.changed_at = self._change and self._change.began
        """About how many samples came before a fault that began late, or None."""
        self.stopped = stopped
        """Why `watch` ended: "verdict", "limit", "end" or "interrupt". None for a Monitor."""
        self._schedule, self._few_counts = run.schedule, run.hypothesis.few_counts()

    @property
    def profile(self) -> Profile:
        return self._evidence.profile

    @cached_property
    def distance_at_most(self) -> float:
        return self._evidence.distance_at_most

    @property
    def statistic(self) -> float:
        """The log of the martingale: evidence against the source, in nats."""
        return self._evidence.log_evidence.nats

    @property
    def threshold(self) -> float:
        """The statistic at which the source fails."""
        return self._evidence.threshold

    @property
    def history(self) -> tuple[tuple[int, float], ...]:
        """(samples, statistic) at each look, and now. There are at most 16 looks a doubling."""
        looks = self._evidence.history
        if self.samples > (looks[-1][0] if looks else 0):
            return (*looks, (self.samples, self.statistic))
        return looks

    @cached_property
    def distance_at_least(self) -> float:
        """The latest checkpoint may give more than the bound that the verdict rests on."""
        evidence = self._evidence
        if not evidence.biased:
            return 0.0
        return max(evidence.distance_at_least, evidence.checkpoint.distance_at_least())

    @property
    def samples_needed(self) -> int | None:
        """An estimate of the size by which a correct source has nearly always passed.

        Once a bias is shown it is for a source with that bias, and None if no size would do.
        """
        if self.verdict is not Verdict.INCONCLUSIVE:
            return None
        if not self._evidence.biased:
            return max(2 * self._plan.samples, self._schedule.next_pass(self.samples))
        pairs_on = None if self._covered else self._size
        needed = self._bias.samples_needed(self.profile, pairs_on, 2 * self._plan.samples)
        return needed and max(2 * needed, self._schedule.next_pass(self.samples))

    @property
    def findings(self) -> tuple[Finding, ...]:
        """They describe a sample that is already rejected, so they carry its p-value."""
        return self._faults if self.verdict in (Verdict.FAIL, Verdict.TOO_EVEN) else ()

    @property
    def _faults(self) -> tuple[Finding, ...]:
        found_at = self._evidence.found_at
        when = ""
        if found_at < self.samples:
            when = f" (in the first {words.counted(found_at, 'sample')})"
        found = [replace(finding, text=finding.text + when) for finding in self._evidence.findings]
        if self._change:
            found.insert(0, self._change.finding)
        return tuple(replace(finding, pvalue=self.pvalue) for finding in found)

    @cached_property
    def effective_size(self) -> EffectiveSize | None:
        """None for weights. Its interval makes no allowance for the time of stopping."""
        size = self._size
        return EffectiveSize.of(self._evidence.profile, size, self.settings.delta) if size else None

    @property
    def scope(self) -> str:
        return "views" if self._covered else "whole"

    def to_dict(self) -> dict[str, Any]:
        size = self.effective_size
        return super().to_dict() | {
            "domain_size": json_value(self._size),
            "effective_size": size and float(size),
            "views": list(self._plan.views),
            "threshold": self.threshold,
            "decided_at": self.decided_at,
            "changed_at": self.changed_at,
            "stopped": self.stopped,
        }

    def panels(self) -> list[Panel]:
        from evenly.live.panels import change_panel, evidence_panel
        from evenly.report.pictures.distance import with_distance

        panels = [evidence_panel(self, self.history, self.threshold, self.decided_at)]
        if self._change:
            panels.insert(0, change_panel(self._change))
        drawn, samples = self._sample_panels()
        size = words.counted(samples, "sample")
        when = f"After {size}, as if that size had been fixed beforehand."
        panels += [replace(panel, caption=f"{when} {panel.caption}") for panel in drawn]
        if self.findings:
            panels.sort(key=lambda panel: not panel.alarming)
        return with_distance(panels, self)

    def _sample_panels(self) -> tuple[list[Panel], int]:
        """The views were counted at the last checkpoint or finding, which may be some way back."""
        from evenly.questions.uniformity.panels import sample_panels
        from evenly.report.pictures.intervals import intervals_panel

        if self._intervals:
            samples, views = self._intervals
            return [intervals_panel(each, self.settings.delta) for each in views[:1]], samples
        if not self._size or self.samples < 2:
            return [], 0
        survey = self.examination.survey if self.examination else Survey(self.profile)
        panels = sample_panels(self, survey, self._size, self.examination)
        return list(panels), survey.profile.samples

    def headline(self) -> str:
        domain, law = self.domain, self._plan.law
        if self.verdict is Verdict.INCONCLUSIVE:
            doubt = f"may be {self.settings.epsilon:g} from {phrases.reference(domain, law)}"
            said = f"shows {phrases.no_bias(self.settings)} so far, but {doubt}"
        else:
            said = phrases.decided(self.verdict, domain, self.settings, bool(self._covered), law)
        if self.changed_at:
            said += f", since about sample {words.number(self.changed_at)}"
        return f"{self.reading.name} {said} ({words.pvalue(self.pvalue)})"

    def _opening_rows(self) -> Iterator[Row]:
        notes = (*self.reading.notes, *self._plan.notes)
        yield reading_row(replace(self.reading, notes=notes), self.samples)
        if self.stopped in _ENDINGS:
            yield "stopped", _ENDINGS[self.stopped]
        if self.decided_at and self.decided_at < self.samples:
            yield "decided", f"after {words.counted(self.decided_at, 'sample')}"

    def rows(self) -> Iterator[Row]:
        yield from self._opening_rows()
        for finding in self.findings:
            yield "finding", finding.text
        if counts := self._few_counts():
            yield phrases.counts_row(counts, self.samples)
        match self.verdict:
            case Verdict.FAIL:
                yield from self._size_rows()
            case Verdict.TOO_EVEN:
                yield from phrases.TOO_EVEN_ROWS
            case Verdict.PASS:
                yield from self._bound_rows()
                yield phrases.untested_row(bool(self._covered) and not self._plan.law)
            case Verdict.INCONCLUSIVE:
                yield from self._bound_rows()
                yield "needs", self._needs()

    @property
    def _covered(self) -> str:
        passed_by = self._evidence.passed_by
        return passed_by.covered if self.passed and passed_by else self._plan.covered

    @property
    def _bias(self) -> Bias:
        settings, least, most = self.settings, self.distance_at_least, self.distance_at_most
        if self._plan.covered:
            return Bias.of_views(settings, self.samples, self._plan.cells, least, most)
        if self._size:
            return Bias.of_whole_values(settings, self.profile, self._size, least)
        return Bias(settings, self.samples, self.distinct, least, (least + most) / 2)

    def _size_rows(self) -> Iterator[Row]:
        if self.effective_size and self._size and self.statistic >= self.threshold:
            yield from self.effective_size.rows(self._size)
        if bound := self.distance_at_least:
            when = " at some time since the change" if self.changed_at else ""
            yield "distance", f"at least {words.rounded_down(bound)}{when}"
        if self.statistic < 0 and max(evidence for _, evidence in self.history) > self.threshold:
            yield "cause", "the bias has faded since: perhaps samples were not in the order drawn"

    def _bound_rows(self) -> Iterator[Row]:
        size = self._size
        if size and size > self.samples > 1:
            yield collisions_row(self.profile, size)
        if self._evidence.biased:
            yield from phrases.tolerated_rows(self.settings, self._faults)
        elif self._plan.views and self.samples:
            yield "views", f"clean: {', '.join(self._plan.views)}"
        yield from phrases.bound_rows(self.distance_at_most, self.domain, self._covered)

    def _needs(self) -> str:
        needed = self.samples_needed
        if needed is None:
            return phrases.larger_epsilon(self.settings)
        if needed > FEASIBLE_SAMPLES:
            said = f"{words.number(needed)} samples: no feasible sample can pass"
            if len(self._plan.views) > 1 and not self._covered:
                said += '; scope="views" (--scope views) settles the views alone'
            return said
        if self._evidence.biased:
            return f"perhaps {words.number(needed)} samples, to tell how large the bias is"
        first = max(self._plan.samples, self._schedule.next_pass(self.samples))
        said = f"{words.number(first)} samples in all for the next chance to pass"
        if needed > first:
            said += f"; a correct source has nearly always passed by {words.number(needed)}"
        return said


class SequentialResult(WithOrder, _ValuesResult):
    """Every figure but `effective_size` holds however often results were read before it.

    The `order` is "clean" only if that of every batch was checked.
    """

    _evidence: RunningEvidence
    _opening_rows = _ValuesResult._opening_rows

    def __init__(self, run: SequentialRun, reading: Reading, stopped: str | None = None) -> None:
        super().__init__(run, reading, stopped)
        is_tested = (
            run.order.check.samples == self.samples > 0 and not run.evidence.ends_order_checks
        )
        self._outcome = OrderOutcome(is_tested, run.evidence.dependence, bool(run.order.is_sorted))

    def rows(self) -> Iterator[Row]:
        yield from super().rows()
        if self.stopped == "verdict" and self.passed and self.order == "clean":
            yield "not tested", f"periods of more than {words.counted(self.samples, 'sample')}"
