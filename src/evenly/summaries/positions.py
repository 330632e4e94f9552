"""Where values lie on a line, if they are numbers, dates or times, or text that spells them.

Positions keep the order of the values. They never say which values are equal: keys do that.
"""

import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum, auto
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.labels import canonical
from evenly.core.times import coarse_of, time_labels
from evenly.counting.kinds import SCALARS, Family
from evenly.counting.summary import KeyedRows
from evenly.counting.text import as_strings

_LARGEST = sys.float_info.max
_FINEST_SPAN = (2**63 - 1) // 1000
"""The microseconds that fit 64 bits as nanoseconds."""
_DATE = len("2024-01-31")


def _among(characters: bytes) -> Array:
    return np.isin(np.arange(256), list(characters))


_IN_NUMBERS = _among(b"0123456789+-.eEInfity")
_IN_DATES = _among(b"0123456789+-.:T Z")


class Line(Enum):
    NUMBERS = auto()
    MOMENTS = auto()
    ZONED_MOMENTS = auto()
    DURATIONS = auto()
    TIMES_OF_DAY = auto()
    NONE = auto()

    def label(self, position: Any) -> Hashable:
        if self is Line.NUMBERS:
            may_be_rounded = isinstance(position, float) and abs(position) > 2**63
            return float(position) if may_be_rounded else canonical(position)
        [label] = time_labels(np.array([position]), zoned=self is Line.ZONED_MOMENTS)
        if self is Line.TIMES_OF_DAY:
            moment: datetime = datetime.min + coarse_of(label)
            return moment.time()
        return canonical(label)


class Placed(NamedTuple):
    line: Line
    positions: Array
    """64-bit integers or floats, or times in microseconds or nanoseconds."""
    rows: IntArray | slice = slice(None)


_NOWHERE = Placed(Line.NONE, np.empty(0))


def placed(block: KeyedRows) -> Iterator[Placed]:
    """A missing value has no place, and leaves the other rows theirs."""
    family, keys = block.kind.family, block.keys
    if family is Family.INTEGER or family in SCALARS:
        yield of_array(block.keyer.values(block.kind, keys))
    elif family is Family.ZONED_MOMENT:
        yield Placed(Line.ZONED_MOMENTS, block.keyer.values(block.kind, keys))
    elif family is Family.LONG:
        with np.errstate(over="ignore"):
            words = keys.view(">u8").T.astype(float)
            yield Placed(Line.NUMBERS, np.polyval(words, 2.0**64))
    elif family is Family.TEXT:
        yield from _of_text(keys)
    elif family is Family.OBJECT:
        yield from _of_objects(block.keyer.labels(block.kind, keys))
    else:
        yield _NOWHERE


def of_array(values: Array) -> Placed:
    if values.dtype.kind in "Mm":
        return Placed(Line.MOMENTS if values.dtype.kind == "M" else Line.DURATIONS, values)
    if values.dtype.kind == "f":
        return Placed(Line.NUMBERS, values.astype(float, copy=False))
    if values.dtype == np.uint64 and values.max() >= 2**63:
        return Placed(Line.NUMBERS, values)
    return Placed(Line.NUMBERS, values.astype(np.int64, copy=False))


def are_continuous(positions: Array) -> bool:
    """Whether any is not a whole number, or not a whole number of days."""
    if positions.dtype.kind in "iu":
        return False
    for some in (positions[:64], positions):
        whole = np.floor(some) if some.dtype.kind == "f" else some.astype(f"{some.dtype.kind}8[D]")
        if (whole != some).any():
            return True
    return False


def common_type(arrays: Sequence[Array]) -> np.dtype[Any]:
    """For positions on one line. It rounds them only if no type holds them all."""
    types = {array.dtype for array in arrays}
    if len(types) == 1:
        return types.pop()
    if (kind := arrays[0].dtype.kind) in "Mm":
        coarse = np.dtype(f"{kind}8[us]")
        fit = all(_fit_nanoseconds(array) for array in arrays if array.dtype == coarse)
        return np.dtype(f"{kind}8[ns]") if fit else coarse
    unsigned = all(array.dtype.kind in "iu" and array.min() >= 0 for array in arrays)
    return np.dtype(np.uint64 if unsigned else float)


def _of_text(cells: Array) -> list[Placed]:
    """Each row holds one cell's bytes."""
    if not cells.size or not _IN_NUMBERS[cells[0, 0]]:
        return [_NOWHERE]
    with suppress(ValueError):
        if _only(_IN_NUMBERS, cells) and not _could_be_dates(cells):
            with np.errstate(over="ignore"):
                return [Placed(Line.NUMBERS, as_strings(cells).astype(float))]
        if _could_be_dates(cells) and _only(_IN_DATES, cells):
            return list(_of_dates(cells))
    return [_NOWHERE]


def _only(allowed: Array, cells: Array) -> bool:
    return bool(allowed[cells[0]].all() and allowed[cells].all())


def _could_be_dates(cells: Array) -> bool:
    if cells.shape[1] < _DATE or cells[0, 4] != ord("-"):
        return False
    return bool((cells[:, [4, 7]] == ord("-")).all() and (cells[:, :4] >= ord("0")).all())


def _of_dates(cells: Array) -> Iterator[Placed]:
    """NumPy has no zones, so they are taken off the text and applied here."""
    width = cells.shape[1]
    marks = _among(b"Z+-")[cells[:, _DATE:]]
    ends = _DATE + np.column_stack([marks, np.ones(len(cells), bool)]).argmax(axis=1)
    for end in np.unique(ends).tolist():
        rows = np.flatnonzero(ends == end)
        text = as_strings(cells[rows, :end])
        if (cells[rows, end - 1] < ord("0")).any() or (text < b"0001").any():
            raise ValueError
        moments = text.astype("M8[us]")
        if end > len("2024-01-31T00:00:00.000000") and _fit_nanoseconds(moments):
            fine = text.astype("M8[ns]")
            moments = fine if (fine != moments).any() else moments
        if end < width:
            zones, numbers = np.unique(as_strings(cells[rows, end:]), return_inverse=True)
            offsets = [time.fromisoformat(f"00:00{zone.decode()}").utcoffset() for zone in zones]
            moments = moments - np.array(offsets, "m8[us]")[numbers]
        yield Placed(Line.ZONED_MOMENTS if end < width else Line.MOMENTS, moments, rows)


def _fit_nanoseconds(coarse: Array) -> bool:
    return bool(np.abs(coarse.view(np.int64)).max() < _FINEST_SPAN)


def _of_objects(labels: list[Hashable]) -> Iterator[Placed]:
    found: dict[Line, dict[int, Any]] = {}
    for row, label in enumerate(labels):
        if label is not None:
            line, position = _of_object(coarse_of(label))
            if line is Line.NONE:
                yield _NOWHERE
                return
            found.setdefault(line, {})[row] = position
    for line, by_row in found.items():
        dtype = {Line.NUMBERS: "f8", Line.ZONED_MOMENTS: "M8[us]"}.get(line, "m8[us]")
        yield Placed(line, np.array(list(by_row.values()), dtype), np.array(list(by_row)))


def _of_object(label: Any) -> tuple[Line, Any]:
    """Keys hold every other number and time. A canonical time with a zone is in UTC."""
    if isinstance(label, Real | Decimal):
        return Line.NUMBERS, float(max(-_LARGEST, min(label, _LARGEST)))
    if isinstance(label, datetime):
        return Line.ZONED_MOMENTS, label.replace(tzinfo=None)
    if isinstance(label, time):
        return Line.TIMES_OF_DAY, datetime.combine(date.min, label, None) - datetime.min
    return Line.NONE, None
