"""The views of domains small enough to count each value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.base import CodedDomain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.views.builtin.numbers.bits import Bits
from evenly.views.builtin.numbers.ranges import Ranges
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Check, Subject
from evenly.views.family import Coverage, Tables, ViewFamily

MOST_FACES = 16
MOST_TABULATED = 4096


@dataclass
class ValueViews(ViewFamily):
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

        yield Check(
            "single values",
            tables["values"][None],
            samples,
            1 / self.domain.size,
            subject,
            share=0,
            covers=self.covers,
            partition=True,
            plotted=True,
        )

    def cells(self, tables: Mapping[str, IntArray]) -> Tables:
        return {}


class DieViews(ValueViews):
    """So few integers that their residues and bit windows would only rename single values."""

    def __init__(self, domain: Integers | Floats) -> None:
        super().__init__(domain)
        self.ranges = Ranges(domain.size, 0, NumberWording(domain))
        self.bits = Bits(domain.size, self.ranges.wording)
        self.whole_bits = domain.size in (4, 8, 16)
        self.names = ("ranges", "single bits") if self.whole_bits else ("ranges",)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        table = tables["values"]
        yield from self.ranges.modulo(table, samples)
        if self.whole_bits:
            is_set = np.arange(len(table)) >> np.arange(self.bits.width)[:, None] & 1
            yield replace(self.bits.singles(is_set @ table, samples), share=1, covers=False)
        yield from self.ranges.cuts(table, samples)
        yield from super().checks(tables, samples)

    cells = ViewFamily.cells
