"""The tail of a long table's statistic, from its characteristic function given the total.

It needs no random numbers, but only suits a statistic with a smooth law, as cells of many
different sizes give. docs/proofs/comparisons.md has the method and its limits.
"""

import math
from collections.abc import Iterator

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.tables.laws import CellScore, Law, Table

FOURIER_ERROR = 2e-6
"""What the counts and the frequencies that are left out may cost. It is added to the tail."""
FARTHEST_EXCESS = 12.0
"""In standard deviations. Further out the result still lies above the tail, but may be near 1."""

_SAFETY = 1.01
"""It covers what lies a period above the statistic, such as two capped scores at once."""
_FEWEST_MEANS = 24
"""With fewer different whole means, the statistic may keep to a lattice."""
_LARGEST_TOTAL = 10**12
_PERIOD, _TOTAL_PERIOD = 12.0, 5.6
"""In standard deviations, of the statistic and of the total."""
_LOWEST = 7.0
"""The statistic all but never lies so many standard deviations below its mean."""
_GRIDS = ((13, 5), (32, 14))
"""The statistic's frequencies, and the total's on each side of 0. Most tables need the first."""
_MOST_COUNTS = 128
_MOST_NODES = 1_500_000
_TERMS_AT_ONCE = 32_000
"""Of one matrix product. BLAS would give a larger one to threads, which only slow it."""


def fourier_tail(table: Table, score: CellScore, excess: float, spread: float) -> float | None:
    """None if the table does not suit.

    The statistic is about `excess` above its mean, and its standard deviation about `spread`.
    """
    law = table.law
    sizes, places = np.unique(table.sizes, return_inverse=True)
    cells, means = np.bincount(places, table.cells), sizes * law.rate
    if law.total > _LARGEST_TOTAL or len(np.unique(np.floor(means))) < _FEWEST_MEANS:
        return None
    lows, widths = _ranges(law, sizes, math.log(4 * cells.sum() / FOURIER_ERROR))
    if np.minimum(widths, _MOST_COUNTS).sum() > _MOST_NODES:
        return None
    # What lies over a period below the statistic wraps around, and counts as lying above it.
    period = max(_PERIOD, min(excess / spread, FARTHEST_EXCESS) + _LOWEST)
    step, statistic = 2 * math.pi / (period * spread), table.statistic(score)
    total_step = 2 * math.pi / (_TOTAL_PERIOD * math.sqrt(law.total * law.dispersion))
    for fewest, each_side in _GRIDS:
        frequencies = math.ceil(fewest * period / _PERIOD)
        halves = np.arange(frequencies) + 0.5
        angles = total_step * np.arange(-each_side, each_side + 1)
        phases = np.add.outer(halves * step * statistic, angles * (law.total - cells @ lows))
        joint = np.exp(-1j * phases)
        for rows, offsets in _batches(widths, _TERMS_AT_ONCE // len(angles)):
            counts, batch = lows[rows, None] + offsets, sizes[rows, None]
            turns = np.exp(0.5j * step * score(counts, batch))
            wave, kernel = (
                _masses(law, counts, batch) * turns,
                np.exp(1j * np.outer(offsets, angles)),
            )
            turns *= turns
            factors = np.empty((frequencies, len(rows), len(angles)), complex)
            for factor in factors:
                np.matmul(wave, kernel, out=factor)
                wave *= turns  # On to the next frequency, far sooner than by exponentials.
            if (shared := cells[rows] > 1).any():
                factors[:, shared] **= cells[rows][shared, None]
            joint *= factors.prod(axis=1)
        if max(abs(joint[-1]).max(), abs(joint[:, [0, -1]]).max()) < FOURIER_ERROR:
            at_total = math.exp(law.log_mass_at(law.total, law.size))
            given_total = joint.sum(axis=1) * total_step / (2 * math.pi * at_total)
            tail = 0.5 + float(np.sum(given_total.imag / halves)) / math.pi
            return min(1.0, _SAFETY * max(tail, 0) + FOURIER_ERROR)
    return None


def _ranges(law: Law, sizes: Array, surprise: float) -> tuple[FloatArray, FloatArray]:
    """Each cell's least likely count, and a round number of counts that holds all the others."""
    means = sizes * law.rate
    reach = np.sqrt(2 * surprise * means * law.dispersion)
    lows = np.floor(np.maximum(means - reach, 0))
    above = reach + surprise / 3
    # One step of Newton's method on Chernoff's bound for a Poisson count stays on the safe side.
    slope = np.log1p(above / means)
    above = np.minimum(above, (surprise + above) / slope - means)
    widths = np.minimum(np.floor(means + above), law.capacity(sizes)) - lows + 1
    widths = np.maximum(widths, 2)
    return lows, np.ceil(1.5 ** np.ceil(np.log(widths) / math.log(1.5)))


def _batches(widths: FloatArray, nodes: int) -> Iterator[tuple[Array, FloatArray]]:
    """Rows of one width, and their counts above the least. A wide bell takes an even grid."""
    for width in np.unique(widths).tolist():
        offsets = np.arange(0, width, math.ceil(width / _MOST_COUNTS))
        rows, at_once = np.flatnonzero(widths == width), nodes // len(offsets)
        for start in range(0, len(rows), at_once):
            yield rows[start : start + at_once], offsets


def _masses(law: Law, counts: FloatArray, sizes: Array) -> FloatArray:
    """The chances of evenly spaced counts, with a row for each free cell."""
    masses = np.ones(counts.shape)
    stride = counts[0, 1] - counts[0, 0]
    if stride == 1:
        ratios = law.next_ratio(counts[:, :-1], sizes)
    else:
        # Gauss's rule on the steps between. The middle one alone would shift every cell's mean.
        middles, reach = counts[:, :-1] + (stride - 1) / 2, math.sqrt((stride**2 - 1) / 12)
        ratios = law.next_ratio(middles - reach, sizes) * law.next_ratio(middles + reach, sizes)
        ratios **= stride / 2
    np.cumprod(ratios, axis=1, out=masses[:, 1:])
    masses /= masses.sum(axis=1, keepdims=True)
    return masses
