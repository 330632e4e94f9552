"""Does the place in the stream predict a sample's cell?"""

import math

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.core.shares import percent
from evenly.order.excerpts import Excerpt, length_bits
from evenly.order.marks import Cells
from evenly.order.signs import (
    Sign,
    Trace,
    any_length,
    inverse_shares,
    log_evalue,
    oddest_cell,
    shares_of,
    suspects,
)

DRIFT = "order: drift"
_EDGES = np.array(
    [*range(0, 128, 16), *(n << shift for shift in range(4, 60) for n in range(8, 16))]
)
"""Each doubling of the stream has eight periods."""
_WAYS = 3
"""A change at one edge, a steady trend and a change at every edge share the level equally."""
_SHOWN_PERIODS = 24


class Periods:
    """The cells' counts in each period of the stream. The cells are those of the excerpts."""

    def __init__(self, cells: Cells, excerpts: list[Excerpt], samples: int) -> None:
        periods, count = int(_EDGES.searchsorted(samples)), len(cells.chances)
        self._cells, self._edges = cells, np.minimum(_EDGES[: periods + 1], samples)
        firsts = np.arange(0, periods * count, count, dtype=np.uint16)
        bounds = [excerpt.count_before(self._edges) for excerpt in excerpts]
        keys = np.concatenate([firsts.repeat(some[1:] - some[:-1]) for some in bounds]) + cells.of
        table = np.bincount(keys, minlength=periods * count)
        self._table = table.reshape(periods, count).astype(float)

    def signs(self, fixed_size: bool) -> list[Sign]:
        """The strongest, if any is worth working out."""
        table = self._table
        before = table.cumsum(axis=0)
        weights, used = inverse_shares(before[-1])
        if used < 2 or len(table) < 2:
            return []
        sizes = table.sum(axis=1)
        early, signs = sizes.cumsum(), []
        pearson = (table**2 @ weights)[None] @ (1 / np.maximum(sizes, 1)) - early[-1]
        if suspects(pearson, (used - 1) * (int(np.count_nonzero(sizes)) - 1)):
            signs.append(self._wandering())
        excess = before**2 @ weights - early**2
        pearson = excess * early[-1] / np.maximum(early * (early[-1] - early), 1)
        if suspects(pearson[:-1], used - 1):
            signs.append(self._step_or_trend(before, fixed_size))
        return sorted(signs, key=lambda sign: -sign.surprise)[:1]

    def are_beyond(self, tolerance: float, surprise: float) -> bool:
        """Whether some run of periods is shown to be further than this from the reference."""
        table, cells = self._table, self._cells
        totals = np.vstack([np.zeros(table.shape[1]), table.cumsum(axis=0)])
        starts, stops = np.triu_indices(len(totals), 1)
        runs = totals[stops] - totals[starts]
        sizes = np.maximum(runs.sum(axis=1), 1)
        # Hoeffding's bound, for every set of cells in every run. The last period may end anywhere.
        edge = math.log(len(_EDGES))
        ends = np.where(stops < len(table), edge, any_length(int(sizes.max())))
        tries = (table.shape[1] + 1) * math.log(2) + edge + ends
        margins = np.sqrt((surprise + tries) / (2 * sizes))
        shares = runs / sizes[:, None]
        if cells.exact:
            gaps = np.abs(shares - cells.chances).sum(axis=1) / 2 - margins
            return bool(gaps.max() > tolerance)
        # Of two runs that are twice the tolerance apart, one is beyond it. One is the whole.
        whole = int(sizes.argmax())
        gaps = np.abs(shares - shares[whole]).sum(axis=1) / 2 - margins - margins[whole]
        return bool(gaps.max() > 2 * tolerance)

    def _step_or_trend(self, before: FloatArray, fixed_size: bool) -> Sign:
        """Either is told by the shares on each side of the edge that parts them best."""
        splits = np.stack([before[:-1], before[-1] - before[:-1]], axis=1)
        shares = splits / np.maximum(splits.sum(axis=2, keepdims=True), 1)
        best = int((splits * np.log(shares + (splits == 0))).sum(axis=(1, 2)).argmax())
        # Of two cells that moved alike, the first is named.
        cell = int(np.abs(shares[best, 1] - shares[best, 0]).round(9).argmax())
        early, late = shares[best, :, cell].tolist()
        text = (
            f"{self._cells.name(cell)} {'rises' if late > early else 'falls'} from "
            f"{percent(early, late)} to {percent(late, early)} along the sample, before and after "
            f"index {words.number(int(self._edges[best + 1]))}"
        )
        any_edge = math.log(_EDGES.searchsorted(1 << length_bits(int(self._edges[-1]))))
        step = log_evalue(splits[best], self._cells.chances) - any_edge
        trend = _trend(self._table) if fixed_size else _trend(self._table[:-1]) - any_edge
        return Sign(DRIFT, max(step, trend) - math.log(_WAYS), text, late, early, self._trace(cell))

    def _wandering(self) -> Sign:
        table, edges = self._table, self._edges.tolist()
        period, cell = oddest_cell(table)
        share, usual = shares_of(table, period, cell)
        text = (
            f"the shares change along the sample: {self._cells.name(cell)} takes "
            f"{percent(share, usual)} from index {words.number(edges[period])} to "
            f"{words.number(edges[period + 1] - 1)}, against {percent(usual, share)} overall"
        )
        surprise = log_evalue(table, self._cells.chances) - math.log(_WAYS)
        return Sign(DRIFT, surprise, text, share, usual, self._trace(cell))

    def _trace(self, cell: int) -> Trace:
        """Short periods are joined, so that no point is mostly noise."""
        table, edges = self._table, self._edges
        cuts = np.unique(edges.searchsorted(np.linspace(0, edges[-1], _SHOWN_PERIODS + 1)))
        parts = np.add.reduceat(table, cuts[:-1])
        sizes, middles = parts.sum(axis=1), (edges[cuts[:-1]] + edges[cuts[1:]]) / 2
        read, usual = sizes > 0, float(table[:, cell].sum() / table.sum())
        title = f"The share of {self._cells.name(cell)} along the sample"
        return Trace(title, "index", "share", parts[read, cell] / sizes[read], middles[read], usual)


def _trend(table: FloatArray) -> float:
    """Minus the log of Hoeffding's bound on any set of cells coming as late as the latest does."""
    sizes, middles = table.sum(axis=1), _EDGES[: len(table)] / 2 + _EDGES[1 : len(table) + 1] / 2
    lateness = middles - sizes @ middles / sizes.sum()
    gain = np.maximum(lateness @ table, 0).sum()
    return float(2 * gain**2 / max(sizes @ lateness**2, 1)) - math.log(2 ** table.shape[1] - 2)
