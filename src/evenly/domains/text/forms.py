"""Turning fixed-length text into symbol indices, a whole column at a time."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.core.columns import as_list, bytes_of
from evenly.domains.kernels import CELLS_A_ROW, by_rows, look_up_symbols, shift_symbols

UNKNOWN = 255
_FEW_SPANS = 12


@dataclass(frozen=True)
class Slot:
    """What one position of a text may hold. With a single symbol, the position is fixed."""

    symbols: str
    any_case: bool = False
    role: str = ""
    """What a wrong character here is not, as in "the version, 4"."""

    @property
    def free(self) -> bool:
        return len(self.symbols) > 1

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.symbols.lower(), self.symbols.upper()) if self.any_case else (self.symbols,)

    def allows(self, character: str) -> bool:
        return any(character in symbols for symbols in self.spellings)


def fixed(text: str, role: str, any_case: bool = False) -> tuple[Slot, ...]:
    return tuple(Slot(character, any_case, role) for character in text)


@dataclass(frozen=True)
class TextForm:
    """One way to write a domain's values."""

    slots: tuple[Slot, ...]

    @cached_property
    def free(self) -> tuple[int, ...]:
        return tuple(place for place, slot in enumerate(self.slots) if slot.free)

    @cached_property
    def is_ascii(self) -> bool:
        return all(slot.symbols.isascii() for slot in self.slots)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("".join(f"[{re.escape(''.join(s.spellings))}]" for s in self.slots))

    @cached_property
    def _lookup(self) -> tuple[Array, Array]:
        """Tables from code point to symbol index, and a row for each run of equal slots.

        A run is its table, its first position, its length and its first free position (or -1).
        A table's last entry stands for all higher code points.
        """
        kinds = list(dict.fromkeys(self.slots))
        highest = max(255, *(ord(max(slot.symbols)) + 1 for slot in kinds))
        tables = np.full((len(kinds), highest + 1), UNKNOWN, np.uint8)
        for table, slot in zip(tables, kinds, strict=True):
            for symbols in slot.spellings:
                table[list(map(ord, symbols))] = range(len(symbols))
        runs, start, target = [], 0, 0
        for slot, run in groupby(self.slots):
            length = len(list(run))
            runs.append((kinds.index(slot), start, length, target if slot.free else -1))
            start += length
            if slot.free:
                target += length
        return tables, np.array(runs)

    def indices(self, characters: Array) -> Array | None:
        """The symbol indices at the free positions, or None if any character is out of place."""
        tables, runs = self._lookup
        codes = np.empty((len(characters), len(self.free)), np.uint8)
        if worth_compiling(characters.size // CELLS_A_ROW):
            fill = partial(look_up_symbols, tables, runs)
            are_packed = characters.dtype == np.uint8 and characters.flags.c_contiguous
            if are_packed and len(runs) == 1 and len(spans := _spans(tables[0])) <= _FEW_SPANS:
                fill = partial(shift_symbols, spans)
            return codes if by_rows(fill, characters, codes) else None
        for kind, start, length, target in runs.tolist():
            found = tables[kind].take(characters[:, start : start + length], mode="clip")
            if found.max() == UNKNOWN:
                return None
            if target >= 0:
                codes[:, target : target + length] = found
        return codes


def _spans(table: Array) -> Array:
    """The runs of bytes whose indices rise with them: the first, the length and its index."""
    known = np.flatnonzero(table[:256] != UNKNOWN)
    starts = np.flatnonzero(
        np.diff(known - table[known], prepend=-256) | (np.diff(known, prepend=0) > 1)
    )
    lengths = np.diff(starts, append=len(known))
    return np.column_stack([known[starts], lengths, table[known[starts]]]).astype(np.uint8)


def characters_of(column: Column, ascii_only: bool) -> Array | None:
    """The column's code points, one row a value, or None if its values are not of one length.

    Rows may be cut in the wrong places, but then one of them holds a character that no form
    allows: a line break, a NUL, or with `ascii_only` a byte of UTF-8.
    """
    if isinstance(column, list):
        return _joined(column)
    if isinstance(column, np.ndarray):
        if column.dtype.kind not in ("SU" if ascii_only else "U") or column.ndim > 1:
            return None
        unit = np.uint8 if column.dtype.kind == "S" else np.uint32
        points = np.ascontiguousarray(column).view(unit).reshape(len(column), -1)
        width = len(column[0])
        return None if points[:, width:].any() else points[:, :width]
    if not ascii_only:
        return _joined(as_list(column))
    data, offsets = bytes_of(column)
    width = int(offsets[1])
    return data.reshape(len(column), width) if (np.diff(offsets) == width).all() else None


def _joined(texts: list[Any]) -> Array | None:
    try:
        joined = "\n".join(texts)
    except TypeError:
        return None
    width = len(texts[0])
    if len(joined) != len(texts) * (width + 1) - 1 or not width:
        return None
    if joined.isascii():
        points: Array = np.frombuffer(joined.encode(), np.uint8)
    else:
        points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.lib.stride_tricks.sliding_window_view(points, width)[:: width + 1]
