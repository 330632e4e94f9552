"""Chernoff's bound on the tail of a sum of capped scores, for a table of any number of cells."""

import math

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.tables.laws import CellScore, Law, Table, tie_margin

_BAND = 0.02
"""Sizes are put in bands this wide on a log scale. Each takes the worse of its two ends."""
_SMALLEST_BAND = 1e-15
_NODES = 192
_SURPRISE_LEFT_OUT = 200.0
_TILTS = np.geomspace(0.3, 12, 24)
"""In units of one over the statistic's standard deviation."""
_ANGLES = np.append(0, np.geomspace(1e-10, math.pi, 160))


def chernoff_tail(table: Table, score: CellScore, spread: float) -> float:
    """No score may exceed 8 times `spread`, which is roughly the standard deviation of the sum."""
    law, statistic = table.law, table.statistic(score)
    ends, cells = _bands(table)
    sizes, places = np.unique(ends, return_inverse=True)
    places = places.reshape(ends.shape)
    counts, masses = _nodes(law, sizes)
    scores = score(counts, sizes[:, None])

    tilts = _TILTS / spread
    growth = np.log([np.sum(masses * np.exp(tilt * scores), axis=1) for tilt in tilts])
    exponents = np.sum(growth[:, places].max(axis=1) * cells, axis=1)
    exponents -= tilts * (statistic - tie_margin(statistic))
    best = int(np.argmin(exponents))

    untilted = np.exp(tilts[best] * scores.min(axis=1) - growth[best])[places].min(axis=0)
    peak = _likeliest_total(ends[0] * law.rate * law.dispersion, np.minimum(untilted, 1), cells)
    log_bound = exponents[best] + math.log(peak) - law.log_mass_at(law.total, law.size)
    return math.exp(min(0.0, log_bound))


def _bands(table: Table) -> tuple[Array, Array]:
    """The least and greatest size of each band, as two rows, and its number of cells."""
    order = np.argsort(table.sizes)
    sizes = table.sizes[order]
    keys = np.floor(np.log(np.maximum(sizes, _SMALLEST_BAND)) / _BAND)
    starts = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
    ends = np.stack([sizes[starts], sizes[np.append(starts[1:], len(sizes)) - 1]])
    return ends, np.add.reduceat(table.cells[order], starts)


def _nodes(law: Law, sizes: Array) -> tuple[FloatArray, FloatArray]:
    """Each free cell's counts and their chances. A wide bell is summed on an even grid."""
    lows, highs = (ends[:, None] for ends in law.likely_counts(sizes, _SURPRISE_LEFT_OUT))
    highs = np.clip(highs, 1, law.total)
    widths = highs - lows + 1
    counts = lows + np.arange(min(widths.max(), _NODES)) * np.ceil(widths / _NODES)
    inside, counts = counts <= highs, np.minimum(counts, highs)
    masses = np.exp(law.log_mass(counts, sizes[:, None].astype(float))) * inside
    return counts, masses / masses.sum(axis=1, keepdims=True)


def _likeliest_total(variances: FloatArray, untilted: FloatArray, cells: Array) -> float:
    """A bound on the chance of any one total, from the total's characteristic function.

    Each tilted cell is a mixture in which the free cell has the share `untilted`.
    """
    decay = np.expm1(-2 * np.sin(_ANGLES[:-1, None] / 2) ** 2 * variances)
    logs = np.log(np.maximum(1 + untilted * decay, 1e-300))
    return float(np.sum(np.exp(np.sum(logs * cells, axis=1)) * np.diff(_ANGLES)) / math.pi)
