"""The picture of a dependence."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from evenly.core import words
from evenly.order.check import Dependence
from evenly.order.signs import Trace
from evenly.report.base import Panel
from evenly.report.pictures import style

_GRID_KEY = "Independent draws would leave every cell near 1."


def order_panel(dependence: Dependence) -> Panel:
    trace, text = dependence.trace, dependence.finding.text
    caption = f"{words.capitalised(text)}."
    if trace.x is None:
        return Panel(trace.title, f"{caption} {_GRID_KEY}", partial(_grid, trace), 3.8, True)
    return Panel(trace.title, caption, partial(_line, trace), alarming=not dependence.excused)


def _line(trace: Trace, axes: Axes) -> None:
    x = np.asarray(trace.x)
    expected = np.broadcast_to(trace.expected, x.shape)
    axes.plot(x, expected, "--", color=style.MUTED, label=trace.expected_label)
    axes.plot(x, trace.y, "o", color=style.ALARM, markersize=4, label="seen")
    axes.set(xlabel=trace.x_label, ylabel=trace.y_label)
    style.whole_ticks(axes.xaxis)
    if trace.y_label == "share":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(axes)


def _grid(trace: Trace, axes: Axes) -> None:
    reach = float(np.abs(trace.y - 1).max()) or 1.0
    reach = min(reach, 1.0)
    image = axes.imshow(trace.y, "RdBu_r", vmin=1 - reach, vmax=1 + reach, aspect="auto")
    bar = axes.figure.colorbar(image, ax=axes, format=style.tick)
    bar.set_label("times as often as by chance", color=style.INK, fontsize=style.FONT_SIZE - 1)
    bar.ax.tick_params(labelsize=style.FONT_SIZE - 1)
    axes.set(xlabel=trace.x_label, ylabel=trace.y_label)
    style.name_cells(axes.xaxis, trace.cells, 48)
    style.name_cells(axes.yaxis, trace.cells, 16)
