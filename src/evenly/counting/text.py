"""Text as rows of bytes, so that it is counted like any other wide key."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.columns import bytes_of, end_to_end

if TYPE_CHECKING:
    import pyarrow as pa

_ZERO = np.uint8(ord("0"))
_LARGEST = str(2**64 - 1).encode()
_STEP = 1 << 13


class Text(NamedTuple):
    """Byte strings that lie end to end in one buffer."""

    data: Array
    starts: Array
    lengths: Array

    @classmethod
    def of_arrow(cls, column: "pa.Array") -> "Text":
        data, offsets = bytes_of(column)
        return cls(data, offsets[:-1], np.diff(offsets))

    @classmethod
    def of_lengths(cls, data: Array, lengths: Array) -> "Text":
        return cls(data, lengths.cumsum() - lengths, lengths)

    @classmethod
    def of_bytes(cls, values: list[bytes]) -> "Text":
        lengths = np.fromiter(map(len, values), np.int64, len(values))
        return cls.of_lengths(end_to_end(values), lengths)

    @classmethod
    def of_strings(cls, values: list[Any]) -> "Text | None":
        """None unless all are valid text with no NUL, which here marks where each ends."""
        try:
            joined = "\0".join(values).encode()
        except (TypeError, UnicodeError):
            return None
        ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
        if len(ends) >= len(values):
            return None
        lengths = np.diff(ends, prepend=-1, append=len(joined)) - 1
        return cls.of_lengths(np.frombuffer(joined.replace(b"\0", b""), np.uint8), lengths)

    def by_length(self) -> Iterator[tuple[IntArray | None, Array]]:
        """For each length, which strings have it (None if all do) and their bytes, one a row."""
        shortest, longest = int(self.lengths.min()), int(self.lengths.max())
        if shortest == longest:
            yield None, self.data.reshape(len(self.starts), longest)
            return
        order = np.argsort(self.lengths.astype(np.min_scalar_type(longest)), kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self.lengths[order])) + 1):
            length = int(self.lengths[rows[0]])
            shape = len(self.data) - length + 1
            windows: Array = np.ndarray(shape, f"V{length}", self.data, strides=(1,))
            found = windows[self.starts[rows]] if length else np.empty(0, np.uint8)
            yield rows, found.view(np.uint8).reshape(len(rows), length)

    def to_arrow(self, *, binary: bool = False) -> "pa.Array":
        """pa.array would import pandas."""
        import pyarrow as pa

        ends = np.append(self.starts, len(self.data)).astype(np.int64)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(self.data)]
        kind = pa.large_binary() if binary else pa.large_string()
        return pa.Array.from_buffers(kind, len(self.starts), buffers)


def as_strings(rows: Array) -> Array:
    """Rows of bytes as NumPy's strings, which compare in dictionary order."""
    strings: Array = np.ascontiguousarray(rows).view(f"S{rows.shape[1] * rows.itemsize}")[:, 0]
    return strings


def spelling_integers(rows: Array) -> IntArray:
    """Which rows hold nothing but digits, or a minus sign and digits, with no leading zero."""
    width = rows.shape[1]
    if not width:
        return np.empty(0, np.int64)
    first = rows[:, 0]
    opens = (first - _ZERO < 10) if width == 1 else (first - _ZERO - 1 < 9) | (first == ord("-"))
    found = np.flatnonzero(opens)
    for column in range(1, width):
        if not len(found):
            break
        found = found[rows[found, column] - _ZERO < 10]
    if width > 1:
        found = found[(first[found] != ord("-")) | (rows[found, 1] != _ZERO)]
    return found


def parse_digits(rows: Array) -> Iterator[tuple[IntArray, Array | None]]:
    """Groups of rows that spell integers, each with its values, or None if they pass 64 bits."""
    if rows.shape[1] > len(_LARGEST):
        yield np.arange(len(rows)), None
        return
    negative = rows[:, 0] == ord("-")
    sizes = np.where(negative, 0, rows[:, 0] - _ZERO).astype(np.uint64)
    for start in range(0, len(rows), _STEP):
        step = sizes[start : start + _STEP]
        for column in rows[start : start + _STEP].T[1:]:
            step *= np.uint64(10)
            step += column - _ZERO
    fits = np.ones(len(rows), bool)
    if rows.shape[1] == len(_LARGEST):
        fits = np.where(negative, sizes <= 2**63, as_strings(rows) <= _LARGEST)
    if len(found := np.flatnonzero(fits & ~negative)):
        yield found, sizes[found]
    if len(found := np.flatnonzero(fits & negative)):
        yield found, (-sizes[found]).view(np.int64)
    if len(found := np.flatnonzero(~fits)):
        yield found, None
