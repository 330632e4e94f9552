"""A family of views is some tables to count, and the checks that read them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array, IntArray
from evenly.views.check import Check

Tables = dict[str, IntArray]
_Count = Callable[[Array], Tables]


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


def by_digits(count: _Count, codes: Array, counts: IntArray | None) -> Tables:
    """Lets a way to count plain rows take rows with counts, one binary digit of those at a time."""
    if counts is None:
        return count(codes)
    total = count(codes.compress(counts & 1 == 1, axis=0))
    for digit in range(1, int(counts.max(initial=0)).bit_length()):
        for name, table in count(codes.compress(counts >> digit & 1 == 1, axis=0)).items():
            total[name] += table << digit
    return total


def on_threads(count: _Count, codes: Array) -> Tables:
    """Give a kernel a slice of the rows on each thread."""
    parts = slices(len(codes), max(1, 2**16 // codes[0].size))
    return _added(in_parallel(count, [codes[part] for part in parts]))


def in_blocks(count: _Count, codes: Array, cells_a_row: int) -> Tables:
    """Count a few rows at a time, so that NumPy's temporary arrays stay small."""
    step = max(1, 2**20 // cells_a_row)
    return _added(count(codes[start : start + step]) for start in range(0, len(codes) or 1, step))


def _added(parts: Iterable[Tables]) -> Tables:
    rest = iter(parts)
    total = next(rest)
    for tables in rest:
        for name, table in tables.items():
            total[name] += table
    return total
