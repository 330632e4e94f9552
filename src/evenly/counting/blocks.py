"""Counts batches in this process, and yields the blocks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.counting.coding import Coding
from evenly.counting.dispatch import joined, may_repeat
from evenly.counting.key_counts import KeyCounts, as_span
from evenly.counting.kinds import Kind
from evenly.counting.labels import label_column
from evenly.counting.numbering import number_keys
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import samples_in
from evenly.counting.store import KeyStore
from evenly.counting.summary import AllCounts, CountBlock, Summary

_FEW_KEYS = 1 << 15


def count_blocks(
    batches: Iterable[Batch], coding: Coding, memory: int | None, summary: Summary, rows: int = 0
) -> Iterator[CountBlock]:
    """The summary is shown the rows on the way. The blocks are the caller's to add.

    `rows` is how many the batches hold, if that is known. If they are all in one array of integers,
    the store holds that in place of its codes, and the distinct values are encoded afterwards.
    Otherwise the codes would be one copy of the caller's array, and counting would make a second.
    """
    samples, holds_values, gaps = 0, False, summary.takes_gaps and coding.takes_gaps
    with KeyStore(memory) as store:
        for batch in batches:
            samples += samples_in(batch)
            merged = merge_repeats(batch, gaps)
            holds_values = len(batch) == rows and coding.copies_integers(merged)
            _hold(merged, coding, summary, store, holds_values)
        summary.expect(samples)
        for kind in store.kinds:
            for keys, counts, singles in store.count(kind, singles=summary.needs_singles(kind)):
                codes = coding.encode(Batch((keys,))).columns[0] if holds_values else keys
                yield CountBlock(coding.keyer, kind, np.asarray(codes), counts, singles)


def _hold(
    batch: Batch, coding: Coding, summary: Summary, store: KeyStore, holds_values: bool
) -> None:
    """A function of its own, so that the codes are freed before counting begins."""
    for rows in coding.split(coding.encode(batch)):
        summary.add_rows(rows)
        kind, keys = coding.ranked(rows)
        store.add(kind, np.asarray(batch.columns[0]) if holds_values else keys, rows.counts)


def count_by_kind(
    batches: Iterable[Batch], coding: Coding, memory: int | None, gaps: bool = False
) -> dict[Kind, KeyCounts]:
    """All the distinct keys, held at once."""
    pieces: dict[Kind, list[KeyCounts]] = {}
    for block in count_blocks(batches, coding, memory, AllCounts(gaps)):
        pieces.setdefault(block.kind, []).append(KeyCounts(block.keys, block.counts))
    return {kind: joined(some) for kind, some in pieces.items()}


def count_labels(batches: Iterable[Batch], memory: int | None) -> tuple[Column, IntArray]:
    """Every distinct label, in no set order, and how often each was seen."""
    coding = Coding(None)
    found = count_by_kind(batches, coding, memory)
    labels = label_column(coding.keyer, {kind: some.keys for kind, some in found.items()})
    counts = [some.counts for some in found.values()]
    return labels, np.concatenate([np.empty(0, np.int64), *counts])


def join_blocks(samples: Sequence[dict[Kind, KeyCounts]], coding: Coding) -> Iterator[CountBlock]:
    """Blocks with a row of counts for each sample. All were counted under this coding."""
    kinds = dict.fromkeys(kind for sample in samples for kind in sample)
    for kind in kinds:
        sides = {side: sample[kind] for side, sample in enumerate(samples) if kind in sample}
        keys, places = _lined_up([some.keys for some in sides.values()])
        dtype = np.result_type(*(some.counts for some in sides.values()))
        counts = np.zeros((len(samples), len(keys)), dtype)
        for (side, some), place in zip(sides.items(), places, strict=True):
            counts[side][place] = some.counts
        if len(kinds) > 1:
            seen = counts.any(axis=0)
            keys, counts = keys[seen], counts[:, seen].astype(np.int64)
        yield CountBlock(coding.keyer, kind, keys, counts)


def _lined_up(sides: list[Array]) -> tuple[Array, Sequence[slice | Array]]:
    """The keys of any side, and where each side's own stand among them."""
    spans = [span for span in map(as_span, sides) if span]
    if len(spans) == len(sides):
        low, high = min(span.start for span in spans), max(span.stop for span in spans)
        if high - low <= 2 * sum(map(len, sides)) and high < 2**32:
            places = [slice(span.start - low, span.stop - low) for span in spans]
            return np.arange(low, high, dtype=np.uint32), places
    together = np.concatenate(sides)
    # Most keys of a wide domain are on one side alone, and need no numbering.
    doubtful = may_repeat(together) if len(together) > _FEW_KEYS else np.ones(len(together), bool)
    shared, alone = together.compress(doubtful, axis=0), together.compress(~doubtful, axis=0)
    numbers, examples = number_keys(shared)
    indices = np.cumsum(~doubtful) - 1
    indices[doubtful] = len(alone) + numbers
    keys = np.concatenate([alone, shared.take(examples, axis=0)])
    return keys, np.split(indices, np.cumsum([*map(len, sides[:-1])]))
