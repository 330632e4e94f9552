"""Values in the order of their weights, which labels have too."""

from dataclasses import dataclass

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.cells import Cells

_MOST_CELLS_BITS = 12


@dataclass(frozen=True, eq=False)
class WeightAxis(Axis):
    """`last` holds how many values are in each cell or a lighter one."""

    title = "rank of weight"

    def span(self, start: int, stop: int, cells: int) -> str:
        lighter, through = self._before(start), self._before(stop)
        if start == 0:
            return _extreme(through, "lightest")
        if stop == cells:
            return _extreme(through - lighter, "heaviest")
        return f"the values ranked {lighter + 1:,} to {through:,} from the lightest"

    def outside(self, start: int, stop: int, cells: int) -> str:
        return f"{self.span(0, start, cells)} and {self.span(stop, cells, cells)}"

    def nothing(self, start: int, stop: int, cells: int, *, outside: bool) -> str:
        return f"{(self.outside if outside else self.span)(start, stop, cells)} never came up"

    def moved(self, amount: str, *, up: bool, paired: bool) -> str:
        often, seldom = ("heavier", "lighter") if up else ("lighter", "heavier")
        if paired:
            return f"the {often} values gained on the {seldom}"
        return f"the {often} values came up too often, and the {seldom} too seldom"

    def widened(self, ratio: str, *, wider: bool, paired: bool) -> str:
        return ""

    def edge(self, cut: int) -> str:
        return words.number(self._before(cut))

    def positions(self, cuts: IntArray) -> None:
        return None

    def _before(self, cut: int) -> int:
        return int(self.last[cut - 1]) if cut else 0


class WeightOrder:
    """Cells from light to heavy. Weights that are equal, or all but equal, share one."""

    def __init__(self, chances: FloatArray) -> None:
        # The bits of a float rise with it, much as its logarithm does, so nothing need be sorted.
        bits = chances.view(np.int64)
        lightest = int(bits.min() or bits[bits > 0].min())
        shift = max(0, (int(bits.max()) - lightest).bit_length() - _MOST_CELLS_BITS)
        steps = bits - (lightest - (1 << shift))
        steps >>= shift
        changes = steps[1:] != steps[:-1]
        self._runs, lengths = None, None
        if 8 * np.count_nonzero(changes) < len(steps):
            self._runs = np.concatenate([[0], np.flatnonzero(changes) + 1])
            steps, lengths = steps[self._runs], np.diff(self._runs, append=len(steps))
        self._steps = np.maximum(steps, 0, out=steps)  # A weight of 0 has a cell of its own.
        values = np.bincount(steps, lengths)
        self._used = np.flatnonzero(values)
        self.cells = Cells(self.gather(chances), WeightAxis(values[self._used].cumsum()))

    def gather(self, by_value: Array) -> Array:
        """Counts or chances, summed over each cell."""
        sums = np.zeros(self._used[-1] + 1, float if by_value.dtype.kind == "f" else np.int64)
        if self._runs is not None:
            by_value = np.add.reduceat(by_value, self._runs, dtype=sums.dtype)
        np.add.at(sums, self._steps, by_value.astype(sums.dtype, copy=False))
        return sums[self._used]


def _extreme(values: int, which: str) -> str:
    return f"the {which} value" if values == 1 else f"the {values:,} {which} values"
