"""The kinds into which values are split. They have none in common, so each is counted alone."""

from collections.abc import Hashable
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum, auto
from typing import NamedTuple
from uuid import UUID

import numpy as np

from evenly.core.batch import Column
from evenly.core.columns import as_list
from evenly.core.times import FineTime, coarse_of


class Family(IntEnum):
    INTEGER = auto()
    TUPLE = auto()
    """Tuples of 64-bit integers."""
    LONG = auto()
    """Integers from 2^64 up, as big-endian bytes."""
    FRACTION = auto()
    """Floats that are not whole, as their bits."""
    TEXT = auto()
    BYTES = auto()
    UUID = auto()
    OBJECT = auto()
    """Anything else, numbered by a dictionary."""
    MOMENT = auto()
    """Dates, and timestamps with no zone, in microseconds."""
    DURATION = auto()
    FINE_MOMENT = auto()
    """Those between two microseconds, in nanoseconds."""
    FINE_DURATION = auto()
    ZONED_MOMENT = auto()
    """Timestamps with a zone, as big-endian microseconds since the year 1 began in UTC."""


SCALARS = {
    Family.FRACTION: np.dtype("f8"),
    Family.MOMENT: np.dtype("M8[us]"),
    Family.DURATION: np.dtype("m8[us]"),
    Family.FINE_MOMENT: np.dtype("M8[ns]"),
    Family.FINE_DURATION: np.dtype("m8[ns]"),
}
"""The families whose keys are the 64 bits of a NumPy value."""
IN_ARRAYS = {Family.INTEGER, Family.TUPLE, *SCALARS}


class Kind(NamedTuple):
    family: Family
    width: int = 0


INTEGERS = Kind(Family.INTEGER)


def form_of(label: Hashable) -> tuple[Family, Hashable]:
    """A canonical label's family, and what else must match for it to share an array."""
    if isinstance(label, str):
        return Family.TEXT, None
    if isinstance(label, int):
        if label >= 2**64:
            return Family.LONG, long_width(label)
        if label >= -(2**63):
            return Family.INTEGER, ("i8" if label < 0 else "u8",)
    elif isinstance(label, bytes):
        return Family.BYTES, None
    elif isinstance(label, UUID):
        return Family.UUID, 16
    elif isinstance(label, float):
        return Family.FRACTION, None
    elif isinstance(label, date | timedelta | FineTime):
        return _time_family(label), None
    elif isinstance(label, tuple) and label and all(isinstance(cell, int) for cell in label):
        low, high = min(label), max(label)
        if high < 2**64 if low >= 0 else low >= -(2**63) and high < 2**63:
            return Family.TUPLE, ("i8" if low < 0 else "u8", len(label))
    return Family.OBJECT, None


def _time_family(label: date | timedelta | FineTime) -> Family:
    coarse, nanoseconds = coarse_of(label), label.nanoseconds if isinstance(label, FineTime) else 0
    if isinstance(coarse, timedelta):
        microseconds = coarse // timedelta(microseconds=1)
        if abs(microseconds * 1000 + nanoseconds if nanoseconds else microseconds) < 2**63:
            return Family.FINE_DURATION if nanoseconds else Family.DURATION
    elif type(coarse) is date or (type(coarse) is datetime and coarse.tzinfo is None):
        return Family.FINE_MOMENT if nanoseconds else Family.MOMENT
    elif type(label) is datetime and label.tzinfo is UTC:
        return Family.ZONED_MOMENT
    return Family.OBJECT


def long_width(value: int) -> int:
    """The bytes in the key of an integer from 2^64 up, and 0 for any other."""
    return -(-value.bit_length() // 128) * 16 if value >= 2**64 else 0


def rows_of(column: Column) -> list[Hashable]:
    """Python values, with a tuple for each row of a 2-D array."""
    values = as_list(column)
    return list(map(tuple, values)) if getattr(column, "ndim", 1) == 2 else values
