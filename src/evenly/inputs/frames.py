"""Columns and eager frames of pandas, Polars and Arrow, none of which is imported to find out."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column, Place
from evenly.core.columns import arrow_numbers
from evenly.counting.dictionaries import numbered_views
from evenly.counting.key_counts import narrowed
from evenly.counting.lookup import Lookup
from evenly.inputs.arrow import arrow_column
from evenly.inputs.missing import REFUSE, Rules, among, around_missing
from evenly.inputs.roles import Roles, as_batch
from evenly.inputs.values import (
    MissingValueError,
    array_column,
    list_column,
    missing_in,
    object_text,
    refuse_missing,
)

LIBRARIES = ("pandas", "polars", "pyarrow")
_ROWS_A_CATEGORY = 256
"""So many repay listing it in Python."""


def library_of(data: object) -> str:
    """The package that defines the object's class, or the class that it extends."""
    packages = [cls.__module__.partition(".")[0] for cls in type(data).__mro__]
    return next((name for name in packages if name in LIBRARIES), packages[0])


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


def batch_of(columns: Roles[Any], place: Place, rules: Rules) -> Batch:
    """From columns in memory, of any library."""
    if rules is REFUSE and not any(columns[1:]):  # The rest would add 5% to a small test.
        return Batch(tuple([column_of(data, place) for data in columns.values]), place=place)
    read = columns.read(lambda data, lenient: cells_of(data, place, lenient), rules)
    return as_batch(read, place, rules)


def stored_batch(columns: Roles[Any], place: Place, rules: Rules) -> Batch:
    """The same for a file's columns, whose integers are ours to narrow."""
    batch = batch_of(columns, place, rules)
    return replace(batch, columns=tuple(map(narrowed, batch.columns)))


def cells_of(data: Any, place: Place, lenient: bool) -> Column | Lookup:
    """If `lenient`, the column may have missing cells."""
    try:
        return column_of(data, place)
    except MissingValueError:
        if not lenient:
            raise
    if library_of(data) == "polars" and (arrow := _polars_arrow(data)) is not None:
        data = arrow
    if (missing := _missing_marks(data)) is not None:
        present = data.filter(~missing) if library_of(data) == "pyarrow" else data[~missing]
        # What is left may have missing cells deeper down, as lists do.
        with suppress(MissingValueError):
            return Lookup.around(column_of(present, among(~missing, place)), missing)
    cells = data.to_pylist() if library_of(data) == "pyarrow" else list(data)
    return around_missing(cells, missing_in(cells), place, list_column)


def _missing_marks(data: Any) -> Array | None:
    """Which rows are missing, if the column's library can say."""
    library = library_of(data)
    if library == "pandas":
        return np.asarray(data.isna())
    if library == "pyarrow":
        return np.asarray(data.is_null(nan_is_null=True))
    if not isinstance(data, np.ndarray) or data.dtype.kind == "O":
        return None
    missing = np.ma.getmaskarray(data)
    if data.dtype.kind in "fcmM":
        missing = missing | np.isnan(np.asarray(data))
    return np.asarray(missing.reshape(len(data), -1).any(axis=1))


def _polars_arrow(series: Any) -> Any:
    """None for what Arrow lacks, such as 128-bit integers."""
    kind = str(series.dtype)
    if "128" in kind or kind == "Object":
        return None
    if kind == "String" and not series.has_nulls() and worth_compiling(len(series)):
        import polars as pl
        import pyarrow as pa

        # Numbering the strings where they lie is quicker than copying them.
        if found := numbered_views(series.to_arrow(compat_level=pl.CompatLevel.newest())):
            return pa.DictionaryArray.from_arrays(found[0], series[found[1]].to_arrow(), safe=False)
    if kind.startswith(("Categorical", "Enum")) and not series.has_nulls():
        import polars as pl

        # The categories may be those of every column in the process.
        codes = series.to_physical().to_numpy()
        if (used := int(codes.max(initial=0)) + 1) * _ROWS_A_CATEGORY <= len(codes):
            names = pl.Series(list(islice(series.dtype.categories, used)), dtype=pl.String)
            return _categorical(codes, names.to_arrow())
    return series.to_arrow()


def _categorical(codes: Array, names: Any) -> Any:
    """The libraries' own conversions take longer than counting the codes does."""
    import pyarrow as pa

    return pa.DictionaryArray.from_arrays(arrow_numbers(codes), names, safe=False)


def column_of(data: Any, place: Place) -> Column:
    """Any one column that is in memory."""
    if isinstance(data, np.ndarray):
        return array_column(data, place)
    library = library_of(data)
    if library == "pandas":
        return _pandas_column(data, place)
    if library == "pyarrow":
        return arrow_column(data, place)
    if library == "polars":
        arrow = _polars_arrow(data)
        return list_column(data.to_list(), place) if arrow is None else arrow_column(arrow, place)
    return list_column(data if isinstance(data, list) else list(data), place)


def _pandas_column(series: Any, place: Place) -> Column:
    if isinstance(series.dtype, np.dtype):
        values = series.to_numpy()
        if len(values) and isinstance(values[0], dict):
            cells = [object_text(cell) if isinstance(cell, dict) else cell for cell in values]
            return list_column(cells, place)
        return array_column(values, place)
    codes = getattr(series, "array", series).codes if series.dtype.name == "category" else None
    if codes is not None:
        refuse_missing(codes < 0, place)
        # Arrow would give mixed categories one type, and so round integers.
        if (names := series.dtype.categories).inferred_type != "string":
            return _pandas_column(names.take(codes), place)
    import pyarrow as pa

    try:
        column = pa.array(series) if codes is None else _categorical(codes, names.values)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return list_column(series.tolist(), place)
    return arrow_column(column, place)
