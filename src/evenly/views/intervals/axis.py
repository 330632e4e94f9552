"""How ordered cells, and the patterns in them, are put into words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.labels import from_numpy
from evenly.views.intervals.places import NO_PLACE, place

_LARGEST = 1e150
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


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
        # A short value, such as a price, may have many ties, which rounding would put outside.
        fewest = 6 if float(f"{value:.6g}") == value else 3
        for digits in range(fewest, 16):
            if all(f"{value:.{digits}g}" != f"{other:.{digits}g}" for other in beside):
                return f"{float(f'{value:.{digits}g}') + 0:.15g}"
        return repr(value)

    def positions(self, cuts: IntArray) -> FloatArray | None:
        """Where cuts between cells lie on the number line; None unless all are finite numbers."""
        values: list[Any] = [self._last(cut - 1) for cut in cuts.tolist()]
        are_numbers = all(isinstance(value, Real | Decimal) for value in values)
        if values and are_numbers and all(abs(value) < _LARGEST for value in values):
            return np.array(values, float)
        return None

    def offsets(self, cuts: IntArray) -> FloatArray | None:
        """The same, less the first, which is taken off before any rounding. Times give seconds."""
        values = [self._last(cut - 1) for cut in cuts.tolist()]
        if isinstance(values[0], Real):
            places = self.positions(cuts)
            if places is None or isinstance(values[0], float):
                return None if places is None else places - places[0]
        try:
            start = place(values[0])
            gaps = [place(value) - start for value in values]
            found = np.array([g.total_seconds() if self._is_time else g for g in gaps], float)
        except NO_PLACE:
            return None
        return found if found[-1] < _LARGEST else None

    def amount(self, offset: float) -> str:
        """To two digits, and for times in the largest unit that fits."""
        unit, length = "", 1
        if self._is_time:
            unit, length = next((each for each in _UNITS if offset >= each[1]), _UNITS[-1])
        number = words.number(float(f"{offset / length:.2g}"))
        return f"{number} {unit}{'' if number == '1' else 's'}" if unit else number

    @cached_property
    def _is_time(self) -> bool:
        return isinstance(place(self._last(0)), datetime | timedelta)

    def _last(self, cell: int) -> Hashable:
        return _plain(self.last[cell]) if 0 <= cell < len(self.last) else None


def _plain(value: Any) -> Hashable:
    return from_numpy(value) if isinstance(value, np.generic) else value
