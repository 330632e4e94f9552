"""A few named values or cells, and how far each is from where it should be."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory

from evenly.core import words
from evenly.core.shares import percent
from evenly.pictures import panel
from evenly.pictures.panel import ALARM, BAND, BLUE, INK, LITERAL, MUTED, Panel
from evenly.questions.closeness.result import ClosenessResult
from evenly.questions.comparison.moves import Move, from_both_sides
from evenly.questions.comparison.result import ComparisonResult
from evenly.views.builtin.extremes import Extremes
from evenly.views.check import Check

_MOST_CELLS = 6
_MOST_MOVES = 8
_LINE = 62
"""In characters."""
_SHORTEST_SECRET = 14


class _Departure(NamedTuple):
    name: str
    figures: str
    size: float
    alarming: bool


def moves_panel(result: ComparisonResult) -> Panel:
    two_samples = isinstance(result, ClosenessResult)
    named = {label for finding in result.findings for label in finding.labels}

    def departure(move: Move) -> _Departure:
        name = panel.name_of(move.label)
        # Weights list their labels openly, but two samples may hold anything.
        if isinstance(result, ClosenessResult) and move.label not in named:
            seen = move.count + round(move.expected_share * result.sizes[0])
            name = _discreet(move.label, seen)
        before, after = move.expected_share, move.observed_share
        figures = f"{percent(before, after)} \N{RIGHTWARDS ARROW} {percent(after, before)}"
        return _Departure(
            name, figures, 100 * (after - before), move.pvalue <= result.settings.delta
        )

    rows = list(map(departure, from_both_sides(result.moved, _MOST_MOVES)))
    change = "from the first sample to the second" if two_samples else "from its weight"
    caption = (
        f"How each value's share moved {change}. The order allows for noise, and a solid mark "
        "is a move that chance does not explain even taken alone."
    )
    return _panel("The values that moved most", caption, "change in percentage points", rows)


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
        rows.append(_Departure(check.subject(*cell)[0], figures, size, abs(size) > limit))
    caption = (
        "The counts in this view that are furthest from what was expected. A uniform source "
        f"keeps them all inside the band in at least {panel.confidence(delta)} of samples."
    )
    title = f"{check.name[:1].upper()}{check.name[1:]}: the extremes"
    return _panel(title, caption, "standard deviations from the expected count", rows, limit)


def _discreet(label: Hashable, seen: int) -> str:
    """Only the start of what could be a token: a long unbroken word, or a value seldom seen."""
    if isinstance(label, tuple):
        return f"({', '.join(_discreet(part, seen) for part in label)})"
    name = label.hex() if isinstance(label, bytes) else panel.name_of(label)
    if (len(name) >= _SHORTEST_SECRET and " " not in name) or (seen <= 2 and len(name) > 5):
        return name[: min(8, len(name) // 3)] + "…"
    return name


def _panel(
    title: str, caption: str, axis: str, rows: Sequence[_Departure], limit: float = 0
) -> Panel:
    def draw(axes: Axes) -> None:
        across = blended_transform_factory(axes.transAxes, axes.transData)
        style = {"transform": across, "va": "center", "fontsize": panel.FONT_SIZE - 1, **LITERAL}
        for line, (name, figures, size, alarming) in enumerate(rows):
            colour = ALARM if alarming else BLUE
            axes.axhline(line, color=BAND, linewidth=0.8, zorder=0)
            if limit:
                axes.barh(line, 2 * limit, 0.3, -limit, color=BAND)
            axes.plot([0, 0], [line - 0.15, line + 0.15], color=MUTED, linewidth=1)
            axes.plot([0, size], [line, line], color=colour, linewidth=2)
            axes.plot(size, line, "o", color=colour, mfc=colour if alarming else "white", mew=1.5)
            name = panel.lettered(axes, name, max(_LINE - len(figures), 12))
            axes.text(0, line - 0.38, name, color=INK, **style)
            axes.text(1, line - 0.38, figures, color=MUTED, ha="right", **style)
        reach = 1.06 * max([limit, *(abs(row.size) for row in rows)]) or 1
        axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.5, -0.8), yticks=[], xlabel=axis)
        axes.spines["left"].set_visible(False)

    return Panel(title, caption, draw, 0.8 + 0.42 * len(rows), any(row.alarming for row in rows))
