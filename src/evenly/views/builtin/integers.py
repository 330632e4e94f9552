"""The views of integers and floats: their ranges, residues and bits. The size picks the class."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.views.builtin.numbers.bits import Bits
from evenly.views.builtin.numbers.ranges import Ranges
from evenly.views.builtin.numbers.residues import residue_cells, residue_checks
from evenly.views.builtin.numbers.tables import PERIODS, IntegerTables, bit_rows
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.builtin.values import ValueViews
from evenly.views.check import Check
from evenly.views.family import Coverage, Tables, ViewFamily, by_digits, in_blocks

_END_WORDS = 64
"""The words at each end of a wide integer that get every view. The rest get single bits."""
_TABLES_OF_A_WORD = ("windows", "bytes", "ends", "scaled", "bits")


class IntegerViews(ViewFamily):
    """Integers that fit a machine word, or one word of wider ones."""

    names = ("ranges", "residues", "single bits", "pairs of bits", "bit windows")
    has_fixed_cells = True

    def __init__(self, size: int, wording: NumberWording) -> None:
        self.size, self.wording, self.layout = size, wording, IntegerTables(size)
        self.ranges, self.bits = Ranges(self.layout, wording), Bits(self.layout, wording)
        self.coverage = Coverage("every single bit", self.bits.width, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return self.layout.count(codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        top = tables["windows"][-1]
        yield from self.ranges.modulo(top, samples)
        bits = [self.single_bits(tables, samples)]
        ranges = [self.ranges.ends(tables["ends"], samples), *self.ranges.cuts(top, samples)]
        # The top bit of 100 values is only the cut at 64, and no likelier a cause than another.
        yield from bits + ranges if self.size.bit_count() == 1 else ranges + bits
        if not self.wording.shift:
            yield from residue_checks(tables["residues"], samples, self.size, self.wording)
        if self.layout.scalings:
            yield self.ranges.scaled(tables["scaled"], top, samples)
        yield from self.ranges.histograms(top)
        yield self.bits.pairs(tables["bits"], samples)
        yield from self.bits.windows(tables["windows"], tables["bytes"], samples)

    def single_bits(self, tables: Mapping[str, IntArray], samples: int) -> Check:
        return self.bits.singles(tables["bits"].diagonal(), samples)

    def cells(self, tables: Mapping[str, IntArray]) -> Tables:
        """By view, what its checks observe. The screen reads this without making them."""
        cells = {
            "ranges": self.ranges.cells(tables["windows"][-1]),
            "ends of the range": self.ranges.end_counts(tables["ends"]).ravel(),
            "single bits": tables["bits"].diagonal(),
            "pairs of bits": self.bits.differing(tables["bits"]),
            **residue_cells(tables["residues"], self.size),
        }
        if self.layout.scalings:
            cells["scaling"] = tables["scaled"]
        for width, rows in self.bits.window_rows(tables["windows"], tables["bytes"]).items():
            cells[f"windows of {width} bits"] = np.concatenate(rows)
        return cells


class SmallIntegerViews(IntegerViews):
    """It keeps only a count of each value, and folds that into the other tables to read them."""

    def __init__(self, domain: Integers | Floats) -> None:
        super().__init__(domain.size, NumberWording(domain))
        self._values = ValueViews(domain, covers=False)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return self._values.count(codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        yield from super().checks({**tables, **self._folded(tables)}, samples)
        yield from self._values.checks(tables, samples)

    def single_bits(self, tables: Mapping[str, IntArray], samples: int) -> Check:
        set_counts = bit_rows(self.bits.width)[:, : self.size] @ tables["values"]
        return self.bits.singles(set_counts, samples)

    def cells(self, tables: Mapping[str, IntArray]) -> Tables:
        return super().cells(self._folded(tables))

    def _folded(self, tables: Mapping[str, IntArray]) -> Tables:
        return self.layout.fold(np.arange(self.size), tables["values"])


class DieViews(ValueViews):
    """So few integers that their residues and bit windows would only rename single values."""

    def __init__(self, domain: Integers | Floats) -> None:
        super().__init__(domain)
        self._numbers = SmallIntegerViews(domain)
        self.whole_bits = domain.size in (4, 8, 16)
        self.names = ("ranges", "single bits") if self.whole_bits else ("ranges",)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        yield from self._numbers.ranges.modulo(tables["values"], samples)
        if self.whole_bits:
            yield replace(self._numbers.single_bits(tables, samples), share=1, covers=False)
        yield from self._numbers.ranges.cuts(tables["values"], samples)
        yield from super().checks(tables, samples)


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
        places = reversed(range(domain.width))
        self._worths = np.array([[pow(256, place, each) for each in PERIODS] for place in places])

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return by_digits(self._count_rows, codes, counts)

    def _count_rows(self, codes: Array) -> Tables:
        tables = in_blocks(self._residues, codes, codes.shape[1])
        padded = np.pad(codes[:, ::-1], ((0, 0), (0, 8)))
        for low, family in self.words.items():
            byte, bit = divmod(low, 8)
            word = np.ascontiguousarray(padded[:, byte : byte + 8]).view("<u8")[:, 0] >> bit
            word |= padded[:, byte + 8].astype(np.uint64) << 63 - bit << 1
            counted = family.count(word & 2**family.bits.width - 1, None)
            kept = ["bits"] if self._is_in_middle(low) else _TABLES_OF_A_WORD
            tables |= {f"{low} {name}": counted[name] for name in kept}
        return tables

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        *lower, (top, top_word) = self.words.items()
        for low, family in lower:
            yield family.bits.singles(tables[f"{low} bits"].diagonal(), samples)
        of_top = {name: tables[f"{top} {name}"] for name in _TABLES_OF_A_WORD}
        yield from top_word.checks(of_top, samples)
        wording = NumberWording(self.domain)
        yield from residue_checks(tables["residues"], samples, self.domain.size, wording)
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

    def _residues(self, codes: Array) -> Tables:
        rests = (codes @ self._worths % PERIODS).T
        return {"residues": np.array([histogram(rest, max(PERIODS)) for rest in rests])}
