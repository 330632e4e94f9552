"""A few named values or cells, and how far each is from where it should be."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BAND, BLUE, INK, LITERAL, MUTED
from evenly.views.builtin.extremes import Extremes
from evenly.views.check import Check

_MOST_CELLS = 6
_LINE = 62
"""In characters."""


class Departure(NamedTuple):
    name: str
    figures: str
    size: float
    alarming: bool


def cells_panel(check: Check, delta: float) -> Panel:
    """The most extreme cells of any view, in the words that its findings use."""
    # Whole values may be secrets, so no more are shown than a finding would name.
    most = check.most_named if isinstance(check, Extremes) else _MOST_CELLS
    limit = math.sqrt(2 * (math.log(2 * check.cells) - math.log(delta)))
    rows = []
    for index in np.argsort(-check.deviances, axis=None, kind="stable")[:most].tolist():
        cell = divmod(index, check.observed.shape[1])
        seen, expected = int(check.observed[cell]), float(check.expected[cell])
        size = math.copysign(math.sqrt(2 * check.deviances[cell]), seen - expected)
        due = words.number(expected) if expected >= 1e-3 else "0"
        figures = f"{words.number(seen)} against {due}"
        rows.append(Departure(check.subject(*cell)[0], figures, size, abs(size) > limit))
    caption = (
        "The counts in this view that are furthest from what was expected. A uniform source "
        f"keeps them all inside the band in at least {style.confidence(delta)} of samples."
    )
    title = f"{words.capitalised(check.name)}: the extremes"
    return departures_panel(
        title, caption, "standard deviations from the expected count", rows, limit
    )


def departures_panel(
    title: str, caption: str, axis: str, rows: Sequence[Departure], limit: float = 0
) -> Panel:
    def draw(axes: Axes) -> None:
        across = axes.get_yaxis_transform()
        font = {"transform": across, "va": "center", "fontsize": style.FONT_SIZE - 1, **LITERAL}
        for line, (name, figures, size, alarming) in enumerate(rows):
            colour = ALARM if alarming else BLUE
            axes.axhline(line, color=BAND, linewidth=0.8, zorder=0)
            if limit:
                axes.barh(line, 2 * limit, 0.3, -limit, color=BAND)
            axes.plot([0, 0], [line - 0.15, line + 0.15], color=MUTED, linewidth=1)
            axes.plot([0, size], [line, line], color=colour, linewidth=2)
            axes.plot(size, line, "o", color=colour, mfc=colour if alarming else "white", mew=1.5)
            name = style.lettered(axes, name, max(_LINE - len(figures), 12))
            axes.text(0, line - 0.38, name, color=INK, **font)
            axes.text(1, line - 0.38, figures, color=MUTED, ha="right", **font)
        reach = 1.06 * max([limit, *(abs(row.size) for row in rows)]) or 1
        axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.5, -0.8), yticks=[], xlabel=axis)
        axes.spines["left"].set_visible(False)

    return Panel(title, caption, draw, 0.8 + 0.42 * len(rows), any(row.alarming for row in rows))
