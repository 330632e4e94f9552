"""Samples with nothing between them: raw integers of a fixed width, and bits or digits as text."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files import lines, streams
from evenly.inputs.files.file import File
from evenly.inputs.files.formats import RADIXES, RAW

_PROBE = 1024
_LINES_OF_TEXT = re.compile(rb"(?=(?:.*\n){4})[-0-9a-fA-F., \r\n]{32,}")
_SPACING = b" \t\n,"


def batches(file: File) -> Iterator[Batch]:
    file.refuse_columns()
    return _symbol_batches(file) if file.format in RADIXES else _integer_batches(file)


def _integer_batches(file: File) -> Iterator[Batch]:
    dtype = RAW[file.format]
    order = {"<": "little-endian ", ">": "big-endian ", "|": ""}[dtype.str[0]]
    file.how = f"as {order}u{8 * dtype.itemsize}"
    with streams.opened(file) as stream:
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
    if dtype.itemsize > 1:
        file.announce(file.size)
    start = 0
    unfinished = b""
    for chunk in streams.chunks(file, stream):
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


def _symbol_batches(file: File) -> Iterator[Batch]:
    file.how = f"as ASCII {file.format}"
    radix = RADIXES[file.format]
    for data, line, _ in lines.starting_at(file.skipped_lines() + 1, lines.text_chunks(file)):
        values = np.frombuffer(data.translate(None, _SPACING), np.uint8) - np.uint8(ord("0"))
        place = partial(_place, file, data, line)
        if values.max(initial=0) >= radix:
            row = int(np.argmax(values >= radix))
            character = words.label(data.translate(None, _SPACING).decode()[row])
            raise InputError(
                f"{place(row)} holds {character}, which is not one of the {file.format} "
                f"0 to {radix - 1}; --skip leaves out lines at the top"
            )
        yield Batch((values,), None, place)


def _place(file: File, data: bytes, first_line: int, row: int) -> str:
    offsets = np.flatnonzero(~np.isin(np.frombuffer(data, np.uint8), list(_SPACING)))
    return file.line(first_line + data.count(b"\n", 0, offsets[row]))
