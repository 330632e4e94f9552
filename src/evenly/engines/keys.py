"""Values as bytes that are equal exactly when the values are, on whichever machine they are made.

A key is a tag, which is the label's Family or else a Tag, and then the value. Keys come in pieces:
arrays of bytes with one key a row, all of one tag. Nothing is hashed, so no two values can collide.
"""

import pickle
from collections.abc import Hashable, Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum, auto
from fractions import Fraction
from io import BytesIO
from typing import Any
from uuid import UUID

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.errors import InputError
from evenly.core.times import FineTime
from evenly.counting.keyer import Keyer, Keys
from evenly.counting.kinds import SCALARS, Family, Kind, rows_of
from evenly.counting.labels import label_column
from evenly.counting.text import Text

Piece = tuple[Array, IntArray | None]
"""Keys, and which rows of the input they are, or None for all of them."""


class Tag(IntEnum):
    """A Keyer lets a top bit mean either a sign or 2^63. Across machines, the tag must say."""

    NEGATIVE = 128
    SIGNED = auto()
    """A tuple of integers, of which at least one is negative."""
    CODE = auto()
    ROW_OF_1 = auto()
    ROW_OF_2 = auto()
    ROW_OF_4 = auto()
    ROW_OF_8 = auto()
    """A code that is a row of numbers, by the bytes in each."""
    FAULT = auto()
    """No value, but the message of an InputError."""
    OUTSIDE = auto()
    """The same for an OutsideDomainError."""
    DROPPED_ROWS = auto()
    DROPPED_UNITS = auto()
    """No value: the count is of what was left out."""


_NUMBERS: dict[int, Any] = {Family.INTEGER: "<u8", Tag.NEGATIVE: "<i8", Tag.CODE: "<u8"}
_NUMBERS |= SCALARS.items()
_ROWS: dict[int, str] = {Family.TUPLE: "<u8", Tag.SIGNED: "<i8"}
_ROWS |= {Tag[f"ROW_OF_{size}"]: f"<u{size}" for size in (1, 2, 4, 8)}
_SIGNED = {Family.INTEGER: Tag.NEGATIVE, Family.TUPLE: Tag.SIGNED}
_PICKLED_ALIKE = (float, bytes, UUID, Decimal, Fraction, Enum, date, time, timedelta, FineTime)
_PANDAS_VALUES = ("Period", "Interval")


def code_keys(codes: Array) -> Array:
    """Single codes are widened, as their type may differ from one batch to the next."""
    if codes.ndim == 1:
        return tagged(Tag.CODE, codes.astype("<u8"))
    tag = Tag[f"ROW_OF_{codes.itemsize}"]
    return tagged(tag, codes.astype(_ROWS[tag], copy=False))


class _PortableKeyer(Keyer):
    """Its keys do not depend on what it has met before."""

    def _of_integers(self, values: Array) -> Iterator[Keys]:
        """Keys are of a signed type exactly in the rows that hold a negative number."""
        kind = Kind(Family.INTEGER if values.ndim == 1 else Family.TUPLE)
        if values.dtype.kind == "u":
            yield Keys(kind, values.astype("<u8", copy=False))
            return
        negative = (values < 0).reshape(len(values), -1).any(axis=1)
        for dtype, marked in ("<u8", ~negative), ("<i8", negative):
            if len(rows := np.flatnonzero(marked)):
                yield Keys(kind, values[rows].astype(dtype, copy=False), rows)

    def _of_objects(self, labels: list[Hashable]) -> Iterator[Keys]:
        for rows, data in Text.of_bytes(list(map(pickled, labels))).by_length():
            yield Keys(Kind(Family.OBJECT), data, rows)


def label_keys(columns: tuple[Column, ...]) -> Iterator[Piece]:
    for (family, _), keys, rows in _PortableKeyer().split(columns):
        yield tagged(_SIGNED[family] if keys.dtype.kind == "i" else family, keys), rows


def tagged(tag: int, values: Array) -> Array:
    data = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
    return np.concatenate([np.full((len(data), 1), tag, np.uint8), data], axis=1)


def column_of(keys: Array) -> Column:
    """The labels or codes that a piece stands for."""
    tag, data = int(keys[0, 0]), np.ascontiguousarray(keys[:, 1:])
    if tag in _NUMBERS:
        return data.view(_NUMBERS[tag])[:, 0]
    if tag in _ROWS:
        return data.view(_ROWS[tag])
    if tag == Family.OBJECT:
        return [pickle.loads(row.tobytes()) for row in data]
    return label_column(Keyer(), {Kind(Family(tag), data.shape[1]): data})


def labels_of(keys: Array) -> list[Hashable]:
    """A code that is a row comes as a tuple."""
    return rows_of(column_of(keys))


def pickled(label: Hashable) -> bytes:
    pickler = pickle.Pickler(buffer := BytesIO(), protocol=3)
    # With its memo, a pickle would depend on which equal cells are the same object.
    pickler.fast = True
    pickler.dump(_portable(label))
    return buffer.getvalue()


def _portable(label: Hashable) -> Hashable:
    """A canonical label whose pickle is the same on every machine. True is pickled as 1."""
    if isinstance(label, str | int):
        return str.__str__(label) if isinstance(label, str) else int(label)
    if isinstance(label, tuple):
        return tuple(map(_portable, label))
    if label is None or isinstance(label, _PICKLED_ALIKE) or type(label).__name__ in _PANDAS_VALUES:
        return label
    raise InputError(
        f"an engine cannot group the {type(label).__name__} {words.label(label)}: "
        "list the values as the domain, or turn them into text"
    )
