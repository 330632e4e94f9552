"""The table as a heat map."""

import math
from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.questions.independence.findings import shown
from evenly.questions.independence.fourfolds import Fourfolds
from evenly.questions.independence.margin import Margin
from evenly.questions.independence.table import Joint
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.heat import heat_panel
from evenly.tails.search import deviate

_MOST_LABELS = 24


def joint_panel(joint: Joint, names: list[str], delta: float) -> Panel:
    runs = min(max(math.isqrt(joint.samples // 25), 3), 12)
    edges = [
        margin.edges(runs if margin.is_ordered and len(margin) > _MOST_LABELS else _MOST_LABELS)
        for margin in joint.margins
    ]
    table = joint.binned(*edges)
    rows, columns = np.broadcast_arrays(table.sum(axis=1)[:, None], table.sum(axis=0))
    cells = Fourfolds(table, rows, columns, joint.samples)
    sizes = np.array([deviate(min(math.exp(log), 0.5)) for log in cells.log_tails()])
    scores = np.sign(cells.excess) * sizes / deviate(delta / (2 * table.size + 2))
    caption = (
        "Rows in each cell, against what the two margins imply. Cells marked + or \N{MINUS SIGN} "
        "are beyond chance: independent columns have none in at least "
        f"{style.confidence(delta)} of samples."
    )
    first, second = map(_labels, joint.margins, edges)
    titles, shades = (names[0], names[1]), scores.reshape(table.shape)
    return heat_panel("Which values go together", titles, (first, second), shades, caption)


def _labels(margin: Margin, edges: IntArray) -> list[Hashable]:
    def run(start: int, stop: int) -> Hashable:
        if stop == start + 1:
            return margin.label(start)
        if margin.placed:
            return f"\N{LESS-THAN OR EQUAL TO} {words.label(shown(margin, stop - 1))}"
        return f"{margin.label(start)} +{stop - start - 1}"

    return [run(*each) for each in pairwise(edges.tolist())]
