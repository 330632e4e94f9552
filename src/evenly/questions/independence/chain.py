"""A table as independent normal deviates, cell by cell, and the tails that are read from them."""

import math
from collections.abc import Iterator

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.independence.fourfolds import Fourfolds
from evenly.questions.independence.margin import Margin
from evenly.questions.independence.shuffles import seeded
from evenly.questions.independence.table import Joint, expected_in

MOST_CELLS = 1 << 20
_QUICK_CELLS = 2000
_RUNS = 16
_STEP = 1 << 12


def table_tail(joint: Joint) -> float:
    """Of the sum of all the squared deviates."""
    table = joint.binned(*_edges(joint))
    if table.size > _QUICK_CELLS:
        expected, degrees = expected_in(table), (len(table) - 1) * (table.shape[1] - 1)
        if np.sum((table - expected) ** 2 / expected) < degrees + math.sqrt(2 * degrees):
            return 1.0
    tail = _squares_tail(chained_deviates(table, joint.generator(0)))
    if (raised := seeded(joint, tail)) == tail:
        return tail
    return min(raised, _squares_tail(chained_deviates(table, None)))


def trend_tails(joint: Joint) -> Iterator[float]:
    """Along the ranks of each column that has an order, and then along their squares too."""
    coarse = [
        margin.edges(_RUNS) if margin.is_ordered and len(edges) > 2 * _RUNS else edges
        for margin, edges in zip(joint.margins, _edges(joint), strict=True)
    ]
    deviates = chained_deviates(joint.binned(*coarse), joint.generator(0))
    for margin, edges in zip(joint.margins, coarse, strict=True):
        deviates = (_basis(margin, edges) @ deviates if margin.is_ordered else deviates).T
    for degree in (1, 2):
        rows, columns = (slice(degree if margin.is_ordered else None) for margin in joint.margins)
        yield seeded(joint, _squares_tail(deviates[rows, columns]))


def chained_deviates(table: IntArray, rng: np.random.Generator | None) -> FloatArray:
    """A standard normal deviate for each free cell, given those before it.

    With no generator, each has the least size that any random number would give it.
    """
    from scipy.special import ndtri_exp

    across = table[:, ::-1].cumsum(axis=1)[:, ::-1]
    down, corner = (each[::-1].cumsum(axis=0)[::-1] for each in (table, across))
    free = [each[:-1, :-1].ravel() for each in (table, across, down, corner)]
    parts = 1 - rng.random(len(free[0])) if rng else np.ones(len(free[0]))

    def deviates(start: int) -> FloatArray:
        step = slice(start, start + _STEP)
        cells = Fourfolds(*(each[step] for each in free))
        sizes = -ndtri_exp(cells.log_tails(parts[step]))
        sizes = sizes if rng else np.maximum(sizes, 0)
        signed: FloatArray = np.where(cells.excess < 0, -sizes, sizes)
        return signed

    found = in_parallel(deviates, range(0, max(len(parts), 1), _STEP))
    return np.concatenate(found).reshape(len(table) - 1, table.shape[1] - 1)


def _edges(joint: Joint) -> tuple[IntArray, IntArray]:
    """Where the cells are too thin, values are joined until there are two rows to a cell."""
    (first, second), n = joint.margins, joint.samples
    if len(first) * len(second) <= min(n, MOST_CELLS):
        return first.edges(len(first)), second.edges(len(second))
    cells = min(max(n // 2, 16), MOST_CELLS)
    # Labels have no neighbours worth joining, so the ordered column gives way to them.
    room = cells // 4 if first.is_ordered and not second.is_ordered else 0
    columns = _joined(second, math.isqrt(cells), room)
    return _joined(first, max(cells // (len(columns) - 1), 2), 0), columns


def _joined(margin: Margin, bins: int, room: int) -> IntArray:
    """Up to `room` values stay apart, even if they are more than the bins."""
    if len(margin) <= max(bins, room) and not (margin.is_ordered and margin.totals.max() == 1):
        return margin.edges(len(margin))
    return margin.edges(min(bins, _RUNS if margin.is_ordered else 2 * _RUNS))


def _squares_tail(deviates: FloatArray) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(deviates.size, np.sum(deviates**2))) if deviates.size else 1.0


def _basis(margin: Margin, edges: IntArray) -> FloatArray:
    """Orthonormal rows, for the ranks and their squares.

    Each deviate sets a run of values against all the later ones.
    """
    weights = np.diff(margin.below[edges]).astype(float)
    scores = margin.ranks(edges) ** np.array([[1], [2]])
    rest = weights[::-1].cumsum()[::-1]
    later = (scores * weights)[:, ::-1].cumsum(axis=1)[:, -2::-1] / rest[1:]
    contrasts = (scores[:, :-1] - later) * np.sqrt(weights[:-1] * rest[1:] / rest[:-1])
    return np.linalg.qr(contrasts.T)[0].T
