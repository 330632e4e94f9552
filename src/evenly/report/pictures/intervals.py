"""Observed beside expected in the order of the values, with the band that chance allows."""

import numpy as np
from matplotlib.axes import Axes

from evenly.core.arrays import FloatArray, IntArray, running_totals
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.band import Band
from evenly.report.pictures.style import ALARM, BAND, BLUE, LITERAL, MUTED
from evenly.views.intervals.views import IntervalViews

_BARS = 32
_LEFT_OUT = 5e-4
"""Of each tail. It joins the outermost bar."""
_TICKS = 4


def intervals_panel(views: IntervalViews, delta: float) -> Panel:
    cuts, places = _bars(views)
    seen, sizes = np.diff(views.below[cuts]), np.diff(views.layout.below[cuts])
    if views.others:
        # Given a bar's count in both samples, a binomial's band holds the hypergeometric's.
        rate = views.samples / (views.samples + views.others)
        bands = [Band.of(int(size), [rate], len(sizes), delta) for size in sizes]
        band = Band(*np.concatenate([[b.low, b.expected, b.high] for b in bands], axis=1))
        due = (sizes - seen) * (views.samples / views.others)
    else:
        band = Band.of(views.samples, np.clip(sizes, 0, 1), len(sizes), delta)
        due = band.expected
    beyond = (seen < band.low) | (seen > band.high)
    edges = np.arange(len(cuts), dtype=float) if places is None else places
    scale = (100 if places is None else 1) / np.diff(edges) / float(views.samples)
    middles, axis = (edges[1:] + edges[:-1]) / 2, views.cells.axis

    def draw(axes: Axes) -> None:
        low, high = np.maximum(band.low, 0) * scale, band.high * scale
        axes.stairs(high, edges, baseline=low, fill=True, color=BAND, label="chance")
        name = "first sample" if views.others else "expected"
        axes.stairs(due * scale, edges, baseline=None, color=MUTED, label=name)
        name = "second" if views.others else "observed"
        axes.plot(middles, seen * scale, "o", ms=3.5, color=BLUE, label=name, clip_on=False)
        if beyond.any():  # An empty line that is not clipped would stretch the layout.
            axes.plot(
                middles[beyond], (seen * scale)[beyond], "D", ms=5, color=ALARM, clip_on=False
            )
        axes.set(xlabel=axis.title, ylabel="% of samples" if places is None else "density")
        axes.set_ylim(bottom=0)
        if places is None:
            ticks = np.arange(1, len(cuts) - 1, max(1, -(-(len(cuts) - 2) // _TICKS)))
            names = [axis.edge(int(cut)) for cut in views.layout.cuts[cuts[ticks]]]
            axes.set_xticks(ticks, [style.lettered(axes, name, 12) for name in names], **LITERAL)
        style.legend(axes)

    caption = (
        "The outermost bars hold all that lies beyond them. If nothing differs, every mark stays "
        f"in the band in at least {style.confidence(delta)} of samples. A diamond is outside it."
    )
    return Panel(f"The samples by {axis.title}", caption, draw, alarming=bool(beyond.any()))


def _bars(views: IntervalViews) -> tuple[IntArray, FloatArray | None]:
    """The bins at which bars begin and end and, if a number line suits them, their places on it."""
    layout = views.layout
    bins = len(layout.sizes)
    reached = (running_totals(layout.masses) + views.below / views.samples) / 2
    places = views.cells.axis.positions(layout.cuts[1:-1])
    if places is not None and bins > 3:
        low, high = np.interp([_LEFT_OUT, 1 - _LEFT_OUT], reached[1:-1], places)
        inner = places.searchsorted(np.linspace(low, high, _BARS - 1)).clip(max=bins - 2)
        inner = inner[np.unique(places[inner], return_index=True)[1]]
        cuts = np.concatenate([[0], inner + 1, [bins]])
        # A long tail would squeeze the rest into one bar.
        if len(inner) > 2 and np.diff(layout.below[cuts]).max() < 0.4 * layout.below[-1]:
            steps = np.diff(places[inner])
            first, last = places[inner[0]] - steps[0], places[inner[-1]] + steps[-1]
            whole = 0.5 if views.cells.axis.first is not None and steps.min() >= 1 else 0
            return cuts, np.concatenate([[first], places[inner], [last]]) + whole
    if bins <= _BARS:
        return np.arange(bins + 1), None
    inner = running_totals(layout.masses).searchsorted(np.arange(1, _BARS) / _BARS - 1e-9)
    return np.unique([0, *inner, bins]), None
