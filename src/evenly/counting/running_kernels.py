"""The compiled loops of running.py."""

from numpy import uint64

from evenly.compiled.jit import kernel, prefetch
from evenly.core.arrays import Array

_ONE = uint64(1)
_HALF = uint64(32)
_AHEAD = 32


@kernel
def add(slots: Array, shift: uint64, keys: Array, weights: Array, before: Array) -> None:
    """Adds to a hash table, and notes the count that each key had. No weights means 1 each.

    A key is a row of words. A slot has those and then the count, which is 0 if it is empty.
    """
    width, mask = uint64(keys.shape[1]), uint64(len(slots) - 1)
    for row in range(len(keys)):
        ahead = _hash(keys, min(row + _AHEAD, len(keys) - 1)) >> shift
        prefetch(slots, ahead * (width + _ONE))
        slot = _hash(keys, row) >> shift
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
def mark(bits: Array, keys: Array, seen: Array) -> None:
    """Sets each key's bit in a bitmap, and notes whether it was set already."""
    for index in range(len(keys)):
        ahead = keys[min(index + _AHEAD, len(keys) - 1)]
        prefetch(bits, ahead >> 3)
        byte, bit = uint64(keys[index] >> 3), 1 << (keys[index] & 7)
        seen[index] = bits[byte] & bit != 0
        bits[byte] |= bit


@kernel
def _hash(keys: Array, row: int) -> uint64:
    hashed = uint64(0)
    for word in range(keys.shape[1]):
        hashed = (hashed + uint64(keys[row, word])) * uint64(0xBF58476D1CE4E5B9)
        hashed ^= hashed >> _HALF
    return hashed * uint64(0x94D049BB133111EB)
