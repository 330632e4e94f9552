"""The work on each partition before the shuffle: check the values, and make keyed rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.coding import Coding, stretch_length
from evenly.counting.dispatch import count_keys, has_few_distinct
from evenly.counting.kinds import Family
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import check_sizes, samples_in, without_zeros
from evenly.domains.base import Domain
from evenly.engines import keys, rows
from evenly.engines.rows import KEY, LEAST, MOST, RowFormat

AsBatch = Callable[[list[Any]], Batch]


@dataclass(frozen=True)
class Keying:
    """It holds no reference to the user's frame, since it is sent to the workers."""

    domain: Domain | None
    format: RowFormat

    @property
    def unit_format(self) -> RowFormat:
        return replace(self.format, by_unit=True)

    def of_batches(self, batches: Iterable[Batch]) -> pa.Table:
        return self.format.joined(self._of_batches(batches))

    def of_values(self, as_batch: AsBatch, columns: list[Any]) -> pa.Table:
        return _guarded(self.format, self._of_batches(_batches(as_batch, columns)))

    def of_units(self, as_batch: AsBatch, columns: list[Any]) -> pa.Table:
        return _guarded(self.unit_format, map(self._by_unit, _batches(as_batch, columns)))

    def once_per_unit(self, block: pa.Table) -> pa.Table:
        return _guarded(self.format, self._values_of_units(block))

    def _of_batches(self, batches: Iterable[Batch]) -> Iterator[pa.Table]:
        for batch in map(merge_repeats, batches):
            counts = batch.counts
            for piece, some in self._pieces(batch):
                own = counts if counts is None or some is None else counts[some]
                yield from self._tables(piece, own)

    def _pieces(self, batch: Batch) -> Iterator[keys.Piece]:
        if domain := Coding(self.domain).coded:
            return iter([(keys.code_keys(domain.encode(batch)), None)])
        return keys.label_keys(batch.columns)

    def _tables(self, piece: Array, counts: IntArray | None) -> Iterator[pa.Table]:
        """Repeats are merged here, so that a common value crosses the network once a batch."""
        merged = count_keys(piece, counts) if has_few_distinct(piece) else [(piece, counts, 0)]
        for distinct, seen, _ in merged:
            times = np.ones(len(distinct), np.int64) if seen is None else seen
            yield self.format.table(self._routes(distinct), times, rows.to_arrow(distinct))

    def _routes(self, piece: Array) -> IntArray:
        """A stretch of ranks shares a route, so that one partition sees all the gaps in it."""
        coding = Coding(self.domain)
        if not coding.ranks or not (coding.coded or piece[0, 0] == Family.INTEGER):
            return rows.hashed(piece)
        values = np.asarray(keys.column_of(piece))
        ranks = (coding.coded.rank(values) if coding.coded else values).astype(np.uint64)
        routes = (ranks // stretch_length(coding.ranks)).view(np.int64)
        inside = ranks < coding.ranks
        return routes if inside.all() else np.where(inside, routes, rows.hashed(piece))

    def _by_unit(self, batch: Batch) -> pa.Table:
        values = rows.in_order(list(self._pieces(replace(batch, columns=batch.columns[:-1]))))
        units, routes = list(keys.label_keys(batch.columns[-1:])), np.empty(len(batch), np.int64)
        for piece, some in units:
            routes[slice(None) if some is None else some] = rows.hashed(piece)
        ones = np.ones(len(batch), np.int64)
        return self.unit_format.table(routes, ones, rows.in_order(units), values, values)

    def _values_of_units(self, block: pa.Table) -> Iterator[pa.Table]:
        if not block[LEAST].equals(block[MOST]):
            pairs = zip(block[LEAST].to_pylist(), block[MOST].to_pylist(), strict=True)
            clash = block.slice([least != most for least, most in pairs].index(True), 1)
            unit, *values = (
                keys.labels_of(next(rows.pieces_of(clash[name]))[0])[0]
                for name in (KEY, LEAST, MOST)
            )
            both = " and ".join(words.label(Coding(self.domain).decoded(v)) for v in values)
            raise InputError(
                f"the unit {words.label(unit)} has two values: {both}. "
                "Each unit must keep one value"
            )
        for piece, _ in rows.pieces_of(block[LEAST]):
            yield from self._tables(piece, None)


def _batches(as_batch: AsBatch, columns: list[Any]) -> Iterator[Batch]:
    if len(batch := without_zeros(as_batch(columns))):
        check_sizes([samples_in(batch)])
        yield batch


def _guarded(format: RowFormat, tables: Iterator[pa.Table]) -> pa.Table:
    try:
        return format.joined(tables)
    except InputError as error:
        return format.fault(error)
