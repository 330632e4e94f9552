"""Counts in the band that chance allows: one by one, or as a histogram when there are many."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.profile import Profile
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.band import Band
from evenly.report.pictures.style import ALARM, BLUE, CHANCE, INK, MUTED
from evenly.tails import binomial

_MOST_STEMS = 64
_MOST_VECTOR_MARKS = 512
_MOST_BARS = 48
_LARGEST_DOMAIN = 10**100


def counts_panel(
    title: str, axis: str, labels: Sequence[Hashable], counts: Array, band: Band, delta: float
) -> Panel:
    scores = band.scores(counts)
    # Plain counts need one expected value, and ticks short enough to tell apart.
    plain = np.allclose(band.expected, band.expected[0], 1e-9, 0) and band.expected[0] < 1e8
    base = np.zeros(len(counts)) if plain else band.expected
    places, edges = np.arange(len(counts)), (np.arange(len(counts))[:, None] + [-0.5, 0.5]).ravel()
    heights, expected = counts - base, band.expected - base

    def draw(axes: Axes) -> None:
        many = len(counts) > _MOST_VECTOR_MARKS
        limits = np.array([np.maximum(band.low, 0), band.high]) - base
        axes.fill_between(edges, *limits.repeat(2, axis=1), rasterized=many, **CHANCE)
        axes.axhline(expected[0], color=MUTED, linewidth=1, label="expected")
        beyond = abs(scores) > 1
        few = beyond.sum() <= _MOST_STEMS
        stems = (beyond & few) | (len(counts) <= _MOST_STEMS)
        colours = np.where(beyond[stems], ALARM, BLUE).tolist()
        axes.vlines(places[stems], expected[stems], heights[stems], colours, linewidth=1.2)
        size = float(np.clip(36 / math.sqrt(len(counts)), 1.5, 7))
        marks = {"o": abs(scores) <= 1, "^": scores > 1, "v": scores < -1}
        for marker, chosen in marks.items():
            colour, scale = (BLUE, size) if marker == "o" else (ALARM, max(size + 2.5, 7 * few))
            points = places[chosen], heights[chosen]
            axes.plot(*points, marker, color=colour, ms=scale, mew=0, rasterized=many)
        if beyond.any():
            axes.plot([], [], "^" if scores.max() > 1 else "v", color=ALARM, label="beyond chance")
        axes.set(xlabel=axis, ylabel="times seen" if plain else "times seen, less expected")
        axes.margins(x=0.02, y=0.08)
        style.whole_ticks(axes.yaxis)
        style.name_cells(axes.xaxis, labels, 48)
        style.legend(axes)

    caption = style.band_promise("every count", delta)
    wordy = any(isinstance(label, str) and len(label) > 6 for label in labels[:_MOST_STEMS])
    return Panel(title, caption, draw, 3.7 if wordy else 3.1, bool(abs(scores).max() > 1))


def histogram_panel(profile: Profile, size: int, delta: float) -> Panel:
    """It needs no labels, and takes the same time for any number of values."""
    size, dense = min(size, _LARGEST_DOMAIN), size <= 20 * profile.samples
    band = Band.of(profile.samples, [1 / size], size, delta)
    low, high = float(band.low[0]), float(band.high[0])
    values_by_count = profile.as_mapping()
    if dense and size > profile.distinct:
        values_by_count[0] = size - profile.distinct
    least, most, reach = min(values_by_count), max(values_by_count), max(2 * (high - low), 12)
    first = math.ceil(max(min(least, low), low - reach, 0 if dense else 1))
    last = math.floor(min(max(most, high + 1), high + reach))
    step = math.ceil((last + 1 - first) / _MOST_BARS)
    edges = np.array(range(first, last + step + 1, step), float)
    counts = np.clip(np.array(list(values_by_count), float), first, last)
    values = np.histogram(counts, edges, weights=np.array(list(values_by_count.values()), float))[0]
    expected = -np.diff(binomial.at_least(edges, float(profile.samples), 1 / size)) * float(size)

    def draw(axes: Axes) -> None:
        middles = edges[:-1] + (step - 1) / 2
        outside = (edges[1:] - 1 < low) | (edges[:-1] > high)
        axes.axvspan(max(low, first - 0.5), high, **CHANCE)
        axes.bar(middles, values, 0.84 * step, color=np.where(outside, ALARM, BLUE), log=True)
        axes.plot(middles, np.maximum(expected, 1e-3), ".-", color=INK, lw=1, label="expected")
        axes.set_ylim(0.4, 4 * max(values.max(), expected.max()))
        for end, count, side in ((0, least, "left"), (-1, most, "right")):
            if not first <= count <= last:
                note = f"{'up' if end else 'down'} to {words.number(count)}"
                place = middles[end], 1.3 * values[end]
                axes.text(*place, note, ha=side, va="bottom", color=ALARM, fontweight="bold")
        axes.set(xlabel="times seen", ylabel="values")
        style.whole_ticks(axes.xaxis, 5 if last < 10**5 else 3)
        style.log_ticks(axes.yaxis)
        style.legend(axes)

    caption = "The bars show how many values were seen each number of times. "
    caption += style.band_promise("every value", delta)
    if least < first or most > last:
        caption += " The end bars hold all that lies beyond."
    return Panel("Values by their count", caption, draw, alarming=least < low or most > high)
