"""Groups samples into runs that do not overlap, across the borders of batches."""

from collections.abc import Hashable, Iterator

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.core.settings import whole
from evenly.counting.labels import labels_in
from evenly.domains import limits
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.size import Size
from evenly.domains.tuples import Tuples
from evenly.inputs.source import Source, counts_lack_order, engine_lacks_order


def in_order(source: Source, numeric: bool = False) -> Iterator[Batch]:
    if source.frame:
        raise engine_lacks_order("tuples")
    for batch in source.checked_batches(numeric=numeric):
        if batch.counts is not None:
            raise counts_lack_order("tuples")
        yield batch


class _Joined(Tuples):
    """Its samples come as codes, since a run may begin in one batch and end in the next."""

    def encode(self, batch: Batch) -> Array:
        return np.asarray(batch.columns[0])


class Runs(Source):
    """Each run is one sample of `domain`: its code, or under a bare size a tuple of labels."""

    def __init__(self, source: Source, base: Domain, length: int) -> None:
        self._source, self._samples = source, 0
        self._saw_first = False
        self.memory, self.rows = source.memory, source.rows
        self._length = whole("tuples", length, 1, limits.TUPLE_LENGTH)
        self.domain = (
            _Joined(base, length) if isinstance(base, CodedDomain) else Size(base.size**length)
        )

    @property
    def reading(self) -> Reading:
        return self._source.reading

    @property
    def notes(self) -> tuple[str, ...]:
        left = self._samples % self._length
        last = "sample, which does" if left == 1 else f"{left} samples, which do"
        return (f"left out the last {last} not fill a run of {self._length}",) if left else ()

    def missed_first(self, values: int) -> bool:
        """Whether the first of so many values was expected at least once, and never seen."""
        return not self._saw_first and self._samples >= values

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        self._samples = 0
        left: Array | list[Hashable] = []
        for batch in in_order(self._source, numeric):
            self._samples += len(batch)
            cells = self._cells(left, batch)
            whole = len(cells) - len(cells) % self._length
            left = cells[whole:]
            if whole:
                yield Batch((self._joined(cells[:whole]),))
        if self._samples < self._length:
            samples = words.counted(self._samples, "sample")
            raise InputError(f"a run of {self._length} cannot be made from {samples}")

    def _cells(self, left: Array | list[Hashable], batch: Batch) -> Array | list[Hashable]:
        if not isinstance(self.domain, Tuples):
            return [*left, *labels_in(batch.columns)]
        codes = self.domain.base.encode(batch)
        self._saw_first = self._saw_first or not codes.all()
        return np.concatenate([np.asarray(left), codes]) if len(left) else codes

    def _joined(self, cells: Array | list[Hashable]) -> Array | list[Hashable]:
        if isinstance(self.domain, Tuples):
            return self.domain.join(np.asarray(cells))
        return list(zip(*[iter(cells)] * self._length, strict=True))
