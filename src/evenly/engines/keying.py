"""The work on each partition before the shuffle: check the values, and make keyed rows."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.core.errors import InputError
from evenly.counting.cells import Cells, Grouping, cells_of, numbered_groups
from evenly.counting.coding import Coding, stretch_length
from evenly.counting.dispatch import count_keys, has_few_distinct
from evenly.counting.kinds import Family
from evenly.counting.lookup import Lookup
from evenly.counting.numbering import hash_rows
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import check_sizes, mixed_unit, samples_in, take, total, without_zeros
from evenly.counting.text import Text
from evenly.engines import keys, rows
from evenly.engines.keys import Tag
from evenly.engines.rows import KEY, LEAST, MOST, RowFormat

AsBatch = Callable[[list[Any]], Batch]


@dataclass(frozen=True)
class Keying:
    """It holds no reference to the user's frame, since it is sent to the workers."""

    coding: Coding
    format: RowFormat
    grouping: Grouping = field(default_factory=Grouping)
    drops_mixed: bool = False

    def of_batches(self, batches: Iterable[Batch]) -> pa.Table:
        return self.format.joined(table for batch in batches for table in self._by_value(batch))

    def of_partition(self, as_batch: AsBatch, columns: list[Any]) -> pa.Table:
        return self.format.guarded(self._read(as_batch, columns))

    def once_per_unit(self, block: pa.Table) -> pa.Table:
        """From rows that were keyed and grouped by unit."""
        return self.format.guarded(self._values_of_units(block))

    def _read(self, as_batch: AsBatch, columns: list[Any]) -> Iterator[pa.Table]:
        if (whole := as_batch(columns)).dropped:
            yield self.format.dropped(Tag.DROPPED_ROWS, whole.dropped)
        if len(batch := without_zeros(whole)):
            check_sizes([samples_in(batch)])
            yield from [self._by_unit(batch)] if self.format.by_unit else self._by_value(batch)

    def _by_value(self, batch: Batch) -> Iterator[pa.Table]:
        if self.grouping:
            yield from map(self._of_cells, cells_of(batch, self.grouping))
            return
        batch = merge_repeats(batch)
        for piece, some in self._pieces(batch):
            counts = batch.counts if batch.counts is None or some is None else batch.counts[some]
            yield from self._tables(piece, counts)

    def _pieces(self, batch: Batch) -> list[keys.Piece]:
        if domain := self.coding.coded:
            return [(keys.code_keys(domain.encode(batch)), None)]
        return list(keys.label_keys(batch.columns))

    def _tables(self, piece: Array, counts: IntArray | None) -> Iterator[pa.Table]:
        """Repeats are merged here, so that a common value crosses the network once a batch."""
        merged = count_keys(piece, counts) if has_few_distinct(piece) else [(piece, counts, 0)]
        for distinct, seen, _ in merged:
            times = np.ones(len(distinct), np.int64) if seen is None else seen
            yield self.format.table(self._routes(distinct), times, rows.to_arrow(distinct))

    def _routes(self, piece: Array) -> IntArray:
        """A stretch of ranks shares a route, so that one partition sees all the gaps in it."""
        coding = self.coding
        if not coding.ranks or not (coding.coded or piece[0, 0] == Family.INTEGER):
            return hash_rows(piece).view(np.int64)
        values = np.asarray(keys.column_of(piece))
        ranks = (coding.coded.rank(values) if coding.coded else values).astype(np.uint64)
        routes = (ranks // stretch_length(coding.ranks)).view(np.int64)
        inside = ranks < coding.ranks
        return routes if inside.all() else np.where(inside, routes, hash_rows(piece).view(np.int64))

    def _of_cells(self, cells: Cells) -> pa.Table:
        groups, routes = _group_keys(cells.groups, cells.numbers)
        values, value_routes = _label_keys(cells.rows.columns)
        counts = np.ones(len(routes), np.int64) if cells.rows.counts is None else cells.rows.counts
        return self.format.table(routes ^ value_routes, counts, values, groups)

    def _by_unit(self, batch: Batch) -> pa.Table:
        by = self.grouping.by
        values = rows.in_order(self._pieces(replace(batch, columns=batch.columns[by:-1])))
        units, routes = _label_keys(batch.columns[-1:])
        groups = _group_keys(*numbered_groups(batch.columns[:by]))[:1] if by else ()
        ones = np.ones(len(batch), np.int64)
        return self.format.table(routes, ones, units, values, values, *groups)

    def _values_of_units(self, block: pa.Table) -> Iterator[pa.Table]:
        if not block[LEAST].equals(block[MOST]):
            is_kept = pc.equal(block[LEAST], block[MOST])
            mixed, block = block.filter(pc.invert(is_kept)), block.filter(is_kept)
            if not self.drops_mixed:
                raise self._clash(mixed.slice(0, 1))
            yield self.format.dropped(Tag.DROPPED_UNITS, len(mixed))
        for piece, some in rows.pieces_of(block[LEAST]):
            if piece[0, 0] == Tag.DROPPED_ROWS:
                dropped = total(rows.counts_in(block)[self.format.side, some])
                yield self.format.dropped(Tag.DROPPED_ROWS, dropped)
            elif self.grouping:
                batch = Batch((Lookup(*rows.groups_of(block, some)), keys.column_of(piece)))
                yield from map(self._of_cells, cells_of(batch, Grouping(by=1)))
            else:
                yield from self._tables(piece, None)

    def _clash(self, row: pa.Table) -> InputError:
        unit, *values = (
            keys.labels_of(next(rows.pieces_of(row[name]))[0])[0] for name in (KEY, LEAST, MOST)
        )
        return mixed_unit(unit, (words.label(self.coding.decoded(v)) for v in values))


def _label_keys(columns: tuple[Column, ...]) -> tuple[pa.Array, IntArray]:
    """Each row's key and route."""
    pieces, routes = list(keys.label_keys(columns)), np.empty(len(columns[0]), np.int64)
    for piece, some in pieces:
        routes[slice(None) if some is None else some] = hash_rows(piece).view(np.int64)
    return rows.in_order(pieces), routes


def _group_keys(groups: list[Hashable], numbers: Array) -> tuple[pa.Array, IntArray]:
    """The same for each row's group."""
    names = list(map(keys.pickled, groups))
    routes = np.array(list(map(crc32, names)), np.int64)
    return take(Text.of_bytes(names).to_arrow(binary=True), numbers), routes[numbers]
