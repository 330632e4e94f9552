"""Which cells of a failed view a finding names."""

import math

import numpy as np
from numpy.typing import NDArray

from evenly.tails import binomial
from evenly.views.check import Cell, Check, Totals


def plain_deviance(check: Check, level: float) -> float:
    """Enough to single out a cell."""
    return math.log(check.cells) - math.log(level)


def standouts(check: Check, level: float) -> NDArray[np.bool_]:
    """The cells that are plainly off, but for those that only make up for the others."""
    plain = check.deviances > plain_deviance(check, level)
    if check.partition and not isinstance(check, Totals):
        for row in np.flatnonzero(plain.any(axis=1)).tolist():
            own = plain[row] & ~_background(check, row, level)
            if own.any():
                plain[row] &= check.deviances[row] >= check.deviances[row, own].min()
    return plain


def most_extreme(check: Check, plain: NDArray[np.bool_], most: int) -> list[Cell]:
    """The most deviant cells first, with one from each side if both stand out."""
    worst, (rows, columns) = check.worst[0], np.nonzero(plain)
    order = np.argsort(-check.deviances[plain], kind="stable")
    is_high = check.observed > check.expected
    opposite = order[is_high[plain][order] != is_high[worst]]
    ranked = [(int(rows[at]), int(columns[at])) for at in (*order[:most], *opposite[:1])]
    named = list(dict.fromkeys([worst, *ranked]))
    if most > 1 and len(opposite) and ranked[-1] not in named[:most]:
        return [*named[: most - 1], ranked[-1]]
    named = named[:most]
    missing = [cell for cell in _missing(check, worst[0]) if cell not in named]
    return named + missing if len(named) + len(missing) <= most else named


def and_more(others: int) -> str:
    """Ends a text that leaves this many out."""
    return f"; {others:,} more {'stands' if others == 1 else 'stand'} out" if others else ""


def _background(check: Check, row: int, level: float) -> NDArray[np.bool_]:
    """The cells at the level of the median one, if they are most of the row.

    One full cell makes all the rest look empty, which is no second fault.
    """
    observed, copies, chances = check.observed[row], check.copies[row], check.chance_table[row]
    scales = np.maximum(observed, 1) / check.expected[row]
    scale = np.quantile(scales, 0.5, weights=copies, method="inverted_cdf")
    deviances = binomial.deviance(observed, check.trials, scale * chances)
    usual = deviances <= plain_deviance(check, level)
    return usual if 2 * copies[usual].sum() > copies.sum() else np.zeros_like(usual)


def _missing(check: Check, row: int) -> list[Cell]:
    """The empty cells of a row that is seldom left with one by chance."""
    if not check.partition:
        return []
    due = check.expected[row] >= 2 + math.log(check.cells // len(check.observed))
    return [(row, column) for column in np.flatnonzero((check.observed[row] == 0) & due).tolist()]
