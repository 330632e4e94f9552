"""From keys back to columns of labels, and from labels to numbers."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.core.labels import canonical
from evenly.counting.keyer import Keyer, Keys
from evenly.counting.kinds import IN_ARRAYS, INTEGERS, Family, Kind, rows_of
from evenly.counting.numbering import number_keys
from evenly.counting.text import Text


def labels_in(columns: tuple[Column, ...]) -> list[Hashable]:
    """Each row as a canonical Python label."""
    cells = list(map(rows_of, columns))
    return list(map(canonical, cells[0] if len(cells) == 1 else zip(*cells, strict=True)))


def number_labels(
    keyer: Keyer, batches: Sequence[tuple[Column, ...]]
) -> tuple[IntArray, dict[Kind, Array]]:
    """A number for each row of the batches, equal for equal labels, and the numbers' keys."""
    by_kind: dict[Kind, list[Keys]] = {}
    total = 0
    for columns in batches:
        rows = np.arange(total, total + len(columns[0]))
        total += len(rows)
        for keys in keyer.split(columns) if len(rows) else ():
            by_kind.setdefault(keys.kind, []).append(keys.within(rows))
    numbers, distinct, found = np.empty(total, np.int64), {}, 0
    for kind, parts in by_kind.items():
        together = np.concatenate([part.keys for part in parts])
        numbering = number_keys(together)
        numbers[np.concatenate([part.rows for part in parts])] = numbering.numbers + found
        distinct[kind] = together.take(numbering.examples, axis=0)
        found += len(numbering.examples)
    return numbers, distinct


def label_column(keyer: Keyer, distinct: Mapping[Kind, Array]) -> Column:
    """The labels of the keys, in order, as the most compact column that holds them all."""
    families = {kind.family for kind in distinct}
    if len(distinct) == 1 and families <= IN_ARRAYS:
        [(kind, keys)] = distinct.items()
        values = keyer.values(kind, keys)
        if kind == INTEGERS and values.max() < 2**63:
            values = values.astype(np.int64, copy=False)
        return values
    if families in ({Family.TEXT}, {Family.BYTES}) and sum(map(len, distinct.values())) > 1000:
        widths = [kind.width for kind in distinct]
        lengths = np.repeat(widths, list(map(len, distinct.values())))
        data = np.concatenate([keys.ravel() for keys in distinct.values()])
        text = Text.of_lengths(data, lengths)
        return text.to_arrow(binary=Family.BYTES in families)
    return [label for kind, keys in distinct.items() for label in keyer.labels(kind, keys)]
