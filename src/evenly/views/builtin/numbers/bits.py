"""Views of the bits of integers, with exact chances for a range of any size."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.domains.floats import Floats
from evenly.views.builtin.numbers.tables import WINDOW_BITS, IntegerTables
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Cell, Check, Subject, spread_of


class Bits:
    """Reads counts of the bits of codes in 0..size-1."""

    def __init__(self, layout: IntegerTables, wording: NumberWording) -> None:
        self.layout, self.wording = layout, wording
        self.size, self.width = layout.size, layout.width

    def singles(self, set_counts: IntArray, samples: int) -> Check:
        chances = _bit_chances(self.size)[0]

        def remark(cells: list[Cell]) -> Subject | None:
            """The run of unused bits round the worst one."""
            worst, used = cells[0][0], np.flatnonzero(set_counts)
            low = int(used[used <= worst].max(initial=-1)) + 1
            stop = int(used[used >= worst].min(initial=len(set_counts)))
            if worst == 0 and stop < 2 and not self.wording.shift:
                return self.wording.parity(set_counts[0] > samples * chances[0])
            if stop - low < 2:
                return None
            text = f"{self.wording.window_name(low, stop - low)} are never set"
            if isinstance(self.wording.domain, Floats) and low == 0 and len(used):
                bits = self.width - stop
                text += f", so the values fit Floats(bits={bits}) (floats:{bits})"
            return text, ()

        return Check(
            "single bits",
            set_counts[:, None],
            samples,
            chances[:, None],
            lambda bit, _: self.wording.bit(bit),
            share=3,
            covers=True,
            separate_rows=True,
            most_named=3,
            verbs=("was set", "was never set"),
            remark=remark,
            plotted=True,
        )

    def pairs(self, both_set: IntArray, samples: int) -> Check:
        high, low = _pairs(self.width)
        return Check(
            "pairs of bits",
            self.differing(both_set)[None],
            samples,
            _bit_chances(self.size)[1],
            lambda _, pair: self.wording.differing(int(low[pair]), int(high[pair])),
            most_named=2,
            verbs=("differed", "never differed"),
        )

    def differing(self, both_set: IntArray) -> IntArray:
        high, low = _pairs(self.width)
        set_counts = both_set.diagonal()
        differing: IntArray = set_counts[high] + set_counts[low] - 2 * both_set[high, low]
        return differing

    def windows(self, windows: IntArray, octets: IntArray, samples: int) -> Iterator[Check]:
        for width, rows in self.window_rows(windows, octets).items():
            check = self._windows(np.array(rows), width, samples)
            yield from (check, spread_of(check))

    def window_rows(self, windows: IntArray, octets: IntArray) -> dict[int, list[IntArray]]:
        """The counts of each window's patterns, by its width."""
        tables = {0: windows[0], self.layout.top: windows[1]}
        tables |= zip(self.layout.byte_shifts, octets, strict=False)
        return {
            width: [_window(tables[shift], low - shift, width) for low, shift in shifts.items()]
            for width, shifts in self._window_shifts.items()
        }

    @cached_property
    def _window_shifts(self) -> dict[int, dict[int, int]]:
        """Every 4, 8 and 12 bits that were counted together, short of the top of the range.

        By width and lowest bit, it gives the lowest bit of the table that holds them.
        """
        counted = dict.fromkeys([0, self.layout.top], WINDOW_BITS)
        counted |= dict.fromkeys(self.layout.byte_shifts, 8)
        # A lower word of a wide code has no ranges to look after its top.
        is_top = self.wording.domain.size <= self.size << self.wording.shift
        reach = self.width - 1 if is_top else self.width
        by_width = {
            width: {
                low: shift
                for shift, bits in sorted(counted.items())
                for low in range(shift, min(shift + bits, reach) - width + 1, 4)
            }
            for width in (4, 8, WINDOW_BITS)
        }
        return {width: shifts for width, shifts in by_width.items() if shifts}

    def _windows(self, table: IntArray, width: int, samples: int) -> Check:
        lows = tuple(self._window_shifts[width])
        return Check(
            f"windows of {width} bits",
            table,
            samples,
            _window_chances(self.size, lows, width),
            lambda row, pattern: self.wording.window(lows[row], width, pattern),
            partition=True,
            most_named=3,
        )


def _window(table: IntArray, low: int, width: int) -> IntArray:
    """The counts of the patterns in some bits of a table's index."""
    if len(table) == 1 << width:
        return table
    patterns: IntArray = np.einsum("ijk->j", table.reshape(-1, 1 << width, 1 << low))
    return patterns


@lru_cache(64)
def _pairs(bits: int) -> tuple[IntArray, IntArray]:
    high, low = np.tril_indices(bits, -1)
    return high, low


@lru_cache(64)
def _bit_chances(size: int) -> tuple[FloatArray, FloatArray]:
    """That each bit is set, and that each pair differs.

    The range is a union of blocks, one for each set bit of its size. Within a block the
    higher bits are fixed and the lower ones are fair coins.
    """
    places = range((size - 1).bit_length())
    blocks = [block for block in range(size.bit_length()) if size >> block & 1]
    weights = np.array([2**block / size for block in blocks])
    ones = np.array(
        [[0.5 if i < block else i > block and size >> i & 1 for i in places] for block in blocks]
    )
    only_first = np.einsum("b,bi,bj->ij", weights, ones, 1 - ones)
    return weights @ ones, (only_first + only_first.T)[_pairs(len(places))]


@lru_cache(64)
def _window_chances(size: int, lows: tuple[int, ...], width: int) -> float | FloatArray:
    """For each low bit, the chance of each pattern in `width` bits from there up."""
    if size % (1 << max(lows) + width) == 0:
        return 2.0**-width
    table = np.empty((len(lows), 1 << width))
    for low, chances in zip(lows, table, strict=True):
        rounds, rest = divmod(size, 1 << low + width)
        whole, part = divmod(rest, 1 << low)
        chances[:whole] = (rounds + 1 << low) / size
        chances[whole] = ((rounds << low) + part) / size
        chances[whole + 1 :] = (rounds << low) / size
    return table
