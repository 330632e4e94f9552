"""One pass over a sample: its counts between a law's cuts, its precision and its ties."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.counting.summary import CountBlock, KeyedRows, Summary
from evenly.domains.integers import Integers
from evenly.domains.reals import Reals
from evenly.inputs.passes import summarise
from evenly.inputs.source import BatchSource, Source
from evenly.questions.laws.law import Law
from evenly.questions.laws.partition import values_of
from evenly.questions.laws.precision import Precision, bits_of

_CHUNK = 1 << 18
_MOST_TIED = 4096
_MEMORY = 1 << 26
"""Only the search for ties holds values, and it reads spilled ones once."""


class Binned(Summary):
    def __init__(self, domain: Reals | Integers, cuts: Array) -> None:
        self._domain, self._cuts = domain, cuts
        self.counts: IntArray = np.zeros(len(cuts) + 1, np.int64)
        self.precision, self.profile = Precision(), Profile((), ())
        self.tied: Array = np.empty(0, cuts.dtype)
        """The values that were seen most, if more than once, the commonest first."""
        self.times: IntArray = np.empty(0, np.int64)

    @property
    def samples(self) -> int:
        return int(self.counts.sum())

    def add_rows(self, rows: KeyedRows) -> None:
        self.add_codes(rows.keys, rows.counts)

    def add_codes(self, codes: Array, counts: IntArray | None) -> None:
        values = values_of(self._domain, codes)
        if counts is not None or 16 * len(values) < len(self._cuts):
            np.add.at(self.counts, self._cuts.searchsorted(values), 1 if counts is None else counts)
        else:
            chunks = [values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK)]
            self.counts += sum(in_parallel(self._by_sorting, chunks))
        if isinstance(self._domain, Reals):
            self.precision = self.precision.with_values(values)

    def add(self, block: CountBlock) -> None:
        self.profile += block.profile
        repeated = block.counts > 1
        codes = np.asarray(block.column())[repeated]
        self._keep_fullest(values_of(self._domain, codes), block.counts[repeated])

    def merge(self, other: Self) -> None:
        self.counts += other.counts
        self.precision |= other.precision
        self.profile += other.profile
        self._keep_fullest(other.tied, other.times)

    def _by_sorting(self, values: Array) -> IntArray:
        """NumPy sorts a chunk several times faster than it finds each value among the cuts."""
        return np.diff(
            np.sort(values).searchsorted(self._cuts, "right"), prepend=0, append=len(values)
        )

    def _keep_fullest(self, values: Array, times: IntArray) -> None:
        values, times = np.r_[self.tied, values], np.r_[self.times, times]
        if len(times) > _MOST_TIED:
            near = times >= np.partition(times, -_MOST_TIED)[-_MOST_TIED]
            values, times = values[near], times[near]
        order = np.lexsort((values, -times))[:_MOST_TIED]
        self.tied, self.times = values[order], times[order]


def binned(source: Source, law: Law) -> Binned:
    domain = law.domain
    new, types = partial(Binned, law.domain, law.cuts), Precision()
    if source.frame:
        return summarise(source, domain, new)

    def noting_types() -> Iterator[Batch]:
        nonlocal types
        for batch in source.checked_batches(numeric=domain.numeric):
            types = types.with_bits(bits_of(batch))
            yield batch

    found = summarise(
        BatchSource(noting_types(), memory=source.spills_past or _MEMORY), domain, new
    )
    found.precision |= types
    return found
