"""A Dask frame, series, array or bag, on whichever scheduler is current."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from typing import Any

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa

from evenly.core.errors import InputError
from evenly.engines.engine import (
    BLOCK_ROWS,
    Engine,
    Outcome,
    Reader,
    Rows,
    Step,
    grouped,
    in_blocks,
)
from evenly.engines.rows import ROUTE, narrowed


class Dask(Engine):
    spans_machines = True

    def __init__(self, data: Any) -> None:
        is_array = isinstance(data, da.Array) and data.ndim in (1, 2)
        if not is_array and not isinstance(data, dd.DataFrame | dd.Series | db.Bag):
            raise InputError("of Dask, pass a frame, a series, a bag, or a 1-D or 2-D array")
        super().__init__(data.rechunk({1: -1}) if is_array and data.ndim == 2 else data)
        self.names = list(data.columns) if isinstance(data, dd.DataFrame) else None

    def read(self, positions: Sequence[int], step: Step, schema: pa.Schema) -> Rows:
        empty = _to_pandas(schema.empty_table())
        if self.names is not None:
            names = [self.names[at] for at in positions]
            chosen = self.data[list(dict.fromkeys(names))]
            return chosen.map_partitions(partial(_read_frame, step, names), meta=empty)
        parts = self.data.to_delayed()
        read = dask.delayed(partial(_read_column, step))
        return dd.from_delayed(list(map(read, getattr(parts, "flat", parts))), meta=empty)

    def upload(self, table: pa.Table) -> Rows:
        return dd.from_pandas(_to_pandas(table), chunksize=BLOCK_ROWS)

    def union(self, first: Rows, second: Rows) -> Rows:
        return dd.concat([first, second], ignore_unknown_divisions=True)

    def group(self, rows: Rows, schema: pa.Schema) -> Rows:
        # Dask's own group-by would gather the keys into a few partitions.
        shuffled = rows.shuffle(ROUTE, ignore_index=True)
        return self.map(shuffled, partial(_grouped, schema), schema)

    def map(self, rows: Rows, step: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> Rows:
        return rows.map_partitions(partial(_apply, step), meta=_to_pandas(schema.empty_table()))

    def gather(self, rows: Rows, reader: Reader[Outcome]) -> Iterable[Outcome]:
        read = dask.delayed(partial(_read_partition, reader))
        return chain.from_iterable(dask.compute(*map(read, rows.to_delayed())))

    def fetch(self, rows: Rows) -> Iterable[pa.Table]:
        for part in rows.persist().to_delayed():
            yield from _read_partition(iter, part.compute())

    def kept(self, rows: Rows, schema: pa.Schema) -> AbstractContextManager[Rows]:
        """Dask frees the partitions once nothing refers to them."""
        return nullcontext(rows.persist())


def _read_frame(step: Step, names: list[Any], part: pd.DataFrame) -> pd.DataFrame:
    return _to_pandas(step([part[name] for name in names]))


def _read_column(step: Step, part: Any) -> pd.DataFrame:
    return _to_pandas(step([part if hasattr(part, "shape") else list(part)]))


def _grouped(schema: pa.Schema, part: pa.Table) -> pa.Table:
    """Arrow groups several times faster by keys with 32-bit offsets."""
    keyed = part.cast(narrowed(schema)) if part.nbytes < 2**31 else part
    return grouped(keyed, schema).cast(schema)


def _apply(step: Callable[[pa.Table], pa.Table], part: pd.DataFrame) -> pd.DataFrame:
    return _to_pandas(step(_to_arrow(part)))


def _read_partition(reader: Reader[Outcome], part: pd.DataFrame) -> list[Outcome]:
    return list(reader(in_blocks(_to_arrow(part).to_batches(BLOCK_ROWS))))


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    """Dask would turn a column of Python bytes into text."""
    return table.to_pandas(types_mapper={pa.large_binary(): pd.ArrowDtype(pa.large_binary())}.get)


def _to_arrow(part: pd.DataFrame) -> pa.Table:
    return pa.table({name: pa.array(part[name]) for name in part.columns})
