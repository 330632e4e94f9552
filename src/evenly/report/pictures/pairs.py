"""The number of colliding pairs, against its distribution."""

import math

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.core.profile import Profile
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BAND, BLUE, INK
from evenly.tails.critical_values import usual_pairs
from evenly.tails.pairs import PairDistribution

_MOST_BARS = 40
_UNSEEN_TAIL = 2e-4
_FURTHEST = 5
"""In widths of the distribution. A count beyond is pointed at, so that the shape still shows."""


def pairs_panel(profile: Profile, size: int, delta: float) -> Panel:
    law = PairDistribution(size, profile.samples)
    low, high = usual_pairs(size, profile.samples, delta / 2)
    first, last = usual_pairs(size, profile.samples, min(delta / 2, _UNSEEN_TAIL))
    step = math.ceil((last + 1 - first) / _MOST_BARS)
    edges = range(first, max(last, first + 3) + step + 1, step)
    chances = np.maximum(-np.diff([law.at_least(edge) for edge in edges]), 0)
    # Long numbers that differ only in their last digits make poor ticks, and floats lose them.
    origin = round(law.mean) if first > 10**5 and first > 20 * (last - first) else 0
    alarming = not low <= profile.pairs <= high

    def draw(axes: Axes) -> None:
        places = np.array([edge - origin for edge in edges], float) - 0.5
        band = low - origin - 0.5, high - origin + 0.5
        axes.axvspan(*band, color=BAND, linewidth=0, label="chance allows")
        middles = places[:-1] + step / 2
        axes.bar(
            middles,
            chances,
            (0.84 if len(chances) > 8 else 0.5) * step,
            color=BLUE,
            label="a uniform source",
        )
        seen, reach = float(profile.pairs - origin), _FURTHEST * (places[-1] - places[0])
        shown = min(max(seen, places[0] - reach), places[-1] + reach)
        left, right = min(places[0], shown), max(places[-1], shown)
        top, colour = chances.max(), ALARM if alarming else INK
        note, on_left = f"{words.number(profile.pairs)} seen", shown < (left + right) / 2
        if shown == seen:
            axes.plot([shown] * 2, [0, 1.12 * top], "-o", color=colour, markevery=[1], linewidth=2)
        else:
            shown = places[0] - reach / 6 if on_left else places[-1] + reach / 6
            left, right = min(places[0], shown), max(places[-1], shown)
            axes.plot(shown, 1.12 * top, "<" if on_left else ">", color=colour, markersize=9)
            note += ", off the scale"
        axes.annotate(
            note,
            (shown, 1.12 * top),
            (8 if on_left else -8, 0),
            textcoords="offset points",
            ha="left" if on_left else "right",
            va="center",
            color=colour,
            fontsize=style.FONT_SIZE,
            fontweight="bold",
        )
        margin = (right - left) / 25
        axes.set(xlim=(left - margin, right + margin), ylim=(0, 1.22 * top), ylabel="probability")
        beyond = f", less the {words.number(origin)} expected" if origin else ""
        axes.set_xlabel(f"pairs{beyond}" if origin else "pairs of equal samples")
        style.whole_ticks(axes.xaxis, 5 if max(-left, right) < 10**6 else 4)
        style.legend(axes)

    caption = (
        f"The bars are the distribution for {words.counted(profile.samples, 'uniform sample')}, "
        f"and the band holds at least {style.confidence(delta)} of it. Any bias adds pairs, "
        "on average; too few mean that the samples are not independent."
    )
    return Panel("Colliding pairs", caption, draw, alarming=alarming)
