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
from evenly.tails.seeds import generator
from evenly.tails.subsample import random_share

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
        self.evidence = replace(self.evidence, profile=self.hypothesis.profile, **facts)
        self.samples = self.evidence.profile.samples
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
        was = replace(self.evidence, martingale_share=self.hypothesis.martingale_share)
        self.evidence = replace(self.evidence, least_pvalue=was.pvalue)
        ahead = sum(look.alarm_share for look in self.schedule.looks if look.samples > self.samples)
        unspent = min(ahead, math.exp(min(was.log_evidence.nats, 0)))
        self.allowance = max(unspent, words.SMALLEST_PVALUE)

    def feed(self, batch: Batch, in_order: bool = False) -> None:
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
            if in_order:
                self.order.add(part)
            if self.samples == look.samples:
                self._judge(look)
            elif self.change and self.change.pvalue < 1:
                self._judge(None)

    def settle(self, is_last: bool = False) -> None:
        """Ends a batch. Reading the martingale or the order between looks costs no error."""
        if self.evidence.profile.samples < self.samples:
            self._judge(None)
        was, now = self.verdict, self.evidence.copy()
        self._examine_order(now, at_once=is_last, ends_batch=True)
        if (verdict := decide(now)) is not was:
            now.decided_at = self.samples
        shows_bias = now.biased and verdict is not Verdict.TOO_EVEN and not now.dependent
        if shows_bias and self._worth_describing():
            now.described_at = self.samples
            if findings := self.hypothesis.findings(now.uneven):
                now.findings, now.found_at = findings, self.samples
        self.evidence = now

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

    def _judge(self, look: PlannedLook | None) -> None:
        """A batch that ends between looks leaves no trace, unless it shows a bias."""
        was, now = self.verdict, self.evidence.copy()
        now.profile, now.log_evidence = self.hypothesis.profile, self.hypothesis.log_evidence()
        if look:
            now.history += ((self.samples, now.log_evidence.nats),)
        if look or (not now.biased and now.uneven):
            now.note(now.martingale_pvalue, now.uneven)
        if look and look.alarm_share:
            self._at_checkpoint(now, look._replace(alarm_share=_VALUES_SHARE * look.alarm_share))
        if self.change and self.change.pvalue < 1:
            now.note(self.change.pvalue, shows_bias=True)
            now.distance_at_least = self.change.distance_at_least
        if was is not Verdict.FAIL and decide(now) is Verdict.FAIL:
            self._describe_fail(now)
            # A late fault makes neighbours alike too, but "it changed" is the better account.
            self.order.is_over |= was is Verdict.PASS and now.change is not None
        # A pass has the order examined, so there is no need to do so while one is due.
        pass_is_near = self.schedule.anchor // 2 <= self.samples < 2 * self.schedule.anchor
        if decide(now) is not was or (look and not pass_is_near):
            self._examine_order(now, at_once=decide(now) is not was)
        if decide(now) is not was:
            now.decided_at = self.samples
        self.evidence = now

    def _describe_fail(self, now: RunningEvidence) -> None:
        """A fail is final, so no change is sought after it."""
        now.change, self.change = self.change.describe() if self.change else None, None
        now.findings = self.hypothesis.findings(now.uneven)
        if not now.findings and not now.change:
            now.findings = self.hypothesis.findings(True)
        # The batch may go on, and the findings should then cover it all.
        now.found_at, now.described_at = self.samples, 0

    def _examine_order(self, now: RunningEvidence, at_once: bool, ends_batch: bool = False) -> None:
        if found := self.order.examine(self.settings, self.allowance, at_once, ends_batch):
            now.dependence = found
            if now.dependent:
                now.note(found.finding.pvalue, shows_bias=False)
                self.change = self.change if now.too_even else None
        # More even than chance is the plainer finding, and it came no later.
        self.order.is_over |= now.too_even

    def _at_checkpoint(self, now: RunningEvidence, look: PlannedLook) -> None:
        """Each costly bound is worked out only if it could change the verdict."""
        now.checkpoint = checkpoint = self.hypothesis.checkpoint(look)
        now.note(checkpoint.pvalue, shows_bias=checkpoint.pvalue < 1)
        if now.biased and decide(now) is not Verdict.FAIL:
            now.distance_at_least = checkpoint.distance_at_least()
        if (finding := checkpoint.too_even) and decide(now) is not Verdict.FAIL:
            now.note(finding.pvalue, shows_bias=False)
            now.too_even, now.findings, now.found_at = True, (finding,), self.samples
        may_pass = look.may_pass and decide(now) is Verdict.INCONCLUSIVE
        if may_pass and checkpoint.is_within(self.settings.epsilon):
            now.passed_by = checkpoint
