"""A hash table in parts, one for each thread, chosen by the hash's low bits.

A part is a flat array. Each slot holds a key's 32-bit words and then its count, which is 0 if the
slot is empty. `words` has an entry for each word: if it is a tuple, the loops are unrolled.
"""

from collections.abc import Sized

import numpy as np
from numpy import uint64

from evenly.compiled.jit import kernel, prefetch
from evenly.core.arrays import Array

_ONE = uint64(1)
_HALF = uint64(32)
_BLOCK = 128
_AHEAD = 32


@kernel
def add(
    table: Array, part: int, shift: uint64, words: Sized, keys: Array, weights: Array, before: Array
) -> int:
    """Adds the keys of one part, and returns how many were new. No weights means 1 each.

    `before` starts as zeros, and gets the count that each of these keys had.
    """
    slots, parts = table[part], uint64(len(table) - 1)
    width, total, new = uint64(len(words)), len(before), 0
    rows, homes = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64)
    for start in range(0, total, _BLOCK):
        own = uint64(0)
        for index in range(start, min(start + _BLOCK, total)):
            hashed = _hash(keys, uint64(index) * width, words)
            rows[own], homes[own] = index, (hashed >> shift) * (width + _ONE)
            own += uint64(hashed & parts == uint64(part))
        for i in range(own):
            prefetch(slots, homes[i])
        for i in range(own):
            row = rows[i]
            slot = _place(slots, homes[i], keys, row * width, words)
            count = slots[slot + width]
            if count:
                before[row] = count
            new += count == 0
            weight = weights[row] if len(weights) else 1
            slots[slot + width] = uint64(count) + uint64(weight)
    return new


@kernel
def move(old: Array, slots: Array, shift: uint64, words: Sized) -> None:
    """Slots follow the hash's top bits, so both parts are passed through in order."""
    width, step = uint64(len(words)), len(words) + 1
    filled = np.empty(_BLOCK, np.uint64)
    for start in range(0, len(old), _BLOCK * step):
        found = uint64(0)
        for at in range(start, start + _BLOCK * step, step):
            filled[found] = at
            found += uint64(old[uint64(at) + width] != 0)
        for i in range(found):
            home = (_hash(old, filled[i], words) >> shift) * (width + _ONE)
            slots[_place(slots, home, old, filled[i], words) + width] = old[filled[i] + width]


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
def _place(slots: Array, slot: uint64, keys: Array, at: uint64, words: Sized) -> uint64:
    """The key's slot, with the key written in it."""
    width = uint64(len(words))
    while True:
        difference = uint64(0)
        for word in range(width):
            difference |= uint64(slots[slot + word]) ^ uint64(keys[at + word])
        if (slots[slot + width] == 0) | (difference == 0):
            break
        slot += width + _ONE
        if slot == uint64(len(slots)):
            slot = uint64(0)
    for word in range(width):
        slots[slot + word] = keys[at + word]
    return slot


@kernel
def _hash(keys: Array, at: uint64, words: Sized) -> uint64:
    hashed = uint64(0)
    for word in range(uint64(len(words))):
        hashed = (hashed + uint64(keys[at + word])) * uint64(0xBF58476D1CE4E5B9)
        hashed ^= hashed >> _HALF
    hashed *= uint64(0x94D049BB133111EB)
    return hashed ^ hashed >> _HALF
