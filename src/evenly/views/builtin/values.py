"""The views of domains small enough to count each value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.base import CodedDomain
from evenly.views.check import Check, Subject
from evenly.views.family import Coverage, Tables, ViewFamily

MOST_FACES = 16
MOST_TABULATED = 4096


@dataclass
class ValueViews(ViewFamily):
    """A count for each value of a small domain. The view of single values tests the cells."""

    domain: CodedDomain
    covers: bool = True
    has_fixed_cells = True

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
