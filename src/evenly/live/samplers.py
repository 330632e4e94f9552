"""Functions, iterables and files, each drawn from only as far as is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from evenly.core import progress, words
from evenly.core.batch import Batch, Place, Reading, index_place
from evenly.core.errors import InputError
from evenly.core.labels import from_numpy
from evenly.counting.blocks import count_labels
from evenly.counting.rows import rows_between, samples_in
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs.coerce import as_source
from evenly.inputs.missing import dropped_notes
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
    return isinstance(source, Batched | Iterable) or callable(source)


def batches_of(source: Source, domain: Domain | None) -> tuple[list[Batch], int]:
    """All the rows, and how many were dropped.

    Counts come as one batch, since a part of them is no random sample.
    """
    read = list(source.batches(numeric=_is_numeric(domain)))
    dropped = source.frame.dropped.rows if source.frame else sum(batch.dropped for batch in read)
    batches = list(BatchSource(read, source.reading).checked_batches(may_be_empty=True))
    if len(batches) > 1 and any(batch.counts is not None for batch in batches):
        labels, counts = count_labels(BatchSource(batches).checked_batches(), source.memory)
        batches = [Batch((labels,), counts, lambda _: "one of the counts")]
    return batches, dropped


def _is_numeric(domain: Domain | None) -> bool:
    return isinstance(domain, CodedDomain) and domain.numeric


class Sampler(ABC):
    drawn = dropped = 0
    example: Any = None
    """A value as it came, if each value is taken for one sample."""
    is_function = False
    source: Source | None = None
    """Set if the samples are stored."""
    batch = Batch(([],))
    """The one that the latest samples were cut from."""
    in_hand = 0
    """How many of its rows have not been taken."""

    @abstractmethod
    def _next_batch(self, wanted: int) -> Batch | None: ...

    def take(self, most: int) -> Batch | None:
        """From 1 to `most` samples, or None once there are no more. Counts are never cut."""
        if not self.in_hand:
            if (batch := self._next_batch(most)) is None:
                return None
            self.batch, self.in_hand = batch, len(batch)
        part, start = self.batch, len(self.batch) - self.in_hand
        if part.counts is None:
            part = rows_between(part, start, start + most)
        self.in_hand -= len(part)
        self.drawn += samples_in(part)
        return part

    @property
    def reading(self) -> Reading:
        if self.source:
            return self.source.reading
        return Reading("the source", notes=dropped_notes(self.dropped))

    def _place(self) -> Place:
        start = self.drawn
        return lambda row: index_place(start + row)


def as_sampler(source: Any, domain: Domain | None, missing: str | None = None) -> Sampler:
    if not is_sampler(source):
        return _Stored(as_source(source, domain=domain, missing=missing), domain)
    sampler: Sampler
    if isinstance(source, Batched):
        sampler = _ByBatch(source.draw, domain, missing)
    elif missing is None:
        sampler = _OneByOne(source)
    else:
        sampler = _ByBatch(_OneByOne(source).values, domain, missing)
    sampler.is_function = not isinstance(source, Iterable)
    return sampler


class _OneByOne(Sampler):
    """No generator stands between a function and the caller: it would change a StopIteration."""

    def __init__(self, source: Any) -> None:
        self._source: Any = iter(source) if isinstance(source, Iterable) else source
        self._interrupted = False

    def _next_batch(self, wanted: int) -> Batch | None:
        values, place = self.values(wanted), self._place()
        return Batch((list_column(values, place),), None, place) if values else None

    def values(self, most: int) -> list[Any]:
        """At Ctrl-C it gives those that it has, and the next call is interrupted."""
        if self._interrupted:
            raise KeyboardInterrupt
        values: list[Any] = []
        try:
            # A shuffler may return the same object each time, changed in place.
            self._draw(values, 1, copied=True)
            if values:
                self.example = values[0]
                self._draw(values, min(most, _MOST_CALLS) - 1, isinstance(values[0], _MUTABLE))
        except KeyboardInterrupt:
            if not values:
                raise
            self._interrupted = True
        return values

    def _draw(self, values: list[Any], count: int, copied: bool) -> None:
        if isinstance(source := self._source, Iterator):
            items = islice(source, count)
            values.extend(map(_copy, items) if copied else items)
            return
        try:
            for _ in range(count):
                values.append(_copy(source()) if copied else source())
        except TypeError:
            refuse_wrong_arguments(source)
            raise


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return from_numpy(value)
    return value.copy() if isinstance(value, _MUTABLE) else value


class _ByBatch(Sampler):
    def __init__(self, draw: Callable[[int], Any], domain: Domain | None, missing: str | None):
        self._draw, self._domain, self._missing = draw, domain, missing
        self._waiting: list[Batch] = []

    def _next_batch(self, wanted: int) -> Batch | None:
        in_a_row = 0
        while not self._waiting:
            if in_a_row >= _MOST_MISSING:
                raise InputError(f"the last {words.number(in_a_row)} values were all missing")
            try:
                values = self._draw(min(max(wanted, in_a_row), _LARGEST_BATCH))
            except TypeError:
                refuse_wrong_arguments(self._draw, wanted)
                raise
            drawn = as_source(values, missing=self._missing)
            self._waiting, dropped = batches_of(drawn, self._domain)
            self.dropped, in_a_row = self.dropped + dropped, in_a_row + dropped
            if not self._waiting and not dropped:
                return None
        batch = self._waiting.pop(0)
        return replace(batch, place=self._place()) if batch.counts is None else batch


class _Stored(Sampler):
    def __init__(self, source: Source, domain: Domain | None) -> None:
        self.source, self._batches = source, source.checked_batches(numeric=_is_numeric(domain))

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
        return batch
