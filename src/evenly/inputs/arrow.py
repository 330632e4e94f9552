"""Arrow's arrays as columns. Arrow is imported only when there is one."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from evenly.core import times
from evenly.core.arrays import Array
from evenly.core.batch import Column, Place
from evenly.core.columns import arrow_numbers, numbers_of
from evenly.counting.kinds import rows_of
from evenly.counting.lookup import Lookup
from evenly.counting.text import Text
from evenly.inputs.values import array_column, list_column, refuse_missing

if TYPE_CHECKING:
    import pyarrow as pa


def arrow_column(column: "pa.Array | pa.ChunkedArray", place: Place) -> Column:
    import pyarrow as pa

    if not len(column):
        return []
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    if pa.types.is_dictionary(column.type):
        return _categorical_column(chunks, place)
    if len(chunks) > 1 or column.type not in (pa.string(), pa.binary()):
        chunks = list(map(_with_wide_offsets, chunks))
    column = _joined(chunks)
    if column.null_count:
        refuse_missing(numbers_of(column.is_null().cast(pa.uint8()), np.uint8), place)
    kind = column.type
    if kind in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return column
    if pa.types.is_boolean(kind):
        column = column.cast(pa.uint8())
    if pa.types.is_decimal(kind) and not kind.scale:
        column = _narrowed(column)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return array_column(np.from_dlpack(column), place)
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        return _time_column(column, place)
    if _is_list(kind) and pa.types.is_integer(kind.value_type):
        cells, lengths = column.flatten(), np.from_dlpack(column.value_lengths())
        if lengths[0] and not cells.null_count and (lengths == lengths[0]).all():
            return array_column(np.from_dlpack(cells).reshape(len(column), -1), place)
    return list_column(_python_values(column, place), place)


def _joined(chunks: list["pa.Array"]) -> "pa.Array":
    import pyarrow as pa

    return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)


def _with_wide_offsets(column: "pa.Array") -> "pa.Array":
    """Text and bytes in the one layout that can be joined and taken from at any size."""
    import pyarrow as pa

    if column.type == pa.string() and not column.null_count and len(column):
        return Text.of_arrow(column).to_arrow()  # A cast would load Arrow's kernels.
    if column.type in (pa.string(), pa.string_view()):
        return column.cast(pa.large_string())
    is_bytes = "binary" in str(column.type).partition("<")[0]
    return column.cast(pa.large_binary()) if is_bytes else column


def _narrowed(decimals: "pa.Array") -> "pa.Array":
    """Whole decimals as 64-bit integers, if they all fit. Spark holds uint64 in this way."""
    for kind in ("int64", "uint64"):
        with suppress(ValueError):
            return decimals.cast(kind)
    return decimals


def _categorical_column(chunks: list["pa.Array"], place: Place) -> Column:
    """Text stays as indices into its dictionary, which are far quicker to count."""
    import pyarrow as pa

    parts = [(chunk.indices, _with_wide_offsets(chunk.dictionary)) for chunk in chunks]
    has_nulls = any(indices.null_count or names.null_count for indices, names in parts)
    if has_nulls or parts[0][1].type != pa.large_string():
        return arrow_column(_joined([names.take(indices) for indices, names in parts]), place)
    if len(parts) > 1:
        # Together the chunks may have more categories than their own indices can number.
        parts = [(indices.cast(pa.int32()), names) for indices, names in parts]
    return _joined([pa.DictionaryArray.from_arrays(*part, safe=False) for part in parts])


def _time_column(column: "pa.Array", place: Place) -> Column:
    """Arrow's own Python values lose nanoseconds, or need pandas."""
    import pyarrow as pa

    kind = column.type
    ticks = numbers_of(column, np.int32 if kind.bit_width == 32 else np.int64)
    unit = getattr(kind, "unit", "D" if kind == pa.date32() else "ms")
    dtype = f"{'m' if pa.types.is_duration(kind) else 'M'}8[{unit}]"
    # Arrow has no NaT, so its bits are a time like any other.
    if ticks.min() == -(2**63):
        raise times.unusable_time(dtype[0], place(int(ticks.argmin())))
    values = array_column(ticks.astype(np.int64, copy=False).view(dtype), place)
    if pa.types.is_time(kind):
        return _each_distinct(values, times.times_of_day)
    if getattr(kind, "tz", None):
        return _each_distinct(values, partial(times.time_labels, zoned=True))
    return values


def _each_distinct(column: Column, labels_of: Callable[[Array], list[Any]]) -> list[Hashable]:
    """NumPy holds neither zones nor times of day, so those become Python's values."""
    ticks = np.asarray(column)
    encoded = arrow_numbers(ticks.view(np.int64)).dictionary_encode()
    labels = labels_of(numbers_of(encoded.dictionary, np.int64).view(ticks.dtype))
    return Lookup(labels, np.from_dlpack(encoded.indices)).tolist()


def _is_list(kind: "pa.DataType") -> bool:
    return "list" in str(kind).partition("<")[0]


def _python_values(column: "pa.Array", place: Place) -> list[Any]:
    """A list, a struct or a map is a tuple, whose cells are read as a column of them would be."""
    import pyarrow as pa

    kind = column.type
    if pa.types.is_struct(kind) and kind.num_fields:
        return list(zip(*(_cells(field, place) for field in column.flatten()), strict=True))
    if pa.types.is_map(kind):
        column = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    if _is_list(column.type):
        lengths: Any = np.from_dlpack(column.value_lengths())
        ends = lengths.cumsum()
        cells = iter(_cells(column.flatten(), lambda at: place(ends.searchsorted(at, "right"))))
        return [tuple(islice(cells, length)) for length in lengths.tolist()]
    if pa.types.is_interval(kind):
        return list(map(_interval, column.to_pylist()))
    if getattr(kind, "extension_name", "").startswith("pandas."):
        return list(kind.to_pandas_dtype().__from_arrow__(column))
    values: list[Any] = column.to_pylist()
    return values


def _cells(column: "pa.Array", place: Place) -> list[Hashable]:
    return rows_of(arrow_column(column, place))


def _interval(interval: Any) -> Hashable:
    """A duration, unless it has months, which have no fixed length."""
    if interval.months or abs(interval.days) > timedelta.max.days // 2:
        return tuple(interval)
    microseconds, nanoseconds = divmod(interval.nanoseconds, 1000)
    return times.with_nanoseconds(timedelta(interval.days, 0, microseconds), nanoseconds)
