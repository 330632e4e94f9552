"""Views of the bits and residues of integers, with exact chances for a range of any size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.domains.floats import Floats
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Cell, Check, Subject, spread_of

WINDOW_BITS = 12
MODULI = (100 * 9 * 7, 11 * 13 * 17)
"""The residues that are counted. Each tested modulus divides one of them."""
_FOLD_BY_MODULUS = {3: 1, 5: 0, 6: 1, 7: 1, 9: 1, 10: 0, 11: 2, 13: 2, 17: 3, 100: 0}
"""The moduli that are tested, and which fold in `residue_rows` is by a multiple of each."""


class Bits:
    """Reads counts of the bits of codes in 0..size-1."""

    def __init__(self, size: int, wording: NumberWording) -> None:
        self.size, self.wording = size, wording
        self.width = (size - 1).bit_length()
        self.top = max(0, self.width - WINDOW_BITS)
        """The lowest bit of the highest window."""
        self.byte_shifts = range(8, self.top, 8)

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
            check = self._windows(rows, width, samples)
            yield from (check, spread_of(check))

    def window_rows(self, windows: IntArray, octets: IntArray) -> dict[int, dict[int, IntArray]]:
        """The counts of each window's patterns, by its width and then its lowest bit."""
        tables = {0: windows[0], self.top: windows[1]}
        tables |= zip(self.byte_shifts, octets, strict=False)
        return {
            width: {
                low: np.einsum("ijk->j", tables[shift].reshape(-1, 2**width, 2 ** (low - shift)))
                for low, shift in shifts.items()
            }
            for width, shifts in self._window_shifts.items()
        }

    @cached_property
    def _window_shifts(self) -> dict[int, dict[int, int]]:
        """Every 4, 8 and 12 bits that were counted together, short of the top of the range.

        By width and lowest bit, it gives the lowest bit of the table that holds them.
        """
        counted = {0: WINDOW_BITS, self.top: WINDOW_BITS} | dict.fromkeys(self.byte_shifts, 8)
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

    def _windows(self, rows: dict[int, IntArray], width: int, samples: int) -> Check:
        lows = tuple(rows)
        return Check(
            f"windows of {width} bits",
            np.array(list(rows.values())),
            samples,
            _window_chances(self.size, lows, width),
            lambda row, pattern: self.wording.window(lows[row], width, pattern),
            partition=True,
            most_named=3,
        )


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


def residue_rows(tables: IntArray, size: int) -> dict[int, IntArray]:
    """The counts of the residues of each modulus that is tested."""
    first, second = tables[0], tables[1, : MODULI[1]]
    # NumPy is slow to sum many short rows, so the long tables are folded in two steps.
    folds = _fold(first, 100), _fold(first, 126), _fold(second, 143), _fold(second, 187)
    by_modulus = ((modulus, folds[fold]) for modulus, fold in _FOLD_BY_MODULUS.items())
    return {modulus: _fold(fold, modulus) for modulus, fold in by_modulus if 3 * modulus <= size}


def _fold(table: IntArray, modulus: int) -> IntArray:
    folded: IntArray = np.einsum("ij->j", table.reshape(-1, modulus))
    return folded


def residues(tables: IntArray, samples: int, size: int, wording: NumberWording) -> Iterator[Check]:
    for modulus, observed in residue_rows(tables, size).items():
        each, extra = divmod(size, modulus)
        check = Check(
            f"values modulo {modulus}",
            observed[None],
            samples,
            np.where(np.arange(modulus) < extra, (each + 1) / size, each / size),
            lambda _, residue, modulus=modulus: wording.residue(modulus, residue),  # type: ignore[misc]
            share=0.4,
            partition=True,
        )
        yield check
        if modulus >= 10:
            yield replace(spread_of(check), share=0.2)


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
