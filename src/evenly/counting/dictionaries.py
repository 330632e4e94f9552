"""Numbers Arrow's strings, several times sooner than Arrow does where few of them differ."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array
from evenly.core.columns import arrow_numbers, bytes_of
from evenly.counting import kernels
from evenly.counting.key_counts import as_unsigned
from evenly.counting.numbering import number_in_table
from evenly.counting.rows import take

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_DISTINCT = 1 << 18


def dictionary_encoded(column: "pa.Array") -> "pa.DictionaryArray":
    """Of text or bytes with no nulls."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        return column
    data, offsets = bytes_of(column)
    if len(data) >= 8 and worth_compiling(len(column)):
        words: Array = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        loop = partial(kernels.number_text, as_unsigned(words), as_unsigned(offsets))
        if found := _numbered(loop, 3, len(column)):
            return pa.DictionaryArray.from_arrays(found[0], take(column, found[1]), safe=False)
    return column.dictionary_encode()


def numbered_views(column: "pa.Array") -> "tuple[pa.Array, Array] | None":
    """Each row's number, and a row for each number. Polars holds text as such views.

    None if a string is too long to lie in the two words of its view, or if many differ.
    """
    _, views, *long_strings = column.buffers()
    if any(buffer.size for buffer in long_strings):
        return None
    words = as_unsigned(np.frombuffer(views, "<u8")[2 * column.offset :])
    return _numbered(partial(kernels.number_words, (words[::2], words[1::2])), 2, len(column))


def _numbered(
    loop: Callable[..., int], key_words: int, rows: int
) -> "tuple[pa.Array, Array] | None":
    numbers = np.empty(rows, np.int32)
    firsts = number_in_table(loop, key_words, numbers, min(rows // 8 + 4096, _MOST_DISTINCT))
    return None if firsts is None else (arrow_numbers(numbers), firsts)
