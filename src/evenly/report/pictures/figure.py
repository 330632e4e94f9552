"""A result's pictures as one figure."""

import textwrap

from evenly.report.base import Drawable
from evenly.report.pictures.style import FONT_SIZE, INK, LITERAL, WIDTH, Sheet, lettered, paint

_TITLE_HEIGHT = 0.4
_LONGEST_HEADLINE = 200


def figure_of(result: Drawable) -> Sheet:
    panels = result.panels()
    columns = min(len(panels), 2)
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    heights = [max(panel.height for panel in row) + _TITLE_HEIGHT for row in rows]
    size = columns * (WIDTH + 0.2), sum(heights) + _TITLE_HEIGHT
    figure = Sheet(size, facecolor="white")
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08)
    parts = figure.subfigures(len(rows), columns, False, height_ratios=heights, facecolor="white")
    for index, panel in enumerate(panels):
        # A low picture keeps its height beside a tall one.
        part, spare = parts.flat[index], heights[index // columns] - _TITLE_HEIGHT - panel.height
        grid = part.add_gridspec(2, 1, height_ratios=[panel.height, spare + 1e-3], hspace=0)
        axes = part.add_subplot(grid[0])
        paint(panel, axes)
        title = lettered(axes, panel.title, 50)
        part.suptitle(
            title, x=0.02, ha="left", color=INK, size=FONT_SIZE + 1, weight="bold", **LITERAL
        )
    headline = lettered(axes, result.title(), _LONGEST_HEADLINE)
    headline = textwrap.fill(headline, 52 * columns)
    figure.suptitle(headline, x=0.02 / columns, ha="left", color=INK, size=FONT_SIZE + 2, **LITERAL)
    return figure
