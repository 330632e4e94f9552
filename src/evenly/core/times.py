"""Dates, times and durations: one form for each, whichever library or unit holds it."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import repeat
from operator import attrgetter, sub
from typing import Any

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError

_DAY = 86_400 * 10**6
_MIDNIGHT = time()
_ANY_DAY = date(2000, 1, 1)
_EPOCH = datetime(1970, 1, 1)
# In microseconds: the years 1 to 9999, and about 292,000 years either way.
_LIMITS = {"M": (-719_162 * _DAY, 2_932_897 * _DAY - 1), "m": (1 - 2**63, 2**63 - 1)}
_FAULTS = {
    "M": "a date that is infinite, outside the years 1 to 9999 or finer than a nanosecond",
    "m": "a duration that is over 290,000 years or finer than a nanosecond",
}
_MICROSECONDS = {"D": _DAY, "h": 3600 * 10**6, "m": 60 * 10**6, "s": 10**6, "ms": 1000, "us": 1}


@dataclass(frozen=True)
class FineTime:
    """A time between two microseconds, which Python's own types cannot hold."""

    coarse: datetime | time | timedelta
    nanoseconds: int
    """From 1 to 999."""

    def __str__(self) -> str:
        if isinstance(self.coarse, timedelta):
            text = str(self.coarse) + ("" if self.coarse.microseconds else ".000000")
        else:
            text = self.coarse.isoformat(timespec="microseconds").replace("T", " ")
        end = text.index(".") + 7
        return f"{text[:end]}{self.nanoseconds:03}{text[end:]}"


def coarse_of(label: Any) -> Any:
    """A time without its nanoseconds. Any other label stays as it is."""
    return label.coarse if isinstance(label, FineTime) else label


def unusable_time(kind: str, place: str = "the input") -> InputError:
    return InputError(f"{place} has {_FAULTS[kind]}; give such values as text")


def plain_time(value: date | time | timedelta) -> Hashable:
    """Python's own type, in UTC if it has a zone. A midnight with no zone is its date."""
    if value != value:
        return value
    if isinstance(value, timedelta):
        duration = timedelta(value.days, value.seconds, value.microseconds)
        return with_nanoseconds(duration, getattr(value, "nanoseconds", 0))
    if isinstance(value, time):
        return _plain_moment(datetime.combine(_ANY_DAY, value)).timetz()
    if not isinstance(value, datetime):
        return date(value.year, value.month, value.day)
    moment, nanoseconds = _plain_moment(value), getattr(value, "nanosecond", 0)
    if not nanoseconds and moment.tzinfo is None and moment.time() == _MIDNIGHT:
        return moment.date()
    return with_nanoseconds(moment, nanoseconds)


def in_usual_unit(values: Array) -> tuple[Array, Array | None]:
    """NumPy's times in a unit from days to nanoseconds, and a mask of any that are unusable.

    Durations in months or years have no fixed length, and come as their numbers.
    """
    kind, (unit, _) = values.dtype.kind, np.datetime_data(values.dtype)
    if kind == "m" and unit in ("Y", "M", "generic"):
        return values.astype(np.int64), None
    if unit not in _MICROSECONDS:
        unit = "D" if unit in ("Y", "M", "W", "generic") else "ns"
    usual = np.ascontiguousarray(values, f"{kind}8[{unit}]")
    if usual.dtype != values.dtype and (changed := usual.astype(values.dtype) != values).any():
        return usual, changed
    if unit == "ns" or not usual.size:
        return usual, None
    ticks, (low, high) = usual.view(np.int64), _LIMITS[kind]
    low, high = -(-low // _MICROSECONDS[unit]), high // _MICROSECONDS[unit]
    if low <= ticks.min() and ticks.max() <= high:
        return usual, None
    return usual, (ticks < low) | (ticks > high)


def microseconds_of(values: Array) -> tuple[IntArray, Array | None]:
    """Times in a usual unit as whole microseconds, and the nanoseconds left, if any are."""
    ticks, (unit, _) = values.view(np.int64), np.datetime_data(values.dtype)
    if unit != "ns":
        return ticks if unit == "us" else ticks * _MICROSECONDS[unit], None
    whole = ticks // 1000
    rest = ticks - whole * 1000
    return whole, rest if rest.any() else None


def time_labels(values: Array, zoned: bool = False) -> list[Any]:
    """A 1-D array in a usual unit as plain times, which are in UTC if `zoned`.

    NumPy's own list has integers for nanoseconds.
    """
    whole, rest = microseconds_of(values)
    if zoned:
        labels = whole.view("m8[us]").astype(object) + np.array(_EPOCH.replace(tzinfo=UTC))
    else:
        coarse = whole.view(f"{values.dtype.kind}8[us]")
        labels = coarse.astype(object)
        if values.dtype.kind == "M":
            days = whole % _DAY == 0
            days = days if rest is None else days & (rest == 0)
            labels[days] = coarse[days].astype("M8[D]").astype(object)
    plain: list[Any] = labels.tolist()
    return plain if rest is None else list(map(with_nanoseconds, plain, rest.tolist()))


def moments_of(values: list[Any], zoned: bool) -> Array | None:
    """Python's datetimes as an array, in UTC if `zoned`. NumPy's own way is several times slower.

    None if some differ from `zoned`, or lie outside the years 1 to 9999 in UTC.
    """
    try:
        since = list(map(sub, values, repeat(_EPOCH.replace(tzinfo=UTC if zoned else None))))
    except TypeError:
        return None
    days, seconds, microseconds = (
        np.fromiter(map(attrgetter(part), since), np.int64, len(since))
        for part in ("days", "seconds", "microseconds")
    )
    moments, unusable = in_usual_unit((days * _DAY + seconds * 10**6 + microseconds).view("M8[us]"))
    return moments if unusable is None else None


def numpy_time(value: Any) -> Hashable:
    """A datetime64 or timedelta64 as a plain time, or None for NaT."""
    if np.isnat(value):
        return None
    values, unusable = in_usual_unit(np.array([value]))
    if unusable is not None:
        raise unusable_time(values.dtype.kind)
    label: Hashable = time_labels(values)[0] if values.dtype.kind in "Mm" else int(values[0])
    return label


def times_of_day(values: Array) -> list[Hashable]:
    """Of moments in a usual unit."""
    return [
        FineTime(label.coarse.time(), label.nanoseconds)  # type: ignore[union-attr]
        if isinstance(label, FineTime)
        else label.time()
        for label in time_labels(values, zoned=True)
    ]


def _plain_moment(moment: datetime) -> datetime:
    """Within a zone, Python takes the two 01:30s of the night the clocks go back for one."""
    if not 1 <= moment.year <= 9999:
        raise unusable_time("M")
    if moment.utcoffset() is not None:
        with suppress(OverflowError):
            moment = moment.astimezone(UTC)
    if type(moment) is datetime and not moment.fold:
        return moment
    return datetime.combine(moment.date(), moment.timetz()).replace(fold=0)


def with_nanoseconds(coarse: datetime | timedelta, nanoseconds: int) -> Hashable:
    return FineTime(coarse, nanoseconds) if nanoseconds else coarse
