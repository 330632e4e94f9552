"""Which sets of a domain's values are watched for a change."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.batch import Batch
from evenly.counting.coding import Coding
from evenly.counting.kinds import INTEGERS
from evenly.counting.numbering import GOLDEN, hash_columns
from evenly.counting.summary import KeyedRows
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.live.running_survey import RunningSurvey, counts_in
from evenly.live.sets import MOST_SINGLES, SetName, Sets, even_slices, span
from evenly.views.builtin.integers import IntegerViews
from evenly.views.builtin.values import ValueViews
from evenly.views.check import Check

_FEW = 64
"""Among so few values, whatever `_Recent` would show is plainer in single ones."""
_SOME_SAMPLES = 1009
_MOST_SLOTS = 2**14
_AT_ONCE = 2**15
"""Larger temporary arrays go back to the system after each batch, and are slow to get again."""
_HASH_CLASH = 2.0**-40
"""Far above the chance that another value's 64-bit hash is among those remembered."""


def sets_of(domain: Domain, counts: RunningSurvey) -> Iterator[Sets]:
    size = domain.size
    if isinstance(domain, CodedDomain):
        if size <= MOST_SINGLES or (
            size <= 2**64 and isinstance(domain, Integers | Floats | Labels)
        ):
            yield even_slices(
                size,
                lambda batch: [(domain.rank(np.asarray(batch.columns[0])), batch.counts)],
                lambda rank: domain.decode(domain.unrank(rank)),
            )
        if not all(isinstance(family, ValueViews) for family in counts.views.families):
            yield _ViewCells(counts)
    elif size <= MOST_SINGLES:
        yield _SeenLabels(size, counts)
    elif size < 2**63:
        slices = even_slices(size, partial(_integers_below, size, counts.coding), int)
        slices.may_be_rarer = True  # The labels need not be 0..n-1.
        yield slices
    if size > _FEW:
        yield _Recent(size, counts.coding)


def _integers_below(
    size: int, coding: Coding, batch: Batch
) -> Iterator[tuple[Array, Array | None]]:
    for rows in coding.split(batch):
        if rows.kind == INTEGERS:
            inside = slice(None) if rows.keys.max(initial=0) < size else rows.keys < size
            yield rows.keys[inside], None if rows.counts is None else rows.counts[inside]


class _SeenLabels(Sets):
    """Each value of a bare size, whatever its label turns out to be."""

    def __init__(self, size: int, counts: RunningSurvey) -> None:
        self.chances, self._counts, self.memory = np.full(size, 1 / size), counts, ()

    def totals(self) -> IntArray:
        counts = dict.fromkeys(self.memory, 0) | counts_in(self._counts.blocks())
        self.memory = tuple(counts)
        totals = np.zeros(len(self.chances), np.int64)
        totals[: len(counts)] = list(counts.values())
        return totals

    def name(self, index: int) -> SetName:
        if index >= len(self.memory):
            return SetName("one of the values")
        return span(self.memory.__getitem__, index, index)


class _Recent(Sets):
    """One set: some values of the batches before. It fills when a source loses any of its range."""

    may_be_rarer = True

    def __init__(self, size: int, coding: Coding) -> None:
        slots = min(1 << (size // 8).bit_length() - 1, _MOST_SLOTS)
        self.chances, self.warm_up = np.array([slots / size + _HASH_CLASH]), 8 * slots
        self.memory, self._coding, self._hits = np.zeros(slots, np.uint64), coding, 0

    def add(self, batch: Batch) -> None:
        latest = []
        for rows in self._coding.split(batch):
            hashes = _hashes(rows)
            hits = np.empty(len(hashes), bool)
            for start in range(0, len(hashes), _AT_ONCE):
                some = slice(start, start + _AT_ONCE)
                hits[some] = self.memory.take(self._slots(hashes[some])) == hashes[some]
            self._hits += int(np.count_nonzero(hits) if rows.counts is None else rows.counts @ hits)
            latest.append(hashes[-self.warm_up :])
        # Only now, so that the set never depends on the samples that are counted in it.
        for hashes in latest:
            self.memory[self._slots(hashes)] = hashes

    def _slots(self, hashes: Array) -> IntArray:
        return (hashes >> np.uint64(65 - len(self.memory).bit_length())).view(np.int64)

    def totals(self) -> IntArray:
        return np.array([self._hits])

    def name(self, index: int) -> SetName:
        return SetName("values seen shortly before", verb="came up again")


def _hashes(rows: KeyedRows) -> Array:
    keys = rows.keys
    if keys.ndim == 2:
        data = np.ascontiguousarray(keys).view(np.uint8)
        padded = np.zeros((len(data), data.shape[1] // 8 + 1), np.uint64)
        padded.view(np.uint8)[:, : data.shape[1]] = data
        keys = hash_columns(list(padded.T), GOLDEN)
    hashes = keys.astype(np.uint64)
    hashes += np.uint64(hash(rows.kind) % 2**64)
    hashes *= np.uint64(GOLDEN)
    return hashes


class _ViewCells(Sets):
    """The cells of views that count each sample once, up to a limit, the covered views first."""

    def __init__(self, counts: RunningSurvey) -> None:
        self._counts = counts

    @cached_property
    def chances(self) -> FloatArray:  # type: ignore[override]
        return _joined((check.chance_table for check in self._checks()), float)

    def totals(self) -> IntArray:
        return _joined((check.observed for check in self._checks()), np.int64)

    def name(self, index: int) -> SetName:
        for check in self._checks():
            if index < check.cells:
                break
            index -= check.cells
        return SetName(*check.subject(*divmod(index, check.observed.shape[1])), check.verbs[0])

    @cached_property
    def _chosen(self) -> list[int]:
        # Among very few samples, pairs of them might be as many as they are.
        checks = list(self._all_checks(_SOME_SAMPLES))
        once = [i for i, c in enumerate(checks) if type(c) is Check and c.trials == _SOME_SAMPLES]
        return sorted(once, key=lambda i: not checks[i].covers)

    def _checks(self) -> list[Check]:
        checks = list(self._all_checks(self._counts.profile.samples))
        return [checks[i] for i in self._chosen]

    def _all_checks(self, samples: int) -> Iterator[Check]:
        tables = self._counts.survey().view_counts
        for family in self._counts.views.families:
            if isinstance(family, IntegerViews):  # Its other checks take too long to make so often.
                yield family.single_bits(tables, samples)
            elif not isinstance(family, ValueViews):
                yield from family.checks(tables, samples)


def _joined(tables: Iterable[Array], dtype: type) -> Array:
    rows = [table.flat[:MOST_SINGLES] for table in tables]
    return np.concatenate([np.zeros(0, dtype), *rows], dtype=dtype)[:MOST_SINGLES]
