"""Single cells, and pairs of intervals, that hold too many rows or too few."""

import math
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.independence.deviates import Fourfolds
from evenly.questions.independence.table import Joint, Margin
from evenly.views.intervals.grid import depth_for, grid_of

_SUSPECTS, _SCREENED = 16, 1 << 14
_HEAVIEST = 256
"""Of each column's values, as many may be named beside an interval, or for an empty cell."""

Span = tuple[int, int]


class Block(NamedTuple):
    pvalue: float
    """Allows for all the blocks of its check."""
    spans: tuple[Span, Span]
    observed: int
    expected: float


def odd_cells(joint: Joint) -> list[Block]:
    first, second = joint.margins
    # A row that is alone in a margin as well as in its cell is never a surprise.
    (rows, columns), counts = joint.cells, joint.counts
    kept = np.flatnonzero((counts > 1) | (joint.expected > 1))
    if len(kept) > _SCREENED:
        kept = _likely_suspects(joint, kept)
    rows, columns, counts = rows[kept], columns[kept], counts[kept]
    heavy = _heaviest(first), _heaviest(second)
    edges = [
        np.union1d([at, at + 1], [0, len(m)]) for at, m in zip(heavy, joint.margins, strict=True)
    ]
    table = joint.binned(*edges)[np.ix_(*map(np.searchsorted, edges, heavy))]
    empty = np.nonzero(table == 0)
    rows, columns = np.append(rows, heavy[0][empty[0]]), np.append(columns, heavy[1][empty[1]])
    counts = np.append(counts, table[empty])
    weights = np.full(len(counts), 1 / (len(first) * len(second)))
    return _oddest(joint, counts, np.array([rows, rows + 1, columns, columns + 1]), weights)


def odd_intervals(joint: Joint) -> list[Block]:
    (rows, row_weights), (columns, column_weights) = map(_spans, joint.margins)
    edges = [
        np.union1d(s, [0, len(m)]) for s, m in zip((rows, columns), joint.margins, strict=True)
    ]
    sums = np.pad(joint.binned(*edges).cumsum(axis=0).cumsum(axis=1), [(1, 0), (1, 0)])
    (top, bottom), (left, right) = edges[0].searchsorted(rows), edges[1].searchsorted(columns)
    strips = sums[bottom] - sums[top]
    counts = (strips[:, right] - strips[:, left]).ravel()
    spans = np.vstack([rows.repeat(columns.shape[1], axis=1), np.tile(columns, rows.shape[1])])
    return _oddest(joint, counts, spans, np.outer(row_weights, column_weights).ravel())


def _likely_suspects(joint: Joint, cells: IntArray) -> IntArray:
    """By Poisson's deviance, which is quick. Leaving a cell out can only raise the p-value."""
    counts, expected = joint.counts[cells], joint.expected[cells]
    deviances = counts * np.log(counts / expected) - counts + expected
    for margin, indices in zip(joint.margins, joint.cells, strict=True):
        deviances /= (1 - margin.totals / (joint.samples + 1))[indices[cells]]
    suspects: IntArray = cells[deviances >= np.partition(deviances, -_SCREENED)[-_SCREENED]]
    return suspects


def _heaviest(margin: Margin) -> IntArray:
    if len(margin) <= _HEAVIEST:
        return np.arange(len(margin))
    return np.flatnonzero(margin.totals > np.partition(margin.totals, -_HEAVIEST)[-_HEAVIEST])


def _spans(margin: Margin) -> tuple[IntArray, FloatArray]:
    """Their starts and stops as two rows, and shares of the level that sum to at most 1."""
    if not margin.is_ordered:
        starts = np.arange(min(len(margin), _HEAVIEST))
        return np.array([starts, starts + 1]), np.full(len(starts), 1 / len(starts))
    ranked = int(margin.below[margin.placed])
    grid = grid_of(depth_for(min(math.isqrt(ranked) * 8, 256)))
    cuts = margin.below.searchsorted(grid.levels * ranked).clip(max=margin.placed)
    spans = np.append(cuts[[grid.starts, grid.stops]], [[margin.placed], [len(margin)]], axis=1)
    weights = np.exp(-np.append(grid.corrections, grid.corrections.min()))
    kept = spans[0] < spans[1]
    spans, places = np.unique(spans[:, kept], axis=1, return_inverse=True)
    return spans, np.bincount(places.ravel(), weights[kept]) / weights[kept].sum()


def _oddest(joint: Joint, counts: IntArray, spans: IntArray, weights: Array) -> list[Block]:
    """The strongest first. Only those with the best bounds get exact tails."""
    first, second = (margin.below for margin in joint.margins)
    sizes = np.array(
        [counts, first[spans[1]] - first[spans[0]], second[spans[3]] - second[spans[2]]]
    )
    surprises = Fourfolds(sizes[0], sizes[1], sizes[2], joint.samples).deviances() + np.log(weights)
    best = np.argsort(-surprises, kind="stable")[:_SUSPECTS]
    suspects = Fourfolds(sizes[0, best], sizes[1, best], sizes[2, best], joint.samples)
    logs = np.minimum(suspects.log_tails() + np.log(2 / weights[best]), 0)
    # In a 2 by 2 table all four tie, and the rarest pair that goes together tells the most.
    order = np.lexsort([-spans[0, best], suspects.means[0], suspects.excess < 0, logs.round(6)])
    return [
        Block(
            math.exp(logs[at]),
            ((a, b), (c, d)),
            int(counts[best[at]]),
            suspects.means[0, at].item(),
        )
        for at, (a, b, c, d) in zip(order, spans[:, best[order]].T.tolist(), strict=True)
    ]
