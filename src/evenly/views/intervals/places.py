"""Where labels lie on a line, if they are numbers, dates or times, or text that spells them."""

import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

from evenly.core.times import FineTime

NO_PLACE = (TypeError, ValueError, ArithmeticError)
"""What placing or comparing labels may raise."""
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,9})?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def value_order(labels: Sequence[Hashable]) -> list[int] | None:
    """None unless all are numbers, or all are dates or times of one kind."""
    types = set(map(type, labels))
    are_places = types <= {int, float} or types == {date}
    try:
        places: Sequence[Any] = labels if are_places else [*map(place, labels)]
        return sorted(range(len(places)), key=places.__getitem__)
    except NO_PLACE:
        return None


def place(label: Any) -> Any:
    if isinstance(label, str):
        if _ISO_DATE.match(label):
            return datetime.fromisoformat(label)
        label = Decimal(label) if _DECIMAL.fullmatch(label) else None
    if isinstance(label, FineTime):
        return label.coarse
    if isinstance(label, float | int | Real | Decimal | datetime | time | timedelta):
        return label
    if isinstance(label, date):
        return datetime.combine(label, time())
    raise TypeError("it has no place on a line")
