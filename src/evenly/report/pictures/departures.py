"""A few named values or cells, and how far each is from where it should be."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BAND, BLUE, INK, LITERAL, MUTED

_LINE = 62
"""In characters."""


class Departure(NamedTuple):
    name: str
    figures: str
    size: float
    alarming: bool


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
