"""How ordered cells, and the patterns in them, are put into words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.labels import from_numpy


@dataclass(frozen=True, eq=False)
class Axis:
    """Cells in the order of their values. Another order overrides the words."""

    last: Sequence[Any] | Array
    """The greatest value of each cell. That of the last cell may be left out."""
    first: Sequence[Any] | Array | None = None
    """The least value of each, where values are discrete. If None, edges are shown rounded."""

    title = "value"

    def span(self, start: int, stop: int, cells: int) -> str:
        """Cells `start` to `stop - 1`, as a plural: "values above 3"."""
        if self.first is not None and _plain(self.first[start]) == self._last(stop - 1):
            return f"values equal to {self.edge(stop)}"
        if start == 0:
            return f"values up to {self.edge(stop)}"
        if stop == cells:
            return f"values above {self.edge(start)}"
        if self.first is None:
            return f"values between {self.edge(start)} and {self.edge(stop)}"
        return f"values from {words.label(_plain(self.first[start]))} to {self.edge(stop)}"

    def outside(self, start: int, stop: int, cells: int) -> str:
        """All the other cells, where there are some on each side."""
        return f"values up to {self.edge(start)} or above {self.edge(stop)}"

    def nothing(self, start: int, stop: int, cells: int, *, outside: bool) -> str:
        """That the span, or all outside it, is empty."""
        if outside:
            return f"nothing lies beyond {self.edge(start)} and {self.edge(stop)}"
        if stop == cells:
            return f"nothing lies above {self.edge(start)}"
        if start == 0:
            return f"nothing lies at or below {self.edge(stop)}"
        return f"{self.span(start, stop, cells)} never came up"

    def moved(self, amount: str, *, up: bool, paired: bool) -> str:
        """`amount` is empty if the values are not numbers."""
        if paired:
            by = f" by {amount} on average" if amount else ""
            return f"the values moved {'up' if up else 'down'}{by}"
        side = "too high" if up else "too low"
        return f"the values are {amount} {side} on average" if amount else f"the values are {side}"

    def widened(self, ratio: str, *, wider: bool, paired: bool) -> str:
        if paired:
            said = f"the spread of the values became {'wider' if wider else 'narrower'}"
        else:
            said = f"the spread of the values is too {'wide' if wider else 'narrow'}"
        return f"{said}: {ratio} times what {'it was' if paired else 'is due'}" if ratio else said

    def edge(self, cut: int) -> str:
        """The greatest value before this cut."""
        value = self._last(cut - 1)
        if self.first is not None or not isinstance(value, float):
            return words.label(value)
        beside = {self._last(cut - 2), self._last(cut)} - {None, value}
        for digits in range(3, 17):
            if all(f"{value:.{digits}g}" != f"{other:.{digits}g}" for other in beside):
                return f"{float(f'{value:.{digits}g}') + 0:.16g}"
        return repr(value)

    def positions(self, cuts: IntArray) -> FloatArray | None:
        """Where cuts between cells lie on the number line; None unless all are finite numbers."""
        values: list[Any] = [self._last(cut - 1) for cut in cuts.tolist()]
        are_numbers = all(isinstance(value, Real | Decimal) for value in values)
        if values and are_numbers and all(abs(value) < 1e150 for value in values):
            return np.array(values, float)
        return None

    def _last(self, cell: int) -> Hashable:
        return _plain(self.last[cell]) if 0 <= cell < len(self.last) else None


def _plain(value: Any) -> Hashable:
    return from_numpy(value) if isinstance(value, np.generic) else value
