"""The counts beside the fitted member, and the witness of a fail."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.shape.fits import Member
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BAND, BLUE, INK

_MOST_BARS = 100
_LARGEST_TICK = 10**8
_NARROW = 0.1
"""A witness that covers less of the samples' span gets a picture of its own."""


def shape_panels(
    histogram: Histogram, member: Member, kind: str, witnesses: list[Witness]
) -> list[Panel]:
    start, stop = histogram.start, histogram.stop
    marked = next((one for one in witnesses if one.stretches), None)
    stretches = [_places(histogram, values) for values in marked.stretches] if marked else []
    low, high = min([stop, *(a for a, _ in stretches)]), max([start, *(b for _, b in stretches)])
    reach = histogram.span
    whole = max(min(start, low), start - reach), min(max(stop, high), stop + reach)
    caption = f"The samples for each value, beside the {kind} law that fits them best."
    if marked:
        caption += f" The thick lines are the witness: {marked.text}."
    draw = partial(_draw_counts, histogram, member, kind, stretches)
    title = "The counts and the fitted law"
    panels = [Panel(title, caption, partial(draw, whole), alarming=bool(marked))]
    panels += [_heaping_panel(histogram, one) for one in witnesses if one.period]
    if marked and marked.check != "fit" and high - low < _NARROW * reach:
        near = max(2 * low - high, 0), min(2 * high - low, histogram.size)
        caption = f"{words.capitalised(marked.text)}."
        panels.append(Panel("The witness, close up", caption, partial(draw, near), alarming=True))
    return panels


def _places(histogram: Histogram, values: range) -> tuple[int, int]:
    first, last = (histogram.domain.values.index(values[at]) - histogram.origin for at in (0, -1))
    start = min(max(first, 0), histogram.size - 1)
    return start, min(max(last, start) + 1, histogram.size)


def _draw_counts(
    histogram: Histogram,
    member: Member,
    kind: str,
    stretches: list[tuple[int, int]],
    shown: tuple[int, int],
    axes: Axes,
) -> None:
    start, stop = shown
    values, median = histogram.values(start, stop), histogram.quantiles(np.array([0.5]))[0]
    # A long tail would leave all else in the first bar.
    logs = stop - start > _MOST_BARS and 0 <= median - start < (stop - start) / 20
    if logs:
        edges = start - 1 + np.unique(np.geomspace(1, stop - start + 1, 60).round().astype(int))
    else:
        edges = np.append(np.arange(start, stop, math.ceil((stop - start) / _MOST_BARS)), stop)
    shifted = max(abs(values[0]), abs(values[-1])) > _LARGEST_TICK or (logs and values[0] != 1)
    offset = values[0] - int(logs) if shifted else 0

    def position(places: IntArray) -> FloatArray:
        return (values[0] - offset) + (places - start - 0.5) * float(values.step)

    widths, sides = np.diff(edges), position(edges)
    seen = histogram.between(edges) / widths
    running = np.append(0, member.chances.cumsum()) * histogram.samples
    fitted = np.diff(running.take(edges - member.start, mode="clip")) / widths
    if logs:
        axes.set(xscale="log", yscale="log")
        axes.set_ylim(seen[seen > 0].min() / 3, 2 * max(seen.max(), fitted.max()))
        sides[0] = max(sides[0], 0.5)
        style.log_ticks(axes.xaxis)
        style.log_ticks(axes.yaxis)
    else:
        style.whole_ticks(axes.xaxis)
    axes.stairs(seen, sides, fill=True, facecolor=BAND, label="seen")
    axes.stairs(seen, sides, color=BLUE, lw=0.7)
    listed = (edges[1:] > member.start) & (edges[:-1] < member.start + len(member.chances))
    middles, marker = (sides[1:] + sides[:-1]) / 2, "." if len(widths) <= 30 else ""
    axes.plot(middles[listed], fitted[listed], color=INK, marker=marker, label=f"fitted {kind}")
    for index, stretch in enumerate(np.array(stretches)):
        height = histogram.between(stretch) / np.diff(stretch)
        ends, label = np.clip(position(stretch), sides[0], sides[-1]), "" if index else "witness"
        axes.plot(ends, height.repeat(2), color=ALARM, lw=3.5, solid_capstyle="butt", label=label)
    sign = "-" if offset > 0 else "+"
    axes.set_xlabel(f"value {sign} {words.label(abs(offset))}" if offset else "value")
    axes.set(xlim=(sides[0], sides[-1]), ylabel="samples for each value")
    style.legend(axes)


def _heaping_panel(histogram: Histogram, witness: Witness) -> Panel:
    period = witness.period
    modulus = period * histogram.domain.values.step
    counts = np.bincount(histogram.places % period, histogram.counts, period)
    remainders = [value % modulus for value in histogram.values(0, period)]
    order = np.argsort(remainders)

    def draw(axes: Axes) -> None:
        colours = [ALARM if count == counts.max() else BLUE for count in counts[order]]
        axes.bar(range(len(order)), counts[order], color=colours)
        axes.axhline(witness.expected, color=INK, ls="--", label="without heaping")
        axes.set(xlabel=f"remainder after dividing by {modulus}", ylabel="samples")
        style.name_cells(axes.xaxis, sorted(remainders), 48)
        style.legend(axes)

    return Panel("The heaped values", f"{words.capitalised(witness.text)}.", draw, alarming=True)
