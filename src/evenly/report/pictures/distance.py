"""The distances that a result leaves possible, beside epsilon."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BLUE, INK
from evenly.report.result import Result

_MOST_PANELS, _MOST_BARS = 4, 12


def with_distance(panels: list[Panel], result: Result) -> list[Panel]:
    """As many as a figure holds. The last is the distance, if the verdict rests on it."""
    if result.verdict in (Verdict.PASS, Verdict.INCONCLUSIVE) or result.settings.tolerance:
        return [*panels[: _MOST_PANELS - 1], distance_panel(result)]
    return panels[:_MOST_PANELS]


def distance_panel(result: Result) -> Panel:
    least, most = result.distance_at_least, result.distance_at_most
    span = f"still possible: {words.rounded_down(least)} to {words.rounded_up(most)}"
    where = " in each view covered" if result.scope == "views" else ""

    def draw(axes: Axes) -> None:
        _draw_bounds(axes, [result], result.settings, span)
        axes.set(xlabel=f"total variation distance{where}", yticks=[])

    caption = (
        "The bar runs between the confidence bounds on the true distance. A pass needs the "
        "whole bar to lie left of epsilon, and more samples shorten it."
    )
    return Panel("How far off the source can be", caption, draw, 1.6)


def ranking_panel(parts: Mapping[Hashable, Result], noun: str, settings: Settings) -> Panel:
    """The first few of a table's groups or columns, side by side."""
    worst = dict(list(parts.items())[:_MOST_BARS])

    def draw(axes: Axes) -> None:
        _draw_bounds(axes, list(worst.values()), settings)
        names = [style.lettered(axes, words.label(label), 20) for label in worst]
        axes.set_yticks(range(len(worst)), names, **style.LITERAL)
        axes.set_xlabel("distance")

    which = f"The worst {len(worst)} {noun}s" if len(parts) > len(worst) else f"Each {noun}"
    caption = (
        "Each bar runs between the confidence bounds on the distance, and is red where the "
        f"{noun} fails. A pass needs every bar to lie left of epsilon."
    )
    return Panel(which, caption, draw)


def _draw_bounds(
    axes: Axes, results: Sequence[Result], settings: Settings, label: str = ""
) -> None:
    """A bar for each result, from the top down, between its two bounds."""
    least = np.array([result.distance_at_least for result in results])
    most = np.array([result.distance_at_most for result in results])
    colours = [ALARM if result.verdict is Verdict.FAIL else BLUE for result in results]
    axes.barh(range(len(results)), most - least, 0.5, least, color=colours, ec=colours, label=label)
    axes.axvline(settings.epsilon, color=INK, ls="--", label=f"epsilon {settings.epsilon:g}")
    if tolerance := settings.tolerance:
        axes.axvline(tolerance, color=INK, ls=":", label=f"tolerance {tolerance:g}")
    right = min(1.2 * max(most.max(), settings.epsilon, tolerance), 1.01)
    axes.set(xlim=(0, right), ylim=(len(results) - 0.5, -0.5))
    style.legend(axes, 2)
