"""A Polars LazyFrame, on the streaming engine."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

import polars as pl
import pyarrow as pa

from evenly.engines.engine import BLOCK_ROWS, Engine, Outcome, Reader, Step, grouped


class Polars(Engine):
    def __init__(self, data: pl.LazyFrame) -> None:
        super().__init__(data)
        self.names = list(data.collect_schema())

    def read(self, positions: Sequence[int], step: Step, schema: pa.Schema) -> pl.LazyFrame:
        chosen = self.data.select(pl.nth(at).alias(f"c{n}") for n, at in enumerate(positions))
        return _mapped(chosen, lambda part: step(part.get_columns()), schema)

    def upload(self, table: pa.Table) -> pl.LazyFrame:
        return pl.DataFrame(table).lazy()

    def union(self, first: pl.LazyFrame, second: pl.LazyFrame) -> pl.LazyFrame:
        return pl.concat([first, second])

    def group(self, rows: pl.LazyFrame, schema: pa.Schema) -> object:
        return grouped(rows, schema)

    def map(
        self, rows: pl.LazyFrame, step: Callable[[pa.Table], pa.Table], schema: pa.Schema
    ) -> pl.LazyFrame:
        return _mapped(rows, lambda part: step(part.to_arrow()), schema)

    def gather(self, rows: pl.LazyFrame, reader: Reader[Outcome]) -> Iterable[Outcome]:
        parts = rows.collect(engine="streaming").iter_slices(BLOCK_ROWS)
        return reader(part.to_arrow() for part in parts)

    def kept(self, rows: pl.LazyFrame, schema: pa.Schema) -> AbstractContextManager[pl.LazyFrame]:
        return nullcontext(rows.collect(engine="streaming").lazy())


def _mapped(
    rows: pl.LazyFrame, step: Callable[[pl.DataFrame], pa.Table], schema: pa.Schema
) -> pl.LazyFrame:
    types = pl.DataFrame(schema.empty_table()).schema
    return rows.map_batches(lambda part: pl.DataFrame(step(part)), schema=types, streamable=True)
