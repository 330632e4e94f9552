"""The missing cells of a whole table's column: nulls, and text such as N/A, in any format."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenly.core.arrays import Array
from evenly.counting.kinds import Family
from evenly.counting.numbering import number_keys
from evenly.counting.summary import KeyedRows
from evenly.counting.text import as_strings
from evenly.inputs.files.cells import is_surely_missing
from evenly.inputs.groups import Rows
from evenly.summaries.spellings.markers import is_marker, marker_rows, out_of_place

_PROBE = 200


def markers_in(column: Rows) -> list[bytes]:
    """The texts that stand for a missing value in it. NA beside FR does not."""
    found = (text for keys in _texts(column) for text in _distinct(keys[marker_rows(keys)]))
    markers = set(filter(is_marker, found))
    missing = set(filter(is_surely_missing, markers))
    if markers != missing:
        others = {text for keys in _texts(column) for text in _distinct(keys, _PROBE)}
        missing |= out_of_place(markers, others)
    return [marker.encode() for marker in missing]


def without_missing(column: Rows, markers: list[bytes]) -> Iterator[KeyedRows]:
    for rows in column():
        if rows.kind.family is Family.OBJECT:
            kept = np.array([label is not None for label in rows.column()])
        elif rows.kind.family is Family.TEXT and rows.kind.width in map(len, markers):
            kept = ~np.isin(as_strings(rows.keys), markers)
        else:
            yield rows
            continue
        if kept.any():
            counts = None if rows.counts is None else rows.counts[kept]
            yield replace(rows, keys=rows.keys[kept], counts=counts)


def _texts(column: Rows) -> Iterator[Array]:
    return (rows.keys for rows in column() if rows.kind.family is Family.TEXT and rows.kind.width)


def _distinct(cells: Array, most: int | None = None) -> list[str]:
    if not len(cells):
        return []
    distinct = cells[number_keys(cells).examples[:most]]
    return [row.tobytes().decode(errors="replace") for row in distinct]
