"""Labels as JSON, for the files that store them. A tuple is a list, and other types are tagged."""

from collections.abc import Callable, Hashable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, TypeAlias
from uuid import UUID

from evenly.core.labels import canonical
from evenly.core.times import FineTime

Encoder: TypeAlias = Callable[[Any], object]

_LONGEST_DECIMAL_BITS = 4096
_DECODERS: dict[str, Callable[[Any], Hashable]] = {
    "bytes": bytes.fromhex,
    "uuid": UUID,
    "integer": lambda digits: int(digits, 16),
    "decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "set": frozenset,
    "fraction": lambda parts: Fraction(*parts),
    "complex": lambda parts: complex(*parts),
    "duration": lambda parts: timedelta(*parts),
    "nanoseconds": lambda parts: FineTime(*parts),
}


def is_short_integer(label: object) -> bool:
    """Whether it is quick to write in decimal."""
    return isinstance(label, int) and label.bit_length() <= _LONGEST_DECIMAL_BITS


def basic_to_json(label: Hashable, other: Encoder) -> object:
    """Numbers, text, bytes, UUIDs and tuples. `other` encodes or refuses the rest."""
    if isinstance(label, str | float) or is_short_integer(label):
        return label
    if isinstance(label, tuple):
        return [basic_to_json(cell, other) for cell in label]
    if isinstance(label, bytes):
        return {"bytes": label.hex()}
    if isinstance(label, UUID):
        return {"uuid": str(label)}
    return {"integer": hex(label)} if isinstance(label, int) else other(label)


def to_json(label: Hashable, own: Encoder) -> object:
    """Any standard value. `own` encodes enums, and objects of the user's other classes."""
    match label:
        case Enum():
            return own(label)
        case None:
            return None
        case tuple():
            return [to_json(cell, own) for cell in label]
        case frozenset():
            return {"set": to_json(tuple(label), own)}
        case Decimal():
            return {"decimal": str(label)}
        case Fraction():
            return {"fraction": to_json(label.as_integer_ratio(), own)}
        case complex():
            return {"complex": [label.real, label.imag]}
        case date() | time() | timedelta() if isinstance(fine := canonical(label), FineTime):
            return to_json(fine, own)
        case FineTime():
            return {"nanoseconds": [to_json(label.coarse, own), label.nanoseconds]}
        case datetime():
            return {"datetime": label.isoformat()}
        case date() | time():
            return {"date" if isinstance(label, date) else "time": label.isoformat()}
        case timedelta():
            return {"duration": [label.days, label.seconds, label.microseconds]}
    return basic_to_json(label, own)


def from_json(data: Any, own: Callable[[Any], Hashable] | None = None) -> Any:
    """`own` decodes what is tagged "object"."""
    if isinstance(data, list):
        return tuple(from_json(cell, own) for cell in data)
    if not isinstance(data, dict):
        return data
    [(tag, content)] = data.items()
    decode = own if own and tag == "object" else _DECODERS[tag]
    return decode(from_json(content, own))
