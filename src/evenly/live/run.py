"""Takes samples in order, stops at each look, and keeps the verdict."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.counting.rows import rows_between, select, total
from evenly.live.schedule import MOST_SAMPLES, Look, schedule_for
from evenly.live.target import Checkpoint, Target
from evenly.tails.tables.laws import generator

_QUICK_TO_DESCRIBE = 256


@dataclass(frozen=True)
class Standing:
    """A run at one moment. It holds no reference to the counts, so it never changes."""

    profile: Profile = field(default_factory=lambda: Profile((), ()))
    verdict: Verdict = Verdict.INCONCLUSIVE
    decided_at: int | None = None
    biased: bool = False
    """Whether any bias has been shown, however small. Without a tolerance, that is a fail."""
    shown_distance: float = 0.0
    """The lower bound that exceeded the tolerance."""
    log_evidence: float = 0.0
    least_pvalue: float = 1.0
    history: tuple[tuple[int, float], ...] = ()
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    passed_by: Checkpoint | None = None
    findings: tuple[Finding, ...] = ()
    found_at: int = 0


class Run:
    def __init__(self, target: Target, settings: Settings) -> None:
        self.target, self.settings = target, settings
        self.schedule = schedule_for(target.claim.samples, target.stride)
        self.standing = Standing()
        self.samples = 0
        self._judged = self._described = 0

    @property
    def room(self) -> int:
        """The samples until the next look."""
        return self.schedule.after(self.samples).samples - self.samples

    def feed(self, batch: Batch) -> None:
        """The batch is encoded."""
        if batch.counts is not None:
            return self._feed_counts(batch, batch.counts)
        start = 0
        while start < len(batch):
            look = self.schedule.after(self.samples)
            part = rows_between(batch, start, start + look.samples - self.samples)
            start += len(part)
            self._add(part, len(part))
            if self.samples == look.samples:
                self._judge(look)
        return None

    def settle(self) -> None:
        """Ends a batch. Reading the martingale between looks costs no error."""
        if self._judged < self.samples:
            self._judge(None)
        shows_bias = self.standing.biased and self.standing.verdict is not Verdict.TOO_EVEN
        if shows_bias and self._worth_describing():
            self._described = self.samples
            pvalue = martingale_pvalue(self.standing.log_evidence, self.target.martingale_share)
            if findings := self.target.findings(pvalue <= self.settings.delta):
                self.standing = replace(self.standing, findings=findings, found_at=self.samples)

    def _worth_describing(self) -> bool:
        """Findings take a pass over the counts, so with many values they wait for more samples."""
        domain = self.target.claim.domain
        few = (domain.size if domain else self.standing.profile.distinct) <= _QUICK_TO_DESCRIBE
        return self.samples > max(self.standing.found_at, self._described * (1 if few else 1.25))

    def _feed_counts(self, batch: Batch, counts: IntArray) -> None:
        """Counts have no order, so a checkpoint among them takes a random share of the samples."""
        start, end = self.samples, self.samples + total(counts)
        if end > MOST_SAMPLES:
            raise InputError(f"the counts add up to more than {words.size(MOST_SAMPLES)}")
        if look := self.schedule.last_checkpoint(start, end):
            # With one seed for all data, the share would lean the same way in every run.
            first = random_share(counts, look.samples - start, generator(counts, np.array([start])))
            self._add_counted(batch, first)
            self._judge(look)
            counts = counts - first
        if self.samples < end:
            self._add_counted(batch, counts)
            self._judge(Look(end) if self.schedule.after(start).samples <= end else None)

    def _add_counted(self, batch: Batch, counts: IntArray) -> None:
        self._add(select(replace(batch, counts=counts), counts.nonzero()[0]), int(counts.sum()))

    def _add(self, batch: Batch, samples: int) -> None:
        self.target.add(batch)
        self.samples += samples
        self.standing = replace(self.standing, profile=self.target.profile)

    def _judge(self, look: Look | None) -> None:
        """A batch that ends between looks leaves no trace, unless it shows a bias."""
        was = self.standing
        log_evidence = self.target.log_evidence()
        pvalue = martingale_pvalue(log_evidence, self.target.martingale_share)
        uneven = pvalue <= self.settings.delta
        now = replace(
            was,
            log_evidence=log_evidence,
            biased=was.biased or uneven,
            least_pvalue=min(was.least_pvalue, pvalue if look or uneven > was.biased else 1),
            history=(*was.history, (self.samples, log_evidence)) if look else was.history,
        )
        if look and look.alarm_share:
            now = self._at_checkpoint(now, look)
        elif now.biased and not self.settings.tolerance:
            now = replace(now, verdict=Verdict.FAIL)
        if now.verdict is not was.verdict:
            now = replace(now, decided_at=self.samples)
        if now.verdict is Verdict.FAIL and was.verdict is not Verdict.FAIL:
            findings = self.target.findings(uneven) or self.target.findings(True)
            now = replace(now, findings=findings, found_at=self.samples)
            self._described = 0  # The batch may go on, and the findings should cover it all.
        self.standing, self._judged = now, self.samples

    def _at_checkpoint(self, now: Standing, look: Look) -> Standing:
        checkpoint, tolerance = self.target.checkpoint(look), self.settings.tolerance
        now = replace(
            now,
            checkpoint=checkpoint,
            biased=now.biased or checkpoint.pvalue < 1,
            least_pvalue=min(now.least_pvalue, checkpoint.pvalue),
        )
        if now.verdict is Verdict.FAIL or (now.biased and not tolerance):
            return replace(now, verdict=Verdict.FAIL)
        if now.biased and (distance := checkpoint.distance_at_least()) > tolerance:
            return replace(now, verdict=Verdict.FAIL, shown_distance=distance)
        if finding := checkpoint.too_even:
            now = replace(now, least_pvalue=min(now.least_pvalue, finding.pvalue))
            return replace(
                now, verdict=Verdict.TOO_EVEN, findings=(finding,), found_at=self.samples
            )
        if now.verdict is Verdict.INCONCLUSIVE and look.may_pass and checkpoint.rules_out_epsilon():
            return replace(now, verdict=Verdict.PASS, passed_by=checkpoint)
        return now


def martingale_pvalue(log_evidence: float, share: float) -> float:
    return min(1.0, math.exp(-max(log_evidence, 0)) / share)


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
