"""What every form of samples becomes."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from evenly.core import words
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.counting.cells import Grouping
from evenly.counting.rows import MOST_SAMPLES, check_sizes, samples_in, without_zeros
from evenly.domains.base import Domain
from evenly.engines.frame import Frame
from evenly.inputs.missing import Rules, dropped_notes
from evenly.inputs.roles import Roles

_PLAIN = Reading()


class RowOrder(Enum):
    """What the order of a source's rows means."""

    DRAWN = auto()
    """The rows are taken to be in the order drawn."""
    STORED = auto()
    """They have an order, but tables are often sorted, grouped or joined."""
    NONE = auto()


def engine_lacks_order(option: str) -> InputError:
    return InputError(
        f"{option} needs the samples in the order drawn, which an engine does not keep: "
        "sort the frame and collect it into memory first"
    )


def counts_lack_order(option: str) -> InputError:
    return InputError(f"{option} needs the samples in the order drawn, which counts lack")


class Source(ABC):
    """Samples, with all that a caller may ask about them."""

    memory: int | None = None
    """What the user allows the counts, if that was said."""
    rows = 0
    """How many there are, if they are in memory; otherwise 0."""
    frame: Frame | None = None
    """Set if they lie in an engine, which then does the counting."""
    grouping = Grouping()
    """How the rows fall into parts, if they do. They are then read through inputs/groups.py."""
    readers: frozenset[str] = frozenset()
    """Those of its files. Samples with the same readers write their values alike."""

    @property
    def may_be_table(self) -> bool:
        """Whether it may prove to have several columns, of which none was chosen."""
        return False

    @abstractmethod
    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        """The rows in order.

        `numeric` says that the values are meant as integers, so text such as 07 or 7.0 may be
        parsed early. Otherwise a source keeps such text as it is.
        """

    @property
    @abstractmethod
    def reading(self) -> Reading:
        """Complete once the batches have been consumed."""

    @property
    def implied_domain(self) -> int | None:
        """The number of values that a raw format can hold."""
        return None

    @property
    def row_order(self) -> RowOrder:
        """For a file, it is known once a batch has been read. Counts have none, whatever it is."""
        return RowOrder.STORED

    @property
    def file_starts(self) -> list[int]:
        """The row at which each file began, once the batches have been consumed."""
        return [0]

    @property
    def spills_past(self) -> int | None:
        """Samples that are in memory already are never spilled. None means the default."""
        return self.memory or (sys.maxsize if self.rows else None)

    def within(self, domain: Domain) -> "Source":
        """The same samples, knowing the domain, which may settle how they are read."""
        return self

    def choosing(self, wanted: Roles[Any], rules: Rules) -> "Source":
        """The same input, with more said about how to read it."""
        if any(wanted):
            raise InputError("this source has its columns already: name them in evenly.read")
        return self

    def checked_batches(
        self, *, numeric: bool = False, may_be_empty: bool = False
    ) -> Iterator[Batch]:
        """The batches that hold samples, without their rows of count 0."""
        samples = 0
        for batch in map(without_zeros, self.batches(numeric=numeric)):
            if (samples := samples + samples_in(batch)) > MOST_SAMPLES:
                break
            if len(batch):
                yield batch
        if samples > MOST_SAMPLES or not (samples or may_be_empty):
            dropped = "".join(f" ({note})" for note in self.reading.notes if "dropped" in note)
            check_sizes([samples], words.printable(self.reading.name) + dropped)


class BatchSource(Source):
    """Batches that are ready as they are."""

    reading = _PLAIN
    row_order = RowOrder.STORED

    def __init__(
        self, ready: Iterable[Batch], reading: Reading = _PLAIN, memory: int | None = None
    ) -> None:
        self._ready, self.reading, self.memory = ready, reading, memory
        self.rows = sum(map(len, ready)) if isinstance(ready, list) else 0

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        return iter(self._ready)


class Relay(Source):
    """Passes on the samples of another source, and what is known of them."""

    def __init__(self, source: Source) -> None:
        self._source, self.grouping = source, source.grouping
        self.memory, self.rows, self.frame = source.memory, source.rows, source.frame
        self.readers = source.readers

    @property
    def reading(self) -> Reading:
        return self._source.reading

    @property
    def implied_domain(self) -> int | None:
        return self._source.implied_domain


class EngineSource(Source):
    frame: Frame

    def __init__(self, frame: Frame, reading: Reading) -> None:
        self.frame, self._reading, self.grouping = frame, reading, frame.grouping

    @property
    def reading(self) -> Reading:
        dropped = dropped_notes(self.frame.dropped.rows, self.frame.dropped.units)
        return replace(self._reading, notes=self._reading.notes + dropped)

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        """Every distinct value comes to the driver, so no fixed test reads a frame in this way."""
        from evenly.engines.grouping import all_counts

        return all_counts(self.frame)
