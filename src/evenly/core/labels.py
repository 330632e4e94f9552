"""When two labels are the same value, and how mixed labels are ordered."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np

from evenly.core.times import FineTime, coarse_of, numpy_time, plain_time

# Python refuses to convert more digits than this.
_MOST_DIGITS = 4300
_PLAIN_DECIMAL = re.compile(rf"0|-?[1-9][0-9]{{0,{_MOST_DIGITS - 1}}}")
_ALREADY_PLAIN = {int, bool, bytes, date, FineTime}
# A union that is written in place is made anew for every label.
_NUMPY, _ROWS, _TIMES = (np.generic, np.ndarray), (tuple, list), (date, time, timedelta)
_EXACT = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)


def canonical(label: object) -> Hashable:
    """One form for each value: two labels are the same exactly when these are equal.

    "7", 7.0 and np.int8(7) are 7, while "07" and "7.0" stay text. Every route to a count, however
    it keys its values, must agree with this.
    """
    if type(label) in _ALREADY_PLAIN:
        return label
    if isinstance(label, _NUMPY):
        label = from_numpy(label)
    if isinstance(label, str):
        return int(label) if _PLAIN_DECIMAL.fullmatch(label) else label
    if isinstance(label, float):
        return int(label) if label.is_integer() else float(label)
    if isinstance(label, _ROWS):
        return tuple(map(canonical, label))
    if isinstance(label, _TIMES):
        return plain_time(label)
    if isinstance(label, UUID):
        return UUID(int=label.int)
    if isinstance(label, set | frozenset):
        return frozenset(map(canonical, label))
    if isinstance(label, bytearray | memoryview):
        return bytes(label)
    if isinstance(label, complex) and not label.imag:
        return canonical(label.real)
    return _plain_number(label) if isinstance(label, Decimal | Fraction) else label


def integers_or_text(texts: Sequence[str]) -> list[Hashable]:
    """Labels that could only be given as text: integers if all of them are, or else the text."""
    labels = list(map(canonical, texts))
    return labels if all(isinstance(label, int) for label in labels) else list(texts)


def as_written(labels: Sequence[Hashable]) -> list[Hashable]:
    """Canonical labels to show together. Beside the text "0101", 1101 is text too."""
    widths = {len(label) for label in labels if isinstance(label, str) and label.isdecimal()}
    spans = [range(10 ** (width - 1), 10**width) for width in widths if width <= _MOST_DIGITS]
    return [
        str(label) if type(label) is int and any(label in span for span in spans) else label
        for label in labels
    ]


def sort_key(label: object) -> tuple[int, Any]:
    """Orders any canonical labels: numbers, then text, bytes, tuples and the rest."""
    if isinstance(label, str):
        return 1, label
    if isinstance(label, Real):
        return 0, label
    if isinstance(label, bytes):
        return 2, label
    if isinstance(label, tuple):
        return 3, tuple(map(sort_key, label))
    if isinstance(label, frozenset):
        return 4, sorted(map(sort_key, label))
    coarse = coarse_of(label)
    if isinstance(coarse, timedelta):
        return 6, (coarse, getattr(label, "nanoseconds", 0))
    return 5, ("date" if isinstance(coarse, date) else type(coarse).__name__, str(label))


def from_numpy(value: Any) -> object:
    """Like tolist, which gives integers for some times and leaves a long double as it is."""
    if value.dtype.kind in "Mm":
        return list(value) if value.ndim else numpy_time(value[()])
    if isinstance(value, np.longdouble):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    return value.tolist()


def _plain_number(number: Decimal | Fraction) -> Hashable:
    """The int or float that equals the number exactly, if there is one."""
    if isinstance(number, Decimal):
        if not number.is_finite():
            return float("nan") if number.is_nan() else float(number)
        number = number.normalize(_EXACT)
        if abs(number.adjusted()) >= _MOST_DIGITS:
            return number
    with suppress(OverflowError):
        for plain in (int(number), float(number)):
            if plain == number:
                return plain
    return number
