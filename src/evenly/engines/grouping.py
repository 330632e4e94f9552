"""Groups rows on an engine, runs a summary on each partition, and merges them on the driver."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from evenly.core.arrays import IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.cells import Cells
from evenly.counting.coding import Coding
from evenly.counting.rows import check_sizes, take, total
from evenly.counting.summary import AllCounts, AnySummary, CountBlock, NewSummary, Summariser
from evenly.domains.base import Domain
from evenly.engines import keys
from evenly.engines.engine import Engine, Rows
from evenly.engines.frame import Frame
from evenly.engines.keying import Keying
from evenly.engines.keys import Tag
from evenly.engines.rows import (
    DROPPED,
    GROUP,
    KEY,
    RowFormat,
    counted,
    counts_in,
    groups_of,
    pieces_of,
)


def summarise(
    frame: Frame, domain: Domain | None, new: NewSummary[AnySummary], may_be_empty: bool = False
) -> AnySummary:
    rows = frame.engine.group(_keyed(frame, Keying(domain, RowFormat())), RowFormat().schema)
    return _merged(frame.engine, rows, [frame], domain, new, may_be_empty)


def cells_in(frame: Frame) -> Iterator[Cells]:
    """The engine groups the rows. Each distinct pair of a group and a value comes back once."""
    format, samples = RowFormat(by_group=True), 0
    rows = frame.engine.group(_keyed(frame, Keying(None, format)), format.schema)
    for block in filter(len, frame.engine.gather(rows, iter)):
        [counts], groups = counts_in(block), block[GROUP].combine_chunks()
        for piece, some in pieces_of(block[KEY]):
            if piece[0, 0] in DROPPED:
                _note([frame], {piece[0, 0]: counts[None, some]})
                continue
            check_sizes([samples := samples + total(counts[some])])
            values = Batch((keys.column_of(piece),), counts[some])
            yield Cells(*groups_of(take(groups, some)), values)
    check_sizes([samples])


def _note(frames: Sequence[Frame | None], dropped: dict[int, IntArray]) -> None:
    """From each tag's counts, which have a row for each frame."""
    for tag, counts in dropped.items():
        for frame, count in zip(frames, map(total, counts), strict=True):
            if frame and count:
                setattr(frame.dropped, "rows" if tag == Tag.DROPPED_ROWS else "units", count)


def all_counts(frame: Frame) -> Iterator[Batch]:
    for labels, counts in summarise(frame, None, AllCounts, may_be_empty=True).pieces:
        yield Batch((labels,), counts, lambda _: "a row")


@contextmanager
def counted_together(
    frames: Sequence[Frame | None], streams: Sequence[Iterable[Batch]], domain: Domain | None
) -> Iterator[Summariser]:
    """One shuffle of all the samples. The batches of any that lie elsewhere are sent over."""
    engine = max((frame.engine for frame in frames if frame), key=lambda e: e.spans_machines)
    rows, schema = None, RowFormat(len(frames)).schema
    for side, (frame, batches) in enumerate(zip(frames, streams, strict=True)):
        keying = Keying(domain, RowFormat(len(frames), side))
        if frame and type(frame.engine) is type(engine):
            more = _keyed(frame, keying)
        else:
            more = engine.upload(keying.of_batches(batches))
        rows = engine.union(rows, more) if side else more
    with engine.kept(engine.group(rows, schema), schema) as kept:
        yield partial(_merged, engine, kept, frames, domain)


def _keyed(frame: Frame, keying: Keying) -> Rows:
    engine, schema = frame.engine, keying.format.schema
    keying = replace(keying, grouping=frame.grouping, drops_mixed=frame.drops_mixed)
    if not frame.has_units:
        return engine.read(frame.positions, partial(keying.of_values, frame.as_batch), schema)
    by_unit = keying.unit_format.schema
    units = engine.read(frame.positions, partial(keying.of_units, frame.as_batch), by_unit)
    return engine.map(engine.group(units, by_unit), keying.once_per_unit, schema)


def _merged(
    engine: Engine,
    rows: Rows,
    frames: Sequence[Frame | None],
    domain: Domain | None,
    new: NewSummary[AnySummary],
    may_be_empty: bool = False,
) -> AnySummary:
    outcomes = list(engine.gather(rows, partial(_of_partition, domain, new)))
    if errors := [outcome for outcome in outcomes if isinstance(outcome, InputError)]:
        raise min(errors, key=str)
    for outcome in outcomes:
        if isinstance(outcome, dict):
            _note(frames, outcome)
    parts = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    if parts or not may_be_empty:
        check_sizes(list(map(sum, zip(*(sizes for sizes, _ in parts), strict=True))) or [0])
    whole = new()
    for _, summary in parts:
        whole.merge(summary)
    return whole


def _of_partition(
    domain: Domain | None, new: NewSummary[AnySummary], tables: Iterator[pa.Table]
) -> Iterator[tuple[list[int], AnySummary] | dict[int, IntArray] | InputError]:
    """What was dropped; then each sample's size, and the summary. A raised error is retried."""
    coding, summary, sizes = Coding(domain), new(), []
    try:
        for piece, counts in counted(tables):
            if piece[0, 0] in DROPPED:
                yield {piece[0, 0]: counts}
                continue
            sizes.append(list(map(total, counts)))
            encoded = Batch((keys.column_of(piece),), counts[0] if len(counts) == 1 else counts)
            for rows in coding.split(encoded):
                summary.add_rows(rows)
                summary.add(CountBlock(coding.keyer, *coding.ranked(rows), np.asarray(rows.counts)))
    except InputError as error:
        yield type(error)(str(error))
        return
    if sizes:
        summary.shrink()
        yield list(map(sum, zip(*sizes, strict=True))), summary
