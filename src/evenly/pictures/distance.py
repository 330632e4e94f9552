"""The distances that a result leaves possible, beside epsilon."""

from matplotlib.axes import Axes

from evenly.core import words
from evenly.pictures import panel
from evenly.pictures.panel import ALARM, BLUE, INK, Panel
from evenly.report.result import Result


def distance_panel(result: Result) -> Panel:
    least, most, settings = result.distance_at_least, result.distance_at_most, result.settings
    where = " in each view covered" * (getattr(result, "scope", "") == "views")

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
        panel.legend(axes, 2)

    caption = (
        "The bar runs between the confidence bounds on the true distance. A pass needs the "
        "whole bar to lie left of epsilon, and more samples shorten it."
    )
    return Panel("How far off the source can be", caption, draw, 1.6)
