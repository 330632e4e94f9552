"""The sample sizes at which a score's test always gives a verdict, and the distance it then finds.

A size is settled if every sum that the test accepts also rules out epsilon. Sums are whole
numbers, so a size may be settled while a slightly larger one is not.
"""

import math
from dataclasses import dataclass, replace

from evenly.tails import critical_values, score_tails
from evenly.tails.scores import Deviation, Huber, Score
from evenly.tails.search import deviate, least_reaching
from evenly.tails.worst_case import most_heavy_values, worst_miss

_SAFETY = 0.998
"""The levels are planned a little tighter than they are run, to cover the engine's rounding."""
_SCANNED = 120
_PRECISION = 1 / 1000
_MOST_SAMPLES = 10**18


def most_samples(domain_size: int) -> int:
    """The largest sample whose tails the engine can place in floats."""
    return max(_MOST_SAMPLES, 10_000 * domain_size)


@dataclass(frozen=True)
class SettledSizes:
    kind: type[Score]
    domain_size: int
    level: float
    miss: float

    def least(self, epsilon: float) -> tuple[int, int | None] | None:
        """The first and last of the settled sizes, or None if there are none."""
        if not most_heavy_values(self.domain_size, epsilon):
            return 1, None
        guess = rough_samples(self.domain_size, epsilon, self.level, self.miss)
        peak = self._strong_size(epsilon, guess) if self.kind.fades else math.inf
        if peak is None:
            return None
        size = self._crossing(epsilon, guess, 1, peak)
        while size and (late := self._last_unsettled(size, epsilon)):
            size = self._crossing(epsilon, late + 1, late + 1, max(peak, 2 * late))
        if size is None:
            return None
        return size, self._last(epsilon, size) if self.kind.fades else None

    def epsilon(self, samples: int) -> float:
        """The least distance that is settled from this size up; 1 if there is none."""
        farthest, epsilon = 1 - 1 / self.domain_size, 0.0
        for size in (samples, *self._suspects(samples)):
            if not epsilon or self._margin(size, epsilon) < 0:
                score, total = self._hardest(size)
                epsilon = critical_values.distance_ruled_out(
                    score, total, self.miss * _SAFETY, farthest
                )
            if epsilon == farthest and self._margin(size, farthest) < 0:
                return 1.0
        return epsilon

    def _score(self, samples: int) -> Score:
        # On a coin these scores are all one test, and this form of it takes even steps.
        coin = self.domain_size == 2 and not self.kind.fades
        return (Deviation if coin else self.kind)(self.domain_size, samples)

    def _hardest(self, samples: int) -> tuple[Score, int]:
        """The highest accepted sum, plus a step unless the sizes above are checked one by one."""
        score = self._score(samples)
        total = critical_values.highest_accepted(score, self.level * _SAFETY)
        if samples <= _SCANNED or self._rises_slowly(samples):
            return score, total
        gap = (total / score.grain) ** (1 / self.domain_size) if 3 <= self.domain_size <= 8 else 0
        return score, total + score.grain * (1 + math.floor(gap))

    def _margin(self, samples: int, epsilon: float) -> float:
        """It is 0 or more at a settled size."""
        miss = worst_miss(*self._hardest(samples), epsilon)
        return deviate(miss) - deviate(self.miss * _SAFETY)

    def _rises_slowly(self, samples: int) -> bool:
        """Whether the highest accepted sum stays the same over long runs of sizes."""
        return 20 * samples < self.domain_size and samples**2 < 20_000 * self.domain_size

    def _suspects(self, samples: int) -> list[int]:
        """The larger sizes that are the likeliest not to be settled."""
        if self._rises_slowly(samples):
            return self._next_rises(samples)
        if samples <= _SCANNED:
            return list(range(samples + 1, samples + 7 + samples // 10))
        score = self._score(samples)
        if not isinstance(score, Huber):
            return []
        step = least_reaching(
            lambda m: replace(score, samples=m).knee - score.knee - 0.5, samples, 1
        )
        return [step] if step and step < 1.2 * samples else []

    def _next_rises(self, samples: int) -> list[int]:
        """The first sizes that accept a higher sum."""
        score, total = self._hardest(samples)
        goal = deviate(self.level * _SAFETY)

        def rise(higher: int) -> int | None:
            return least_reaching(
                lambda size: goal - deviate(score_tails.at_least(self._score(size), higher)),
                samples + 1,
                samples / (2 * math.sqrt(total + 1)),
                lowest=samples + 1,
                highest=2 * samples,
                slack=samples * _PRECISION / 50,
            )

        rises = map(rise, range(total + 1, total + 1 + score.grain))
        return sorted({size for size in rises if size})

    def _last_unsettled(self, samples: int, epsilon: float) -> int | None:
        suspects = reversed(self._suspects(samples))
        return next((size for size in suspects if self._margin(size, epsilon) < 0), None)

    def _crossing(self, epsilon: float, guess: int, lowest: int, highest: float) -> int | None:
        return least_reaching(
            lambda samples: self._margin(samples, epsilon),
            guess,
            guess / max(deviate(self.level) + deviate(self.miss), 1),
            lowest=lowest,
            highest=highest,
            slack=guess * _PRECISION,
        )

    @property
    def _saturated(self) -> int:
        """Where a uniform source has shown every value. No score that fades is planned past it."""
        return self.domain_size * math.ceil(math.log(self.domain_size / self.level))

    def _strong_size(self, epsilon: float, guess: int) -> int | None:
        """Any settled size of a score that fades."""
        size, best = min(guess, self.domain_size), -math.inf
        while size <= min(self._saturated, most_samples(self.domain_size)):
            margin = self._margin(size, epsilon)
            if margin >= 0:
                return size
            if size > self.domain_size and margin <= best - 0.5 * self.kind.convex:
                break
            best = max(best, margin)
            size += size // (2 if 3 * size < self.domain_size else 8) + 1
        return None

    def _last(self, epsilon: float, first: int) -> int:
        """The end of the run of settled sizes, for a score that fades."""
        if self.domain_size <= _SCANNED // 4:
            sizes = range(first + 1, self._saturated + 1)
            return next((m - 1 for m in sizes if self._margin(m, epsilon) < 0), self._saturated)
        settled, highest = first, max(min(self._saturated, _MOST_SAMPLES), first)
        while settled < highest:
            size = min(max(settled * 9 // 8 + 1, self.domain_size // 4), highest)
            while self._margin(size, epsilon) < 0:
                highest, size = size, (settled + size) // 2
                if size - settled <= settled // 100:
                    return settled
            settled = size
        return settled


def rough_samples(domain_size: int, epsilon: float, level: float, miss: float) -> int:
    """What collisions would need if their number were normal."""
    alarm_z, miss_z = max(deviate(level), 0.3), max(deviate(miss), 0.3)
    excess = 4 * epsilon**2 if epsilon < 0.5 else epsilon / (1 - epsilon)
    root = (alarm_z + miss_z) / excess  # Of the mean number of pairs.
    for _ in range(8):
        rate = root * math.sqrt(2 / min(domain_size, 2**256))
        root = (alarm_z + miss_z * math.sqrt(1 + excess + 2 * rate * min(excess, 1))) / excess
    return math.isqrt(2 * domain_size * math.ceil(root**2)) + 1
