"""The testers side by side."""

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.pictures import panel
from evenly.pictures.panel import ALARM, BLUE, INK, MUTED, Panel
from evenly.planning.power_result import PowerTable

_POINTS = 8
_WIDEST = 3
_STYLES = [(BLUE, "o"), (ALARM, "s"), ("#1a7044", "^"), ("#7b4b94", "D"), (INK, "x"), (MUTED, "v")]


def power_panels(table: PowerTable) -> list[Panel]:
    needs = {name: row.samples_needed for name, row in table.methods.items() if row.samples_needed}
    return [_curves(table, needs), _sizes(table, needs)]


def _curves(table: PowerTable, needs: dict[str, int]) -> Panel:
    floor = table.settings.miss / 30
    best = min(needs.values())
    # One method that needs vastly more would squeeze the others together.
    last = max(needed for needed in needs.values() if needed <= _WIDEST * best)
    end = 1.5 * last
    marked = 0 < (table.samples or 0) <= end
    curves: dict[str, list[tuple[float, float]]] = {method: [] for method in table.methods}
    for index, (method, curve) in enumerate(curves.items()):
        # Curves often coincide, so each has its points at sizes of its own.
        for step in range(_POINTS + 1):
            size = max(2, round(end * (step + index / len(curves)) / _POINTS))
            curve.append((float(size), table.miss_at(method, size)))
            if curve[-1][1] < floor:
                break

    def draw(axes: Axes) -> None:
        axes.set(xlim=(0, end), yscale="log", ylim=(floor, 1.5))
        for (method, curve), (colour, marker) in zip(curves.items(), _STYLES, strict=True):
            points = np.transpose(curve)
            axes.plot(*points, color=colour, marker=marker, ms=5, mfc="white", lw=1.2, label=method)
        axes.axhline(table.settings.miss, color=INK, linestyle="--", linewidth=1)
        if marked and table.samples:
            axes.axvline(float(table.samples), color=INK, linestyle=":", linewidth=1)
        axes.set(xlabel="samples", ylabel="chance of a miss")
        panel.whole_ticks(axes.xaxis, 4)
        panel.log_ticks(axes.yaxis)
        panel.legend(axes)

    caption = (
        f"The chance that the worst source at distance {table.settings.epsilon:g} does not fail. "
        f"The dashed line is the target, {table.settings.miss:.3g}."
    )
    caption += " The dotted line is the size in the table." * marked
    return Panel("Misses as the sample grows", caption, draw, 3.6)


def _sizes(table: PowerTable, needs: dict[str, int]) -> Panel:
    rows = sorted(needs.items(), key=lambda row: row[1])
    if table.lower_bound:
        rows.insert(0, ("lower bound", table.lower_bound))

    def draw(axes: Axes) -> None:
        best = min(needs.values())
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
