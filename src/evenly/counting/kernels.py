"""The compiled loops. Hashes only choose where a key is put: keys are compared in full.

Indices are unsigned throughout, which spares numba its check for negative ones. Arrays are made by
the callers, since each of NumPy's functions in a kernel adds to the time that it takes to compile.
"""

import numpy as np
from numpy import uint64

from evenly.compiled.jit import kernel, prefetch
from evenly.core.arrays import Array, IntArray

_ONE = uint64(1)
_WORD = uint64(8)
_HALF = uint64(32)
_MULTIPLIER = uint64(0xD6E8FEB86659FD93)
_READ_AHEAD = 512
_FETCH_AHEAD = 32
# Which bytes of a string's first and last word count, by its length. A branch would be slower.
_HEAD_MASKS = np.array([0] * 9 + [2**64 - 1], uint64)
_TAIL_MASKS = np.array([2**64 - 256 ** max(8 - length, 0) for length in range(10)], uint64)
# Words with four bits set. numpy.random would be slow to import.
_SCRAMBLED = np.arange(1024 * 32, dtype=uint64) ** 5 * _MULTIPLIER
_PATTERNS = (1 << _SCRAMBLED.reshape(-1, 32).argsort()[:, :4]).sum(1, np.uint32)


@kernel
def histogram(keys: Array, low: uint64, mask: uint64, counts: Array, lowest: Array) -> bool:
    """Count each key at its offset from `low`. Gives up with False at one that does not fit.

    Each count's lowest byte is kept apart, so that four times as many fit the cache.
    """
    span = uint64(len(counts))
    for i in range(len(keys)):
        prefetch(keys, i + _READ_AHEAD)  # A large table's misses stall the processor's own.
        offset = (uint64(keys[i]) - low) & mask
        if offset >= span:
            return False
        lowest[offset] += 1
        if lowest[offset] == 0:
            counts[offset] += 256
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


@kernel
def repeats_first(keys: Array, bounds: Array, bloom: Array, marks: Array, hashes: Array) -> int:
    """Move every key that repeats to the front, with a few others, and say how many those are.

    In each part, a Bloom filter marks the keys that may have been seen before. The last three
    arrays are scratch space, and the first two of them have a power of two as their length.
    """
    word_mask, mark_mask, moved = uint64(len(bloom) - 1), uint64(len(marks) - 1), uint64(0)
    for part in range(len(bounds) - 1):
        start, length = bounds[part], bounds[part + 1] - bounds[part]
        if length > len(hashes) or 4 * moved > start:  # So many repeat that filtering is no help.
            return len(keys)
        for i in range(len(bloom)):
            bloom[i] = 0
        for i in range(len(marks)):
            marks[i] = 0
        for i in range(length):  # In a loop of their own, the hashes take vector instructions.
            hashes[i] = uint64(keys[start + i]) * _MULTIPLIER >> _HALF
        for i in range(length):
            hashed = uint64(hashes[i])
            slot, pattern = hashed & word_mask, _PATTERNS[hashed >> uint64(22)]
            word = bloom[slot]
            bloom[slot] = word | pattern
            if word & pattern == pattern:
                marks[hashed & mark_mask] = 1
        for i in range(length):
            if marks[uint64(hashes[i]) & mark_mask]:
                keys[moved], keys[start + i] = keys[start + i], keys[moved]
                moved += _ONE
    return np.int64(moved)  # type: ignore[return-value]


# The next two number their rows by first appearance, and note the first row of each number. They
# return how many differ, or -1 once `firsts` is full. `table` starts as zeros and is kept by open
# addressing: a slot has a key's words, and then its number plus one.


@kernel
def number_words(words: tuple[Array, ...], table: Array, numbers: Array, firsts: IntArray) -> int:
    """Of keys of one word or two. Each word has an array."""
    mask, width, found = uint64(len(table) - 1), len(words), 0
    for row in range(len(numbers)):
        head, tail = words[0][row], words[-1][row]
        slot = _mix(head if width == 1 else head * _MULTIPLIER + tail) & mask
        while table[slot, width] and (table[slot, 0] != head or table[slot, width - 1] != tail):
            slot = slot + _ONE & mask
        if not table[slot, width]:
            if found == len(firsts):
                return -1
            firsts[found] = row
            found += 1
            table[slot, 0], table[slot, width - 1], table[slot, width] = head, tail, found
        numbers[row] = table[slot, width] - _ONE
    return found


@kernel
def number_text(
    words: Array, offsets: Array, table: Array, numbers: Array, firsts: IntArray
) -> int:
    """`words[i]` is the 8 bytes from byte i on. A key is a string's two ends and its length."""
    mask, last, found = uint64(len(table) - 1), uint64(len(words) - 1), 0
    for row in range(len(numbers)):
        start, end = uint64(offsets[row]), uint64(offsets[row + 1])
        length = end - start
        size = min(length, _WORD + _ONE)
        head = words[min(start, last)] & _HEAD_MASKS[size]
        tail = words[end - _WORD] if end >= _WORD else words[0] << _WORD * (_WORD - max(end, _ONE))
        tail &= _TAIL_MASKS[size]
        hashed, step = head * _MULTIPLIER + length, _WORD
        while step + _WORD < length:
            hashed = _mix(hashed + words[start + step])
            step += _WORD
        slot = _mix(hashed + tail) & mask
        while table[slot, 3]:
            if table[slot, 0] == head and table[slot, 1] == tail and table[slot, 2] == length:
                if length <= _WORD + _WORD:
                    break
                other, step = uint64(offsets[firsts[table[slot, 3] - _ONE]]), _WORD
                while step + _WORD < length and words[start + step] == words[other + step]:
                    step += _WORD
                if step + _WORD >= length:
                    break
            slot = slot + _ONE & mask
        if not table[slot, 3]:
            if found == len(firsts):
                return -1
            firsts[found] = row
            found += 1
            table[slot, 0], table[slot, 1], table[slot, 2] = head, tail, length
            table[slot, 3] = found
        numbers[row] = table[slot, 3] - _ONE
    return found


@kernel
def add_to_table(slots: Array, shift: uint64, keys: Array, weights: Array, before: Array) -> None:
    """Adds to a hash table, and notes the count that each key had. No weights means 1 each.

    A key is a row of words. A slot has those and then the count, which is 0 if it is empty.
    """
    width, mask = uint64(keys.shape[1]), uint64(len(slots) - 1)
    for row in range(len(keys)):  # For now, `before` holds each key's first slot.
        hashed = uint64(0)
        for word in range(width):
            hashed = _mix(hashed + uint64(keys[row, word]))
        before[row] = hashed >> shift
    for row in range(len(keys)):
        ahead = uint64(before[min(row + _FETCH_AHEAD, len(keys) - 1)])
        prefetch(slots, ahead * (width + _ONE))
        slot = uint64(before[row])
        while True:
            difference = uint64(0)
            for word in range(width):
                difference |= uint64(slots[slot, word]) ^ uint64(keys[row, word])
            if (slots[slot, width] == 0) | (difference == 0):
                break
            slot = slot + _ONE & mask
        for word in range(width):
            slots[slot, word] = keys[row, word]
        before[row] = slots[slot, width]
        slots[slot, width] = before[row] + (weights[row] if len(weights) else 1)


@kernel
def mark_in_bitmap(bits: Array, keys: Array, seen: Array) -> None:
    """Sets each key's bit in a bitmap, and notes whether it was set already."""
    for index in range(len(keys)):
        ahead = keys[min(index + _FETCH_AHEAD, len(keys) - 1)]
        prefetch(bits, ahead >> 3)
        byte, bit = uint64(keys[index] >> 3), 1 << (keys[index] & 7)
        seen[index] = bits[byte] & bit != 0
        bits[byte] |= bit


@kernel
def _mix(key: uint64) -> uint64:
    key = (key ^ key >> _HALF) * uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> _HALF) * uint64(0x94D049BB133111EB)
    return key ^ key >> _HALF
