"""Counts rows of symbol indices into the tables that their views read.

positions  position by symbol
affixes    a row for the first few symbols taken together, and one for the last few
matches    for each gap from 1, how often a position matched the one that far after it
"""

import math

import numpy as np

from evenly.compiled.jit import aligned, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray, histogram
from evenly.views.family import Tables, in_blocks, on_threads

_AFFIX_CELLS = 2**16
_WIDEST_GAP = 32
_LANES = 192
"""Few enough for a count of them to fit a byte."""


class SymbolTables:
    """For rows whose positions have these many symbols each."""

    def __init__(self, radices: tuple[int, ...]) -> None:
        self.prefix, self.suffix = _fitting(radices), _fitting(radices[::-1])[::-1]
        self._worths = _worths(self.prefix), _worths(self.suffix)
        self._shapes = {
            "positions": (len(radices), max(radices)),
            "affixes": (2, max(math.prod(self.prefix), math.prod(self.suffix))),
            "matches": (min(_WIDEST_GAP, len(radices) - 1), len(radices)),
        }

    def count(self, codes: Array) -> Tables:
        if worth_compiling(codes.size // 4):
            return on_threads(self._by_kernel, codes)
        return in_blocks(self._by_numpy, codes, codes.shape[1])

    def _by_numpy(self, codes: Array) -> Tables:
        (length, symbols), (_, cells), gaps = self._shapes.values()
        positions = histogram(codes + np.arange(length) * symbols, length * symbols)
        prefix, suffix = self._worths
        ends = codes[:, : len(prefix)] @ prefix, codes[:, length - len(suffix) :] @ suffix
        affixes = np.array([histogram(end, cells) for end in ends])
        by_place, matches = np.ascontiguousarray(codes.T), np.zeros(gaps, np.int64)
        for gap, row in enumerate(matches, 1):
            packed = np.packbits(by_place[gap:] == by_place[:-gap], axis=1)
            row[:-gap] = np.bitwise_count(packed).sum(axis=1)
        return {"positions": positions.reshape(length, -1), "affixes": affixes, "matches": matches}

    def _by_kernel(self, codes: Array) -> Tables:
        tables = {name: np.zeros(shape, np.int64) for name, shape in self._shapes.items()}
        lanes, ends = aligned((codes.shape[1], _LANES), np.uint8), np.empty((2, _LANES), np.uint16)
        _tally(codes, *self._worths, *tables.values(), lanes, lanes.view(np.uint32), ends)
        return tables


def _fitting(radices: tuple[int, ...]) -> tuple[int, ...]:
    """As many of the first radices as fit a table."""
    fitting = [n for n in range(1, 17) if math.prod(radices[:n]) <= _AFFIX_CELLS]
    return radices[: fitting[-1]]


def _worths(radices: tuple[int, ...]) -> IntArray:
    return np.array([math.prod(radices[place + 1 :]) for place in range(len(radices))])


@kernel
def _tally(
    codes: Array,
    prefix: Array,
    suffix: Array,
    positions: Array,
    affixes: Array,
    matches: Array,
    lanes: Array,
    fours: Array,
    ends: Array,
) -> None:
    """Samples lie side by side, in lanes, so that one vector instruction serves many.

    `fours` is the same memory. Stores are what take the time, so four lanes are filled at once.
    """
    length = codes.shape[1]
    for start in range(0, len(codes), _LANES):
        rows = codes[start : start + _LANES]
        for four in range(len(rows) // 4):
            for place in range(length):
                word = np.uint64(0)
                for lane in range(4):
                    symbol = rows[4 * four + lane, place]
                    positions[place, symbol] += 1
                    word |= np.uint64(symbol) << np.uint64(8 * lane)
                fours[place, four] = word
        for lane in range(len(rows) // 4 * 4, _LANES):
            for place in range(length):
                # Unused lanes get symbols that differ between any two places that are compared.
                lanes[place, np.uintp(lane)] = rows[lane, place] if lane < len(rows) else place
                if lane < len(rows):
                    positions[place, rows[lane, place]] += 1
        for end in range(2):
            worths, first = (suffix, length - len(suffix)) if end else (prefix, 0)
            for lane in range(_LANES):
                ends[end, lane] = 0
            for place in range(len(worths)):
                worth = np.uint16(worths[place])
                for lane in range(_LANES):
                    ends[end, lane] += lanes[np.uintp(first + place), lane] * worth
            for lane in range(len(rows)):
                affixes[end, ends[end, lane]] += 1
        for gap in range(len(matches)):
            for place in range(length - gap - 1):
                other, same = np.uintp(place + gap + 1), np.uint8(0)
                for lane in range(_LANES):
                    same = np.uint8(same + np.uint8(lanes[place, lane] == lanes[other, lane]))
                matches[gap, place] += same
