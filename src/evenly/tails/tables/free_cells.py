"""A table's cells as independent counts: each likely count, with its chance and its score."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.tails.tables.laws import CellScore, Law, Table

LEFT_OUT = 2e-6
"""At most the chance that any cell holds a count that is not listed."""
_PERIOD = 5.6
"""In standard deviations of the total."""
_COUNTS_AT_ONCE = 3000
_TERMS_AT_ONCE = 32_000
"""BLAS gives larger products to threads, which stall for up to 0.1 s on a busy machine. It does so
for a vector even sooner, so those go to einsum."""


@dataclass(frozen=True)
class CellGroup:
    """Cells of one width, with a row for each size and a column for each count."""

    cells: FloatArray
    """How many have each size."""
    offsets: FloatArray
    """The counts, less the least of their row."""
    masses: FloatArray
    scores: FloatArray
    """Less the greatest of their row, so that no tilt overflows."""
    top: float
    """What that takes off the cells' total score."""

    def growth(self, tilt: float) -> float:
        """The log of the mean of exp(tilt * total score)."""
        sums = np.einsum("cx,cx->c", self.masses, np.exp(tilt * self.scores))
        return float(self.cells @ np.log(sums)) + tilt * self.top

    def tilted(self, tilt: float) -> Self:
        masses = self.masses * np.exp(tilt * self.scores)
        return replace(self, masses=masses / masses.sum(axis=1, keepdims=True))

    def waves(self, step: float, multiples: IntArray) -> Array:
        """Each chance times exp(i t score), with a layer for each t in these rising multiples."""
        waves = np.empty((multiples[-1] + 1, *self.masses.shape), complex)
        waves[0], turns, done = self.masses, np.exp(1j * step * self.scores), 1
        while done < len(waves):  # Doubling is far quicker than exponentials.
            more = waves[done : 2 * done]
            np.multiply(waves[: len(more)], turns, out=more)
            turns, done = turns * turns, 2 * done
        return waves if len(waves) == len(multiples) else waves[multiples]

    def transform(self, step: float, multiples: IntArray, angles: IntArray, period: int) -> Array:
        """The joint characteristic function of the total score and the total count.

        It has a row for each multiple of the step, and a column for each of 2 pi / period.
        """
        waves, width = self.waves(step, multiples), len(self.offsets)
        if self.offsets[1] == 1 and 128 <= width <= period < width * len(angles) / 8:
            product: Array = np.ones((len(multiples), len(angles)), complex)
            for row, cells in enumerate(self.cells):
                product *= np.fft.ifft(waves[:, row], period, norm="forward")[:, angles] ** cells
            return product
        kernel = np.exp(2j * math.pi / period * np.outer(angles, self.offsets))
        at_once = max(1, _TERMS_AT_ONCE // self.masses.size)
        starts = range(0, len(angles), at_once)
        return np.hstack([self._product(waves, kernel[at : at + at_once]) for at in starts])

    def _product(self, waves: Array, kernel: Array) -> Array:
        is_matrix = len(self.cells) > 1 and len(kernel) > 1
        each = waves @ kernel.T if is_matrix else np.einsum("tcx,ax->tca", waves, kernel)
        shared = self.cells > 1
        if not shared.any():
            return np.asarray(each.prod(axis=1))
        # In polar form, as complex powers of numbers near 1 are very slow.
        bases, powers = each[:, shared], self.cells[shared, None]
        sizes, angles = np.abs(bases) ** powers, np.angle(bases) * powers
        product: Array = sizes.prod(axis=1) * np.exp(1j * angles.sum(axis=1))
        product *= each[:, ~shared].prod(axis=1)
        return product


class FreeCells:
    """Cells of one size share a row.

    A cell with most of the size is pinned: it holds what the others leave, so it strays only as
    far as their sum does, which may be far less than it would alone.
    """

    def __init__(self, table: Table, score: CellScore) -> None:
        law = self._law = table.law
        self._score = score
        self._sizes, places = np.unique(table.sizes, return_inverse=True)
        self.cells = np.bincount(places, table.cells).astype(float)
        self.means = self._sizes * law.rate
        surprise = math.log(2 * self.cells.sum() / LEFT_OUT)
        self._lows, highs = law.likely_counts(self._sizes, surprise)
        others = float(self.cells[:-1] @ self._sizes[:-1])
        self._has_pinned = bool(self.cells[-1] == 1 and self._sizes[-1] > others)
        if self._has_pinned:
            [fewest], [most] = law.likely_counts(np.array([others]), surprise)
            self._lows[-1], highs[-1] = max(law.total - most, 0), law.total - fewest
        self.widths = round_length(np.maximum(highs - self._lows + 1, 2))
        self.total = law.total - float(self.cells @ self._lows)
        """That of the offsets."""
        self.period = math.ceil(_PERIOD * math.sqrt(law.total * law.dispersion)) + 8
        """Totals that differ by a multiple of this may be taken for one."""
        if self._has_pinned:
            self.period = int(self.widths[-1])

    def groups(self, most_counts: int) -> list[CellGroup]:
        """The narrowest first, and a pinned cell last. Wider cells are listed on an even grid."""
        groups, widths = [], self.widths[:-1] if self._has_pinned else self.widths
        for width in np.unique(widths).tolist():
            alike = np.flatnonzero(widths == width)
            at_once = _COUNTS_AT_ONCE // min(width, most_counts) or 1
            starts = range(0, len(alike), at_once)
            groups += [self._group(alike[at : at + at_once], most_counts) for at in starts]
        if self._has_pinned:
            pinned = self._group(np.array([-1]), most_counts)
            # Its listed counts are only a part of a free cell's, so their chances sum to less.
            first = self._law.log_mass_at(int(self._lows[-1]), self._sizes[-1].item())
            listed = math.exp(first) * pinned.offsets[1] / pinned.masses[0, 0]
            groups.append(replace(pinned, masses=listed * pinned.masses))
        return groups

    def usual_step(self, variance: float) -> float:
        """The jump that a pair in a rare cell gives the statistic, averaged over its variance."""
        rare = (self.means < 5) & (self._law.capacity(self._sizes) >= 2)
        none, one, two = self._score(np.arange(3.0)[:, None], self._sizes[rare])
        pairs = self.cells[rare] * (self.means[rare] * self._law.dispersion) ** 2 / 2
        return float(np.sum(pairs * np.abs(none - 2 * one + two) ** 3)) / variance

    def _group(self, rows: IntArray, most_counts: int) -> CellGroup:
        width = self.widths[rows[0]]
        offsets = np.arange(0.0, width, math.ceil(width / most_counts))
        counts, sizes = self._lows[rows, None] + offsets, self._sizes[rows, None]
        masses, scores = _masses(self._law, counts, sizes), self._score(counts, sizes)
        cells, tops = self.cells[rows], scores.max(axis=1, where=masses > 0, initial=-np.inf)
        below = np.minimum(scores - tops[:, None], 0)
        return CellGroup(cells, offsets, masses, below, float(cells @ tops))


def round_length(lengths: Array | int) -> IntArray:
    """Up to a power of two, or three quarters of one, on which a transform is quick."""
    powers = 2 ** np.ceil(np.log2(lengths))
    return np.where(lengths <= 0.75 * powers, 0.75 * powers, powers).astype(np.int64)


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
