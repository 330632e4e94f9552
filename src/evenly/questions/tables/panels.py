"""The worst parts side by side."""

from collections.abc import Hashable, Mapping
from itertools import islice

from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.settings import Settings
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.distance import draw_bounds
from evenly.report.result import Result

_MOST_BARS = 12
_LONGEST_NAME = 20


def ranking_panel(parts: Mapping[Hashable, Result], noun: str, settings: Settings) -> Panel:
    worst = dict(islice(parts.items(), _MOST_BARS))

    def draw(axes: Axes) -> None:
        draw_bounds(axes, list(worst.values()), settings)
        names = [style.lettered(axes, words.label(label), _LONGEST_NAME) for label in worst]
        axes.set_yticks(range(len(worst)), names, **style.LITERAL)
        axes.set_xlabel("distance")

    which = f"The worst {len(worst)} {noun}s" if len(parts) > len(worst) else f"Each {noun}"
    caption = (
        "Each bar runs between the confidence bounds on the distance, and is red where the "
        f"{noun} fails. A pass needs every bar to lie left of epsilon."
    )
    return Panel(which, caption, draw)
