"""The views of integers, floats and labels."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.domains.base import CodedDomain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.views.bits import Bits, residues
from evenly.views.check import Check, Subject
from evenly.views.lens import Coverage, Lens, Tables, histogram, in_blocks, merged, unmerged
from evenly.views.ranges import Ranges
from evenly.views.word_tables import MODULI, WordCounter
from evenly.views.wording import NumberWording

MOST_FACES = 16
_END_WORDS = 64
"""The words at each end of a wide integer that get every view. The rest get single bits."""
_NAMES = ("ranges", "residues", "single bits", "pairs of bits", "bit windows")


@dataclass
class ValueLens(Lens):
    """A count for each value of a small domain. The view of single values tests the cells."""

    domain: CodedDomain
    covers: bool = True

    def __post_init__(self) -> None:
        if self.covers:
            self.coverage = Coverage("the distribution of single values", 1, self.domain.size)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return {"values": histogram(codes, self.domain.size, counts)}

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        def subject(_: int, code: int) -> Subject:
            return words.label(self.domain.decode(code)), (self.domain.decode(code),)

        def axes() -> tuple[list[str], list[Hashable]]:
            return ["count"], [self.domain.decode(code) for code in range(self.domain.size)]

        yield Check(
            "single values",
            tables["values"][None],
            samples,
            1 / self.domain.size,
            subject,
            share=0,
            covers=self.covers,
            partition=True,
            axes=axes,
        )


class DieLens(ValueLens):
    """So few integers that their residues and bit windows would only rename single values."""

    def __init__(self, domain: Integers | Floats) -> None:
        super().__init__(domain)
        self.ranges = Ranges(domain.size, 0, NumberWording(domain))
        self.bits = Bits(WordCounter(domain.size), self.ranges.wording)
        self.whole_bits = domain.size in (4, 8, 16)
        self.names = ("ranges", *("single bits",) * self.whole_bits)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        table = tables["values"]
        yield from self.ranges.modulo(table, samples)
        if self.whole_bits:
            is_set = np.arange(len(table)) >> np.arange(self.bits.counter.bits)[:, None] & 1
            yield replace(self.bits.singles(is_set @ table, samples), share=1, covers=False)
        yield from self.ranges.cuts(table, samples)
        yield from super().checks(tables, samples)


class WordLens(Lens):
    """Integers that fit a machine word, or one word of wider ones."""

    names = _NAMES

    def __init__(self, size: int, wording: NumberWording) -> None:
        self.counter = WordCounter(size)
        self.bits = Bits(self.counter, wording)
        self.ranges = Ranges(size, self.counter.top, wording)
        self.wording = wording
        self.coverage = Coverage("every single bit", self.counter.bits, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return self.counter.count(codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        top = tables["windows"][-1]
        yield from self.ranges.modulo(top, samples)
        bits = [self.bits.singles(tables["bits"].diagonal(), samples)]
        ranges = [self.ranges.ends(tables["ends"], samples), *self.ranges.cuts(top, samples)]
        # The top bit of 100 values is only the cut at 64, and no likelier a cause than another.
        yield from bits + ranges if self.counter.size.bit_count() == 1 else ranges + bits
        if not self.wording.shift:
            yield from residues(tables["residues"], samples, self.counter.size, self.wording)
        if self.counter.scalings:
            yield self.ranges.scaled(tables["scaled"], top, samples, self.counter.scalings)
        yield from self.ranges.histograms(top, samples)
        yield self.bits.pairs(tables["bits"], samples)
        yield from self.bits.windows(tables["windows"], tables["bytes"], samples)


class WideLens(Lens):
    """Integers past 2^64, as a top word of 64 bits and the words below it.

    Each word is taken to be uniform, which is true to within 2^-63.
    """

    names = _NAMES

    def __init__(self, domain: Integers) -> None:
        self.domain = domain
        bits = (domain.size - 1).bit_length()
        top = bits - 64
        sizes = {low: 2 ** min(64, top - low) for low in range(0, top, 64)}
        sizes[top] = ((domain.size - 1) >> top) + 1
        self.words = {low: WordLens(n, NumberWording(domain, low)) for low, n in sizes.items()}
        self.coverage = Coverage("every single bit", bits, 2)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        tables = {"residues": self._residues(codes, counts)}
        padded = np.pad(codes[:, ::-1], ((0, 0), (0, 8)))
        for low, lens in self.words.items():
            byte, bit = divmod(low, 8)
            word = np.ascontiguousarray(padded[:, byte : byte + 8]).view("<u8")[:, 0] >> bit
            word |= padded[:, byte + 8].astype(np.uint64) << 63 - bit << 1
            counted = lens.count(word & 2**lens.counter.bits - 1, counts)
            del counted["residues"]
            if self._is_in_middle(low):
                counted = {"bits": counted["bits"]}
            tables |= merged(counted, f"{low} ")
        return tables

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        *lower, (top, top_lens) = self.words.items()
        for low, lens in lower:
            yield lens.bits.singles(tables[f"{low} bits"].diagonal(), samples)
        yield from top_lens.checks(unmerged(tables, f"{top} "), samples)
        wording = NumberWording(self.domain)
        yield from residues(tables["residues"], samples, self.domain.size, wording)
        for low, lens in lower:
            if self._is_in_middle(low):
                continue
            if lens.counter.bits > 1:
                yield lens.bits.pairs(tables[f"{low} bits"], samples)
            yield from lens.bits.windows(tables[f"{low} windows"], tables[f"{low} bytes"], samples)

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
