"""A run's counts as stored: pieces that each hold values of one type, with their counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evenly.core.batch import Batch, Column
from evenly.counting.coding import Coding
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import IN_ARRAYS, Family, Kind
from evenly.counting.labels import label_column
from evenly.domains.base import CodedDomain, Domain
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted

Piece = dict[str, Any]

_ROWS_OF_BYTES = {
    "text": Family.TEXT,
    "bytes": Family.BYTES,
    "uuids": Family.UUID,
    "integers": Family.LONG,
}
_TYPES = {family: name for name, family in _ROWS_OF_BYTES.items()}


def piece(kind: str, values: Any, counts: Any) -> Piece:
    return {
        "type": kind,
        "values": values,
        "counts": counts.astype(np.min_scalar_type(counts.max())),
    }


def pieces_of(hypothesis: Uniform | Weighted, labels: OwnLabels) -> Iterator[Piece]:
    if isinstance(hypothesis, Weighted):
        counts = hypothesis.by_position()
        if len(seen := np.flatnonzero(counts)):
            yield piece("positions", seen, counts[seen])
        return
    coding = Coding(hypothesis.values)
    for block in hypothesis.counts.blocks():
        family = block.kind.family
        if coding.coded:
            yield piece("ranks" if coding.ranks else "codes", block.keys, block.counts)
        elif family in _TYPES:
            yield piece(_TYPES[family], block.keys, block.counts)
        elif family in IN_ARRAYS:
            yield piece("array", block.column(), block.counts)
        else:
            yield piece("labels", list(map(labels.to_json, block.column())), block.counts)


def batch_of(stored: Piece, domain: Domain, labels: OwnLabels) -> Batch:
    """The piece as a hypothesis adds it."""
    kind, values = stored["type"], stored["values"]
    column: Column = values
    if kind == "labels":
        column = list(labels.from_json(values))
    elif kind in _ROWS_OF_BYTES:
        column = label_column(Keyer(), {Kind(_ROWS_OF_BYTES[kind], values.shape[1]): values})
    elif kind == "ranks" and isinstance(domain, CodedDomain):
        column = np.asarray(domain.unrank(values.astype(np.uint64)))
    elif kind not in ("array", "codes", "positions"):
        raise ValueError(kind)
    return Batch((column,), stored["counts"].astype(np.int64))
