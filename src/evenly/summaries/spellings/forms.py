"""What a label would mean, if how it is written did not matter."""

import math
import re
import unicodedata
from collections.abc import Hashable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from evenly.core.labels import canonical

_TRUTHS = {"true": 1, "false": 0}
_DIGITS_OF_A_FLOAT = 17
_LARGEST_FLOAT32 = 3e38
_LONGEST_FIGURE = 300
_LONGEST_BITS = 4096  # Python refuses to write a very long integer in decimal.
# A bare exponent, as in 12e4, is far more often part of a hex token than a number.
_NUMBER = re.compile(
    r"[+-]?(([0-9]+\.[0-9]*|\.[0-9]+)(e[+-]?\d\d?)?|[0-9]+(e[+-]\d\d?)?)"
).fullmatch
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:(?P<mark>[,' _])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?"
    r"|(?P<dot>\.)\d{3}(?:(?:\.\d{3})+(?:,\d+)?|,\d+))"
).fullmatch
# As in aB3 or XYz, but not in iPhone or NewYork.
_SCRAMBLED = re.compile(r"[a-z][A-Z](?![a-z]{2})|[A-Z]{2}[a-z]").search
_QUOTED = re.compile(r"""b?(["'])(.+)\1""").fullmatch
_UUID = re.compile(r"\w{8}(-\w{4}){3}-\w{12}").fullmatch
_AMOUNT = re.compile(r"([$€£]?) ?(.*?\d) ?([%€]?)").fullmatch
_IN_ASCII = {0x2018: "'", 0x2019: "'", 0x2212: "-"} | {0xFEE0 + n: chr(n) for n in range(33, 127)}
_SCRAMBLED_SHARE = 0.05
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Letters whose lower case is their folded one, and that have one composed form.
_LETTER = r"A-Za-z\xc0-\xde\xe0-\xff\u0400-\u045f\u4e00-\u9fff"
_SYMBOL = rf"[{_LETTER}!#-&(-~]"  # No quote or space.
_NOT_WORDS = r"(?i:true$|false$)|[A-Za-z]++[-/. ]\d++,?[-/. ]\d|.{8}-.{4}-|\d++[A-Za-z][+-]"
is_plain = re.compile(rf"(?!{_NOT_WORDS})[0-9]*+[{_LETTER}]{_SYMBOL}*+(?: {_SYMBOL}++)*+").fullmatch
"""Quick, and true of most text that is no truth value, date, UUID or number."""
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(?:z|utc|([+-])(\d\d):?(\d\d)?)?"
_TIME = re.compile(_CLOCK).fullmatch
_DATE = re.compile(
    rf"(\d{{1,4}}|[a-z]{{3,9}})([-/. ])(\d\d?|[a-z]{{3,9}}),?\2(\d{{1,4}})(?:[t ]{_CLOCK})?"
).fullmatch


class Moment(NamedTuple):
    """A date or a time, in UTC if it has a zone."""

    second: datetime
    fraction: str


def text_of(label: Hashable) -> str:
    if isinstance(label, int) and label.bit_length() > _LONGEST_BITS:
        return hex(label)
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def meaning(label: Hashable, day_first: bool = False) -> Hashable:
    """A number, a moment, or else the text that can be seen, in its own letter case."""
    if isinstance(label, int | float):
        return label
    if isinstance(label, str) and is_plain(label):
        return label
    text = _visible(text_of(label))
    if (lower := text.lower()) in _TRUTHS:
        return _TRUTHS[lower]
    if _UUID(text):
        return text.replace("-", "")
    if len(text) > _LONGEST_FIGURE:
        return text
    if (amount := _AMOUNT(lower)) and (number := _number(amount[2])) is not None:
        return (number, unit) if (unit := amount[1] + amount[3]) else number
    try:
        return _moment(lower, day_first) or text
    except (ValueError, OverflowError):
        return text


def is_moment(label: Hashable) -> bool:
    return any(isinstance(meaning(label, day_first), Moment) for day_first in (False, True))


def look_random(texts: list[str]) -> bool:
    """Whether they mix letter case, or end in as many symbols, as no spelling of words does."""
    if len(set(map(len, texts))) == 1 and len({text[-1:] for text in texts}) > len(ascii_letters):
        return True
    return sum(map(bool, map(_SCRAMBLED, texts))) > _SCRAMBLED_SHARE * len(texts)


def cells_of(label: Hashable) -> list[Hashable]:
    return (
        [cell for part in label for cell in cells_of(part)] if isinstance(label, tuple) else [label]
    )


def as_float32(value: float) -> float:
    return float(np.float32(value)) if abs(value) < _LARGEST_FLOAT32 else value


def sure_roundings(value: float) -> Iterator[float]:
    """Shorter floats that would hardly occur beside this one, unless they stood for it."""
    if abs(value) >= _LARGEST_FLOAT32:
        return
    narrow = as_float32(value)
    # Neither 0.5 nor a multiple of 2^-30 is the trace of a conversion.
    if math.frexp(value)[0] * 2**45 % 1 and float(str(np.float32(narrow))) != narrow:
        yield narrow
    if abs((short := float(f"{value:.10g}")) - value) <= 2 * math.ulp(value):
        yield short


def all_roundings(value: float) -> Iterator[float]:
    """Also what pandas leaves of a float or a float32 in JSON, and what a spreadsheet does."""
    yield from (short for short in sure_roundings(value) if short != value)
    narrow = as_float32(value)
    if value != narrow and value in (round(narrow, 10), float(f"{narrow:.9g}")):
        yield float(str(np.float32(narrow)))
    if float(f"{value:.12g}") != value:
        shorter = round(value, 10), float(f"{value:.15g}"), float(f"{value:.16g}")
        yield from filter(None, shorter)


def _visible(text: str) -> str:
    if not text.isascii():
        shown = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
        text = unicodedata.normalize("NFC", shown).translate(_IN_ASCII) or text
    # A space, a tab and a line end are different characters of a text.
    text = " ".join(text.split()) or text
    return quoted[2] if (quoted := _QUOTED(text)) else text


def _number(text: str) -> Hashable | None:
    if text == "00":  # Roulette has both 0 and 00.
        return None
    if grouped := _GROUPED(text):
        text = text.replace(grouped["mark"] or grouped["dot"], "")
    if not _NUMBER(text := text.replace(",", ".")):
        return None
    exact = Decimal(text)
    if exact == int(exact):
        return int(exact)
    fits = "e" in text or len(text.strip("+-0.")) <= _DIGITS_OF_A_FLOAT + 1
    return canonical(float(exact)) if fits else exact


def _moment(text: str, day_first: bool) -> Moment | None:
    if found := _DATE(text):
        first, mark, middle, last, *clock = found.groups()
        if len(first) == 4 and first.isdigit():
            year, month, day = first, middle, last
        elif len(last) == 4 or (len(last) == 2 and (mark == "/" or middle.isalpha())):
            year = last if len(last) == 4 else f"{19 if last >= '69' else 20}{last}"
            swapped = middle.isalpha() or (day_first and first.isdigit())
            month, day = (middle, first) if swapped else (first, middle)
        else:
            return None
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        start = datetime(int(year), number, int(day))
    elif found := _TIME(text):
        start, clock = datetime(2, 1, 1), list(found.groups())
    else:
        return None
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = clock
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour or 0)
    moment = start.replace(hour=hours, minute=int(minute or 0), second=int(second or 0))
    offset = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    return Moment(moment + offset if sign == "-" else moment - offset, (fraction or "").rstrip("0"))
