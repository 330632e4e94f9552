"""Groups samples into runs that do not overlap, across the borders of batches."""

from collections.abc import Hashable, Iterator

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Reading, Source
from evenly.core.errors import InputError
from evenly.counting.labels import Tally, labels_in
from evenly.counting.repeats import counted_batches
from evenly.domains import limits
from evenly.domains.tuples import Tuples
from evenly.inputs.source import Held
from evenly.inputs.tally import memory_of


class Runs:
    """As a source, it gives each run as a tuple of labels."""

    def __init__(self, source: Source, length: int) -> None:
        self._source = source
        self._length = limits.within("tuples", length, 1, limits.TUPLE_LENGTH)
        self._samples = 0
        self.memory = memory_of(source)

    @property
    def reading(self) -> Reading:
        return self._source.reading

    @property
    def notes(self) -> tuple[str, ...]:
        left = self._samples % self._length
        last = "sample, which does" if left == 1 else f"{left} samples, which do"
        return (f"left out the last {last} not fill a run of {self._length}",) if left else ()

    def replayable(self) -> Source:
        self._source = Held(list(self._in_order(numeric=False)), self.reading, self.memory)
        return self._source

    def codes(self, domain: Tuples) -> Iterator[Array]:
        left: Array | None = None
        for batch in self._in_order(domain.numeric):
            codes = domain.base.encode(batch)
            if left is not None and len(left):
                codes = np.concatenate([left, codes])
            whole = len(codes) - len(codes) % self._length
            left = codes[whole:]
            if whole:
                yield domain.join(codes[:whole])

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        labels: list[Hashable] = []
        for batch in self._in_order(numeric):
            labels += labels_in(batch.columns)
            runs = list(zip(*[iter(labels)] * self._length, strict=False))
            del labels[: len(runs) * self._length]
            yield Batch((list(runs),))

    def _in_order(self, numeric: bool) -> Iterator[Batch]:
        self._samples = 0
        for batch in counted_batches(self._source, numeric=numeric):
            if batch.counts is not None:
                raise InputError("tuples needs the samples in the order drawn, which counts lack")
            self._samples += len(batch)
            yield batch
        if self._samples < self._length:
            samples = words.counted(self._samples, "sample")
            raise InputError(f"a run of {self._length} cannot be made from {samples}")


def all_below(tally: Tally, size: int) -> bool:
    """Whether every label is an integer in 0..size-1."""
    column = tally.labels[0]
    if isinstance(column, np.ndarray):
        integers = column.ndim == 1 and column.dtype.kind in "iu"
        return integers and int(column.min()) >= 0 and int(column.max()) < size
    return all(isinstance(label, int) and 0 <= label < size for label in labels_in(tally.labels))
