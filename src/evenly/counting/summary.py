"""What counting yields, and what reads it. Memory, spill, the engines and live tests share both."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self, TypeAlias, TypeVar

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.profile import Profile
from evenly.counting.key_counts import KeyCounts
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import IN_ARRAYS, Kind
from evenly.counting.labels import label_column


@dataclass
class KeyedRows:
    """Rows of one kind as keys, which may repeat."""

    keyer: Keyer
    kind: Kind
    keys: Array
    counts: IntArray | None
    """None for once each."""

    def column(self) -> Column:
        """The labels; or, under a domain that lists its values, their codes."""
        if self.kind.family in IN_ARRAYS:
            return self.keyer.values(self.kind, self.keys)
        return label_column(self.keyer, {self.kind: self.keys})

    def labels(self, rows: IntArray) -> list[Hashable]:
        """The same as Python values, for a few rows."""
        return self.keyer.labels(self.kind, self.keys.take(rows, axis=0))


@dataclass
class CountBlock(KeyedRows):
    """Distinct keys, none of which is in another block."""

    counts: IntArray
    """Where several samples are counted together, it has a row for each, and may have gaps."""
    singles: int = 0
    """How many more keys were seen once each, if the summary had no use for them."""

    @cached_property
    def profile(self) -> Profile:
        return KeyCounts(self.keys, self.counts, self.singles).profile


class Summary:
    """A small state that is the same however the samples were ordered or split.

    It is shown every sample twice: in `add_rows`, and then counted, in `add`.
    """

    takes_gaps = False
    """Whether a histogram may come whole: in 32 bits, and with 0 for integers that never came."""

    def add_rows(self, rows: KeyedRows) -> None:
        """Codes come as the domain makes them. In a block, they may have become ranks."""

    def expect(self, samples: int) -> None:
        """Says that all rows have been added, and no block yet. It may only serve to save work.

        An engine's workers cannot know the number, and never call it.
        """

    def needs_singles(self, kind: Kind) -> bool:
        """Whether blocks must list the keys seen once. It is asked after `expect`."""
        return False

    def add(self, block: CountBlock) -> None:
        pass

    def shrink(self) -> None:
        """Before it leaves a worker: let go of all that merging does not need."""

    def merge(self, other: Self) -> None:
        raise NotImplementedError


class Summaries(Summary):
    """Several that read the same samples."""

    def __init__(self, *parts: Summary) -> None:
        self._parts = parts

    def add_rows(self, rows: KeyedRows) -> None:
        for part in self._parts:
            part.add_rows(rows)

    def expect(self, samples: int) -> None:
        for part in self._parts:
            part.expect(samples)

    def needs_singles(self, kind: Kind) -> bool:
        return any(part.needs_singles(kind) for part in self._parts)

    def add(self, block: CountBlock) -> None:
        for part in self._parts:
            part.add(block)

    def shrink(self) -> None:
        for part in self._parts:
            part.shrink()

    def merge(self, other: Self) -> None:
        for part, theirs in zip(self._parts, other._parts, strict=True):
            part.merge(theirs)


class AllCounts(Summary):
    """Every distinct value with its count, and so the one summary that is not small."""

    def __init__(self, takes_gaps: bool = False) -> None:
        self.takes_gaps = takes_gaps
        self.pieces: list[tuple[Column, IntArray]] = []

    def needs_singles(self, kind: Kind) -> bool:
        return True

    def add(self, block: CountBlock) -> None:
        self.pieces.append((block.column(), block.counts))

    def merge(self, other: Self) -> None:
        self.pieces += other.pieces


AnySummary = TypeVar("AnySummary", bound=Summary)
NewSummary: TypeAlias = Callable[[], AnySummary]
"""Makes an empty summary. An engine sends it to each worker."""


class Summariser(Protocol):
    """Runs a summary over counts that are kept."""

    def __call__(self, new: NewSummary[AnySummary], /) -> AnySummary: ...
