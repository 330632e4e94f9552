"""Numbers short strings of few distinct values, several times sooner than Arrow does."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from evenly.compiled.jit import kernel
from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array
from evenly.counting.key_counts import as_unsigned
from evenly.counting.numbering import GOLDEN
from evenly.counting.rows import take
from evenly.domains.columns import arrow_numbers, bytes_of

if TYPE_CHECKING:
    import pyarrow as pa

_SLOTS = 1 << 16
_MOST_DISTINCT = _SLOTS // 4
_LONGEST_IN_A_VIEW = 12
_LONGEST = 15
_MIXER = np.uint64(GOLDEN)


def dictionary_encoded(column: "pa.Array") -> "pa.DictionaryArray":
    """Of text or bytes with no nulls."""
    import pyarrow as pa

    if not pa.types.is_dictionary(column.type) and worth_compiling(len(column)):
        data, offsets = bytes_of(column)
        if len(data) >= 16:
            words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
            if found := _numbered(_number_text, len(column), words, offsets):
                return pa.DictionaryArray.from_arrays(found[0], take(column, found[1]), safe=False)
    return column.dictionary_encode()


def numbered_views(column: "pa.Array") -> "tuple[pa.Array, Array] | None":
    """Each row's number, and a row for each number. Polars holds text as such views."""
    views = np.frombuffer(column.buffers()[1], "<u8")[2 * column.offset :]
    return _numbered(_number_views, len(column), views)


def _numbered(loop: Callable[..., int], rows: int, *text: Array) -> "tuple[pa.Array, Array] | None":
    numbers, examples = np.empty(rows, np.int16), np.empty(_MOST_DISTINCT, np.int64)
    slots, keys = np.full(_SLOTS, -1, np.int16), np.empty((_MOST_DISTINCT, 2), np.uint64)
    found = loop(*map(as_unsigned, text), slots, keys, numbers, examples)
    return None if found < 0 else (arrow_numbers(numbers), examples[:found])


@kernel
def _slot_of(low: int, high: int, slots: Array, keys: Array) -> int:
    """Where these 16 bytes are, or the free slot where they belong."""
    slot = np.int64(((low * _MIXER >> np.uint64(29)) + low + high) * _MIXER >> np.uint64(48))
    while slots[slot] >= 0 and (keys[slots[slot], 0] != low or keys[slots[slot], 1] != high):
        slot = (slot + 1) % _SLOTS
    return slot  # type: ignore[return-value]


@kernel
def _number_views(views: Array, slots: Array, keys: Array, numbers: Array, examples: Array) -> int:
    """How many differ; or -1 if too many do, or if one is too long."""
    found = 0
    for row in range(len(numbers)):
        low, high = views[2 * row], views[2 * row + 1]
        slot = _slot_of(low, high, slots, keys)
        if slots[slot] < 0:
            if found == _MOST_DISTINCT or low & np.uint64(2**32 - 1) > _LONGEST_IN_A_VIEW:
                return -1
            slots[slot], keys[found, 0], keys[found, 1], examples[found] = found, low, high, row
            found += 1
        numbers[row] = slots[slot]
    return found


@kernel
def _bytes_at(words: Array, start: int, length: int) -> int:
    """Up to 8 bytes as a number. The last word is the only one that may be read near the end."""
    if length <= 0:
        return np.uint64(0)  # type: ignore[return-value]
    at = min(start, len(words) - 1)
    word = words[at] >> np.uint64(8 * (start - at))
    return word << np.uint64(64 - 8 * min(length, 8))  # type: ignore[no-any-return]


@kernel
def _number_text(
    words: Array, offsets: Array, slots: Array, keys: Array, numbers: Array, examples: Array
) -> int:
    """The same for strings that lie end to end. `words` has the 8 bytes from each place."""
    found = 0
    for row in range(len(numbers)):
        start = int(np.int64(offsets[row]))
        length = int(np.int64(offsets[row + 1])) - start
        low = _bytes_at(words, start, length)
        high = _bytes_at(words, start + 8, length - 8) | np.uint64(length)
        slot = _slot_of(low, high, slots, keys)
        if length > _LONGEST or (slots[slot] < 0 and found == _MOST_DISTINCT):
            return -1
        if slots[slot] < 0:
            slots[slot], keys[found, 0], keys[found, 1], examples[found] = found, low, high, row
            found += 1
        numbers[row] = slots[slot]
    return found
