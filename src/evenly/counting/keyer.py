"""Turns values of any type into arrays of keys, which are equal exactly when the values are.

Within a kind, keys sort as their labels do.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.columns import end_to_end, holds_times, integer_rows, uuid_rows
from evenly.core.labels import canonical, sort_key
from evenly.core.times import FineTime, microseconds_of, moments_of, time_labels
from evenly.counting.kinds import (
    IN_ARRAYS,
    INTEGERS,
    SCALARS,
    Family,
    Kind,
    form_of,
    long_width,
    rows_of,
)
from evenly.counting.lookup import Listed, Lookup
from evenly.counting.rows import take
from evenly.counting.text import Text, as_strings, parse_digits, spelling_integers

_SHORT = 64
_PARSED_DIGITS = 4300
_SURROGATES = "surrogatepass"
_TIMES = {"M": (Family.MOMENT, Family.FINE_MOMENT), "m": (Family.DURATION, Family.FINE_DURATION)}
_YEAR_ONE = np.datetime64("0001-01-01", "us")


class Keys(NamedTuple):
    kind: Kind
    keys: Array
    rows: IntArray | None = None
    """Which rows of the input these are, or None for all of them."""

    def within(self, rows: IntArray | None) -> "Keys":
        """The same keys, where the input was itself these rows of a larger one."""
        if rows is None:
            return self
        return self._replace(rows=rows if self.rows is None else rows[self.rows])


class Keyer:
    """Keys from one Keyer can be compared across batches."""

    def __init__(self) -> None:
        self._objects: dict[Hashable, int] = {}
        self._top_bit: str | None = None
        """What a 64-bit key's top bit means: whichever of "negative" and "large" came first."""

    def split(self, columns: tuple[Column, ...]) -> Iterator[Keys]:
        """Keys for at least one row."""
        column = columns[0].lookup if isinstance(columns[0], Listed) else columns[0]
        if len(columns) > 1:
            return self._of_columns(columns)
        if isinstance(column, list):
            return self._of_list(column)
        if isinstance(column, Lookup):
            return self._of_lookup(column)
        if not isinstance(column, np.ndarray):
            family = Family.BYTES if "binary" in str(column.type) else Family.TEXT
            return self._of_text(Text.of_arrow(column), family)
        if column.dtype.kind in "iu":
            return self._of_integers(column)
        if holds_times(column):
            return self._of_times(column)
        return self._of_floats(column) if column.ndim == 1 else self._of_list(rows_of(column))

    def values(self, kind: Kind, keys: Array) -> Array:
        """The keys of the families in IN_ARRAYS as a column of their labels.

        Timestamps with a zone come in UTC, but without it.
        """
        if kind.family is Family.ZONED_MOMENT:
            ticks = np.ascontiguousarray(keys).view(">i8")[:, 0]
            return np.asarray(_YEAR_ONE + ticks.astype("m8[us]"))
        if kind.family in SCALARS:
            return keys.astype(np.uint64, copy=False).view(SCALARS[kind.family])
        if kind.family in (Family.INTEGER, Family.TUPLE) and self._top_bit == "negative":
            return keys.astype(np.int64)
        return keys

    def labels(self, kind: Kind, keys: Array) -> list[Hashable]:
        if kind.family is Family.OBJECT:
            objects = list(self._objects)
            return [objects[key] for key in keys.tolist()]
        if kind.family in IN_ARRAYS:
            return rows_of(self.values(kind, keys))
        if kind.family is Family.ZONED_MOMENT:
            return time_labels(self.values(kind, keys), zoned=True)
        data, width = keys.tobytes(), kind.width
        rows: list[Any] = [data[row * width : (row + 1) * width] for row in range(len(keys))]
        if kind.family is Family.TEXT:
            return [row.decode(errors=_SURROGATES) for row in rows]
        if kind.family is Family.UUID:
            return [UUID(bytes=row) for row in rows]
        return [int.from_bytes(row) for row in rows] if kind.family is Family.LONG else rows

    def sortable(self, kind: Kind, keys: Array) -> Array:
        """A 1-D array that sorts as the labels do."""
        if kind.family is Family.OBJECT:
            labels = self.labels(kind, keys)
            return np.argsort(sorted(range(len(labels)), key=lambda row: sort_key(labels[row])))
        values = self.values(kind, keys)
        if values.ndim == 1:
            return values.view(np.int64) if holds_times(values) else values
        if values.dtype.kind == "i":  # With the sign bit flipped, negative numbers come first.
            values = values.view(np.uint64) ^ np.uint64(2**63)
        return as_strings(values.astype(values.dtype.newbyteorder(">"), copy=False))

    def _of_lookup(self, column: Lookup) -> Iterator[Keys]:
        if len(rows := np.flatnonzero(column.indices >= 0)):
            yield from _within(rows, self.split((take(column.values, column.indices[rows]),)))
        if len(rows := np.flatnonzero(column.indices < 0)):
            [(kind, key, _)] = self._of_objects([None])
            yield Keys(kind, key.repeat(len(rows), axis=0), rows)

    def _of_integers(self, values: Array) -> Iterator[Keys]:
        kind = INTEGERS if values.ndim == 1 else Kind(Family.TUPLE, values.shape[1])
        top_bit = None
        if values.dtype.kind == "i" and values.min() < 0:
            top_bit, values = "negative", values.astype(np.int64, copy=False)
        elif values.dtype == np.uint64 and self._top_bit != "large" and _has_top_bit(values):
            top_bit = "large"
        self._top_bit = self._top_bit or top_bit
        keys = np.ascontiguousarray(values).view(f"u{values.itemsize}")
        if top_bit in (None, self._top_bit):
            yield Keys(kind, keys)
            return
        clashes = (keys.view(np.int64) < 0).reshape(len(keys), -1).any(axis=1)
        yield from _within(np.flatnonzero(clashes), self._of_objects(rows_of(values[clashes])))
        if not clashes.all():
            yield Keys(kind, keys[~clashes], np.flatnonzero(~clashes))

    def _of_floats(self, values: Array) -> Iterator[Keys]:
        values = values.astype(np.float64, copy=False)
        whole = (values == np.floor(values)) & np.isfinite(values)
        if not whole.any():
            yield Keys(Kind(Family.FRACTION), values.view(np.uint64))
            return
        if not whole.all():
            yield Keys(Kind(Family.FRACTION), values[~whole].view(np.uint64), (~whole).nonzero()[0])
        values, rows = values[whole], np.flatnonzero(whole)
        if np.abs(values).max() < 2**63:
            yield from _within(rows, self._of_integers(values.astype(np.int64)))
        else:
            yield from _within(rows, self._of_list(values.tolist()))

    def _of_times(self, values: Array) -> Iterator[Keys]:
        coarse, fine = map(Kind, _TIMES[values.dtype.kind])
        whole, rest = microseconds_of(values)
        if rest is None:
            yield Keys(coarse, whole.view(np.uint64))
            return
        yield Keys(fine, values[rest != 0].view(np.uint64), np.flatnonzero(rest))
        if len(rows := np.flatnonzero(rest == 0)):
            yield Keys(coarse, whole[rows].view(np.uint64), rows)

    def _of_text(self, text: Text, family: Family) -> Iterator[Keys]:
        for rows, data in text.by_length():
            kind = Kind(family, data.shape[1])
            numbers = spelling_integers(data) if family is Family.TEXT else np.empty(0, np.int64)
            if not len(numbers):
                yield Keys(kind, data, rows)
                continue
            for keys in self._of_digits(kind, data.take(numbers, axis=0)):
                yield keys.within(numbers).within(rows)
            if len(others := np.delete(np.arange(len(data)), numbers)):
                yield Keys(kind, data.take(others, axis=0), others).within(rows)

    def _of_digits(self, kind: Kind, data: Array) -> Iterator[Keys]:
        for rows, values in parse_digits(data):
            if values is not None:
                found = self._of_integers(values)
            elif kind.width <= _PARSED_DIGITS:
                found = self._of_list(list(map(int, as_strings(data[rows]).tolist())))
            else:
                found = self._of_labels(list(map(canonical, self.labels(kind, data[rows]))))
            yield from _within(rows, found)

    def _of_columns(self, columns: tuple[Column, ...]) -> Iterator[Keys]:
        arrays = [c for c in columns if isinstance(c, np.ndarray) and c.ndim == 1]
        arrays = [array for array in arrays if array.dtype.kind in "iu"]
        if len(arrays) == len(columns) and np.result_type(*arrays).kind in "iu":
            return self._of_integers(np.stack(arrays, axis=1))
        return self._of_list(list(zip(*map(rows_of, columns), strict=True)))

    def _of_list(self, values: list[Hashable]) -> Iterator[Keys]:
        first = values[0]
        if len(values) > _SHORT and isinstance(first, str) and (text := Text.of_strings(values)):
            return self._of_text(text, Family.TEXT)
        if (rows := uuid_rows(values)) is not None:
            return iter([Keys(Kind(Family.UUID, 16), rows)])
        if type(first) is datetime and set(map(type, values)) == {datetime}:
            zoned = first.tzinfo is not None
            if (moments := moments_of(values, zoned)) is not None:
                return iter([_zoned_keys(moments)]) if zoned else self._of_times(moments)
        if isinstance(first, int):
            # The width of the widest among the first few nearly always holds them all.
            width = max(long_width(value) for value in values[:_SHORT] if isinstance(value, int))
            if width and (rows := integer_rows(values, width)) is not None:
                return self._of_long(values, rows)
        return self._of_labels(list(map(canonical, values)))

    def _of_long(self, values: list[Hashable], rows: Array) -> Iterator[Keys]:
        kind, words = Kind(Family.LONG, rows.shape[1]), rows.view(np.uint64)
        fills = (words[:, 0] if kind.width == 16 else words[:, 0] | words[:, 1]) != 0
        if fills.all():
            yield Keys(kind, rows)
            return
        yield Keys(kind, rows[fills], np.flatnonzero(fills))
        narrower = np.flatnonzero(~fills)
        yield from _within(narrower, self._of_labels([values[row] for row in narrower.tolist()]))

    def _of_labels(self, labels: list[Hashable]) -> Iterator[Keys]:
        rows_by_form: dict[Hashable, list[int]] = defaultdict(list)
        for row, label in enumerate(labels):
            rows_by_form[form_of(label)].append(row)
        for form, rows in rows_by_form.items():
            yield from _within(np.array(rows), self._of_form(form, [labels[row] for row in rows]))

    def _of_form(self, form: Any, labels: list[Any]) -> Iterator[Keys]:
        family, detail = form
        if family in (Family.INTEGER, Family.TUPLE):
            yield from self._of_integers(np.array(labels, detail[0]))
        elif family is Family.FRACTION:
            yield Keys(Kind(family), np.array(labels).view(np.uint64))
        elif family in SCALARS:
            yield from self._of_times(_time_array(labels, SCALARS[family]))
        elif family is Family.ZONED_MOMENT:
            yield from self._of_list(labels)
        elif family is Family.OBJECT:
            yield from self._of_objects(labels)
        elif family in (Family.LONG, Family.UUID):
            data = end_to_end(int(label).to_bytes(detail) for label in labels)
            yield Keys(Kind(family, detail), data.reshape(-1, detail))
        else:
            if family is Family.TEXT:
                labels = [label.encode(errors=_SURROGATES) for label in labels]
            for rows, data in Text.of_bytes(labels).by_length():
                yield Keys(Kind(family, data.shape[1]), data, rows)

    def _of_objects(self, labels: list[Hashable]) -> Iterator[Keys]:
        objects = self._objects
        keys = [objects.setdefault(label, len(objects)) for label in labels]
        yield Keys(Kind(Family.OBJECT), np.array(keys, np.uint64))


def _within(rows: IntArray, found: Iterator[Keys]) -> Iterator[Keys]:
    return (keys.within(rows) for keys in found)


def _has_top_bit(values: Array) -> bool:
    return bool(values[:64].max() >> 63 or values.max() >> 63)


def _zoned_keys(moments: Array) -> Keys:
    ticks = (moments - _YEAR_ONE).astype(">i8")
    return Keys(Kind(Family.ZONED_MOMENT, 8), ticks.view(np.uint8).reshape(-1, 8))


def _time_array(labels: list[Any], dtype: np.dtype[Any]) -> Array:
    if not isinstance(labels[0], FineTime):
        return np.array(labels, dtype)
    whole = np.array([label.coarse for label in labels], f"{dtype.kind}8[us]").view(np.int64)
    ticks: Array = whole * 1000 + [label.nanoseconds for label in labels]
    return ticks.view(dtype)
