"""Single cells, and pairs of intervals, that hold too many rows or too few."""

import math
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.independence.fourfolds import Fourfolds
from evenly.questions.independence.margin import Margin
from evenly.questions.independence.table import Joint
from evenly.views.intervals.grid import depth_for, grid_of

_SUSPECTS = 16
_ORDINARY = -3
"""Where chi-square and the log of a block's weight sum to less, its p-value is 1."""
_HEAVIEST = 256
"""Of each column's values, as many may be named beside an interval, or for an empty cell."""

Span = tuple[int, int]
Spans = IntArray
"""Their starts and their stops, as two rows."""


class Block(NamedTuple):
    pvalue: float
    """Allows for all the blocks of its check."""
    spans: tuple[Span, Span]
    observed: int
    expected: float


def odd_cells(joint: Joint) -> list[Block]:
    first, second = joint.margins
    # A row that is alone in a margin as well as in its cell is never a surprise.
    kept = np.flatnonzero((joint.counts > 1) | (joint.expected > 1))
    heavy = _heaviest(first), _heaviest(second)
    empty = np.nonzero(_totals(joint, *map(_alone, heavy)) == 0)
    rows, columns = (
        _alone(np.append(cells[kept], values[at]))
        for cells, values, at in zip(joint.cells, heavy, empty, strict=True)
    )
    counts = np.append(joint.counts[kept], np.zeros_like(empty[0]))
    return _oddest(joint, counts, rows, columns, np.array(1 / (len(first) * len(second))))


def odd_intervals(joint: Joint) -> list[Block]:
    (rows, row_weights), (columns, column_weights) = map(_spans, joint.margins)
    counts, weights = _totals(joint, rows, columns), np.outer(row_weights, column_weights)
    return _oddest(joint, counts, rows[:, :, None], columns[:, None], weights)


def _alone(values: IntArray) -> Spans:
    return np.array([values, values + 1])


def _totals(joint: Joint, rows: Spans, columns: Spans) -> IntArray:
    """Of each span of one column, with each of the other."""
    if not (rows.size and columns.size):
        return np.zeros((0, 0), np.int64)
    edges = [
        np.unique(np.append(spans, [0, len(margin)]))
        for spans, margin in zip((rows, columns), joint.margins, strict=True)
    ]
    sums = np.zeros(tuple(map(len, edges)), np.int64)
    sums[1:, 1:] = joint.binned(*edges).cumsum(axis=0).cumsum(axis=1)
    (top, bottom), (left, right) = edges[0].searchsorted(rows), edges[1].searchsorted(columns)
    strips = sums[bottom] - sums[top]
    totals: IntArray = strips.take(right, axis=1) - strips.take(left, axis=1)
    return totals


def _heaviest(margin: Margin) -> IntArray:
    if len(margin) <= _HEAVIEST:
        return np.arange(len(margin))
    return np.flatnonzero(margin.totals > np.partition(margin.totals, -_HEAVIEST)[-_HEAVIEST])


def _spans(margin: Margin) -> tuple[Spans, FloatArray]:
    """With their shares of the level, which sum to at most 1."""
    if not margin.is_ordered:
        starts = np.arange(min(len(margin), _HEAVIEST))
        return _alone(starts), np.full(len(starts), 1 / len(starts))
    ranked = int(margin.below[margin.placed])
    grid = grid_of(depth_for(min(math.isqrt(ranked) * 8, 256)))
    cuts = margin.below.searchsorted(grid.levels * ranked).clip(max=margin.placed)
    spans = np.append(cuts[[grid.starts, grid.stops]], [[margin.placed], [len(margin)]], axis=1)
    weights = np.exp(-np.append(grid.corrections, grid.corrections.min()))
    kept = spans[0] < spans[1]
    keys, places = np.unique((spans[0] * (len(margin) + 1) + spans[1])[kept], return_inverse=True)
    shares = np.bincount(places, weights[kept]) / weights[kept].sum()
    return np.array(np.divmod(keys, len(margin) + 1)), shares


def _oddest(
    joint: Joint, counts: IntArray, rows: Spans, columns: Spans, weights: Array
) -> list[Block]:
    """The strongest first. The spans and the weights broadcast against the counts.

    Chi-square, and then the deviance, leave a few for exact tails. That can only raise a p-value.
    """
    first, second = (
        margin.below[stops] - margin.below[starts]
        for margin, (starts, stops) in zip(joint.margins, (rows, columns), strict=True)
    )
    scores = _chi_squares(counts, first, second, joint.samples) + np.log(weights)
    if len(kept := np.flatnonzero(scores >= _ORDINARY)) < _SUSPECTS:
        kept = _greatest(scores.ravel())

    def chosen(places: IntArray, *arrays: Array) -> list[Array]:
        at = np.unravel_index(places, counts.shape)
        return [np.broadcast_to(each, counts.shape)[at] for each in arrays]

    seen, ours, theirs, shares = chosen(kept, counts, first, second, weights)
    best = _greatest(Fourfolds(seen, ours, theirs, joint.samples).deviances() + np.log(shares))
    spans = np.array(chosen(kept[best], *rows, *columns))
    suspects = Fourfolds(seen[best], ours[best], theirs[best], joint.samples)
    logs = np.minimum(suspects.log_tails() + np.log(2 / shares[best]), 0)
    blocks = [
        Block(math.exp(log), ((a, b), (c, d)), count, mean)
        for log, (a, b, c, d), count, mean in zip(
            *(each.tolist() for each in (logs, spans.T, seen[best], suspects.means[0])), strict=True
        )
    ]
    # In a 2 by 2 table all four tie, and the rarest pair that goes together tells the most.
    order = np.lexsort([-spans[0], suspects.means[0], suspects.excess < 0, logs.round(6)])
    return [blocks[place] for place in order]


def _chi_squares(counts: IntArray, first: IntArray, second: IntArray, total: int) -> FloatArray:
    ours, theirs = (np.maximum(each / total * (total - each), 0.5) for each in (first, second))
    squares: FloatArray = (counts - first / total * second) ** 2 * (total / ours) / theirs
    return squares


def _greatest(scores: FloatArray) -> IntArray:
    """The places of a few, greatest first. Ties go to the earliest."""
    least = np.partition(scores, -_SUSPECTS)[-_SUSPECTS] if len(scores) > _SUSPECTS else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:_SUSPECTS]]
