"""The sample sizes at which a running test looks, all fixed before the first sample."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

LONGEST_RUN = 2**62

_STEPS_AN_OCTAVE = 16
_SPREAD = 6
"""Half of the false-alarm chance goes to this many checkpoints on either side of the anchor."""
_EARLY_MISS = 0.02
"""The part of the miss chance that bounds the distance while it is too early to pass."""
_MISS_DECAY = 0.75
FIRST_MISS_SHARE = (1 - _EARLY_MISS) * (1 - _MISS_DECAY)


class PlannedLook(NamedTuple):
    """The martingale is read at every look. One with shares is a checkpoint for fixed tests too."""

    samples: int
    alarm_share: float = 0.0
    """Its part of the chance of a false alarm. The parts add up to at most 1."""
    miss_share: float = 0.0
    """Likewise for the chance of a wrong bound on the distance, and so of a wrong pass."""
    may_pass: bool = False


class Schedule:
    """Geometric, and densest from just below the anchor: the first size that may pass."""

    def __init__(self, anchor: int, stride: int = 1) -> None:
        """Checkpoints move up to multiples of the stride, and those that meet pool their shares."""
        self.anchor, self.stride = anchor, stride
        by_size: dict[int, PlannedLook] = {}
        for look in _looks(anchor):
            size = -(-look.samples // stride) * stride if look.alarm_share else look.samples
            other = by_size.get(size) or PlannedLook(size)
            by_size[size] = PlannedLook(
                size,
                look.alarm_share + other.alarm_share,
                look.miss_share + other.miss_share,
                look.may_pass or other.may_pass,
            )
        self._sizes = sorted(by_size)
        self.looks = [by_size[size] for size in self._sizes]

    def after(self, samples: int) -> PlannedLook:
        return self.looks[bisect_right(self._sizes, samples)]

    def last_checkpoint(self, after: int, until: int) -> PlannedLook | None:
        looks = self.looks[bisect_right(self._sizes, after) : bisect_right(self._sizes, until)]
        return next((look for look in reversed(looks) if look.alarm_share), None)

    def next_pass(self, samples: int) -> int:
        later = self.looks[bisect_right(self._sizes, samples) :]
        return next((look.samples for look in later if look.may_pass), self.anchor)


schedule_for = lru_cache(64)(Schedule)


def _looks(anchor: int) -> Iterator[PlannedLook]:
    centre = min(anchor, LONGEST_RUN)
    first = -math.ceil(math.log2(centre) * _STEPS_AN_OCTAVE)
    for step in range(first, first + 64 * _STEPS_AN_OCTAVE):
        size = math.ceil(centre * 2 ** (step / _STEPS_AN_OCTAVE)) if step else centre
        if step >= 0 and step % 4 == 0:
            miss_share = FIRST_MISS_SHARE * _MISS_DECAY ** (step // 4)
            yield PlannedLook(size, share(step // 4) / 2, miss_share, anchor <= size)
        elif step % 8 == 0:
            part = share(-step // 8 - 1)
            yield PlannedLook(size, part / 2, part * _EARLY_MISS)
        elif step % (1 if step > -32 else 2 if step > -80 else 4) == 0:
            yield PlannedLook(size)


def share(index: int) -> float:
    """The shares of 0, 1, 2... add up to 1."""
    return _SPREAD / ((index + _SPREAD) * (index + _SPREAD + 1))
