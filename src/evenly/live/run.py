"""Takes samples in order, stops at each look, and adds what it shows to the evidence."""

from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.evidence import decide
from evenly.core.settings import ORDER_SHARE, Settings
from evenly.core.verdict import Verdict
from evenly.counting.rows import rows_between, select, total
from evenly.live.change import CHANGE_SHARE, ChangeDetector
from evenly.live.evidence import RunningEvidence
from evenly.live.hypothesis import Hypothesis
from evenly.live.order import AT_ONCE, SELDOM, SOON, OrderChoice, RunningOrder
from evenly.live.schedule import LONGEST_RUN, PlannedLook, schedule_for
from evenly.tails.seeds import generator
from evenly.tails.subsample import random_share

_QUICK_TO_DESCRIBE = 256
_VALUES_SHARE = 1 - CHANGE_SHARE - ORDER_SHARE
"""Of delta, for the hypothesis to divide. The rest is set aside even if it is not used."""


class SequentialRun:
    """Three tests share delta: of all the values so far, of their order, and of recent periods."""

    def __init__(self, hypothesis: Hypothesis, settings: Settings, order: OrderChoice) -> None:
        self.hypothesis, self.settings = hypothesis, settings
        self.schedule = schedule_for(hypothesis.plan.samples, hypothesis.stride)
        self.evidence = RunningEvidence(settings, _VALUES_SHARE * hypothesis.martingale_share)
        self.order = RunningOrder(hypothesis, settings, order)
        self.change: ChangeDetector | None = None
        self.samples = 0
        self.dropped = 0
        """The missing values that a monitor has left out."""
        self.findings_sought_at = 0

    @property
    def room(self) -> int:
        """The samples until the next look, or the next reading for a change."""
        room = self.schedule.after(self.samples).samples - self.samples
        return min(room, self.change.stretch) if self.change else room

    @property
    def verdict(self) -> Verdict:
        return decide(self.evidence)

    def watch_for_late_faults(self, unspent: float = 1.0) -> None:
        """From now on. The checks of change and order may use `unspent` of their shares."""
        self.order.checks_spots, self.order.unspent = True, unspent
        if self.verdict is not Verdict.FAIL:
            sets, stride = self.hypothesis.watched_sets(), self.hypothesis.stride
            share = CHANGE_SHARE * unspent
            self.change = ChangeDetector(sets, self.settings, share, self.samples, stride)

    def feed(self, batch: Batch, in_order: bool) -> None:
        """The batch is encoded. `in_order` says whether the order checks read it."""
        if batch.counts is not None:
            self._feed_counts(batch, batch.counts)
            return
        start = 0
        while start < len(batch):
            look = self.schedule.after(self.samples)
            part = rows_between(batch, start, start + self.room)
            start += len(part)
            self._add(part, len(part))
            if in_order and not self.evidence.ends_order_checks:
                self.order.add(part)
            if self.samples == look.samples:
                self._judge(look)
            elif self.change and self.change.pvalue < 1:
                self._judge(None)

    def end_batch(self, is_last: bool = False) -> None:
        """Reading the martingale or the order between looks costs no error."""
        evidence = self.evidence
        if evidence.profile.samples < self.samples:
            self._judge(None)
        self._examine_order(AT_ONCE if is_last else SOON)
        if evidence.biased and self.verdict is not Verdict.TOO_EVEN and not evidence.dependent:
            self._update_findings()

    def _feed_counts(self, batch: Batch, counts: IntArray) -> None:
        """Counts have no order, so a checkpoint among them takes a random share of the samples."""
        start, end = self.samples, self.samples + total(counts)
        if end > LONGEST_RUN:
            raise InputError(f"the counts add up to more than {words.size(LONGEST_RUN)}")
        if look := self.schedule.last_checkpoint(start, end):
            # With one seed for all data, the share would lean the same way in every run.
            first = random_share(counts, look.samples - start, generator(counts, np.array([start])))
            self._add_counted(batch, first)
            self._judge(look)
            counts = counts - first
        if self.samples < end:
            self._add_counted(batch, counts)
            self._judge(PlannedLook(end) if self.schedule.after(start).samples <= end else None)

    def _add_counted(self, batch: Batch, counts: IntArray) -> None:
        self._add(select(replace(batch, counts=counts), counts.nonzero()[0]), int(counts.sum()))

    def _add(self, batch: Batch, samples: int) -> None:
        self.hypothesis.add(batch)
        if self.change:
            self.change.add(batch, samples)
        self.samples += samples

    def _judge(self, look: PlannedLook | None) -> None:
        """Between looks, it leaves no trace unless the samples show a bias."""
        before, evidence = self.verdict, self.evidence
        evidence.profile = self.hypothesis.profile
        evidence.log_evidence = self.hypothesis.log_evidence()
        if look:
            evidence.history += ((self.samples, evidence.log_evidence.nats),)
        if look or (not evidence.biased and evidence.uneven):
            evidence.note(evidence.martingale_pvalue, shows_bias=evidence.uneven)
        if look and look.alarm_share:
            self._at_checkpoint(look._replace(alarm_share=_VALUES_SHARE * look.alarm_share))
        if self.change and self.change.pvalue < 1:
            evidence.note(self.change.pvalue, shows_bias=True)
            evidence.distance_at_least = self.change.distance_at_least
        if self.verdict is not before:
            evidence.decided_at = self.samples
            if self.verdict is Verdict.FAIL:
                self._describe_fail()
            self._examine_order(AT_ONCE)
        elif look:
            self._examine_order(SELDOM)

    def _at_checkpoint(self, look: PlannedLook) -> None:
        """Each costly bound is worked out only if it could change the verdict."""
        evidence = self.evidence
        evidence.checkpoint = checkpoint = self.hypothesis.checkpoint(look)
        evidence.note(checkpoint.pvalue, shows_bias=checkpoint.pvalue < 1)
        if evidence.biased and self.verdict is not Verdict.FAIL:
            evidence.distance_at_least = checkpoint.distance_at_least()
        if (finding := checkpoint.too_even) and self.verdict is not Verdict.FAIL:
            evidence.note(finding.pvalue, shows_bias=False)
            evidence.too_even, evidence.findings, evidence.found_at = True, (finding,), self.samples
        may_pass = look.may_pass and self.verdict is Verdict.INCONCLUSIVE
        if may_pass and checkpoint.is_within(self.settings.epsilon):
            evidence.passed_by = checkpoint

    def _examine_order(self, growth: float) -> None:
        evidence = self.evidence
        if evidence.ends_order_checks or not (found := self.order.examine(growth)):
            return
        if not found.excused:
            evidence.note(found.finding.pvalue, shows_bias=False)
            self.change = None
            if self.verdict is not Verdict.FAIL:
                evidence.decided_at = self.samples
        evidence.dependence = found

    def _describe_fail(self) -> None:
        """A fail is final, so no change is sought after it."""
        evidence = self.evidence
        if self.change:
            evidence.change, self.change = self.change.describe(), None
        evidence.findings = self.hypothesis.findings(evidence.uneven)
        if not evidence.findings and not evidence.change:
            evidence.findings = self.hypothesis.findings(True)
        # The batch may go on, and the findings should then cover it all.
        evidence.found_at, self.findings_sought_at = self.samples, 0

    def _update_findings(self) -> None:
        """They take a pass over the counts, so with many values they wait for more samples."""
        evidence, domain = self.evidence, self.hypothesis.plan.domain
        few = (domain.size if domain else evidence.profile.distinct) <= _QUICK_TO_DESCRIBE
        if self.samples > max(evidence.found_at, self.findings_sought_at * (1 if few else 1.25)):
            self.findings_sought_at = self.samples
            if findings := self.hypothesis.findings(evidence.uneven):
                evidence.findings, evidence.found_at = findings, self.samples
