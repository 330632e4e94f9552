"""Counts every distinct label of a source."""

import numpy as np

from evenly.core.arrays import IntArray
from evenly.core.batch import Batch, Source
from evenly.counting.keys import joined
from evenly.counting.kinds import Keyer, Keys, Kind
from evenly.counting.labels import Tally, label_columns
from evenly.counting.repeats import condense, counted_batches
from evenly.counting.store import Piles


def tally(source: Source, *, may_be_empty: bool = False) -> Tally:
    """Labels with a count of 0 are left out."""
    keyer = Keyer()
    with Piles[Kind](memory_of(source)) as piles:
        for batch in counted_batches(source, may_be_empty=may_be_empty):
            pile_up(condense(batch), keyer, piles)
        found = {kind: joined(piles.count(kind)) for kind in piles}
    labels = label_columns(keyer, {kind: counted.keys for kind, counted in found.items()})
    return Tally(
        labels, np.concatenate([np.empty(0, np.int64), *(c.counts for c in found.values())])
    )


def pile_up(batch: Batch, keyer: Keyer, piles: Piles[Kind]) -> None:
    for keys in keyer.split(batch.columns):
        piles.add(keys.kind, keys.keys, _weights(batch, keys))


def memory_of(source: Source) -> int | None:
    return getattr(source, "memory", None)


def _weights(batch: Batch, keys: Keys) -> IntArray | None:
    return batch.counts if batch.counts is None or keys.rows is None else batch.counts[keys.rows]
