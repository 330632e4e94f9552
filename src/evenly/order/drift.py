"""Does the place in the stream predict a sample's cell?"""

import math
from itertools import pairwise

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.core.shares import percent
from evenly.order.marks import Cells
from evenly.order.signs import (
    Sign,
    Trace,
    any_length,
    expected_in,
    inverse_shares,
    log_evalue,
    oddest_cell,
    suspects,
)

DRIFT = "order: drift"
_EDGES = np.array(
    [*range(0, 128, 16), *(n << shift for shift in range(4, 60) for n in range(8, 16))]
)
"""Each doubling of the stream has eight periods."""
_SHOWN_PERIODS = 24


def period_edges(samples: int) -> IntArray:
    return np.append(_EDGES[: _EDGES.searchsorted(samples)], samples)


def by_period(cells: Cells, bounds: list[IntArray]) -> FloatArray:
    """The cells' counts in each period. `bounds` has the periods' edges within each excerpt."""
    count, periods = len(cells.chances), len(bounds[0]) - 1
    firsts = np.arange(0, periods * count, count, dtype=np.uint16)
    keys = np.concatenate([firsts.repeat(some[1:] - some[:-1]) for some in bounds]) + cells.of
    return np.bincount(keys, minlength=periods * count).reshape(periods, count).astype(float)


def drift(table: FloatArray, edges: IntArray, cells: Cells) -> Sign | None:
    """It tries a change at each edge, and a change at every edge."""
    before = table.cumsum(axis=0)
    weights, used = inverse_shares(before[-1])
    sizes = table.sum(axis=1)
    early = sizes.cumsum()
    if used < 2 or len(table) < 2:
        return None
    signs = []
    pearson = (table**2 @ weights)[None] @ (1 / np.maximum(sizes, 1)) - early[-1]
    if suspects(pearson, (used - 1) * (int(np.count_nonzero(sizes)) - 1)):
        signs.append(_wandering(table, edges, cells))
    excess = before**2 @ weights - early**2
    pearson = excess * early[-1] / np.maximum(early * (early[-1] - early), 1)
    if suspects(pearson[:-1], used - 1):
        splits = np.stack([before[:-1], before[-1] - before[:-1]], axis=1)
        shares = np.maximum(splits, 1) / np.maximum(splits.sum(axis=2, keepdims=True), 1)
        best = int((splits * np.log(shares)).sum(axis=(1, 2)).argmax())
        signs.append(_step(splits[best], int(edges[best + 1]), table, edges, cells))
    return max(signs, key=lambda sign: sign.surprise, default=None)


def is_beyond(table: FloatArray, cells: Cells, tolerance: float, surprise: float) -> bool:
    """Whether some run of periods is shown to be further than this from the reference."""
    totals = np.vstack([np.zeros(table.shape[1]), table.cumsum(axis=0)])
    starts, stops = np.triu_indices(len(totals), 1)
    runs = totals[stops] - totals[starts]
    sizes = np.maximum(runs.sum(axis=1), 1)
    # Hoeffding's bound, for every set of cells in every run. The last period may end at any size.
    edge = math.log(len(_EDGES))
    ends = np.where(stops < len(table), edge, any_length(int(sizes.max())))
    tries = (table.shape[1] + 1) * math.log(2) + edge + ends
    margins = np.sqrt((surprise + tries) / (2 * sizes))
    shares = runs / sizes[:, None]
    if cells.exact:
        return bool((np.abs(shares - cells.chances).sum(axis=1) / 2 - margins).max() > tolerance)
    # Of two runs that are twice the tolerance apart, one is beyond it. The longest is the whole.
    whole = int(sizes.argmax())
    gaps = np.abs(shares - shares[whole]).sum(axis=1) / 2 - margins - margins[whole]
    return bool(gaps.max() > 2 * tolerance)


def _step(split: FloatArray, place: int, table: FloatArray, edges: IntArray, cells: Cells) -> Sign:
    shares = split / np.maximum(split.sum(axis=1, keepdims=True), 1)
    # Of two cells that moved alike, the first is named.
    cell = int(np.abs(shares[1] - shares[0]).round(9).argmax())
    early, late = shares[:, cell].tolist()
    text = (
        f"{cells.name(cell)} {'rises' if late > early else 'falls'} from {percent(early, late)} "
        f"to {percent(late, early)} along the sample, before and after index {words.number(place)}"
    )
    surprise = log_evalue(split, cells.chances) - math.log(2 * len(_EDGES))
    return Sign(DRIFT, surprise, text, late, early, _trace(table, edges, cells, cell))


def _wandering(table: FloatArray, edges: IntArray, cells: Cells) -> Sign:
    period, cell = oddest_cell(table)
    size = max(table[period].sum(), 1)
    share, usual = table[period, cell] / size, expected_in(table)[period, cell] / size
    first, last = (words.number(int(edge)) for edge in (edges[period], edges[period + 1] - 1))
    text = (
        f"the shares change along the sample: {cells.name(cell)} takes {percent(share, usual)} "
        f"from index {first} to {last}, against {percent(usual, share)} overall"
    )
    surprise = log_evalue(table, cells.chances) - math.log(2)
    trace = _trace(table, edges, cells, cell)
    return Sign(DRIFT, surprise, text, float(share), float(usual), trace)


def _trace(table: FloatArray, edges: IntArray, cells: Cells, cell: int) -> Trace:
    """Short periods are joined, so that no point is mostly noise."""
    cuts = np.unique(edges.searchsorted(np.linspace(0, edges[-1], _SHOWN_PERIODS + 1)))
    parts = [(table[a:b].sum(axis=0), (edges[a] + edges[b]) / 2) for a, b in pairwise(cuts)]
    x, y = np.array([(middle, part[cell] / part.sum()) for part, middle in parts if part.any()]).T
    title, usual = f"The share of {cells.name(cell)} along the sample", table[:, cell].sum()
    return Trace(title, "index", "share", y, x, float(usual / table.sum()))
