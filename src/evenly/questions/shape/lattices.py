"""Evenly spaced places at many scales, laid end to end so that one array operation serves all."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray, running_totals
from evenly.questions.shape.histogram import MOST_SPAN, Histogram

LONGEST_SIDE = 16
"""A window reaches at most so many widths from its cut."""
_CHUNK = 2**14
_MOST_KEPT = 2**10
"""Of a chunk's windows, so many are looked at closely. Leaving any out is valid."""


class Lattice(NamedTuple):
    """Cuts that lie `width / stride` apart, with further places on both sides for their windows."""

    places: IntArray
    """Clipped to the domain."""
    below: IntArray
    """How many samples lie before each place."""
    widths: IntArray
    """For each cut."""
    crowded: Array
    """Whether a cut has enough samples within a width of it to show anything."""
    stride: int

    def at(self, values: Array, widths: int) -> Array:
        """Of values for each place, those that lie so many widths after each cut."""
        first = (LONGEST_SIDE + widths) * self.stride
        return values[first : first + len(self.widths)]


def scales(histogram: Histogram) -> int:
    """How many widths, each twice the last, share a level. No sample has a say in it."""
    return min(histogram.size, 2 * MOST_SPAN).bit_length()


def doublings(histogram: Histogram) -> IntArray:
    """Widths much greater than the samples' span show nothing more."""
    return 2 ** np.arange(min(scales(histogram) - 1, histogram.span.bit_length() + 1))


def lattices(histogram: Histogram, widths: IntArray, stride: int) -> Iterator[Lattice]:
    """Every cut among the samples for each width, in chunks that fit the cache."""
    # Fewer samples than this could not stand out from so many windows.
    crowd = math.floor(math.log(histogram.samples * scales(histogram), LONGEST_SIDE + 1)) + 2
    widths = widths[widths >= histogram.shortest_run(crowd)]
    if histogram.span > _CHUNK and 1 in widths:
        # In a stride of 2, width 1 has each cut twice, which only a short span can afford.
        yield from _chunks(histogram, widths[:1], 1, crowd)
        widths = widths[1:]
    yield from _chunks(histogram, widths, stride, crowd)


def _chunks(histogram: Histogram, widths: IntArray, stride: int, crowd: int) -> Iterator[Lattice]:
    reach = LONGEST_SIDE * stride
    firsts = histogram.start * stride // widths - reach - stride
    lengths = histogram.stop * stride // widths + reach + stride + 1 - firsts
    offsets = running_totals(lengths)
    for first in range(0, offsets[-1] - 2 * reach, _CHUNK):
        skipped = np.minimum(np.maximum(first - offsets[:-1], 0), lengths)
        taken = np.minimum(np.maximum(first + _CHUNK + 2 * reach - offsets[:-1], 0), lengths)
        width = widths.repeat(taken - skipped)
        places = joined_ranges(firsts + skipped, firsts + taken) * width // stride
        below = histogram.below(places)
        full = below[stride:] - below[:-stride] >= crowd
        crowded = (full[:-stride] | full[stride:])[reach - stride : stride - reach]
        if crowded.any():
            places = np.minimum(np.maximum(places, 0), histogram.size)
            yield Lattice(places, below, width[reach:-reach], crowded, stride)


def joined_ranges(starts: IntArray, stops: IntArray) -> IntArray:
    lengths = stops - starts
    return np.asarray(np.arange(lengths.sum()) + (stops - lengths.cumsum()).repeat(lengths))


def thinned(strengths: FloatArray) -> IntArray:
    """The strongest of each few neighbours, so that one steep stretch cannot hide all others."""
    if len(strengths) <= _MOST_KEPT:
        return np.arange(len(strengths))
    group = math.ceil(len(strengths) / _MOST_KEPT)
    groups = np.append(strengths, np.full(-len(strengths) % group, -np.inf)).reshape(-1, group)
    return np.asarray(np.arange(0, len(strengths), group) + groups.argmax(axis=1))
