"""A family of views is some tables to count, and the checks that read them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array, IntArray
from evenly.views.check import Check, Spread

Tables = dict[str, IntArray]
_CountRows = Callable[[slice], Sequence[Array]]


@dataclass(frozen=True)
class Coverage:
    """The distributions that a pass with scope="views" vouches for."""

    words: str = ""
    distributions: int = 0
    cells: int = 0
    """The most that any of them has."""


class ViewFamily(ABC):
    names: tuple[str, ...] = ()
    """Its views as a report lists them."""
    coverage = Coverage()
    has_fixed_cells = False
    """Whether its checks suit the screen: binomial cells, the same for any number of samples."""

    @abstractmethod
    def count(self, codes: Array, counts: IntArray | None) -> Tables: ...

    @abstractmethod
    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        """Simplest first. Which ones there are, and their shares, never depends on the tables."""

    def cells(self, tables: Mapping[str, IntArray]) -> Tables:
        """What the checks of single cells observe, by view. A family may know a quicker way."""
        return by_view(self.checks(tables, 1), lambda check: check.observed)


def by_view(checks: Iterable[Check], read: Callable[[Check], Any]) -> dict[str, Array]:
    """A figure for each cell that is tested alone, in one flat array for each view."""
    parts: dict[str, list[Array]] = {}
    for check in checks:
        if check.share and not isinstance(check, Spread):
            figures = np.broadcast_to(read(check), check.observed.shape)
            parts.setdefault(check.name, []).append(figures)
    return {name: np.concatenate(some, axis=None) for name, some in parts.items()}


class RowViews(ViewFamily):
    """A family whose counting takes plain rows, each a single sample."""

    tables: tuple[str, ...]

    @abstractmethod
    def _count(self, codes: Array) -> list[IntArray]: ...

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        """Rows with counts are taken one binary digit of the counts at a time."""
        if counts is None:
            return dict(zip(self.tables, self._count(codes), strict=True))
        total = self.count(codes[counts & 1 == 1], None)
        for digit in range(1, int(counts.max(initial=0)).bit_length()):
            for name, table in self.count(codes[counts >> digit & 1 == 1], None).items():
                total[name] += table << digit
        return total


def on_threads(count: _CountRows, rows: int, width: int = 1) -> list[Array]:
    """Give a kernel a slice of the rows on each thread, and add up the tables."""
    parts = in_parallel(count, slices(rows, max(1, 2**16 // width)))
    return [sum(tables[1:], tables[0]) for tables in zip(*parts, strict=True)]


def in_blocks(count: _CountRows, rows: int, width: int) -> list[Array]:
    """Count a few rows at a time, so that NumPy's temporary arrays stay small."""
    step = max(1, 2**20 // width)
    total = list(count(slice(0, step)))
    for start in range(step, rows, step):
        for table, more in zip(total, count(slice(start, start + step)), strict=True):
            table += more
    return total
