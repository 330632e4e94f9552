"""A Spark DataFrame."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, Row
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.pandas.utils import require_minimum_pandas_version

from evenly.core.errors import InputError
from evenly.engines.engine import Engine, Outcome, Reader, Step, grouped, in_blocks
from evenly.engines.rows import ROUTE, narrowed

# Spark needs pandas to run Python on partitions. Failing on import gives the install command.
require_minimum_pandas_version()

_PICKLED = pa.schema({"pickled": pa.binary()})


class Spark(Engine):
    spans_machines = True

    def __init__(self, data: object) -> None:
        if not isinstance(data, DataFrame) or data.isStreaming:
            raise InputError("of Spark, pass a pyspark.sql.DataFrame that is not a stream")
        super().__init__(data)
        self.names = list(data.columns)

    def read(self, positions: Sequence[int], step: Step, schema: pa.Schema) -> DataFrame:
        numbered = self.data.toDF(*(f"in{at}" for at in range(len(self.data.columns))))
        chosen = numbered.selectExpr(*(f"in{at} AS c{n}" for n, at in enumerate(positions)))
        return self.map(chosen, lambda part: step(part.columns), schema)

    def upload(self, table: pa.Table) -> DataFrame:
        rows: DataFrame = self.data.sparkSession.createDataFrame(table.cast(narrowed(table.schema)))
        return rows

    def union(self, first: DataFrame, second: DataFrame) -> DataFrame:
        return first.union(second)

    def group(self, rows: DataFrame, schema: pa.Schema) -> object:
        # Rows that are partitioned by route need no second shuffle to be grouped.
        return grouped(rows.repartition(ROUTE), schema)

    def map(
        self, rows: DataFrame, step: Callable[[pa.Table], pa.Table], schema: pa.Schema
    ) -> DataFrame:
        return _mapped(rows, lambda blocks: map(step, blocks), schema)

    def gather(self, rows: DataFrame, reader: Reader[Outcome]) -> Iterable[Outcome]:
        return map(_unpickled, _pickled(rows, reader).collect())

    def fetch(self, rows: DataFrame) -> Iterable[pa.Table]:
        return map(_unpickled, _pickled(rows, iter).toLocalIterator())

    @contextmanager
    def kept(self, rows: DataFrame, schema: pa.Schema) -> Iterator[DataFrame]:
        try:
            yield rows.persist()
        finally:
            rows.unpersist()


def _pickled(rows: DataFrame, reader: Reader[Outcome]) -> DataFrame:
    def on_partition(blocks: Iterator[pa.Table]) -> Iterator[pa.Table]:
        return (pa.table([[pickle.dumps(found)]], schema=_PICKLED) for found in reader(blocks))

    return _mapped(rows, on_partition, _PICKLED)


def _unpickled(row: Row) -> Any:
    return pickle.loads(row[0])


def _mapped(
    rows: DataFrame, function: Callable[[Iterator[pa.Table]], Iterable[pa.Table]], schema: pa.Schema
) -> DataFrame:
    narrow = narrowed(schema)

    def on_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in function(in_blocks(batches)):
            yield from table.cast(narrow).to_batches()

    return rows.mapInArrow(on_partition, from_arrow_schema(narrow))
