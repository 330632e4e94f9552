"""From a source of pairs to their table."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evenly.compiled.policy import announce_input
from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.errors import InputError
from evenly.core.labels import canonical, sort_key
from evenly.counting.dispatch import count_keys, has_few_distinct, joined
from evenly.counting.joint import joint_counts
from evenly.counting.kinds import Family, Keyer, Kind
from evenly.counting.labels import label_column, number_labels
from evenly.counting.lookup import Lookup
from evenly.counting.rows import plain
from evenly.counting.summary import KeyedRows
from evenly.domains.columns import as_list
from evenly.inputs.groups import cells_in
from evenly.inputs.source import Source
from evenly.questions.independence.table import Joint, Margin
from evenly.summaries.positions import Line, are_continuous, common_type, placed

_WAITING_ROWS, _STEP = 1 << 20, 1 << 18
TWO_COLUMNS = "independence needs two columns: pass both, or name them with column= (--column)"


class _Piece(NamedTuple):
    columns: Sequence[Any]
    counts: IntArray


def joint_of(source: Source) -> Joint:
    pieces: list[_Piece] = []
    waiting = 0
    for piece in _pieces(source):
        if pieces and waiting > _WAITING_ROWS + 2 * len(pieces[0].counts):
            pieces, waiting = [_merged(pieces)], 0
        pieces.append(piece)
        waiting += len(piece.counts)
    counts = np.concatenate([piece.counts for piece in pieces])
    (first, rows), (second, columns) = (
        _margin([piece.columns[side] for piece in pieces], counts) for side in (0, 1)
    )
    keys = (rows * len(second) + columns).view(np.uint64)
    if counts.max() == 1:
        keys, counts = np.unique(keys, return_counts=True)
    else:
        keys, counts, _ = joined(count_keys(keys, counts))
        order = keys.argsort()
        keys, counts = keys[order][counts[order] > 0], counts[order][counts[order] > 0]
    return Joint((first, second), np.divmod(keys.astype(np.int64), len(second)), counts)


def _pieces(source: Source) -> Iterator[_Piece]:
    if source.frame and source.grouping:
        for groups, numbers, rows in cells_in(source):
            yield _counted([Lookup(groups, numbers), *rows.columns], rows.counts)
        return
    announce_input(source.rows)
    for batch in source.checked_batches():
        columns = _two(batch.columns)
        if any(_are_floats(each) and not has_few_distinct(each.view("u8")) for each in columns):
            ones = np.ones(len(batch), np.int64)
            yield _Piece(columns, ones if batch.counts is None else batch.counts)
        elif batch.counts is None and all(map(_are_small, columns)):
            for start in range(0, len(batch), _STEP):
                yield _counted([each[start : start + _STEP] for each in columns], None)
        else:
            yield _counted(columns, batch.counts)


def _two(columns: Sequence[Any]) -> Sequence[Any]:
    """Counts and lists hold their pairs in one column."""
    if len(columns) == 2:
        return columns
    if len(columns) > 2:
        raise InputError(f"{TWO_COLUMNS}. Found {len(columns)}")
    if getattr(columns[0], "shape", ())[1:] == (2,):
        return list(np.ascontiguousarray(columns[0].T))
    pairs: list[Any] = as_list(columns[0])
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"{TWO_COLUMNS}. {words.label(pair)} is not a pair")
    return list(map(list, zip(*pairs, strict=True)))


def _counted(columns: Sequence[Any], counts: IntArray | None) -> _Piece:
    lookups, seen = joint_counts(columns, counts)
    return _Piece([plain(lookup[seen > 0]) for lookup in lookups], seen[seen > 0])


def _merged(pieces: list[_Piece]) -> _Piece:
    keyer, columns = Keyer(), []
    for side in (0, 1):
        numbers, distinct = number_labels(keyer, [(piece.columns[side],) for piece in pieces])
        columns.append(Lookup(label_column(keyer, distinct), numbers))
    return _counted(columns, np.concatenate([piece.counts for piece in pieces]))


def _are_small(column: Any) -> bool:
    """Integers that seem to make a small table, which is quicker to count within the cache."""
    is_integer = isinstance(column, np.ndarray) and column.dtype.kind in "iu" and column.ndim == 1
    return is_integer and 0 <= column[:999].min() <= column[:999].max() < 32


def _are_floats(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype == float and column.ndim == 1


def _margin(columns: list[Any], counts: IntArray) -> tuple[Margin, IntArray]:
    """Also each row's index into it."""
    if all(map(_are_floats, columns)):
        values, indices = np.unique(np.concatenate(columns), return_inverse=True)
        totals, size = histogram(indices, len(values), counts), len(values)
        return Margin(
            totals, lambda at: canonical(values[at]), size, are_continuous(values)
        ), indices
    keyer = Keyer()
    numbers, distinct = number_labels(keyer, [(column,) for column in columns])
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
