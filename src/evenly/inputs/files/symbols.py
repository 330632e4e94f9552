"""Bits or digits as text, one sample a character."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files import lines
from evenly.inputs.files.file import File
from evenly.inputs.files.formats import RADIXES

_SPACING = b" \t\n,"


def batches(file: File) -> Iterator[Batch]:
    file.refuse_columns()
    file.how = f"as ASCII {file.format}"
    radix = RADIXES[file.format]
    first_wanted = file.skipped_lines() + 1
    for text, line, ends in lines.text_chunks(file):
        unwanted = max(first_wanted - line, 0)
        if unwanted > ends:
            continue
        data = text.split(b"\n", unwanted)[-1]
        values = np.frombuffer(data.translate(None, _SPACING), np.uint8) - np.uint8(ord("0"))
        place = partial(_place, file, data, line + unwanted)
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
