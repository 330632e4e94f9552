"""A running test's target: given weights."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from evenly.core import shares, words
from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.survey import EXTREME_VALUES
from evenly.core.verdict import Finding
from evenly.counting.running import RunningCounts
from evenly.domains.base import Domain
from evenly.live import anchors
from evenly.live.martingale import WeightedMartingale
from evenly.live.schedule import Look
from evenly.live.target import Checkpoint, Claim, Target
from evenly.questions.identity.distance import IdentityDistance
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.views.check import Check
from evenly.views.findings import and_more, most_extreme

_FIXED_TEST_SHARE = 0.3
_MOST_NAMED = 3


class Weighted(Target):
    martingale_share = 1 - _FIXED_TEST_SHARE

    def __init__(self, weights: Weights, settings: Settings) -> None:
        self._weights, self._settings = weights, settings
        self.numeric = weights.domain.numeric
        self._martingale = WeightedMartingale(weights.probabilities, settings.epsilon)
        self._counts = RunningCounts(len(weights))
        normalised = f"the weights sum to {weights.total:,.10g} and were normalised"
        self.claim = Claim(
            None,
            anchors.by_weights(weights.reference, settings.epsilon, settings.miss),
            notes=() if math.isclose(weights.total, 1, rel_tol=1e-9) else (normalised,),
        )

    @property
    def values(self) -> Domain:
        return self._weights.domain

    @property
    def profile(self) -> Profile:
        return self._counts.profile

    def capacity(self, memory: int) -> None:
        return None

    def encode(self, batch: Batch) -> Batch:
        return Batch((self._weights.positions(batch),), batch.counts)

    def add(self, batch: Batch) -> None:
        positions = np.asarray(batch.columns[0])
        self._counts.add(positions, batch.counts)
        self._martingale.add(positions, batch.counts)

    def log_evidence(self) -> float:
        return self._martingale.now()

    def checkpoint(self, look: Look) -> Checkpoint:
        delta = self._settings.delta
        evidence = IdentityTest(self._by_position(), self._weights.reference)
        # A slight bias stays borderline for many checkpoints, and each would simulate in full.
        evidence.simulates = False
        checkpoint = _WeightedCheckpoint(
            IdentityDistance(evidence),
            self._settings.epsilon,
            self._settings.miss * look.miss_share,
            delta * look.alarm_share,
        )
        share = _FIXED_TEST_SHARE * look.alarm_share
        if evidence.rejects(delta * share):
            checkpoint.pvalue = min(evidence.pvalue / share, delta)
        return checkpoint

    def few_counts(self) -> tuple[tuple[Hashable, int], ...]:
        if len(self._weights) > EXTREME_VALUES or not self.profile.samples:
            return ()
        counts = self._by_position().tolist()
        return tuple((self._weights.label(at), count) for at, count in enumerate(counts))

    def findings(self, uneven: bool) -> tuple[Finding, ...]:
        counts, chances = self._by_position(), self._weights.probabilities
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
        return self._weights.missed_first(self._by_position())

    def _finding(self, position: int, count: int) -> Finding:
        label = self._weights.label(position)
        expected = float(self._weights.probabilities[position]) * self.profile.samples
        seen = shares.times(count)
        against = shares.against(expected) if expected else "but has weight 0"
        text = f"{words.label(label)} {seen}, {against}"
        return Finding(
            "single value" if expected else "weight 0", text, 1.0, count, expected, (label,)
        )

    def _by_position(self) -> IntArray:
        counts, seen = np.zeros(len(self._weights), np.int64), self._counts.counted()
        counts[seen.keys] = seen.counts
        return counts


@dataclass(eq=False)
class _WeightedCheckpoint(Checkpoint):
    distance: IdentityDistance
    epsilon: float
    miss: float
    level: float

    def rules_out_epsilon(self) -> bool:
        return self.distance.is_below(self.epsilon, self.miss)

    def distance_at_most(self) -> float:
        return self.distance.at_most(self.miss)

    def distance_at_least(self) -> float:
        return self.distance.at_least(self.level)
