"""The number of colliding pairs, against its distribution."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes

from evenly.core import words
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.style import ALARM, BLUE, CHANCE, INK
from evenly.tails.critical_values import usual_pairs
from evenly.tails.pairs import PairDistribution

_MOST_BARS = 40
_UNSEEN_TAIL = 2e-4
_FURTHEST = 5
"""In widths of the distribution. A count beyond is pointed at, so that the shape still shows."""


def pairs_panel(size: int, samples: int, pairs: int | None, delta: float) -> Panel:
    """`pairs` is the number that were seen, if there is a sample."""
    law = PairDistribution(size, samples)
    low, high = usual_pairs(size, samples, delta / 2)
    first, last = usual_pairs(size, samples, min(delta / 2, _UNSEEN_TAIL))
    step = math.ceil((last + 1 - first) / _MOST_BARS)
    edges = range(first, max(last, first + 3) + step + 1, step)
    chances = np.maximum(-np.diff([law.at_least(edge) for edge in edges]), 0)
    # Long numbers that differ only in their last digits make poor ticks, and floats lose them.
    origin = round(law.mean) if first > 10**5 and first > 20 * (last - first) else 0
    alarming = pairs is not None and not low <= pairs <= high

    def draw(axes: Axes) -> None:
        places = np.array([edge - origin for edge in edges], float) - 0.5
        axes.axvspan(low - origin - 0.5, high - origin + 0.5, **CHANCE)
        width = (0.84 if len(chances) > 8 else 0.5) * step
        axes.bar(places[:-1] + step / 2, chances, width, color=BLUE, label="a uniform source")
        left, right, top = places[0], places[-1], chances.max()
        if pairs is not None:
            note = f"{words.number(pairs)} seen"
            shown = _mark(axes, float(pairs - origin), (left, right), 1.12 * top, note, alarming)
            left, right = min(left, shown), max(right, shown)
        margin = (right - left) / 25
        axes.set(xlim=(left - margin, right + margin), ylim=(0, 1.22 * top), ylabel="probability")
        less = f"pairs, less the {words.number(origin)} expected"
        axes.set_xlabel(less if origin else "pairs of equal samples")
        style.whole_ticks(axes.xaxis, 5 if max(-left, right) < 10**6 else 4)
        style.legend(axes)

    caption = (
        f"The bars are the distribution for {words.counted(samples, 'uniform sample')}, "
        f"and the band holds at least {style.confidence(delta)} of it. Any bias adds pairs, "
        "on average; too few mean that the samples are not independent."
    )
    return Panel("Colliding pairs", caption, draw, alarming=alarming)


def two_laws_panel(
    laws: Mapping[str, Callable[[int], float]], span: range, threshold: int, caption: str
) -> Panel:
    """Each law gives the chance of fewer pairs than a number."""
    step = math.ceil(len(span) / (2 * _MOST_BARS))
    # One edge falls on the threshold, so that no bar lies on both sides of it.
    edges = range(span.start - (span.start - threshold) % step, span.stop + step, step)
    chances = {name: np.maximum(np.diff([*map(below, edges)]), 0) for name, below in laws.items()}

    def draw(axes: Axes) -> None:
        places = np.array(edges, float) - 0.5
        for (name, bars), colour in zip(chances.items(), (BLUE, ALARM), strict=True):
            axes.stairs(bars, places, fill=True, color=colour, alpha=0.55, label=name)
        axes.axvline(threshold - 0.5, color=INK, linestyle="--", label="threshold")
        axes.set(xlabel="pairs of equal samples", ylabel="probability")
        style.whole_ticks(axes.xaxis, 4)
        style.legend(axes)

    return Panel("Colliding pairs", caption, draw)


def _mark(
    axes: Axes, seen: float, bars: tuple[float, float], height: float, note: str, alarming: bool
) -> float:
    """Returns where the mark was put."""
    reach, colour = _FURTHEST * (bars[1] - bars[0]), ALARM if alarming else INK
    on_left = seen < sum(bars) / 2
    if bars[0] - reach <= seen <= bars[1] + reach:
        axes.plot([seen] * 2, [0, height], "-o", color=colour, markevery=[1], linewidth=2)
    else:
        seen = bars[0] - reach / 6 if on_left else bars[1] + reach / 6
        axes.plot(seen, height, "<" if on_left else ">", color=colour, markersize=9)
        note += ", off the scale"
    axes.annotate(
        note,
        (seen, height),
        (8 if on_left else -8, 0),
        textcoords="offset points",
        ha="left" if on_left else "right",
        va="center",
        color=colour,
        fontsize=style.FONT_SIZE,
        fontweight="bold",
    )
    return seen
