"""Views of which part of a range the integers fall in."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from evenly.core.arrays import FloatArray, IntArray, running_totals
from evenly.views.builtin.causes import Reduction, beats_plainer_shapes, likely_reductions, row_fits
from evenly.views.builtin.numbers.tables import IntegerTables
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Cell, Check, Subject, spread_of
from evenly.views.intervals.checks import interval_check

_COARSE_CUTS = 16
Spans = tuple[IntArray, IntArray]
"""The first slice of each cell, and the one past its last."""


class Ranges:
    """Reads a histogram of `code >> shift`. Only its last slice can be narrower than the others."""

    def __init__(self, layout: IntegerTables, wording: NumberWording) -> None:
        self.size, self.shift, self.slices = layout.size, layout.top, layout.slices
        self.scalings, self.wording = layout.scalings, wording

    def modulo(self, histogram: IntArray, samples: int) -> Iterator[Check]:
        """The values that a word of a usual width, taken modulo the size, would favour."""
        cuts = list(self._modulos)
        if not cuts:
            return
        below = self._below(histogram)
        chances = np.array([(cut << self.shift) / self.size for cut in cuts])

        def remark(cells: list[Cell]) -> Subject:
            index = cells[0][1]
            lean = _lean(below[cuts[index]] > samples * chances[index])
            for modulo in self._modulos[cuts[index]]:
                fits = modulo.fits(below[cuts[index]], samples, cuts[index] << self.shift)
                if fits and self._has_shape_of(modulo, histogram[: self.slices]):
                    return f"{lean}, with values {modulo.claim()}", ()
            return lean, ()

        yield self._check(below, *self._modulo_spans, chances, most_named=1, remark=remark)

    def scaled(self, table: IntArray, histogram: IntArray, samples: int) -> Check:
        """The values that such a word, multiplied by the size and shifted down, would favour."""

        def subject(_: int, index: int) -> Subject:
            scaling = self.scalings[index]
            return f"the {scaling.favoured:,} values that scaling {scaling.bits} bits favours", ()

        def remark(cells: list[Cell]) -> Subject | None:
            scaling = self.scalings[cells[0][1]]
            fits = scaling.fits(table[cells[0][1]], samples, scaling.favoured)
            shape = scaling.chances(self._edges, scaled=True)
            fits = fits and row_fits(histogram[: self.slices], shape)
            return (f"some values are {scaling.claim('scaled to')}", ()) if fits else None

        chances = np.array([scaling.favoured / self.size for scaling in self.scalings])
        return Check("scaling", table[None], samples, chances, subject, most_named=1, remark=remark)

    def cuts(self, histogram: IntArray, samples: int) -> Iterator[Check]:
        """The values below a cut. The fine view places a fault, and the coarse finds it sooner."""
        below = self._below(histogram)
        for cuts in self._cuts:
            yield self._cut_check(below, samples, cuts)

    def ends(self, by_bit_length: IntArray, samples: int) -> Check:
        """The first and the last 1, 2, 4... values."""
        sizes = self.shift + 1

        def subject(end: int, power: int) -> Subject:
            start = self.size - 2**power if end else 0
            return self.wording.span(start, start + 2**power)

        observed = self.end_counts(by_bit_length)
        chances = 2.0 ** np.arange(sizes) / self.size
        return Check("ends of the range", observed, samples, chances, subject, most_named=1)

    def end_counts(self, by_bit_length: IntArray) -> IntArray:
        return by_bit_length[:, : self.shift + 1].cumsum(axis=1)

    def histograms(self, histogram: IntArray) -> Iterator[Check]:
        below = self._below(histogram)
        for dropped in self._dropped_bits:
            check = self._histogram(below, dropped)
            yield from (check, spread_of(check))

    def cells(self, histogram: IntArray) -> IntArray:
        """What `modulo`, `cuts` and `histograms` observe."""
        below, (starts, stops) = self._below(histogram), self._all_spans
        return np.asarray(below.take(stops) - below.take(starts))

    @cached_property
    def _all_spans(self) -> IntArray:
        by_cuts = map(self._cut_spans, self._cuts)
        return np.hstack([self._modulo_spans, *by_cuts, *map(self._bins, self._dropped_bits)])

    @property
    def _modulo_spans(self) -> Spans:
        stops = np.array(list(self._modulos), int)
        return np.zeros_like(stops), stops

    @property
    def _cuts(self) -> list[IntArray]:
        steps = sorted({1, -(-self.slices // _COARSE_CUTS)})
        return [np.arange(step, self.slices, step) for step in steps]

    def _cut_spans(self, cuts: IntArray) -> Spans:
        lower = cuts <= self.size // 2 >> self.shift
        return np.where(lower, 0, cuts), np.where(lower, cuts, self.slices)

    @property
    def _dropped_bits(self) -> list[int]:
        """The range in at most 16, 256 and 4,096 slices, as far as those are not single values."""
        bits = (self.slices - 1).bit_length()
        return [bits - kept for kept in (4, 8, 12) if kept < bits + self.shift and kept <= bits]

    def _bins(self, dropped: int) -> Spans:
        starts = np.arange(0, self.slices, 1 << dropped)
        return starts, np.minimum(starts + (1 << dropped), self.slices)

    @property
    def _edges(self) -> list[int]:
        return [min(cut << self.shift, self.size) for cut in range(self.slices + 1)]

    def _has_shape_of(self, modulo: Reduction, counts: IntArray) -> bool:
        shape = modulo.chances(self._edges, scaled=False)
        fair = np.array([(high - low) / self.size for low, high in pairwise(self._edges)])
        return row_fits(counts, shape) and beats_plainer_shapes(counts, shape, fair)

    def _histogram(self, below: IntArray, dropped: int) -> Check:
        starts, stops = self._bins(dropped)
        width = 1 << self.shift + dropped
        chances = np.full(len(starts), width / self.size)
        chances[-1] = (self.size - (len(starts) - 1) * width) / self.size
        plotted = 16 < len(starts) <= 256
        return self._check(below, starts, stops, chances, partition=True, plotted=plotted)

    def _below(self, histogram: IntArray) -> IntArray:
        return running_totals(histogram[: self.slices])

    def _check(
        self, below: IntArray, starts: IntArray, stops: IntArray, chances: FloatArray, **rest: Any
    ) -> Check:
        def span(start: int, stop: int) -> Subject:
            return self.wording.span(start << self.shift, min(stop << self.shift, self.size))

        return interval_check("ranges", below, starts, stops, chances, span, **rest)

    @cached_property
    def _smaller_side(self) -> FloatArray:
        """The chance of the lower side of each cut up to the middle, then of the upper side."""
        cuts = (cut << self.shift for cut in range(self.slices))
        return np.array([min(cut, self.size - cut) / self.size for cut in cuts])

    def _cut_check(self, below: IntArray, samples: int, cuts: IntArray) -> Check:
        def remark(cells: list[Cell]) -> Subject | None:
            cut = cuts[cells[0][1]]
            seen, part = below[cut] / samples, (int(cut) << self.shift) / self.size
            if self.size <= _COARSE_CUTS or not 0.05 < part < 0.95:
                return None
            return _lean(seen > part), ()

        starts, stops = self._cut_spans(cuts)
        chances = self._smaller_side[cuts]
        return self._check(below, starts, stops, chances, most_named=1, remark=remark)

    @cached_property
    def _modulos(self) -> dict[int, list[Reduction]]:
        """By the cut nearest to the last value that they favour."""
        by_cut: dict[int, list[Reduction]] = {}
        for modulo in [] if self.wording.shift else likely_reductions(self.size):
            cut = round(modulo.favoured / 2**self.shift)
            if 0 < cut < self.size >> self.shift and modulo.favoured > 1:
                by_cut.setdefault(cut, []).append(modulo)
        return by_cut


def _lean(low: bool) -> str:
    return f"the {'low' if low else 'high'} part of the range is too likely"
