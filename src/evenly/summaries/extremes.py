"""Keeps the profile and the extreme keys of pieces that pass by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES
from evenly.counting.key_counts import Counted
from evenly.counting.keys import joined, profile_of_piece

Sortable = Callable[[Array], Array]

_MOST_COLUMNS = 1024
"""np.lexsort takes hundreds of bytes for each column, however few the rows."""


@dataclass(frozen=True)
class Extremes:
    profile: Profile
    fullest: Counted
    emptiest: Counted


def find_extremes(
    pieces: Iterable[Counted], sortable: Sortable, *, crowded: bool, known_keys: int = 0
) -> Extremes:
    """Ties go to the smallest key. Unless `crowded`, only repeated keys are of interest.

    Keys below `known_keys` that never occur count as the emptiest.
    """
    profile, fullest, emptiest = Profile((), ()), [], []
    seen = np.zeros(known_keys + 1, bool)
    for piece in pieces:
        own = profile_of_piece(piece)
        profile += own
        top, bottom = _cutoff(own, reverse=True), _cutoff(own, reverse=False)
        fullest.append(_where(piece, piece.counts >= max(top, 1 if crowded else 2), sortable, -1))
        emptiest.append(_where(piece, piece.counts <= (bottom if crowded else 0), sortable, 1))
        if len(piece.keys) == known_keys:  # Only a whole domain has no keys to spare.
            seen[:] = True
        elif known_keys and len(piece.keys):
            seen[np.minimum(piece.keys, known_keys, dtype=np.uint64).view(np.int64)] = True
    if len(unseen := np.flatnonzero(~seen[:-1])[:EXTREME_VALUES]):
        emptiest.append(Counted(unseen.astype(np.uint64), np.zeros_like(unseen)))
    return Extremes(
        profile, _first(joined(fullest), sortable, -1), _first(joined(emptiest), sortable, 1)
    )


def _cutoff(profile: Profile, reverse: bool) -> int:
    """The count at which the list of extremes fills up."""
    listed = count = 0
    for count, values in sorted(profile.as_mapping().items(), reverse=reverse):  # noqa: B007
        listed += values
        if listed >= EXTREME_VALUES:
            break
    return count


def _where(piece: Counted, wanted: Array, sortable: Sortable, sign: int) -> Counted:
    rows = wanted.nonzero()[0]
    chosen = Counted(piece.keys.take(rows, axis=0), piece.counts[rows])
    return chosen if len(rows) <= EXTREME_VALUES else _first(chosen, sortable, sign)


def _first(piece: Counted, sortable: Sortable, sign: int) -> Counted:
    values = sortable(piece.keys)
    if values.ndim == 2 and values.shape[1] > _MOST_COLUMNS and values.dtype.kind == "u":
        values = _ranks(values)
    rows = smallest_rows([sign * piece.counts, *(values.T if values.ndim == 2 else [values])])
    return Counted(piece.keys.take(rows, axis=0), piece.counts[rows])


def _ranks(rows: Array) -> IntArray:
    """Each row's place in dictionary order."""
    texts = [row.tobytes() for row in rows.astype(rows.dtype.newbyteorder(">"), copy=False)]
    return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))


def smallest_rows(columns: list[Array]) -> IntArray:
    """The first few rows in dictionary order, without sorting them all."""
    settled, tied = np.empty(0, np.int64), np.arange(len(columns[0]))
    for column in columns:
        wanted = EXTREME_VALUES - len(settled)
        if len(tied) <= 4 * EXTREME_VALUES:
            break
        values = column[tied]
        cutoff = np.partition(values, wanted - 1)[wanted - 1]
        settled, tied = np.append(settled, tied[values < cutoff]), tied[values == cutoff]
    rows = np.append(settled, tied)
    return rows[np.lexsort([column[rows] for column in reversed(columns)])[:EXTREME_VALUES]]
