"""The views of integers and floats: their ranges, residues and bits."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from evenly.compiled.jit import aligned_zeros, count_ones, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.integers import Integers
from evenly.views.builtin.causes import likely_reductions
from evenly.views.builtin.numbers.bits import MODULI, WINDOW_BITS, Bits, residue_rows, residues
from evenly.views.builtin.numbers.ranges import Ranges
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Check
from evenly.views.family import (
    Coverage,
    Tables,
    ViewFamily,
    in_blocks,
    on_threads,
    weighted,
)

_TABLES = ("windows", "bytes", "residues", "ends", "scaled", "bits")
_WINDOW_CELLS = 2**WINDOW_BITS
_INNER_BYTES = 6
_END_SIZES = 64 - WINDOW_BITS + 1
_END_WORDS = 64
"""The words at each end of a wide integer that get every view. The rest get single bits."""
_MOST_FOLDED = 2**17
"""The most values that `fold` takes. It keeps two bytes for each, and counts no inner bytes."""
_LOWER_TRIANGLE = np.tri(64, dtype=np.int64)
_EFFORT = 0.25
"""For two bits of a code."""
_LANES = 64
_POWERS = 2 ** np.arange(64, dtype=np.uint64)
_FIRST_MODULUS, _SECOND_MODULUS = map(np.uint64, MODULI)
_WINDOW_MASK = np.uint64(_WINDOW_CELLS - 1)
_ONE = np.uint64(1)


class IntegerViews(ViewFamily):
    """Integers that fit a machine word, or one word of wider ones. It counts these tables:

    windows   the lowest 12 bits, and the highest
    bytes     the bytes from the second up, as far as they start below the highest window
    residues  a row for each of MODULI
    ends      the bit length of the distance to the first and the last code, if below the top window
    scaled    for each of `scalings`, the codes that it favours
    bits      how often two bits were both set, in the lower triangle
    """

    names = ("ranges", "residues", "single bits", "pairs of bits", "bit windows")

    def __init__(self, size: int, wording: NumberWording) -> None:
        self.size, self.wording = size, wording
        self.bits = Bits(size, wording)
        self.ranges = Ranges(size, self.bits.top, wording)
        self.scalings = likely_reductions(size) if size <= 2**32 else []
        self._tests = np.array([s.scaling_test for s in self.scalings], np.uint64).reshape(-1, 2)
        self.coverage = Coverage("every single bit", self.bits.width, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        def part(rows: slice) -> tuple[Array, IntArray | None]:
            weights = None if counts is None else np.ascontiguousarray(counts[rows])
            return np.ascontiguousarray(codes[rows]), weights

        if self.size <= min(4 * len(codes), _MOST_FOLDED):
            return self.fold(histogram(codes, self.size, counts))
        if worth_compiling(len(codes) * self.bits.width // 2, _EFFORT):
            tables = on_threads(lambda rows: self._compiled(*part(rows)), len(codes))
        else:
            tables = in_blocks(lambda rows: self._by_numpy(*part(rows)), len(codes), 64)
        return dict(zip(_TABLES, tables, strict=True))

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        top = tables["windows"][-1]
        yield from self.ranges.modulo(top, samples)
        bits = [self.bits.singles(tables["bits"].diagonal(), samples)]
        ranges = [self.ranges.ends(tables["ends"], samples), *self.ranges.cuts(top, samples)]
        # The top bit of 100 values is only the cut at 64, and no likelier a cause than another.
        yield from bits + ranges if self.size.bit_count() == 1 else ranges + bits
        if not self.wording.shift:
            yield from residues(tables["residues"], samples, self.size, self.wording)
        if self.scalings:
            yield self.ranges.scaled(tables["scaled"], top, samples, self.scalings)
        yield from self.ranges.histograms(top)
        yield self.bits.pairs(tables["bits"], samples)
        yield from self.bits.windows(tables["windows"], tables["bytes"], samples)

    def cells(self, tables: Mapping[str, IntArray]) -> Tables:
        cells = {
            "ranges": self.ranges.cells(tables["windows"][-1]),
            "ends of the range": self.ranges.end_counts(tables["ends"]).ravel(),
            "single bits": tables["bits"].diagonal(),
            "pairs of bits": self.bits.differing(tables["bits"]),
        }
        if self.scalings:
            cells["scaling"] = tables["scaled"]
        for modulus, row in residue_rows(tables["residues"], self.size).items():
            cells[f"values modulo {modulus}"] = row
        for width, rows in self.bits.window_rows(tables["windows"], tables["bytes"]).items():
            cells[f"windows of {width} bits"] = np.concatenate(list(rows.values()))
        return cells

    def fold(self, values: IntArray) -> Tables:
        """The same tables from a count of each value, by sums along its axes."""
        top, tables = self.bits.top, self._empty_tables(self.bits.width)
        windows, _, residues, ends, scaled, both_set = tables
        padded = np.zeros(self.size + max(MODULI), np.int64)
        padded[: self.size] = values

        def rows_of(length: int) -> IntArray:
            return padded[: -(-self.size // length) * length].reshape(-1, length)

        np.einsum("ij->j", rows_of(_WINDOW_CELLS), out=windows[0])
        slices = rows_of(1 << top)
        np.einsum("ij->i", slices, out=windows[1, : len(slices)])
        for row, modulus in zip(residues, MODULI, strict=True):
            np.einsum("ij->j", rows_of(modulus), out=row[:modulus])
        by_length, low_bits, high_bits, patterns, favoured = self._folding
        for row, end in zip(ends, (values, values[::-1]), strict=True):
            np.add.reduceat(end[: 1 << top], by_length, out=row[: top + 1])
        scaled[:] = favoured @ histogram(patterns, favoured.shape[1], values)
        square, low = rows_of(low_bits.shape[1]), len(low_bits)
        both_set[:low, :low] = low_bits * np.einsum("ij->j", square) @ low_bits.T
        both_set[low:, low:] = high_bits * np.einsum("ij->i", square) @ high_bits.T
        both_set[low:, :low] = high_bits @ np.einsum("ij,kj->ik", square, low_bits)
        both_set *= _LOWER_TRIANGLE[: self.bits.width, : self.bits.width]
        return dict(zip(_TABLES, tables, strict=True))

    @cached_property
    def _folding(self) -> tuple[Array, ...]:
        by_length = (1 << np.arange(self.bits.top + 1)) >> 1
        low = self.bits.width // 2
        low_bits = _bits_of(np.arange(1 << low), low)
        high_bits = _bits_of(np.arange(-(-self.size >> low)), self.bits.width - low)
        # A value's pattern has a bit for each scaling that favours it.
        favoured = self._favoured(np.arange(self.size, dtype=np.uint64))
        patterns = (favoured << np.arange(len(favoured))[:, None]).sum(axis=0)
        by_pattern = _bits_of(np.arange(1 << len(favoured)), len(favoured))
        return by_length, low_bits, high_bits, patterns.astype(np.uint16), by_pattern

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_folding"}

    def _favoured(self, codes: Array) -> Array:
        return np.asarray(codes * self._tests[:, :1] < self._tests[:, 1:])

    def _empty_tables(self, bits: int) -> list[IntArray]:
        shapes = (2, _WINDOW_CELLS), (_INNER_BYTES, 256), (2, max(MODULI)), (2, _END_SIZES)
        return [np.zeros(shape, np.int64) for shape in (*shapes, len(self._tests), (bits, bits))]

    def _compiled(self, codes: Array, counts: IntArray | None) -> tuple[Array, ...]:
        """The tables are made here, since each way to make an array adds to the time to compile."""
        bits, top, last = self.bits.width, np.uint64(self.bits.top), np.uint64(self.size - 1)
        *tables, both_set = self._empty_tables(bits + bits % 2)
        _by_kernel(codes, counts, top, last, self._tests, (*tables, both_set))
        return *tables, both_set[:bits, :bits]

    def _by_numpy(self, codes: Array, counts: IntArray | None) -> tuple[Array, ...]:
        def end(gaps: Array) -> IntArray:
            near = gaps < 1 << self.bits.top
            lengths = _POWERS.searchsorted(gaps[near], "right")
            return histogram(lengths, _END_SIZES, None if counts is None else counts[near])

        codes = codes.astype("<u8")
        windows = codes & _WINDOW_CELLS - 1, codes >> self.bits.top
        octets = np.zeros((_INNER_BYTES, 256), np.int64)
        for row, shift in enumerate(self.bits.byte_shifts):
            octets[row] = histogram(codes >> shift & 255, 256, counts)
        favoured = self._favoured(codes)
        return (
            np.array([histogram(window, _WINDOW_CELLS, counts) for window in windows]),
            octets,
            # NumPy divides by a constant several times as fast as it takes a remainder.
            np.array([histogram(codes - codes // m * m, max(MODULI), counts) for m in MODULI]),
            np.array([end(codes), end(self.size - 1 - codes)]),
            favoured.sum(axis=1) if counts is None else favoured @ counts,
            np.tril(weighted(self._both_set, codes, counts)[0]),
        )

    def _both_set(self, codes: Array) -> list[IntArray]:
        """A product of matrices would do, but BLAS is very slow on a busy machine."""
        octets = np.zeros((8, 1, -(-len(codes) // 64) * 64), np.uint8)
        octets[:, 0, : len(codes)] = codes.view(np.uint8).reshape(-1, 8).T
        masked = octets[: -(-self.bits.width // 8)] & _POWERS[:8, None].astype(np.uint8)
        planes = np.concatenate(np.packbits(masked, axis=2))[: self.bits.width].view(np.uint64)
        table, total = np.zeros((self.bits.width,) * 2, np.int64), np.min_scalar_type(len(codes))
        for low in range(0, self.bits.width, 8):
            both = planes[low : low + 8, None] & planes[: low + 8]
            table[low : low + 8, : low + 8] = np.bitwise_count(both).sum(axis=2, dtype=total)
        return [table]


def _bits_of(numbers: IntArray, width: int) -> IntArray:
    """A row for each bit."""
    return numbers >> np.arange(width)[:, None] & 1


class WideIntegerViews(ViewFamily):
    """Integers past 2^64, as a top word of 64 bits and the words below it.

    Each word is taken to be uniform, which is true to within 2^-63.
    """

    names = IntegerViews.names

    def __init__(self, domain: Integers) -> None:
        self.domain = domain
        bits = (domain.size - 1).bit_length()
        top = bits - 64
        sizes = {low: 2 ** min(64, top - low) for low in range(0, top, 64)}
        sizes[top] = ((domain.size - 1) >> top) + 1
        self.words = {low: IntegerViews(n, NumberWording(domain, low)) for low, n in sizes.items()}
        self.coverage = Coverage("every single bit", bits, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        tables = {"residues": self._residues(codes, counts)}
        padded = np.pad(codes[:, ::-1], ((0, 0), (0, 8)))
        for low, family in self.words.items():
            byte, bit = divmod(low, 8)
            word = np.ascontiguousarray(padded[:, byte : byte + 8]).view("<u8")[:, 0] >> bit
            word |= padded[:, byte + 8].astype(np.uint64) << 63 - bit << 1
            counted = family.count(word & 2**family.bits.width - 1, counts)
            del counted["residues"]
            if self._is_in_middle(low):
                counted = {"bits": counted["bits"]}
            tables |= {f"{low} {name}": table for name, table in counted.items()}
        return tables

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        *lower, (top, top_word) = self.words.items()
        for low, family in lower:
            yield family.bits.singles(tables[f"{low} bits"].diagonal(), samples)
        of_top = {name: tables[f"{top} {name}"] for name in _TABLES if name != "residues"}
        yield from top_word.checks(of_top, samples)
        wording = NumberWording(self.domain)
        yield from residues(tables["residues"], samples, self.domain.size, wording)
        for low, family in lower:
            if self._is_in_middle(low):
                continue
            if family.bits.width > 1:
                yield family.bits.pairs(tables[f"{low} bits"], samples)
            yield from family.bits.windows(
                tables[f"{low} windows"], tables[f"{low} bytes"], samples
            )

    def _is_in_middle(self, low: int) -> bool:
        """All the views of a word take 400 kB, and a code may have 2,048 words."""
        return _END_WORDS <= low // 64 < len(self.words) - _END_WORDS - 1

    def _residues(self, codes: Array, counts: IntArray | None) -> IntArray:
        width = codes.shape[1]
        worths = np.array([[pow(256, place, m) for m in MODULI] for place in range(width)][::-1])

        def count(rows: slice) -> tuple[IntArray]:
            rests = (codes[rows] @ worths % MODULI).T
            weights = None if counts is None else counts[rows]
            return (np.array([histogram(rest, max(MODULI), weights) for rest in rests]),)

        table: IntArray = in_blocks(count, len(codes), width)[0]
        return table


@kernel
def _by_kernel(
    codes: Array,
    counts: Array | None,
    top: np.uint64,
    last: np.uint64,
    scalings: Array,
    tables: tuple[Array, ...],
) -> None:
    """Samples lie side by side, in lanes, so that one vector instruction serves many."""
    windows, octets, residues, ends, scaled, both_set = tables
    block = aligned_zeros(64 * _LANES, np.uint64)
    edge = _ONE << top
    for start in range(0, len(codes), len(block)):
        words = codes[start : start + len(block)]
        for i in range(len(words)):
            word, weight = np.uint64(words[i]), _weight(counts, start + i)
            windows[0, word & _WINDOW_MASK] += weight
            windows[1, word >> top] += weight
            for byte in range(_INNER_BYTES):
                if np.uint64(8 * byte + 8) < top:
                    octets[byte, np.uint8(word >> np.uint64(8 * byte + 8))] += weight
            residues[0, word % _FIRST_MODULUS] += weight
            residues[1, word % _SECOND_MODULUS] += weight
            if word < edge:
                ends[0, _bit_length(word)] += weight
            if last - word < edge:
                ends[1, _bit_length(last - word)] += weight
        for index in range(len(scalings)):
            factor, bound, favoured = scalings[index, 0], scalings[index, 1], 0
            for i in range(len(words)):
                favoured += (np.uint64(words[i]) * factor < bound) * _weight(counts, start + i)
            scaled[index] += favoured
        digits = 0
        for i in range(len(words)):
            digits |= _weight(counts, start + i)
        for digit in range(_bit_length(np.uint64(digits))):
            for i in range(len(words)):
                kept = counts is None or _weight(counts, start + i) >> digit & 1 == 1
                block[i] = np.uint64(words[i]) if kept else np.uint64(0)
            for i in range(len(words), len(block)):
                block[i] = 0
            _transpose_bits(block)
            _add_both_set(block.reshape(64, _LANES), both_set, digit)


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
            for lane in range(_LANES):
                first += count_ones(planes[row, lane] & planes[column, lane])
                right += count_ones(planes[row, lane] & planes[column + 1, lane])
                below += count_ones(planes[row + 1, lane] & planes[column, lane])
                last += count_ones(planes[row + 1, lane] & planes[column + 1, lane])
            both_set[row, column] += np.int64(first) << digit
            both_set[row, column + 1] += np.int64(right) * (column < row) << digit
            both_set[row + 1, column] += np.int64(below) << digit
            both_set[row + 1, column + 1] += np.int64(last) << digit


@kernel
def _transpose_bits(block: Array) -> None:
    """In each lane of 64 words, gather everyone's bit i in word i."""
    span = 32
    while span:
        shift, apart = np.uint64(span), span * _LANES
        mask = ~np.uint64(0) // ((_ONE << shift) + _ONE)
        for start in range(0, 64 * _LANES, 2 * apart):
            lows, highs = block[start : start + apart], block[start + apart :]
            for i in range(len(lows)):
                low, high = lows[i], highs[i]
                moved = (low >> shift ^ high) & mask
                lows[i], highs[i] = low ^ moved << shift, high ^ moved
        span >>= 1
