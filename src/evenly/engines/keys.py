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
from evenly.counting.kinds import SCALARS, Family, Keyer, Kind, rows_of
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


_NUMBERS: dict[int, Any] = {Family.INTEGER: "<u8", Tag.NEGATIVE: "<i8", Tag.CODE: "<u8"}
_NUMBERS |= SCALARS.items()
_ROWS: dict[int, str] = {Family.TUPLE: "<u8", Tag.SIGNED: "<i8"}
_ROWS |= {Tag[f"ROW_OF_{size}"]: f"<u{size}" for size in (1, 2, 4, 8)}
_PICKLED_ALIKE = (float, bytes, UUID, Decimal, Fraction, Enum, date, time, timedelta, FineTime)
_PANDAS_VALUES = ("Period", "Interval")


def code_keys(codes: Array) -> Array:
    """Single codes are widened, as their type may differ from one batch to the next."""
    if codes.ndim == 1:
        return tagged(Tag.CODE, codes.astype("<u8"))
    tag = Tag[f"ROW_OF_{codes.itemsize}"]
    return tagged(tag, codes.astype(_ROWS[tag], copy=False))


def label_keys(columns: tuple[Column, ...], may_clash: bool = True) -> Iterator[Piece]:
    keyer = Keyer()
    for kind, keys, rows in keyer.split(columns):
        if kind.family is Family.OBJECT:
            pieces = _object_keys(keyer.labels(kind, keys), may_clash)
        elif kind.family in (Family.INTEGER, Family.TUPLE):
            pieces = _integer_keys(keyer.values(kind, keys))
        else:
            pieces = iter([(tagged(kind.family, keys), None)])
        yield from _within(pieces, rows)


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
    return rows_of(column_of(keys)) if len(keys) else []


def _within(pieces: Iterator[Piece], rows: IntArray | None) -> Iterator[Piece]:
    for keys, some in pieces:
        yield keys, some if rows is None else rows if some is None else rows[some]


def _integer_keys(values: Array) -> Iterator[Piece]:
    tags = (Family.INTEGER, Tag.NEGATIVE) if values.ndim == 1 else (Family.TUPLE, Tag.SIGNED)
    if values.dtype.kind == "u":
        yield tagged(tags[0], values.astype("<u8", copy=False)), None
        return
    negative = (values < 0).reshape(len(values), -1).any(axis=1)
    for tag, rows in zip(tags, map(np.flatnonzero, (~negative, negative)), strict=True):
        if len(rows):
            yield tagged(tag, values[rows].astype("<i8", copy=False)), rows


def _object_keys(labels: list[Hashable], may_clash: bool) -> Iterator[Piece]:
    """A Keyer holds 2^63 as an object once it has met -1, so such integers get a second one."""
    again = np.array([may_clash and _is_integral(label) for label in labels])
    if len(rows := np.flatnonzero(again)):
        yield from _within(label_keys(([labels[row] for row in rows],), False), rows)
    if len(rows := np.flatnonzero(~again)):
        pickles = Text.of_bytes([_pickled(labels[row]) for row in rows])
        pieces = ((tagged(Family.OBJECT, data), some) for some, data in pickles.by_length())
        yield from _within(pieces, rows)


def _is_integral(label: Hashable) -> bool:
    return all(isinstance(cell, int) for cell in (label if isinstance(label, tuple) else [label]))


def _pickled(label: Hashable) -> bytes:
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
    if isinstance(label, _PICKLED_ALIKE) or type(label).__name__ in _PANDAS_VALUES:
        return label
    raise InputError(
        f"an engine cannot group the {type(label).__name__} {words.label(label)}: "
        "list the values as the domain, or turn them into text"
    )
