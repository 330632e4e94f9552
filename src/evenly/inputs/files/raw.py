"""Raw unsigned integers of a fixed width."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.formats import RAW

_PROBE = 1024
_LINES_OF_TEXT = re.compile(rb"(?=(?:.*\n){4})[-0-9a-fA-F., \r\n]{32,}")


def batches(file: File) -> Iterator[Batch]:
    file.refuse_columns()
    dtype = RAW[file.format]
    order = {"<": "little-endian ", ">": "big-endian ", "|": ""}[dtype.str[0]]
    file.how = f"as {order}u{8 * dtype.itemsize}"
    with file.opened() as stream:
        for start, values in fixed_width(file, stream, dtype):
            if not start and _LINES_OF_TEXT.fullmatch(values[:_PROBE].tobytes()):
                raise file.refusal(
                    f"{file.name} holds lines of text, but {file.format} means raw bytes",
                    "leave out --format for one value a line, "
                    "or pass --format bits or --format digits",
                )
            native = values.astype(dtype.newbyteorder("="), copy=False)
            yield Batch((native,), None, partial(file.index, start))


def fixed_width(file: File, stream: Any, dtype: np.dtype[Any]) -> Iterator[tuple[int, Array]]:
    start = 0
    unfinished = b""
    for chunk in file.chunks(stream):
        data = unfinished + chunk
        whole = len(data) // dtype.itemsize
        unfinished = data[whole * dtype.itemsize :]
        if whole:
            yield start, np.frombuffer(data, dtype, whole)
        start += whole
    if unfinished:
        raise InputError(
            f"{file.name} ends with a partial value: after {words.counted(start, 'value')} of "
            f"{dtype.itemsize} bytes, it has {words.counted(len(unfinished), 'byte')} left over"
        )
