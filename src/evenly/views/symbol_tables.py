"""The tables from which every view of tokens is derived."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray
from evenly.views.lens import Tables, histogram, in_blocks, on_threads

_AFFIX_CELLS = 2**16
_WIDEST_GAP = 32


@dataclass(frozen=True)
class SymbolCounter:
    """Counts rows of symbol indices as these tables:

    positions  position by symbol
    affixes    a row for the first few symbols taken together, and one for the last few
    matches    for each gap from 1, how often a position matched the one that far after it
    """

    radices: tuple[int, ...]

    @cached_property
    def prefix(self) -> tuple[int, ...]:
        return _affix(self.radices)

    @cached_property
    def suffix(self) -> tuple[int, ...]:
        return _affix(self.radices[::-1])[::-1]

    @property
    def gaps(self) -> int:
        return min(_WIDEST_GAP, len(self.radices) - 1)

    def count(self, codes: Array) -> Tables:
        length, symbols = len(self.radices), max(self.radices)
        prefix, suffix = _worths(self.prefix), _worths(self.suffix)
        cells = max(math.prod(self.prefix), math.prod(self.suffix))

        def count(rows: slice) -> tuple[Array, ...]:
            part = codes[rows]
            affixes = part[:, : len(prefix)] @ prefix, part[:, length - len(suffix) :] @ suffix
            return (
                histogram(part + np.arange(length) * symbols, length * symbols).reshape(length, -1),
                np.array([histogram(affix, cells) for affix in affixes]),
                self._equal(np.ascontiguousarray(part.T)),
            )

        if worth_compiling(codes.size // 4):
            from evenly.views.kernels import count_symbols

            tables = on_threads(
                lambda rows: count_symbols(codes[rows], symbols, prefix, suffix, cells, self.gaps),
                *codes.shape,
            )
        else:
            tables = in_blocks(count, *codes.shape)
        return dict(zip(("positions", "affixes", "matches"), tables, strict=True))

    def _equal(self, by_place: Array) -> IntArray:
        table = np.zeros((self.gaps, len(by_place)), np.int64)
        for gap, row in enumerate(table, 1):
            packed = np.packbits(by_place[gap:] == by_place[:-gap], axis=1)
            row[:-gap] = np.bitwise_count(packed).sum(axis=1)
        return table


def _affix(radices: tuple[int, ...]) -> tuple[int, ...]:
    """As many of the first radices as fit a table."""
    fitting = [n for n in range(1, 17) if math.prod(radices[:n]) <= _AFFIX_CELLS]
    return radices[: fitting[-1]]


def _worths(radices: tuple[int, ...]) -> IntArray:
    return np.array([math.prod(radices[place + 1 :]) for place in range(len(radices))])
