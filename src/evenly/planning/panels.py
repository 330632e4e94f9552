"""The testers side by side."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.settings import Settings
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BLUE, INK, MUTED

_POINTS = 8
_WIDEST = 3
_STYLES = [(BLUE, "o"), (ALARM, "s"), ("#1a7044", "^"), ("#7b4b94", "D"), (INK, "x"), (MUTED, "v")]


def curves_panel(
    needs: dict[str, int | None],
    miss_at: Callable[[str, int], float],
    settings: Settings,
    samples: int | None,
) -> Panel:
    floor, sizes = settings.miss / 30, list(filter(None, needs.values()))
    # One method that needs vastly more would squeeze the others together.
    last = max(needed for needed in sizes if needed <= _WIDEST * min(sizes))
    end = 1.5 * last
    marked = 0 < (samples or 0) <= end
    curves: dict[str, list[tuple[float, float]]] = {method: [] for method in needs}
    for index, (method, curve) in enumerate(curves.items()):
        # Curves often coincide, so each has its points at sizes of its own.
        for step in range(_POINTS + 1):
            size = max(2, round(end * (step + index / len(curves)) / _POINTS))
            curve.append((float(size), miss_at(method, size)))
            if curve[-1][1] < floor:
                break

    def draw(axes: Axes) -> None:
        axes.set(xlim=(0, end), yscale="log", ylim=(floor, 1.5))
        for (method, curve), (colour, marker) in zip(curves.items(), _STYLES, strict=True):
            points = np.transpose(curve)
            axes.plot(*points, color=colour, marker=marker, ms=5, mfc="white", lw=1.2, label=method)
        axes.axhline(settings.miss, color=INK, linestyle="--", linewidth=1)
        if marked and samples:
            axes.axvline(float(samples), color=INK, linestyle=":", linewidth=1)
        axes.set(xlabel="samples", ylabel="chance of a miss")
        style.whole_ticks(axes.xaxis, 4)
        style.log_ticks(axes.yaxis)
        style.legend(axes)

    caption = (
        f"The chance that the worst source at distance {settings.epsilon:g} does not fail. "
        f"The dashed line is the target, {settings.miss:.3g}."
    )
    caption += " The dotted line is the size in the table." if marked else ""
    return Panel("Misses as the sample grows", caption, draw, 3.6)


def sizes_panel(needs: dict[str, int | None], lower_bound: int | None) -> Panel:
    rows = sorted(((name, size) for name, size in needs.items() if size), key=lambda row: row[1])
    best = rows[0][1]
    if lower_bound:
        rows.insert(0, ("lower bound", lower_bound))

    def draw(axes: Axes) -> None:
        for line, (name, needed) in enumerate(rows):
            # A method that needs vastly more runs off the edge, so that the others can be compared.
            length = min(needed / best, 3)
            fill = BLUE if name in needs else "white"
            axes.barh(line, length, 0.6, color=fill, edgecolor=BLUE)
            if needed > 3 * best:
                axes.plot([2.8, 2.86], [line + 0.4, line - 0.4], color="white", linewidth=4)
            axes.text(length + 0.05, line, words.number(needed), va="center", color=INK, size=9)
        axes.set_yticks(range(len(rows)), [name for name, _ in rows])
        axes.set(xlim=(0, 4.3), ylim=(len(rows) - 0.5, -0.5), xticks=[])
        axes.spines["bottom"].set_visible(False)

    caption = "The size from which each method keeps both error bounds. A broken bar is cut short."
    return Panel("Samples needed", caption, draw, 0.6 + 0.42 * len(rows))
