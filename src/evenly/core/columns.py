"""Reading a column, whether it is a list, a NumPy array or an Arrow array."""

from collections import defaultdict
from collections.abc import Iterable
from io import BytesIO
from itertools import count, repeat
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import canonical
from evenly.core.times import time_labels

if TYPE_CHECKING:
    import pyarrow as pa

_NARROW_SPAN = 4096


def single_column(batch: Batch, domain: object) -> Column:
    """The column of a domain that takes one cell a row."""
    cells = cells_of(batch)
    if len(cells) != 1:
        raise OutsideDomainError(
            f"{batch.place(0)} has {len(cells)} cells, but a sample of {domain} is a single value"
        )
    return cells[0]


def cells_of(batch: Batch) -> list[Column]:
    """The batch's columns, with each 2-D array taken apart."""
    cells: list[Column] = []
    for column in batch.columns:
        cells += list(column.T) if isinstance(column, np.ndarray) and column.ndim == 2 else [column]
    return cells


def as_list(column: Column) -> list[Any]:
    if isinstance(column, list):
        return column
    if holds_times(column):
        return time_labels(column)
    values: list[Any] = column.tolist()
    return values


def holds_times(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "Mm"


def value_at(column: Column, row: int) -> Any:
    return as_list(column[row : row + 1])[0]


def distinct(column: Column) -> tuple[list[Any], Array]:
    """Values, and each row's index into them, so that slow work is done once a value.

    A few of the values may occur in no row.
    """
    if isinstance(column, list):
        try:
            return numbered(column)
        except TypeError:
            return _distinct_containers(column)
    if not isinstance(column, np.ndarray):
        encoded = column.dictionary_encode()
        return as_list(encoded.dictionary), np.from_dlpack(encoded.indices)
    if column.dtype.kind in "iu" and len(column):
        low, high = int(column.min()), int(column.max())
        if high - low < _NARROW_SPAN and high < 2**63:
            return list(range(low, high + 1)), np.subtract(column, low, dtype=np.int64)
    numbers = column.view(np.int64) if holds_times(column) else column
    unique, inverse = np.unique(numbers, return_inverse=True)
    return as_list(unique.view(column.dtype)), inverse


def numbered(values: list[Any]) -> tuple[list[Any], Array]:
    """The distinct values in order of first appearance, and each row's index into them."""
    index: dict[Any, int] = defaultdict(count().__next__)
    rows = np.fromiter(map(index.__getitem__, values), np.intp, len(values))
    return list(index), rows


def _distinct_containers(column: list[Any]) -> tuple[list[Any], Array]:
    values = [canonical(value) for value in column]
    try:
        hash(tuple(values))
    except TypeError as error:
        raise InputError(f"samples must be hashable values ({error})") from None
    return distinct(values)


def numbers_of(array: "pa.Array", dtype: type[np.generic]) -> Array:
    """A view of Arrow's numbers. Arrow's own to_numpy would import pandas."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def bytes_of(array: "pa.Array") -> tuple[Array, Array]:
    """A view of the bytes of Arrow text, and the offsets at which its rows start and end."""
    import pyarrow as pa

    if array.type not in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        array = array.cast(pa.large_binary())
    wide = array.type in (pa.large_string(), pa.large_binary())
    _, offset_buffer, data = array.buffers()
    ends = array.offset + len(array) + 1
    offsets = np.frombuffer(offset_buffer, np.int64 if wide else np.int32, ends)[array.offset :]
    first, last = offsets[0], offsets[-1]
    return np.frombuffer(data or b"", np.uint8)[first:last], offsets - first if first else offsets


def byte_rows(column: Column, width: int) -> Array | None:
    """A row of bytes for each value, or None unless each is `width` raw bytes."""
    if isinstance(column, list):
        if not all(isinstance(value, bytes) and len(value) == width for value in column):
            return None
        data = end_to_end(as_list(column))
    elif isinstance(column, np.ndarray):
        if column.dtype.char not in "BSV" or column[:1].nbytes != width:
            return None
        data = np.ascontiguousarray(column).view(np.uint8)
    else:
        data, offsets = bytes_of(column)
        if "binary" not in str(column.type) or (np.diff(offsets) != width).any():
            return None
    return data.reshape(-1, width)


def integer_rows(values: Iterable[Any], width: int) -> Array | None:
    """A row of big-endian bytes for each value, or None unless each is an int that fits."""
    try:
        return end_to_end(map(int.to_bytes, values, repeat(width))).reshape(-1, width)
    except (TypeError, OverflowError):
        return None


def uuid_rows(column: Column) -> Array | None:
    """A row of 16 bytes for each value, or None unless each is a uuid.UUID."""
    if not isinstance(column, list) or not isinstance(column[0], UUID):
        return None
    try:
        return integer_rows([value.int for value in column], 16)  # type: ignore[union-attr]
    except AttributeError:
        return None


def end_to_end(values: Iterable[bytes]) -> Array:
    """bytes.join would first build a table with 80 bytes for each value."""
    buffer = BytesIO()
    buffer.writelines(values)
    return np.frombuffer(buffer.getvalue(), np.uint8)


def first_row(marked: Array) -> int:
    return int(marked.reshape(len(marked), -1).any(axis=1).argmax())


def arrow_numbers(numbers: Array) -> "pa.Array":
    """pa.array would import pandas."""
    import pyarrow as pa

    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)
