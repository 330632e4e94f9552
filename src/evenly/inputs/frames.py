"""Columns and eager frames of pandas, Polars and Arrow, none of which is imported to find out."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch, Column
from evenly.core.errors import InputError
from evenly.inputs.arrow import arrow_column
from evenly.inputs.values import Place, array_column, count_column_of, list_column, refuse_missing

_LISTED_COLUMNS = 20


@dataclass(frozen=True)
class Choice:
    """The columns of a frame that column=, unit= and count_column= name."""

    values: list[Hashable]
    units: list[Hashable]
    counted: list[Hashable]

    @classmethod
    def among(cls, names: list[Hashable], column: Any, count_column: Any, unit: Any) -> Self:
        counted = [] if count_column is None else [find_column(count_column, names)]
        units = [] if unit is None else [find_column(unit, names)]
        if column is None:
            values = [name for name in names if name not in counted + units]
            if len(values) != 1:
                raise InputError(f"name the column to test with column=: {listed(names)}")
        else:
            several = isinstance(column, Iterable) and not isinstance(column, str | bytes)
            values = [find_column(name, names) for name in (column if several else [column])]
            if not values:
                raise InputError(f"column= names none of the columns: {listed(names)}")
        return cls(values, units, counted)

    @property
    def names(self) -> list[Hashable]:
        return self.values + self.units + self.counted

    @property
    def how(self) -> str:
        how = f"from column{'s' * (len(self.values) > 1)} {listed(self.values)}"
        return how + (f" with counts from {listed(self.counted)}" if self.counted else "")

    def batch(self, data: Iterable[Any], place_in: Callable[[Hashable], Place]) -> Batch:
        """From a column for each of the names. The unit, if there is one, comes last."""
        columns = list(map(column_of, data, map(place_in, self.names)))
        if len(set(map(len, columns))) > 1:
            raise InputError(f"the columns {listed(self.names)} differ in length")
        counts = count_column_of(columns.pop(), place_in(self.counted[0])) if self.counted else None
        return Batch(tuple(columns), counts)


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


def find_column(wanted: Hashable, names: Sequence[Hashable]) -> Hashable:
    matches = [name for name in names if name == wanted]
    matches = matches or [name for name in names if str(name).lower() == str(wanted).lower()]
    if len(matches) == 1:
        return matches[0]
    problem = "several columns are" if matches else "no column is"
    raise InputError(f"{problem} named {words.label(wanted)}; the columns are {listed(names)}")


def listed(names: Sequence[Hashable]) -> str:
    more = ", ..." if len(names) > _LISTED_COLUMNS else ""
    return ", ".join(map(words.label, names[:_LISTED_COLUMNS])) + more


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
