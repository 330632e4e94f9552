"""Python's and NumPy's values as columns, with none missing and no integer rounded."""

import json
import sys
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime
from itertools import chain, repeat
from numbers import Number
from operator import attrgetter, is_
from typing import Any, NoReturn

import numpy as np

from evenly.core import times, words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column, Place
from evenly.core.column_numbers import integer_array
from evenly.core.columns import first_row, holds_times, numbered
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import canonical, from_numpy
from evenly.counting.kinds import rows_of
from evenly.counting.lookup import Listed, Lookup
from evenly.counting.text import Text
from evenly.inputs.missing import ADVICE

_ROW_TYPES = (list, tuple, np.ndarray)
# Fewer strings than this are not worth importing Arrow for.
_LONG = 20_000
_PROBE = 8192
_NEVER_MISSING = {int, str, bytes, bool}
_MISSING_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}


class MissingValueError(OutsideDomainError):
    pass


def list_column(values: list[Any], place: Place) -> Column:
    if values and (column := _uniform_column(values)) is not None:
        return array_column(column, place) if isinstance(column, np.ndarray) else column
    if len(values) >= _LONG and type(values[0]) is tuple and (listed := _few_tuples(values)):
        return listed
    types = set(map(type, values))
    if types == {bytes} and len(values) >= _LONG:
        return Text.of_bytes(values).to_arrow(binary=True)
    # np.array would move times of several units to the finest, where a far date wraps round.
    if types <= {np.datetime64, np.timedelta64} and len({each.dtype for each in values}) == 1:
        return array_column(np.array(values), place)
    # Python takes two timestamps for one only if they differ in nothing but their fold.
    if all(map(_is_timestamp, types)) and not any(map(attrgetter("fold"), values)):
        return values
    if types == {tuple}:
        types = set(map(type, chain.from_iterable(values)))
    if all(map(_needs_no_check, types)):
        return values
    return [_checked(value, row, place) for row, value in enumerate(values)]


def array_column(values: Array, place: Place) -> Column:
    if values.ndim not in (1, 2) or 0 in values.shape[1:]:
        raise InputError(
            f"samples must be a 1-D array, or a 2-D one with a sample in each row, not an array of "
            f"shape {values.shape}"
        )
    if type(values) is not np.ndarray:
        refuse_missing(np.ma.getmaskarray(values), place)
        values = np.asarray(values)
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if values.dtype.kind in "fV" and not issubclass(values.dtype.type, np.floating | np.void):
        values = values.astype(np.float32)  # It holds bfloat16 and the like exactly.
    if _holds_uuids(values):
        values = values.view("V16")
    kind = values.dtype.kind
    if kind in "fc" or (kind in "mM" and _may_hold_nat(values)):
        refuse_missing(np.isnan(values), place)
    if kind in "mM":
        return _time_column(values, place)
    if kind == "b":
        return values.astype(np.uint8)
    if kind in "iuf" and values.itemsize <= 8:
        return np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if kind in "SUV" and values.ndim == 1 and len(values) >= _LONG:
        return _fixed_width_column(values)
    if kind == "O" and values.ndim == 1 and (text := _long_text(values)) is not None:
        return text
    return list_column(rows_of(values), place)


def count_column_of(column: Column, place: Place) -> IntArray:
    """The column as counts: whole numbers from 0 to 2^63 - 1."""
    if isinstance(column, np.ndarray) and column.ndim == 1 and not holds_times(column):
        limit = 2**63 if column.dtype.kind in "iu" else 2**53
        if column.min(initial=0) >= 0 and column.max(initial=0).item() < limit:
            counts = column.astype(np.int64)
            if column.dtype.kind in "iu" or (counts == column).all():
                return counts
    cells: list[Any] = rows_of(column)
    for row, cell in enumerate(cells):
        if fault := fault_of_count(cell):
            raise InputError(f"the count {words.label(cell)} at {place(row)} {fault}")
    return np.array(list(map(int, cells)), np.int64)


def object_text(value: dict[Any, Any]) -> str:
    """The text that the same object has when it is read from JSON."""

    def plain(cell: Any) -> Any:
        if isinstance(cell, np.generic | np.ndarray):
            cell = from_numpy(cell)
        if isinstance(cell, dict):
            return {str(key): plain(inner) for key, inner in cell.items()}
        if isinstance(cell, list | tuple):
            return list(map(plain, cell))
        if _is_missing(cell):
            return None
        return canonical(cell) if isinstance(cell, float) else cell

    return json.dumps(plain(value), sort_keys=True, default=str)


def refuse_missing(missing: Array, place: Place) -> None:
    if missing.any():
        _missing(first_row(missing), place)


def _missing(row: int, place: Place) -> NoReturn:
    raise MissingValueError(f"{place(row)} has a missing value (None, NaN or null); {ADVICE}")


def missing_in(values: list[Any]) -> Array:
    """Which values are missing, or have a cell that is."""
    doubtful = {kind for kind in set(map(type, values)) if not _needs_no_check(kind)}
    if doubtful <= {type(None)}:
        return np.fromiter(map(is_, values, repeat(None)), bool, len(values))
    return np.array([type(value) in doubtful and _is_missing(value) for value in values], bool)


def _is_missing(value: Any) -> bool:
    try:
        _checked(value, 0, str)
    except InputError as error:
        return isinstance(error, MissingValueError)
    return False


def fault_of_count(count: Any) -> str:
    is_real = isinstance(count, Number) and not isinstance(count, complex)
    if not is_real:
        return "is not a number"
    if count < 0:
        return "is negative"
    if count >= 2**63:
        return "is too large: the limit is 2^63 - 1"
    return "" if count == int(count) else "is not a whole number"


def _uniform_column(values: list[Any]) -> Column | None:
    """An array, if all the values are of the first one's sort."""
    first = values[0]
    if isinstance(first, int | np.integer):
        return integer_array(values)
    if isinstance(first, str):
        return _long_text(values)
    if isinstance(first, float) and set(map(type, values)) <= {float, np.float64}:
        return np.array(values)
    if not isinstance(first, _ROW_TYPES):
        return None
    with suppress(TypeError):
        alike = len(first) > 1 and integer_array(list(first)) is not None
        if alike and set(map(type, values)) <= set(_ROW_TYPES) and len(set(map(len, values))) == 1:
            cells = integer_array(list(chain.from_iterable(values)))
            return None if cells is None else cells.reshape(len(values), -1)
    return None


def _few_tuples(values: list[Any]) -> Listed | None:
    """Tuples of plain cells that repeat often are numbered first, and checked once each."""

    def are_plain(rows: list[Any]) -> bool:
        cells = chain.from_iterable(rows)
        return set(map(type, rows)) == {tuple} and set(map(type, cells)) <= _NEVER_MISSING

    if are_plain(probe := values[:_PROBE]) and 2 * len(set(probe)) < len(probe):
        with suppress(TypeError):
            distinct, rows = numbered(values)
            if are_plain(distinct):
                return Listed.of(values, Lookup(distinct, rows))
    return None


def _long_text(values: Any) -> Column | None:
    """Python's strings as an Arrow array. None if they are few, or if not all are valid text."""
    if len(values) < _LONG or not isinstance(values[0], str):
        return None
    # Arrow reads objects soonest, but imports pandas to do so.
    if "pandas" not in sys.modules:
        return text.to_arrow() if (text := Text.of_strings(values)) else None
    import pyarrow as pa

    with suppress(pa.ArrowException, UnicodeError):
        array = pa.array(values)
        if isinstance(array, pa.StringArray) and not array.null_count:
            return array
    return None


def _may_hold_nat(values: Array) -> bool:
    """NaT is the least integer, which is found several times sooner than by np.isnan."""
    return not values.dtype.isnative or bool(values.view(np.int64).min(initial=0) == -(2**63))


def _time_column(values: Array, place: Place) -> Column:
    usual, unusable = times.in_usual_unit(values)
    if unusable is not None:
        raise times.unusable_time(values.dtype.kind, place(first_row(unusable)))
    if usual.ndim == 2 and holds_times(usual):
        return list(zip(*map(times.time_labels, usual.T), strict=True))
    return usual


def _holds_uuids(values: Array) -> bool:
    """NumPy drops the zero bytes that end a value of type S, which one UUID in 256 has."""
    if values.dtype != "S16" or values.ndim != 1:
        return False
    cells = values[:, None].view(np.uint8)
    is_uuid = (cells[:, 6] >> 4 == 4) & (cells[:, 8] >> 6 == 2)
    return 2 * int(is_uuid.sum()) > len(values)


def _fixed_width_column(values: Array) -> Column:
    kind = values.dtype.kind
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    cells = values.view(np.uint32 if kind == "U" else np.uint8).reshape(len(values), -1)
    if kind == "U" and cells.max() > 127:
        return _long_text(texts := values.tolist()) or texts
    lengths = np.full(len(cells), cells.shape[1]) if kind == "V" else np.strings.str_len(values)
    cells = cells.astype(np.uint8, copy=False)
    if lengths.min() < cells.shape[1]:
        cells = cells[np.arange(cells.shape[1]) < lengths[:, None]]
    return Text.of_lengths(cells.ravel(), lengths).to_arrow(binary=kind != "U")


def _is_timestamp(kind: type) -> bool:
    return issubclass(kind, datetime) and kind.__name__ not in _MISSING_TYPES


def _needs_no_check(kind: type) -> bool:
    return kind in _NEVER_MISSING or (
        issubclass(kind, Hashable)
        and not issubclass(kind, Number | np.generic | tuple | datetime)
        and kind.__name__ not in _MISSING_TYPES
    )


def _checked(value: Any, row: int, place: Place) -> Hashable:
    """Text is kept as it is, since a domain of tokens reads its characters."""
    if type(value) in _NEVER_MISSING:
        return value  # type: ignore[no-any-return]
    if type(value).__name__ in _MISSING_TYPES:
        _missing(row, place)
    if isinstance(value, np.generic | np.ndarray):
        value = from_numpy(value)
    if isinstance(value, list | tuple):
        return tuple([_checked(cell, row, place) for cell in value])
    # A float stays one, so that a domain of integers can tell that it may have been rounded.
    if not isinstance(value, str | float):
        value = canonical(value)
    if not isinstance(value, Hashable):
        raise InputError(f"the {type(value).__name__} at {place(row)} is not a hashable value")
    if value is None or (isinstance(value, Number) and value != value):
        _missing(row, place)
    return value
