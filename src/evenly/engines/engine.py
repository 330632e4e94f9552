"""What an engine must do, and the one expression by which all of them group."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias, TypeVar

import narwhals.stable.v2 as nw
import pyarrow as pa

from evenly.engines.rows import GROUP, KEY, LEAST, MOST, ROUTE

BLOCK_ROWS = 1 << 19

Outcome = TypeVar("Outcome")
Rows: TypeAlias = Any
"""Keyed rows that are still to be computed, in the engine's own form."""
Step = Callable[[list[Any]], pa.Table]
"""Makes keyed rows from some columns of a part of the data."""
Reader = Callable[[Iterator[pa.Table]], Iterable[Outcome]]
"""Reads the blocks of one partition, where it lies."""


class Engine(ABC):
    """A user's data, and the operations of the engine that holds it."""

    spans_machines = False
    names: list[Hashable] | None
    """The names of the columns, or None if the data is a single column."""

    def __init__(self, data: Any) -> None:
        self.data = data

    @abstractmethod
    def read(self, positions: Sequence[int], step: Step, schema: pa.Schema) -> Rows:
        """Columns are chosen by position, so that no name of the user's enters a query."""

    @abstractmethod
    def upload(self, table: pa.Table) -> Rows: ...

    @abstractmethod
    def union(self, first: Rows, second: Rows) -> Rows: ...

    @abstractmethod
    def group(self, rows: Rows, schema: pa.Schema) -> Rows:
        """`grouped`, with all the keys of one route in one partition."""

    @abstractmethod
    def map(self, rows: Rows, step: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> Rows: ...

    @abstractmethod
    def gather(self, rows: Rows, reader: Reader[Outcome]) -> Iterable[Outcome]:
        """Runs the job. Nothing but what `reader` yields comes back."""

    def fetch(self, rows: Rows) -> Iterable[pa.Table]:
        """Runs the job. The rows come back as they are asked for, a partition at a time."""
        return self.gather(rows, iter)

    @abstractmethod
    def kept(self, rows: Rows, schema: pa.Schema) -> AbstractContextManager[Rows]:
        """Rows that can be gathered twice, and are computed once."""


def grouped(rows: Any, schema: pa.Schema) -> Any:
    """One row for each key, with the same columns."""
    merged = {LEAST: nw.col(LEAST).min(), MOST: nw.col(MOST).max()}
    keys = [name for name in schema.names if name in (ROUTE, KEY, GROUP)]
    names = [name for name in schema.names if name not in keys]
    return (
        nw.from_native(rows)
        .group_by(*keys)
        .agg(merged.get(name, nw.col(name).sum()) for name in names)
        # DuckDB would hand its 128-bit sums over as decimals.
        .with_columns(nw.col(name).cast(nw.Int64) for name in names if name not in merged)
        .select(schema.names)
        .to_native()
    )


def in_blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Short batches joined, since each call into NumPy has a fixed cost."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        if (rows := rows + len(batch)) >= BLOCK_ROWS:
            yield pa.Table.from_batches(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.Table.from_batches(waiting)
