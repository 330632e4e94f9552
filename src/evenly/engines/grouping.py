"""Groups rows on an engine, runs a summary on each partition, and merges them on the driver."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.cells import Cells
from evenly.counting.coding import Coding
from evenly.counting.rows import check_sizes, samples_in, total
from evenly.counting.summary import AnySummary, CountBlock, NewSummary, Summariser
from evenly.domains.base import Domain
from evenly.engines import keys
from evenly.engines.engine import Engine, Rows
from evenly.engines.frame import Frame
from evenly.engines.keying import Keying
from evenly.engines.keys import Tag
from evenly.engines.rows import DROPPED, RowFormat, counted, groups_of


def summarise(frame: Frame, domain: Domain | None, new: NewSummary[AnySummary]) -> AnySummary:
    return _merged(frame.engine, _grouped(frame, domain, RowFormat()), [frame], domain, new)


def all_counts(frame: Frame) -> Iterator[Batch]:
    """Each distinct value comes to the driver once."""
    return (values for values, _, _ in _fetched(frame, RowFormat()))


def cells_in(frame: Frame) -> Iterator[Cells]:
    """Each distinct pair of a group and a value comes to the driver once."""
    samples = 0
    for values, block, some in _fetched(frame, RowFormat(by_group=True)):
        check_sizes([samples := samples + samples_in(values)])
        yield Cells(*groups_of(block, some), values)
    check_sizes([samples])


@contextmanager
def counted_together(
    frames: Sequence[Frame | None], streams: Sequence[Iterable[Batch]], domain: Domain | None
) -> Iterator[Summariser]:
    """One shuffle of all the samples. The batches of any that lie elsewhere are sent over."""
    engine = max((frame.engine for frame in frames if frame), key=lambda e: e.spans_machines)
    rows, schema = None, RowFormat(len(frames)).schema
    for side, (frame, batches) in enumerate(zip(frames, streams, strict=True)):
        keying = Keying(Coding(domain), RowFormat(len(frames), side))
        if frame and type(frame.engine) is type(engine):
            more = _keyed(frame, keying)
        else:
            more = engine.upload(keying.of_batches(batches))
        rows = engine.union(rows, more) if side else more
    with engine.kept(engine.group(rows, schema), schema) as kept:
        yield partial(_merged, engine, kept, frames, domain)


def _grouped(frame: Frame, domain: Domain | None, format: RowFormat) -> Rows:
    return frame.engine.group(_keyed(frame, Keying(Coding(domain), format)), format.schema)


def _keyed(frame: Frame, keying: Keying) -> Rows:
    engine, schema = frame.engine, keying.format.schema
    keying = replace(keying, grouping=frame.grouping, drops_mixed=frame.drops_mixed)
    if not frame.has_units:
        return engine.read(frame.positions, partial(keying.of_partition, frame.as_batch), schema)
    by_unit = replace(keying, format=replace(keying.format, by_unit=True))
    read, unit_schema = partial(by_unit.of_partition, frame.as_batch), by_unit.format.schema
    units = engine.group(engine.read(frame.positions, read, unit_schema), unit_schema)
    return engine.map(units, keying.once_per_unit, schema)


def _fetched(frame: Frame, format: RowFormat) -> Iterator[tuple[Batch, pa.Table, IntArray]]:
    """Values with their counts, the block that they came in, and their rows in it."""
    for block in filter(len, frame.engine.fetch(_grouped(frame, None, format))):
        for piece, counts, some in counted(block):
            if piece[0, 0] in DROPPED:
                _note_dropped([frame], piece[0, 0], counts)
            else:
                values = Batch((keys.column_of(piece),), counts[0], lambda _: "a row")
                yield values, block, some


def _note_dropped(frames: Sequence[Frame | None], tag: int, counts: IntArray) -> None:
    """The counts have a row for each frame."""
    for frame, count in zip(frames, map(total, counts), strict=True):
        if frame and count:
            setattr(frame.dropped, "rows" if tag == Tag.DROPPED_ROWS else "units", count)


def _merged(
    engine: Engine,
    rows: Rows,
    frames: Sequence[Frame | None],
    domain: Domain | None,
    new: NewSummary[AnySummary],
) -> AnySummary:
    outcomes = list(engine.gather(rows, partial(_of_partition, domain, new)))
    if errors := [outcome for outcome in outcomes if isinstance(outcome, InputError)]:
        raise min(errors, key=str)
    parts = [outcome for outcome in outcomes if isinstance(outcome, _Partition)]
    sizes = [size for part in parts for size in part.sizes]
    check_sizes(list(map(sum, zip(*sizes, strict=True))) or [0])
    whole = new()
    for part in parts:
        for tag, counts in part.dropped.items():
            _note_dropped(frames, tag, counts)
        if part.sizes:
            whole.merge(part.summary)
    return whole


class _Partition(NamedTuple):
    summary: Any
    sizes: list[list[int]]
    """Of each piece, in each sample."""
    dropped: dict[int, IntArray]


def _of_partition(
    domain: Domain | None, new: NewSummary[AnySummary], blocks: Iterator[pa.Table]
) -> list[_Partition | InputError]:
    """An error is returned, since one that is raised would be retried."""
    coding, summary, sizes, dropped = Coding(domain), new(), [], {}
    try:
        for piece, counts, _ in chain.from_iterable(map(counted, blocks)):
            if piece[0, 0] in DROPPED:
                dropped[piece[0, 0]] = counts
                continue
            sizes.append(list(map(total, counts)))
            encoded = Batch((keys.column_of(piece),), counts[0] if len(counts) == 1 else counts)
            for rows in coding.split(encoded):
                summary.add_rows(rows)
                summary.add(CountBlock(coding.keyer, *coding.ranked(rows), np.asarray(rows.counts)))
    except InputError as error:
        return [type(error)(str(error))]
    if sizes:
        summary.shrink()
    return [_Partition(summary if sizes else None, sizes, dropped)]
