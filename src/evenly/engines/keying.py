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
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import check_sizes, mixed_unit, samples_in, take, total, without_zeros
from evenly.counting.text import Text
from evenly.domains.base import Domain
from evenly.engines import keys, rows
from evenly.engines.keys import Tag
from evenly.engines.rows import KEY, LEAST, MOST, RowFormat

AsBatch = Callable[[list[Any]], Batch]


@dataclass(frozen=True)
class Keying:
    """It holds no reference to the user's frame, since it is sent to the workers."""

    domain: Domain | None
    format: RowFormat
    grouping: Grouping = field(default_factory=Grouping)
    drops_mixed: bool = False

    @property
    def unit_format(self) -> RowFormat:
        return replace(self.format, by_unit=True)

    def of_batches(self, batches: Iterable[Batch]) -> pa.Table:
        return self.format.joined(self._of_batches(batches))

    def of_values(self, as_batch: AsBatch, columns: list[Any]) -> pa.Table:
        return _guarded(self.format, _read(self.format, self._of_batches, as_batch, columns))

    def of_units(self, as_batch: AsBatch, columns: list[Any]) -> pa.Table:
        return _guarded(self.unit_format, _read(self.unit_format, self._by_unit, as_batch, columns))

    def once_per_unit(self, block: pa.Table) -> pa.Table:
        return _guarded(self.format, self._values_of_units(block))

    def _of_batches(self, batches: Iterable[Batch]) -> Iterator[pa.Table]:
        if self.grouping:
            for batch in batches:
                yield from map(self._of_cells, cells_of(batch, self.grouping))
            return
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

    def _of_cells(self, cells: Cells) -> pa.Table:
        groups, routes = _group_keys(cells.groups, cells.numbers)
        values, value_routes = _label_keys(cells.rows.columns)
        counts = np.ones(len(routes), np.int64) if cells.rows.counts is None else cells.rows.counts
        return self.format.table(routes ^ value_routes, counts, values, groups)

    def _by_unit(self, batches: Iterable[Batch]) -> Iterator[pa.Table]:
        by = self.grouping.by
        for batch in batches:
            values = rows.in_order(list(self._pieces(replace(batch, columns=batch.columns[by:-1]))))
            units, routes = _label_keys(batch.columns[-1:])
            groups = _group_keys(*numbered_groups(batch.columns[:by]))[:1] if by else ()
            ones = np.ones(len(batch), np.int64)
            yield self.unit_format.table(routes, ones, units, values, values, *groups)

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
        return mixed_unit(unit, (words.label(Coding(self.domain).decoded(v)) for v in values))


def _label_keys(columns: tuple[Column, ...]) -> tuple[pa.Array, IntArray]:
    """Each row's key and route."""
    pieces, routes = list(keys.label_keys(columns)), np.empty(len(columns[0]), np.int64)
    for piece, some in pieces:
        routes[slice(None) if some is None else some] = rows.hashed(piece)
    return rows.in_order(pieces), routes


def _group_keys(groups: list[Hashable], numbers: Array) -> tuple[pa.Array, IntArray]:
    """The same for each row's group."""
    names = list(map(keys.pickled, groups))
    routes = np.array(list(map(crc32, names)), np.int64)
    return take(Text.of_bytes(names).to_arrow(binary=True), numbers), routes[numbers]


def _read(
    format: RowFormat,
    tables_of: Callable[[list[Batch]], Iterator[pa.Table]],
    as_batch: AsBatch,
    columns: list[Any],
) -> Iterator[pa.Table]:
    if (whole := as_batch(columns)).dropped:
        yield format.dropped(Tag.DROPPED_ROWS, whole.dropped)
    if len(batch := without_zeros(whole)):
        check_sizes([samples_in(batch)])
        yield from tables_of([batch])


def _guarded(format: RowFormat, tables: Iterator[pa.Table]) -> pa.Table:
    try:
        return format.joined(tables)
    except InputError as error:
        return format.fault(error)
