"""Heat maps of bits, token positions and shuffle positions."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from evenly.core.arrays import Array, FloatArray
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.band import Band
from evenly.report.pictures.style import INK
from evenly.views.check import Check

_MOST_CELLS = 64
"""Along each side, so that a mark on a cell can be seen."""
_MOST_WRITTEN_BITS = 128
_STRONGEST = 2.5
_DARK = 1.7
"""From this score on, a cell needs a white mark."""
_IN_A_CELL = {"ha": "center", "va": "center", "size": style.FONT_SIZE - 1.5}
_SHADES = LinearSegmentedColormap.from_list(
    "evenly",
    [(0, "#14406b"), (0.3, "#c9dcec"), (0.5, "#f8f8f6"), (0.7, "#f8dac4"), (1, "#a8340a")],
)


def table_panel(title: str, names: tuple[str, str], check: Check, delta: float) -> Panel:
    """A table of positions. Names are of the rows, then the columns."""
    height, width = check.observed.shape
    steps, caption = _steps(check.observed.shape), _caption(delta)
    rows = [check.subject(row, 0)[1][0] for row in range(0, height, steps[0])]
    columns = [check.subject(0, column)[1][1] for column in range(0, width, steps[1])]
    level = delta if max(steps) == 1 else delta / 2
    band = Band.of(check.trials, check.chance_table, check.cells, level)
    scores = _most_extreme(band.scores(check.observed), steps)
    if max(steps) > 1:
        # A block's total is a sum of independent coin flips, whose tails the binomial's bound.
        trials = check.trials * steps[0]
        seen, due = (_blocks(t, steps).sum(axis=(1, 3)) for t in (check.observed, check.expected))
        totals = Band.of(trials, due / float(trials), scores.size, level).scores(seen)
        scores = np.where(abs(scores) > np.maximum(abs(totals), 1), scores, totals)
        caption += f" Each square is the total of {steps[0]} by {steps[1]} cells, or one of them"
        caption += " that stands out more."
    return heat_panel(title, names, (rows, columns), scores, caption)


def heat_panel(
    title: str,
    names: tuple[str, str],
    labels: tuple[Sequence[Hashable], Sequence[Hashable]],
    shown: FloatArray,
    caption: str,
) -> Panel:
    """Chance allows scores from -1 to 1. Names and labels are of the rows, then the columns."""

    def draw(axes: Axes) -> None:
        _shade(axes, shown)
        size = float(np.clip(150 / max(shown.shape), 2.4, 7))
        for marker, chosen in (("+", shown > 1), ("_", shown < -1)):
            for colour, dark in ((INK, False), ("white", True)):
                rows, columns = np.nonzero(chosen & ((abs(shown) > _DARK) == dark))
                axes.plot(columns, rows, marker, color=colour, ms=size, mew=size / 5)
        axes.set(ylabel=names[0], xlabel=names[1])
        style.name_cells(axes.yaxis, labels[0], 16)
        style.name_cells(axes.xaxis, labels[1], 52)

    height = float(np.clip(1.6 + 0.2 * len(shown), 3.1, 4.4))
    return Panel(title, caption, draw, height, bool(abs(shown).max() > 1))


def bits_panel(shares: FloatArray, scores: FloatArray, delta: float) -> Panel:
    """`shares` say how often each bit was set, from the lowest."""
    written = len(scores) <= _MOST_WRITTEN_BITS
    width = min(len(scores), 8) if written else 32
    grid = np.append(scores, np.zeros(-len(scores) % width)).reshape(-1, width)
    starts = range(0, len(scores), width)
    if not written:
        names, steps = ("first bit of the row", "bits after it"), _steps(grid.shape)
        shown, caption = _most_extreme(grid, steps), _caption(delta)
        caption += f" Each row shows the extremes of {steps[0]} rows." if steps[0] > 1 else ""
        return heat_panel("Single bits", names, (starts[:: steps[0]], range(width)), shown, caption)

    def draw(axes: Axes) -> None:
        _shade(axes, np.where(np.arange(grid.size).reshape(grid.shape) < len(scores), grid, np.nan))
        for bit, (share, score) in enumerate(zip(shares, scores, strict=True)):
            mark = "+" if score > 1 else "\N{MINUS SIGN}" if score < -1 else ""
            text = f"{100 * share:.1f}".replace("100.0", "100") + mark
            colour, weight = "white" if abs(score) > _DARK else INK, "bold" if mark else "normal"
            axes.text(bit % width, bit // width, text, _IN_A_CELL, color=colour, weight=weight)
        spans = [f"bits {start}-{min(start + width, len(scores)) - 1}" for start in starts]
        axes.set_yticks(range(len(starts)), spans)
        axes.set_xticks(range(width), [f"+{offset}" for offset in range(width)])

    caption = f"The percentage of samples in which each bit was set. {_caption(delta)}"
    height = 1.1 + len(grid) * (0.45 if len(grid) <= 4 else 0.25)
    return Panel("Single bits", caption, draw, height, bool(abs(scores).max() > 1))


def _shade(axes: Axes, scores: FloatArray) -> None:
    image = axes.imshow(
        scores, _SHADES, vmin=-_STRONGEST, vmax=_STRONGEST, aspect="auto", interpolation="none"
    )
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    key = axes.figure.colorbar(image, ax=axes, location="top", aspect=45, pad=0.02)
    names = ["\N{MINUS SIGN} too rare", "chance allows", "+ too common"]
    key.set_ticks([-1.75, 0, 1.75], labels=names, color=INK, fontsize=style.FONT_SIZE - 1)
    key.ax.tick_params(length=0)
    key.ax.vlines([-1, 1], 0, 1, INK, linewidth=1)
    key.ax.spines[:].set_visible(False)


def _caption(delta: float) -> str:
    return (
        "Cells marked + or \N{MINUS SIGN} are beyond chance: a uniform source has none in at "
        f"least {style.confidence(delta)} of samples."
    )


def _steps(shape: tuple[int, ...]) -> list[int]:
    return [math.ceil(length / _MOST_CELLS) for length in shape]


def _blocks(table: Array, steps: list[int]) -> Array:
    """Axes 1 and 3 run within a block."""
    height, width = steps
    padded = np.pad(table, [(0, -len(table) % height), (0, -table.shape[1] % width)])
    return padded.reshape(len(padded) // height, height, -1, width)


def _most_extreme(scores: FloatArray, steps: list[int]) -> FloatArray:
    blocks = _blocks(scores, steps)
    lowest, highest = blocks.min(axis=(1, 3)), blocks.max(axis=(1, 3))
    extremes: FloatArray = np.where(highest >= -lowest, highest, lowest)
    return extremes
