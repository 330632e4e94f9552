"""Consecutive ordered cells, and all that can be worked out before their counts are seen."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evenly.core.arrays import Array, FloatArray, IntArray, running_totals
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.grid import depth_for, grid_of

ROUNDING = 1e-12
"""More than the error in an interval's chance. No test may turn on so little."""
_GREATEST_DEVIATE = 3.5


class Layout:
    """A grid's levels, each moved to the nearest cut between cells. Cuts bound the bins."""

    def __init__(self, sizes: Array, depth: int) -> None:
        self.grid = grid = grid_of(depth)
        reached = sizes.cumsum()
        targets = grid.levels * float(reached[-1])
        within = reached[:-1].searchsorted(targets)
        nearest = within + (reached[within] - sizes[within] / 2 < targets)
        nearest[-1] = len(sizes)
        is_new = np.concatenate([[True], nearest[1:] > nearest[:-1]])
        self.cuts: IntArray = nearest[is_new]
        places = is_new.cumsum() - 1
        self.starts, self.stops = places[grid.starts], places[grid.stops]
        """Of each interval, in bins."""
        self.sizes = np.add.reduceat(sizes, self.cuts[:-1])
        self.below = running_totals(self.sizes)
        total = float(self.below[-1])
        self.masses: FloatArray = self.sizes / total
        self.held = self.below[self.stops] - self.below[self.starts]
        self.chances: FloatArray = self.held / total
        self.variances = self.chances * (1 - self.chances) + ROUNDING**2
        middles = self.below[1:] / total - self.masses / 2
        deviates = np.interp(middles, grid.levels[1:-1], grid.deviates)
        deviates = deviates.clip(-_GREATEST_DEVIATE, _GREATEST_DEVIATE)
        scores = np.array([deviates, deviates**2])
        self.scores: FloatArray = scores - (scores @ self.masses)[:, None]
        """Of each bin, for location and for spread. Their means are 0."""
        self.score_variances: list[float] = (self.scores**2 @ self.masses).tolist()


@dataclass(eq=False)
class Cells:
    """Keep one for many tests against the same chances, as it remembers its layouts."""

    sizes: Array
    """Each cell's chance or, if `pooled`, its count in both samples together."""
    axis: Axis
    pooled: bool = False
    coarse: bool | NDArray[np.bool_] = False
    """Whether each cell holds several values, so that an interval could end inside it."""
    _layouts: dict[int, Layout] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.sizes)

    def layout(self, samples: int) -> Layout:
        depth = min(depth_for(samples), max(2, len(self).bit_length()))
        if depth not in self._layouts:
            sizes = self.sizes.astype(np.int64 if self.pooled else float, copy=False)
            self._layouts[depth] = Layout(sizes, depth)
        return self._layouts[depth]
