"""Takes samples in order, stops at each look, and keeps the verdict."""

import math
from dataclasses import replace
from typing import Any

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
from evenly.live.order import OrderChoice, RunningOrder
from evenly.live.schedule import LONGEST_RUN, PlannedLook, schedule_for
from evenly.tails.tables.laws import generator

_QUICK_TO_DESCRIBE = 256
_VALUES_SHARE = 1 - CHANGE_SHARE - ORDER_SHARE
"""Of delta, for the hypothesis to divide. The rest is set aside even if it is not used."""


class SequentialRun:
    def __init__(self, hypothesis: Hypothesis, settings: Settings, order: OrderChoice) -> None:
        self.hypothesis, self.settings = hypothesis, settings
        self.schedule = schedule_for(hypothesis.plan.samples, hypothesis.stride)
        self.evidence = RunningEvidence(settings, _VALUES_SHARE * hypothesis.martingale_share)
        self.order = RunningOrder(hypothesis, order)
        self.change: ChangeDetector | None = None
        self.allowance = 1.0
        """The part of their shares of delta that the checks of change and order may spend."""
        self.samples = 0
        self.dropped = 0
        """The missing values that a monitor has left out."""
        self._judged = 0

    @property
    def room(self) -> int:
        """The samples until the next look, or the next reading for a change."""
        room = self.schedule.after(self.samples).samples - self.samples
        return min(room, self.change.stretch) if self.change else room

    @property
    def verdict(self) -> Verdict:
        return decide(self.evidence)

    def resume(self, **facts: Any) -> None:
        """Go on from stored evidence, whose counts the hypothesis has been given."""
        self.evidence = self.evidence.but(profile=self.hypothesis.profile, **facts)
        self.samples = self._judged = self.evidence.profile.samples
        self.order.is_over |= self.evidence.too_even

    def watch_for_change(self) -> None:
        """From now on."""
        self.order.watch_for_change()
        if self.verdict is not Verdict.FAIL:
            sets, share = self.hypothesis.watched_sets(), CHANGE_SHARE * self.allowance
            self.change = ChangeDetector(
                sets, self.settings, share, self.samples, self.hypothesis.stride
            )

    def reclaim_allowance(self) -> None:
        """For a run that has so far given all of delta to the values: what it has not yet spent."""
        was = self.evidence.but(martingale_share=self.hypothesis.martingale_share)
        self.evidence = self.evidence.but(least_pvalue=was.pvalue)
        ahead = sum(look.alarm_share for look in self.schedule.looks if look.samples > self.samples)
        self.allowance = max(min(ahead, math.exp(min(was.log_evidence, 0))), words.SMALLEST_PVALUE)

    def feed(self, batch: Batch, in_order: bool = False) -> None:
        """The batch is encoded. `in_order` says whether the order checks read it."""
        if batch.counts is not None:
            return self._feed_counts(batch, batch.counts)
        start = 0
        while start < len(batch):
            look = self.schedule.after(self.samples)
            part = rows_between(batch, start, start + self.room)
            start += len(part)
            self._add(part, len(part))
            if in_order:
                self.order.add(part)
            if self.samples == look.samples:
                self._judge(look)
            elif self.change and self.change.pvalue < 1:
                self._judge(None)
        return None

    def settle(self, is_last: bool = False) -> None:
        """Ends a batch. Reading the martingale or the order between looks costs no error."""
        if self._judged < self.samples:
            self._judge(None)
        now = self._with_order(self.evidence, at_once=is_last, ends_batch=True)
        if now is not self.evidence and decide(now) is not self.verdict:
            now = now.but(decided_at=self.samples)
        self.evidence = now
        shows_bias = self.evidence.biased and self.verdict is not Verdict.TOO_EVEN
        if shows_bias and not self.evidence.dependent and self._worth_describing():
            self.evidence = self.evidence.but(described_at=self.samples)
            if findings := self.hypothesis.findings(self.evidence.uneven):
                self.evidence = self.evidence.but(findings=findings, found_at=self.samples)

    def _worth_describing(self) -> bool:
        """Findings take a pass over the counts, so with many values they wait for more samples."""
        domain = self.hypothesis.plan.domain
        few = (domain.size if domain else self.evidence.profile.distinct) <= _QUICK_TO_DESCRIBE
        due = self.evidence.described_at * (1 if few else 1.25)
        return self.samples > max(self.evidence.found_at, due)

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
        self.evidence = self.evidence.but(profile=self.hypothesis.profile)

    def _judge(self, look: PlannedLook | None) -> None:
        """A batch that ends between looks leaves no trace, unless it shows a bias."""
        was, now = self.verdict, self.evidence.but(log_evidence=self.hypothesis.log_evidence())
        if look:
            now = now.but(history=(*now.history, (self.samples, now.log_evidence)))
        if look or (now.uneven and not now.biased):
            now = _with_pvalue(now, now.martingale_pvalue, now.uneven)
        if look and look.alarm_share:
            now = self._at_checkpoint(
                now, look._replace(alarm_share=_VALUES_SHARE * look.alarm_share)
            )
        if self.change and self.change.pvalue < 1:
            now = _with_pvalue(now, self.change.pvalue, shows_bias=True)
            now = now.but(distance_at_least=self.change.distance_at_least)
        if was is not Verdict.FAIL and decide(now) is Verdict.FAIL:
            now = self._described(now)
            # A late fault makes neighbours alike too, but "it changed" is the better account.
            self.order.is_over |= was is Verdict.PASS and now.change is not None
        # A pass has the order examined, so there is no need to do so while one is due.
        pass_is_near = self.schedule.anchor // 2 <= self.samples < 2 * self.schedule.anchor
        if decide(now) is not was or (look and not pass_is_near):
            now = self._with_order(now, at_once=decide(now) is not was)
        if decide(now) is not was:
            now = now.but(decided_at=self.samples)
        self.evidence, self._judged = now, self.samples

    def _described(self, now: RunningEvidence) -> RunningEvidence:
        """At a fail, which is final, so no change is sought after it."""
        change, self.change = self.change.describe() if self.change else None, None
        findings = self.hypothesis.findings(now.uneven)
        if not findings and not change:
            findings = self.hypothesis.findings(True)
        # The batch may go on, and the findings should then cover it all.
        return now.but(change=change, findings=findings, found_at=self.samples, described_at=0)

    def _with_order(
        self, now: RunningEvidence, at_once: bool, ends_batch: bool = False
    ) -> RunningEvidence:
        if found := self.order.examine(self.settings, self.allowance, at_once, ends_batch):
            now = now.but(dependence=found)
            if now.dependent:
                now = _with_pvalue(now, found.finding.pvalue, shows_bias=False)
                self.change = self.change if now.too_even else None
        # More even than chance is the plainer finding, and it came no later.
        self.order.is_over |= now.too_even
        return now

    def _at_checkpoint(self, now: RunningEvidence, look: PlannedLook) -> RunningEvidence:
        """Each costly bound is worked out only if it could change the verdict."""
        checkpoint = self.hypothesis.checkpoint(look)
        now = now.but(checkpoint=checkpoint)
        now = _with_pvalue(now, checkpoint.pvalue, checkpoint.pvalue < 1)
        if now.biased and decide(now) is not Verdict.FAIL:
            now = now.but(distance_at_least=checkpoint.distance_at_least())
        if (finding := checkpoint.too_even) and decide(now) is not Verdict.FAIL:
            now = _with_pvalue(now, finding.pvalue, shows_bias=False)
            now = now.but(too_even=True, findings=(finding,), found_at=self.samples)
        if decide(now) is Verdict.INCONCLUSIVE and look.may_pass and checkpoint.rules_out_epsilon():
            now = now.but(passed_by=checkpoint)
        return now


def _with_pvalue(evidence: RunningEvidence, pvalue: float, shows_bias: bool) -> RunningEvidence:
    least = min(evidence.least_pvalue, pvalue)
    return evidence.but(least_pvalue=least, biased=evidence.biased or shows_bias)


def random_share(counts: IntArray, size: int, rng: np.random.Generator) -> IntArray:
    """The counts of `size` of the samples, drawn without replacement. NumPy's own stops at 10^9."""
    taken, pool = np.zeros_like(counts), counts
    while 0 < size < (available := int(pool.sum())):
        drawn = rng.binomial(pool, min(size / available, 1 - 2**-53))
        if (got := int(drawn.sum())) > size:
            pool = drawn
        else:
            taken, pool, size = taken + drawn, pool - drawn, size - got
    return taken + pool if size else taken
