"""Compiled twins of the NumPy counters. Each returns the same tables.

Most lay a block of samples out side by side, in lanes, so that one vector instruction serves many.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from evenly.compiled.jit import kernel
from evenly.core.arrays import Array
from evenly.views.word_tables import END_SIZES, INNER_BYTES, MODULI, WINDOW_CELLS

_WORD_LANES = 64
_SYMBOL_LANES = 192
"""Few enough for a count of them to fit a byte."""
_ROW_LANES = 320
"""Five vectors of bytes. With a power of two, the rows would evict one another from the cache."""
_FIRST_MODULUS, _SECOND_MODULUS = map(np.uint64, MODULI)
_WINDOW_MASK = np.uint64(WINDOW_CELLS - 1)
_ONE = np.uint64(1)


@intrinsic  # type: ignore[untyped-decorator]
def _ones(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@kernel
def count_words(
    codes: Array, counts: Array | None, top: np.uint64, last: np.uint64, scalings: Array
) -> tuple[Array, ...]:
    windows = np.zeros((2, WINDOW_CELLS), np.int64)
    octets = np.zeros((INNER_BYTES, 256), np.int64)
    residues = np.zeros((2, max(MODULI)), np.int64)
    ends = np.zeros((2, END_SIZES), np.int64)
    scaled = np.zeros(len(scalings), np.int64)
    bits = _bit_length(last)
    both_set = np.zeros((bits + bits % 2, bits + bits % 2), np.int64)
    block = _aligned_zeros(64 * _WORD_LANES, np.uint64)
    edge = _ONE << top
    for start in range(0, len(codes), len(block)):
        words = codes[start : start + len(block)]
        for i in range(len(words)):
            word, weight = np.uint64(words[i]), _weight(counts, start + i)
            windows[0, word & _WINDOW_MASK] += weight
            windows[1, word >> top] += weight
            for byte in range(INNER_BYTES):
                if np.uint64(8 * byte + 8) < top:
                    octets[byte, np.uint8(word >> np.uint64(8 * byte + 8))] += weight
            residues[0, word % _FIRST_MODULUS] += weight
            residues[1, word % _SECOND_MODULUS] += weight
            if word < edge:
                ends[0, _bit_length(word)] += weight
            if last - word < edge:
                ends[1, _bit_length(last - word)] += weight
        for index, (factor, bound) in enumerate(scalings):
            favoured = 0
            for i in range(len(words)):
                favoured += (np.uint64(words[i]) * factor < bound) * _weight(counts, start + i)
            scaled[index] += favoured
        largest = 1 if counts is None else counts[start : start + len(block)].max()
        for digit in range(_bit_length(np.uint64(largest))):
            for i in range(len(words)):
                kept = counts is None or _weight(counts, start + i) >> digit & 1 == 1
                block[i] = np.uint64(words[i]) if kept else np.uint64(0)
            block[len(words) :] = 0
            _transpose_bits(block)
            _add_both_set(block.reshape(64, _WORD_LANES), both_set, digit)
    return windows, octets, residues, ends, scaled, both_set[:bits, :bits]


@kernel
def _aligned_zeros(length: int, dtype: Any) -> Array:
    """numba aligns to 32 bytes, and a vector across two cache lines takes twice as long."""
    zeros: Array = np.zeros(length + 64, dtype)
    start = np.int64(64 - zeros.ctypes.data % 64) // zeros.itemsize
    return zeros[start : start + length]


@kernel
def _weight(counts: Array | None, row: int) -> Any:
    return 1 if counts is None else counts[np.uint64(row)]


@kernel
def _bit_length(word: np.uint64) -> int:
    length = 0
    while word:
        word >>= _ONE
        length += 1
    return length


@kernel
def _add_both_set(planes: Array, both_set: Array, digit: int) -> None:
    """Fill the lower triangle two rows by two columns at a time, which halves the loads."""
    for row in range(0, len(both_set), 2):
        for column in range(0, row + 1, 2):
            first = right = below = last = np.uint64(0)
            for lane in range(_WORD_LANES):
                first += _ones(planes[row, lane] & planes[column, lane])
                right += _ones(planes[row, lane] & planes[column + 1, lane])
                below += _ones(planes[row + 1, lane] & planes[column, lane])
                last += _ones(planes[row + 1, lane] & planes[column + 1, lane])
            both_set[row, column] += np.int64(first) << digit
            both_set[row, column + 1] += np.int64(right) * (column < row) << digit
            both_set[row + 1, column] += np.int64(below) << digit
            both_set[row + 1, column + 1] += np.int64(last) << digit


@kernel
def _transpose_bits(block: Array) -> None:
    """In each lane of 64 words, gather everyone's bit i in word i."""
    # Written out, so that each span is a constant: a loop is four times as slow.
    _swap_bits(block, 32)
    _swap_bits(block, 16)
    _swap_bits(block, 8)
    _swap_bits(block, 4)
    _swap_bits(block, 2)
    _swap_bits(block, 1)


@kernel
def _swap_bits(block: Array, span: int) -> None:
    shift, apart = np.uint64(span), span * _WORD_LANES
    mask = ~np.uint64(0) // ((_ONE << shift) + _ONE)
    for start in range(0, 64 * _WORD_LANES, 2 * apart):
        for step in range(apart):
            low, high = np.uint64(start + step), np.uint64(start + step + apart)
            moved = (block[low] >> shift ^ block[high]) & mask
            block[low] ^= moved << shift
            block[high] ^= moved


@kernel
def count_symbols(
    codes: Array, symbols: int, prefix: Array, suffix: Array, cells: int, gaps: int
) -> tuple[Array, Array, Array]:
    length = codes.shape[1]
    positions = np.zeros((length, symbols), np.int64)
    affixes = np.zeros((2, cells), np.int64)
    equal = np.zeros((gaps, length), np.int64)
    lanes = _aligned_zeros(length * _SYMBOL_LANES, codes.dtype).reshape(length, _SYMBOL_LANES)
    for start in range(0, len(codes), _SYMBOL_LANES):
        rows = codes[start : start + _SYMBOL_LANES]
        for lane in range(len(rows)):
            for place in range(length):
                symbol = rows[lane, place]
                positions[place, symbol] += 1
                lanes[place, lane] = symbol
            first = last = 0
            for place in range(len(prefix)):
                first += rows[lane, place] * prefix[place]
            for place in range(len(suffix)):
                last += rows[lane, np.uintp(length - len(suffix) + place)] * suffix[place]
            affixes[0, np.uintp(first)] += 1
            affixes[1, np.uintp(last)] += 1
        for place in range(length):
            # Unused lanes get symbols that differ between any two places that are compared.
            lanes[place, len(rows) :] = place % 256
        _add_equal(lanes, equal)
    return positions, affixes, equal


@kernel
def _add_equal(lanes: Array, equal: Array) -> None:
    for gap in range(len(equal)):
        for place in range(len(lanes) - gap - 1):
            other, same = np.uintp(place + gap + 1), np.uint8(0)
            for lane in range(_SYMBOL_LANES):
                same = np.uint8(same + np.uint8(lanes[place, lane] == lanes[other, lane]))
            equal[gap, place] += same


@kernel
def count_orderings(codes: Array, most_fixed: int) -> tuple[Array, Array, Array, Array, Array]:
    items = codes.shape[1]
    positions = np.zeros((items, items), np.int64)
    neighbours = np.zeros((items + 1, items), np.int64)
    cycle_counts = np.zeros(items + 1, np.int64)
    fixed_counts = np.zeros(most_fixed + 1, np.int64)
    rises = np.zeros(2, np.int64)
    image = _aligned_zeros(items * _ROW_LANES, codes.dtype).reshape(items, _ROW_LANES)
    inverses = np.zeros((_ROW_LANES, items), codes.dtype)
    for start in range(0, len(codes), _ROW_LANES):
        rows = codes[start : start + _ROW_LANES]
        # A column at a time, each table's row stays in the first cache.
        for place in range(items):
            by_item = positions[place]
            for lane in range(len(rows)):
                item = np.uintp(rows[lane, place])
                by_item[item] += 1
                image[place, lane] = item
        for lane in range(len(rows)):
            before = np.uintp(items)
            for place in range(items):
                item = np.uintp(rows[lane, place])
                neighbours[before, item] += 1
                inverses[lane, item], before = place, item
        rises[0] += _ascents(rows)
        rises[1] += _ascents(inverses[: len(rows)])
        for fixed in _fixed_points(image)[: len(rows)]:
            fixed_counts[min(fixed, most_fixed)] += 1
        _cut_out_in_turn(image)
        for cycles in _fixed_points(image)[: len(rows)]:
            cycle_counts[cycles] += 1
    return positions, neighbours[:items], cycle_counts, fixed_counts, rises


@kernel
def _ascents(rows: Array) -> int:
    cells, ascents = rows.reshape(-1), np.int32(0)
    for cell in range(len(cells) - 1):
        ascents = np.int32(ascents + (cells[cell] < cells[cell + 1]))
    for row in range(len(rows) - 1):
        ascents -= rows[row, -1] < rows[row + 1, 0]
    return int(ascents)


@kernel
def _fixed_points(lanes: Array) -> Array:
    fixed = np.zeros(_ROW_LANES, np.int16)
    for place in range(len(lanes)):
        for lane in range(_ROW_LANES):
            fixed[lane] += lanes[place, lane] == lanes.dtype.type(place)
    return fixed


@kernel
def _cut_out_in_turn(image: Array) -> None:
    """Cut each item out of its cycle, which leaves the last of a cycle pointing at itself."""
    after = _aligned_zeros(_ROW_LANES, image.dtype)
    for item in range(len(image)):
        for lane in range(_ROW_LANES):
            after[lane] = image[item, lane]
        for later in range(item + 1, len(image)):
            for lane in range(_ROW_LANES):
                old, new = image[np.uintp(later), lane], after[lane]
                image[np.uintp(later), lane] = new if old == image.dtype.type(item) else old
