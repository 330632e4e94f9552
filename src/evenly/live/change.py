"""Notices a bias in a late period, however long the run. See docs/proofs/change.md."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.core.batch import Batch
from evenly.core.settings import Settings
from evenly.core.shares import percent
from evenly.core.verdict import Finding
from evenly.live.sets import SetName, Sets
from evenly.tails import binomial

CHANGE_SHARE = 0.05
"""Of delta."""

_FEWEST_SAMPLES = 16
_SETS_A_SAMPLE = 8
"""With many sets, a reading waits for enough samples to repay it."""
_SHORT_STRETCH, _LONG_STRETCH = 2**14, 2**18
_STRETCHES = 128
"""Between those limits, a stretch is the run's age over this."""
_FEW_SETS = 512
"""With more, a reading is costly, and every stretch is long."""
_THINNING = 1.5
"""A start is dropped once the ages of its two neighbours are within this ratio."""
_ROUNDING = 1e-12
_PLAINLY_LATE = 10.0
"""Nats, beyond the choice of a set, by which a period must differ from the time before it."""


@dataclass(frozen=True)
class Change:
    """One set's share over time. It is a description, and no verdict rests on it."""

    name: SetName
    chance: float
    began: int
    edges: tuple[int, ...]
    """The samples so far at the start of each period, and at the end of the last."""
    counts: tuple[int, ...]
    """In each period."""

    @property
    def finding(self) -> Finding:
        since, seen = self.edges[-1] - self.began, sum(self.counts[self.edges.index(self.began) :])
        share, (subject, labels, verb) = seen / since, self.name
        text = (
            f"a change began after about {words.counted(self.began, 'sample')}: {subject} {verb} "
            f"in {percent(share, self.chance)} of the next {words.number(since)}, against "
            f"{percent(self.chance, share)} expected"
        )
        return Finding("change", text, 1.0, seen, since * self.chance, labels)


class _Start(NamedTuple):
    samples: int
    cost: float
    """Minus the log of its weight."""
    totals: IntArray


class ChangeDetector:
    """Tests each set's share since each of several starts, the older ones further apart."""

    def __init__(
        self, sets: list[Sets], settings: Settings, share: float, samples: int = 0, stride: int = 1
    ) -> None:
        """The hypothesis has counted `samples` already, and they are left out.

        Round robin, with `stride` samples to a round, raises no alarm part of the way through one.
        """
        self._stride = stride
        self.sets, self._settings, self._share = sets, settings, share
        self.pvalue = 1.0
        """It is 1 until some period is shown to be beyond the tolerance."""
        self.distance_at_least = 0.0
        """In that period."""
        self._samples, self._started = samples, 0
        self._starts: list[_Start] = []
        if samples:
            self._start(self._totals(), samples)

    @property
    def stretch(self) -> int:
        """The most samples in order that should come between two readings."""
        is_slow = any(sets.warm_up > _SHORT_STRETCH for sets in self.sets)
        if self._samples and (is_slow or len(self._chances) > _FEW_SETS):
            return _LONG_STRETCH
        return min(max(_SHORT_STRETCH, self._samples // _STRETCHES), _LONG_STRETCH)

    def add(self, batch: Batch, samples: int) -> None:
        """Take the rows that the hypothesis has just been given, and how many samples they are."""
        for sets in self.sets:
            sets.add(batch)
        self._samples += samples
        if not self._starts:
            self._start(np.zeros(len(self._chances), np.int64), 0)
        wait = max(_FEWEST_SAMPLES, len(self._chances) // _SETS_A_SAMPLE)
        if self._samples >= self._starts[-1].samples + wait:
            totals = self._totals()
            starts, costs, before = map(np.array, zip(*self._starts, strict=True))
            self._test(totals - before, (self._samples - starts).astype(float), costs)
            self._start(totals, self._samples)

    def describe(self) -> Change | None:
        """The period that is furthest from right, if it plainly differs from the time before."""
        starts = [start for start in self._starts if start.samples < self._samples]
        if not starts:
            return None
        edges = np.array([*(start.samples for start in starts), self._samples])
        running = np.array([*(start.totals for start in starts), self._totals()]) - starts[0].totals
        since, ages = running[-1] - running[:-1], (edges[-1] - edges[:-1])[:, None]
        least, most = self._limits()
        is_high = since > ages * most
        nearest = np.where(is_high, most, np.maximum(least, _ROUNDING))
        is_wrong = is_high | (since < ages * least)
        deviances = np.where(is_wrong, binomial.deviance(since, ages, nearest), 0)
        # Of two sets that tell the same story, the first is the simpler.
        index = int(np.argmax(deviances.max(axis=0) >= deviances.max() * (1 - 1e-9)))
        sets, own = self._owner(index)
        contrast = _contrasts(running[:, index], edges)
        if edges[0]:  # What came before the first start is known only not to have failed.
            contrast[0] = deviances[0, index]
        else:
            contrast[edges[:-1] < sets.warm_up] = 0
        if contrast.max() < _PLAINLY_LATE + math.log(len(most)):
            return None
        periods = tuple(np.diff(running[:, index]).tolist())
        chance, began = float(most[index]), int(edges[contrast.argmax()])
        return Change(sets.name(own), chance, began, tuple(edges.tolist()), periods)

    def state(self) -> dict[str, Any]:
        starts, costs, before = zip(*self._starts, strict=True)
        facts = {"started": self._started, "starts": starts, "costs": costs}
        return facts | {"since": self._totals() - np.array(before), "chances": self._chances}

    def resume(self, state: dict[str, Any], memories: list[Any]) -> None:
        """If the sets are no longer those that were stored, the starts are given up."""
        self._started, self._starts = state["started"], []
        if np.array_equal(self._chances, state["chances"]):
            for sets, memory in zip(self.sets, memories, strict=True):
                sets.memory = memory
            before = self._totals() - state["since"]
            self._starts = list(map(_Start, state["starts"], state["costs"], before))
        else:
            self._start(self._totals(), self._samples)

    @cached_property
    def _chances(self) -> FloatArray:
        return np.concatenate([sets.chances for sets in self.sets])

    def _totals(self) -> IntArray:
        return np.concatenate([sets.totals() for sets in self.sets])

    def _limits(self) -> FloatArray:
        return np.concatenate([sets.limits for sets in self.sets], axis=1)

    def _test(self, since: IntArray, ages: FloatArray, costs: FloatArray) -> None:
        """`since` has a row for each start, and a column for each set."""
        delta, margin = self._settings.delta, self._settings.tolerance + _ROUNDING
        least, most = self._limits()
        floor, ceiling = least - margin, most + margin
        cost = math.log(2 * since.shape[1]) - math.log(delta) - math.log(self._share)
        thresholds = costs + cost
        shares = since / ages[:, None]
        allowed = np.minimum(np.maximum(shares, floor), ceiling)
        # Pearson's statistic is above the deviance, and far quicker.
        suspect = (shares - allowed) ** 2 > allowed * (1 - allowed) * (thresholds / ages)[:, None]
        if not suspect.any():
            return
        rows, columns = suspect.nonzero()
        seen, trials = since[suspect].astype(float), ages[rows]
        spread = np.maximum(2 * math.pi * seen * (trials - seen) / trials, 1)
        needed = thresholds[rows] + np.log1p(trials) - np.log(spread) / 2
        chances = self._chances[columns]
        slack = (self._stride - 1) * chances * (1 - chances) / trials
        nearest = np.clip(seen / trials, floor[columns] - slack, ceiling[columns] + slack)
        excess = binomial.deviance(seen, trials, nearest) - needed
        if excess[at := int(excess.argmax())] < 0:
            return
        self.pvalue = delta * math.exp(-excess[at])
        level, column = math.exp(-min(needed[at], 700)), columns[at]
        gap = max(
            binomial.chance_at_least(seen[at], trials[at], level) - most[column],
            least[column] - binomial.chance_at_most(seen[at], trials[at], level),
        )
        self.distance_at_least = max(float(gap), margin)

    def _start(self, totals: IntArray, now: int) -> None:
        # These weights add up to at most 1, and fall little faster than 1/i.
        place = self._started + 1 + math.e
        self._started += 1
        starts = self._starts
        starts.append(_Start(now, math.log(place) + 2 * math.log(math.log(place)), totals))
        for row in range(len(starts) - 3, 0, -1):
            if now - starts[row - 1].samples <= _THINNING * (now - starts[row + 1].samples):
                del starts[row]

    def _owner(self, index: int) -> tuple[Sets, int]:
        for sets in self.sets:
            if index < len(sets.chances):
                break
            index -= len(sets.chances)
        return sets, index


def _contrasts(running: IntArray, edges: IntArray) -> FloatArray:
    """For each edge but the last, how unlike the shares before and after it are, in nats."""
    counts, sizes = running[1:-1], edges[1:-1] - edges[0]
    total, samples = running[-1], edges[-1] - edges[0]
    return np.append(0, binomial.pooled_deviance(counts, sizes, total, samples))
