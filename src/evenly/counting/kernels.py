"""The compiled loops. Hashes only choose where a key is put: keys are compared in full.

Indices are unsigned throughout, which spares numba its check for negative ones.
"""

import numpy as np
from numpy import uint64

from evenly.compiled.jit import kernel
from evenly.core.arrays import Array, IntArray

_ONE = uint64(1)
_WORD = uint64(8)
_HALF = uint64(32)
_FILTER_MULTIPLIER = uint64(0xD6E8FEB86659FD93)
_LONGEST_FILTERED = 1 << 19
# Words with four bits set. numpy.random would be slow to import.
_SCRAMBLED = np.arange(1024 * 32, dtype=uint64) ** 5 * _FILTER_MULTIPLIER
_PATTERNS = (1 << _SCRAMBLED.reshape(-1, 32).argsort()[:, :4]).sum(1, np.uint32)
_FIRST_TABLE = 1 << 16


@kernel
def histogram(keys: Array, low: uint64, mask: uint64, counts: Array) -> bool:
    """Count each key at its offset from `low`. Gives up with False at one that does not fit."""
    span = uint64(len(counts))
    for i in range(len(keys)):
        offset = (uint64(keys[i]) - low) & mask
        if offset >= span:
            return False
        counts[offset] += 1
    return True


@kernel
def wide_histogram(keys: Array, low: uint64, mask: uint64, counts: Array) -> bool:
    """The same, with each count's lowest byte kept apart: four times as many fit the cache."""
    span, lowest = uint64(len(counts)), np.zeros(len(counts), np.uint8)
    for i in range(len(keys)):
        offset = (uint64(keys[i]) - low) & mask
        if offset >= span:
            return False
        lowest[offset] += 1
        if lowest[offset] == 0:
            counts[offset] += 256
    for cell in range(len(counts)):
        counts[cell] += lowest[cell]
    return True


@kernel
def part_sizes(keys: Array, multiplier: uint64, shift: uint64, sizes: Array) -> None:
    for i in range(len(keys)):
        sizes[uint64(keys[i]) * multiplier >> shift] += _ONE


@kernel
def scatter(keys: Array, multiplier: uint64, shift: uint64, cursors: Array, out: Array) -> None:
    for i in range(len(keys)):
        key = keys[i]
        part = uint64(key) * multiplier >> shift
        cursor = cursors[part]
        out[cursor] = key
        cursors[part] = cursor + _ONE


@kernel
def gather(keys: Array, bounds: IntArray, cursors: IntArray, out: Array) -> None:
    """Append each of these parts at its own cursor."""
    for part in range(len(cursors)):
        source, target = keys[bounds[part] : bounds[part + 1]], out[cursors[part] :]
        for i in range(len(source)):
            target[i] = source[i]
        cursors[part] += len(source)


def count_parts(keys: Array, bounds: IntArray, least: int) -> IntArray:
    """The counts of the keys seen `least` times or more, which move to the front."""
    lengths = np.diff(bounds)
    longest = int(lengths.max(where=lengths <= _LONGEST_FILTERED, initial=8))
    # Made once, as fresh memory for each part would cost more than the work; and made here, as
    # each of NumPy's functions in a kernel adds to the time that it takes to compile.
    scratch, spare = np.empty(3 * longest + 16, np.uint32), np.empty(longest, keys.dtype)
    counts: IntArray = _count_parts(keys, bounds, least, (scratch, scratch.view(np.uint8)), spare)
    return counts


@kernel
def _count_parts(
    keys: Array, bounds: IntArray, least: int, scratch: tuple[Array, Array], spare: Array
) -> IntArray:
    counts, found, filtering = np.empty(1024, np.int64), 0, True
    for index in range(len(bounds) - 1):
        part = keys[bounds[index] : bounds[index + 1]]
        suspects = _possible_repeats(part, least == 1, scratch, spare) if filtering else part
        # The parts are alike, so a filter that kept many keys is not tried again.
        filtering = filtering and (4 * len(suspects) <= len(part) or len(part) > len(spare))
        singles = len(part) - len(suspects) if least == 1 else 0
        table, table_counts = _count_in_table(suspects)
        kept = uint64(0)
        for slot in range(len(table)):  # No branch: it would often be mispredicted.
            key, count = table[slot], table_counts[slot]
            table[kept], table_counts[kept] = key, count
            kept += uint64(count >= least)
        needed = found + singles + np.int64(kept)
        if len(counts) < needed:
            counts = _grown(counts, needed * (len(bounds) + 1) // (index + 1) + needed // 8)
        for slot in range(singles):
            keys[uint64(found + slot)], counts[uint64(found + slot)] = part[slot], 1
        found += singles
        for slot in range(kept):
            keys[found], counts[found] = table[slot], table_counts[slot]
            found += 1
    return counts[:found]


@kernel
def _possible_repeats(
    keys: Array, keep_singles: bool, scratch: tuple[Array, Array], suspects: Array
) -> Array:
    """Every key that repeats, and a few others. If asked, the rest move to the front.

    A Bloom filter marks the keys that may have been seen before.
    """
    if len(keys) > len(suspects):  # So large a part has a heavy key.
        return keys
    size = _power_of_two(len(keys) // 2)
    words, same_as_bytes = scratch
    for i in range(uint64(2 * size)):
        words[i] = 0
    bloom, marks, hashes = words[:size], same_as_bytes[4 * size : 8 * size], words[2 * size :]
    word_mask, mark_mask = uint64(len(bloom) - 1), uint64(len(marks) - 1)
    for i in range(len(keys)):  # In a loop of their own, the hashes take vector instructions.
        hashes[i] = uint64(keys[i]) * _FILTER_MULTIPLIER >> _HALF
    for i in range(len(keys)):
        hashed = uint64(hashes[i])
        slot, pattern = hashed & word_mask, _PATTERNS[hashed >> uint64(22)]
        word = bloom[slot]
        bloom[slot] = word | pattern
        if word & pattern == pattern:
            marks[hashed & mark_mask] = 1
    kept = uint64(0)
    for i in range(len(keys)):
        if marks[uint64(hashes[i]) & mark_mask]:
            suspects[kept] = keys[i]
            kept += _ONE
    if keep_singles:
        singles = uint64(0)
        for i in range(len(keys)):
            keys[singles] = keys[i]
            singles += uint64(marks[uint64(hashes[i]) & mark_mask] == 0)
    return suspects[:kept]


@kernel
def _count_in_table(keys: Array) -> tuple[Array, IntArray]:
    """Open addressing. The table follows the distinct keys, so one heavy key keeps it small."""
    size = _power_of_two(2 * len(keys)) if 2 * len(keys) < _FIRST_TABLE else _FIRST_TABLE
    while True:
        table, counts = np.empty(size, keys.dtype), np.empty(size, np.int64)
        for i in range(len(counts)):  # np.zeros is slow to compile.
            counts[i] = 0
        mask, room = uint64(size - 1), size * 5 // 8
        for i in range(len(keys)):
            key = keys[i]
            slot = _mix(uint64(key)) & mask
            while counts[slot] and table[slot] != key:
                slot = slot + _ONE & mask
            room -= counts[slot] == 0
            table[slot] = key
            counts[slot] += 1
            if room < 0:
                break
        if room >= 0:
            return table, counts
        size *= 4


@kernel
def number_keys(keys: Array, size: int, numbers: IntArray, firsts: IntArray) -> int:
    """Number the keys by first appearance. Returns how many differ, or -1 if `size` is too few."""
    table = np.zeros(2 * size, np.uint64)  # a key, then its number plus one
    mask, two = uint64(2 * size - 2), uint64(2)
    found = 0
    for i in range(len(keys)):
        key = keys[i]
        slot = _mix(key) & mask
        while table[slot + _ONE] and table[slot] != key:
            slot = slot + two & mask
        if not table[slot + _ONE]:
            if 4 * found > 3 * size:
                return -1
            firsts[found] = i
            found += 1
            table[slot], table[slot + _ONE] = key, found
        numbers[i] = table[slot + _ONE] - _ONE
    return found


@kernel
def count_text(words: Array, offsets: Array, size: int, rows: IntArray, counts: IntArray) -> int:
    """A row and a count for each distinct string. Returns how many, or -1 if `size` is too few.

    `words[i]` is the 8 bytes from byte i on, little-endian. No string may end before byte 8.
    """
    # An entry has a string's length, its last word and its first, then its count and its row.
    table = np.zeros((size, 5), np.uint64)
    mask, room = uint64(size - 1), size // 4
    for row in range(len(offsets) - 1):
        start, end = uint64(offsets[row]), uint64(offsets[row + 1])
        length = end - start
        last = words[end - _WORD] >> _WORD * (_WORD - min(length, _WORD)) if length else uint64(0)
        first = words[start] if length > _WORD else uint64(0)
        hashed = first * _FILTER_MULTIPLIER + length
        step = _WORD
        while step + _WORD < length:
            hashed = _mix(hashed + words[start + step])
            step += _WORD
        slot = _mix(hashed + last) & mask
        while table[slot, 3]:
            if table[slot, 1] == last and table[slot, 2] == first and table[slot, 0] == length:
                if length <= _WORD + _WORD:
                    break
                other, step = uint64(offsets[table[slot, 4]]), _WORD
                while step + _WORD < length and words[start + step] == words[other + step]:
                    step += _WORD
                if step + _WORD >= length:
                    break
            slot = slot + _ONE & mask
        if not table[slot, 3]:
            room -= 1
            if room < 0:
                return -1
            table[slot, 0], table[slot, 1], table[slot, 2] = length, last, first
            table[slot, 4] = row
        table[slot, 3] += _ONE
    found = 0
    for entry in range(size):
        if table[entry, 3]:
            rows[found], counts[found] = table[entry, 4], table[entry, 3]
            found += 1
    return found


@kernel
def hash_rows(words: Array, last_words: Array, out: Array) -> None:
    for row in range(len(out)):
        hashed = _mix(last_words[row])
        for column in range(words.shape[1]):
            hashed = _mix(hashed + words[row, column])
        out[row] = hashed


@kernel
def _mix(key: uint64) -> uint64:
    key = (key ^ key >> _HALF) * uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> _HALF) * uint64(0x94D049BB133111EB)
    return key ^ key >> _HALF


@kernel
def _power_of_two(least: int) -> int:
    size = 8
    while size < least:
        size *= 2
    return size


@kernel
def _grown(counts: IntArray, size: int) -> IntArray:
    grown = np.empty(size, np.int64)
    for i in range(len(counts)):
        grown[i] = counts[i]
    return grown
