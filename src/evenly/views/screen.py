"""Shows in one step that no check can reject, so that a usual sample is spared making them."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from operator import mul
from typing import Any

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray, running_totals
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.tails import binomial
from evenly.tails.search import deviate
from evenly.views.builtin.extremes import with_single_values
from evenly.views.builtin.integers import IntegerViews
from evenly.views.builtin.values import MOST_FACES, MOST_TABULATED, ValueViews
from evenly.views.catalogue import Views
from evenly.views.check import Check, Spread, usual_pearson

_SAFE = 0.9999
"""Each limit is drawn in by this factor, so that rounding cannot carry a sample past it."""
_MOST_SAMPLES = 10**15
_MOST_SUMMED = 1500
"""Up to this many values, summing each cell from their counts is quickest."""
_POWERS = 1 << np.arange(56)
_Sums = Callable[[IntArray], IntArray]


def clears(views: Views, survey: Survey, level: float) -> bool:
    """False says nothing. It is always so with a user's views, or cells that are not fixed."""
    if not views.single_values:
        return False
    if views.domain.size <= MOST_FACES and all(isinstance(f, ValueViews) for f in views.families):
        # No set of values has a larger deviance than the whole table, or over 1/6 of the level.
        deviance = _whole_deviance(survey.profile, views.domain.size)
        if binomial.least_tail(deviance) > level / 6:
            return True
    fits = all(family.has_fixed_cells for family in views.families)
    return fits and survey.profile.samples <= _MOST_SAMPLES and _screen(views).clears(survey, level)


def _whole_deviance(profile: Profile, size: int) -> float:
    def term(count: int) -> float:
        excess = (count * size - profile.samples) / profile.samples
        return count * math.log1p(max(excess, 2**-53 - 1))

    return max(0.0, sum(map(mul, map(term, profile.counts), profile.values)))


class _Screen:
    """All the cells of a domain's views in one array, and last the fullest and emptiest value.

    It clears a sample only where each check would give up at its own first step.
    """

    def __init__(self, views: Views) -> None:
        self._views, self._size = views, views.domain.size
        # The checks of any one sample show the chances and the shares.
        tables, alone = views.count(np.zeros(1, np.uint64)), Survey(Profile((1,), (1,)))
        extremes, *checks = with_single_values(views.domain, alone, views.checks(tables, 1))
        names, shares = list(self._cells(tables)), extremes.share + sum(c.share for c in checks)

        def by_cell(read: Callable[[Check], Any], of_extremes: float) -> Array:
            figures = _by_view(checks, read)
            return np.concatenate([*(figures[name] for name in names), [of_extremes] * 2])

        def part(check: Check) -> float:
            """Of the level, for one tail of one cell. It is never below the true one."""
            return check.share / shares / (2 * float(check.cells))

        self._chances = by_cell(lambda check: check.chances, extremes.chance_table[0, 0])
        self._parts, self._part_of = np.unique(by_cell(part, part(extremes)), return_inverse=True)

        # A test of spread comes right after the check of the same table's cells.
        spreads = {check: after for check, after in pairwise(checks) if isinstance(after, Spread)}
        usual = {check: usual_pearson(spread.freedom) for check, spread in spreads.items()}
        columns = by_cell(lambda check: np.arange(check.observed.shape[1]), 0)
        self._row_starts = np.flatnonzero(columns == 0)
        by_row = by_cell(lambda check: usual.get(check, math.inf), math.inf)[self._row_starts]
        self._usual_pearsons = by_row * _SAFE

        def of_values(values: IntArray) -> IntArray:
            return np.concatenate([*self._cells({"values": values}).values()])

        is_small = names and self._size <= _MOST_SUMMED
        self._sums = _in_one_step(of_values, self._size) if is_small else None

    def clears(self, survey: Survey, level: float) -> bool:
        profile = survey.profile
        samples, size = profile.samples, self._size
        # All the counts together are tested if they are dense, and covered if they are few.
        if size <= max(samples, MOST_TABULATED):
            pearson = ((2 * profile.pairs + samples) * size - samples**2) / samples
            if pearson > usual_pearson(size - 1) * _SAFE:
                return False
        expected, weights, lowest, highest = self._limits(samples, level)
        cells = self._observed(survey)
        terms = cells - expected
        terms *= terms
        terms *= weights
        if np.count_nonzero(np.add.reduceat(terms, self._row_starts) > self._usual_pearsons):
            return False
        doubtful = ((cells < lowest) | (cells > highest)).nonzero()[0]
        if not len(doubtful):
            return True
        deviances = binomial.deviance(cells[doubtful], samples, self._chances[doubtful])
        return not np.count_nonzero(deviances >= self._deviances(level)[doubtful])

    def _cells(self, tables: Mapping[str, IntArray]) -> dict[str, IntArray]:
        if self._views.families and isinstance(self._views.families[0], IntegerViews):
            return self._views.families[0].cells(tables)
        return _by_view(self._views.checks(tables, 1), lambda check: check.observed)

    def _observed(self, survey: Survey) -> FloatArray:
        profile, tables = survey.profile, survey.view_counts
        ends = profile.counts[-1], profile.counts[0] if profile.distinct == self._size else 0
        cells = [self._sums(tables["values"])] if self._sums else self._cells(tables).values()
        return np.concatenate([*cells, ends], dtype=float)

    @lru_cache(16)  # noqa: B019
    def _deviances(self, level: float) -> FloatArray:
        """For each cell, a deviance below which `least_tail` exceeds its part of the level."""
        deviates = np.array([deviate(level * part) for part in self._parts.tolist()])
        return np.asarray(np.maximum(deviates, 0) ** 2 / 2 * _SAFE)[self._part_of]

    @lru_cache(16)  # noqa: B019
    def _limits(self, samples: int, level: float) -> tuple[FloatArray, ...]:
        """Each cell's mean and its inverse, and counts between which no cell can reject.

        A deviance is at most gap^2 / variance, and gap^2 / 2 over the least variance on the way.
        """
        most, expected = self._deviances(level), self._chances * samples
        scaled = most * expected * (1 - self._chances)
        down = np.maximum(np.sqrt(scaled), np.sqrt(most * most + 2 * scaled) - most)
        up = np.maximum(down, np.minimum(np.sqrt(2 * scaled), samples - 2 * expected))
        return expected, 1 / expected, expected - down, expected + up


_screen = lru_cache(64)(_Screen)


def _by_view(checks: Iterable[Check], read: Callable[[Check], Any]) -> dict[str, Array]:
    """A figure for each cell that is tested alone, in one flat array for each view."""
    parts: dict[str, list[Array]] = {}
    for check in checks:
        if check.share and not isinstance(check, Spread):
            figures = np.broadcast_to(read(check), check.observed.shape)
            parts.setdefault(check.name, []).append(figures)
    return {name: np.concatenate(some, axis=None) for name, some in parts.items()}


def _in_one_step(cells_of: _Sums, size: int) -> _Sums:
    """The same function of the values' counts. Each cell is a sum over some runs of values."""
    # With counts of 1, 2, 4... for a few values, the bits of a cell say which of them it holds.
    masks = []
    for first in range(0, size, len(_POWERS)):
        counts = np.pad(_POWERS, (first, size))[:size]
        masks.append(cells_of(counts).astype("<u8").view(np.uint8).reshape(-1, 8)[:, :-1])
    holds = np.unpackbits(np.hstack(masks), axis=1, count=size, bitorder="little").view(np.int8)
    steps = np.diff(np.pad(holds, ((0, 0), (1, 1))))
    cells, cuts = np.divmod(np.flatnonzero(steps != 0), size + 1)
    # A run is the total below its end, less the total below its start.
    terms = np.where(steps[cells, cuts] < 0, cuts, cuts + size + 1)
    firsts = cells.searchsorted(np.arange(len(holds)))

    def sums(counts: IntArray) -> IntArray:
        below = running_totals(counts)
        return np.add.reduceat(np.concatenate([below, -below]).take(terms), firsts)

    return sums
