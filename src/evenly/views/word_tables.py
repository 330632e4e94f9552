"""The tables from which every view of integers up to 2^64 is derived."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray
from evenly.views.lens import Tables, histogram, in_blocks, on_threads, weighted
from evenly.views.reduction import Reduction, likely_reductions

WINDOW_BITS = 12
WINDOW_CELLS = 2**WINDOW_BITS
INNER_BYTES = 6
MODULI = (100 * 9 * 7, 11 * 13 * 17)
END_SIZES = 64 - WINDOW_BITS + 1
_NAMES = ("windows", "bytes", "residues", "ends", "scaled", "bits")
_POWERS = 2 ** np.arange(64, dtype=np.uint64)


@dataclass(frozen=True)
class WordCounter:
    """Counts codes in 0..size-1 as these tables:

    windows   the lowest 12 bits, and the highest
    bytes     the bytes from the second up, as far as they start below the highest window
    residues  a row for each of MODULI
    ends      the bit length of the distance to the first and the last code, if below the top window
    scaled    for each of `scalings`, the codes that it favours
    bits      how often two bits were both set, in the lower triangle
    """

    size: int

    @cached_property
    def bits(self) -> int:
        return (self.size - 1).bit_length()

    @cached_property
    def top(self) -> int:
        """The lowest bit of the highest window."""
        return max(0, self.bits - WINDOW_BITS)

    @property
    def byte_shifts(self) -> range:
        return range(8, self.top, 8)

    @cached_property
    def scalings(self) -> list[Reduction]:
        return likely_reductions(self.size) if self.size <= 2**32 else []

    @cached_property
    def _scaling_tests(self) -> Array:
        return np.array([each.scaling_test for each in self.scalings], np.uint64).reshape(-1, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        top, last = np.uint64(self.top), np.uint64(self.size - 1)

        def weights(rows: slice) -> IntArray | None:
            return None if counts is None else np.ascontiguousarray(counts[rows])

        if worth_compiling(len(codes) * self.bits // 8):
            from evenly.views.kernels import count_words

            words, tests = np.ascontiguousarray(codes), self._scaling_tests
            tables = on_threads(
                lambda rows: count_words(words[rows], weights(rows), top, last, tests),
                len(codes),
            )
        else:
            tables = in_blocks(
                lambda rows: self._count(codes[rows].astype("<u8"), weights(rows)), len(codes), 64
            )
        return dict(zip(_NAMES, tables, strict=True))

    def _count(self, codes: Array, counts: IntArray | None) -> tuple[Array, ...]:
        def end(gaps: Array) -> IntArray:
            near = gaps < 1 << self.top
            lengths = _POWERS.searchsorted(gaps[near], "right")
            return histogram(lengths, END_SIZES, None if counts is None else counts[near])

        windows = codes & WINDOW_CELLS - 1, codes >> self.top
        octets = np.zeros((INNER_BYTES, 256), np.int64)
        for row, shift in enumerate(self.byte_shifts):
            octets[row] = histogram(codes >> shift & 255, 256, counts)
        favoured = codes * self._scaling_tests[:, :1] < self._scaling_tests[:, 1:]
        return (
            np.array([histogram(window, WINDOW_CELLS, counts) for window in windows]),
            octets,
            np.array([histogram(codes % modulus, max(MODULI), counts) for modulus in MODULI]),
            np.array([end(codes), end(self.size - 1 - codes)]),
            favoured.sum(axis=1) if counts is None else favoured @ counts,
            np.tril(weighted(self._both_set, codes, counts)["bits"]),
        )

    def _both_set(self, codes: Array) -> Tables:
        """A product of matrices would do, but BLAS is very slow on a busy machine."""
        octets = np.zeros((8, 1, -(-len(codes) // 64) * 64), np.uint8)
        octets[:, 0, : len(codes)] = codes.view(np.uint8).reshape(-1, 8).T
        masked = octets[: -(-self.bits // 8)] & _POWERS[:8, None].astype(np.uint8)
        planes = np.concatenate(np.packbits(masked, axis=2))[: self.bits].view(np.uint64)
        table = np.zeros((self.bits, self.bits), np.int64)
        for low in range(0, self.bits, 8):
            both = planes[low : low + 8, None] & planes[: low + 8]
            table[low : low + 8, : low + 8] = np.bitwise_count(both).sum(axis=2, dtype=np.uint32)
        return {"bits": table}
