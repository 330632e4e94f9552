"""What becomes of missing cells, and of units that are seen with two values."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Column, Place
from evenly.core.settings import one_of
from evenly.counting.lookup import Lookup

MISSING = ("refuse", "value", "drop")
MIXED = ("refuse", "drop")
ADVICE = (
    'to leave such rows out pass missing="drop" (--missing drop), or to count one more label, '
    'missing="value"'
)


@dataclass(frozen=True)
class Rules:
    missing: str | None = None
    """None refuses, but makes a label in a group's key and in columns that are read apart."""
    mixed: str = "refuse"
    apart: bool = False
    """Whether each column of values is a sample by itself."""

    def __post_init__(self) -> None:
        one_of("missing", "refuse" if self.missing is None else self.missing, MISSING)
        one_of("mixed", self.mixed, MIXED)

    def over(self, earlier: "Rules") -> "Rules":
        mixed = earlier.mixed if self.mixed == "refuse" else self.mixed
        return Rules(self.missing or earlier.missing, mixed, self.apart or earlier.apart)


REFUSE = Rules()


def dropped_notes(rows: int, units: int = 0) -> tuple[str, ...]:
    notes = [f"dropped {words.counted(rows, 'row')} with a missing value"] if rows else []
    if units:
        notes.append(f"dropped {words.counted(units, 'unit')} seen with two values")
    return tuple(notes)


def around_missing(
    cells: list[Any], missing: Array, place: Place, read: Callable[[list[Any], Place], Column]
) -> Column | Lookup:
    """Reads the cells that are there."""
    if not missing.any():
        return read(cells, place)
    return Lookup.around(read(list(compress(cells, ~missing)), among(~missing, place)), missing)


def among(kept: Array, place: Place) -> Place:
    return lambda row: place(int(np.flatnonzero(kept)[row]))
