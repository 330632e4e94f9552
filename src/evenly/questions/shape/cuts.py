"""Where windows of adjacent intervals are laid: at evenly spaced cuts, for each of many widths."""

import math
from collections.abc import Iterator

import numpy as np

from evenly.core.arrays import FloatArray, IntArray, running_totals
from evenly.questions.shape.histogram import MOST_SPAN, Histogram

_CHUNK = 2**13
_MOST_KEPT = 2**10
"""Of a chunk's windows, so many are looked at closely. Leaving any out is valid."""


def scales(histogram: Histogram) -> int:
    """How many widths, each twice the last, share a level. No sample has a say in it."""
    return min(histogram.size, 2 * MOST_SPAN).bit_length()


def doublings(histogram: Histogram) -> IntArray:
    """Widths much greater than the samples' span show nothing more."""
    return 2 ** np.arange(min(scales(histogram) - 1, histogram.span.bit_length() + 1))


def phases(widths: IntArray) -> IntArray:
    """How many cuts lie within one width."""
    return np.where(widths % 3 == 0, 3, np.minimum(widths, 2))


def crowded_cuts(histogram: Histogram, widths: IntArray) -> Iterator[tuple[IntArray, IntArray]]:
    """Cuts with enough samples near them, and the width of each, in chunks that fit the cache."""
    # Fewer samples than this could not stand out from so many windows, even beside 16 empty widths.
    crowd = math.floor(math.log(histogram.samples * scales(histogram), 17)) + 2
    widths = widths[widths >= histogram.shortest_run(crowd)]
    steps = widths // phases(widths)
    firsts = np.maximum((histogram.start - widths) // steps + 1, 1)
    stops = (np.minimum(histogram.stop + widths, histogram.size) - 1) // steps + 1
    # The cuts of all widths are numbered end to end, so that one array operation serves many.
    offsets = running_totals(np.maximum(stops - firsts, 0))
    for first in range(0, offsets[-1], _CHUNK):
        taken = np.diff(offsets.clip(first, first + _CHUNK))
        numbers = np.arange(first, first + taken.sum()) + (firsts - offsets[:-1]).repeat(taken)
        cuts, width = numbers * steps.repeat(taken), widths.repeat(taken)
        nearby = histogram.below(cuts + 2 * width) - histogram.below(cuts - width)
        if len(crowded := np.flatnonzero(nearby >= crowd)):
            yield cuts.take(crowded), width.take(crowded)


def thinned(strengths: FloatArray) -> IntArray:
    """The strongest of each few neighbours, so that one steep stretch cannot hide all others."""
    if len(strengths) <= _MOST_KEPT:
        return np.arange(len(strengths))
    group = math.ceil(len(strengths) / _MOST_KEPT)
    groups = np.append(strengths, np.full(-len(strengths) % group, -np.inf)).reshape(-1, group)
    return np.asarray(np.arange(0, len(strengths), group) + groups.argmax(axis=1))
