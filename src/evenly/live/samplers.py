"""Functions, iterables and files, each drawn from only as far as is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import Any

import numpy as np

from evenly.core import progress, words
from evenly.core.batch import Batch, Reading, index_place
from evenly.core.errors import InputError
from evenly.core.labels import from_numpy
from evenly.counting.blocks import count_labels
from evenly.counting.rows import rows_between, samples_in
from evenly.domains.base import Domain
from evenly.inputs.coerce import as_source
from evenly.inputs.missing import dropped_notes
from evenly.inputs.row_order import RowOrder
from evenly.inputs.source import BatchSource, Source
from evenly.inputs.values import list_column
from evenly.live.hints import refuse_wrong_arguments

_MOST_CALLS = 1 << 14
_LARGEST_BATCH = 1 << 18
_MOST_MISSING = 100_000
_MUTABLE = (list, np.ndarray, set, bytearray)


@dataclass(frozen=True)
class Batched:
    draw: Callable[[int], Any]


def batched(draw: Callable[[int], Any]) -> Batched:
    """A sampler from a function that is given a size and returns that many samples, or counts.

    >>> rng = np.random.default_rng(0)
    >>> sampler = batched(lambda size: rng.integers(1, 7, size))
    """
    if not callable(draw):
        raise InputError(f"batched takes a function of a size, not {words.label(draw)}")
    return Batched(draw)


def is_sampler(source: object) -> bool:
    """Whether it is drawn from, as opposed to being a sample of a set size."""
    if isinstance(source, Sized | Source) or hasattr(type(source), "columns"):
        return False
    return isinstance(source, Sampler | Batched | Iterable) or callable(source)


def batches_of(source: Source, numeric: bool) -> tuple[list[Batch], int]:
    """All the rows, and how many were dropped.

    Counts come as one batch, since a part of them is no random sample.
    """
    read = list(source.batches(numeric=numeric))
    dropped = source.frame.dropped.rows if source.frame else sum(batch.dropped for batch in read)
    batches = list(BatchSource(read, source.reading).checked_batches(may_be_empty=True))
    if len(batches) > 1 and any(batch.counts is not None for batch in batches):
        labels, counts = count_labels(BatchSource(batches).checked_batches(), source.memory)
        batches = [Batch((labels,), counts, lambda _: "one of the counts")]
    return batches, dropped


class Sampler(ABC):
    drawn = dropped = 0
    memory: int | None = None
    """What the user allows the counts, if that was said."""
    example: Any = None
    """A value as it came, if each value is taken for one sample."""
    origin: Source | RowOrder | None = None
    """The stored samples that it reads, or an iterator's kind of order, or None for a function."""
    whole: Batch | None = None
    """The stored batch that the latest samples were cut from."""

    @abstractmethod
    def take(self, most: int) -> Batch | None:
        """From 1 to `most` samples, or None once there are no more."""

    @property
    def reading(self) -> Reading:
        return Reading("the source", notes=dropped_notes(self.dropped))

    @property
    def in_hand(self) -> Batch | None:
        """The stored rows that have been read, and not yet taken."""
        return None

    def _place(self) -> Callable[[int], str]:
        start = self.drawn
        return lambda row: index_place(start + row)


def as_sampler(
    source: Any, numeric: bool, domain: Domain | None = None, missing: str | None = None
) -> Sampler:
    if isinstance(source, Sampler):
        return source
    if isinstance(source, Batched):
        return _ByBatch(source.draw, numeric, missing)
    if not is_sampler(source):
        return _Stored(as_source(source, domain=domain, missing=missing), numeric)
    sampler = _OneByOne(source)
    if missing is None:
        return sampler
    lenient = _ByBatch(sampler.values, numeric, missing)
    lenient.origin = sampler.origin
    return lenient


class _OneByOne(Sampler):
    """No generator stands between the sampler and the caller: it would change a StopIteration."""

    def __init__(self, source: Any) -> None:
        self._call = None if isinstance(source, Iterable) else source
        self._items: Iterator[Any] = iter(() if self._call is not None else source)
        self._interrupted = False
        self.origin = RowOrder.DRAWN if self._call is None else None

    def take(self, most: int) -> Batch | None:
        if not (values := self.values(most)):
            return None
        place = self._place()
        self.drawn += len(values)
        return Batch((list_column(values, place),), None, place)

    def values(self, most: int) -> list[Any]:
        if self._interrupted:
            raise KeyboardInterrupt
        values: list[Any] = []
        try:
            self._draw_first(values)
            if values:
                self.example = values[0]
                self._draw(values, min(most, _MOST_CALLS) - 1, isinstance(values[0], _MUTABLE))
        except KeyboardInterrupt:
            if not values:
                raise
            self._interrupted = True
        return values

    def _draw_first(self, values: list[Any]) -> None:
        try:
            self._draw(values, 1, copied=True)
        except TypeError:
            if self._call is not None:
                refuse_wrong_arguments(self._call)
            raise

    def _draw(self, values: list[Any], count: int, copied: bool) -> None:
        # A shuffler may return the same object each time, changed in place.
        if (call := self._call) is None:
            items = islice(self._items, count)
            values.extend(map(_copy, items) if copied else items)
        elif copied:
            for _ in repeat(None, count):
                values.append(_copy(call()))
        else:
            for _ in repeat(None, count):
                values.append(call())


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return from_numpy(value)
    return value.copy() if isinstance(value, _MUTABLE) else value


class _Sliced(Sampler):
    _batch: Batch | None = None
    _used = 0

    @abstractmethod
    def _next_batch(self, wanted: int) -> Batch | None: ...

    def take(self, most: int) -> Batch | None:
        if self._batch is None or self._used >= len(self._batch):
            self._batch, self._used = self._next_batch(most), 0
        if self._batch is None:
            return None
        if self._batch.counts is not None:
            part, self._batch = self._batch, None
            return part
        part = rows_between(self._batch, self._used, self._used + most)
        self._used += len(part)
        return part


class _ByBatch(_Sliced):
    def __init__(self, draw: Callable[[int], Any], numeric: bool, missing: str | None) -> None:
        self._draw, self._numeric, self._missing = draw, numeric, missing
        self._waiting: list[Batch] = []

    def _next_batch(self, wanted: int) -> Batch | None:
        in_a_row = 0
        while not self._waiting:
            try:
                values = self._draw(min(wanted, _LARGEST_BATCH))
            except TypeError:
                refuse_wrong_arguments(self._draw, wanted)
                raise
            drawn = as_source(values, missing=self._missing)
            self._waiting, dropped = batches_of(drawn, self._numeric)
            self.dropped, in_a_row = self.dropped + dropped, in_a_row + dropped
            if not self._waiting and not dropped:
                return None
            if not self._waiting and in_a_row >= _MOST_MISSING:
                raise InputError(f"the last {words.number(in_a_row)} values were all missing")
            wanted = max(wanted, in_a_row)
        batch = self._waiting.pop(0)
        if batch.counts is None:
            batch = replace(batch, place=self._place())
        self.drawn += samples_in(batch)
        return batch


class _Stored(_Sliced):
    def __init__(self, source: Source, numeric: bool) -> None:
        self._source = self.origin = source
        self.memory = source.memory
        self._batches = source.checked_batches(numeric=numeric)

    @property
    def reading(self) -> Reading:
        return self._source.reading

    @property
    def in_hand(self) -> Batch | None:
        return self._batch and rows_between(self._batch, self._used, len(self._batch))

    def _next_batch(self, wanted: int) -> Batch | None:
        # The reader's own progress would take turns with the watch's.
        token = progress.listener.set(None)
        try:
            batch = next(self._batches, None)
        finally:
            progress.listener.reset(token)
        if batch and batch.counts is not None:
            raise InputError(
                "watch needs samples in the order drawn, and counts have no order: "
                "give them to evenly test, evenly.uniformity or Monitor.update"
            )
        self.whole = batch
        return batch
