"""Shows in one step that no view can reject, which spares a usual sample all the checks."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.tails import binomial
from evenly.tails.search import deviate
from evenly.views import distance
from evenly.views.builtin.integers import IntegerViews
from evenly.views.check import Check, Spread, usual_pearson
from evenly.views.family import Coverage, ViewFamily, by_view

_SAFE = 0.9999
"""Each limit is drawn in by this factor, so that rounding cannot carry a sample past it."""
_MOST_SAMPLES = 10**15
_LARGEST_MATRIX = 400_000
_MASK_BITS = 60


class _Limits(NamedTuple):
    expected: FloatArray
    gaps: FloatArray
    """A cell that is no further than this from what is expected has too small a deviance."""
    weights: FloatArray
    """Of the squared gaps in Pearson's statistic."""


class Screen:
    """All the cells of a domain's views in one array, and last the fullest and emptiest value.

    It is made from the checks of any one sample, the test of single values first. It clears a
    sample only where each check would give up at its own first step.
    """

    def __init__(
        self,
        size: int,
        family: ViewFamily,
        coverage: Coverage,
        tables: Mapping[str, IntArray],
        checks: list[Check],
    ) -> None:
        self._size, self._family, self._coverage = size, family, coverage
        extremes, *checks = checks
        names, shares = list(family.cells(tables)), extremes.share + sum(c.share for c in checks)

        def flat(figures: dict[str, Array], last: float) -> Array:
            return np.concatenate([*(figures[name] for name in names), [last, last]])

        def part(check: Check) -> float:
            return check.share / shares / (2 * float(check.cells))

        self._chances = flat(by_view(checks, lambda check: check.chances), 1 / size)
        parts = flat(by_view(checks, part), part(extremes))
        self._parts, self._part_of_cell = np.unique(parts, return_inverse=True)
        self._covered = flat(by_view(checks, lambda check: check.covers), False).nonzero()[0]
        self._covers_values = any(check.covers and not check.share for check in checks)

        # A test of spread reads the very table of the check before it.
        spreads = {id(c.observed): c.freedom for c in checks if isinstance(c, Spread)}
        freedoms = flat(by_view(checks, lambda c: spreads.get(id(c.observed), math.inf)), math.inf)
        columns = flat(by_view(checks, lambda check: np.arange(check.observed.shape[1])), 0)
        self._rows = np.flatnonzero(columns == 0)
        self._usual = np.array([usual_pearson(f) * _SAFE for f in freedoms[self._rows].tolist()])
        self._matrix = self._membership() if size * len(columns) <= _LARGEST_MATRIX else None

    def clears(self, survey: Survey, level: float) -> bool:
        profile = survey.profile
        if profile.samples > _MOST_SAMPLES or not self._values_are_usual(profile, level):
            return False
        expected, usual_gaps, weights = _limits(self, profile.samples, level)
        cells = self._cells(survey)
        gaps = np.abs(cells - expected)
        if np.count_nonzero(np.add.reduceat(gaps * gaps * weights, self._rows) > self._usual):
            return False
        doubtful = (gaps > usual_gaps).nonzero()[0]
        if not len(doubtful):
            return True
        if gaps[self._covered].max(initial=0) > self._covered_gap(profile.samples, level):
            return False
        deviances = binomial.deviance(cells[doubtful], profile.samples, self._chances[doubtful])
        return bool((deviances < _deviances(self, level)[doubtful]).all())

    def _values_are_usual(self, profile: Profile, level: float) -> bool:
        samples, size = profile.samples, self._size
        pearson = ((2 * profile.pairs + samples) * size - samples**2) / samples
        if size <= samples and pearson > usual_pearson(size - 1) * _SAFE:
            return False
        # By Cauchy and Schwarz, the left side is at least the samples times their distance.
        reach = math.sqrt(pearson * samples) / 2
        return not self._covers_values or reach <= self._covered_gap(samples, level)

    def _covered_gap(self, samples: int, level: float) -> float:
        return samples * distance.unrejected(self._coverage, samples, level) * _SAFE

    def _cells(self, survey: Survey) -> FloatArray:
        profile, tables = survey.profile, survey.view_counts
        ends = profile.counts[-1], profile.counts[0] if profile.distinct == self._size else 0
        if self._matrix is None:
            return np.concatenate([*self._family.cells(tables).values(), ends], dtype=float)
        cells: FloatArray = self._matrix @ tables["values"].astype(float)
        cells[-2], cells[-1] = ends
        return cells

    def _membership(self) -> FloatArray:
        """Which values each cell counts. With counts of 1, 2, 4..., its total spells that out."""
        family, matrix = self._family, np.zeros((len(self._chances), self._size))
        for first in range(0, self._size, _MASK_BITS):
            bits, values = np.arange(min(_MASK_BITS, self._size - first)), np.zeros(self._size, int)
            values[first + bits] = 1 << bits
            tables = family.fold(values) if isinstance(family, IntegerViews) else {"values": values}
            masks = np.concatenate([*family.cells(tables).values(), [0, 0]])
            matrix[:, first : first + _MASK_BITS] = masks[:, None] >> bits & 1
        return matrix


@lru_cache(16)
def _deviances(screen: Screen, level: float) -> FloatArray:
    """For each cell, a deviance below which `binomial.least_tail` exceeds its part of the level."""
    deviates = np.array([deviate(level * part) for part in screen._parts.tolist()])
    return np.asarray(np.maximum(deviates, 0) ** 2 / 2 * _SAFE)[screen._part_of_cell]


@lru_cache(16)
def _limits(screen: Screen, samples: int, level: float) -> _Limits:
    """A deviance is at most gap^2 / variance, and at most gap^2 / (2 (variance - gap))."""
    most, expected = _deviances(screen, level), screen._chances * samples
    scaled = most * expected * (1 - screen._chances)
    gaps = np.sqrt(scaled)
    np.maximum(gaps, np.sqrt(most * most + 2 * scaled) - most, out=gaps)
    gaps[screen._covered] = np.minimum(gaps[screen._covered], screen._covered_gap(samples, level))
    return _Limits(expected, gaps, 1 / expected)
