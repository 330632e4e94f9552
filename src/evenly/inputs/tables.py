"""Two samples that may be whole tables, whose columns are then read apart."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.cells import Grouping
from evenly.engines.frame import engine_of
from evenly.inputs import frames
from evenly.inputs.coerce import as_source
from evenly.inputs.source import Relay, Source
from evenly.inputs.value_counts import labelled_numbers


def as_samples_or_tables(given: Sequence[Any], count_column: Any, **rules: Any) -> list[Source]:
    """If either has several columns of values, each column of both is a part by itself."""

    def read(data: Any, apart: bool) -> Source:
        return as_source(data, count_column=count_column, apart=apart, **rules)

    opened = [
        _Opened(read(data, apart=True)) if isinstance(data, Source) and data.may_be_table else data
        for data in given
    ]
    widths = [_width(data, count_column) for data in opened]
    is_apart = max(widths) > 1
    if is_apart and not all(widths):
        raise InputError(
            "one sample is a table of several columns, and the other is not: name the column to "
            "test with column= (--column), in the table alone"
        )
    for data in opened:
        if isinstance(data, _Opened) and not is_apart:
            data.grouping = Grouping()
    return [data if isinstance(data, _Opened) else read(data, apart=is_apart) for data in opened]


def names_in(data: Any) -> list[Hashable] | None:
    """The columns of a frame, whether it is in memory or on an engine."""
    engine = engine_of(data, frames.library_of(data))
    return engine.names if engine else frames.column_names(data)


def _width(data: Any, count_column: Any) -> int:
    """How many columns of values it has; 0 if it is no table."""
    if isinstance(data, Source):
        return len(data.reading.columns) if isinstance(data, _Opened) else 0
    if isinstance(data, dict) and count_column is None:
        return 0
    names = None if count_column is None and labelled_numbers(data) else names_in(data)
    return len(names) - (count_column is not None) if names else 0


class _Opened(Relay):
    """A file shows its columns only when it is read, and a pipe can be read only once."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._rest = source.batches()
        self._first = list(islice(self._rest, 1))

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        first, self._first = self._first, []
        return chain(first, self._rest)
