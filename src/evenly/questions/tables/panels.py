"""The worst parts side by side."""

from collections.abc import Hashable, Mapping
from itertools import islice

from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.result import Result

_MOST_BARS = 12
_LONGEST_NAME = 20


def ranking_panel(parts: Mapping[Hashable, Result], noun: str, settings: Settings) -> Panel:
    worst = dict(islice(parts.items(), _MOST_BARS))

    def draw(axes: Axes) -> None:
        for row, part in enumerate(worst.values()):
            least, most = part.distance_at_least, part.distance_at_most
            colour = style.ALARM if part.verdict is Verdict.FAIL else style.BLUE
            axes.barh(row, most - least, 0.6, least, color=colour, edgecolor=colour)
        names = [style.lettered(axes, words.label(label), _LONGEST_NAME) for label in worst]
        axes.set_yticks(range(len(worst)), names, **style.LITERAL)
        epsilon = settings.epsilon
        axes.axvline(epsilon, color=style.INK, ls="--", label=f"epsilon {epsilon:g}")
        right = 1.1 * max(epsilon, *(part.distance_at_most for part in worst.values()))
        axes.set(xlim=(0, right), ylim=(len(worst) - 0.5, -0.5), xlabel="distance")
        style.legend(axes, 1)

    which = f"The worst {len(worst)} {noun}s" if len(parts) > len(worst) else f"Each {noun}"
    caption = (
        "Each bar runs between the confidence bounds on the distance, and is red where the "
        f"{noun} fails. A pass needs every bar to lie left of epsilon."
    )
    return Panel(which, caption, draw)
