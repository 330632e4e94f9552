"""The greatest p-value of any member of a family. That of the fitted member would be invalid."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.core.shares import came_up
from evenly.questions.shape.families import Family
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness, named
from evenly.tails import binomial

_COARSE = np.array([0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97])
_TAILS = np.array([1e-9, 1e-6, 1e-4, 1e-3, 0.01])
_FINE = np.concatenate([_TAILS, np.linspace(0.025, 0.975, 20), 1 - _TAILS])
_COARSE_SHARE, _FINE_SHARE, _SINGLE_SHARE, _ENDS_SHARE = 0.6, 0.15, 0.15, 0.1
_ROUNDING = 1e-13
_SATURATED = 80.0
_PARTS, _MOST_OPEN, _MOST_ROUNDS = 6, 100, 30

Floor = Callable[[FloatArray], FloatArray]
"""For each row of ascending parameters, a lower bound on some function between each two."""


def misfit(histogram: Histogram, level: float, family: Family, seed: int) -> Witness | None:
    """A few samples choose the cells, and the others are counted in them."""
    if histogram.samples < 4:
        return None
    picked = min(histogram.samples // 4, 2 * math.isqrt(histogram.samples))
    pilot, rest = histogram.split(picked, np.random.default_rng(seed))
    quantiles = _quantiles(family, family.fit(pilot), np.append(_COARSE, _FINE))
    coarse, fine = np.split(quantiles, [len(_COARSE)])
    coarse, fine = _cuts(family, coarse), _cuts(family, np.append(fine, fine.max() + np.arange(3)))
    if len(fine) < 2:
        return None
    ends = histogram.codes[[0, -1]] + [1, 0]

    def surprise(parameters: FloatArray) -> FloatArray:
        few, many = (_cell_pvalues(rest, family, cuts, parameters) for cuts in (coarse, fine))
        single = many.min(axis=-1) * many.shape[-1] / _SINGLE_SHARE
        joint = np.minimum(_joint(few) / _COARSE_SHARE, _joint(many) / _FINE_SHARE)
        outlying = _ends_pvalue(histogram, family, ends, parameters) / _ENDS_SHARE
        pvalue = np.minimum.reduce([single, joint, outlying])
        return np.asarray(-np.log(np.clip(pvalue, math.exp(-_SATURATED), 1)))

    parameter = family.fit(histogram)
    at_fit = float(surprise(np.full((1, 2), parameter))[0, 0])
    if at_fit < -math.log(level):
        return None
    partitions = coarse, fine, _cuts(family, ends)
    least = _least(surprise, family, at_fit, 0.05)
    return _witness(histogram, family, parameter, partitions, -least)


def cumulative_gap(histogram: Histogram, family: Family, margin: float) -> float:
    """At most the distance from every member, if no cumulative share errs by over the margin."""
    cuts = np.unique(histogram.quantiles(_FINE)[:, None] + [0, 1]) + float(histogram.origin)
    tails = _reaching(histogram, cuts) / histogram.samples

    def gap(parameters: FloatArray) -> FloatArray:
        low, high = _between(family.tail(parameters[..., None], cuts))
        # An excess at one cut and a shortfall at another add up, in the interval between them.
        sides = np.maximum([low - tails, tails - high], margin).max(axis=-1) - margin
        return np.asarray(sides.sum(axis=0))

    return _least(gap, family, float(gap(np.full((1, 2), family.fit(histogram)))[0, 0]), 1e-3)


def _quantiles(family: Family, parameter: float, shares: FloatArray) -> FloatArray:
    """The least codes that have these shares below them."""
    low, high = np.zeros(len(shares)), np.full(len(shares), float(family.size))
    for _ in range(family.size.bit_length()):
        middle = np.floor((low + high) / 2)
        past = 1 - family.tail(parameter, middle) >= shares
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    # A heavy value must not hide the light ones before it.
    return np.where(shares < 0.5, low, high)


def _cuts(family: Family, quantiles: FloatArray) -> FloatArray:
    """Where each cell starts."""
    return np.union1d([0.0], quantiles[quantiles < family.size])


def _reaching(histogram: Histogram, codes: FloatArray) -> IntArray:
    places = np.clip(codes - histogram.origin, 0, histogram.size).astype(np.int64)
    return histogram.samples - histogram.below(places)


def _cell_pvalues(
    histogram: Histogram, family: Family, cuts: FloatArray, parameters: FloatArray
) -> FloatArray:
    """Of the samples that reach a cell, a binomial number go past it, with a monotone chance."""
    reaching, tails = _reaching(histogram, cuts), family.tail(parameters[..., None], cuts)
    onward = tails[..., 1:] / np.maximum(tails[..., :-1], 1e-250)
    low, high = _between(onward)
    low, high = np.clip(low - _ROUNDING, 0, 1), np.clip(high + _ROUNDING, 0, 1)
    past, trials = reaching[1:], reaching[:-1]
    many = past > trials * high
    count, chance = np.where(many, past, trials - past), np.where(many, high, 1 - low)
    tail = np.where(many | (past < trials * low), binomial.at_least(count, trials, chance), 0.5)
    return np.asarray(np.clip(2 * tail, 1e-300, 1))


def _ends_pvalue(
    histogram: Histogram, family: Family, ends: FloatArray, parameters: FloatArray
) -> FloatArray:
    """Of a sample before the first code, or from the second on. Cells see little in one outlier."""
    low, high = _between(family.tail(parameters[..., None], ends))
    return np.asarray(
        2.0 * histogram.samples * np.minimum(1 - low[..., 0] + _ROUNDING, high[..., 1])
    )


def _between(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The range of what is monotone in the parameter, between each two parameters."""
    return np.minimum(values[:, :-1], values[:, 1:]), np.maximum(values[:, :-1], values[:, 1:])


def _joint(pvalues: FloatArray) -> FloatArray:
    from scipy.special import chdtrc, ndtri

    return np.asarray(chdtrc(max(pvalues.shape[-1], 1), (ndtri(pvalues / 2) ** 2).sum(axis=-1)))


def _least(floor: Floor, family: Family, reached: float, slack: float) -> float:
    """A lower bound over all parameters, by branch and bound. It holds wherever it stops.

    `reached` is the value at some parameter.
    """
    rows, settled = family.grid()[None], math.inf
    for _ in range(_MOST_ROUNDS):
        floors, lows, highs = floor(rows).ravel(), rows[:, :-1].ravel(), rows[:, 1:].ravel()
        least = min(settled, float(floors.min()))
        middles = (lows + highs)[np.argsort(floors, kind="stable")[:3]] / 2
        reached = min(reached, float(floor(np.column_stack([middles, middles])).min()))
        unsettled = floors < reached - slack
        if not 0 < unsettled.sum() <= _MOST_OPEN:
            break
        settled = float(floors.min(where=~unsettled, initial=settled))
        rows = np.linspace(lows[unsettled], highs[unsettled], _PARTS + 1, axis=1)
    return max(least, 0.0)


def _witness(
    histogram: Histogram,
    family: Family,
    parameter: float,
    partitions: tuple[FloatArray, ...],
    log_pvalue: float,
) -> Witness:
    """It names the cell that the likeliest member misses most, and the spread if that says more."""
    samples = histogram.samples
    cells = np.array([c for cuts in partitions for c in pairwise([*cuts, float(family.size)])])
    counts = -np.diff(_reaching(histogram, cells)).ravel()
    chances = np.abs(np.diff(family.tail(parameter, cells))).ravel()
    deviances = binomial.deviance(counts, samples, chances)
    worst = int(deviances.argmax())
    count, chance, (start, stop) = int(counts[worst]), float(chances[worst]), cells[worst].tolist()
    values = histogram.domain.values[int(start) : int(stop)]
    if stop >= family.size > start + 1:
        which = f"values from {values[0]} up"
        values = values[: max(histogram.origin + histogram.stop - int(start), 1)]
    else:
        which = named(values)
    cell = f"{which} {came_up(count, samples, chance)}"
    text = f"no {family.name} law fits: {cell} under the likeliest"
    if variance := family.variance(parameter):
        mean = np.average(histogram.places, weights=histogram.counts)
        spread = float(np.average((histogram.places - mean) ** 2, weights=histogram.counts))
        if samples / 2 * (spread / variance - 1) ** 2 > max(deviances[worst], 9):
            text = (
                f"the spread is too {'wide' if spread > variance else 'narrow'} for any "
                f"{family.name} law: the variance is {words.number(spread)}, against "
                f"{words.number(variance)} for this mean; {cell}"
            )
    return Witness("fit", log_pvalue, text, count, samples * chance, (values,))
