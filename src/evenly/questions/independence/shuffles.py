"""Tails over all the ways to pair the two columns: listed, drawn, or bounded by betting."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.independence.table import Joint
from evenly.tails.tables.laws import tie_margin

OWN_SHARE = 1e-3
"""No table may hold more than this of a seeded p-value of its own."""

_MOST_TABLES, _MOST_CELLS, _MOST_ROWS = 60_000, 64, 10**6
_DRAWN_ROWS, _MOST_DRAWS, _ENOUGH = 6_000_000, 20_000, 100
_MOST_BETS = 1 << 21

Statistic = Callable[[IntArray, IntArray], Array]
"""Of the first column, with each of many shuffles of the second."""


def pearson(joint: Joint) -> float:
    is_full = len(joint.counts) == math.prod(map(len, joint.margins))
    empty = 0 if is_full else max(joint.samples - joint.expected.sum(), 0)
    return float(((joint.counts - joint.expected) ** 2 / joint.expected).sum() + empty)


def exact_tail(joint: Joint) -> float | None:
    """Of Pearson's statistic. None if the margins allow too many tables to list."""
    from scipy.special import gammaln

    rows, columns, n = joint.margins[0].totals, joint.margins[1].totals, joint.samples
    if len(rows) * len(columns) > _MOST_CELLS or n > _MOST_ROWS:
        return None
    # Each line of these is a table filled so far, and has a child for each next count.
    left, scores, logs = columns[None].copy(), np.zeros(1), np.zeros(1)
    for total in rows:
        wanted = np.full(len(left), total)
        for at, mean in enumerate(columns * (total / n)):
            lows = np.maximum(wanted - left[:, at + 1 :].sum(axis=1), 0)
            ways = np.minimum(wanted, left[:, at]) - lows + 1
            if ways.sum() > _MOST_TABLES:
                return None
            parents = np.arange(len(ways)).repeat(ways)
            counts = np.arange(len(parents)) + (lows + ways - ways.cumsum())[parents]
            left, wanted = left[parents], wanted[parents] - counts
            left[:, at] -= counts
            scores = scores[parents] + (counts - mean) ** 2 / mean
            logs = logs[parents] - gammaln(counts + 1)
    masses, statistic = np.exp(logs - logs.max()), pearson(joint)
    return float(masses[scores >= statistic - tie_margin(statistic)].sum() / masses.sum())


def seeded(joint: Joint, tail: float) -> float:
    """A tail that rests on random numbers, raised so that one lucky seed counts for little."""
    return max(tail, joint.chance / OWN_SHARE)


def simulated_tail(joint: Joint, statistic: Statistic, to_beat: float) -> float:
    """Besag and Clifford's p-value; or 1, if the draws are too few to give less than `to_beat`."""
    draws = min(_MOST_DRAWS, _DRAWN_ROWS // joint.samples)
    if to_beat <= 1 / (draws + 1):
        return 1.0
    rows, columns = (indices.repeat(joint.counts) for indices in joint.cells)
    [seen], rng = statistic(rows, columns[None]), joint.generator(1)
    extreme: list[int] = []
    at_once = min(256, 2**16 // len(rows))
    for drawn in range(0, draws, at_once):
        shuffles = rng.permuted(np.tile(columns, (min(at_once, draws - drawn), 1)), axis=1)
        extreme += [*drawn + np.flatnonzero(statistic(rows, shuffles) >= seen - tie_margin(seen))]
        if len(extreme) >= _ENOUGH:
            return seeded(joint, float(_ENOUGH / (extreme[_ENOUGH - 1] + 1)))
    return seeded(joint, (len(extreme) + 1) / (draws + 1))


def damped_pearson(joint: Joint, rows: IntArray, shuffles: IntArray) -> FloatArray:
    """The sum of ((x - mean)^2 - x) / (mean + 1), but for a constant: lone rows add no noise."""
    first, second = (margin.totals for margin in joint.margins)
    keys = np.sort((rows * len(second) + shuffles).astype(np.int32), axis=1)
    means = (first / joint.samples)[rows] * second[keys - rows * len(second)]
    scores: FloatArray = ((_places_in_runs(keys) - means) / (means + 1)).sum(axis=1)
    return scores


def repeats_pvalue(joint: Joint) -> float:
    """Row by row, it bets that a first value comes with a second one that it has had before."""
    if joint.counts.max() == 1:
        return 1.0
    rows, columns = joint.shuffled(_MOST_BETS, joint.generator(2))
    firsts, seconds, pairs = _earlier(rows, columns, rows * len(joint.margins[1]) + columns)
    chances = (np.bincount(columns)[columns] - seconds) / np.arange(len(rows), 0, -1)
    wins, stakes = (pairs / chances)[pairs > 0], np.bincount(firsts)
    cautions = 3.0 ** np.arange(-1, math.log(len(rows), 3) + 3)
    logs = [
        np.log1p(wins / caution).sum() - np.sum(stakes * np.log1p(np.arange(len(stakes)) / caution))
        for caution in cautions
    ]
    return seeded(joint, math.exp(min(0, math.log(len(logs)) - np.logaddexp.reduce(logs))))


def _earlier(*columns: IntArray) -> Iterator[IntArray]:
    """For each row, how many before it have its value."""
    for keys in columns:
        order = keys.astype(np.min_scalar_type(keys.max())).argsort(kind="stable")
        counts = np.empty_like(order)
        counts[order] = _places_in_runs(keys[order])
        yield counts


def _places_in_runs(keys: Array) -> IntArray:
    places = np.arange(keys.shape[-1])
    starts = np.where(np.diff(keys, prepend=-1) != 0, places, 0)
    return places - np.maximum.accumulate(starts, axis=-1)
