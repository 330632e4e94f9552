"""One column's values, in an order that depends on neither the route nor the order of the rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray, histogram, running_totals
from evenly.core.labels import canonical, sort_key
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import Family, Kind
from evenly.counting.labels import number_labels
from evenly.counting.lookup import Lookup
from evenly.counting.numbering import number_keys
from evenly.counting.rows import plain
from evenly.counting.summary import KeyedRows
from evenly.summaries.positions import Line, are_continuous, common_type, placed
from evenly.summaries.spellings.clashes import refuse_figures_written_twice
from evenly.summaries.spellings.summary import Spellings


@dataclass(frozen=True, eq=False)
class Margin:
    """One column's values: rising if they have an order, and otherwise the commonest first."""

    totals: IntArray
    label: Callable[[int], Hashable]
    placed: int = 0
    """How many have an order: none, or all but a missing value, which is last."""
    is_continuous: bool = False

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def is_ordered(self) -> bool:
        return self.placed > 2

    @cached_property
    def below(self) -> IntArray:
        """The rows before each value, and then all of them."""
        return running_totals(self.totals)

    def edges(self, bins: int) -> IntArray:
        """Cuts the values into runs of about equal weight. A heavy value is a run by itself."""
        if len(self) <= bins:
            return np.arange(len(self) + 1)
        weight = self.below[-1] / bins
        cuts = self.below.searchsorted(np.arange(bins) * weight).clip(max=len(self))
        heavy = np.flatnonzero(self.totals >= weight)
        return np.unique(np.concatenate([cuts, heavy, heavy + 1, [self.placed, len(self)]]))

    def ranks(self, edges: IntArray | None = None) -> FloatArray:
        """The middle rank of each value or run, from -1 to 1. A missing value's is 0."""
        below = self.below if edges is None else self.below[edges]
        ranked = self.below[self.placed]
        return np.where(below[:-1] < ranked, below[:-1] / ranked + below[1:] / ranked - 1, 0)


def margin_of(pieces: Sequence[Any], counts: IntArray) -> tuple[Margin, IntArray]:
    """From the pieces of a column. Also each row's index into it."""
    if all(map(are_floats, pieces)):
        values, indices = np.unique(np.concatenate(pieces), return_inverse=True)
        totals, size = histogram(indices, len(values), counts), len(values)
        margin = Margin(totals, lambda at: canonical(values[at]), size, are_continuous(values))
        return margin, indices
    keyer = Keyer()
    numbers, distinct = numbered(keyer, pieces)
    _refuse_two_spellings(keyer, distinct)
    kinds, starts = list(distinct), np.cumsum([0, *map(len, distinct.values())])
    totals = histogram(numbers, starts[-1], counts)
    line, positions, on_line = _positions(keyer, distinct, starts)
    # Ties are broken by the labels themselves, as their numbers depend on the route.
    order = np.concatenate(
        [
            starts[at] + _in_order(keyer, kinds[at], distinct[kinds[at]])
            for at in sorted(range(len(kinds)), key=lambda at: repr(kinds[at]))
        ]
    )
    by = (-totals,) if line is Line.NONE else (positions, ~on_line)
    order = order[np.lexsort([each[order] for each in by])]

    def label(index: int) -> Hashable:
        number = order[index]
        at = starts.searchsorted(number, "right") - 1
        [found] = keyer.labels(kinds[at], distinct[kinds[at]][[number - starts[at]]])
        is_spelled = isinstance(found, str) and on_line[number] and not found.isdecimal()
        return line.label(positions[number]) if is_spelled else found

    indices = np.empty_like(order)
    indices[order] = np.arange(len(order))
    is_continuous = are_continuous(positions[on_line])
    return Margin(totals[order], label, int(on_line.sum()), is_continuous), indices[numbers]


def are_floats(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype == float and column.ndim == 1


def numbered(keyer: Keyer, pieces: Sequence[Any]) -> tuple[IntArray, dict[Kind, Array]]:
    """As `number_labels`, but each value of a Lookup is read once, however many rows have it."""
    rows, values, start = [], [], 0
    for piece in pieces:
        if isinstance(piece, Lookup):
            own, examples = number_keys(piece.indices)
            values.append(plain(piece[examples]))
        else:
            own = np.arange(len(piece))
            values.append(piece)
        rows.append(own + start)
        start += len(values[-1])
    numbers, distinct = number_labels(keyer, [(each,) for each in values])
    return numbers[np.concatenate(rows)], distinct


def _refuse_two_spellings(keyer: Keyer, distinct: dict[Kind, Array]) -> None:
    """If one file has 34 and the next 34.0, the spelling goes with all else that changed."""
    if any(kind.family is Family.TEXT for kind in distinct):
        spellings = Spellings()
        for kind, keys in distinct.items():
            spellings.keep(KeyedRows(keyer, kind, keys, None))
        refuse_figures_written_twice(spellings.kept(), "a column")


def _positions(
    keyer: Keyer, distinct: dict[Kind, Array], starts: IntArray
) -> tuple[Line, Array, Array]:
    """The line that all the values lie on, where each does, and which are not missing."""
    found = [
        (each, np.arange(start, start + len(keys)))
        for (kind, keys), start in zip(distinct.items(), starts, strict=False)
        for each in placed(KeyedRows(keyer, kind, keys, None))
    ]
    lines, on_line = {each.line for each, _ in found}, np.zeros(starts[-1], bool)
    if len(lines) != 1 or Line.NONE in lines:
        return Line.NONE, np.zeros(starts[-1]), on_line
    positions = np.zeros(starts[-1], common_type([each.positions for each, _ in found]))
    for each, numbers in found:
        positions[numbers[each.rows]], on_line[numbers[each.rows]] = each.positions, True
    return lines.pop(), positions, on_line


def _in_order(keyer: Keyer, kind: Kind, keys: Array) -> IntArray:
    if kind.family is Family.OBJECT:
        labels = list(map(sort_key, keyer.labels(kind, keys)))
        return np.array(sorted(range(len(keys)), key=labels.__getitem__))
    if keys.ndim == 1:
        return keys.argsort()
    return np.lexsort(keys.T[::-1]) if keys.size else np.arange(len(keys))
