"""From a source of pairs to their table."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evenly.compiled.policy import announce_input
from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.columns import as_list
from evenly.core.errors import InputError
from evenly.counting.dispatch import has_few_distinct
from evenly.counting.joint import joint_counts
from evenly.counting.keyer import Keyer
from evenly.counting.labels import label_column
from evenly.counting.lookup import Lookup
from evenly.counting.rows import plain
from evenly.counting.store import DEFAULT_MEMORY
from evenly.inputs.groups import cells_in
from evenly.inputs.source import Source
from evenly.questions.independence.margin import are_floats, margin_of, numbered
from evenly.questions.independence.table import Joint

TWO_COLUMNS = "independence needs two columns: pass both, or name them with column= (--column)"

_BYTES_A_PAIR = 100
_FEW_PAIRS = 10**6
"""As many are allowed, whatever the memory."""
_WAITING_ROWS, _STEP = 1 << 20, 1 << 18


class _Piece(NamedTuple):
    columns: Sequence[Any]
    counts: IntArray


def joint_of(source: Source) -> Joint:
    most = max((source.spills_past or DEFAULT_MEMORY) // _BYTES_A_PAIR, _FEW_PAIRS)
    pieces: list[_Piece] = []
    held = merged = 0
    for piece in _pieces(source):
        if pieces and held > min(_WAITING_ROWS + 3 * merged, most + merged // 2):
            pieces = [_merged(pieces)]
            held = merged = len(pieces[0].counts)
            _check_pairs(merged, most, source)
        pieces.append(piece)
        held += len(piece.counts)
    counts = np.concatenate([piece.counts for piece in pieces])
    first, second = (margin_of([each.columns[side] for each in pieces], counts) for side in (0, 1))
    joint = Joint.of(first, second, counts)
    _check_pairs(len(joint.counts), most, source)
    return joint


def _check_pairs(distinct: int, most: int, source: Source) -> None:
    if distinct > most:
        remedy = "collect the two columns" if source.frame else "allow more with memory= (--memory)"
        raise InputError(
            f"{source.reading.name} has over {most:,} distinct pairs of values, and independence "
            f"holds them in memory, at about {_BYTES_A_PAIR} bytes each. Round the values, test a "
            f"random sample of the rows, or {remedy}"
        )


def _pieces(source: Source) -> Iterator[_Piece]:
    if source.frame and source.grouping:
        for groups, numbers, rows in cells_in(source):
            yield _counted([Lookup(groups, numbers), *rows.columns], rows.counts)
        return
    announce_input(source.rows)
    for batch in source.checked_batches():
        columns = _two(batch.columns)
        if any(are_floats(each) and not has_few_distinct(each.view("u8")) for each in columns):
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
    columns = [plain(each) if isinstance(each.values, np.ndarray) else each for each in lookups]
    return _Piece(columns, seen)


def _merged(pieces: list[_Piece]) -> _Piece:
    keyer, columns = Keyer(), []
    for side in (0, 1):
        numbers, distinct = numbered(keyer, [piece.columns[side] for piece in pieces])
        columns.append(Lookup(label_column(keyer, distinct), numbers))
    return _counted(columns, np.concatenate([piece.counts for piece in pieces]))


def _are_small(column: Any) -> bool:
    """Integers that seem to make a small table, which is quicker to count within the cache."""
    is_integer = isinstance(column, np.ndarray) and column.dtype.kind in "iu" and column.ndim == 1
    return is_integer and 0 <= column[:999].min() <= column[:999].max() < 32
