"""Reading a column's cells as numbers. An integer never passes through a float."""

import math
import re
from array import array
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.core.columns import as_list, bytes_of, numbers_of
from evenly.core.labels import canonical

EXACT_FLOATS = 2**53
"""From here on, a float may be a rounded integer."""

_SPELLED = re.compile(r"\s*([+-]?[0-9]{1,4300})(?:\.0*)?\s*")


def whole_number(value: object) -> int | None:
    """What a domain of integers reads: `canonical`'s integers, and "07", " +7 " or "7.0" too."""
    if isinstance(value, float | np.floating) and abs(float(value)) >= EXACT_FLOATS:
        return None
    label = canonical(value)
    if isinstance(label, bytes):
        label = label.decode("latin-1")
    if isinstance(label, str):
        return int(spelled[1]) if (spelled := _SPELLED.fullmatch(label)) else None
    return int(label) if isinstance(label, Integral) else None


def machine_integers(column: Column) -> Array | None:
    """The column as a contiguous integer array, or None if it must be read value by value."""
    if isinstance(column, list):
        return integer_array(column)
    if not isinstance(column, np.ndarray):
        return _from_text(column)
    if column.dtype.kind in "iu":
        return np.ascontiguousarray(column, column.dtype.newbyteorder("="))
    if column.dtype.kind == "f" and float(np.abs(column).max()) < exact_floats(column):
        integers = column.astype(np.int64)
        return integers if (integers == column).all() else None
    return None


def exact_floats(column: Column) -> int:
    """The size from which this column's floats may be rounded integers."""
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return min(2 << np.finfo(column.dtype).nmant, EXACT_FLOATS)
    return EXACT_FLOATS


def integer_array(column: list[Any]) -> Array | None:
    """Unlike np.array, it takes nothing but integers, and never turns large ones into floats."""
    with suppress(TypeError, ValueError):
        return np.frombuffer(bytearray(column), np.uint8)
    for type_code in "LQq":
        with suppress(TypeError, OverflowError):
            return np.asarray(array(type_code, column))
    return None


def as_floats(column: Column) -> Array:
    """The values, with NaN for each that is no number."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu":
        return column
    if not isinstance(column, list | np.ndarray):
        with suppress(ValueError, NotImplementedError):
            return numbers_of(column.cast("float64"), np.float64)
    values = as_list(column)
    try:
        return np.fromiter(map(float, values), np.float64, len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([_float_or_nan(value) for value in values])


def _float_or_nan(value: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _from_text(column: Any) -> Array | None:
    # Arrow would read 0x10 as 16.
    if bytes_of(column)[0].max(initial=0) <= ord("9"):
        for dtype in (np.int64, np.uint64):
            with suppress(ValueError, NotImplementedError):
                return numbers_of(column.cast(dtype.__name__), dtype)
    return None
