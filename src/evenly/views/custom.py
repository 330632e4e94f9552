"""A view of the user's own."""

import copy
import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray, histogram
from evenly.core.errors import InputError
from evenly.domains.base import CodedDomain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.views.check import Check, Subject, spread_of
from evenly.views.family import Coverage, Tables, ViewFamily


@dataclass(frozen=True, eq=False, init=False)
class View:
    """Maps each value to a cell, whose chances under a uniform source are known.

    `weights` is a mapping from cell to weight, or a sequence for the cells 0, 1, 2... They need
    not sum to 1. The function takes one value. For integers and floats it is given whole NumPy
    arrays instead, which is faster, if a spot check shows that it then gives the same cells.

    >>> View("last digit", lambda x: x % 10, [1] * 10).name
    'last digit'
    """

    name: str
    function: Callable[[Any], Any]
    cells: tuple[Hashable, ...]
    chances: FloatArray

    def __init__(
        self,
        name: str,
        function: Callable[[Any], Any],
        weights: Mapping[Any, float] | Iterable[float],
    ) -> None:
        if not callable(function):
            raise InputError(f"the view {words.label(name)} needs a function")
        if isinstance(weights, Set):
            raise InputError(f"the view {words.label(name)} needs its weights in order, not a set")
        try:
            # A pandas Series is no Mapping, but its index names the cells all the same.
            pairs = weights.items() if hasattr(weights, "items") else enumerate(weights)
            by_cell = {cell: weight for cell, weight in pairs if weight != 0}
            valid = len(by_cell) > 1 and all(0 < w < math.inf for w in by_cell.values())
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise InputError(
                f"the view {words.label(name)} needs two or more positive weights, "
                "and none that is negative or infinite"
            )
        largest = max(by_cell.values())
        scaled = np.array([max(weight / largest, 1e-100) for weight in by_cell.values()], float)
        vars(self).update(
            name=str(name), function=function, cells=tuple(by_cell), chances=scaled / scaled.sum()
        )


@dataclass
class CustomViews(ViewFamily):
    table: str
    view: View
    domain: CodedDomain | None

    def __post_init__(self) -> None:
        self.names = (self.view.name,)
        self.coverage = Coverage(f"the view {words.label(self.view.name)}", 1, len(self.view.cells))

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        cells, rows = self._cells(codes)
        index = {cell: place for place, cell in enumerate(self.view.cells)}

        def place(cell: Any) -> int:
            try:
                return index[cell]
            except (KeyError, TypeError):
                name, gave = words.label(self.view.name), words.label(cell)
                raise InputError(f"the view {name} gave {gave}, which has no weight") from None

        places = np.array([*map(place, cells)], np.intp)
        return {self.table: histogram(places[rows], len(index), counts)}

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        name, cells = self.view.name, self.view.cells
        if self.table not in tables:
            raise InputError(
                f"the view {words.label(name)} needs a domain that lists its values, "
                "such as a range or the labels"
            )

        def subject(_: int, cell: int) -> Subject:
            return f"{words.printable(name)} {words.label(cells[cell])}", (cells[cell],)

        check = Check(
            name,
            tables[self.table][None],
            samples,
            self.view.chances,
            subject,
            share=3,
            covers=True,
            partition=True,
            plotted=True,
        )
        yield from (check, spread_of(check))

    def __getstate__(self) -> dict[str, Any]:
        """A result needs only the tables, so it can be pickled even if the function cannot."""
        view = copy.copy(self.view)
        try:
            pickle.dumps(view.function)
        except (pickle.PicklingError, AttributeError, TypeError):
            vars(view)["function"] = _lost
        return vars(self) | {"view": view}

    def _cells(self, codes: Array) -> tuple[list[Any], Array]:
        """The cells that came up, and the index among them of each row."""
        assert self.domain
        if (mapped := self._all_at_once(self.domain, codes)) is not None:
            cells, rows = np.unique(mapped, return_inverse=True)
            return cells.tolist(), rows
        distinct, rows = np.unique(codes, axis=0, return_inverse=True)
        return [self.view.function(self.domain.decode(code)) for code in distinct], rows.ravel()

    def _all_at_once(self, domain: CodedDomain, codes: Array) -> Array | None:
        """NumPy's integers wrap round, so the result is trusted only if single calls agree."""
        values, function = _as_array(domain, codes), self.view.function
        if values is None or not len(values):
            return None
        # A function written for one value can fail on an array in any way.
        with suppress(Exception), np.errstate(all="ignore"):
            mapped = function(values)
            if isinstance(mapped, np.ndarray) and mapped.shape == values.shape:
                spots = [
                    *range(0, len(codes), 1 + len(codes) // 256),
                    codes.argmin(),
                    codes.argmax(),
                ]
                if mapped[spots].tolist() == [function(domain.decode(c)) for c in codes[spots]]:
                    return mapped if mapped.dtype != object else None
        return None


def _lost(_: object) -> None:
    raise InputError("a view's function could not be pickled: define it at the top of a module")


def _as_array(domain: CodedDomain, codes: Array) -> Array | None:
    if isinstance(domain, Floats):
        return codes / float(domain.size)
    if isinstance(domain, Integers):
        start, step = domain.values.start, domain.values.step
        for dtype in (np.int64, np.uint64):
            held = np.iinfo(dtype)
            if all(held.min <= end <= held.max for end in (start, domain.values[-1])):
                return (codes.astype(np.uint64) * (step % 2**64) + start % 2**64).view(dtype)
    return None
