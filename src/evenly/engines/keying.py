"""The work on each partition before the shuffle: check the values, and make keyed rows."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.keys import count_keys, is_repetitive
from evenly.counting.repeats import condense, counted_batches
from evenly.engines import keys, rows
from evenly.engines.rows import KEY, LEAST, MOST, Layout
from evenly.inputs import frames
from evenly.inputs.source import Held
from evenly.inputs.values import Place


@dataclass(frozen=True)
class Coding:
    """Which values are the same, and which must meet in a partition. By default, plain labels."""

    encode: Callable[[Batch], Array] | None = None
    decode: Callable[[Any], Hashable] | None = None
    route: Callable[[Array], IntArray] = rows.hashed

    def pieces(self, batch: Batch) -> Iterator[keys.Piece]:
        if self.encode is None:
            return keys.label_keys(batch.columns)
        return iter([(keys.code_keys(self.encode(batch)), None)])

    def label(self, found: Hashable) -> Hashable:
        """The user's own label for what a key holds."""
        if self.decode is None:
            return found
        return self.decode(np.array(found) if isinstance(found, tuple) else found)


@dataclass(frozen=True)
class Keying:
    """It holds no reference to the user's frame, since it is sent to the workers."""

    coding: Coding
    layout: Layout
    choice: frames.Choice | None = None

    @property
    def unit_layout(self) -> Layout:
        return replace(self.layout, by_unit=True)

    def of_values(self, columns: list[Any]) -> pa.Table:
        return _guarded(self.layout, (t for b in self._batches(columns) for t in self.of_batch(b)))

    def of_units(self, columns: list[Any]) -> pa.Table:
        return _guarded(self.unit_layout, map(self._by_unit, self._batches(columns)))

    def once_per_unit(self, block: pa.Table) -> pa.Table:
        return _guarded(self.layout, self._values_of_units(block))

    def of_batch(self, batch: Batch) -> Iterator[pa.Table]:
        batch = condense(batch)
        for piece, some in self.coding.pieces(batch):
            counts = batch.counts if batch.counts is None or some is None else batch.counts[some]
            yield from self._tables(piece, counts)

    def _batches(self, columns: list[Any]) -> Iterator[Batch]:
        if self.choice:
            batch = replace(
                self.choice.batch(columns, _place_in), place=_place_in(*self.choice.values)
            )
        else:
            batch = Batch((frames.column_of(columns[0], _place_in()),), place=_place_in())
        yield from counted_batches(Held([batch]), may_be_empty=True)

    def _tables(self, piece: Array, counts: IntArray | None) -> Iterator[pa.Table]:
        """Repeats are merged here, so that a common value crosses the network once a batch."""
        merged = count_keys(piece, counts) if is_repetitive(piece) else [(piece, counts, 0)]
        for distinct, seen, _ in merged:
            times = np.ones(len(distinct), np.int64) if seen is None else seen
            yield self.layout.table(self.coding.route(distinct), times, rows.to_arrow(distinct))

    def _by_unit(self, batch: Batch) -> pa.Table:
        values = rows.in_order(list(self.coding.pieces(replace(batch, columns=batch.columns[:-1]))))
        units, routes = list(keys.label_keys(batch.columns[-1:])), np.empty(len(batch), np.int64)
        for piece, some in units:
            routes[slice(None) if some is None else some] = rows.hashed(piece)
        ones = np.ones(len(batch), np.int64)
        return self.unit_layout.table(routes, ones, rows.in_order(units), values, values)

    def _values_of_units(self, block: pa.Table) -> Iterator[pa.Table]:
        if not block[LEAST].equals(block[MOST]):
            pairs = zip(block[LEAST].to_pylist(), block[MOST].to_pylist(), strict=True)
            clash = block.slice([least != most for least, most in pairs].index(True), 1)
            unit, *values = (
                keys.labels_of(next(rows.pieces_of(clash[name]))[0])[0]
                for name in (KEY, LEAST, MOST)
            )
            both = " and ".join(words.label(self.coding.label(value)) for value in values)
            raise InputError(
                f"the unit {words.label(unit)} has two values: {both}. "
                "Each unit must keep one value"
            )
        for piece, _ in rows.pieces_of(block[LEAST]):
            yield from self._tables(piece, None)


def _guarded(layout: Layout, tables: Iterator[pa.Table]) -> pa.Table:
    try:
        return layout.joined(tables)
    except InputError as error:
        return layout.fault(error)


def _place_in(*names: Hashable) -> Place:
    """An engine's rows have no numbers."""
    where = f" of column{'s' * (len(names) > 1)} {frames.listed(names)}" if names else ""
    return lambda _: f"a row{where}"
