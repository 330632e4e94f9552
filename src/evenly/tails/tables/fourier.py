"""The tail of a table's statistic, from its characteristic function given the total.

The step at the statistic is replaced by a sum of waves that lies above it, so the result is an
upper bound even for a statistic on a lattice. docs/proofs/comparisons.md has the argument.
"""

import math
from bisect import bisect

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.tails.tables.free_cells import LEFT_OUT, CellGroup, FreeCells, round_length
from evenly.tails.tables.laws import CellScore, Law, Multinomial, Table

_LARGEST_TOTAL = 10**12
_TILTS = 2 ** (np.arange(-4, 4) / 2)
"""In units of one over the statistic's standard deviation."""
_NEGLIGIBLE = 1e-4
"""As a share of Chernoff's bound."""
_ROUNDING = 1e-14

_MOST_PROVED, _LONGEST_PERIOD = 600_000, 2**15
"""The most counts that a proof may list, and the most angles that it may sum."""
_WIDE = 1024
"""Cells that list more counts are too dear for sharp waves, and for the bound on dropped terms."""

# The short cut for a smooth statistic. A small tail from it is worked out again, with the proof.
_CHECKED_UP_TO, _MOST_CHECKED = 0.05, 25_000
_MOST_SMOOTH, _GRID_COUNTS, _SMOOTH_EDGE = 1_500_000, 128, 1e-3
_SMOOTH_GRIDS = ((5.0, 4), (15.0, 12), (30.0, 30))
"""The highest frequency times the standard deviation, and the angles on each side of 0."""
_BAND = 0.005
"""On a log scale. Another short cut merges the sizes in each band, with an error of its square."""


def fourier_tail(table: Table, score: CellScore, spread: float, *, few: bool) -> float | None:
    """None if the cells are too many or too wide. A small tail of `few` cells is always proved.

    `spread` is roughly the statistic's standard deviation.
    """
    if table.law.total > _LARGEST_TOTAL:
        return None
    free, statistic = FreeCells(table, score), table.statistic(score)
    listed, widest = free.widths.sum(), free.widths.max()
    can_prove = listed <= _MOST_PROVED and max(free.period, widest) <= _LONGEST_PERIOD
    is_checked = few or (can_prove and listed <= _MOST_CHECKED)
    if _is_smooth(free):
        # The short cut cannot see a lattice, on which it would count half of the statistic's atom.
        lowered = statistic - free.usual_step(spread**2) / 2
        tail = _Series(table.law, lowered, spread, free, _GRID_COUNTS).smooth_tail()
        if tail is not None and (tail > _CHECKED_UP_TO or not is_checked):
            return tail
    if not can_prove:
        return None
    sharpness = 16 if widest <= _WIDE else 4
    if not is_checked and isinstance(table.law, Multinomial):
        banded = FreeCells(_banded(table), score)
        if 2 * banded.widths.sum() < listed:
            series = _Series(table.law, statistic, spread, banded, _LONGEST_PERIOD)
            if (tail := series.proved_tail(sharpness)) > _CHECKED_UP_TO:
                return tail
    return _Series(table.law, statistic, spread, free, _LONGEST_PERIOD).proved_tail(sharpness)


def _banded(table: Table) -> Table:
    """Cells of nearly one size take their mean size. It keeps no counts."""
    _, bands = np.unique(np.floor(np.log(table.sizes) / _BAND), return_inverse=True)
    cells = histogram(bands, bands.max() + 1, table.cells)
    sizes = np.bincount(bands, table.sizes * table.cells) / cells
    return Table(table.law, sizes, np.zeros_like(cells), cells)


def _is_smooth(free: FreeCells) -> bool:
    """Varied or well filled cells keep the statistic off any coarse lattice."""
    if np.minimum(free.widths, _GRID_COUNTS).sum() > _MOST_SMOOTH:
        return False
    return free.cells[free.means >= 30].sum() >= 5 or len(np.unique(np.floor(free.means))) >= 24


class _Series:
    """The tail as a sum. Rows are frequencies of the statistic, and columns angles of the total."""

    def __init__(
        self, law: Law, statistic: float, spread: float, free: FreeCells, most_counts: int
    ) -> None:
        self._spread, self._total, self._period = spread, free.total, free.period
        groups = free.groups(most_counts)
        self._below_top = sum(group.top for group in groups) - statistic
        tilt = _tilt(groups, statistic, spread)
        log_bound = _log_bound(groups, tilt, statistic)
        log_total = law.log_mass_at(law.total, law.size)
        self._groups = [group.tilted(tilt) for group in groups]
        self._log_scale = log_bound - log_total
        self._unit = math.exp(log_total)
        """Terms of this size in every place would add up to about Chernoff's bound."""
        self._is_far_below_mean = log_bound > 3
        self._depth = min(7 - min(log_bound, 0), 15)
        """The tilt times the statistic's period. The series adds about exp(-depth) to the tail."""
        self._step = 2 * math.pi * tilt / self._depth

    def proved_tail(self, sharpness: int) -> float:
        """Terms are left out only where they are shown to be negligible."""
        if self._is_far_below_mean:
            return 1.0
        weights, negligible = _weights(self._depth, sharpness), _NEGLIGIBLE * self._unit
        widest = max(len(group.offsets) for group in self._groups)
        self._period = int(round_length(max(self._period, widest)))
        rows, columns = self._worth_summing(np.arange(len(weights)), negligible)
        terms = np.ones((len(rows), len(columns)))
        for group in reversed(self._groups):
            terms = terms * self._factors(group, rows, columns)
            # No factor exceeds 1, so a term that is negligible stays so.
            large = np.abs(terms) > negligible
            kept_rows, kept_columns = large.any(axis=1), large.any(axis=0)
            rows, columns = rows[kept_rows], columns[kept_columns]
            terms = terms[kept_rows][:, kept_columns]
        allowance = negligible * float(np.abs(weights).sum())
        return self._tail(terms, rows, columns, weights, allowance)

    def smooth_tail(self) -> float | None:
        """Terms are left out beyond an edge along which they are negligible, if there is one."""
        if self._is_far_below_mean:
            return 1.0
        weights = _weights(self._depth, sharpness=64)
        for highest, each_side in _SMOOTH_GRIDS:
            rows = np.arange(math.ceil(highest / (self._spread * self._step)) + 1)
            columns = np.arange(-each_side, each_side + 1)
            terms = np.prod([self._factors(group, rows, columns) for group in self._groups], axis=0)
            edge = max(abs(terms[-1]).max(), abs(terms[:, [0, -1]]).max())
            if edge < _SMOOTH_EDGE * self._unit * self._period:
                return self._tail(terms, rows, columns, weights, 0)
        return None

    def _worth_summing(self, rows: IntArray, negligible: float) -> tuple[IntArray, IntArray]:
        """The rows and columns in which the narrow cells' product may be above `negligible`.

        Their mean square bounds it. That is a series in the angle, of the waves' autocorrelations.
        """
        narrow = [group for group in self._groups if len(group.offsets) <= _WIDE]
        if not narrow:
            return rows, np.arange(self._period)
        widest = max(len(group.offsets) for group in narrow)
        lags, cells = np.zeros((len(rows), widest), complex), 0.0
        for group in narrow:
            width, cells = len(group.offsets), cells + group.cells.sum()
            spectra = np.fft.fft(group.waves(self._step, rows), 2 * width)
            power = np.einsum("c,tca->ta", group.cells, spectra.real**2 + spectra.imag**2)
            found = np.fft.ihfft(power)[:, :width]
            found[:, 1:] *= 2  # For the negative lags.
            lags[:, :width] += found
            least = cells * negligible ** (2 / cells)
            kept = np.abs(lags).sum(axis=1) > least
            rows, lags = rows[kept], lags[kept]
        heights = np.fft.ifft(lags, self._period, norm="forward").real
        return rows, np.flatnonzero(heights.max(axis=0) > least)

    def _factors(self, group: CellGroup, rows: IntArray, columns: IntArray) -> Array:
        return group.transform(self._step, rows, columns, self._period)

    def _tail(
        self, terms: Array, rows: IntArray, columns: IntArray, weights: Array, allowance: float
    ) -> float:
        at_total = np.exp(-2j * math.pi * (columns * self._total % self._period) / self._period)
        given_total = (terms * at_total).sum(axis=1) / self._period
        at_statistic = weights[rows] * np.exp(1j * rows * self._step * self._below_top)
        tilted_tail = max(float((at_statistic @ given_total).real) + allowance, 0) + _ROUNDING
        return min(1.0, math.exp(min(self._log_scale, 100)) * tilted_tail + LEFT_OUT)


def _weights(depth: float, sharpness: int) -> Array:
    """The Fourier series of Graham and Vaaler's least majorant of exp(-tilt u) for u >= 0.

    It raises a smooth tail by about one part in 2 * sharpness.
    """
    frequencies = math.ceil(depth * sharpness)
    decay, places = depth / frequencies, np.arange(frequencies) / frequencies
    sums = -1 / np.expm1(-decay - 2j * math.pi * places)
    weights: Array = (1 - places) * sums + 1j * decay / (2 * math.pi) * (sums - sums[0])
    weights[1:] *= 2  # For the negative frequencies.
    return weights / frequencies


def _tilt(groups: list[CellGroup], statistic: float, spread: float) -> float:
    """About the steepest at which what lies a period above the statistic adds little."""
    tilts: list[float] = (_TILTS / spread).tolist()
    too_steep = bisect(tilts, 2.0, 1, key=lambda tilt: _log_bound(groups, 2 * tilt, statistic))
    return tilts[too_steep - 1]


def _log_bound(groups: list[CellGroup], tilt: float, statistic: float) -> float:
    """Chernoff's, for cells that ignore their total."""
    return sum(group.growth(tilt) for group in groups) - tilt * statistic
