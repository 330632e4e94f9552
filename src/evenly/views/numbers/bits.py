"""Views of the bits and residues of integers, with exact chances for a range of any size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.domains.floats import Floats
from evenly.views.check import Cell, Check, Subject
from evenly.views.numbers.wording import NumberWording
from evenly.views.spread import spread_of

WINDOW_BITS = 12
MODULI = (100 * 9 * 7, 11 * 13 * 17)
"""The residues that are counted. Each tested modulus divides one of them."""
_TESTED_MODULI = (3, 5, 6, 7, 9, 10, 11, 13, 17, 100)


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
        set_counts = both_set.diagonal()
        differing = set_counts[high] + set_counts[low] - 2 * both_set[high, low]
        return Check(
            "pairs of bits",
            differing[None],
            samples,
            _bit_chances(self.size)[1],
            lambda _, pair: self.wording.differing(int(low[pair]), int(high[pair])),
            most_named=2,
            verbs=("differed", "never differed"),
        )

    def windows(self, windows: IntArray, octets: IntArray, samples: int) -> Iterator[Check]:
        """Every 4, 8 and 12 bits that were counted together, short of the top of the range."""
        tables = {0: windows[0], self.top: windows[1]}
        tables |= zip(self.byte_shifts, octets, strict=False)
        # A lower word of a wide code has no ranges to look after its top.
        is_top = self.wording.domain.size <= self.size << self.wording.shift
        reach = self.width - 1 if is_top else self.width
        for width in (4, 8, WINDOW_BITS):
            rows = {
                shift + low: table.reshape(-1, 2**width, 2**low).sum(axis=(0, 2))
                for shift, table in sorted(tables.items())
                for low in range(0, len(table).bit_length() - width, 4)
                if shift + low + width <= reach
            }
            if rows:
                check = self._windows(rows, width, samples)
                yield from (check, spread_of(check))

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


def residues(tables: IntArray, samples: int, size: int, wording: NumberWording) -> Iterator[Check]:
    for modulus in _TESTED_MODULI:
        if 3 * modulus <= size:
            row = 1 if MODULI[0] % modulus else 0
            observed = tables[row, : MODULI[row]].reshape(-1, modulus).sum(axis=0)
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
