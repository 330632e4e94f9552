"""A DuckDB relation. Rows are grouped on a connection of our own, so the user's is only read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import time
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa

from evenly.core.errors import InputError
from evenly.engines.engine import (
    BLOCK_ROWS,
    Engine,
    Outcome,
    Reader,
    Step,
    grouped,
    in_blocks,
)

Blocks = Callable[[], Iterator[pa.Table]]

# Through Arrow, the largest UHUGEINT would be -1, a TIMETZ would lose its offset, and the others
# would be DuckDB's own bytes.
_ZONED_TIME = "time with time zone"
_READ_AS_TEXT = ("uhugeint", "bignum", "varint", "bit", _ZONED_TIME)


class DuckDB(Engine):
    def __init__(self, data: object) -> None:
        if not isinstance(data, duckdb.DuckDBPyRelation):
            raise InputError("of DuckDB, pass a relation, such as connection.sql(query)")
        super().__init__(data)
        self.names = list(data.columns)

    def read(self, positions: Sequence[int], step: Step, schema: pa.Schema) -> Blocks:
        chosen = self.data.project(
            *(self._cell(at).alias(f"c{n}") for n, at in enumerate(positions))
        )
        zoned = [self.data.types[at].id == _ZONED_TIME for at in positions]

        def keyed(part: pa.Table) -> pa.Table:
            columns = zip(part.columns, zoned, strict=True)
            return step([_zoned_times(each) if is_zoned else each for each, is_zoned in columns])

        return lambda: map(keyed, _blocks_of(chosen))

    def upload(self, table: pa.Table) -> Blocks:
        return lambda: iter([table])

    def union(self, first: Blocks, second: Blocks) -> Blocks:
        # A connection streams one result at a time, so the second starts when the first has ended.
        return lambda: (block for rows in (first, second) for block in rows())

    def group(self, rows: Blocks, schema: pa.Schema) -> Blocks:
        def blocks() -> Iterator[pa.Table]:
            with _scanned(rows, schema) as (_, relation):
                yield from _blocks_of(grouped(relation, schema))

        return blocks

    def map(self, rows: Blocks, step: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> Blocks:
        return lambda: map(step, rows())

    def gather(self, rows: Blocks, reader: Reader[Outcome]) -> Iterable[Outcome]:
        return reader(rows())

    @contextmanager
    def kept(self, rows: Blocks, schema: pa.Schema) -> Iterator[Blocks]:
        with _scanned(rows, schema) as (connection, relation):
            relation.to_table("kept")
            yield lambda: _blocks_of(connection.table("kept"))

    def _cell(self, position: int) -> duckdb.Expression:
        cell, kind = duckdb.SQLExpression(f"#{position + 1}"), self.data.types[position]
        return cell if (readable := _readable(kind)) == kind else cell.cast(readable)


def _readable(kind: Any) -> Any:
    """The type with text wherever, however deep, Arrow would lose the value."""
    if kind.id in _READ_AS_TEXT:
        return duckdb.sqltype("VARCHAR")
    if kind.id in ("list", "array"):
        cell = kind.children[0][1]
        return kind if _readable(cell) == cell else duckdb.list_type(_readable(cell))
    if kind.id in ("struct", "tuple", "map"):
        names, given = zip(*kind.children, strict=True)
        if (cells := tuple(map(_readable, given))) != given:
            if kind.id == "map":
                return duckdb.map_type(*cells)
            return duckdb.struct_type(
                dict(zip(names, cells, strict=True)) if all(names) else [*cells]
            )
    return kind


def _zoned_times(texts: pa.ChunkedArray) -> list[object]:
    """Python has no 24:00, which stays text."""
    values: list[Any] = texts.to_pylist()
    for row, text in enumerate(values):
        with suppress(ValueError):
            values[row] = text and time.fromisoformat(text)
    return values


def _blocks_of(relation: duckdb.DuckDBPyRelation) -> Iterator[pa.Table]:
    return in_blocks(relation.to_arrow_reader(BLOCK_ROWS))


@contextmanager
def _scanned(
    rows: Blocks, schema: pa.Schema
) -> Iterator[tuple[duckdb.DuckDBPyConnection, duckdb.DuckDBPyRelation]]:
    failures: list[BaseException] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            for block in rows():
                yield from block.cast(schema).to_batches()
        except (Exception, KeyboardInterrupt) as failure:
            failures.append(failure)
            raise

    # Samples may be secrets, so DuckDB spills to a private folder.
    with TemporaryDirectory() as folder:
        settings = {"temp_directory": folder, "autoinstall_known_extensions": "false"}
        with duckdb.connect(config={**settings}) as connection:
            stream = pa.RecordBatchReader.from_batches(schema, batches()).__arrow_c_stream__()
            try:
                yield connection, connection.from_arrow(stream)
            finally:
                # DuckDB would bury an error of the user's own query in one about Arrow.
                if failures:
                    raise failures[0] from None
