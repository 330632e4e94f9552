"""The hypothesis of a law whose values are too many to list."""

from dataclasses import replace
from functools import partial

import numpy as np

from evenly.core.batch import Batch
from evenly.core.settings import Settings
from evenly.core.verdict import Finding
from evenly.live.hypothesis import Checkpoint, PassPlan
from evenly.live.martingale import WeightedMartingale
from evenly.live.schedule import FIRST_MISS_SHARE, LONGEST_RUN, PlannedLook
from evenly.live.sets import SetName, Sets, Slices
from evenly.live.weighted import Weighted
from evenly.questions.identity.weights import Weights
from evenly.questions.laws.evidence import LawEvidence
from evenly.questions.laws.partition import Partition
from evenly.questions.laws.precision import ENOUGH_TO_TELL, Precision, bits_of
from evenly.questions.laws.rounding import possible_roundings
from evenly.questions.laws.summary import Binned
from evenly.tails.distance_bounds import hoeffding_margin
from evenly.views.intervals.views import COVERED, NAMES

_USUAL_GAP = 1.25
"""The median of the largest gap in an interval's share, times the root of the samples."""
_LEAST_CHANCE = 1e-18


class OnLaw(Weighted):
    """It is weights on a few cells to the martingale, while checkpoints read the law's many."""

    martingale_share = 0.3

    def __init__(self, weights: Weights, settings: Settings) -> None:
        assert weights.law
        law = weights.law.resolving(settings.epsilon)
        self.shared = weights.law.shared
        self.law, self.found = law, Binned(law.domain, law.cuts)
        super().__init__(weights, settings)
        axis, cells = self.shared.cells.axis, self.shared.size
        self._slices = Slices(
            self.shared.chances,
            lambda batch: [(np.asarray(batch.columns[0]), batch.counts)],
            lambda a, b: SetName(axis.span(a, b, cells)),
        )
        self._rounded_for: tuple[Precision, int] | None = None

    def _pass_plan(self) -> PassPlan:
        noise = _USUAL_GAP + hoeffding_margin(1, self._settings.miss * FIRST_MISS_SHARE)
        room = self._settings.epsilon - self.law.finest.blur
        samples = int((noise / room) ** 2) + 1 if room > 0 else 2 * LONGEST_RUN
        return PassPlan(None, samples, NAMES, COVERED, 2, law=self.law.name)

    def encode(self, batch: Batch) -> Batch:
        """Each row's position, its code and the width of its type."""
        codes = self.law.domain.encode(batch)
        positions = self.shared.positions(codes).view(np.uint64)
        bits = np.broadcast_to(np.uint8(bits_of(batch)), len(codes))
        return Batch((positions, codes, bits), batch.counts)

    def add(self, batch: Batch) -> None:
        """Stored counts come as positions alone."""
        positions, *rest = map(np.asarray, batch.columns)
        super().add(Batch((positions,), batch.counts))
        if rest and len(positions):
            self.found.add_codes(rest[0], batch.counts)
            self.found.precision = self.found.precision.with_bits(int(rest[1][0]))
        self._follow_rounding()

    def _follow_rounding(self) -> None:
        """Rounding moves samples between cells, so the cells' chances follow the digits seen."""
        # The roundings are listed again only if the digits change, or the samples grow eightfold.
        roughly = 8 ** ((self.profile.samples.bit_length() - 1) // 3)
        if self._rounded_for == (self.found.precision, roughly):
            return
        self._rounded_for, law, cuts = (self.found.precision, roughly), self.law, self.shared.cuts
        # A stored law's tails are interpolated, and that error cancels in the shift.
        unrounded = Partition.between(law.domain, cuts, law.tails(cuts), self.shared.points).chances
        alternatives = [
            np.maximum(self.shared.chances + (rounding.chances(cuts) - unrounded), _LEAST_CHANCE)
            for rounding in possible_roundings(law, *self._rounded_for)
        ]
        self._slices.allow(alternatives)
        epsilon = self._settings.epsilon
        self._martingales = [WeightedMartingale(chances, epsilon) for chances in alternatives]
        for martingale in self._martingales:
            martingale.add(np.arange(self.shared.size), self.by_position())

    def watched_sets(self) -> list[Sets]:
        return [self._slices]

    def checkpoint(self, look: PlannedLook) -> Checkpoint:
        settings, evidence = self._settings, self.examine()
        views = evidence.views
        notes: tuple[str, ...] = ()
        if evidence.rounding and self.profile.distinct >= ENOUGH_TO_TELL:
            notes = (f"the values are {evidence.rounding}",)
        self.plan = replace(self.plan, notes=notes)
        delta, share = settings.delta, (1 - self.martingale_share) * look.alarm_share
        at_least = partial(views.distance_at_least, delta * look.alarm_share)
        at_most = partial(views.gap_at_most, settings.miss * look.miss_share)
        checkpoint = Checkpoint(at_least, at_most, COVERED)
        if views.rejects(delta * share):
            checkpoint.pvalue = min(views.pvalue / share, delta)
        return checkpoint

    def findings(self, uneven: bool) -> tuple[Finding, ...]:
        evidence = self.examine()
        if (found := evidence.findings(self._settings.delta)) or not uneven:
            return found
        return evidence.findings(0.5) or (self._as_a_whole(evidence),)

    def _as_a_whole(self, evidence: LawEvidence) -> Finding:
        text = "the shares of narrow intervals are off as a whole"
        text += f"; the values are {evidence.rounding}" if evidence.rounding else ""
        return Finding("all values", text, 1.0, evidence.views.largest_gap, 0.0)

    def examine(self) -> LawEvidence:  # type: ignore[override]
        evidence = LawEvidence(self.law, self.found, self._settings)
        self.intervals = self.profile.samples, [evidence.views]
        return evidence
