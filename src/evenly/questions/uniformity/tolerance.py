"""How many samples settle a test that has shown a bias, but not one above its tolerance."""

import math
from dataclasses import dataclass
from typing import Self

from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.tails.distance_bounds import hoeffding_margin, noise
from evenly.tails.scores import observed_distance

_LIKELY_ERROR = 0.1
"""The chance, as `hoeffding_margin` takes it, that stands for the error of an estimate."""
_CLOSE = 0.1
"""Of epsilon. A distance known to be this close to a border is taken to be on it."""


@dataclass(frozen=True)
class Bias:
    """An estimate for advice alone. No verdict rests on it."""

    settings: Settings
    samples: int
    cells: int
    """Of the distribution that a pass is about."""
    at_least: float
    estimate: float
    blur: float = 0.0
    """How far noise that is spread over the cells may have moved the estimate."""

    @classmethod
    def of_whole_values(
        cls, settings: Settings, profile: Profile, size: int, at_least: float
    ) -> Self:
        samples = profile.samples
        if samples < size:
            margin = hoeffding_margin(samples, settings.delta) if at_least else 0.0
            return cls(settings, samples, size, at_least, at_least + margin)
        usual = noise(size, samples)
        estimate = math.sqrt(max(observed_distance(profile, size) ** 2 - usual**2, at_least**2))
        return cls(settings, samples, size, at_least, estimate, usual / 2)

    @classmethod
    def of_views(
        cls, settings: Settings, samples: int, cells: int, at_least: float, at_most: float
    ) -> Self:
        estimate = max(at_most - hoeffding_margin(samples, settings.miss), at_least)
        return cls(settings, samples, cells, at_least, estimate)

    def samples_needed(self, profile: Profile, size: int | None, planned: int) -> int | None:
        """None if the distance may be from epsilon to the tolerance, where no verdict is due.

        `size` is the domain's if pairs can pass the source, as they do a fair one at `planned`.
        """
        needed = self._by_distance()
        if size and self.estimate < self.settings.epsilon:
            by_pairs = self._by_pairs(profile, size, planned)
            return min(filter(None, (needed, by_pairs)), default=None)
        return needed

    @property
    def _error(self) -> float:
        return hoeffding_margin(self.samples, _LIKELY_ERROR) + self.blur

    def _by_distance(self) -> int | None:
        epsilon, tolerance = self.settings.epsilon, self.settings.tolerance
        to_pass, to_fail = epsilon - self.estimate, self.estimate - tolerance
        gap, error = max(to_pass, to_fail), self._error
        if tolerance >= epsilon and gap <= error:
            if gap <= 0 or error <= _CLOSE * epsilon:
                return None
            # It is too early to tell which side of a border the distance is on.
            return math.ceil(self.samples * (3 * error / (_CLOSE * epsilon)) ** 2)
        gap = max(gap - error, gap / 2, (epsilon - tolerance) / 2)
        if to_fail > to_pass and self.at_least:
            # The lower bound closes on the distance as one over the root of the samples.
            slack = max(self.estimate - self.at_least, error)
            return math.ceil(2 * self.samples * max(slack / gap, 1) ** 2)
        chance = min(self.settings.delta, self.settings.miss) / 100
        reach = math.isqrt(self.cells) // 2 + math.ceil(2 * hoeffding_margin(1, chance))
        return max(reach**2 * math.ceil(gap**-2), 2 * self.samples)

    def _by_pairs(self, profile: Profile, size: int, planned: int) -> int | None:
        """When a source that collides as this one does passes, often long before it is learnt.

        A source at distance d collides at least 1 + 4 d^2 times as often as a uniform one.
        """
        pairs, all_pairs = profile.pairs * size, math.comb(self.samples, 2)
        if pairs >= 5 * all_pairs:
            return None
        distance = self.estimate + (self._error if self.samples >= size else 0)
        excess = max(pairs / all_pairs - 1, 4 * distance**2)
        room = 1 - excess / (4 * self.settings.epsilon**2)
        return max(planned * math.ceil(1.5 / room**2), 2 * self.samples) if room > 0.1 else None
