"""The hypothesis of given weights."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.survey import EXTREME_VALUES
from evenly.core.verdict import Finding
from evenly.counting.running import RunningCounts
from evenly.live.hypothesis import Checkpoint, Hypothesis, PassPlan, ValueCounts
from evenly.live.martingale import LogEvidence, WeightedMartingale
from evenly.live.schedule import FIRST_MISS_SHARE, LONGEST_RUN, PlannedLook
from evenly.live.sets import Sets, weighted_slices
from evenly.questions.comparison.sizes import least
from evenly.questions.identity.distance import expected_bound
from evenly.questions.identity.ordered import OrderedDistance, OrderedTest
from evenly.questions.identity.phrases import value_finding
from evenly.questions.identity.weights import Positions, Weights
from evenly.views.check import Check
from evenly.views.findings import and_more, most_extreme

_FIXED_TEST_SHARE = 0.3
_MOST_NAMED = 3


class Weighted(Hypothesis):
    martingale_share = 1 - _FIXED_TEST_SHARE

    def __init__(self, weights: Weights, settings: Settings) -> None:
        self.weights, self._settings = weights, settings
        self.values = weights.domain
        self._martingales = [WeightedMartingale(weights.probabilities, settings.epsilon)]
        """One for each set of chances that a correct source may have."""
        self._counts = RunningCounts(len(weights))
        self.plan = self._pass_plan()

    def _pass_plan(self) -> PassPlan:
        weights, miss = self.weights, self._settings.miss * FIRST_MISS_SHARE

        def bound(size: int) -> float:
            return expected_bound(weights.reference, size, miss, 0) if size <= LONGEST_RUN else 0

        notes = (f"the weights {weights.scaling}",) if weights.scaling else ()
        return PassPlan(None, least(bound, self._settings.epsilon), notes=notes)

    @property
    def profile(self) -> Profile:
        return self._counts.profile

    def encode(self, batch: Batch) -> Batch:
        return Batch((self.weights.positions(batch),), batch.counts)

    def add(self, batch: Batch) -> None:
        positions = np.asarray(batch.columns[0])
        self._counts.add(positions, batch.counts)
        for martingale in self._martingales:
            martingale.add(positions, batch.counts)

    def watched_sets(self) -> list[Sets]:
        return [weighted_slices(self.weights.probabilities, self.weights.label)]

    def order_codes(self) -> tuple[Positions, FloatArray]:
        return Positions(self.weights), self.weights.probabilities

    def log_evidence(self) -> LogEvidence:
        readings = [martingale.now() for martingale in self._martingales]
        return readings[0] if len(readings) == 1 else min(readings, key=lambda each: each.nats)

    def checkpoint(self, look: PlannedLook) -> Checkpoint:
        delta = self._settings.delta
        miss, level = self._settings.miss * look.miss_share, delta * look.alarm_share
        test = self.examine()
        checkpoint, share = self.bounds(test, miss, level), _FIXED_TEST_SHARE * look.alarm_share
        if test.rejects(delta * share):
            checkpoint.pvalue = min(test.pvalue / share, delta)
        return checkpoint

    def bounds(self, test: OrderedTest, miss: float, level: float) -> Checkpoint:
        """A checkpoint that bounds the distance, and raises no alarm."""
        # A slight bias stays borderline for many checkpoints, and each would be inverted in full.
        test.whole.is_hasty = True
        distance = OrderedDistance(test)
        return Checkpoint(
            partial(distance.at_least, level),
            partial(distance.at_most, miss),
            rules_out_epsilon=partial(distance.is_below, self._settings.epsilon, miss),
        )

    def few_counts(self) -> Callable[[], ValueCounts]:
        few = len(self.weights) <= EXTREME_VALUES and self.profile.samples
        counts = zip(self.weights.labels, self.by_position().tolist(), strict=True) if few else ()
        return partial(tuple, tuple(counts))

    def findings(self, uneven: bool) -> tuple[Finding, ...]:
        counts, chances = self.by_position(), self.weights.probabilities
        if found := self.examine().patterns(self._settings.delta):
            return found
        check = Check(
            "all values", counts[None], self.profile.samples, chances, lambda *_: ("", ())
        )
        check.deviances[0, (chances == 0) & (counts > 0)] = math.inf
        plain = check.deviances >= math.log(2 * len(counts) / self._settings.delta)
        most = most_extreme(check, plain, _MOST_NAMED)
        *first, last = (self._finding(position, int(counts[position])) for _, position in most)
        if plain.any():
            return (*first, replace(last, text=last.text + and_more(int(plain.sum()) - len(most))))
        if not uneven:
            return ()
        text = f"the counts as a whole are off, and most of all {last.text}"
        return (replace(last, check=check.name, text=text),)

    def missed_first(self, label: Hashable) -> bool:
        return self.weights.missed_first(self.by_position())

    def examine(self) -> OrderedTest:
        test = OrderedTest(self.by_position(), self.weights)
        self.intervals = self.profile.samples, list(test.views)
        return test

    def _finding(self, position: int, count: int) -> Finding:
        label, chance = self.weights.label(position), float(self.weights.probabilities[position])
        return value_finding(label, count, self.profile.samples, chance, 1.0)

    def by_position(self) -> IntArray:
        return self._counts.in_a_row()
