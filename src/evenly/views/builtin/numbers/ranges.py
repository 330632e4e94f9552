"""Views of which part of a range the integers fall in."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray, running_totals
from evenly.views.builtin.causes import Reduction, beats_plainer_shapes, likely_reductions, row_fits
from evenly.views.builtin.numbers.tables import IntegerTables
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Cell, Check, Subject, spread_of

_COARSE_CUTS = 16


class Spans(NamedTuple):
    """The cells of one check. Cell i holds the slices from `starts[i]` to `stops[i] - 1`."""

    starts: IntArray
    stops: IntArray
    chances: FloatArray


class Ranges:
    """Reads a histogram of `code >> shift`. Only its last slice can be narrower than the others."""

    def __init__(self, layout: IntegerTables, wording: NumberWording) -> None:
        self.size, self.shift, self.slices = layout.size, layout.top, layout.slices
        self.scalings, self.wording = layout.scalings, wording

    def modulo(self, histogram: IntArray, samples: int) -> Iterator[Check]:
        """The values that a word of a usual width, taken modulo the size, would favour."""

        def remark(cells: list[Cell]) -> Subject:
            cut, counts = [*self._modulos][cells[0][1]], histogram[: self.slices]
            seen, values = int(counts[:cut].sum()), cut << self.shift
            lean = _lean(seen * self.size > samples * values)
            for modulo in self._modulos[cut]:
                if modulo.fits(seen, samples, values) and self._has_shape_of(modulo, counts):
                    return f"{lean}, with values {modulo.claim()}", ()
            return lean, ()

        if self._modulos:
            yield self._check(histogram, self._favoured, most_named=1, remark=remark)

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
        for sides in self._sides:
            yield self._cut_check(histogram, samples, sides)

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
        for bins in self._bins:
            plotted = 16 < len(bins.starts) <= 256
            check = self._check(histogram, bins, partition=True, plotted=plotted)
            yield from (check, spread_of(check))

    def cells(self, histogram: IntArray) -> IntArray:
        """What `modulo`, `cuts` and `histograms` observe."""
        return self._counts_in(self._all_spans, histogram)

    def _check(self, histogram: IntArray, spans: Spans, **rest: Any) -> Check:
        def subject(_: int, cell: int) -> Subject:
            return self.wording.span(*self._edges[[spans.starts[cell], spans.stops[cell]]])

        observed, samples = self._counts_in(spans, histogram)[None], int(histogram.sum())
        return Check("ranges", observed, samples, spans.chances, subject, **rest)

    def _counts_in(self, spans: Spans, histogram: IntArray) -> IntArray:
        below = running_totals(histogram[: self.slices])
        return np.asarray(below.take(spans.stops) - below.take(spans.starts))

    def _cut_check(self, histogram: IntArray, samples: int, sides: Spans) -> Check:
        def remark(cells: list[Cell]) -> Subject | None:
            cut = sides.starts[cells[0][1]] or sides.stops[cells[0][1]]
            part = self._edges[cut] / self.size
            if self.size <= _COARSE_CUTS or not 0.05 < part < 0.95:
                return None
            return _lean(histogram[:cut].sum() / samples > part), ()

        return self._check(histogram, sides, most_named=1, remark=remark)

    def _has_shape_of(self, modulo: Reduction, counts: IntArray) -> bool:
        shape = modulo.chances(self._edges, scaled=False)
        fair = (np.diff(self._edges) / self.size).astype(float)
        return row_fits(counts, shape) and beats_plainer_shapes(counts, shape, fair)

    @cached_property
    def _edges(self) -> Array:
        """The first code of each slice, and then the size, as Python's exact integers."""
        return np.array([*range(0, self.size, 1 << self.shift), self.size], object)

    def _spans(self, starts: IntArray, stops: IntArray) -> Spans:
        values = self._edges[stops] - self._edges[starts]
        return Spans(starts, stops, (values / self.size).astype(float))

    @cached_property
    def _all_spans(self) -> Spans:
        return Spans(*map(np.hstack, zip(self._favoured, *self._sides, *self._bins, strict=True)))

    @cached_property
    def _favoured(self) -> Spans:
        stops = np.array([*self._modulos], int)
        return self._spans(np.zeros_like(stops), stops)

    @cached_property
    def _sides(self) -> list[Spans]:
        """The smaller side of every cut, and then of a few."""
        sides = []
        for step in sorted({1, -(-self.slices // _COARSE_CUTS)}):
            cuts = np.arange(step, self.slices, step)
            is_low = cuts <= self.size // 2 >> self.shift
            starts, stops = np.where(is_low, 0, cuts), np.where(is_low, cuts, self.slices)
            sides.append(self._spans(starts, stops))
        return sides

    @cached_property
    def _bins(self) -> list[Spans]:
        """The range in at most 16, 256 and 4,096 bins, as far as those are not single values."""
        bits, bins = (self.slices - 1).bit_length(), []
        for kept in (4, 8, 12):
            if kept < bits + self.shift:
                starts = np.arange(0, self.slices, 1 << bits - kept)
                bins.append(self._spans(starts, np.append(starts[1:], self.slices)))
        return bins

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
