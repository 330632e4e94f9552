"""Counts integers of up to 64 bits into the tables that their views read.

windows   the lowest 12 bits, and the highest
bytes     the bytes from the second up, as far as they start below the highest window
residues  a row for each of PERIODS
ends      the bit length of the distance to the first and the last code, if below the top window
scaled    for each scaling, the codes that it favours
bits      how often two bits were both set, in the lower triangle
"""

from functools import lru_cache

import numpy as np

from evenly.compiled.jit import aligned, count_ones, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray, histogram
from evenly.views.builtin.causes import likely_reductions
from evenly.views.family import Tables, by_digits, in_blocks, on_threads

WINDOW_BITS = 12
PERIODS = (100 * 9 * 7, 11 * 13 * 17)
"""The residues that are counted. Each tested modulus divides one of them."""

_WINDOW_CELLS = 2**WINDOW_BITS
_INNER_BYTES = 6
_END_SIZES = 64 - WINDOW_BITS + 1
_MOST_FOLDED = 2**20
"""A larger range has inner bytes, which `fold` does not count."""
_EFFORT = 0.25
"""For two bits of a code."""
_TALLIED_ROWS = 15 * 2**12
"""Few enough to count in 16 bits, so that all the tables fit the first cache."""
_LANES = 64
_LOWER_TRIANGLE = np.tri(64, dtype=np.int64)
_POWERS = 2 ** np.arange(64, dtype=np.uint64)
_FIRST_PERIOD, _SECOND_PERIOD = map(np.uint64, PERIODS)
_WINDOW_MASK = np.uint64(_WINDOW_CELLS - 1)
_ONE = np.uint64(1)


class IntegerTables:
    """For codes in 0..size-1. NumPy, the kernels and `fold` all give the same tables."""

    def __init__(self, size: int) -> None:
        self.size, self.width = size, (size - 1).bit_length()
        self.top = max(0, self.width - WINDOW_BITS)
        """The lowest bit of the highest window."""
        self.slices = ((size - 1) >> self.top) + 1
        """The patterns that the highest window can hold."""
        self.byte_shifts = range(8, self.top, 8)
        self.scalings = likely_reductions(size) if size <= 2**32 else []
        self._tests = np.array([s.scaling_test for s in self.scalings], np.uint64).reshape(-1, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        if counts is not None and self._is_dense(codes):
            return self.fold(codes, counts)
        return by_digits(self._count_rows, codes, counts)

    def fold(self, codes: Array, counts: IntArray | None) -> Tables:
        """From a count of each value, by sums along its axes."""
        tables = self._zeros()
        windows, _, residues, ends, scaled, both_set = tables.values()
        padded = histogram(codes, (1 << self.width) + max(PERIODS), counts)
        values = padded[: self.size]
        for row, period in zip((windows[0], *residues), (_WINDOW_CELLS, *PERIODS), strict=True):
            rounds = padded[: -(-self.size // period) * period].reshape(-1, period)
            np.add.reduce(rounds, out=row[:period])
        slices = padded[: self.slices << self.top].reshape(self.slices, -1)
        np.einsum("ij->i", slices, out=windows[1, : self.slices])
        lengths = (1 << np.arange(self.top + 1)) >> 1
        for row, end in zip(ends, (values, values[::-1]), strict=True):
            np.add.reduceat(end[: 1 << self.top], lengths, out=row[: self.top + 1])
        if self.scalings:
            minorities, starts, are_favoured = _minorities(self)
            sums = np.add.reduceat(values.take(minorities), starts)
            scaled[:] = np.where(are_favoured, sums, windows[1].sum() - sums)
        _fold_bits(padded[: 1 << self.width], both_set)
        return tables

    def is_favoured(self, codes: Array) -> Array:
        """A row for each scaling."""
        return np.asarray(codes * self._tests[:, :1] < self._tests[:, 1:])

    def _is_dense(self, codes: Array) -> bool:
        return self.size <= min(4 * len(codes), _MOST_FOLDED)

    def _count_rows(self, codes: Array) -> Tables:
        if worth_compiling(len(codes) * self.width // 2, _EFFORT):
            return on_threads(self._by_kernels, codes)
        if self._is_dense(codes):
            return self.fold(codes, None)
        return in_blocks(self._by_numpy, codes, 64)

    def _zeros(self, dtype: type = np.int64) -> Tables:
        return {
            "windows": np.zeros((2, _WINDOW_CELLS), dtype),
            "bytes": np.zeros((_INNER_BYTES, 256), dtype),
            "residues": np.zeros((2, max(PERIODS)), dtype),
            "ends": np.zeros((2, _END_SIZES), dtype),
            "scaled": np.zeros(len(self.scalings), dtype),
            "bits": np.zeros((self.width, self.width), dtype),
        }

    def _by_numpy(self, codes: Array) -> Tables:
        tables = self._zeros()
        windows, octets, residues, ends, scaled, both_set = tables.values()
        codes = codes.astype("<u4" if self.width <= 32 else "<u8")
        for row, cells in [
            (windows[0], codes & _WINDOW_CELLS - 1),
            (windows[1], codes >> self.top),
            *((octets[row], codes >> shift & 255) for row, shift in enumerate(self.byte_shifts)),
            # NumPy divides by a constant several times as fast as it takes a remainder.
            *((residues[row], codes - codes // each * each) for row, each in enumerate(PERIODS)),
        ]:
            row += histogram(cells, len(row))
        for row, gaps in zip(ends, (codes, self.size - 1 - codes), strict=True):
            row += histogram(_POWERS.searchsorted(gaps[gaps < 1 << self.top], "right"), len(row))
        scaled += self.is_favoured(codes).sum(axis=1)
        _pair_bit_planes(codes, both_set)
        both_set *= _LOWER_TRIANGLE[: self.width, : self.width]
        return tables

    def _by_kernels(self, codes: Array) -> Tables:
        """NumPy makes every array, since each way to make one adds to the time to compile."""
        tables = self._zeros()
        *tallies, _ = self._zeros(np.uint16).values()
        # Narrow codes share a word, which halves the work on their bits or better.
        bits = max(8, 1 << (self.width - 1).bit_length())
        words, both_set = aligned((bits * _LANES,), np.uint64), np.zeros((bits, bits), np.uint64)
        for start in range(0, len(codes), _TALLIED_ROWS):
            some = np.ascontiguousarray(codes[start : start + _TALLIED_ROWS])
            _tally(some, np.uint64(self.top), np.uint64(self.size - 1), self._tests, *tallies)
            for table, tally in zip(tables.values(), tallies, strict=False):
                table += tally
                tally.fill(0)
            _count_bit_pairs(some, words.view(f"u{bits // 8}"), words, both_set)
        tables["bits"][:] = np.tril(both_set[: self.width, : self.width])
        return tables


@lru_cache(4)
def _minorities(tables: IntegerTables) -> tuple[Array, Array, Array]:
    """For one scaling after another, the favoured codes or else the rest, whichever are fewer.

    With them come where each scaling's begin, and which of the two they are.
    """
    are_favoured = np.array([2 * scaling.favoured < tables.size for scaling in tables.scalings])
    codes = np.arange(tables.size, dtype=np.uint64)
    owners, minorities = np.nonzero(tables.is_favoured(codes) == are_favoured[:, None])
    return minorities.copy(), owners.searchsorted(np.arange(len(are_favoured))), are_favoured


@lru_cache(32)
def bit_rows(width: int) -> IntArray:
    """A row for each bit, which is 1 for the numbers that have it set."""
    return np.arange(1 << width) >> np.arange(width)[:, None] & 1


def _fold_bits(values: IntArray, both_set: IntArray) -> None:
    """The values are laid out as a square: high bits choose the row, and low bits the column."""
    width, low = len(both_set), (len(both_set) + 1) // 2
    square, lows, highs = values.reshape(-1, 1 << low), bit_rows(low), bit_rows(width - low)
    both_set[low:, low:] = highs * np.add.reduce(square, 1) @ highs.T
    by_high_bit = np.empty((len(highs), 1 << low), np.int64)
    for row in by_high_bit[::-1]:
        half = len(square) // 2
        np.add.reduce(square[half:], out=row)
        square = square[:half] + square[half:]
    both_set[low:, :low] = by_high_bit @ lows.T
    both_set[:low, :low] = lows * square @ lows.T
    both_set *= _LOWER_TRIANGLE[:width, :width]


def _pair_bit_planes(codes: Array, both_set: IntArray) -> None:
    """Plane i packs every code's bit i. BLAS would do, but is very slow on a busy machine."""
    width, total = len(both_set), np.min_scalar_type(len(codes))
    octets = np.zeros((codes.itemsize, 1, -(-len(codes) // 64) * 64), np.uint8)
    octets[:, 0, : len(codes)] = codes.view(np.uint8).reshape(-1, codes.itemsize).T
    masked = octets[: -(-width // 8)] & _POWERS[:8, None].astype(np.uint8)
    planes = np.concatenate(np.packbits(masked, axis=2))[:width].view(np.uint64)
    for low in range(0, width, 8):
        both = planes[low : low + 8, None] & planes[: low + 8]
        both_set[low : low + 8, : low + 8] = np.bitwise_count(both).sum(axis=2, dtype=total)


@kernel
def _tally(
    codes: Array,
    top: np.uint64,
    last: np.uint64,
    tests: Array,
    windows: Array,
    octets: Array,
    residues: Array,
    ends: Array,
    scaled: Array,
) -> None:
    edge = _ONE << top
    for i in range(len(codes)):
        word = np.uint64(codes[i])
        windows[0, word & _WINDOW_MASK] += 1
        windows[1, word >> top] += 1
        for byte in range(_INNER_BYTES):
            if np.uint64(8 * byte + 8) < top:
                octets[byte, np.uint8(word >> np.uint64(8 * byte + 8))] += 1
        residues[0, word % _FIRST_PERIOD] += 1
        residues[1, word % _SECOND_PERIOD] += 1
        if word < edge or last - word < edge:
            gap, length = word if word < edge else last - word, np.uint64(0)
            while gap >> length:
                length += _ONE
            ends[0 if word < edge else 1, length] += 1
    for row in range(len(tests)):
        factor, bound, favoured = tests[row, 0], tests[row, 1], 0
        for i in range(len(codes)):
            if np.uint64(codes[i]) * factor < bound:
                favoured += 1
        scaled[row] += favoured


@kernel
def _count_bit_pairs(codes: Array, packed: Array, words: Array, both_set: Array) -> None:
    """Each block of codes is transposed, so that its row i holds every code's bit i.

    `packed` and `words` are one block of memory, as narrow integers and as 64-bit ones.
    """
    bits, lanes = np.uint64(len(both_set)), np.uint64(_LANES)
    for start in range(0, len(codes), len(packed)):
        block = codes[start : start + len(packed)]
        for i in range(len(block)):
            packed[i] = block[i]
        for i in range(len(block), len(packed)):
            packed[i] = 0
        span = bits >> _ONE
        while span:
            mask, apart = ~np.uint64(0) // ((_ONE << span) + _ONE), span * lanes
            for first in range(np.uint64(0), bits * lanes, apart + apart):
                lows, highs = words[first : first + apart], words[first + apart :]
                for i in range(len(lows)):
                    low, high = lows[i], highs[i]
                    lows[i] = low & mask | high << span & ~mask
                    highs[i] = low >> span & mask | high & ~mask
            span >>= _ONE
        # Two rows by two columns at a time, which halves the loads.
        for row in range(np.uint64(0), bits, _ONE + _ONE):
            for column in range(np.uint64(0), row + _ONE, _ONE + _ONE):
                here = right = below = beyond = np.uint64(0)
                for lane in range(lanes):
                    high, low = row * lanes + lane, column * lanes + lane
                    here += count_ones(words[high] & words[low])
                    right += count_ones(words[high] & words[low + lanes])
                    below += count_ones(words[high + lanes] & words[low])
                    beyond += count_ones(words[high + lanes] & words[low + lanes])
                both_set[row, column] += here
                both_set[row, column + _ONE] += right
                both_set[row + _ONE, column] += below
                both_set[row + _ONE, column + _ONE] += beyond
