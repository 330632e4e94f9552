"""The distances that a result leaves possible, beside epsilon."""

from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.verdict import Verdict
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BLUE, INK
from evenly.report.result import Result

_MOST_PANELS = 4


def with_distance(panels: list[Panel], result: Result) -> list[Panel]:
    """As many as a figure holds. The last is the distance, if the verdict rests on it."""
    if result.verdict in (Verdict.PASS, Verdict.INCONCLUSIVE) or result.settings.tolerance:
        return [*panels[: _MOST_PANELS - 1], distance_panel(result)]
    return panels[:_MOST_PANELS]


def distance_panel(result: Result) -> Panel:
    least, most, settings = result.distance_at_least, result.distance_at_most, result.settings
    where = " in each view covered" if result.scope == "views" else ""

    def draw(axes: Axes) -> None:
        span = f"still possible: {words.rounded_down(least)} to {words.rounded_up(most)}"
        colour = ALARM if least > settings.tolerance else BLUE
        axes.barh(0, most - least, 0.4, least, color=colour, edgecolor=colour, label=span)
        axes.axvline(settings.epsilon, color=INK, ls="--", label=f"epsilon {settings.epsilon:g}")
        if settings.tolerance:
            label = f"tolerance {settings.tolerance:g}"
            axes.axvline(settings.tolerance, color=INK, ls=":", label=label)
        right = min(1.25 * max(most, settings.epsilon, settings.tolerance), 1.01)
        axes.set(xlim=(0, right), ylim=(-0.5, 0.5), yticks=[])
        axes.set_xlabel(f"total variation distance{where}")
        style.legend(axes, 2)

    caption = (
        "The bar runs between the confidence bounds on the true distance. A pass needs the "
        "whole bar to lie left of epsilon, and more samples shorten it."
    )
    return Panel("How far off the source can be", caption, draw, 1.6)
