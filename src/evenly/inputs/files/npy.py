"""NumPy's .npy files, a few rows at a time."""

import math
import tokenize
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files import streams
from evenly.inputs.files.file import File
from evenly.inputs.files.raw import fixed_width
from evenly.inputs.files.streams import MOST_BYTES_AT_ONCE
from evenly.inputs.frames import stored_batch
from evenly.inputs.roles import Roles


def batches(file: File) -> Iterator[Batch]:
    with streams.opened(file) as stream:
        shape, by_column, dtype = _header(file, stream)
        if not shape[0]:
            return
        pieces: Iterable[tuple[int, Array]]
        pieces = fixed_width(file, stream, np.dtype((dtype, shape[1:])))
        if by_column and len(shape) == 2:
            data = streams.rest(file, stream)
            is_whole = len(data) == math.prod(shape) * dtype.itemsize
            pieces = [(0, np.ndarray(shape, dtype, data, order="F").copy())] if is_whole else []
        chosen = _columns(file, shape, dtype)
        rows = 0
        for start, values in pieces:
            cells = [values[name] for name in dtype.names] if dtype.names else values.T
            columns = chosen.map(cells.__getitem__) if chosen else Roles((values,))
            yield stored_batch(columns, partial(file.index, start), file.options.rules)
            rows += len(values)
    if rows != shape[0]:
        raise InputError(f"{file.name} is damaged: it has {rows:,} rows, not {shape[0]:,}")


def _header(file: File, stream: Any) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    npy = np.lib.format
    try:
        version = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(stream)
        if version[0] == 3 and dtype.names:  # They are UTF-8, which no public reader knows.
            dtype.names = tuple(name.encode("latin-1").decode() for name in dtype.names)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError):
        raise InputError(f"{file.name} is not a .npy file, or is damaged") from None
    if dtype.hasobject:
        raise InputError(
            f"{file.name} holds pickled objects, which are never loaded; save numbers or text"
        )
    if len(shape) not in ((1,) if dtype.names else (1, 2)):
        raise InputError(f"{file.name} has shape {shape}, but must have one sample a row")
    if shape[0] < 0 or min((*shape[1:], dtype.itemsize)) < 1:
        raise file.no_values()
    if math.prod(shape[1:]) * dtype.itemsize > MOST_BYTES_AT_ONCE:
        raise InputError(f"a row of {file.name} is over {MOST_BYTES_AT_ONCE >> 20} MiB long")
    return shape, by_column, dtype


def _columns(file: File, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Roles[int] | None:
    """The chosen fields or columns, or None for whole rows."""
    if dtype.names:
        return file.choose(dtype.names)
    if len(shape) == 2 and any(file.options.columns):
        return file.choose([str(i + 1) for i in range(shape[1])], named=False)
    file.refuse_columns()
    return None
