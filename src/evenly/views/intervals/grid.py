"""Which intervals are checked, as quantile levels, and the part of the level that each gets."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from evenly.core.arrays import FloatArray

SCORE_SHARE = 0.18
"""For location, and as much again for spread."""
_SCALES_SHARE, _TAILS_SHARE, _FAR_TAILS_SHARE = 0.3, 0.3, 0.04
_DEEPEST = 10
_FARTHEST = 40
"""The lightest tail holds 2^-this."""


def depth_for(samples: int) -> int:
    """The narrowest intervals hold 2^-depth of the weight, which is a few samples or more."""
    return min(max(samples.bit_length() - 3, 2), _DEEPEST)


class Grid:
    """Interval i runs from `levels[starts[i]]` to `levels[stops[i]]`."""

    def __init__(self, depth: int) -> None:
        body = np.arange(1, 2 << depth) / (2 << depth)
        tails = 0.5 ** np.arange(_FARTHEST, depth + 1, -1)
        self.levels = np.concatenate([[0], tails, body, 1 - tails[::-1], [1]])
        self.deviates = np.array([*map(NormalDist().inv_cdf, self.levels[1:-1])])
        near = depth + 4
        groups = [
            ("tails", _TAILS_SHARE, *_tails(2, near)),
            ("tails", _FAR_TAILS_SHARE, *_tails(near, _FARTHEST + 1)),
            *(("intervals", _SCALES_SHARE / depth, *_scale(each + 1)) for each in range(depth)),
        ]
        names, shares, lows, highs = zip(*groups, strict=True)
        self.starts = self.levels.searchsorted(np.concatenate(lows))
        self.stops = self.levels.searchsorted(np.concatenate(highs))
        lengths = np.array([*map(len, lows)])
        parts = map(slice, lengths.cumsum() - lengths, lengths.cumsum())
        self.groups: list[tuple[str, float, slice]] = [*zip(names, shares, parts, strict=True)]
        """The name, the share and the intervals of each check."""
        self.corrections = np.repeat(np.log(2 * lengths / shares), lengths)
        """What each interval adds to the log of its tail, to allow for all the others."""
        self.greatest_share = math.exp(-self.corrections.min())


grid_of = cache(Grid)


def _scale(halvings: int) -> tuple[FloatArray, FloatArray]:
    """Intervals of one mass, each overlapping the last by half."""
    lows = np.arange(2 ** (halvings + 1) - 1) / 2 ** (halvings + 1)
    return lows, lows + 0.5**halvings


def _tails(first: int, stop: int) -> tuple[FloatArray, FloatArray]:
    """Each tail, and what lies between the two, whose count tells that of both together."""
    masses = 0.5 ** np.arange(first, stop)
    lows = [np.zeros_like(masses), 1 - masses, masses]
    return np.concatenate(lows), np.concatenate([masses, np.ones_like(masses), 1 - masses])
