"""The look that all pictures share.

Colour only ever repeats what shape, fill or position already says. Nothing here changes
matplotlib's global settings.
"""

import io
from collections.abc import Hashable, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any

from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.figure import Figure

from evenly.core import words
from evenly.report.base import Panel

INK, MUTED, BLUE, BAND, ALARM = "#1c2430", "#66707d", "#2b6ca3", "#d9e4ee", "#c2410c"
WIDTH = 5.0
"""In inches. Shrunk to a phone's width, the text can still be read."""
FONT_SIZE = 10
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""For any text that may hold a user's label."""
CHANCE: dict[str, Any] = {"color": BAND, "linewidth": 0, "label": "chance allows"}
_SHORTEST_SECRET = 14


class Sheet(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


class BrowserSheet(Figure):
    """A figure whose text a browser sets, with fonts of its own."""


def paint(panel: Panel, axes: Axes) -> None:
    axes.set_facecolor("white")
    axes.grid(False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(MUTED)
    axes.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=FONT_SIZE - 1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=INK, fontsize=FONT_SIZE)
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(tick)
    panel.draw(axes)


def legend(axes: Axes, columns: int = 3) -> None:
    """Above the data, where it can hide nothing."""
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize=FONT_SIZE - 1,
        labelcolor=INK,
        borderaxespad=0.2,
        borderpad=0,
        columnspacing=1.2,
        handletextpad=0.5,
        handlelength=1.6,
    )


def tick(value: float, _position: object = None) -> str:
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.4g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return f"{value:,.10g}"


def whole_ticks(axis: Axis, most: int = 5) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=True))


def log_ticks(axis: Axis) -> None:
    """Matplotlib's own labels are formulas, and its parser of those is not safe among threads."""
    axis.set_major_locator(ticker.LogLocator(numticks=6))
    axis.set_major_formatter(tick)
    axis.set_minor_locator(ticker.NullLocator())


def name_cells(axis: Axis, labels: Sequence[Hashable], room: int) -> None:
    """Label cells 0, 1, 2... or as many as fit: `room` is in characters, or lines if upright."""
    upright, step = isinstance(axis, YAxis), 1
    numbers = isinstance(labels[0], Number)
    while True:
        places = range(0, len(labels), step)
        if len(places) <= room:
            names = [lettered(axis.axes, name_of(labels[place]), 16) for place in places]
            flat = upright or len(names) * (max(map(len, names)) + 1) <= room
            # Every number need not be named, but every word should be.
            if flat or (len(names) <= room // 2 and not numbers and max(map(len, names)) > 3):
                break
        step += step if numbers else 1
    slant: dict[str, Any] = (
        {} if flat else {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
    )
    axis.set_ticks(places, names, **LITERAL, **slant)


def name_of(label: Hashable) -> str:
    if isinstance(label, str):
        return label if label.strip() == label != "" else f"'{label}'"
    if isinstance(label, Decimal):
        return str(label).replace("E+", "e")
    return label.hex() if isinstance(label, bytes) else words.label(label)


def lettered(axes: Axes, text: str, longest: int) -> str:
    """Text that can be set: what is unprintable, or in none of the fonts, is spelled as escapes."""
    text = words.printable(shortened(text, longest))
    if not text.isascii() and not isinstance(axes.get_figure(root=True), BrowserSheet):
        families = font_manager.FontProperties().get_family()
        paths = [
            font_manager.findfont(font_manager.FontProperties(family=[name])) for name in families
        ]
        fonts = list(map(font_manager.get_font, paths))
        text = "".join(
            c if any(font.get_char_index(ord(c)) for font in fonts) else ascii(c)[1:-1]
            for c in text
        )
    return shortened(text, longest)


def shortened(text: str, longest: int) -> str:
    """Labels often differ only at the end, so the middle goes."""
    kept = (longest - 1) // 2
    return text if len(text) <= longest else f"{text[: longest - 1 - kept]}…{text[-kept:]}"


def confidence(delta: float) -> str:
    return f"{100 * (1 - delta):.10g}%" if delta > 1e-7 else f"all but {delta:g}"


def band_promise(what: str, delta: float) -> str:
    return (
        f"A uniform source keeps {what} inside the band in at least {confidence(delta)} of samples."
    )


def discreet(label: Hashable, seen: int) -> str:
    """Only the start of what could be a token: a long unbroken word, or a value seldom seen."""
    if isinstance(label, tuple):
        return f"({', '.join(discreet(part, seen) for part in label)})"
    name = name_of(label)
    if (len(name) >= _SHORTEST_SECRET and " " not in name) or (seen <= 2 and len(name) > 5):
        return name[: min(8, len(name) // 3)] + "…"
    return name
