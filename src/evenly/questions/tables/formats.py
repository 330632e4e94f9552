"""One column in two formats. Text is read as the numbers or times that the other format holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.times import time_labels
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import Family, rows_of
from evenly.counting.lookup import Listed, Lookup
from evenly.counting.summary import KeyedRows
from evenly.inputs.source import Relay, Source
from evenly.questions.tables.numerals import labels_of, number_reader
from evenly.summaries.positions import Line, placed

_HEAD_ROWS = 1 << 16
_MOMENTS = (Line.MOMENTS, Line.ZONED_MOMENTS)

_Reader = Callable[[KeyedRows], Array]


def typed_alike(first: Source, second: Source) -> tuple[Source, Source]:
    """The first rows decide, so that each source is still read once, and in its order."""
    if first.readers == second.readers or first.frame or second.frame:
        return first, second
    one, other = _Typed(first), _Typed(second)
    for index in one.heads.keys() & other.heads.keys():
        ours, theirs = one.heads[index], other.heads[index]
        if _has_text(ours) != _has_text(theirs):
            one.typing[index], other.typing[index] = _reader(ours, theirs), _reader(theirs, ours)
    return one, other


class _Typed(Relay):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        rest = source.checked_batches()
        first = next(rest)
        self._batches = chain([first], rest)
        columns = list(enumerate(first.columns))[self.grouping.by :]
        self.heads = {index: _head(column) for index, column in columns}
        self.typing: dict[int, _Reader | None] = {}

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        for batch in self._batches:
            columns = (_typed(each, self.typing.get(at)) for at, each in enumerate(batch.columns))
            yield replace(batch, columns=tuple(columns))


def _head(column: Any) -> list[KeyedRows]:
    if isinstance(column, Listed):
        column = column.lookup
    values = column.values if isinstance(column, Lookup) else column
    return [rows for rows, _ in _split(values[:_HEAD_ROWS])]


def _split(column: Any) -> Iterator[tuple[KeyedRows, Array | slice]]:
    keyer = Keyer()
    for kind, keys, at in keyer.split((column,)) if len(column) else ():
        yield KeyedRows(keyer, kind, keys, None), slice(None) if at is None else at


def _has_text(head: list[KeyedRows]) -> bool:
    return any(rows.kind.family is Family.TEXT for rows in head)


def _reader(ours: list[KeyedRows], theirs: list[KeyedRows]) -> _Reader | None:
    if not (ours and theirs):
        return None
    if numbers := number_reader(lambda: ours, lambda: theirs):
        return numbers
    lines = {each.line for rows in ours + theirs for each in placed(rows)}
    return _moments if _has_text(ours) and len(lines) == 1 and lines.pop() in _MOMENTS else None


def _moments(rows: KeyedRows) -> Array:
    found = list(placed(rows))
    if any(each.line not in _MOMENTS for each in found) or rows.kind.family is not Family.TEXT:
        return labels_of(rows)
    pieces = [
        (times if line is Line.MOMENTS else np.array(time_labels(times, zoned=True)), at)
        for line, times, at in found
    ]
    return _in_order(pieces, len(rows.keys))


def _typed(column: Any, read: _Reader | None) -> Any:
    if not read or isinstance(column, np.ndarray) or not len(column):
        return column
    if isinstance(column, Listed):
        return _typed(column.lookup, read).tolist()
    if isinstance(column, Lookup):
        return Lookup(_typed(column.values, read), column.indices)
    values = _in_order([(read(rows), at) for rows, at in _split(column)], len(column))
    return values.tolist() if values.dtype == object else values


def _in_order(pieces: list[tuple[Array, Array | slice]], size: int) -> Array:
    """Pieces of different types meet as Python's values, so that none is rounded."""
    types = {values.dtype for values, _ in pieces}
    whole = np.empty(size, types.pop() if len(types) == 1 else object)
    for values, at in pieces:
        is_alike = values.dtype == whole.dtype
        whole[at] = values if is_alike else np.fromiter(rows_of(values), object, len(values))
    return whole
