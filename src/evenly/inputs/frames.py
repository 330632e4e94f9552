"""Columns and eager frames of pandas, Polars and Arrow, none of which is imported to find out."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from evenly.core.batch import Batch, Column, Place
from evenly.inputs.arrow import arrow_column
from evenly.inputs.roles import Roles, as_batch
from evenly.inputs.values import array_column, list_column, narrowed, refuse_missing


def library_of(data: object) -> str:
    """The package that defines the object's class, or the class that it extends."""
    packages = [cls.__module__.partition(".")[0] for cls in type(data).__mro__]
    return next((name for name in packages if name in ("pandas", "polars", "pyarrow")), packages[0])


def column_names(data: Any) -> list[Hashable] | None:
    """None unless the data is a frame."""
    if isinstance(data, np.ndarray):
        return list(data.dtype.names) if data.dtype.names else None
    if isinstance(data, Mapping):
        return list(data)
    library = library_of(data)
    if library == "pyarrow":
        return getattr(data, "column_names", None)
    if library in ("pandas", "polars") and len(getattr(data, "shape", ())) == 2:
        return list(data.columns)
    return None


def column_at(frame: Any, names: list[Hashable], index: int) -> Any:
    """pandas and Arrow let columns share a name."""
    if (library := library_of(frame)) == "pandas":
        return frame.iloc[:, index]
    return frame.column(index) if library == "pyarrow" else frame[names[index]]


def stored_batch(columns: Roles[Any], place: Place) -> Batch:
    """From a file's columns that come with their types, Arrow's or NumPy's."""
    return as_batch(columns.map(lambda data: narrowed(column_of(data, place))), place)


def column_of(data: Any, place: Place) -> Column:
    """Any one column that is in memory."""
    if isinstance(data, np.ndarray):
        return array_column(data, place)
    if isinstance(data, list):
        return list_column(data, place)
    library = library_of(data)
    if library == "pyarrow":
        return arrow_column(data, place)
    if library == "polars":
        # Arrow has no 128-bit integers.
        if "128" not in str(data.dtype) and str(data.dtype) != "Object":
            return arrow_column(data.to_arrow(), place)
    elif library == "pandas":
        return _pandas_column(data, place)
    return list_column(data.to_list() if library == "polars" else list(data), place)


def _pandas_column(series: Any, place: Place) -> Column:
    if isinstance(series.dtype, np.dtype):
        return array_column(series.to_numpy(), place)
    import pyarrow as pa

    try:
        if series.dtype.name == "category":
            held = getattr(series, "array", series)
            refuse_missing(held.codes < 0, place)
            # Arrow would give mixed categories one type, and so round integers.
            if held.categories.inferred_type != "string":
                return _pandas_column(held.categories.take(held.codes), place)
            names = pa.array(held.categories.to_numpy())
            column = pa.DictionaryArray.from_arrays(held.codes, names, safe=False)
        else:
            column = pa.array(series)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return list_column(series.tolist(), place)
    return arrow_column(column, place)
